"""From typed columns to rows for a model, with an account of all that was dropped or filled."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmviz.data.dataset import (
    CATEGORY,
    DATE,
    NUMBER,
    TEXT,
    Array,
    DataError,
    Dataset,
    Matrix,
    Notation,
    Schema,
    compact,
    dense,
    is_best_sparse,
    is_sparse,
)
from svmviz.data.files.choices import Choices, Question
from svmviz.data.files.columns import FEW, SAMPLE, TypedColumns
from svmviz.data.files.matching import matched
from svmviz.data.files.reading import Reading, curable
from svmviz.data.files.roles import ID, has_many_values, is_continuous, with_roles
from svmviz.data.files.values import Values
from svmviz.data.limits import MAX_CELLS, MAX_CLASSES, check_features, check_shape, check_unpacked
from svmviz.data.names import counted, find, listed, quoted

MOST_WRITTEN = 200  # columns of a matrix, that are written out beside its predictions
MOST_IDS = 5
PIECE_ROWS = 2000
_CHOOSE = "Choose another column as the label"


@dataclass(frozen=True, eq=False, kw_only=True)
class FileDataset(Dataset):
    reading: Reading
    schema: Schema
    choices: Choices  # those that a test file inherits
    unencoded: "FileDataset | None" = None  # where `read_table` has filled and encoded its X


@dataclass(frozen=True, eq=False)
class NewRows:
    """Rows to predict. Every row of the file is kept."""

    X: Matrix  # a category that the model never saw has a code past its names
    cells: dict[str, list[str]]  # by column, as written; without the features of a wide matrix
    reading: Reading


def to_dataset(table: TypedColumns, choices: Choices, labelled: bool = True) -> FileDataset:
    """Rows for outliers are not `labelled`: their label decides on no row, and has no fault."""
    rows = _Rows(table, choices)
    with curable(rows.reading):
        roles = rows.roles = with_roles(table, choices, labelled and not table.is_unlabelled)
        if not roles.features:
            raise DataError("No column is left to use as a feature. Choose the features.")
        check_features(len(roles.features))
        label = roles.label if labelled and not table.is_unlabelled else None
        data = rows.dataset(label)
        if label is None:
            return replace(data, task="outliers", label_name="" if labelled else data.label_name)
        _check_classes(table, label, data.y)
        _check_ends(table, data.y, choices)
    kind = data.y.dtype.kind
    is_regression = kind == "f" or (kind == "i" and is_continuous(table, label))
    return replace(data, task="regression") if is_regression else data


def to_test_dataset(table: TypedColumns, like: FileDataset, date_order: str | None) -> FileDataset:
    """The table's rows with the features, categories and classes of `like`."""
    rows = _Rows(table, replace(like.choices, date_order=date_order), like.schema)
    with curable(rows.reading):
        rows.roles = matched(table, like.schema, labelled=like.task != "outliers")
        data = rows.dataset(rows.roles.label, np.unique(like.y))
        if like.task == "regression":
            if data.y.dtype.kind == "U":
                raise DataError(f"Its label {quoted(like.label_name)} must hold numbers alone.")
        elif new := sorted(set(data.y.tolist()) - set(like.y.tolist())):
            raise DataError(
                f"The test file has labels that the training file lacks: {listed(new)}. "
                f"Use only {listed(np.unique(like.y), FEW)}."
            )
    return replace(
        data, feature_names=like.feature_names, label_name=like.label_name, task=like.task
    )


def to_features(table: TypedColumns, schema: Schema, choices: Choices) -> tuple[Matrix, Reading]:
    """Of every row, for a model whose features `schema` describes."""
    rows = _Rows(table, choices, schema)
    with curable(rows.reading):
        rows.roles = matched(table, schema, labelled=False)
        X = rows.features()[0]
        rows.note_gaps(X, np.arange(table.rows))
    return X, rows.reading()


def to_new_rows(table: TypedColumns, schema: Schema, choices: Choices) -> NewRows:
    X, reading = to_features(table, schema, choices)
    if table.written:
        cells = {name: table.written.column(place) for place, name in enumerate(table.names)}
        return NewRows(X, cells, reading)
    places = range(len(table.names)) if len(table.names) <= MOST_WRITTEN else table.others
    cells = {
        table.names[place]: list(map(table.column(place).cell, range(table.rows)))
        for place in places
        if not (table.is_unlabelled and place == table.label)
    }
    return NewRows(X, cells, reading)


class _Rows:
    """Takes the label and the features out of a table, which may follow a file of `schema`."""

    def __init__(self, table: TypedColumns, choices: Choices, schema: Schema | None = None) -> None:
        self.table, self.choices, self.schema = table, choices, schema
        self.roles = replace(table.reading, columns=tuple(table.names))
        self.values = Values(table, choices.date_order)
        self.dropped, self.dropped_reason = table.lines[:0], ""

    def reading(self) -> Reading:
        """So far."""
        roles = self.roles
        dates = (self.table.others.get(i) for i, role in roles.roles.items() if role == DATE)
        moments = [column.moments for column in dates if column and column.moments]
        is_open = any(m.kind == DATE and m.doubtful.size and not m.proved for m in moments)
        return replace(
            roles,
            open_choices=(*roles.open_choices, "date_order") if is_open else roles.open_choices,
            dropped=len(self.dropped),
            dropped_reason=self.dropped_reason,
            dropped_lines=tuple(self.dropped[:FEW].tolist()),
            notes=(*roles.notes, *self.values.notes),
        )

    def dataset(self, label: int | None, classes: Array | None = None) -> FileDataset:
        """`classes` are the training file's labels."""
        table, choices = self.table, self.choices
        X, schema = self.features()
        rows = self._kept_rows(X, label, classes)
        test_start = table.rows - table.test_rows
        own, tested = np.searchsorted(rows, [test_start - table.validation_rows, test_start])
        if not own:
            raise DataError(
                f"No row is left. {self.values.notes[-1]} Fill them, or use other columns."
            )
        X = X if len(rows) == table.rows else X[rows]
        self.note_gaps(X, rows)
        y = np.zeros(len(rows), int) if label is None else self._labels(label, rows, classes)
        held_out: dict[str, Any] = {}
        if own < tested:
            held_out |= {"X_validation": X[own:tested], "y_validation": y[own:tested]}
        if tested < len(rows) and choices.own_test:
            held_out |= {"X_test": X[tested:], "y_test": y[tested:]}
        moments = tuple(notation.moment for notation in schema.notations)
        return FileDataset(
            X=X if own == len(rows) else X[:own],
            y=y[:own],
            feature_names=list(schema.names),
            categories=schema.categories,
            moments=moments if any(moments) else (),
            keeps_zeros=self._keeps_zeros(X),
            mixed_units=choices.mixed_units,
            sorts_signs=choices.class_order == "sorted",
            weights=None if table.weights is None else table.weights[rows[:own]],
            label_name=schema.label_name,
            row_numbers=rows[:own] + 1,
            id_columns=self._id_columns(rows[:own]),
            reading=self.reading(),
            choices=Choices(gaps=choices.gaps, sparse=choices.sparse),
            schema=schema,
            **held_out,
        )

    def features(self) -> tuple[Matrix, Schema]:
        """Of every row. The schema is training's, with any new categories after its own."""
        table, roles, schema = self.table, self.roles, self.schema or self._own_schema()
        features = roles.features
        if schema.is_text:
            return self.values.texts(features[0]), schema
        X = _columns_of(table.numbers, list(features))
        is_plain = not roles.roles and table.others.keys().isdisjoint(features)
        if is_plain and (is_sparse(X) or table.omits_zeros) and not schema.notations:
            stays_sparse = self.choices.sparse or X.shape[0] * X.shape[1] > MAX_CELLS
            if is_sparse(X) and stays_sparse:
                return compact(X), schema
            return dense(X), schema
        check_shape(*X.shape)
        X = dense(X)
        categories = list(schema.categories or [()] * len(features))
        notations = list(schema.notations or [Notation()] * len(features))
        said = set(find([column for column, _ in self.choices.roles], table.names, "column"))
        for feature, place in enumerate(features):
            role, known = (
                roles.roles.get(place, NUMBER),
                notations[feature] if self.schema else None,
            )
            if role == CATEGORY:
                X[:, feature], categories[feature] = self.values.categories(
                    place, categories[feature]
                )
            elif role == DATE:
                X[:, feature], notations[feature] = self.values.moments(place, known)
            elif known or place in table.others:
                X[:, feature], notations[feature] = self.values.numbers(place, known, place in said)
        check_unpacked(8 * table.rows * sum(map(len, categories)))
        schema = replace(schema, categories=tuple(categories) if any(categories) else ())
        if not self.schema:
            schema = replace(schema, notations=_with_sizes(notations, X))
        return X, schema

    def _own_schema(self) -> Schema:
        table, features, label = self.table, self.roles.features, self.roles.label
        place = len(table.names) if label is None else label
        return Schema(
            names=tuple(table.names[each] for each in features),
            places=tuple(each - (each > place) for each in features),
            columns=len(table.names) - (label is not None),
            label=place,
            label_name="" if label is None else table.names[label],
            header=table.header,
            is_text=TEXT in self.roles.roles.values(),
            decimal=table.decimal,
        )

    def _id_columns(self, rows: Array) -> dict[str, Array]:
        """A test file keeps whichever of its unused columns training has as ids."""
        aside = self.roles.set_aside
        places = [place for place in aside if aside[place] == ID or self.schema][:MOST_IDS]
        return {self.table.names[place]: self.values.texts(place)[rows] for place in places}

    def _keeps_zeros(self, X: Matrix) -> bool:
        table = self.table
        is_plain = not self.roles.roles and table.others.keys().isdisjoint(self.roles.features)
        is_stand_in = table.omits_zeros and self.choices.sparse and is_plain
        return is_sparse(X) or (is_stand_in and is_best_sparse(X))

    def _labels(self, label: int, rows: Array, classes: Array | None) -> Array:
        """A label of many different dates or times is a number to predict."""
        column = self.table.column(label)
        is_number = has_many_values(column) if classes is None else classes.dtype.kind == "f"
        if not (is_number and DATE in self.choices.takes and column.moments):
            return self.values.labels(label, rows, classes)
        y, notation = self.values.moments(label, None)
        for row in rows[np.isnan(y[rows])][:1]:
            raise self.values.bad_cell(label, row, f"not a {notation.moment}")
        unit = "days since 1970" if notation.moment == DATE else "hours"
        self.values.notes.append(f"The label is counted in {unit}.")
        return y[rows]

    def _kept_rows(self, X: Matrix, label: int | None, classes: Array | None) -> Array:
        table, features, causes = self.table, self.roles.features, []
        dropped = np.zeros(table.rows, bool)
        if label is not None:
            column = table.column(label)
            if classes is not None and classes.dtype.kind == "U":
                column = self.values.words(label, classes.tolist())
            if (dropped := column.missing.copy()).any():
                gap = column.cell(int(dropped.argmax()))
                causes.append(f"the label (written {quoted(gap)})" if gap else "the label")
        if X.ndim == 1:
            at = np.flatnonzero(table.column(features[0]).missing)
            where = np.zeros_like(at)
        else:
            at, where = _cells_that(X, np.isnan)
        if self.choices.gaps == "drop":
            dropped[at] = True
            causes += [quoted(table.names[features[feature]]) for feature in np.unique(where)]
        elif label is None:  # nothing at all is left of such a row
            dropped = np.bincount(at, minlength=table.rows) == len(features)
            causes.append("every feature")
        if dropped.any():
            self.dropped = table.lines[dropped]
            count, lines = counted(len(self.dropped), "row"), listed(self.dropped, show=str)
            why = self.dropped_reason = f"gaps in {listed(causes, show=str)}"
            self.values.notes.append(f"Dropped {count} for {why}: {table.line_word} {lines}.")
        return np.flatnonzero(~dropped)

    def note_gaps(self, X: Matrix, rows: Array) -> None:
        """Also refuses infinities, which nothing could stand in for."""
        if X.ndim == 1 or np.isfinite(X.data if is_sparse(X) else X).all():
            return
        features, roles = np.array(self.roles.features), self.roles.roles
        for row, feature in zip(*_cells_that(X, np.isinf), strict=True):
            raise self.values.bad_cell(features[feature], rows[row], "infinite")
        places = features[_cells_that(X, np.isnan)[1]]
        is_category = np.isin(places, [place for place in roles if roles[place] == CATEGORY])
        filling = "0" if self._keeps_zeros(X) else "the training rows' median"
        for chosen, how in (
            (places[~is_category], f"Filled {{}} with {filling}."),
            (places[is_category], "Kept {} as a category of their own."),
        ):
            if chosen.size:
                names = listed([self.table.names[place] for place in np.unique(chosen)])
                self.values.notes.append(how.format(f"{counted(len(chosen), 'gap')} in {names}"))


def _columns_of(X: Matrix, places: list[int]) -> Matrix:
    """A copy. A dense one is turned row by row in pieces, which stay in the processor's cache."""
    if is_sparse(X):
        return X[:, places]
    taken = np.empty((len(X), len(places)))
    for start in range(0, len(X), PIECE_ROWS):
        taken[start : start + PIECE_ROWS] = X[start : start + PIECE_ROWS, places]
    return taken


def _cells_that(X: Matrix, test: np.ufunc) -> tuple[Array, Array]:
    """Their rows and their features."""
    if is_sparse(X):
        cells = X.tocoo()
        return cells.row[test(cells.data)], cells.col[test(cells.data)]
    return np.divmod(np.flatnonzero(test(X)), X.shape[1])


def _with_sizes(notations: list[Notation], X: Array) -> tuple[Notation, ...]:
    sizes = np.zeros(X.shape[1])
    for start in range(0, len(X), PIECE_ROWS):
        piece = np.abs(X[start : start + PIECE_ROWS].T, order="C")
        np.fmax(sizes, np.fmax.reduce(piece, axis=1), out=sizes)
    pairs = zip(notations, np.nan_to_num(sizes).tolist(), strict=True)
    return tuple(Notation(**vars(each) | {"largest": size}) for each, size in pairs)


def _check_classes(table: TypedColumns, place: int, y: Array) -> None:
    column, label = table.column(place), f"The label {quoted(table.names[place])}"
    if _is_all(y, y[0]):
        gap = column.cell(int(column.missing.argmax())) if column.missing.any() else ""
        cause = f", since {quoted(gap)} counts as a gap" if gap else ""
        raise DataError(
            f"{label} has only one class, {quoted(y[0])}{cause}. {_CHOOSE}, add another class, "
            "or search for outliers."
        )
    is_many = y.dtype.kind == "U" and len(column.distinct) > MAX_CLASSES
    if is_many and (count := len(np.unique(y))) > MAX_CLASSES:
        raise DataError(
            f"{label} has {count:,} different values; the limit is "
            f"{MAX_CLASSES} classes. {_CHOOSE}, or group its values."
        )


def _is_all(y: Array, label: object) -> bool:
    return all((some == label).all() for some in (y[:SAMPLE], y))


def _is_lone(y: Array) -> bool:
    """Whether no other row has the first one's label."""
    return not any((some == y[0]).any() for some in (y[1:SAMPLE], y[1:]))


def _check_ends(table: TypedColumns, y: Array, choices: Choices) -> None:
    """A class of one row at either end may be a header, or a line cut off inside its label."""
    if y.dtype.kind != "U" or len(y) < FEW:
        return
    if _is_lone(y[::-1]) and np.char.startswith(np.unique(y[:-1]), y[-1]).any():
        raise DataError(
            f"{table.place(-1)}: the last label, {quoted(y[-1])}, looks cut short. "
            "Export the file again, or delete that line."
        )
    is_open = choices.header is None and choices.header_row is None and table.label is None
    if is_open and not table.header and _is_lone(y):
        raise Question(
            f"{table.place(0)} could be a header, or the only row of class {quoted(y[0])}. "
            "Say whether the file has a header, or name its columns with words.",
            "header_row",
            {int(table.lines[0]): "It is the header", 0: "It is data"},
        )
