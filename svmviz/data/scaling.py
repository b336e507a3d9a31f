"""Bringing features to comparable sizes, from the training rows alone."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from svmviz.errors import UserError

Array = NDArray[Any]

SCALINGS = {
    "auto": "Automatic",
    "none": "None",
    "standard": "Standardised",
    "minmax": "Min–max to [−1, 1]",
}
SMALLEST_RANGE, LARGEST_RANGE = 0.1, 20  # what `auto` leaves alone, as textbook files expect


def resolve(method: str, X_train: Array, kernel: str = "") -> str:
    """The method really used: "none", "standard", "minmax" or "unit", which maps to [0, 1]."""
    if method not in (*SCALINGS, "unit"):
        raise UserError(f"scale must be one of {', '.join(SCALINGS)}, not {method!r}.")
    if X_train.ndim == 1:
        return "none"
    if kernel == "chi2":
        return "unit"
    if method != "auto":
        return method
    ranges = np.ptp(X_train, axis=0) if len(X_train) else np.zeros(0)
    ranges = ranges[ranges > 0].round(9)  # 0.3 − 0.2 counts as 0.1
    return "none" if np.all((ranges >= SMALLEST_RANGE) & (ranges <= LARGEST_RANGE)) else "standard"


@dataclass(frozen=True, eq=False)
class Scaler:
    """z = (x − offset) / scale, feature by feature."""

    method: str
    offset: Array
    scale: Array

    @classmethod
    def fit(cls, X: Array, method: str) -> Self:
        if method == "none":
            features = X.shape[1] if X.ndim == 2 else 0
            return cls(method, np.zeros(features), np.ones(features))
        low, span = X.min(axis=0), np.ptp(X, axis=0)
        if method == "standard":
            offset, scale = X.mean(axis=0), X.std(axis=0)
        elif method == "minmax":
            offset, scale = low + span / 2, span / 2
        elif method == "unit":
            offset, scale = low, span
        else:
            raise UserError(f"A scaler is none, standard, minmax or unit, not {method!r}.")
        # Rounding can give a constant feature a tiny deviation, so its span is asked as well.
        return cls(method, offset, np.where((span > 0) & (scale > 0), scale, 1.0))

    def apply(self, X: Array, feature: int | slice = slice(None)) -> Array:
        """Scale rows, or the values of one `feature`, such as the axis of a mesh."""
        if self.method == "none":
            return X
        Z = (X - self.offset[feature]) / self.scale[feature]
        # The chi-square kernel takes no negative values, and new rows may lie below the fitted.
        return Z.clip(min=0) if self.method == "unit" else Z

    def invert(self, Z: Array) -> Array:
        return Z if self.method == "none" else Z * self.scale + self.offset
