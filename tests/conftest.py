import os
from copy import deepcopy
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from svmviz.data.builtin import BUILT_IN
from svmviz.data.files import matlab
from tests.browser import harness

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Test processes run side by side, and BLAS threads would fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
threadpool_limits(1)
# The tests start hundreds of processes, each of which would compile svmviz again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session", autouse=True)
def each_mat_file_is_loaded_once():
    """Loading one takes a process of its own, and many tests read the same few."""
    once = cache(matlab.load_binary)
    with patch.object(matlab, "load_binary", lambda content: deepcopy(once(content))):
        yield


@pytest.fixture(scope="session")
def browser():
    """One for all folders: a process can run only one Playwright."""
    if not harness.find_chromium():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("No Chromium or Chrome on the PATH; SVMVIZ_CHROMIUM can name one")
    with harness.chromium() as launched:
        yield launched


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A teacher's folder of lessons. The data sets that it brings are forgotten afterwards."""
    folder, usual = tmp_path / "course", dict(BUILT_IN)
    folder.mkdir()
    monkeypatch.setenv("SVMVIZ_LESSONS", str(folder))
    yield folder
    BUILT_IN.clear()
    BUILT_IN.update(usual)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real files, which may not be shipped with the project."""
    folder = os.environ.get("SVMVIZ_REAL_DATA")
    if not folder:
        pytest.skip("SVMVIZ_REAL_DATA is not set")
    return Path(folder)
