"""Choose the label and the features, and say why the other columns are set aside."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from svmviz.data.dataset import DataError
from svmviz.data.files.labels import count_classes, is_sure, looks_like_classes
from svmviz.data.files.names import (
    SURE_LABELS,
    folded,
    label_rank,
    names_counter,
    names_id,
    names_same,
)
from svmviz.data.files.numbers import is_number
from svmviz.data.files.sheet import Column, Sheet, listed, quoted

SCANT = 0.8  # the share of gaps from which a column is not taken for the label
SEQUENCE_LETTERS = 6  # on average; texts with fewer are codes or dates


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
    wanted = [wanted] if isinstance(wanted, str | int) else wanted
    return tuple(dict.fromkeys(find_column(sheet, each) for each in wanted))


def guess_label(sheet: Sheet, taken: Sequence[int]) -> int:
    """By the format, then by name, then the last column, unless only the first is fit."""
    if sheet.label is not None:
        return sheet.label
    free = [place for place in range(len(sheet.columns)) if place not in taken]
    named = sorted((rank, i) for i in free if (rank := label_rank(sheet.names[i])) is not None)
    if "x" in map(folded, sheet.names) and looks_like_classes(sheet.columns[-1]):
        named = [(rank, i) for rank, i in named if folded(sheet.names[i]) != "y"]
    for _, place in named:
        if looks_like_classes(sheet.columns[place]):
            return place
    for rank, place in named:
        if rank < len(SURE_LABELS) or count_classes(sheet.columns[place]) < 2:
            return place
    free = [place for place in free if not sheet.columns[place].missing.all()]
    # Remarks and sums beside the table fill only a few rows.
    free = [place for place in free if sheet.columns[place].missing.mean() < SCANT] or free
    if not free:
        raise DataError("No column is left for the label. Add one, or choose fewer features.")
    last = next((i for i in reversed(free) if not _is_id(sheet, i)), free[-1])
    first = next((i for i in free if not _is_id(sheet, i)), last)
    return first if _label_is_first(sheet, sheet.columns[first], sheet.columns[last]) else last


def _label_is_first(sheet: Sheet, first: Column, last: Column) -> bool:
    if not looks_like_classes(first):
        return False
    is_text = first.numbers is None
    if not looks_like_classes(last):
        return is_text or not sheet.header
    if sheet.header or last.numbers is None or count_classes(last) == 2:
        return False
    if not is_text and count_classes(first) < count_classes(last):
        raise DataError("The first column or the last could be the label. Choose one.")
    return is_text


def rivals(sheet: Sheet, label: int) -> tuple[str, ...]:
    """A note on the two-valued columns that were passed over for a label of more classes."""
    column, rank = sheet.columns[label], label_rank(sheet.names[label])
    if is_sure(sheet, label) or not sheet.header or count_classes(column) == 2:
        return ()
    if column.numbers is None and column is sheet.columns[-1]:
        return ()
    names = [
        sheet.names[place]
        for place, other in enumerate(sheet.columns)
        if rank is None or other is sheet.columns[-1]
        if (other.numbers is None or other.whole) and count_classes(other) == 2
    ]
    return (f"The label is a guess. It could also be {listed(names, 4)}.",) if names else ()


def choose_features(
    sheet: Sheet, label: int, asked: tuple[int, ...] | None
) -> tuple[tuple[int, ...], dict[int, str]]:
    """The features, and the reason for leaving out each other column."""
    reasons = {i: _objection(sheet, i, label) for i in range(len(sheet.names)) if i != label}
    if asked is None:
        asked = tuple(i for i, reason in reasons.items() if not reason)
        asked = asked or _sequences(sheet, [i for i in reasons if reasons[i].endswith("text")])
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
        return "numbers mixed with text" if any(map(is_number, column.words[:20])) else "text"
    if column.missing.mean() > 0.5:
        return "mostly empty"
    if names_same(sheet.names[place], sheet.names[label]) and _mirrors(
        column, sheet.columns[label]
    ):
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
    counts_up = values[0] in (0, 1) and bool((np.diff(np.asarray(column.numbers)) == 1).all())
    return counts_up or (not sheet.header and bool(np.median(values) >= 500_000))


def _mirrors(column: Column, label: Column) -> bool:
    """Whether the column is the label again in other words, as a code beside a name is."""
    if len(column.distinct) != len(label.distinct) or not looks_like_classes(column):
        return False
    rows = np.flatnonzero(~column.missing & ~label.missing).tolist()
    return len({(column.cell(row), label.cell(row)) for row in rows}) == len(label.distinct)


def _sequences(sheet: Sheet, texts: list[int]) -> tuple[int, ...]:
    """The text column with the most letters, if it holds sequences and not categories."""
    letters = {
        place: np.mean([sum(map(str.isalpha, word[:200])) for word in column.words[:200]])
        for place in texts
        if not looks_like_classes(column := sheet.columns[place])
    }
    longest = max(letters, key=letters.__getitem__, default=None)
    return (longest,) if longest is not None and letters[longest] >= SEQUENCE_LETTERS else ()
