"""Which rows of a text or a worksheet are the header, the data, and notes around them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile, zip_longest

from svmviz.data.dataset import DataError, Schema
from svmviz.data.files.cells import (
    is_gap,
    is_number,
    looks_numeric,
    marked_numbers,
    typed,
    usual_mark,
)
from svmviz.data.files.choices import Choices
from svmviz.data.files.columns import NO_ROWS, TypedColumns
from svmviz.data.files.grid import CellGrid, Record
from svmviz.data.files.plain_numbers import GAPS
from svmviz.data.files.reading import Reading
from svmviz.data.files.roles import names_a_label
from svmviz.data.files.summaries import summary_rows
from svmviz.data.limits import check_shape
from svmviz.data.moments import looks_like_moment
from svmviz.data.names import counted, folded, listed, unique_names

RowCells = Sequence[str]

HEAD_ROWS, HEAD_CELLS = 120, 20_000  # enough to judge a table's shape by
TITLE_ROWS = 10
COMMENT_MARKS = ("#", "%", "//", "```")
LAYOUT_CHOICES = ("header_row", "decimal", "summaries")


class Layout:
    """A table's shape, judged from its first rows. A file may be `like` an earlier one."""

    def __init__(self, records: Iterable[Record], choices: Choices, like: Schema | None) -> None:
        self._choices, self._like = choices, like
        above, head = _take_head(records, choices.header_row or 0)
        body, named, rows = _parts(head, choices, like)
        names = body.aligned(named) if named else [""] * body.width
        while len(names) > 1 and not names[-1] and body.is_blank(len(names) - 1):
            names.pop()
        self.names = unique_names(names)
        self.header_row, self.header = (named[0], list(named[1])) if named else (0, [])
        self.numeric = body.numeric  # the places of the columns that start with numbers
        self.width = body.width  # with any empty columns at the end
        self.first_line = rows[0][0]
        self._marked = marked_numbers(cell for _, cells in rows for cell in cells)
        self._skipped: dict[str, list[int]] = defaultdict(list)
        for line in (*above, *(line for line, _ in head)):
            if line < self.first_line and line != self.header_row:
                self._skipped["above the data"].append(line)

    def typed_columns(self, grid: CellGrid, reading: Reading, separator: str = "") -> TypedColumns:
        """`reading` tells of the format. Rows that sum up others are left out."""
        if not len(grid.lines):
            raise DataError(NO_ROWS)
        reading = replace(reading, header=bool(self.header), header_row=self.header_row)
        table = self._typed(grid, reading, separator)
        if self._choices.summaries == "skip" and (rows := summary_rows(table)):
            lines = self._skipped["as a summary of the rows above"] = grid.lines[rows].tolist()
            reading = replace(reading, summary_lines=tuple(lines))
            table = self._typed(grid.without(rows), reading, separator)
        notes = [
            f"Skipped {counted(len(lines), table.line_word)} {why}: {listed(lines, show=str)}."
            for why, lines in self._skipped.items()
        ]
        skipped = sum(map(len, self._skipped.values()))
        reading = replace(reading, skipped=skipped, notes=(*reading.notes, *notes))
        return replace(table, reading=reading)

    def _typed(self, grid: CellGrid, reading: Reading, separator: str) -> TypedColumns:
        """The decimal mark is the one stated, or proved by a cell such as 0,5, or training's."""
        point, comma = self._marked["."], self._marked[","]
        own = self._choices.decimal
        if not own and (point > comma or comma > point):
            own = "." if point > comma else ","
        mark = own or (self._like.decimal if self._like else None)
        numbers, others = typed(grid, mark, separator)
        return TypedColumns(
            names=self.names,
            numbers=numbers,
            others=others,
            lines=grid.lines,
            reading=reading,
            decimal=mark or (usual_mark(separator) if point or comma else None),
            borrows_decimal=mark != own,
            written=grid if self._like else None,
        )

    def is_note(self, cells: RowCells) -> bool:
        """Whether the row is a note, given that no data follows it."""
        if len(self.names) < 2 or (len(cells) == self.width and 2 * cells.count("") < len(cells)):
            return False
        filled = {place: cell for place, cell in enumerate(_stripped(cells)) if cell}
        place, first = next(iter(filled.items()), (0, ""))
        if is_gap(first) or _is_value(first):
            return False
        if self._like and len(cells) == self.width:  # new rows have no label, so a lone id is a row
            return place in self.numeric
        is_wordy = bool(self.numeric) and not any(map(_is_value, filled.values()))
        if len(filled) == 1 or place in self.numeric or (is_wordy and len(cells) != self.width):
            return True
        return len(filled) == len(cells) == 2 and self.width > 3  # such as "Total,312"

    def data_rows(self, records: Iterable[Record]) -> Iterator[Record]:
        """Rows as wide as the table. The other lines are noted as skipped."""
        below: list[Record] = []
        empty: list[int] = []
        for line, cells in records:
            if line < self.first_line:
                continue
            if not "".join(cells).strip():
                if self._like and len(cells) > 1:  # whoever pastes predictions back must hear of it
                    empty.append(line)
            elif self._is_comment(cells):
                self._skipped["as comments"].append(line)
            elif self.header[:1] == [cells[0].strip()] and self.header == _stripped(cells):
                self._skipped["as the header again"].append(line)
            elif self.is_note(cells):
                below.append((line, cells))
            else:
                yield from map(self._fitted, (*below, (line, cells)))
                if empty:
                    self._skipped["as empty"] += empty
                below, empty = [], []
        if below:
            self._skipped["below the data"] = [line for line, _ in below]

    def _is_comment(self, cells: RowCells) -> bool:
        """A full row is data whatever it starts with, unless it has words for all its numbers."""
        if not cells[0].startswith(COMMENT_MARKS):
            return False
        if _is_remark(cells, self.width):
            return True
        under_numbers = [cells[place].strip() for place in self.numeric if place < len(cells)]
        return _number_lead(under_numbers) == -len(under_numbers) < 0

    def _fitted(self, record: Record) -> Record:
        (line, cells), width = record, len(self.names)
        if len(cells) < width or "".join(cells[width:]).strip():
            raise DataError(
                f"Line {line} has {len(cells)} fields where {width} were expected. "
                "If the file was cut short, export it again; otherwise mend or delete that line."
            )
        return line, cells[:width]


def _parts(
    head: list[Record], choices: Choices, like: Schema | None
) -> tuple["_Body", Record | None, list[Record]]:
    """What the data looks like, its header if it has one, and its first rows."""
    width = usual_width(head) if head else 0
    rows = [row for row in head if not _is_remark(row[1], width)]
    if choices.header_row:
        if not head or head[0][0] != choices.header_row:
            raise DataError(f"Row {choices.header_row} is empty, so it cannot be the header.")
        body = _Body([head[0], *(row for row in rows if row != head[0])])
        named: Record | None = head[0][0], _uncommented(head[0][1], body.width)
        data = body.below(head[0])
    else:
        body, known = _Body(rows), set(map(folded, like.names if like else ()))
        named, data = body.split(head, False if choices.header_row == 0 else choices.header, known)
    if not data:
        raise DataError(NO_ROWS)
    return body, named, data


def usual_width(rows: Sequence[Record]) -> int:
    """The commonest number of cells in the later rows, since titles come first."""
    return Counter(len(cells) for _, cells in rows[len(rows) // 3 :]).most_common(1)[0][0]


class _Body:
    """What the data rows look like, learned from the later ones."""

    def __init__(self, records: list[Record]) -> None:
        if not records:
            raise DataError(NO_ROWS)
        self.records, self.width = records, usual_width(records)
        self.rows = [cells for _, cells in records]
        self.columns = list(zip_longest(*self.rows, fillvalue=""))
        later = self.rows[max(1, len(records) // 3) :] or self.rows
        self.filled = sorted(sum(map(bool, cells)) for cells in later)[len(later) // 2]
        self.numeric = {
            place
            for place, cells in enumerate(zip_longest(*later, fillvalue=""))
            if _number_lead(cells[-15:]) > 0
        }

    def split(
        self, head: list[Record], header: bool | None, known: set[str]
    ) -> tuple[Record | None, list[Record]]:
        """The header, if there is one, and the data rows below it."""
        rows = self.records
        if self.width == 1 and known and header is None:  # a list of values, perhaps under a name
            header = not known.isdisjoint(map(folded, rows[0][1]))
        start = next((i for i, (_, cells) in enumerate(rows) if self._is_data(cells)), 1)
        if start >= len(rows):
            return None, rows if header is False else []
        if header is not False:
            named = (
                next((row for row in rows[: start + 1] if _names_most(row[1], known)), None)
                or self._header_below_titles(start)
                or self._best_header([row for row in head if row[0] < rows[start][0]])
                or (rows[start] if header else None)
            )
            if named:
                return named, self.below(named)
        titles = list(takewhile(lambda row: self._is_title(row[1]), rows[:start]))
        rows = rows[len(titles) :]
        is_next = header is None and titles and titles[-1][0] == rows[0][0] - 1
        return titles[-1] if is_next and _looks_like_names(titles[-1][1]) else None, rows

    def below(self, header: Record) -> list[Record]:
        rows = (row for row in self.records if row[0] > header[0])
        return list(dropwhile(lambda row: self._is_units(row[1]), rows))

    def _header_below_titles(self, start: int) -> Record | None:
        """A title such as "Site:, North, Year:, 2024" can pass for a first row of data."""
        if any(self._is_names(cells) for cells in self.rows[:start]):
            return None
        later = self.records[start + 1 : min(TITLE_ROWS, len(self.rows) // 3 + 1)]
        named = next((row for row in later if self._is_names(row[1])), None)
        is_alone = named and self.rows.count(named[1]) == 1
        return named if is_alone else None

    def _is_names(self, cells: RowCells) -> bool:
        """A different word above each column, with all its numbers."""
        is_full = len(set(cells)) >= self.width - 1 and len(cells) <= self.width
        if not is_full or any(map(_is_value, cells)):
            return False
        under_numbers = self._under_numbers(cells)
        is_worded = _number_lead(filter(None, under_numbers)) <= -max(1, len(under_numbers) - 1)
        return is_worded and not self._is_data(cells)

    def aligned(self, header: Record) -> list[str]:
        """The header's names, one for each column."""
        line, names = header
        short = self.width - len(names)
        if all(self.is_blank(place) for place in range(len(names), self.width)):
            return [*names, *[""] * short]
        if short == 1 and len(set(self.columns[0])) >= 0.9 * len(self.rows):
            return ["", *names]  # R writes no name above its row names
        raise DataError(
            f"Line {line} has {len(names)} names, but the rows below have {self.width} fields. "
            "Name every column, and use semicolons between numbers that have decimal commas."
        )

    def is_blank(self, place: int) -> bool:
        return place >= len(self.columns) or not any(self.columns[place])

    def _is_full(self, cells: RowCells) -> bool:
        """Unlike a title or a note, which fills only a cell or two."""
        return len(cells) >= self.width - 1 and 2 * sum(map(bool, cells)) > self.filled

    def _is_title(self, cells: RowCells) -> bool:
        return not self._is_full(cells) and (len(cells) != self.width or _number_lead(cells) < 0)

    def _is_data(self, cells: RowCells) -> bool:
        """Whether the row has numbers, or known categories, where the others do."""
        if not self._is_full(cells) or self._counts_columns(cells):
            return False
        twins = self.rows.count(cells)
        words = [(i, c) for i, c in enumerate(cells) if c not in GAPS and not is_number(c)]
        new = [(i, cell) for i, cell in words if self.columns[i].count(cell) <= twins]
        if any(names_a_label(cell) and len(cell) > 1 for _, cell in new):
            return False
        under_numbers = self._under_numbers(cells)
        lead = _number_lead(under_numbers)
        # A column may be named after one of its categories, as "married" or "y" often is.
        odd = sum(2 * len(set(self.columns[i])) < len(self.rows) for i, _ in new)
        if len(words) - len(new) >= max(1, odd) or (twins > 1 and len(new) < 2):
            return lead >= 0
        if any(map(is_number, under_numbers)):
            return lead > 0 or (lead == 0 and sum(map(bool, cells)) >= self.filled)
        return bool(under_numbers) and lead == len(under_numbers)  # each has a unit

    def _is_units(self, cells: RowCells) -> bool:
        """Words in place of the numbers, and no class."""
        under_numbers = self._under_numbers(cells)
        others = (i for i, cell in enumerate(cells) if cell and i not in self.numeric)
        return (
            _number_lead(under_numbers) < 0
            and not any(map(is_number, under_numbers))
            and all(self.columns[i].count(cells[i]) == 1 for i in others)
        )

    def _under_numbers(self, cells: RowCells) -> list[str]:
        return [cell for place, cell in enumerate(cells) if place in self.numeric]

    def _counts_columns(self, cells: RowCells) -> bool:
        """pandas names columns 0, 1, 2… when it is given no names."""
        named = [cell for cell in cells if cell]
        if named != [str(place) for place in range(len(named))] or len(self.rows) < 10:
            return False
        first, last = self.columns[cells.index("0")], self.columns[len(cells) - 1]
        return all("." in cell for cell in first[1:]) or (
            len(named) > 3 and last.count(last[0]) == 1
        )

    def _best_header(self, above: list[Record]) -> Record | None:
        """Titles, group names and units have fewer different words than the header has."""
        candidates = []
        for line, cells in above:
            comment = _is_remark(cells, self.width) or cells[0].startswith("# ")
            cells = _uncommented(cells, self.width)
            filled = [cell for cell in cells if cell]
            if comment and (len(cells) != self.width or any(map(is_number, filled))):
                continue
            if self._is_full(cells) and not all(map(is_gap, filled)):
                names_label = any(map(names_a_label, filled))
                fits = not any(cells[self.width :])
                candidates.append((fits, len(set(filled)), names_label, not comment, line, cells))
        return max(candidates)[-2:] if candidates else None


def _take_head(records: Iterable[Record], first_line: int) -> tuple[list[int], list[Record]]:
    """The lines above `first_line` that hold anything, and the first such records from it on."""
    above: list[int] = []
    head: list[Record] = []
    for line, cells in records:
        check_shape(0, len(cells))
        if not any(stripped := _stripped(cells)):
            continue
        if line < first_line:
            above.append(line)
        else:
            head.append((line, stripped))
        if len(head) >= HEAD_ROWS or (len(head) >= 10 and len(head) * len(cells) > HEAD_CELLS):
            break
    return above, head


def _uncommented(cells: RowCells, width: int) -> RowCells:
    """NumPy's savetxt writes its header as a comment."""
    if cells[0].startswith("# ") or (cells[0].startswith("#") and _is_remark(cells, width)):
        return [*filter(None, [cells[0][1:].strip()]), *cells[1:]]
    return cells


def _stripped(cells: RowCells) -> list[str]:
    return [cell.strip() for cell in cells]


def _is_remark(cells: RowCells, width: int) -> bool:
    """A marked line that does not fill the table's width."""
    marked = width > 1 and cells[0].startswith(COMMENT_MARKS)
    return marked and (len(cells) != width or not any(cells[1:]))


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or looks_like_moment(cell)


def _names_most(cells: RowCells, known: set[str]) -> bool:
    return bool(known) and 2 * len(known.intersection(map(folded, cells))) > len(known)


def _looks_like_names(cells: RowCells) -> bool:
    return len(cells) > 2 and all(cells) and not any(map(is_number, cells))


def _number_lead(cells: Iterable[str]) -> int:
    """How many more numbers than words there are."""
    return sum(1 if _is_value(cell) else -1 for cell in cells if not is_gap(cell))
