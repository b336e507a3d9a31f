"""Text with one row a line, split by commas, semicolons, tabs, pipes or spaces."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from svmviz.data.dataset import Array, DataError, Schema
from svmviz.data.files.cells import GAPS, is_number, usual_mark
from svmviz.data.files.layout import COMMENT_MARKS, Layout, Record, gather, usual_width
from svmviz.data.files.sheet import Choices, Sheet, folded
from svmviz.data.limits import MAX_CELLS, MAX_LINE_BYTES, MAX_ROWS, MEGABYTE

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "pipe", " ": "space"}
WIDEST_REGULAR = 10_000  # columns. Arrow sets kilobytes aside for each.
_DECLARED = re.compile(rb'"?sep=([\t;,| ])"?[ \t]*(?=[\r\n])')
_OPENING = rb'"(?<![^\t\n]")'  # a quote at the start of a tab-separated cell
_CLOSING = re.compile(_OPENING + rb'(?:[^"]++|"")*+("(?= *[\t\r\n]|\Z))?')
_SEPARATOR = re.compile(r"[\t;,|]")


def read_delimited(text: bytes, choices: Choices, like: Schema | None = None) -> Sheet:
    """`text` is UTF-8. A test file or a model's new rows are `like` the training file."""
    if declared := _DECLARED.match(text):
        separator, text = declared[1].decode(), text[declared.end() :]
    else:
        separator = _separator(text[: MAX_LINE_BYTES - 1], like)
    try:
        return _read(text, separator, choices, like)
    except DataError:
        if separator != "\t" or all(_CLOSING.findall(text)):
            raise
    return _read(_with_quotes_as_text(text), separator, choices, like)


def count_lines(text: bytes) -> int:
    breaks = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    return int(breaks) + (not text.endswith(b"\n"))


def _separator(start: bytes, like: Schema | None) -> str:
    first_line = start.lstrip().partition(b"\n")[0].decode(errors="ignore")
    if like and folded(first_line.strip('"\r')) in map(folded, like.names):
        return "\t"  # a single column, whose texts may hold any other separator
    present = [separator for separator in SEPARATORS if separator.encode() in start]
    # If nothing splits the rows, the tab wins, which leaves a lone column's name whole.
    return max(dict.fromkeys(["\t", *present, " "]), key=partial(_plausibility, start))


def _read(text: bytes, separator: str, choices: Choices, like: Schema | None) -> Sheet:
    layout = Layout(_records(text, separator), choices.header, like)
    is_lone = len(layout.names) < 2
    if is_lone and not (like or layout.numeric):
        raise DataError(
            "Only one column was found, and it does not hold numbers. "
            "Separate the columns by commas, semicolons, tabs, pipes or spaces."
        )
    mark = choices.decimal or layout.mark
    rows = _read_regular(text, separator, mark, layout, like is not None) or gather(
        layout.data_rows(_records(text, separator)), len(layout.names)
    )
    format = "one-column text" if is_lone else f"{SEPARATORS[separator]}-separated text"
    return layout.sheet(format, rows, mark, separator)


def _read_regular(
    text: bytes, separator: str, mark: str | None, layout: Layout, as_text: bool
) -> tuple[Array, list[pa.ChunkedArray]] | None:
    """The quick way, if every line from the first row on is blank or a full row of data."""
    if len(layout.names) > WIDEST_REGULAR:
        return None
    lines = np.arange(layout.first_line, count_lines(text) + 1)
    most = min(MAX_ROWS, MAX_CELLS // len(layout.names))
    if len(lines) > most and len(_filled_lines(text, layout.first_line)) > most:
        return None
    if b'"' in text and f'{separator} "'.encode() in text:  # Arrow would keep these quotes
        return None
    if separator == " " and b"\t" in text:
        return None
    types = {
        name: pa.float64() if place in layout.numeric and not as_text else pa.string()
        for place, name in enumerate(layout.names)
    }
    # Each block costs memory for every column, so a wide table gets few, large blocks.
    block = min(max(MEGABYTE, 2048 * len(types)), 16 * MEGABYTE)
    with suppress(pa.ArrowInvalid):
        table = arrow_csv.read_csv(
            pa.py_buffer(text),
            arrow_csv.ReadOptions(
                skip_rows=layout.first_line - 1, column_names=layout.names, block_size=block
            ),
            arrow_csv.ParseOptions(delimiter=separator),
            arrow_csv.ConvertOptions(
                column_types=types,
                null_values=list(GAPS),
                decimal_point=mark or usual_mark(separator),
            ),
        )
        if len(table) != len(lines):
            lines = _filled_lines(text, layout.first_line)
        if len(table) == len(lines) and not _may_hold_other_rows(table.columns, separator, layout):
            return lines, table.columns
    return None


def _filled_lines(text: bytes, first: int) -> Array:
    """The numbers, from `first` on, of the lines that hold more than their line end."""
    breaks = np.frombuffer(text, np.uint8) == ord("\n")
    lengths = np.diff(np.flatnonzero(breaks), prepend=-1, append=len(text)) - 1
    return np.flatnonzero(lengths[first - 1 :] > 1) + first


def _may_hold_other_rows(columns: list[pa.ChunkedArray], separator: str, layout: Layout) -> bool:
    """Totals, comments, a second header, bare separators and runs of spaces can pass for data."""
    last_row = (cells[-1].as_py() for cells in columns)
    if layout.is_footer(["" if cell is None else str(cell) for cell in last_row]):
        return True
    gappy = (cells.null_count or _has_match(cells, r"^\s*$") for cells in columns)
    if any(gappy) if separator == " " else all(gappy):
        return True
    starts = [*COMMENT_MARKS, *(rf"{_literal(name)}\s*$" for name in layout.header[:1])]
    return _has_match(columns[0], rf"^\s*({'|'.join(starts)})")


def _literal(text: str) -> str:
    """A pattern for just this text, in the syntax of Arrow's RE2."""
    return "".join(rf"\x{{{ord(letter):x}}}" for letter in text[:500])


def _has_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    is_text = cells.type == pa.string()
    return is_text and compute.any(compute.match_substring_regex(cells.unique(), pattern)).as_py()


def _with_quotes_as_text(text: bytes) -> bytes:
    """Tab-separated sentences are often unquoted, so that their quotation marks are just text."""
    return re.sub(_OPENING + rb"[^\t\r\n]*", lambda c: b'"%s"' % c[0].replace(b'"', b'""'), text)


def _lines(text: bytes) -> Iterator[str]:
    # Errors are ignored because a sample of the text may end inside a character.
    stream = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", errors="ignore")
    for number, line in enumerate(iter(partial(stream.readline, MAX_LINE_BYTES), ""), 1):
        if len(line) == MAX_LINE_BYTES:
            limit = f"the limit of {MAX_LINE_BYTES // MEGABYTE} MB"
            raise DataError(f"Line {number} is longer than {limit}. Keep fewer columns.")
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
