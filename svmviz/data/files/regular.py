"""The fast way through delimited text that has one full row a line and plain numbers."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute, csv

from svmviz.data.files.cells import usual_mark
from svmviz.data.files.header import COMMENT_MARKS
from svmviz.data.files.layout import Layout, is_total
from svmviz.data.files.numbers import GAPS
from svmviz.data.limits import MAX_ROWS, MAX_UNPACKED_BYTES

PIECE = 2**18  # bytes, which stay in the processor's cache


def read_regular(
    text: bytes, separator: str, mark: str | None, layout: Layout
) -> tuple[NDArray[Any], list[pa.ChunkedArray]] | None:
    """The line numbers and the columns, or None if the text must be read row by row."""
    most = min(MAX_ROWS, MAX_UNPACKED_BYTES // (8 * len(layout.names)))
    lines = np.arange(layout.first_line, count_lines(text) + 1)
    if len(lines) > most and len(_filled_lines(text, layout.first_line)) > most:
        return None
    if b'"' in text and f'{separator} "'.encode() in text:  # Arrow would keep these quotes
        return None
    if separator == " " and b"\t" in text:
        return None
    types = [pa.float64() if numeric else pa.string() for numeric in layout.numeric]
    try:
        table = csv.read_csv(
            pa.py_buffer(text),
            csv.ReadOptions(skip_rows=layout.first_line - 1, column_names=layout.names),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(
                column_types=dict(zip(layout.names, types, strict=True)),
                null_values=list(GAPS),
                decimal_point=mark or usual_mark(separator),
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != len(lines):
        lines = _filled_lines(text, layout.first_line)
    if len(table) != len(lines) or _may_hold_other_rows(table, separator):
        return None
    return lines, table.columns


def count_lines(text: bytes) -> int:
    codes = np.frombuffer(text, np.uint8)
    pieces = (codes[start : start + PIECE] for start in range(0, len(text), PIECE))
    breaks = sum(int(np.count_nonzero(piece == ord("\n"))) for piece in pieces)
    return breaks + (not text.endswith(b"\n"))


def _filled_lines(text: bytes, first: int) -> NDArray[Any]:
    """The numbers, from `first` on, of the lines that hold more than their line end."""
    breaks = np.frombuffer(text, np.uint8) == ord("\n")
    lengths = np.diff(np.flatnonzero(breaks), prepend=-1, append=len(text)) - 1
    return np.flatnonzero(lengths[first - 1 :] > 1) + first


def _may_hold_other_rows(table: pa.Table, separator: str) -> bool:
    """Totals, comments, rows of bare separators and runs of spaces can pass for data."""
    last_row = [cells[-1].as_py() for cells in table.columns]
    if is_total([str(cell) for cell in last_row if cell is not None]):
        return True
    gappy = (cells.null_count or _has_blank(cells) for cells in table.columns)
    if any(gappy) if separator == " " else all(gappy):
        return True
    first = table.column(0)
    return first.type == pa.string() and any(
        compute.any(compute.starts_with(first, mark)).as_py() for mark in COMMENT_MARKS
    )


def _has_blank(cells: pa.ChunkedArray) -> bool:
    return cells.type == pa.string() and compute.min(compute.binary_length(cells)).as_py() == 0
