"""Decide whether a column of cells holds numbers or text."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from svmviz.data.dataset import DataError
from svmviz.data.files.numbers import GAPS, is_gap, looks_numeric, to_number, without_unit
from svmviz.data.files.sheet import NO_ROWS, Column, quoted
from svmviz.data.limits import check_shape

Record = tuple[int, Sequence[Any]]  # a line number, and the cells on that line

BATCH_CELLS = 200_000
STRAY_SHARE = 0.1  # with more words than this among its numbers, a column is text
BOOLEANS = {"false": 0.0, "true": 1.0}


def gather(
    records: Iterable[Record], types: Sequence[pa.DataType]
) -> tuple[NDArray[Any], list[pa.ChunkedArray]]:
    """Turn rows into line numbers and columns, in batches: Python's own cells are large."""
    records = iter(records)
    lines: list[int] = []
    chunks: list[list[pa.Array]] = [[] for _ in types]
    while batch := list(islice(records, max(200, BATCH_CELLS // len(types)))):
        lines += [line for line, _ in batch]
        check_shape(len(lines), len(types))
        by_column = zip(*(row for _, row in batch), strict=True)
        for chunk, cells, kind in zip(chunks, by_column, types, strict=True):
            chunk.append(pa.array(cells, kind, from_pandas=False))
    if not lines:
        raise DataError(NO_ROWS)
    return np.array(lines), [pa.chunked_array(chunk) for chunk in chunks]


def to_column(cells: pa.ChunkedArray, mark: str | None = ".", separator: str = "") -> Column:
    """`mark` is the decimal mark that the rest of the file proves, if it proves one."""
    if cells.type == pa.float64():
        return Column.of_numbers(_floats(cells))
    if (mark or usual_mark(separator)) == ".":
        with suppress(pa.ArrowInvalid):
            cells[:10].cast(pa.float64())  # Arrow is slow to give up on a whole column of words
            return Column.of_numbers(_floats(cells.cast(pa.float64())))
    encoded = cells.combine_chunks().dictionary_encode(null_encoding="encode")
    words = [(word or "").strip() for word in encoded.dictionary.to_pylist()]
    return _from_words(words, np.from_dlpack(encoded.indices), mark, separator)


def _floats(cells: pa.ChunkedArray) -> NDArray[Any]:
    """Arrow's own `to_numpy` would import pandas, which takes longer than reading most files."""
    batch = pa.record_batch([cells.combine_chunks()], names=["cells"])
    return batch.to_tensor(null_to_nan=True).to_numpy().ravel()


def usual_mark(separator: str) -> str:
    return "," if separator == ";" else "."


def _from_words(words: list[str], codes: NDArray[Any], mark: str | None, separator: str) -> Column:
    text = Column(np.array([word in GAPS for word in words])[codes], None, words, codes)
    if all(word.lower() in BOOLEANS or word in GAPS for word in words):
        truth = np.array([BOOLEANS.get(word.lower(), np.nan) for word in words])
        return replace(text, numbers=truth[codes], boolean=True)
    sample = words[:: 1 + len(words) // 100]
    if len(sample) < len(words) and not any(map(looks_numeric, sample)):
        return text
    gaps = np.array([is_gap(word) for word in words])[codes]
    values, doubt = _values(without_unit(words), mark, separator)
    numbers = values[codes]
    found = np.count_nonzero(~np.isnan(numbers))
    strays = np.count_nonzero(~gaps) - found
    if strays < found and strays <= max(2, STRAY_SHARE * len(codes)):
        return Column(gaps, numbers, words, codes, doubt=doubt)
    return text


def _values(words: list[str], mark: str | None, separator: str) -> tuple[NDArray[Any], str]:
    """The words as numbers under the decimal mark that fits, and a doubt if both marks do."""
    point, comma = (np.array([to_number(word, each) for word in words]) for each in ".,")
    lead = np.isnan(comma).sum() - np.isnan(point).sum()
    if lead:
        return (point if lead > 0 else comma), ""
    values = point if (mark or usual_mark(separator)) == "." else comma
    differing = np.flatnonzero((point < comma) | (point > comma))
    if mark or not differing.size:
        return values, ""
    word = words[differing[0]]
    if separator == "," or (separator == ";") == ("," in word):
        return values, ""
    return values, (
        f"{quoted(word)} could be {point[differing[0]]:g} or {comma[differing[0]]:g}. Save the "
        "file as comma-separated, with decimal points and no thousands separators."
    )
