"""Which rows of a text or a worksheet are the header, the data, and notes around them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice, takewhile, zip_longest

import numpy as np
import pyarrow as pa

from svmviz.data.dataset import Array, DataError, Schema
from svmviz.data.files.cells import GAPS, decimal_mark, is_gap, is_number, looks_numeric, typed
from svmviz.data.files.roles import label_rank
from svmviz.data.files.sheet import NO_ROWS, Sheet, folded, unique_names
from svmviz.data.limits import check_shape

RowCells = Sequence[str]
Record = tuple[int, RowCells]  # a line number, and the cells on that line

HEAD_ROWS, HEAD_CELLS = 120, 20_000  # enough to judge a table's shape by
BATCH_CELLS = 500_000
COMMENT_MARKS = ("#", "%", "//", "```")
_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|mean|average|median|std|summe|gesamt|合计|总计)( \(.*\))?:?", re.I
)


class Layout:
    """A table's shape, judged from its first rows. A file may be `like` an earlier one."""

    def __init__(
        self, records: Iterable[Record], header: bool | None, like: Schema | None = None
    ) -> None:
        head = _take_head(records)
        width = usual_width(head) if head else 0
        body = _Body([row for row in head if not _is_remark(row[1], width)])
        named, rows = body.split(head, header, set(map(folded, like.names if like else ())))
        names = body.aligned(named) if named else [""] * body.width
        while len(names) > 1 and not names[-1] and body.is_blank(len(names) - 1):
            names.pop()
        self.names = unique_names(names)
        self.header = list(named[1]) if named else []
        self.numeric = body.numeric  # the places of the columns that start with numbers
        self._width = body.width  # with any empty columns at the end
        self._may_lack_labels = like is not None
        self._categories = {name for names in like.categories for name in names} if like else set()
        self.first_line = rows[0][0]
        self.mark = decimal_mark(cell for _, cells in rows for cell in cells)
        self.skipped: dict[str, list[int]] = defaultdict(list)
        for line, _ in head:
            if line < self.first_line and not (named and line == named[0]):
                self.skipped["above the data"].append(line)
        self._totals_are_data = any(_is_total(cells) for _, cells in rows[: len(rows) // 2])

    def sheet(
        self,
        format: str,
        rows: tuple[Array, list[pa.ChunkedArray]],
        mark: str | None,
        separator: str = "",
    ) -> Sheet:
        """From line numbers and columns of cells. A model's new rows are also kept as written."""
        lines, columns = rows
        return Sheet(
            format=format,
            names=self.names,
            lines=lines,
            header=bool(self.header),
            decimal=mark,
            skipped=self.skipped,
            written=columns if self._may_lack_labels else (),
            **typed(columns, mark, separator),
        )

    def is_footer(self, cells: RowCells) -> bool:
        """Whether the row is a total or a note, given that no data follows it."""
        width = len(self.names)
        if width > 1 and _is_total(cells):
            return not self._totals_are_data and self._categories.isdisjoint(_stripped(cells))
        if width < 2 or (len(cells) == self._width and 2 * cells.count("") < len(cells)):
            return False
        filled = {place: cell for place, cell in enumerate(_stripped(cells)) if cell}
        place, first = next(iter(filled.items()), (0, ""))
        if is_gap(first) or looks_numeric(first):
            return False
        if self._may_lack_labels and len(cells) == self._width:  # then a lone id is still a row
            return place in self.numeric
        wordy = bool(self.numeric) and not any(map(looks_numeric, filled.values()))
        return len(filled) == 1 or place in self.numeric or (wordy and len(cells) != self._width)

    def data_rows(self, records: Iterable[Record]) -> Iterator[Record]:
        """Rows as wide as the table. The other lines go into `skipped`."""
        below: list[Record] = []
        empty: list[int] = []
        for line, cells in records:
            if line < self.first_line:
                continue
            if not "".join(cells).strip():
                # Whoever pastes predictions beside their rows must hear that one is missing.
                empty += [line] * (self._may_lack_labels and len(cells) > 1)
            elif self._is_comment(cells):
                self.skipped["as comments"].append(line)
            elif self.header[:1] == [cells[0].strip()] and self.header == _stripped(cells):
                self.skipped["as the header again"].append(line)
            elif self.is_footer(cells):
                below.append((line, cells))
            else:
                yield from map(self._fitted, (*below, (line, cells)))
                if empty:
                    self.skipped["as empty"] += empty
                below, empty = [], []
        if below:
            self.skipped["below the data"] = [line for line, _ in below]

    def _is_comment(self, cells: RowCells) -> bool:
        """A full row is data whatever it starts with, unless it has words for all its numbers."""
        if not cells[0].startswith(COMMENT_MARKS):
            return False
        if _is_remark(cells, self._width):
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


def gather(records: Iterator[Record], width: int) -> tuple[Array, list[pa.ChunkedArray]]:
    """Turn rows into line numbers and columns, in batches: Python's own cells are large."""
    lines: list[int] = []
    batches = []
    while batch := list(islice(records, 1 + BATCH_CELLS // width)):
        lines += [line for line, _ in batch]
        check_shape(len(lines), width)
        flat = list(chain.from_iterable(cells for _, cells in batch))
        batches.append(pa.array(flat, pa.string(), from_pandas=False))
    if not (rows := len(lines)):
        raise DataError(NO_ROWS)
    # One array for all columns, since an array for each would cost more than a short one's cells.
    order = np.arange(rows * width, dtype=np.int32).reshape(rows, width).T.ravel()
    places = pa.Array.from_buffers(pa.int32(), len(order), [None, pa.py_buffer(order)])
    cells = pa.chunked_array(batches).take(places)
    return np.array(lines), [cells.slice(place * rows, rows) for place in range(width)]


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
        above = [row for row in head if start < len(rows) and row[0] < rows[start][0]]
        named = None
        if header is not False and start < len(rows):
            naming = (row for row in rows[: start + 1] if _names_most(row[1], known))
            named = next(naming, None) or self._best_header(above)
            named = named or (rows[start] if header else None)
        if named:
            below = (row for row in rows if row[0] > named[0])
            rows = list(dropwhile(lambda row: self._is_units(row[1]), below))
        elif start < len(rows) or header is False:
            titles = list(takewhile(lambda row: self._is_title(row[1]), rows[:start]))
            rows = rows[len(titles) :]
            if header is None and titles and _looks_like_names(titles[-1][1]):
                named = titles[-1] if titles[-1][0] == rows[0][0] - 1 else None
        else:
            rows = []
        if not rows:
            raise DataError(NO_ROWS)
        return named, rows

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
        if any(label_rank(cell) is not None and len(cell) > 1 for _, cell in new):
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
            if comment and cells[0].startswith("#"):  # as NumPy's savetxt writes its header
                cells = [*filter(None, [cells[0][1:].strip()]), *cells[1:]]
            filled = [cell for cell in cells if cell]
            if comment and (len(cells) != self.width or any(map(is_number, filled))):
                continue
            if self._is_full(cells) and not all(map(is_gap, filled)):
                names_label = any(label_rank(cell) is not None for cell in filled)
                fits = not any(cells[self.width :])
                candidates.append((fits, len(set(filled)), names_label, not comment, line, cells))
        return max(candidates)[-2:] if candidates else None


def _take_head(records: Iterable[Record]) -> list[Record]:
    head: list[Record] = []
    for line, cells in records:
        check_shape(0, len(cells))
        if any(stripped := _stripped(cells)):
            head.append((line, stripped))
        if len(head) >= HEAD_ROWS or (len(head) >= 10 and len(head) * len(cells) > HEAD_CELLS):
            break
    return head


def _stripped(cells: RowCells) -> list[str]:
    return [cell.strip() for cell in cells]


def _is_remark(cells: RowCells, width: int) -> bool:
    """A marked line that does not fill the table's width."""
    marked = width > 1 and cells[0].startswith(COMMENT_MARKS)
    return marked and (len(cells) != width or not any(cells[1:]))


def _is_total(cells: RowCells) -> bool:
    return bool(_TOTAL.fullmatch(next(filter(None, cells), "").strip()))


def _names_most(cells: RowCells, known: set[str]) -> bool:
    return bool(known) and 2 * len(known.intersection(map(folded, cells))) > len(known)


def _looks_like_names(cells: RowCells) -> bool:
    return len(cells) > 2 and all(cells) and not any(map(is_number, cells))


def _number_lead(cells: Iterable[str]) -> int:
    """How many more numbers than words there are."""
    return sum(1 if looks_numeric(cell) else -1 for cell in cells if not is_gap(cell))
