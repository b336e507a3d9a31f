"""Strings as vectors: how often each substring of a given length occurs. NumPy alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

CHUNK = 2**19  # letters, or products, worked on at a time
MOST_TABLED = 2**22  # possible substrings, up to which a table replaces a search
PRODUCTS_PER_PAIR = 200  # a matrix product does this many in the time that one pair is looked up


@dataclass(frozen=True, eq=False)
class SparseRows:
    """The little of a CSR matrix that texts need, for where there is no SciPy.

    It offers X[rows], X @ v, X.T @ v and the dense A @ B.T.
    """

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.indptr) - 1, self.width

    @property
    def T(self) -> "_Transposed":
        return _Transposed(self)

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(self.shape[0], dtype=np.int32), np.diff(self.indptr))

    def __getitem__(self, rows: np.ndarray | slice) -> "SparseRows":
        starts, counts = self.indptr[:-1][rows], np.diff(self.indptr)[rows]
        kept: np.ndarray | slice
        if isinstance(rows, slice) and rows.step is None and len(starts):
            kept = slice(starts[0], starts[-1] + counts[-1])
        else:
            kept = _ranges(starts, counts)
        return SparseRows(self.data[kept], self.indices[kept], _ends(counts), self.width)

    def __matmul__(self, other: Any) -> np.ndarray:
        if isinstance(other, _Transposed):
            return _products(self, other.matrix)
        return _summed(self.rows, self.data, self.indices, other, self.shape[0])

    def toarray(self) -> np.ndarray:
        values = np.zeros(self.shape)
        values[self.rows, self.indices] = self.data
        return values


@dataclass(frozen=True, eq=False)
class _Transposed:
    matrix: SparseRows

    def __matmul__(self, other: np.ndarray) -> np.ndarray:
        X = self.matrix
        return _summed(X.indices, X.data, X.rows, other, X.width)


@dataclass(frozen=True, eq=False)
class Substrings:
    """The substring of each column. They are spelled only on demand, as there may be millions."""

    keys: np.ndarray
    alphabet: np.ndarray
    length: int

    def __getitem__(self, column: int) -> str:
        if self.keys.dtype.kind == "V":
            letters = np.frombuffer(self.keys[column].tobytes(), ">u4")
        else:
            key, base = int(self.keys[column]), len(self.alphabet)
            letters = np.array([key // base**place % base for place in range(self.length)][::-1])
        return "".join(map(chr, self.alphabet[letters]))


def substring_features(texts: np.ndarray, length: int) -> tuple[SparseRows, Substrings]:
    """Counts, each row scaled to unit length. A text shorter than `length` is a row of zeros."""
    sizes = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts))
    chunks = list(_chunks(sizes))
    alphabet = np.unique(np.concatenate([_used(_letters(texts[rows])) for rows in chunks]))
    parts = [_count(texts[rows], sizes[rows], alphabet, length) for rows in chunks]
    counts, keys, data = map(np.concatenate, zip(*parts, strict=True))
    del parts
    if keys.dtype.kind != "V" and keys.max(initial=0) < MOST_TABLED:
        known = _used(keys)
        columns = _places(known)[keys]
    else:
        known, columns = np.unique(keys, return_inverse=True)
    features = SparseRows(data, columns.astype(np.int32, copy=False), _ends(counts), len(known))
    return features, Substrings(known, alphabet, length)


def shared_features(A: np.ndarray, B: np.ndarray, length: int) -> tuple[SparseRows, SparseRows]:
    """The features of two sets of texts, over the same columns."""
    features, _ = substring_features(A if A is B else np.concatenate([A, B]), length)
    return (features, features) if A is B else (features[: len(A)], features[len(A) :])


def _count(
    texts: np.ndarray, sizes: np.ndarray, alphabet: np.ndarray, length: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How many different substrings each text has, their keys, and their scaled counts."""
    padded = np.zeros(sizes.sum() + length, dtype=np.int64)
    padded[:-length] = _places(alphabet)[_letters(texts)]
    windows = np.maximum(sizes - length + 1, 0)
    starts, owners = _ranges(_ends(sizes)[:-1], windows), np.repeat(np.arange(len(texts)), windows)
    possible = max(len(alphabet), 1) ** length
    known = None
    if possible < 2**63:  # a substring is a number, whose digits are its letters
        codes = np.zeros(len(padded) - length, dtype=np.int64)
        for place in range(length):
            codes *= len(alphabet)
            codes += padded[place : place - length]
        codes = codes[starts]
    else:
        codes = sliding_window_view(padded.astype(">u4"), length)[starts]
        codes = codes.view(f"V{4 * length}").ravel()
    if possible * max(len(texts), 1) >= 2**63:
        known, codes = np.unique(codes, return_inverse=True)
        possible = max(len(known), 1)
    pairs, counts = np.unique(owners.astype(np.int64) * possible + codes, return_counts=True)
    owners, codes = (pairs // possible).astype(np.intp), pairs % possible
    norms = np.sqrt(np.bincount(owners, counts.astype(float) ** 2))
    keys = codes if known is None else known[codes]
    return np.bincount(owners, minlength=len(texts)), keys, counts / norms[owners]


def _products(A: SparseRows, B: SparseRows) -> np.ndarray:
    """A Bᵀ: common substrings by matrix products, and rare ones pair by pair."""
    products = np.zeros((A.shape[0], B.shape[0]))
    in_A, in_B = (np.bincount(X.indices, minlength=X.width) for X in (A, B))
    common = in_A * float(PRODUCTS_PER_PAIR) * in_B > products.size
    columns = np.flatnonzero(common)
    width = max(1, 16 * CHUNK // max(*products.shape, 1))
    for start in range(0, len(columns), width):
        left = _dense_columns(A, columns[start : start + width])
        products += left @ (left if A is B else _dense_columns(B, columns[start : start + width])).T

    in_B[common | (in_A == 0)] = 0
    by_column = np.flatnonzero(in_B[B.indices])
    by_column = by_column[np.argsort(B.indices[by_column])]
    firsts, owners, values = _ends(in_B), B.rows[by_column], B.data[by_column]
    pairs = np.bincount(A.rows, in_B[A.indices], minlength=A.shape[0])
    for rows in _chunks(pairs + B.shape[0]) if len(values) else ():
        part, block = A[rows], products[rows]
        counts = in_B[part.indices]
        partners = _ranges(firsts[part.indices], counts)
        cells = np.repeat(part.rows * B.shape[0], counts) + owners[partners]
        terms = np.repeat(part.data, counts) * values[partners]
        block += np.bincount(cells, terms, minlength=block.size).reshape(block.shape)
    return products


def _dense_columns(X: SparseRows, columns: np.ndarray) -> np.ndarray:
    near = np.flatnonzero((X.indices >= columns[0]) & (X.indices <= columns[-1]))
    places = np.full(X.width, len(columns))  # one more column takes the values not asked for
    places[columns] = np.arange(len(columns))
    values = np.zeros((X.shape[0], len(columns) + 1))
    values[X.rows[near], places[X.indices[near]]] = X.data[near]
    return values[:, :-1]


def _summed(
    targets: np.ndarray, data: np.ndarray, sources: np.ndarray, vectors: np.ndarray, size: int
) -> np.ndarray:
    """result[target] = Σ datum · vector[source], for one vector or each column of several."""
    sums = np.zeros((size, *vectors.shape[1:]))
    for total, vector in zip(np.atleast_2d(sums.T), np.atleast_2d(vectors.T), strict=True):
        total[:] = np.bincount(targets, data * vector[sources], minlength=size)
    return sums


def _letters(texts: np.ndarray) -> np.ndarray:
    return np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), dtype="<i4")


def _used(numbers: np.ndarray) -> np.ndarray:
    """The different ones among small whole numbers, in order."""
    return np.flatnonzero(np.bincount(numbers.astype(np.intp, copy=False)))


def _places(known: np.ndarray) -> np.ndarray:
    """A table from each of `known` to its index."""
    places = np.zeros(known.max(initial=0) + 1, dtype=np.int32)
    places[known] = np.arange(len(known))
    return places


def _chunks(sizes: np.ndarray) -> Iterator[slice]:
    """Runs of rows whose sizes add up to about `CHUNK`."""
    cuts = (np.flatnonzero(np.diff(np.cumsum(sizes) // CHUNK)) + 1).tolist()
    return map(slice, [0, *cuts], [*cuts, len(sizes)])


def _ends(counts: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.intp)


def _ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """start, start + 1, … for `count` numbers, one range after another."""
    ends = _ends(counts)
    return np.repeat(starts - ends[:-1], counts.astype(np.intp)) + np.arange(ends[-1])
