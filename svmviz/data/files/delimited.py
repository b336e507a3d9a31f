"""Text with one row a line, split by commas, semicolons, tabs, pipes or spaces."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

import pyarrow as pa

from svmviz.data.dataset import DataError
from svmviz.data.files.cells import Record, gather, to_column
from svmviz.data.files.header import COMMENT_MARKS, usual_width
from svmviz.data.files.layout import data_rows, find_layout, take_head
from svmviz.data.files.numbers import decimal_mark, is_number
from svmviz.data.files.regular import read_regular
from svmviz.data.files.sheet import Sheet
from svmviz.data.limits import MEGABYTE

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "pipe", " ": "space"}
_DECLARED = re.compile(rb'"?sep=([\t;,| ])"?[ \t]*(?=[\r\n])')
_OPENING = rb'"(?<![^\t\n]")'  # a quote at the start of a tab-separated cell
_CLOSING = re.compile(_OPENING + rb'(?:[^"]++|"")*+("(?= *[\t\r\n]|\Z))?')
_SEPARATOR = re.compile(r"[\t;,|]")


def read_delimited(text: bytes, header: bool | None) -> Sheet:
    """`text` is UTF-8."""
    if declared := _DECLARED.match(text):
        separator, text = declared[1].decode(), text[declared.end() :]
    else:
        start = text[: MEGABYTE - 1]
        present = [separator for separator in SEPARATORS if separator.encode() in start]
        separator = max([*present, " "], key=partial(_plausibility, start))
    try:
        return _read(text, separator, header)
    except DataError:
        if separator != "\t" or all(_CLOSING.findall(text)):
            raise
    return _read(_with_quotes_as_text(text), separator, header)


def _read(text: bytes, separator: str, header: bool | None) -> Sheet:
    layout = find_layout(take_head(_records(text, separator)), header)
    if len(layout.names) < 2:
        raise DataError(
            "Only one column was found, and a table needs a label and a feature. "
            "Separate them by commas, semicolons, tabs, pipes or spaces."
        )
    mark = decimal_mark(cell for _, cells in layout.rows for cell in cells)
    notes = list(layout.notes)
    lines, columns = read_regular(text, separator, mark, layout) or gather(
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


def _with_quotes_as_text(text: bytes) -> bytes:
    """Tab-separated sentences are often unquoted, so that their quotation marks are just text."""
    return re.sub(_OPENING + rb"[^\t\r\n]*", lambda c: b'"%s"' % c[0].replace(b'"', b'""'), text)


def _lines(text: bytes) -> Iterator[str]:
    # Errors are ignored because a sample of the text may end inside a character.
    stream = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", errors="ignore")
    for number, line in enumerate(iter(partial(stream.readline, MEGABYTE), ""), 1):
        if len(line) == MEGABYTE:
            raise DataError(f"Line {number} is longer than the limit of 1 MB. Keep fewer columns.")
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


def _plausibility(start: bytes, separator: str) -> float:
    """The right separator gives rows of one width, many numbers, and no separators left over."""
    records = islice(_records(start, separator, strict=False), 2000)
    filled = (record for record in records if any(record[1]))
    rows = list(islice((row for row in filled if not row[1][0].startswith(COMMENT_MARKS)), 60))
    if not rows or (width := usual_width(rows)) < 2:
        return -1
    later = [cells for _, cells in rows[len(rows) // 3 :]]
    cells = [cell.strip() for row in later[-10:] for cell in row[:20] if cell]
    words = [cell for cell in cells if not is_number(cell)]
    flaws = len(words) + sum(bool(_SEPARATOR.search(word)) for word in words)
    return 2 * sum(len(row) == width for row in later) / len(later) - flaws / max(1, len(cells))
