"""Find the header and the data among titles, comments, units and totals."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from svmviz.data.dataset import DataError
from svmviz.data.files.cells import Record
from svmviz.data.files.names import label_rank
from svmviz.data.files.numbers import is_gap, marks_fitting
from svmviz.data.files.sheet import NO_ROWS, unique_names
from svmviz.data.limits import check_shape

HEAD_ROWS = 120
HEAD_CELLS = 20_000
COMMENT_MARKS = ("#", "%", "//", "```")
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


def usual_width(rows: Sequence[Record]) -> int:
    """The commonest number of cells in the later rows, since titles come first."""
    return Counter(len(cells) for _, cells in rows[len(rows) // 3 :]).most_common(1)[0][0]


def is_comment(cells: Sequence[str], width: int) -> bool:
    """A full row that starts with '#N/A' or '#ff0000' is not a comment."""
    if not cells[0].startswith(COMMENT_MARKS):
        return False
    return len(cells) != width or not any(cells[1:]) or cells[0].startswith(("# ", "% ", "// "))


def is_total(cells: Sequence[str]) -> bool:
    return bool(TOTAL.fullmatch(next((cell.strip() for cell in cells if cell), "")))


def find_layout(head: list[Record], header: bool | None) -> Layout:
    if not head:
        raise DataError(NO_ROWS)
    width = usual_width(head)
    rows = [record for record in head if not is_comment(record[1], width)]
    if len(rows) < 2:
        raise DataError(NO_ROWS)
    body = _Body(rows)
    start = next((i for i, (_, cells) in enumerate(rows) if body.resembles(cells)), 1)
    if header is False:
        start = next((i for i, (_, cells) in enumerate(rows[:start]) if body.fits(cells)), start)
    above = [record for record in head if record[0] < rows[start][0]]
    named = None if header is False else _best_header(above, body)
    if header and not named:
        named, start = rows[start], start + 1
    if start == len(rows):
        raise DataError(NO_ROWS)
    names = body.aligned(named[1]) if named else [""] * width
    skipped = [str(line) for line, _ in above if not named or line != named[0]]
    notes = (f"Lines skipped above the data: {', '.join(skipped[:8])}.",) if skipped else ()
    while len(names) > 1 and not names[-1] and body.is_blank(len(names) - 1):
        names.pop()
    numeric = [place in body.numeric for place in range(len(names))]
    return Layout(unique_names(names), bool(named), numeric, rows[start:], notes)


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


class _Body:
    """What the data rows look like, learned from the rows after the first."""

    def __init__(self, rows: list[Record]) -> None:
        self.width = usual_width(rows)
        self.rows = [cells for _, cells in rows]
        self.columns = list(zip_longest(*self.rows, fillvalue=""))
        later = self.rows[max(1, len(rows) // 3) :]
        self.filled = sorted(sum(map(bool, cells)) for cells in later)[len(later) // 2]
        self.numeric = {
            place
            for place, cells in enumerate(zip_longest(*later, fillvalue=""))
            if _number_lead(cells[-15:]) > 0
        }

    def is_blank(self, place: int) -> bool:
        return place >= len(self.columns) or not any(self.columns[place])

    def fits(self, cells: Sequence[str]) -> bool:
        return len(cells) >= self.width and 2 * sum(map(bool, cells)) > self.filled

    def resembles(self, cells: Sequence[str]) -> bool:
        """Whether this is a data row: it has numbers or classes where the others do."""
        repeats = [
            cell
            for cell, column in zip(cells, self.columns, strict=False)
            if cell and column.count(cell) > self.rows.count(cells)
        ]
        if any(label_rank(cell) is not None and len(cell) > 1 for cell in {*cells} - {*repeats}):
            return False
        if _counts_columns(cells) and cells[-1] not in self.columns[len(cells) - 1][1:]:
            return False
        if any(not marks_fitting(cell) and not is_gap(cell) for cell in repeats):
            return len(cells) == self.width or bool(self.numeric and _number_lead(cells) >= 0)
        under_numbers = [cell for place, cell in enumerate(cells) if place in self.numeric]
        if not self.numeric:
            return self.fits(cells) and cells is not self.rows[0] and bool(repeats)
        lead = _number_lead(under_numbers)
        enough = 2 * sum(map(bool, cells)) > self.filled or len(cells) == self.width > 0 == lead
        return enough and lead >= 0 and any(map(marks_fitting, under_numbers))

    def aligned(self, names: Sequence[str]) -> list[str]:
        """R writes no name above its row names, so its header is one short."""
        if len(names) == self.width - 1 and not self.is_blank(len(names)):
            return ["", *names]
        return [*names, *[""] * (self.width - len(names))]


def _number_lead(cells: Iterable[str]) -> int:
    """How many more numbers than words there are."""
    return sum(1 if marks_fitting(cell) else -1 for cell in cells if not is_gap(cell))


def _counts_columns(cells: Sequence[str]) -> bool:
    """pandas names columns 0, 1, 2… when it is given no names."""
    named = [cell for cell in cells if cell]
    return len(named) > 2 and named == [str(place) for place in range(len(named))]


def _best_header(above: list[Record], body: _Body) -> Record | None:
    """Titles, group names and units have fewer different words than the header has."""
    candidates = []
    for line, cells in above:
        comment = is_comment(cells, body.width) or (cells[0] == "#" and len(cells) > body.width)
        if cells[0].startswith("# ") or (cells[0] == "#" and comment):
            cells = [*filter(None, [cells[0][1:].strip()]), *cells[1:]]
        filled = [cell for cell in cells if cell]
        if comment and (len(cells) != body.width or any(map(marks_fitting, filled))):
            continue
        wide_enough = len(cells) >= body.width - 1 and len(filled) >= min(2, body.filled)
        if wide_enough and not any(cells[body.width :]) or len(above) == 1 and body.fits(cells):
            names_label = any(label_rank(cell) is not None for cell in filled)
            candidates.append((len(set(filled)), names_label, not comment, line, cells))
    return max(candidates)[-2:] if candidates else None
