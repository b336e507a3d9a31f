"""Bringing features to comparable sizes, from the training rows alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from svmviz.data.dataset import Array, Matrix, Sparse, is_sparse
from svmviz.data.limits import check_unpacked
from svmviz.errors import UserError

SCALINGS = {
    "auto": "Automatic",
    "none": "None",
    "standard": "Standardised",
    "minmax": "Min–max to [−1, 1]",
}
METHODS = ("none", "standard", "minmax", "unit")  # those really used; "unit" maps to [0, 1]
HOMEWORK_ROWS = 30
SMALLEST_RANGE, LARGEST_RANGE = 0.1, 20  # what `auto` leaves alone, as textbook files expect
MOSTLY_ZEROS = 0.2  # the share of cells with a value, below which most columns are rare


def resolve(
    method: str, X_train: Matrix, *, non_negative: bool = False, spares_rare: bool = True
) -> str:
    """Which of `METHODS` a user's choice comes to."""
    if method not in (*SCALINGS, *METHODS):
        raise UserError(f"scale must be one of {', '.join(SCALINGS)}, not {method!r}.")
    if X_train.ndim == 1:
        return "none"
    if non_negative:
        return "unit"
    if method != "auto":
        return method
    if spares_rare and is_mostly_zeros(X_train):
        # A rare column's deviation is tiny, so standardising would make the most of the least.
        squares = _mean_squares(X_train)
        return "none" if squares.max() <= LARGEST_RANGE**2 else "minmax"
    ranges = _low_and_span(X_train)[1] if X_train.shape[0] else np.zeros(0)
    ranges = ranges[ranges > 0].round(9)  # 0.3 − 0.2 counts as 0.1
    return "none" if np.all((ranges >= SMALLEST_RANGE) & (ranges <= LARGEST_RANGE)) else "standard"


def is_mostly_zeros(X: Matrix) -> bool:
    """As counts of words are, however the rows are held."""
    values = np.count_nonzero(X.data if is_sparse(X) else X)
    return bool(0 < values < MOSTLY_ZEROS * X.shape[0] * X.shape[1])


def are_comparable(X: Array) -> bool:
    """Whether the features are enough alike in range and centre for one σ to suit them all.

    A column of years beside small numbers, say, would blow up the automatic σ. A plane shows its
    units, and homework is checked in them, so it is given far more room.
    """
    ranges = _low_and_span(X)[1]
    varying = ranges > 0
    if not varying.any():
        return True
    known = X[:, ~np.isnan(ranges)]
    if X.shape[1] > 2 and len(X) > HOMEWORK_ROWS and np.nanmax(np.abs(known)) > 1:
        return False  # nobody has scaled it yet
    spread, apart = np.nanvar(known, axis=0).mean(), np.nanmean(known, axis=0).var()
    if X.shape[1] <= 2:
        return bool(apart <= 100 * spread)
    return bool(apart <= spread and ranges[varying].max() <= 3 * ranges[varying].min())


@dataclass(frozen=True, eq=False)
class Scaler:
    """z = (x − offset) / scale, feature by feature."""

    method: str
    offset: Array
    scale: Array

    @classmethod
    def fit(cls, X: Matrix, method: str) -> Self:
        if method == "none":
            features = X.shape[1] if X.ndim == 2 else 0
            return cls(method, np.zeros(features), np.ones(features))
        low, span = _low_and_span(X)
        if method == "standard":
            offset = X.mean(axis=0)
            scale = _sparse_deviation(X, offset) if is_sparse(X) else X.std(axis=0)
        elif method == "minmax":
            offset, scale = low + span / 2, span / 2
        else:
            offset, scale = low, span
        if is_sparse(X):
            # A shift would fill in the zeros. It changes no distance, so only "unit" may need it.
            offset = low.clip(max=0) if method == "unit" else np.zeros_like(low)
        # Rounding can give a constant feature a tiny deviation, so its span is asked as well.
        return cls(method, offset, np.where((span > 0) & (scale > 0), scale, 1.0))

    def apply(self, X: Matrix, feature: int | slice = slice(None)) -> Matrix:
        """Scale rows, or the values of one `feature`, such as the axis of a mesh."""
        if self.method == "none":
            return X
        if is_sparse(X) and not self.offset.any():
            Z = X.copy()
            values = np.divide(Z.data, self.scale[Z.indices], out=Z.data)
        else:
            if is_sparse(X):
                check_unpacked(8 * X.shape[0] * X.shape[1])
                X = X.toarray()
            Z = values = X - self.offset[feature]
            Z /= self.scale[feature]
        if self.method == "unit":  # new rows may lie below the fitted ones
            values.clip(min=0, out=values)
        return Z

    def invert(self, Z: Array) -> Array:
        return Z if self.method == "none" else Z * self.scale + self.offset


def _low_and_span(X: Matrix) -> tuple[Array, Array]:
    """Of each column, gaps aside."""
    if is_sparse(X):
        low, high = (ends.toarray().ravel() for ends in (X.nanmin(axis=0), X.nanmax(axis=0)))
    else:
        low, high = np.fmin.reduce(X), np.fmax.reduce(X)
    return low, high - low


def _mean_squares(X: Matrix) -> Array:
    """Of each column, with 0 for a gap."""
    if is_sparse(X):
        return np.bincount(X.indices, np.nan_to_num(X.data) ** 2) / X.shape[0]
    return np.nansum(X**2, axis=0) / len(X)


def _sparse_deviation(X: Sparse, mean: Array) -> Array:
    rows, features = X.shape
    zeros = rows - np.bincount(X.indices, minlength=features)
    squares = np.bincount(X.indices, (X.data - mean[X.indices]) ** 2, minlength=features)
    return np.sqrt((squares + zeros * mean**2) / rows)
