"""Class labels: one spelling for each class, and checks that they are classes at all."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmviz.data.dataset import DataError
from svmviz.data.files.names import SURE_LABELS, folded, label_rank
from svmviz.data.files.sheet import Column, Sheet, listed, quoted
from svmviz.data.limits import MAX_CLASSES, check_unpacked

_CHOOSE = "Choose another column as the label"


def count_classes(column: Column) -> int:
    """Exact near the limit on classes; far above it, spellings are not merged."""
    if column.numbers is not None or len(column.distinct) > 50 * MAX_CLASSES:
        return len(column.distinct)
    return len({folded(column.words[code]) for code in column.distinct})


def looks_like_classes(column: Column) -> bool:
    """A few values that repeat, and are not measurements."""
    count = count_classes(column)
    few = 2 <= count <= min(MAX_CLASSES, max(3, len(column.missing) / 2))
    return few and (column.numbers is None or column.whole)


def read_labels(column: Column, rows: NDArray[Any]) -> NDArray[Any]:
    """The labels of `rows`. A class that is spelled in several ways gets its commonest spelling."""
    if column.numbers is not None and not column.boolean:
        numbers = column.numbers[rows]
        exact = (numbers == np.rint(numbers)).all() and np.abs(numbers).max() <= 2**53
        return numbers.astype(np.int64) if exact else numbers
    codes = np.asarray(column.codes)[rows]
    counts = np.bincount(codes, minlength=len(column.words))
    spellings: dict[str, str] = {}
    words = [""] * len(counts)
    for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        word = column.words[code]
        words[code] = spellings.setdefault(folded(word), word)
    return text_array(words, codes)


def text_array(words: Sequence[str], codes: NDArray[Any]) -> NDArray[np.str_]:
    check_unpacked(4 * max(map(len, words)) * max(len(codes), len(words)))  # all cells are padded
    return np.array([unicodedata.normalize("NFC", word) for word in words], dtype=str)[codes]


def is_sure(sheet: Sheet, place: int) -> bool:
    """Whether the format or the column's name leaves no doubt that it is the label."""
    rank = label_rank(sheet.names[place])
    return sheet.label is not None or (rank is not None and rank < len(SURE_LABELS))


def check_guess(sheet: Sheet, place: int) -> None:
    """A column picked for its position alone must not be a measurement or a name."""
    if is_sure(sheet, place):
        return
    count, rows = count_classes(sheet.columns[place]), len(sheet.lines)
    if max(3, 0.8 * rows) < count <= MAX_CLASSES:
        raise DataError(
            f"The label {quoted(sheet.names[place])} has {count} values in {rows} rows, "
            f"so it looks continuous, not like classes. {_CHOOSE}, or confirm this one."
        )


def check_classes(y: NDArray[Any], column: Column, name: str) -> None:
    label = f"The label {quoted(name)}"
    if (y == y[0]).all():
        raise DataError(
            f"{label} has only one class, {quoted(y[0])}. {_CHOOSE}, or add another class."
        )
    if y.dtype.kind == "f":
        raise DataError(
            f"{label} is continuous ({listed(y, 3)}), but an SVM needs classes. "
            f"{_CHOOSE}, or group its values."
        )
    if count_classes(column) > MAX_CLASSES and (count := len(np.unique(y))) > MAX_CLASSES:
        hint = "" if y.dtype.kind == "U" else " (is it continuous?)"
        raise DataError(
            f"{label} has {count:,} different values{hint}; the limit is "
            f"{MAX_CLASSES} classes. {_CHOOSE}, or group its values."
        )


def check_ends(sheet: Sheet, y: NDArray[Any], header_guessed: bool) -> None:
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


def spell_like(y: NDArray[Any], known: NDArray[Any]) -> NDArray[Any]:
    classes = np.unique(known)
    places = {_key(label): place for place, label in enumerate(classes)}
    found, codes = np.unique(y, return_inverse=True)
    if unknown := [label for label in found if _key(label) not in places]:
        raise DataError(
            f"The test file has labels that the training file lacks: {listed(unknown)}. "
            f"Use only {listed(classes, MAX_CLASSES)}."
        )
    return classes[[places[_key(label)] for label in found]][codes]


def _key(label: Any) -> str:
    return folded(str(label))
