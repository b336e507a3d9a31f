"""The direction in which rows differ most, which spreads them out in the score view."""

import numpy as np

from svmviz.chance import stream
from svmviz.data.dataset import Array, Matrix
from svmviz.model.gram import gram
from svmviz.model.kernels import FOR_TEXT
from svmviz.model.settings import Settings

POWER_STEPS = 60  # any direction of nearly the most variance serves the picture as well


def principal_component(rows: Matrix) -> Array:
    """Each row's coordinate along it. The products are centred, so sparse rows stay so."""
    K = gram(rows, rows, Settings(kernel=FOR_TEXT)) if rows.ndim == 1 else None
    if K is None and isinstance(rows, np.ndarray):
        rows = rows - rows.mean(axis=0)  # a large offset would swamp the digits
    coordinates = stream("principal component").standard_normal((rows.shape[0],))
    variance = 0.0
    for _ in range(POWER_STEPS):
        coordinates -= coordinates.mean()
        coordinates = rows @ (coordinates @ rows) if K is None else K @ coordinates
        coordinates -= coordinates.mean()
        variance = float(np.linalg.norm(coordinates))
        coordinates /= variance or 1
    return coordinates * np.sqrt(variance)
