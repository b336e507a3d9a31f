"""Strings as vectors: how often each substring of a given length occurs."""

from typing import TYPE_CHECKING

import numpy as np

from svmviz.errors import UserError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from svmviz.model.fitted import Model


def substring_features(strings: np.ndarray, length: int) -> tuple["csr_array", list[str]]:
    """Sparse counts, each row scaled to unit length, and the substring of each column.

    A string shorter than `length` is a row of zeros.
    """
    from scipy.sparse import csr_array

    column_of: dict[str, int] = {}
    found = (
        column_of.setdefault(text[start : start + length], len(column_of))
        for text in map(str, strings)
        for start in range(len(text) - length + 1)
    )
    columns = np.fromiter(found, dtype=np.int32)
    ends = np.cumsum([0, *(max(len(text) - length + 1, 0) for text in strings)], dtype=np.int32)
    counts = csr_array((np.ones(len(columns)), columns, ends), shape=(len(strings), len(column_of)))
    counts.sum_duplicates()
    counts.data /= np.repeat(np.sqrt(counts.power(2).sum(axis=1)), np.diff(counts.indptr))
    return counts, list(column_of)


def shared_features(A: np.ndarray, B: np.ndarray, length: int) -> tuple["csr_array", "csr_array"]:
    """The features of two sets of strings, over the same columns."""
    features, _ = substring_features(np.concatenate([A, B]), length)
    return features[: len(A)], features[len(A) :]


def heaviest_substrings(model: "Model", class_index: int, count: int) -> list[tuple[str, float]]:
    """The largest weights by size in score `class_index`, which is 0 for two classes."""
    if model.settings.kernel != "string" or model.centres is None or model.coefficients is None:
        raise UserError("Only a model with the string kernel weighs substrings.")
    features, substrings = substring_features(model.centres, model.settings.degree)
    weights = features.T @ model.coefficients[class_index]
    heaviest = np.argsort(-np.abs(weights), kind="stable")[:count]
    return [(substrings[column], float(weights[column])) for column in heaviest]
