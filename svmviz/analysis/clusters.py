"""Support vector clustering: the separate pieces of the region f ≥ 0, in a plane.

After Ben-Hur, Horn, Siegelmann and Vapnik, "Support Vector Clustering" (2001). Two rows share a
cluster if a path joins them within the region, which is found here on a grid.
"""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from svmviz.analysis.surface import Grid, grid_for, surface
from svmviz.data.dataset import Array
from svmviz.data.scaling import Scaler
from svmviz.model.fitted import Model

NO_PIECE = -1
BEYOND = 0.1  # of the rows' range: the region may join up outside them
# From a place's nearest node, nearest first. A row on the edge may have no node of its own inside.
NEIGHBOURS = sorted(product((-1, 0, 1), repeat=2), key=lambda step: math.hypot(*step))


@dataclass(frozen=True, eq=False)
class Pieces:
    grid: Grid
    numbers: Array  # (len(ys), len(xs)): the piece that each node lies in

    @property
    def count(self) -> int:
        return int(self.numbers.max()) + 1

    def at(self, xy: Array) -> Array:
        """The piece at, or just beside, each place."""
        across, up = (
            np.rint((values - axis[0]) / (axis[1] - axis[0])).clip(-1, len(axis)).astype(int)
            for values, axis in zip(xy.T, (self.grid.xs, self.grid.ys), strict=True)
        )
        padded, found = (
            np.pad(self.numbers, 2, constant_values=NO_PIECE),
            np.full(len(xy), NO_PIECE),
        )
        for i, j in NEIGHBOURS:
            found = np.where(found == NO_PIECE, padded[up + 2 + i, across + 2 + j], found)
        return found


def pieces_of(model: Model, scaler: Scaler, points: Array) -> Pieces:
    """Those that hold any of the training `points`, numbered in the order of their first point."""
    low, high = points.min(axis=0), points.max(axis=0)
    spare = BEYOND * np.where(high > low, high - low, np.maximum(np.abs(high), 1))
    (left, bottom), (right, top) = low - spare, high + spare
    grid = grid_for(model, scaler, (left, right, bottom, top))
    every = Pieces(grid, connected(surface(model, scaler, grid)[0] >= 0))
    held = [number for number in dict.fromkeys(every.at(points).tolist()) if number != NO_PIECE]
    renumbered = np.full(every.count + 1, NO_PIECE)  # its last place serves NO_PIECE
    renumbered[held] = np.arange(len(held))
    return Pieces(grid, renumbered[every.numbers])


def connected(inside: Array) -> Array:
    """The same number for all the nodes `inside` that touch side by side, and else NO_PIECE."""
    starts = inside & ~np.pad(inside, ((0, 0), (1, 0)))[:, :-1]
    runs = np.where(inside, starts.cumsum().reshape(inside.shape) - 1, NO_PIECE)  # along each row
    meets = inside[:-1] & inside[1:] & (starts[:-1] | starts[1:])
    parents = list(range(int(starts.sum())))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for below, above in zip(runs[:-1][meets].tolist(), runs[1:][meets].tolist(), strict=True):
        parents[root(above)] = root(below)
    return np.array([*map(root, range(len(parents))), NO_PIECE])[runs]
