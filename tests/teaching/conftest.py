import pytest

from svmviz.app.work import Work


@pytest.fixture(autouse=True)
def _long_work_is_done_at_once(monkeypatch):
    monkeypatch.setattr(Work, "later", Work.now)
    monkeypatch.delenv("SVMVIZ_LESSONS", raising=False)
