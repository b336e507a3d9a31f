"""Labelled rows, wherever they came from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmviz.errors import UserError

Array = NDArray[Any]
Matrix = Any  # an Array, or SciPy's CSR array, which only a file can bring
Categories = tuple[tuple[str, ...], ...]  # for each feature, its names if any; or () for no names


class DataError(UserError):
    """Data that cannot be used."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    X: Matrix  # (rows, features) float64, or (rows,) strings for the string kernel
    y: Array  # (rows,) the source's own labels
    feature_names: list[str]
    categories: Categories = ()  # X holds a category as its place among these, and a gap as NaN
    weights: Array | None = None  # of the rows, where the source gives them
    label_name: str = "class"
    row_numbers: Array | None = None  # each row's place in its source, from 1, if not 1, 2…
    shared_unit: bool = False  # the features share a unit, so the axes get equal scales
    X_validation: Matrix | None = None  # the source's own held-out rows
    y_validation: Array | None = None

    @property
    def is_text(self) -> bool:
        return self.X.ndim == 1


def is_sparse(X: Matrix) -> bool:
    return not isinstance(X, np.ndarray)


def dense(X: Matrix) -> Array:
    return X.toarray() if is_sparse(X) else X


def stacked(parts: list[Matrix]) -> Matrix:
    """The rows of all parts, held as the first holds its own. A lone part is not copied."""
    if len(parts) == 1:
        return parts[0]
    if not is_sparse(parts[0]):
        return np.concatenate([dense(part) for part in parts])
    from scipy import sparse

    return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
