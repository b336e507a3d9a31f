"""A column's cells as the values that a model takes: numbers, dates, categories or texts.

Training learns how each column is written. A later file is read by what it learned.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from svmviz.data.dataset import DATE, Array, DataError, Notation, number_text
from svmviz.data.files.cells import (
    as_numbers,
    decimal_question,
    is_gap,
    is_number,
    to_number,
    to_words,
)
from svmviz.data.files.choices import Question
from svmviz.data.files.columns import FEW, Column, TypedColumns
from svmviz.data.limits import check_unpacked
from svmviz.data.moments import EPOCH, MONTHS, Moments, read_moments
from svmviz.data.names import counted, find_all, folded, listed, quoted, tidied

PERCENT = "%"
LARGEST_SHARE = 2  # a column with nothing beyond ±2 holds 0.15, and not 15, for 15%
OUT_OF_SCALE = 100  # times training's largest value: the mark of decimals was taken for thousands
LARGEST_CODE = 2**53


class Values:
    """Reads the columns of one table, for all its rows, and notes what that changes."""

    def __init__(self, table: TypedColumns, date_order: str | None) -> None:
        self.table, self.date_order = table, date_order
        self.notes: list[str] = []

    def numbers(
        self, place: int, known: Notation | None, is_said: bool = False
    ) -> tuple[Array, Notation]:
        """A word is a gap if it repeats, if training had it, or if the user `is_said` so."""
        column = self.table.column(place)
        if column.numbers is None:
            column = as_numbers(column, self.table.decimal)
        assert column.numbers is not None
        if column.doubt:
            raise self._asked(place, column.doubt)
        if is_said and not column.distinct.size:
            raise DataError(f"Column {self._name(place)} holds no numbers. Give it another role.")
        gap_words = self._gap_words(place, column, column.strays, known, is_said)
        values = column.numbers
        if known:
            self._check_decimal(place, values, known)
            values = values * self._unit_factor(place, column, known)
        return values, Notation(unit=column.unit, gap_words=gap_words)

    def _gap_words(
        self, place: int, column: Column, strays: Array, known: Notation | None, lenient: bool
    ) -> tuple[str, ...]:
        if not strays.size:
            return ()
        meant = set(map(folded, known.gap_words if known else ()))
        codes, firsts = np.unique(column.codes[strays], return_index=True)
        words = [column.words[code] for code in codes]
        unknown = [at for at, word in enumerate(words) if folded(word) not in meant]
        if known and unknown and len(strays) == np.count_nonzero(~column.missing) > 1:
            kind = f"{known.moment or 'number'}s"
            raise DataError(
                f"Column {self._name(place)} holds {listed(words, 2)}, where training had {kind}."
            )
        for at in () if lenient else unknown:
            if column.counts[codes[at]] == 1:
                kind = known.moment if known and known.moment else "number"
                raise self.bad_cell(place, strays[firsts[at]], f"not a {kind}")
        cells = counted(len(strays), "cell")
        self.notes.append(f"Read as gaps in {self._name(place)}: {listed(words)} ({cells}).")
        return tuple(words[:FEW])

    def _check_decimal(self, place: int, values: Array, known: Notation) -> None:
        """Training's mark holds, unless it makes a number far larger than any there."""
        if not (self.table.borrows_decimal and self.table.written and known.largest):
            return
        for row in np.flatnonzero(np.abs(values) > OUT_OF_SCALE * known.largest)[:1]:
            cell = self.table.written.row(row)[place].strip()
            by_point, by_comma = (to_number(cell, mark) for mark in ".,")
            if abs(by_point - by_comma) > 0:
                raise self._asked(place, decimal_question(cell, by_point, by_comma))

    def _unit_factor(self, place: int, column: Column, known: Notation) -> float:
        """What brings the column to training's unit. A spreadsheet stores 15% as 0.15."""
        name, unit = self._name(place), column.unit
        if unit and known.unit and folded(unit) != folded(known.unit):
            raise DataError(
                f"Column {name} is in {quoted(unit)}, and training had {quoted(known.unit)}. "
                "Convert it."
            )
        if unit == PERCENT and not known.unit:
            is_share = known.largest is not None and known.largest <= LARGEST_SHARE
            self.notes.append(f"In {name}, 15% counts as {0.15 if is_share else 15}.")
            return 0.01 if is_share else 1
        if known.unit != PERCENT or unit or not column.distinct.size:
            return 1
        is_small = 100 * np.abs(column.distinct).max() <= LARGEST_SHARE * (known.largest or 0)
        if not is_small or column.is_whole:
            return 1
        if self.table.reading.encoding:  # text, which shows what its author saw
            example = number_text(float(column.distinct[-1]))
            raise DataError(
                f"Training had percentages in {name}, and {example} could be {example}% or a "
                "share. Write the column with % signs."
            )
        self.notes.append(f"In {name}, 0.15 counts as 15%.")
        return 100

    def moments(self, place: int, known: Notation | None) -> tuple[Array, Notation]:
        """The order of day and month is the one proved, or chosen, or training's."""
        column = self.words(place)
        moments = column.moments or read_moments(column.words)
        is_gap_word = ~moments.is_read
        is_gap_word[is_gap_word] = list(map(is_gap, compress(column.words, is_gap_word.tolist())))
        column = replace(column, missing=is_gap_word[column.codes])
        if not (known or moments.is_read.any()):
            raise DataError(
                f"Column {self._name(place)} holds no dates or times, such as 2024-12-31 or 17:45. "
                "Give it another role."
            )
        kind = known.moment if known else moments.kind
        order = self._order(place, column, moments, known) if kind == moments.kind else ""
        values = moments.under(order) if kind == moments.kind else moments.under("") * np.nan
        strays = np.flatnonzero(np.isnan(values)[column.codes] & ~column.missing)
        gap_words = self._gap_words(place, column, strays, known, lenient=known is None)
        return values[column.codes], Notation(moment=kind, order=order, gap_words=gap_words)

    def _order(self, place: int, column: Column, moments: Moments, known: Notation | None) -> str:
        learned = known.order if known else ""
        if moments.kind != DATE:
            return learned or moments.proved or ("hm" if moments.doubtful.size else "")
        if order := moments.proved or self.date_order or learned:
            return order
        if not moments.doubtful.size:
            return ""
        others = (each.moments for each in self.table.others.values())
        proofs = {each.proved for each in others if each and each.kind == DATE} - {""}
        if len(proofs) == 1:
            return proofs.pop()
        code = moments.doubtful[0]
        first, second = map(_day_in_words, moments.values[code])
        message = (
            f"{quoted(column.words[code])} could be {first} or {second}. "
            "Choose whether the day or the month comes first."
        )
        raise self._asked(place, Question(message, "date_order", {"dmy": first, "mdy": second}))

    def words(self, place: int, known: Sequence[str] = ()) -> Column:
        """The column as words, even if all are numbers. One that is `known`, as NA, is no gap."""
        column = self.table.column(place)
        if column.codes is None and self.table.written:
            column = to_words(*self.table.written.words(place))
        elif column.codes is None:
            assert column.numbers is not None
            values, codes = np.unique(column.numbers, return_inverse=True)
            column = to_words(list(map(number_text, values.tolist())), codes)
        names = set(known) - {""}
        named = [code for code, word in enumerate(column.words) if word in names] if names else []
        if named:
            column = replace(column, missing=column.missing & ~np.isin(column.codes, named))
        return column

    def texts(self, place: int) -> Array:
        column = self.words(place)
        texts = [unicodedata.normalize("NFC", word) for word in column.words]
        return np.array(texts, dtype=object)[column.codes]

    def categories(self, place: int, known: Sequence[str]) -> tuple[Array, tuple[str, ...]]:
        """Each row's place among the names, which are the `known` ones and then any new."""
        column = self.words(place, known)
        spelled = self._spellings(place, column, known)
        new = sorted(set(spelled.values()) - set(known))
        if known and new:
            self.notes.append(
                f"Training never saw {listed(new)} in {self._name(place)}, so that counts for "
                "nothing."
            )
        places = {name: code for code, name in enumerate((*known, *new))}
        codes = np.full(len(column.words), np.nan)
        codes[list(spelled)] = [places[name] for name in spelled.values()]
        return codes[column.codes], tuple(places) or ("",)

    def labels(self, place: int, rows: Array, classes: Array | None) -> Array:
        """Whole numbers as integers, other numbers as they are, and words in one spelling each."""
        column = self.table.column(place)
        is_worded = column.boolean or (column.strays.size and not column.slips.size)
        known = classes.tolist() if classes is not None and classes.dtype.kind == "U" else []
        if column.numbers is not None and not is_worded and not known:
            y = self.numbers(place, None)[0][rows]
            for row in rows[np.isinf(y)][:1]:
                raise self.bad_cell(place, row, "infinite")
            return y.astype(np.int64) if column.is_whole and np.abs(y).max() <= LARGEST_CODE else y
        column = self.words(place, known)
        spelled = self._spellings(place, column, known)
        words = [spelled.get(code, "") for code in range(len(column.words))]
        check_unpacked(4 * max(map(len, words)) * len(column.codes))  # all cells are padded
        if "NA" in words and classes is None and not column.declared:
            self.notes.append(
                "The label 'NA' was read as a class. If it is a gap, empty its cells."
            )
        return np.array(words).take(column.codes[rows])

    def _spellings(self, place: int, column: Column, known: Sequence[str]) -> dict[int, str]:
        """For each word in use, by its code, the spelling that it counts as."""
        counts = column.counts
        codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        words = [unicodedata.normalize("NFC", column.words[code]) for code in codes]
        if known:
            meant = _as_known(words, known)
        elif column.declared:
            meant = words
        else:
            key = folded if _has_slips_of_case(words, counts[codes].tolist()) else tidied
            commonest: dict[str, str] = {}
            meant = [commonest.setdefault(key(word), word) for word in words]
        merged = {
            f"{quoted(word)} into {quoted(name)} ({counts[code]:,})": counts[code]
            for code, word, name in zip(codes, words, meant, strict=True)
            if word != name
        }
        if merged:
            where = f"{counted(sum(merged.values()), 'cell')} of {self._name(place)}"
            self.notes.append(f"Merged the spellings of {where}: {listed(list(merged), show=str)}.")
        return dict(zip(codes, meant, strict=True))

    def bad_cell(self, place: int, row: int, fault: str) -> DataError:
        table = self.table
        message = (
            f"{table.place(row)}: {quoted(table.column(place).cell(row))} in column "
            f"{self._name(place)} is {fault}. Correct it, empty the cell, or leave the column out."
        )
        if row or table.header or fault == "infinite":
            return DataError(message)
        return DataError(f"{message} If this is the header, say so.")

    def _asked(self, place: int, question: Question) -> Question:
        message = f"In column {self._name(place)}, {question}"
        return Question(message, question.choice, question.answers)

    def _name(self, place: int) -> str:
        return quoted(self.table.names[place])


def _day_in_words(days: float) -> str:
    day = (np.datetime64(EPOCH, "D") + int(np.floor(days))).item()
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"


def _as_known(words: list[str], known: Sequence[str]) -> list[str]:
    """Each word as training spelled it. A code such as 07 may have lost its zero since."""
    by_value = {to_number(name, "."): name for name in known if is_number(name)}
    return [
        known[at] if at is not None else by_value.get(to_number(word, "."), word)
        for word, at in zip(words, find_all(words, known), strict=True)
    ]


def _has_slips_of_case(words: list[str], counts: list[int]) -> bool:
    """People slip between yes, Yes and YES. Other mixtures, and common short ones, are meant."""
    groups: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for word, count in zip(map(tidied, words), counts, strict=True):
        groups[word.casefold()][word] += count
    varied = {key: group for key, group in groups.items() if len(group) > 1}
    if len(groups) == 1 or not varied:
        return False
    for key, group in varied.items():
        if not set(group) <= {key, key.upper(), key.title(), key.capitalize()}:
            return False
    is_short = all(len(key) <= 2 for key in varied)
    is_common = any(4 * min(group.values()) > max(group.values()) for group in varied.values())
    return not (is_short and is_common)
