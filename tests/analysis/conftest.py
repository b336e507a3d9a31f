import pytest

from svmviz.data.builtin import BUILT_IN


@pytest.fixture(scope="session")
def load():
    """(X, y) of a built-in set."""

    def rows(name, size=100, noise=0.3, seed=0):
        data = BUILT_IN[name].load(size, noise, seed)
        return data.X, data.y

    return rows
