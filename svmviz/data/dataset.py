"""Labelled rows, wherever they came from."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from svmviz.errors import UserError

Array = NDArray[Any]
Matrix = Any  # floats (rows, features), dense or in SciPy's CSR form; or one string a row
Categories = tuple[tuple[str, ...], ...]  # for each feature, its names if any; or () for no names

SPARSE_FEATURES, SPARSE_SHARE = 100, 0.25  # with fewer, or fuller, dense arithmetic is quicker


class DataError(UserError):
    """Data that cannot be used."""


@dataclass(frozen=True, kw_only=True)
class Schema:
    """Where a source had its features: what the columns of a later file are matched to."""

    names: tuple[str, ...]  # of the features, as the source itself calls them
    places: tuple[int, ...]  # of the features, among the source's columns other than the label
    columns: int  # how many of those there are
    label: int  # its place among all the columns
    label_name: str
    header: bool = True  # whether the source gave these names
    categories: Categories = ()
    is_text: bool = False

    def to_plain(self) -> dict[str, Any]:
        """As JSON can hold it."""
        return dict(vars(self))

    @classmethod
    def from_plain(cls, plain: Any) -> Self:
        try:
            schema = cls(
                names=tuple(map(str, plain["names"])),
                places=tuple(map(int, plain["places"])),
                columns=int(plain["columns"]),
                label=int(plain["label"]),
                label_name=str(plain["label_name"]),
                header=bool(plain["header"]),
                categories=tuple(tuple(map(str, names)) for names in plain["categories"]),
                is_text=bool(plain["is_text"]),
            )
            sizes = {len(schema.places), len(schema.categories or schema.names)}
            inside = min(schema.places) >= 0 and max(schema.places) < schema.columns
            if sizes == {len(schema.names)} and inside and 0 <= schema.label <= schema.columns:
                return schema
        except (KeyError, TypeError, ValueError, OverflowError):
            pass
        raise DataError("The list of the columns is damaged.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    X: Matrix  # (rows, features) float64, or (rows,) strings for the string kernel
    y: Array  # (rows,) the source's own labels
    feature_names: list[str]
    categories: Categories = ()  # X holds a category as its place among these, and a gap as NaN
    weights: Array | None = None  # of the rows, where the source gives them
    label_name: str = "class"
    task: str = "classes"  # the one that these rows call for, by its name in the table of tasks
    row_numbers: Array | None = None  # each row's place in its source, from 1, if not 1, 2…
    shared_unit: bool = False  # the features share a unit, so the axes get equal scales
    X_validation: Matrix | None = None  # the source's own rows to tune on, and to test on
    y_validation: Array | None = None
    X_test: Matrix | None = None
    y_test: Array | None = None

    @property
    def is_text(self) -> bool:
        return self.X.ndim == 1


def number_text(value: float) -> str:
    """The shortest text that gives the number back, or none for a gap."""
    return "" if value != value else repr(value).removesuffix(".0")


def is_sparse(X: object) -> bool:
    return hasattr(X, "toarray")


def dense(X: Matrix) -> Array:
    return X.toarray() if is_sparse(X) else X


def compact(X: Matrix) -> Matrix:
    """Many columns that are mostly zeros as a CSR array, and other rows as a dense one."""
    cells = X.shape[0] * X.shape[1]
    non_zeros = X.nnz if is_sparse(X) else np.count_nonzero(X)
    if X.shape[1] < SPARSE_FEATURES or non_zeros > SPARSE_SHARE * cells:
        return dense(X).astype(np.float64, copy=False)
    from scipy.sparse import csr_array

    return csr_array(X, dtype=np.float64)


def stacked(parts: list[Matrix]) -> Matrix:
    """The rows of all parts, held as the first holds its own. A lone part is not copied."""
    if len(parts) == 1:
        return parts[0]
    if not is_sparse(parts[0]):
        return np.concatenate([dense(part) for part in parts])
    from scipy import sparse

    return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")


def side_by_side(X: Matrix, columns: Array) -> Matrix:
    if not is_sparse(X):
        return np.hstack([X, columns])
    from scipy import sparse

    return sparse.hstack([X, sparse.csr_array(columns)], format="csr")
