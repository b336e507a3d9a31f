import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from svmviz.data.builtin import BUILT_IN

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
