import os
import shutil
import subprocess
import sys
from functools import partial

import pytest

from tests.browser import harness
from tests.site.courses import fruit, write_course

SUB_PATH = "courses/ml 101/"


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A host's folder, with a site that an installed svmviz has built in it."""
    if not shutil.which("npm"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No npm on the PATH")
    fcntl = pytest.importorskip("fcntl")
    home = tmp_path_factory.getbasetemp()
    home = home.parent if "PYTEST_XDIST_WORKER" in os.environ else home  # they share one build
    with (home / "site.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / "www").exists():
            work = tmp_path_factory.mktemp("build")
            installed = harness.installed_wheel(work)
            (work / "market.csv").write_text(fruit(seed=1))
            own = ["--lessons", write_course(work / "course"), "--data", work / "market.csv"]
            command = [sys.executable, "-m", "svmviz", "site", home / "www" / SUB_PATH, *own]
            subprocess.run(command, cwd=installed, check=True)
    return home / "www"


@pytest.fixture(scope="session")
def site_url(built):
    with harness.file_server(built) as url:
        yield url + SUB_PATH.replace(" ", "%20")


@pytest.fixture
def site_visitor(visitor_of, site_url):
    return partial(visitor_of, site_url)
