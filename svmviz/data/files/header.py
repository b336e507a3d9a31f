"""Tell the header from titles, comments, units and data."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import dropwhile, takewhile, zip_longest

from svmviz.data.files.cells import Record
from svmviz.data.files.names import label_rank
from svmviz.data.files.numbers import GAPS, is_gap, is_number, looks_numeric

COMMENT_MARKS = ("#", "%", "//", "```")


def usual_width(rows: Sequence[Record]) -> int:
    """The commonest number of cells in the later rows, since titles come first."""
    return Counter(len(cells) for _, cells in rows[len(rows) // 3 :]).most_common(1)[0][0]


def is_comment(cells: Sequence[str], width: int) -> bool:
    """A full row that starts with '#N/A' or '#ff0000' is not a comment."""
    if not cells[0].startswith(COMMENT_MARKS):
        return False
    return len(cells) != width or not any(cells[1:]) or cells[0].startswith(("# ", "% ", "// "))


class Body:
    """What the data rows look like, learned from the later rows."""

    def __init__(self, rows: list[Record]) -> None:
        self.width = usual_width(rows)
        self.rows = [cells for _, cells in rows]
        self.columns = list(zip_longest(*self.rows, fillvalue=""))
        later = self.rows[max(1, len(rows) // 3) :] or self.rows
        self.filled = sorted(sum(map(bool, cells)) for cells in later)[len(later) // 2]
        self.numeric = {
            place
            for place, cells in enumerate(zip_longest(*later, fillvalue=""))
            if _number_lead(cells[-15:]) > 0
        }

    def is_blank(self, place: int) -> bool:
        return place >= len(self.columns) or not any(self.columns[place])

    def is_full(self, cells: Sequence[str]) -> bool:
        """Unlike a title or a note, which fills only a cell or two."""
        return len(cells) >= self.width - 1 and 2 * sum(map(bool, cells)) > self.filled

    def is_data(self, cells: Sequence[str]) -> bool:
        """Whether the row has numbers, or known classes, where the others do."""
        if not self.is_full(cells) or self._counts_columns(cells):
            return False
        twins = self.rows.count(cells)
        words = [(i, c) for i, c in enumerate(cells) if c not in GAPS and not is_number(c)]
        new = [cell for i, cell in words if self.columns[i].count(cell) <= twins]
        if any(label_rank(cell) is not None and len(cell) > 1 for cell in new):
            return False
        known = len(new) < len(words) or twins > 1
        under_numbers = self._under_numbers(cells)
        lead = _number_lead(under_numbers)
        if known:
            return lead >= 0
        if any(map(is_number, under_numbers)):
            return lead > 0 or (lead == 0 and sum(map(bool, cells)) >= self.filled)
        return bool(under_numbers) and lead == len(under_numbers)  # each has a unit

    def is_units(self, cells: Sequence[str]) -> bool:
        """Words in place of the numbers, and no class."""
        under_numbers = self._under_numbers(cells)
        others = (i for i, cell in enumerate(cells) if cell and i not in self.numeric)
        return (
            _number_lead(under_numbers) < 0
            and not any(map(is_number, under_numbers))
            and all(self.columns[i].count(cells[i]) == 1 for i in others)
        )

    def has_row_names(self) -> bool:
        return len(set(self.columns[0])) >= 0.9 * len(self.rows)

    def _under_numbers(self, cells: Sequence[str]) -> list[str]:
        return [cell for place, cell in enumerate(cells) if place in self.numeric]

    def _counts_columns(self, cells: Sequence[str]) -> bool:
        """pandas names columns 0, 1, 2… when it is given no names."""
        named = [cell for cell in cells if cell]
        if named != [str(place) for place in range(len(named))] or len(self.rows) < 10:
            return False
        first, last = self.columns[cells.index("0")], self.columns[len(cells) - 1]
        return all("." in cell for cell in first[1:]) or (
            len(named) > 3 and last.count(last[0]) == 1
        )


def split_header(
    head: list[Record], rows: list[Record], body: Body, header: bool | None
) -> tuple[Record | None, list[Record]]:
    """The header, if there is one, and the data rows below it."""
    start = next((i for i, (_, cells) in enumerate(rows) if body.is_data(cells)), 1)
    if start == len(rows):
        return None, []
    above = [row for row in head if row[0] < rows[start][0]]
    named = None if header is False else _best_header(above, body)
    if header and not named:
        named = rows[start]
    if named:
        below = (row for row in rows if row[0] > named[0])
        return named, list(dropwhile(lambda row: body.is_units(row[1]), below))
    titles = takewhile(lambda row: _is_title(row[1], body), rows[:start])
    return None, rows[len(list(titles)) :]


def _best_header(above: list[Record], body: Body) -> Record | None:
    """Titles, group names and units have fewer different words than the header has."""
    candidates = []
    for line, cells in above:
        comment = is_comment(cells, body.width)
        if comment and cells[0].startswith("#"):  # as NumPy's savetxt writes its header
            cells = [*filter(None, [cells[0][1:].strip()]), *cells[1:]]
        filled = [cell for cell in cells if cell]
        if comment and (len(cells) != body.width or any(map(is_number, filled))):
            continue
        if body.is_full(cells) and not all(map(is_gap, filled)):
            names_label = any(label_rank(cell) is not None for cell in filled)
            fits = not any(cells[body.width :])
            candidates.append((fits, len(set(filled)), names_label, not comment, line, cells))
    return max(candidates)[-2:] if candidates else None


def _is_title(cells: Sequence[str], body: Body) -> bool:
    return not body.is_full(cells) and (len(cells) != body.width or _number_lead(cells) < 0)


def _number_lead(cells: Iterable[str]) -> int:
    """How many more numbers than words there are."""
    return sum(1 if looks_numeric(cell) else -1 for cell in cells if not is_gap(cell))
