"""The kernel trick done by hand: a third feature x₁² + x₂², then a plane."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.typing import ArrayLike

from svmviz.analysis.surface import Array, Grid
from svmviz.model.fitted import Model


def lift(X: Array) -> Array:
    return np.column_stack([X, (X**2).sum(axis=1)])


@dataclass(frozen=True, eq=False)
class SeenFromAbove(Model):
    """A linear model of lifted rows, as a function of the two features that they came from."""

    def surface(self, xs: ArrayLike, ys: ArrayLike) -> Array:
        grid = Grid(np.asarray(xs), np.asarray(ys))
        return self.scores(lift(grid.points)).T.reshape(-1, len(grid.ys), len(grid.xs))


def plane_in_box(w: Array, b: float, low: Array, high: Array) -> Array:
    """The corners, in order, of the part of w·x + b = 0 inside a box. It may be upright."""
    corners = np.array(list(product(*zip(low, high, strict=True))))
    f = corners @ w + b
    cuts = np.array(
        [
            corners[i] + (corners[j] - corners[i]) * f[i] / (f[i] - f[j])
            for i, j in combinations(range(len(corners)), 2)
            if (corners[i] != corners[j]).sum() == 1 and (f[i] > 0) != (f[j] > 0)
        ]
    ).reshape(-1, 3)
    if not len(cuts):
        return cuts
    # Seen along the axis that the plane faces most, its corners go round their centre.
    across, up = np.delete(cuts - cuts.mean(axis=0), np.abs(w).argmax(), axis=1).T
    return cuts[np.argsort(np.arctan2(up, across))]
