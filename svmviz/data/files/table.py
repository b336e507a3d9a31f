"""From a sheet to labelled rows, with an account of everything left out, filled or merged."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svmviz.data.dataset import (
    Array,
    Categories,
    DataError,
    Dataset,
    Matrix,
    Schema,
    compact,
    dense,
    is_sparse,
    number_text,
)
from svmviz.data.files import roles
from svmviz.data.files.sheet import (
    Choices,
    Column,
    Sheet,
    counted,
    find,
    find_all,
    folded,
    listed,
    quoted,
    tidied,
)
from svmviz.data.limits import (
    MAX_CELLS,
    MAX_CLASSES,
    check_features,
    check_shape,
    check_unpacked,
)

SHOWN = 5  # line numbers and names, where a sentence lists them
_CHOOSE = "Choose another column as the label"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What was understood. Columns are referred to by their index in `columns`."""

    format: str
    encoding: str | None  # None for a binary format
    header: bool
    columns: tuple[str, ...]
    label: int | None = None  # None for rows to predict, and may be for outliers or an error
    features: tuple[int, ...] = ()
    set_aside: dict[int, str] = field(default_factory=dict)  # with the reason: "id", "empty"…
    skipped: int = 0  # lines that are not data, blank ones aside
    dropped: int = 0  # rows of data
    dropped_reason: str = ""
    dropped_lines: tuple[int, ...] = ()  # the first few
    notes: tuple[str, ...] = ()  # a sentence for each thing that was skipped, dropped or merged

    @property
    def sentences(self) -> list[str]:
        """The whole account: the columns set aside, then the notes."""
        aside = [f"{quoted(self.columns[place])} ({why})" for place, why in self.set_aside.items()]
        return [f"Set aside: {listed(aside, 12, str)}."] * bool(aside) + list(self.notes)


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Dataset):
    reading: Reading
    schema: Schema
    choices: Choices  # those that a test file inherits
    unencoded: "Table | None" = None  # where `read_table` has filled and encoded its X


@dataclass(frozen=True, eq=False)
class NewRows:
    """Rows to predict. Every row of the file is kept."""

    X: Matrix  # a category that the model never saw has a code past its names
    cells: dict[str, list[str]]  # by column, as written; without the features of a wide matrix
    reading: Reading


class ColumnError(DataError):
    """The file was parsed, but the columns in use give nothing to learn."""

    def __init__(self, message: str, reading: Reading) -> None:
        super().__init__(message)
        self.reading = reading

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.reading)


def to_table(sheet: Sheet, choices: Choices, labelled: bool = True) -> Table:
    """Raises ColumnError, with the roles as far as they were found.

    A table for outliers is not `labelled`: its label decides on no row, and can have no fault.
    """
    is_lone = len(sheet.names) == 1 and choices.label is None
    taker = _Taker(sheet, labelled and not (is_lone or sheet.is_unlabelled))
    try:
        if is_lone:
            _take_lone_column(taker, choices)
        else:
            _take_roles(taker, choices)
        table, label = taker.table(choices), taker.label
        if label is None or not taker.labelled:
            return replace(table, task="outliers", label_name=table.label_name * (not labelled))
        _check_classes(sheet, label, table.y, guessed=choices.label is None)
        _check_ends(sheet, table.y, header_guessed=choices.header is None)
    except DataError as error:
        raise ColumnError(str(error), taker.reading()) from None
    return replace(table, task="regression") if _is_continuous(sheet, label, table.y) else table


def _take_roles(taker: "_Taker", choices: Choices) -> None:
    sheet, asked = taker.sheet, None
    if choices.columns is not None:
        asked = tuple(dict.fromkeys(find(choices.columns, sheet.names, "column")))
    if choices.label is not None:
        taker.label = find([choices.label], sheet.names, "column")[0]
    else:
        taker.label = roles.guess_label(sheet, set(asked or ()))
    if taker.labelled and taker.label is None:
        raise DataError("No column is left for the label. Add one, or choose fewer features.")
    if taker.labelled and taker.label is not None and choices.label is None:
        taker.notes += roles.rivals(sheet, taker.label)
    taker.features, taker.set_aside = roles.choose_features(sheet, taker.label, asked, choices)
    is_guess = choices.label is None and sheet.label is None and asked is None
    spare = taker.label if is_guess and not (taker.labelled or taker.is_text) else None
    if spare is not None and roles.is_measured(sheet.column(spare)):
        taker.features, taker.label = (*taker.features, spare), None  # nothing is to be predicted
    if not taker.features:
        raise DataError("No column is left to use as a feature. Choose the features.")
    check_features(len(taker.features))


def _take_lone_column(taker: "_Taker", choices: Choices) -> None:
    """It leaves nothing for a label, so it can only be searched for outliers."""
    if choices.plain:
        raise DataError("Only one column was found, and a plain table needs a label and a feature.")
    taker.features = tuple(set(find(choices.columns or [0], taker.sheet.names, "column")))
    taker.notes.append("One column leaves no label, so the task is outliers.")


def to_test_table(sheet: Sheet, like: Table) -> Table:
    """The sheet's rows with the features, categories and classes of `like`."""
    taker = _Taker(sheet, labelled=like.task != "outliers")
    taker.match(like.schema)
    table = taker.table(like.choices, like)
    return replace(
        table, feature_names=like.feature_names, label_name=like.label_name, task=like.task
    )


def to_features(sheet: Sheet, schema: Schema) -> Matrix:
    """The X of `to_new_rows` alone, which is much quicker than writing out the cells."""
    taker = _Taker(sheet, labelled=False)
    taker.match(schema)
    return taker.X(np.arange(len(sheet.lines)), schema)[0]


def to_new_rows(sheet: Sheet, schema: Schema) -> NewRows:
    taker = _Taker(sheet, labelled=False)
    taker.match(schema)
    X, _ = taker.X(np.arange(len(sheet.lines)), schema)
    if sheet.written:
        cells = [column.to_pylist() for column in sheet.written]
        return NewRows(X, dict(zip(sheet.names, cells, strict=True)), taker.reading())
    places = range(len(sheet.names)) if len(sheet.names) <= 200 else sheet.others
    columns = {sheet.names[place]: sheet.column(place) for place in places}
    rows = range(len(sheet.lines))
    return NewRows(
        X, {name: list(map(c.cell, rows)) for name, c in columns.items()}, taker.reading()
    )


class _Taker:
    """Takes the label and the features out of a sheet, and notes what that changes."""

    def __init__(self, sheet: Sheet, labelled: bool) -> None:
        self.sheet = sheet
        self.labelled = labelled  # whether the label's values are wanted
        self.label: int | None = None
        self.features: tuple[int, ...] = ()
        self.set_aside: dict[int, str] = {}
        self.dropped, self.dropped_reason = sheet.lines[:0], ""
        self.notes = list(sheet.notes) + [
            f"Skipped {counted(len(lines), sheet.line_word)} {why}: {listed(lines, SHOWN, str)}."
            for why, lines in sheet.skipped.items()
        ]

    def reading(self) -> Reading:
        sheet = self.sheet
        return Reading(
            format=sheet.format,
            encoding=sheet.encoding,
            header=sheet.header,
            columns=tuple(sheet.names),
            label=self.label,
            features=self.features,
            set_aside=self.set_aside,
            skipped=sum(map(len, sheet.skipped.values())),
            dropped=len(self.dropped),
            dropped_reason=self.dropped_reason,
            dropped_lines=tuple(self.dropped[:SHOWN].tolist()),
            notes=tuple(self.notes),
        )

    def match(self, schema: Schema) -> None:
        """Find the schema's columns: by name where both sides have names, else by position."""
        sheet, wanted, labelled = self.sheet, list(schema.names), self.labelled
        indexed = sheet.label == 0 and all(re.fullmatch(r"x\d+", name) for name in wanted)
        if indexed:  # LIBSVM text leaves out zeros, so a feature that is always 0 leaves no trace
            names = list(dict.fromkeys([*sheet.names, *wanted]))
            numbers = sheet.numbers.copy()
            numbers.resize((len(sheet.lines), len(names)))
            sheet = self.sheet = replace(sheet, names=names, numbers=numbers)
        *places, label = find_all([*wanted, schema.label_name], sheet.names)
        if indexed or (sheet.header and (schema.header or None not in places)):
            label = sheet.label if indexed else label
            absent = [name for name, place in zip(wanted, places, strict=True) if place is None]
            if absent := absent + [schema.label_name] * (labelled and label is None):
                raise DataError(f"There is no column {listed(absent)}, which training had. Add it.")
            self.features = tuple(place for place in places if place is not None)
        else:
            label = schema.label if len(sheet.names) == schema.columns + 1 else None
            label = label if sheet.label is None else sheet.label
            others = [place for place in range(len(sheet.names)) if place != label]
            if len(others) not in (schema.columns, len(wanted)) or (labelled and label is None):
                raise DataError(
                    f"It has {counted(len(sheet.names), 'column')}, and the training data had "
                    f"{schema.columns + 1} with its label. Give both the same columns, in order."
                )
            order = (
                schema.places
                if len(others) == schema.columns
                else np.argsort(np.argsort(schema.places))
            )
            self.features = tuple(others[place] for place in order)
        if labelled:
            self.label = label
            unused = set(range(len(sheet.names))) - {label, *self.features}
            self.set_aside = dict.fromkeys(sorted(unused), "not used in training")

    def table(self, choices: Choices, like: Table | None = None) -> Table:
        sheet, features = self.sheet, self.features
        label = self.label if self.labelled else None
        schema = like.schema if like else self._schema(choices.plain)
        column = (
            Column.of_numbers(np.zeros(len(sheet.lines))) if label is None else sheet.column(label)
        )
        if label is not None and like and like.y.dtype.kind == "U":
            column = _with_known_words(self._worded(label), np.unique(like.y))
        rows = self._kept_rows(column, choices.gaps == "drop")
        ends = len(sheet.lines) - np.array(
            [sheet.validation_rows + sheet.test_rows, sheet.test_rows]
        )
        own, tested = np.searchsorted(rows, ends).tolist()
        if not own:
            raise DataError(f"No row is left. {self.notes[-1]} Fill them, or use other columns.")
        X, categories = self.X(rows, schema, learning=like is None, strict=choices.gaps == "drop")
        if choices.plain and is_sparse(X) and X.shape[0] * X.shape[1] <= MAX_CELLS:
            X = X.toarray()
        y = np.zeros(len(rows), int) if label is None else self._labels(column, rows, like)
        held_out: dict[str, Any] = {}
        if own < tested:
            held_out |= {"X_validation": X[own:tested], "y_validation": y[own:tested]}
        if tested < len(rows):
            held_out |= {"X_test": X[tested:], "y_test": y[tested:]}
        return Table(
            X=X[:own] if held_out else X,
            y=y[:own],
            feature_names=[sheet.names[place] for place in features],
            categories=categories,
            weights=None if sheet.weights is None else sheet.weights[rows[:own]],
            label_name=self._label_name,
            row_numbers=rows[:own] + 1,
            reading=self.reading(),
            choices=Choices(gaps=choices.gaps, plain=choices.plain, decimal=choices.decimal),
            schema=replace(schema, categories=categories),
            **held_out,
        )

    def X(
        self, rows: Array, schema: Schema, learning: bool = False, strict: bool = False
    ) -> tuple[Matrix, Categories]:
        """The features, and their categories: the schema's own, then any new ones."""
        sheet, features = self.sheet, self.features
        if schema.is_text:
            column = self._worded(features[0])
            texts = np.array([unicodedata.normalize("NFC", w) for w in column.words], dtype=object)
            return texts[column.codes[rows]], ()
        numbers = sheet.numbers if len(rows) == len(sheet.lines) else sheet.numbers[rows]
        if features and not is_sparse(numbers) and len(numbers) > 100 * len(features):
            X = np.stack([numbers[:, place] for place in features], axis=1)  # one copy, not two
        else:
            X = numbers[:, list(features)]
        if schema.categories or not sheet.others.keys().isdisjoint(features):
            check_shape(*X.shape)
            X = dense(X)
        X = compact(X) if is_sparse(X) else np.ascontiguousarray(X)
        categories = list(schema.categories)
        for feature, place in enumerate(features):
            if categories and categories[feature]:
                known = () if learning else categories[feature]
                X[:, feature], categories[feature] = self._codes(place, rows, known)
            elif place in sheet.others:
                X[:, feature] = self._numbers(place, rows, strict)
        check_unpacked(8 * len(rows) * sum(map(len, categories)))
        if not np.isfinite(X.data if is_sparse(X) else X).all():
            self._note_gaps(X, rows, categories)
        return X, tuple(categories)

    @property
    def _label_name(self) -> str:
        return "" if self.label is None else self.sheet.names[self.label]

    @property
    def is_text(self) -> bool:
        return len(self.features) == 1 and roles.is_sequence(self.sheet.column(self.features[0]))

    def _schema(self, plain: bool) -> Schema:
        """Categories are only marked here. Their names are learned with the rows."""
        sheet, features = self.sheet, self.features
        label = len(sheet.names) if self.label is None else self.label
        marks = [("",) * roles.is_category(sheet, place, plain) for place in features]
        return Schema(
            names=tuple(sheet.names[place] for place in features),
            places=tuple(place - (place > label) for place in features),
            columns=len(sheet.names) - (self.label is not None),
            label=label,
            label_name=self._label_name,
            header=sheet.header,
            categories=tuple(marks) if any(marks) and not self.is_text else (),
            is_text=self.is_text,
        )

    def _kept_rows(self, label: Column, drop_gaps: bool) -> Array:
        sheet, dropped = self.sheet, label.missing
        gappy = [place for place in self.features if sheet.gaps[place]] if drop_gaps else []
        for place in gappy:
            dropped = dropped | sheet.column(place).missing
        causes = [quoted(sheet.names[place]) for place in gappy]
        if not (self.labelled or drop_gaps) and sheet.gaps[list(self.features)].all():
            dropped = np.all([sheet.column(place).missing for place in self.features], axis=0)
            causes = ["every feature"]  # which leaves nothing of the row
        if dropped.any():
            self.dropped = sheet.lines[dropped]
            if label.missing.any():
                gap = label.cell(int(label.missing.argmax()))
                causes.insert(0, "the label" + f" (written {quoted(gap)})" * bool(gap))
            count, lines = counted(len(self.dropped), "row"), listed(self.dropped, SHOWN, str)
            why = self.dropped_reason = f"gaps in {listed(causes, SHOWN, str)}"
            self.notes.append(f"Dropped {count} for {why}: {sheet.line_word} {lines}.")
        return np.flatnonzero(~dropped)

    def _note_gaps(self, X: Matrix, rows: Array, categories: Sequence[Any]) -> None:
        """Also refuses infinities, which nothing could stand in for."""
        if is_sparse(X):
            cells = X.tocoo()
            odd = ~np.isfinite(cells.data)
            at, features, values = cells.row[odd], cells.col[odd], cells.data[odd]
        else:
            at, features = np.nonzero(~np.isfinite(X))
            values = X[at, features]
        for cell in np.flatnonzero(np.isinf(values))[:1]:
            raise self._bad_cell(self.features[features[cell]], rows[at[cell]], "infinite")
        gappy = np.unique(features)
        is_category = np.array([bool(categories and categories[feature]) for feature in gappy])
        filling = "with 0" if is_sparse(X) else "with the training rows' median"
        for chosen, how in (
            (gappy[~is_category], f"Filled {{}} {filling}."),
            (gappy[is_category], "Kept {} as a category of their own."),
        ):
            if chosen.size:
                names = listed([self.sheet.names[self.features[i]] for i in chosen], SHOWN)
                gaps = counted(int(np.isin(features, chosen).sum()), "gap")
                self.notes.append(how.format(f"{gaps} in {names}"))

    def _numbers(self, place: int, rows: Array, strict: bool) -> Array:
        """Unless `strict`, a word that repeats among the numbers is a gap."""
        column, name = self.sheet.column(place), quoted(self.sheet.names[place])
        if column.doubt:
            raise DataError(f"In column {name}, {column.doubt}")
        if column.numbers is None:
            raise DataError(f"Column {name} holds text, where training had numbers. Check it.")
        if column.strays.size and (strays := np.intersect1d(column.strays, rows)).size:
            for row in (strays if strict else np.intersect1d(column.slips, rows))[:1]:
                raise self._bad_cell(place, row, "not a number")
            words = listed(list(dict.fromkeys(map(column.cell, strays))))
            self.notes.append(f"Read as gaps in {name}: {words} ({counted(len(strays), 'cell')}).")
        return column.numbers[rows]

    def _bad_cell(self, place: int, row: int, fault: str) -> DataError:
        sheet = self.sheet
        unsure = not (row or sheet.header or fault == "infinite")
        return DataError(
            f"{sheet.place(row)}: {quoted(sheet.column(place).cell(row))} in column "
            f"{quoted(sheet.names[place])} is {fault}. Correct it, empty the cell, or leave the "
            f"column out.{' If this is the header, say so.' * unsure}"
        )

    def _worded(self, place: int) -> Column:
        """The column with words, even if all of them happen to be numbers here."""
        column = self.sheet.column(place)
        if column.numbers is None or column.codes is not None:
            return column
        if self.sheet.written:
            cells = [cell.strip() for cell in self.sheet.written[place].to_pylist()]
        else:
            cells = list(map(number_text, column.numbers.tolist()))
        words, codes = np.unique(np.array(cells, dtype=object), return_inverse=True)
        return replace(column, words=words.tolist(), codes=codes)

    def _codes(
        self, place: int, rows: Array, known: Sequence[str]
    ) -> tuple[Array, tuple[str, ...]]:
        column = _with_known_words(self._worded(place), known)
        spelled = self._spellings(column, place, known)
        new = sorted(set(spelled.values()) - set(known))
        if known and new:
            name = quoted(self.sheet.names[place])
            self.notes.append(
                f"Training never saw {listed(new)} in {name}, so that counts for nothing."
            )
        names = (*known, *new)
        places = {name: code for code, name in enumerate(names)}
        codes = np.full(len(column.words), np.nan)
        codes[list(spelled)] = [places[name] for name in spelled.values()]
        return codes[column.codes[rows]], names or ("",)

    def _labels(self, column: Column, rows: Array, like: Table | None) -> Array:
        """Whole numbers as integers, other numbers as they are, and words in one spelling each."""
        assert self.label is not None
        classes = np.unique(like.y) if like else None
        numeric = column.numbers is not None and not column.boolean
        worded = column.strays.size and not column.slips.size
        if numeric and not worded and (classes is None or classes.dtype.kind != "U"):
            y = self._numbers(self.label, rows, strict=True)
            for row in rows[np.isinf(y)][:1]:
                raise self._bad_cell(self.label, row, "infinite")
            y = y.astype(np.int64) if column.is_whole and np.abs(y).max() <= 2**53 else y
        else:
            spelled = self._spellings(
                column, self.label, [] if classes is None else list(map(str, classes))
            )
            words = [spelled.get(code, "") for code in range(len(column.words))]
            check_unpacked(4 * max(map(len, words)) * len(column.codes))  # all cells are padded
            y = np.array(words)[column.codes[rows]]
            if "NA" in words and like is None and not column.declared:
                self.notes.append(
                    "The label 'NA' was read as a class. If it is a gap, empty its cells."
                )
        if like and like.task == "regression":
            if y.dtype.kind == "U":
                raise DataError(f"Its label {quoted(like.label_name)} must hold numbers alone.")
        elif classes is not None and (new := sorted(set(y.tolist()) - set(classes.tolist()))):
            raise DataError(
                f"The test file has labels that the training file lacks: {listed(new)}. "
                f"Use only {listed(classes, 20)}."
            )
        return y

    def _spellings(self, column: Column, place: int, known: Sequence[str]) -> dict[int, str]:
        """For each word in use, by its code, the spelling that it counts as."""
        counts = column.counts
        codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        words = [unicodedata.normalize("NFC", column.words[code]) for code in codes]
        if known:
            found = zip(words, find_all(words, known), strict=True)
            meant = [word if at is None else known[at] for word, at in found]
        elif column.declared:
            meant = words
        else:
            key = tidied if _case_matters(words, counts[codes]) else folded
            commonest: dict[str, str] = {}
            meant = [commonest.setdefault(key(word), word) for word in words]
        merged = [
            f"{quoted(word)} into {quoted(name)} ({counts[code]:,})"
            for code, word, name in zip(codes, words, meant, strict=True)
            if word != name
        ]
        if merged:
            total = sum(counts[c] for c, a, b in zip(codes, words, meant, strict=True) if a != b)
            where = f"{counted(total, 'cell')} of {quoted(self.sheet.names[place])}"
            self.notes.append(f"Merged the spellings of {where}: {listed(merged, SHOWN, str)}.")
        return dict(zip(codes, meant, strict=True))


def _with_known_words(column: Column, known: Any) -> Column:
    """A word that training knew as a name, such as NA, is no gap."""
    names = set(map(str, known)) - {""}
    gaps = np.unique(column.codes[column.missing]) if names and column.words else ()
    named = [code for code in gaps if column.words[code] in names]
    if not named:
        return column
    return replace(column, missing=column.missing & ~np.isin(column.codes, named), numbers=None)


def _case_matters(words: list[str], counts: Array) -> bool:
    """Whether words that differ only in case are different things, as AA, Aa and aa are."""
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for word, count in zip(map(tidied, words), counts.tolist(), strict=True):
        groups[word.casefold()][word] = groups[word.casefold()].get(word, 0) + count
    varied = {key: group for key, group in groups.items() if len(group) > 1}
    if len(groups) == 1 or not varied:
        return True
    if any(re.fullmatch(r"((\w)\2)+", key) for key in varied):  # pairs of alleles, such as AaBb
        return True
    short = all(len(key) <= 2 for key in varied)
    return short and any(4 * min(group.values()) > max(group.values()) for group in varied.values())


def _check_classes(sheet: Sheet, place: int, y: Array, guessed: bool) -> None:
    column, label = sheet.column(place), f"The label {quoted(sheet.names[place])}"
    if (y == y[0]).all():
        gap = column.cell(int(column.missing.argmax())) if column.missing.any() else ""
        cause = f", since {quoted(gap)} counts as a gap" * bool(gap)
        raise DataError(
            f"{label} has only one class, {quoted(y[0])}{cause}. {_CHOOSE}, add another class, "
            "or search for outliers."
        )
    if y.dtype.kind != "U":
        return
    if len(column.distinct) > MAX_CLASSES and (count := len(np.unique(y))) > MAX_CLASSES:
        raise DataError(
            f"{label} has {count:,} different values; the limit is "
            f"{MAX_CLASSES} classes. {_CHOOSE}, or group its values."
        )
    if guessed and _is_unlike_classes(sheet, place):
        raise DataError(
            f"{label} has {len(column.distinct)} values in {len(y):,} rows, so it does not look "
            f"like classes. {_CHOOSE}, or confirm this one."
        )


def _is_unlike_classes(sheet: Sheet, place: int) -> bool:
    return roles.has_many_values(sheet.column(place)) and not roles.is_sure(sheet, place)


def _is_continuous(sheet: Sheet, place: int, y: Array) -> bool:
    """Fractions, or more whole numbers than would be classes."""
    if y.dtype.kind != "i":
        return y.dtype.kind == "f"
    count = len(sheet.column(place).distinct)
    hardly_repeat = count > max(roles.FEW, 0.8 * len(y))
    return count > MAX_CLASSES or hardly_repeat or _is_unlike_classes(sheet, place)


def _check_ends(sheet: Sheet, y: Array, header_guessed: bool) -> None:
    """A class of one row at either end may be a header, or a line cut off inside its label."""
    if y.dtype.kind != "U" or len(y) < 20:
        return
    if np.count_nonzero(y == y[-1]) == 1 and np.char.startswith(np.unique(y[:-1]), y[-1]).any():
        raise DataError(
            f"{sheet.place(-1)}: the last label, {quoted(y[-1])}, looks cut short. "
            "Export the file again, or delete that line."
        )
    unsure = header_guessed and not sheet.header and sheet.label is None
    if unsure and np.count_nonzero(y == y[0]) == 1:
        raise DataError(
            f"{sheet.place(0)} could be a header, or the only row of class {quoted(y[0])}. "
            "Say whether the file has a header, or name its columns with words."
        )
