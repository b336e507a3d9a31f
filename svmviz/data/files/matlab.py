"""MATLAB and Octave .mat files: a matrix of features and a vector of labels."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import issparse

from svmviz.data.dataset import DataError
from svmviz.data.files.cells import to_column
from svmviz.data.files.matlab_loader import load_variables
from svmviz.data.files.names import label_rank
from svmviz.data.files.sheet import NO_ROWS, Column, Sheet, listed, unique_names
from svmviz.data.limits import check_shape

_PART = re.compile(r"_?(train(?:ing)?|test(?:ing)?|val(?:id(?:ation)?)?|cv)_?", re.IGNORECASE)

Variables = dict[str, Any]


def read_matlab(content: bytes, test: bool) -> Sheet:
    variables = {name: value for name, value in load_variables(content).items() if _is_data(value)}
    parts: dict[str, Variables] = {}
    for name, value in variables.items():
        parts.setdefault(_part(name), {})[name] = value
    if not parts:
        raise DataError("The file holds no numeric matrix. Save the variables X and y in it.")
    order = ("test", "train", "", "val") if test else ("train", "", "test", "val")
    main = next((part for part in order if len(parts.get(part, ())) > 1), None)
    main = next(part for part in order if part in parts) if main is None else main
    sets = [_pair(parts[main])]
    if main in ("train", "") and "val" in parts:
        sets.append(_pair(parts["val"]))
    return _sheet(sets, variables)


def _part(name: str) -> str:
    """Which rows a variable holds, going by names such as Xval and y_train."""
    found = _PART.search(name)
    if not found or (found.start() and found.end() < len(name)):
        return ""
    return {"tr": "train", "te": "test"}.get(found[1][:2].lower(), "val")


def _is_data(value: Any) -> bool:
    if getattr(value, "ndim", 0) not in (1, 2):
        return False
    if value.dtype.kind in "OU":
        return value.ndim == 1 and all(isinstance(cell, str) for cell in value)
    return value.dtype.kind in "biuf"


def _pair(variables: Variables) -> tuple[str, str | None]:
    """The names of the features and the labels. A lone matrix holds its labels as a column."""
    vectors = [name for name, value in variables.items() if value.ndim == 1 or 1 in value.shape]
    matrices = [name for name in variables if name not in vectors]
    if len(variables) == len(matrices) == 1:
        return matrices[0], None
    labels = [name for name in vectors if label_rank(_PART.sub("", name)) is not None] or vectors
    pairs = [
        (X, y)
        for X in matrices or vectors
        for y in labels
        if y != X and max(variables[y].shape) in variables[X].shape
        if variables[X].dtype.kind not in "OU"
    ]
    pairs = [(X, y) for X, y in pairs if _PART.sub("", X).lower() == "x"] or pairs
    if len(pairs) != 1:
        raise DataError(
            f"Cannot tell the features and the labels among {listed(list(variables))}. "
            "Save a matrix X and a vector y with one label for each of its rows."
        )
    return pairs[0]


def _sheet(sets: list[tuple[str, str | None]], variables: Variables) -> Sheet:
    blocks: list[Any] = []
    labels = []
    for X, y in sets:
        matrix = variables[X][:, None] if variables[X].ndim == 1 else variables[X]
        if y and matrix.shape[0] != max(variables[y].shape):
            matrix = matrix.T
        check_shape(matrix.shape[0] + sum(map(len, blocks)), matrix.shape[1])
        blocks.append(_dense(matrix))
        labels += [_dense(variables[y]).ravel()] if y else []
    if len({block.shape[1] for block in blocks}) > 1 or len(labels) not in (0, len(blocks)):
        raise DataError(
            "The validation set has other columns than the training set. Save both alike."
        )
    values = np.concatenate(blocks).astype(np.float64, order="F", copy=False)
    if not values.size:
        raise DataError(NO_ROWS)
    names = [f"x{place}" for place in range(1, values.shape[1] + 1)]
    columns = [Column.of_numbers(column) for column in values.T]
    if labels:
        names.append(str(sets[0][1]))
        columns.append(_label_column(np.concatenate(labels)))
    unused = [name for name in variables if not any(name in pair for pair in sets)]
    return Sheet(
        format="MATLAB file",
        names=unique_names(names),
        columns=columns,
        lines=np.arange(1, len(values) + 1),
        label=values.shape[1] if labels else None,
        validation_rows=len(values) - len(blocks[0]),
        notes=(f"Variables not used: {listed(unused)}.",) if unused else (),
    )


def _dense(matrix: Any) -> Any:
    return matrix.toarray() if issparse(matrix) else matrix


def _label_column(labels: Any) -> Column:
    if labels.dtype.kind in "OU":
        return to_column(pa.chunked_array([[str(label) for label in labels]]))
    return Column.of_numbers(labels)
