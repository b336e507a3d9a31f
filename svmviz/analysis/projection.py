"""The direction in which rows differ most, which spreads them out in the score view."""

from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from svmviz.model.kernels import gram
from svmviz.model.settings import Settings

POWER_STEPS = 60  # any direction of nearly the most variance serves the picture as well


@cached(LRUCache(256), key=lambda rows, key: key, lock=Lock())
def principal_component(rows: NDArray[Any], key: str) -> NDArray[Any]:
    """Each row's coordinate along it. `key` stands for the rows in the cache."""
    if rows.ndim == 1:
        products = gram(rows, rows, Settings(kernel="string"))
        products = products - products.mean(axis=0)
        products -= products.mean(axis=1, keepdims=True)
        left, right = products, np.eye(len(rows))
    else:
        left = rows - rows.mean(axis=0)
        right = left.T
    coordinates = np.random.default_rng(0).standard_normal(len(rows))
    variance = 0.0
    for _ in range(POWER_STEPS):
        coordinates = left @ (right @ coordinates)
        variance = float(np.linalg.norm(coordinates))
        coordinates /= variance or 1
    return coordinates * np.sqrt(variance)
