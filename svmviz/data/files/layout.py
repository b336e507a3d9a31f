"""Where a table's data rows are, and what its columns are called."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from svmviz.data.dataset import DataError
from svmviz.data.files.cells import Record
from svmviz.data.files.header import Body, is_comment, split_header, usual_width
from svmviz.data.files.numbers import is_number
from svmviz.data.files.sheet import NO_ROWS, unique_names
from svmviz.data.limits import check_shape

HEAD_ROWS = 120
HEAD_CELLS = 20_000
TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average|summe|gesamt|合计|总计):?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    names: list[str]
    header: bool
    numeric: list[bool]  # going by the first rows
    rows: list[Record]  # the first data rows
    notes: tuple[str, ...]

    @property
    def first_line(self) -> int:
        return self.rows[0][0]


def take_head(records: Iterable[Record]) -> list[Record]:
    """The first rows that are not blank: enough to judge the table's shape by."""
    head: list[Record] = []
    for line, cells in records:
        check_shape(0, len(cells))
        stripped = [cell.strip() for cell in cells]
        if any(stripped):
            head.append((line, stripped))
        if len(head) >= HEAD_ROWS or (len(head) >= 10 and len(head) * len(cells) > HEAD_CELLS):
            break
    return head


def is_total(cells: Sequence[str]) -> bool:
    return bool(TOTAL.fullmatch(next((cell.strip() for cell in cells if cell), "")))


def find_layout(head: list[Record], header: bool | None) -> Layout:
    width = usual_width(head) if head else 0
    rows = [row for row in head if not is_comment(row[1], width)]
    if not rows:
        raise DataError(NO_ROWS)
    body = Body(rows)
    named, rows = split_header(head, rows, body, header)
    if not rows:
        raise DataError(NO_ROWS)
    above = [row for row in head if row[0] == rows[0][0] - 1 and not is_comment(row[1], width)]
    if header is None and not named and above and _looks_like_names(above[0][1]):
        named = above[0]
    names = _aligned(named, body) if named else [""] * body.width
    while len(names) > 1 and not names[-1] and body.is_blank(len(names) - 1):
        names.pop()
    skipped = [line for line, _ in head if line < rows[0][0] and not (named and line == named[0])]
    shown = ", ".join(map(str, skipped[:8])) + (", …" if len(skipped) > 8 else "")
    return Layout(
        names=unique_names(names),
        header=bool(named),
        numeric=[place in body.numeric for place in range(len(names))],
        rows=rows,
        notes=(f"Lines skipped above the data: {shown}",) if skipped else (),
    )


def _looks_like_names(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and all(cells) and not any(map(is_number, cells))


def _aligned(header: Record, body: Body) -> list[str]:
    line, names = header
    short = body.width - len(names)
    if all(body.is_blank(place) for place in range(len(names), body.width)):
        return [*names, *[""] * short]
    if short == 1 and body.has_row_names():  # R writes no name above them
        return ["", *names]
    raise DataError(
        f"Line {line} has {len(names)} names, but the rows below have {body.width} fields. "
        "Name every column, and use semicolons between numbers that have decimal commas."
    )


def data_rows(records: Iterable[Record], layout: Layout, notes: list[str]) -> Iterator[Record]:
    """The data rows, all as wide as the layout. A row of totals at the end goes into `notes`."""
    width, first_line = len(layout.names), layout.first_line
    totals_are_data = any(is_total(cells) for _, cells in layout.rows[:-1])
    held = None
    for line, cells in records:
        if line < first_line or not "".join(cells).strip() or is_comment(cells, width):
            continue
        if held:
            yield held
        if len(cells) < width or "".join(cells[width:]).strip():
            raise DataError(
                f"Line {line} has {len(cells)} fields where {width} were expected. "
                "If the file was cut short, export it again; otherwise mend or delete that line."
            )
        held = line, cells[:width]
    if held and is_total(held[1]) and not totals_are_data:
        notes.append(f"Line {held[0]} was skipped as a row of totals.")
    elif held:
        yield held
