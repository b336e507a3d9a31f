import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import psutil
import pytest

from tests.browser import harness

ROOT = Path(__file__).parents[1]


def test_both_ways_to_start_share_one_private_configuration():
    shipped = (ROOT / "svmviz/server/config.toml").read_text()
    assert shipped == (ROOT / ".streamlit/config.toml").read_text()
    assert tomllib.loads(shipped)["browser"]["gatherUsageStats"] is False


def listening(process):
    sockets = psutil.Process(process.pid).net_connections()
    return {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN}


def test_streamlit_run_listens_on_loopback_only():
    with harness.server() as server:
        assert listening(server) == {"127.0.0.1"}


@pytest.fixture
def installed(tmp_path):
    """The wheel, unpacked away from the checkout."""
    source = tmp_path / "source"
    shutil.copytree(
        ROOT / "svmviz", source / "svmviz", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "requirements.txt", "README.md"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--no-build-isolation", "."]
    subprocess.run(build, cwd=source, check=True)
    zipfile.ZipFile(next(source.glob("*.whl"))).extractall(tmp_path / "site")
    return tmp_path / "site"


def test_the_wheel_holds_every_file_and_serves_on_loopback_only(installed):
    def files(root):
        found = (path for path in root.glob("svmviz/**/*.*") if path.suffix != ".pyc")
        return {path.relative_to(root) for path in found}

    assert files(installed) == files(ROOT)
    port = harness.free_port()
    with harness.server(harness.svmviz_command(port), port, cwd=installed) as server:
        assert listening(server) == {"127.0.0.1"}
