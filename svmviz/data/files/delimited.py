"""Text with one row a line, split by commas, semicolons, tabs, pipes or spaces."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
from numpy.typing import NDArray

from svmviz.data.dataset import DataError
from svmviz.data.files.cells import Record, gather, to_column, usual_mark
from svmviz.data.files.layout import (
    COMMENT_MARKS,
    Layout,
    data_rows,
    find_layout,
    is_total,
    take_head,
    usual_width,
)
from svmviz.data.files.numbers import GAPS, decimal_mark, marks_fitting
from svmviz.data.files.sheet import Sheet
from svmviz.data.limits import MAX_ROWS, MEGABYTE, check_shape

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "pipe", " ": "space"}
MAX_LINES = 11 * MAX_ROWS  # a spreadsheet may export its million empty rows
_DECLARED = re.compile(rb'"?sep=([\t;,| ])"?[ \t]*(?=[\r\n])')
_SEPARATOR = re.compile(r"[\t;,|]")


def read_delimited(text: bytes, header: bool | None) -> Sheet:
    """`text` is UTF-8."""
    if declared := _DECLARED.match(text):
        separator, text = declared[1].decode(), text[declared.end() :]
    else:
        separator = max(SEPARATORS, key=partial(_plausibility, text))
    layout = find_layout(take_head(_records(text, separator)), header)
    if len(layout.names) < 2:
        raise DataError(
            "Only one column was found, and a table needs a label and a feature. "
            "Separate them by commas, semicolons, tabs, pipes or spaces."
        )
    mark = decimal_mark(cell for _, cells in layout.rows for cell in cells)
    notes = list(layout.notes)
    lines, columns = _read_regular(text, separator, mark, layout) or gather(
        data_rows(_records(text, separator), layout, notes), [pa.string()] * len(layout.names)
    )
    return Sheet(
        format=f"{SEPARATORS[separator]}-separated text",
        names=layout.names,
        columns=[to_column(cells, mark, separator) for cells in columns],
        lines=lines,
        header=layout.header,
        notes=tuple(notes),
    )


def _lines(text: bytes) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8")
    for number, line in enumerate(iter(partial(stream.readline, MEGABYTE), ""), 1):
        if len(line) == MEGABYTE:
            raise DataError(f"Line {number} is longer than the limit of 1 MB. Keep fewer columns.")
        if number > MAX_LINES:
            check_shape(number, 0)
        yield line


def _records(text: bytes, separator: str, strict: bool = True) -> Iterator[Record]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in _lines(text))
    else:
        lines = (line.rstrip(" \n") + "\n" for line in _lines(text))
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in rows:
            yield line, cells
            line = rows.line_num + 1
    except csv.Error as error:
        if strict:
            raise DataError(
                f"Line {line} has an unmatched quote or an overlong field ({error}). "
                "Mend or delete that line."
            ) from None


def _plausibility(text: bytes, separator: str) -> float:
    """The right separator gives rows of one width, many numbers, and no separators left over."""
    records = islice(
        _records(text[: MEGABYTE - 4].decode(errors="ignore").encode(), separator, False), 2000
    )
    uncommented = (
        row for row in records if any(row[1]) and not row[1][0].startswith(COMMENT_MARKS)
    )
    rows = list(islice(uncommented, 60))
    if not rows or (width := usual_width(rows)) < 2:
        return -1
    later = [cells for _, cells in rows[len(rows) // 3 :]]
    cells = [cell.strip() for row in later[-10:] for cell in row[:20] if cell]
    words = [cell for cell in cells if not marks_fitting(cell)]
    flaws = len(words) + sum(bool(_SEPARATOR.search(word)) for word in words)
    return 2 * sum(len(row) == width for row in later) / len(later) - flaws / max(1, len(cells))


def _read_regular(
    text: bytes, separator: str, mark: str | None, layout: Layout
) -> tuple[NDArray[Any], list[pa.ChunkedArray]] | None:
    """Read the usual file at native speed: one full row a line, and numbers written plainly.

    Returns None for any other, which is then read row by row.
    """
    end = len(text)
    while end > len(text) - 100 and text[end - 1 : end].isspace() and text[end - 1] != 9:
        end -= 1
    body = np.frombuffer(text, np.uint8, end)
    lines = np.arange(layout.first_line, min(np.count_nonzero(body == 10) + 2, MAX_LINES))
    last = text[text.rfind(b"\n", 0, end) + 1 : end].decode().replace('"', "")
    if not 0 < len(lines) <= MAX_ROWS or is_total(last[:200].split(separator)):
        return None
    if b'"' in text and f'{separator} "'.encode() in text:
        return None
    types = [pa.float64() if numeric else pa.string() for numeric in layout.numeric]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(body),
            arrow_csv.ReadOptions(
                use_threads=False, skip_rows=layout.first_line - 1, column_names=layout.names
            ),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=False),
            arrow_csv.ConvertOptions(
                column_types=dict(zip(layout.names, types, strict=True)),
                null_values=list(GAPS),
                decimal_point=mark or usual_mark(separator),
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != len(lines) or _may_hide_other_rows(table):
        return None
    check_shape(*table.shape)
    return lines, table.columns


def _may_hide_other_rows(table: pa.Table) -> bool:
    """Rows of bare separators and commented-out rows can pass for data."""
    first = table.column(0)
    if first.type == pa.string():
        starts = first.unique().to_pylist()
        return any(not cell.strip() or cell.startswith(COMMENT_MARKS) for cell in starts)
    return all(cells.null_count for cells in table.columns if cells.type == pa.float64())
