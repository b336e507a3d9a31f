import os
from importlib.util import find_spec

import pytest

from tests.browser.harness import ROOT


@pytest.fixture(scope="session")
def needs():
    """Skips a test whose packages are missing, except under CI, which must have them."""

    def check(*packages):
        if missing := [name for name in packages if not find_spec(name)]:
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop(f"Not installed: {', '.join(missing)}")

    return check


@pytest.fixture(scope="session")
def jupyter_environment(tmp_path_factory):
    """Jupyter's variables for a home of its own, with kernels that import this checkout."""
    home = tmp_path_factory.mktemp("jupyter")
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    return {name: str(home / name) for name in names} | {"PYTHONPATH": str(ROOT)}
