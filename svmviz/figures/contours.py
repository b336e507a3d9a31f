"""Level sets of a field on a grid, as paths."""

from itertools import pairwise

import numpy as np
from contourpy import contour_generator

from svmviz.analysis.surface import Grid
from svmviz.data.dataset import Array


class Contours:
    def __init__(self, grid: Grid, field: Array) -> None:
        self._low, self._high = field.min(), field.max()
        self._tracer = contour_generator(
            grid.xs, grid.ys, field, line_type="Separate", fill_type="ChunkCombinedOffset"
        )

    def at(self, *levels: float) -> list[Array]:
        crossed = [level for level in levels if self._low <= level < self._high]
        return [np.asarray(path) for level in crossed for path in self._tracer.lines(level)]

    def between(self, low: float = -np.inf, high: float = np.inf) -> list[Array]:
        """The outlines of low < field ≤ high."""
        if low >= self._high or high < self._low:
            return []
        (points,), (offsets,) = self._tracer.filled(low, high)[:2]
        if points is None or offsets is None:
            return []
        return [points[start:end] for start, end in pairwise(offsets)]


def leads(scores: Array) -> Array:
    """By how much each class beats the best of the others: positive where it is predicted."""
    if len(scores) == 1:
        return np.stack([-scores[0], scores[0]])
    ranked = np.partition(scores, -2, axis=0)
    return scores - np.where(scores == ranked[-1], ranked[-2], ranked[-1])


def boundaries(grid: Grid, scores: Array) -> list[Array]:
    """Where the predicted class changes, given scores shaped (k, len(ys), len(xs))."""
    fields = scores if len(scores) == 1 else leads(scores)
    return [path for field in fields for path in Contours(grid, field).at(0)]
