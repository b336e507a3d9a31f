"""Choose the label and the features, and say why the other columns are set aside."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from svmviz.data.dataset import DataError
from svmviz.data.files.labels import count_classes, looks_like_classes
from svmviz.data.files.names import SURE_LABELS, folded, label_rank, names_counter, names_id
from svmviz.data.files.sheet import Column, Sheet, listed, quoted

SEQUENCE_LENGTH = 8  # shorter texts are categories or names, on average


@dataclass
class Choice:
    label: int = -1  # until one is found
    features: tuple[int, ...] = ()
    set_aside: dict[int, str] = field(default_factory=dict)


def find_column(sheet: Sheet, wanted: str | int) -> int:
    if isinstance(wanted, str):
        for spelling in (str.strip, folded):
            names = list(map(spelling, sheet.names))
            if spelling(wanted) in names:
                return names.index(spelling(wanted))
    elif 0 <= wanted < len(sheet.names):
        return int(wanted)
    raise DataError(f"There is no column {quoted(wanted)}. Choose from {listed(sheet.names, 12)}.")


def find_columns(sheet: Sheet, wanted: Sequence[str | int]) -> tuple[int, ...]:
    wanted = [wanted] if isinstance(wanted, str) else wanted
    return tuple(dict.fromkeys(find_column(sheet, each) for each in wanted))


def guess_label(sheet: Sheet, taken: Sequence[int]) -> int:
    """By the format, then by name, then the last column, unless only the first is fit."""
    if sheet.label is not None:
        return sheet.label
    free = [
        i for i, column in enumerate(sheet.columns) if i not in taken and not column.missing.all()
    ]
    if not free:
        raise DataError("No column is left for the label. Add one, or choose fewer features.")
    named = sorted((rank, i) for i in free if (rank := label_rank(sheet.names[i])) is not None)
    for _, place in named:
        if looks_like_classes(sheet.columns[place]):
            return place
    if named and named[0][0] < len(SURE_LABELS):
        return named[0][1]
    last = next((i for i in reversed(free) if not _is_id(sheet, i)), free[-1])
    first = next((i for i in free if not _is_id(sheet, i)), last)
    return first if _label_is_first(sheet, sheet.columns[first], sheet.columns[last]) else last


def _label_is_first(sheet: Sheet, first: Column, last: Column) -> bool:
    if not looks_like_classes(first):
        return False
    is_text = first.numbers is None
    if not looks_like_classes(last):
        return is_text or not sheet.header
    return is_text and not sheet.header and last.numbers is not None and count_classes(last) > 2


def choose_features(
    sheet: Sheet, label: int, asked: tuple[int, ...] | None
) -> tuple[tuple[int, ...], dict[int, str]]:
    """The features, and the reason for leaving out each other column."""
    reasons = {i: _objection(sheet, i, label) for i in range(len(sheet.names)) if i != label}
    if asked is None:
        asked = tuple(i for i, reason in reasons.items() if not reason)
        asked = asked or _sequences(sheet, [i for i in reasons if reasons[i] == "text"])
    elif label in asked:
        raise DataError(
            f"{quoted(sheet.names[label])} is the label, so it cannot be a feature too."
        )
    used = set(asked)
    return asked, {i: reason or "not chosen" for i, reason in reasons.items() if i not in used}


def _objection(sheet: Sheet, place: int, label: int) -> str:
    column = sheet.columns[place]
    if column.missing.all():
        return "empty"
    if sheet.label is None and _is_id(sheet, place):
        return "id"
    if column.numbers is None:
        return "text"
    if column.missing.mean() > 0.5:
        return "mostly empty"
    if label_rank(sheet.names[place]) is not None and _mirrors(column, sheet.columns[label]):
        return "repeats the label"
    return ""


def _is_id(sheet: Sheet, place: int) -> bool:
    name, column = sheet.names[place], sheet.columns[place]
    if names_id(name):
        return column.numbers is None or column.whole
    counter = sheet.header and names_counter(name)
    if not (counter or place == 0) or not column.whole:
        return False
    values, rows = column.distinct, len(column.missing)
    if counter:
        return len(values) >= 0.9 * rows
    if rows < 20 or len(sheet.columns) < 3 or len(values) < 0.9 * rows:
        return False
    counts_up = values[0] in (0, 1) and np.array_equal(column.numbers, values[0] + np.arange(rows))
    return counts_up or (not sheet.header and bool(np.median(values) >= 500_000))


def _mirrors(column: Column, label: Column) -> bool:
    """Whether the column is the label again in other words, as a code beside a name is."""
    if len(column.distinct) != len(label.distinct) or not looks_like_classes(column):
        return False
    rows = np.flatnonzero(~column.missing & ~label.missing)
    return len({(column.cell(row), label.cell(row)) for row in rows}) == len(label.distinct)


def _sequences(sheet: Sheet, texts: list[int]) -> tuple[int, ...]:
    """The longest text column, if it holds sequences and not categories."""
    lengths = {
        place: np.mean([len(word) for word in column.words])
        for place in texts
        if not looks_like_classes(column := sheet.columns[place])
        if not any(
            word[:1].isdigit() and not any(map(str.isalpha, word)) for word in column.words[:1]
        )
    }
    longest = max(lengths, key=lengths.__getitem__, default=None)
    return (longest,) if longest is not None and lengths[longest] >= SEQUENCE_LENGTH else ()
