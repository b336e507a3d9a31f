"""LIBSVM text: a label, then index:value pairs."""

import io
import re
from itertools import islice

import numpy as np

from svmviz.data.dataset import DataError
from svmviz.data.files.sheet import Column, Sheet
from svmviz.data.limits import MAX_ROWS, check_features, check_shape

FORMAT = "LIBSVM text"
_ROW = re.compile(rb"^[ \t]*+[^#\s][^\n]*", re.MULTILINE)
_PAIRS = re.compile(rb"\s*[^\s:;]+(\s+qid:\d+)?(\s+\d+:[^\s:,;]*)++\s*(#.*)?")
_LONE_LABEL = re.compile(rb"\s*[-+.\d]+\s*(#.*)?")


def is_libsvm(text: bytes) -> bool:
    rows = [row[0] for row in islice(_ROW.finditer(text), 50) if not _LONE_LABEL.fullmatch(row[0])]
    return 2 * sum(bool(_PAIRS.fullmatch(row)) for row in rows) > len(rows)


def read_libsvm(text: bytes) -> Sheet:
    from scipy.sparse import csr_array  # slow to import, and only needed here
    from sklearn.datasets import load_svmlight_file

    rows = list(islice(_ROW.finditer(text), MAX_ROWS + 1))
    check_shape(len(rows), 0)
    places = [row.start() for row in rows]
    breaks = (text.count(b"\n", a, b) for a, b in zip([0, *places], places, strict=False))
    lines = 1 + np.cumsum(list(breaks))
    try:
        # Indices are kept as written, so that a test file's columns line up whatever it omits.
        X, y = load_svmlight_file(io.BytesIO(text), zero_based=True)
    except (ValueError, OverflowError):
        bad = next((i for i, row in enumerate(rows) if not _is_sound(row[0])), len(rows) - 1)
        raise DataError(
            f"Line {lines[bad]} is not LIBSVM text: a numeric label, then index:value pairs "
            "in rising order. Mend or delete that line."
        ) from None
    first = 0 if 0 in X.indices else 1
    check_features(X.shape[1] - first)
    shape = len(y), X.shape[1] - first + 1  # column 0 is the label's
    check_shape(*shape, X.nnz)
    indices, starts = (X.indices + 1 - first).astype(np.int32), X.indptr.astype(np.int32)
    return Sheet(
        format=FORMAT,
        names=["label", *(f"x{index}" for index in range(first, X.shape[1]))],
        numbers=csr_array((X.data, indices, starts), shape),
        others={0: Column.of_numbers(y)},
        lines=lines,
        label=0,
    )


def _is_sound(row: bytes) -> bool:
    try:
        label, *pairs = row.partition(b"#")[0].split()
        split = [pair.split(b":") for pair in pairs if not pair.startswith(b"qid")]
        values = {int(index): float(value) for index, value in split}
        float(label)
    except ValueError:
        return False
    in_range = all(0 <= index < 2**31 for index in values)
    return in_range and len(values) == len(split) and list(values) == sorted(values)
