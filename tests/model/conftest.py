import numpy as np
import pytest

from svmviz.data.builtin import BUILT_IN


@pytest.fixture(scope="session")
def moons():
    def draw(rows=210, noise=0.25, seed=0):
        data = BUILT_IN["moons"].load(rows, noise, seed)
        return data.X, np.where(data.y == "B", 1, -1)

    return draw
