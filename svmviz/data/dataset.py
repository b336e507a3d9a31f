"""Labelled rows, wherever they came from."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeGuard

import msgspec
import numpy as np
from numpy.typing import NDArray

from svmviz.errors import UserError

if TYPE_CHECKING:
    from scipy.sparse import csr_array as Sparse
else:
    Sparse = Any  # SciPy is slow to import, and the site has none

Array = NDArray[Any]
Matrix: TypeAlias = Array | Sparse  # floats (rows, features); or in an array, one string a row
Categories = tuple[tuple[str, ...], ...]  # for each feature, its names if any; or () for no names

SPARSE_FEATURES, SPARSE_SHARE = 100, 0.25  # with fewer, or fuller, dense arithmetic is quicker
NUMBER, CATEGORY, DATE, TEXT = "number", "category", "date", "text"  # what a feature can be
MOST_DENSE_CELLS = 10_000_000  # of sparse rows in a browser, which has no SciPy
COLUMNS_NAMED = 12


class DataError(UserError):
    """Data that cannot be used."""


@dataclass(frozen=True)
class Notation:
    """How the training file wrote one feature."""

    moment: str = ""  # "date" or "time", for those that are held as days or hours
    order: str = ""  # of its parts, where the digits leave that open: dmy, mdy, hm or ms
    unit: str = ""  # such as "%", which every cell had
    gap_words: tuple[str, ...] = ()
    largest: float | None = None  # by size: it tells 15% from 0.15


@dataclass(frozen=True, kw_only=True)
class Schema:
    """Where a source had its features and how it wrote them. Later files are read by it."""

    names: tuple[str, ...]  # of the features, as the source itself calls them
    places: tuple[int, ...]  # of the features, among the source's columns other than the label
    columns: int  # how many of those there are
    label: int  # its place among all the columns
    label_name: str
    header: bool = True  # whether the source gave these names
    categories: Categories = ()
    is_text: bool = False
    decimal: str | None = None  # the decimal mark, if the source had any
    notations: tuple[Notation, ...] = ()  # of the features, or () if none was written as text

    @property
    def needs(self) -> str:
        """What new rows must hold, in a sentence."""
        if self.is_text:
            return "It needs a column of text."
        names = ", ".join(self.names[:COLUMNS_NAMED])
        if len(self.names) > COLUMNS_NAMED:
            names += f" and {len(self.names) - COLUMNS_NAMED:,} more"
        return f"It needs these columns, by name or else in this order: {names}."

    def to_plain(self) -> dict[str, Any]:
        """As JSON can hold it."""
        return msgspec.to_builtins(self)

    @classmethod
    def from_plain(cls, plain: Any) -> Self:
        with suppress(ValueError, msgspec.ValidationError):
            schema = msgspec.convert(plain, cls)
            each = (schema.places, schema.categories, schema.notations)
            fits = all(len(values) == len(schema.names) for values in each if values)
            inside = min(schema.places) >= 0 and max(schema.places) < schema.columns
            is_known = schema.decimal in (None, ".", ",")
            if fits and inside and is_known and 0 <= schema.label <= schema.columns:
                return schema
        raise DataError("The list of the columns is damaged.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    X: Matrix  # (rows, features) float64, or (rows,) strings for the string kernel
    y: Array  # (rows,) the source's own labels
    feature_names: list[str]
    categories: Categories = ()  # X holds a category as its place among these, and a gap as NaN
    moments: tuple[str, ...] = ()  # for each feature "date", "time" or ""; or () for none
    keeps_zeros: bool = False  # it is sparse, even where it is held dense for want of SciPy
    mixed_units: bool = False  # as a table's columns may be, so modest ranges prove nothing
    sorts_signs: bool = False  # the labels + and - stay in the order of their characters
    weights: Array | None = None  # of the rows, where the source gives them
    label_name: str = "class"
    task: str = "classes"  # the one that these rows call for, by its name in the table of tasks
    row_numbers: Array | None = None  # each row's place in its source, from 1, if not 1, 2…
    id_columns: Mapping[str, Array] = field(default_factory=dict)  # their cells, by name
    shared_unit: bool = False  # the features share a unit, so the axes get equal scales
    X_validation: Matrix | None = None  # the source's own rows to tune on, and to test on
    y_validation: Array | None = None
    X_test: Matrix | None = None
    y_test: Array | None = None

    @property
    def is_text(self) -> bool:
        return self.X.ndim == 1

    @property
    def classes(self) -> Array:
        return in_class_order(self.y, self.sorts_signs)

    def with_each_X(self, change: Callable[[Matrix], Matrix]) -> Self:
        """The same change to the training rows and to any held-out ones."""
        validation, test = (
            None if X is None else change(X) for X in (self.X_validation, self.X_test)
        )
        return replace(self, X=change(self.X), X_validation=validation, X_test=test)


def in_class_order(labels: Array, sorts_signs: bool = False) -> Array:
    """The different labels, sorted. Of two the last is positive, so + follows its minus."""
    classes = np.unique(labels)
    is_signs = len(classes) == 2 and classes.tolist() in (["+", "-"], ["+", "−"], ["+", "–"])
    return classes[::-1] if is_signs and not sorts_signs else classes


def number_text(value: float) -> str:
    """The shortest text that gives the number back, or none for a gap."""
    return "" if value != value else repr(value).removesuffix(".0")


def is_sparse(X: object) -> TypeGuard[Sparse]:
    return hasattr(X, "toarray")


def dense(X: Matrix) -> Array:
    return X.toarray() if is_sparse(X) else X


def is_best_sparse(X: Matrix) -> bool:
    """Whether it has many columns, and few values in them."""
    if X.shape[1] < SPARSE_FEATURES:
        return False
    non_zeros = X.nnz if is_sparse(X) else np.count_nonzero(X)
    return bool(non_zeros <= SPARSE_SHARE * X.shape[0] * X.shape[1])


def has_scipy() -> bool:
    """The site has none."""
    try:
        import scipy  # noqa: F401
    except ImportError:
        return False
    return True


def compact(X: Matrix) -> Matrix:
    """Many columns that are mostly zeros as a CSR array, and other rows as a dense one."""
    if not (is_best_sparse(X) and has_scipy()):
        return dense(X).astype(np.float64, copy=False)
    from scipy.sparse import csr_array

    return csr_array(X, dtype=np.float64)


def from_entries(values: Array, columns: Array, starts: Array, width: int) -> Matrix:
    """`compact` rows, from the three arrays of the CSR form."""
    rows = len(starts) - 1
    if width >= SPARSE_FEATURES and has_scipy():
        from scipy.sparse import csr_array

        parts = values, columns.astype(np.int32), starts.astype(np.int32)
        return compact(csr_array(parts, (rows, width)))
    if rows * width > MOST_DENSE_CELLS:
        raise DataError(
            f"Here sparse rows are held in full, up to {MOST_DENSE_CELLS:,} cells, and these have "
            f"{rows:,} × {width:,}. Keep a sample, or install svmviz on your computer."
        )
    X = np.zeros((rows, width))
    X[np.repeat(np.arange(rows), np.diff(starts)), columns] = values
    return X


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
