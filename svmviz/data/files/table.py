"""The finished table, and the account of how it was read."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmviz.data.dataset import DataError, Dataset
from svmviz.data.files.labels import read_labels, text_array
from svmviz.data.files.roles import Choice
from svmviz.data.files.sheet import Sheet, listed, quoted
from svmviz.data.limits import check_features

SHOWN = 5  # rows in the preview, and line numbers of dropped rows


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What was understood. Columns are referred to by their index in `columns`."""

    format: str
    encoding: str | None  # None for a binary format
    header: bool
    columns: tuple[str, ...]
    numeric: tuple[bool, ...]  # one for each column
    label: int | None  # None only in a ColumnError
    features: tuple[int, ...]
    set_aside: dict[int, str]  # with the reason: "id", "text", "empty"…
    preview: tuple[tuple[str, ...], ...]  # the first data rows
    notes: tuple[str, ...]  # sentences on skipped lines, other sheets and unused variables
    dropped: int = 0
    dropped_reason: str = ""
    dropped_lines: tuple[int, ...] = ()  # the first few


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Dataset):
    reading: Reading


class ColumnError(DataError):
    """The file was parsed, but the columns in use do not make a classification problem."""

    def __init__(self, message: str, reading: Reading) -> None:
        super().__init__(message)
        self.reading = reading

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.reading)


def describe(sheet: Sheet, choice: Choice) -> Reading:
    first_rows = range(min(SHOWN, len(sheet.lines)))
    return Reading(
        format=sheet.format,
        encoding=sheet.encoding,
        header=sheet.header,
        columns=tuple(sheet.names),
        numeric=tuple(c.numbers is not None and not c.missing.all() for c in sheet.columns),
        label=None if choice.label < 0 else choice.label,
        features=choice.features,
        set_aside=choice.set_aside,
        preview=tuple(tuple(column.cell(row) for column in sheet.columns) for row in first_rows),
        notes=sheet.notes,
    )


def build_table(sheet: Sheet, choice: Choice, as_text: bool | None = None) -> Table:
    """Keep the rows that have no gap in a column in use."""
    if not choice.features:
        raise DataError(
            "There is no numeric column to use as a feature. "
            "Choose the features, or write the categories as numbers."
        )
    check_features(len(choice.features))
    used = (choice.label, *choice.features)
    gappy = [place for place in used if sheet.columns[place].missing.any()]
    dropped = np.zeros(len(sheet.lines), dtype=bool)
    for place in gappy:
        dropped |= sheet.columns[place].missing
    reason = f"gaps in {listed([sheet.names[place] for place in gappy])}" if gappy else ""
    rows = np.flatnonzero(~dropped)
    kept = int(np.searchsorted(rows, len(sheet.lines) - sheet.validation_rows))
    if not kept:
        raise DataError(f"No row is left, because of {reason}. Fill them, or use other columns.")
    for place in used:
        _check_numbers(sheet, place, rows)
    X = _features(sheet, choice.features, rows, as_text)
    y = read_labels(sheet.columns[choice.label], rows)
    return Table(
        X=X[:kept],
        y=y[:kept],
        X_validation=X[kept:] if kept < len(rows) else None,
        y_validation=y[kept:] if kept < len(rows) else None,
        feature_names=[sheet.names[place] for place in choice.features],
        label_name=sheet.names[choice.label],
        row_numbers=rows[:kept] + 1,
        reading=replace(
            describe(sheet, choice),
            dropped=int(dropped.sum()),
            dropped_reason=reason,
            dropped_lines=tuple(sheet.lines[dropped][:SHOWN].tolist()),
        ),
    )


def _check_numbers(sheet: Sheet, place: int, rows: NDArray[Any]) -> None:
    column, name = sheet.columns[place], quoted(sheet.names[place])
    if column.doubt:
        raise DataError(f"In column {name}, {column.doubt}")
    if column.numbers is None or (finite := np.isfinite(column.numbers)).all():
        return
    for row in rows[~finite[rows]][:1]:
        fault = "infinite" if np.isinf(column.numbers[row]) else "not a number"
        hint = (
            "" if row or sheet.header or fault == "infinite" else " If this is the header, say so."
        )
        raise DataError(
            f"{sheet.place(row)}: {quoted(column.cell(row))} in column {name} is {fault}. "
            f"Correct it, empty the cell, or leave the column out.{hint}"
        )


def _features(
    sheet: Sheet, places: tuple[int, ...], rows: NDArray[Any], as_text: bool | None
) -> NDArray[Any]:
    columns = [sheet.columns[place] for place in places]
    texts = [sheet.names[place] for place in places if sheet.columns[place].numbers is None]
    if len(places) == 1 and texts and as_text is not False:
        return text_array(columns[0].words, np.asarray(columns[0].codes)[rows])
    if texts:
        raise DataError(
            f"Column {listed(texts)} holds text, not numbers. "
            "Choose numeric columns, or one text column alone."
        )
    if as_text:
        raise DataError("The test file has numbers where the training file has text. Check it.")
    X = np.empty((len(sheet.lines), len(places)))
    block = max(256, 2**16 // len(places))  # rows that stay in the processor's cache
    for start in range(0, len(X), block):
        pieces = [np.asarray(column.numbers)[start : start + block] for column in columns]
        X[start : start + block] = np.array(pieces).T
    return X if len(rows) == len(X) else X[rows]
