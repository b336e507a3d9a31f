import pytest


@pytest.fixture(autouse=True)
def _only_the_built_in_lessons(monkeypatch):
    monkeypatch.delenv("SVMVIZ_LESSONS", raising=False)
