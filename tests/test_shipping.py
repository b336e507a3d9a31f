import tomllib
from pathlib import Path

from tests.browser import harness
from tests.server.test_guard import listening

ROOT = Path(__file__).parents[1]


def test_both_ways_to_start_share_one_private_configuration():
    shipped = (ROOT / "svmviz/server/config.toml").read_text()
    assert shipped == (ROOT / ".streamlit/config.toml").read_text()
    assert tomllib.loads(shipped)["browser"]["gatherUsageStats"] is False


def test_the_wheel_holds_every_file_and_serves_on_loopback_only(tmp_path):
    def files(root):
        found = (path for path in root.glob("svmviz/**/*.*") if path.suffix != ".pyc")
        return {path.relative_to(root) for path in found}

    installed = harness.installed_wheel(tmp_path)
    assert files(installed) == files(ROOT)
    port = harness.free_port()
    with harness.server(harness.svmviz_command(port), port, cwd=installed) as server:
        assert listening(server) == {"127.0.0.1"}
