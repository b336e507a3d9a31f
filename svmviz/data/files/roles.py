"""Choose the label and the features, and say why the other columns are set aside."""

import re
from collections.abc import Collection

import numpy as np

from svmviz.data.dataset import DataError, dense
from svmviz.data.files.sheet import Choices, Column, Sheet, folded, listed, quoted
from svmviz.data.limits import MAX_CELLS, MAX_CLASSES

# Best first. These name the label even when it turns out to be unusable.
SURE_LABELS = ("target", "label", "labels", "survived", "class", "classes", "outcome", "diagnosis")
# These name it only when the column looks like classes: y is often a coordinate.
LIKELY_LABELS = (
    *("species", "variety", "y", "churn", "exited", "purchased", "quality", "category"),
    *("response", "result", "klasse", "classe", "clase", "класс", "类别", "标签", "クラス"),
    *("default", "attrition", "purchase"),
)
FEW = 20  # different values: more whole numbers than this are more often counts than classes
SCANT = 0.8  # the share of gaps from which a column is not taken for the label
SEQUENCE_LETTERS = 6  # on average; texts with fewer are codes or dates

_RANKS = {name: rank for rank, name in enumerate(SURE_LABELS + LIKELY_LABELS)}
_ID = re.compile(r"(?i:(.*[\W_])?id|id[\W_].*|unnamed: \d+|编号|序号)|.*[a-z](Id|ID)")
_COUNTER = re.compile(  # names that mean an id only if no value repeats
    r"(.*[\W_])?(no|nr|num|number)\.?|#|index|level_0|idx|row(names|\.names|number)?|obs|sample|"
    r"case|subject|patient|(user|customer|patient|sample)id|column 1",
    re.IGNORECASE,
)


def label_rank(name: str) -> int | None:
    return _RANKS.get(folded(name).replace("_", " ").removesuffix(" label"))


def is_sure(sheet: Sheet, place: int) -> bool:
    """Whether the format or the column's name leaves no doubt that it is the label."""
    rank = label_rank(sheet.names[place])
    return sheet.label is not None or (rank is not None and rank < len(SURE_LABELS))


def looks_like_classes(column: Column) -> bool:
    """Values that repeat, and are not measurements."""
    count = _count_values(column)
    if not 2 <= count <= min(MAX_CLASSES, max(3, len(column.missing) / 2)):
        return column.declared and 2 <= count <= MAX_CLASSES
    if column.numbers is None or column.declared:
        return True
    if count <= FEW or not column.is_whole:
        return column.is_whole
    # Many numbered classes leave no number out, and have no thin tails as a count has.
    sizes = np.unique(column.numbers[np.isfinite(column.numbers)], return_counts=True)[1]
    return (
        column.distinct[0] in (0, 1)
        and np.ptp(column.distinct) < count
        and (5 * sizes.min() >= sizes.mean())
    )


def guess_label(sheet: Sheet, taken: Collection[int]) -> int | None:
    """By the format, then by name, then the last column, unless only the first is fit."""
    if sheet.label is not None:
        return sheet.label
    names, rows = sheet.names, len(sheet.lines)
    free = [place for place in range(len(names)) if place not in taken]
    named = sorted((rank, i) for i in free if (rank := label_rank(names[i])) is not None)
    if named and "x" in map(folded, names) and looks_like_classes(sheet.column(len(names) - 1)):
        named = [(rank, i) for rank, i in named if folded(names[i]) != "y"]
    for _, place in named:
        if looks_like_classes(sheet.column(place)):
            return place
    for rank, place in named:
        if rank < len(SURE_LABELS) or _count_values(sheet.column(place)) < 2:
            return place
    free = [place for place in free if sheet.gaps[place] < rows]
    # Remarks and sums beside the table fill only a few rows.
    free = [place for place in free if sheet.gaps[place] < SCANT * rows] or free
    if not free:
        return None
    last = next((i for i in reversed(free) if not _is_id(sheet, i)), free[-1])
    first = next((i for i in free if not _is_id(sheet, i)), last)
    if first < last and _label_is_first(sheet, first, last):
        return first
    # With no classes at either end, a number is to be predicted, and its name may tell which.
    measured = [place for _, place in named if is_measured(sheet.column(place))]
    return measured[0] if measured and is_measured(sheet.column(last)) else last


def is_measured(column: Column) -> bool:
    return column.numbers is not None and (not column.is_whole or has_many_values(column))


def has_many_values(column: Column) -> bool:
    """More than classes would have."""
    many = _count_values(column) > min(FEW, max(3, 0.8 * np.count_nonzero(~column.missing)))
    return many and not looks_like_classes(column)


def _label_is_first(sheet: Sheet, first: int, last: int) -> bool:
    front, back = sheet.column(first), sheet.column(last)
    if not looks_like_classes(front):
        return False
    is_text = front.numbers is None
    if not looks_like_classes(back):
        return is_text or not sheet.header or is_measured(back)
    # The last column is one more feature if it is like the two before it, and the first is not.
    before = [sheet.column(place) for place in (last - 1, last - 2) if place > first]
    one_more = len(before) == 2 and all(_alike(back, column) for column in before)
    if is_text and one_more and not back.declared and not _alike(front, back):
        return True
    return is_text and not sheet.header and back.numbers is not None and _count_values(back) > 2


def _alike(one: Column, other: Column) -> bool:
    """Whether two columns draw on the same words, or on much the same many whole numbers."""
    if one.numbers is None or other.numbers is None:
        return set(one.words) - {"", "?"} == set(other.words) - {"", "?"}
    shared = len(np.intersect1d(one.distinct, other.distinct))
    return shared > 5 and shared >= 0.7 * max(len(one.distinct), len(other.distinct))


def rivals(sheet: Sheet, label: int) -> list[str]:
    """A note on the columns of fewer classes that were passed over."""
    column, last = sheet.column(label), len(sheet.names) - 1
    by_place = label < last and label_rank(sheet.names[label]) is None and sheet.label is None
    if by_place and sheet.header and column.numbers is not None and is_measured(sheet.column(last)):
        return [f"The label is a guess. For regression, choose {quoted(sheet.names[last])}."]
    if is_sure(sheet, label) or _count_values(column) == 2:
        return []
    places, most = range(min(last + 1, 200)), 2
    if not sheet.header:
        places, most = range(1), _count_values(column) - 1
    elif column.numbers is None and label == last:
        places = range(1)
    elif label_rank(sheet.names[label]) is not None:
        places = range(last, last + 1)
    others = {sheet.names[place]: sheet.column(place) for place in places}
    names = [
        name for name, c in others.items() if _count_values(c) <= most and looks_like_classes(c)
    ]
    return [f"The label is a guess. It could also be {listed(names, 4)}."] if names else []


def choose_features(
    sheet: Sheet, label: int | None, asked: tuple[int, ...] | None, choices: Choices
) -> tuple[tuple[int, ...], dict[int, str]]:
    """The features, and the reason for leaving out each other column."""
    if label is not None and label in (asked or ()):
        raise DataError(
            f"{quoted(sheet.names[label])} is the label, so it cannot be a feature too."
        )
    others = [place for place in range(len(sheet.names)) if place != label]
    reasons = {place: why for place in others if (why := _objection(sheet, place, choices))}
    usable = [place for place in others if place not in reasons]
    restating = [] if label is None else _restating(sheet, label, usable, choices.plain)
    if len(restating) < len(usable):
        reasons |= dict.fromkeys(restating, "repeats the label")
    categories = [i for i in usable if i not in reasons and is_category(sheet, i, choices.plain)]
    # With nothing else to learn from, the one feature is a column of sequences.
    numeric = len(others) - len(reasons) - len(categories)
    if asked is None and not numeric:
        texts = [place for place, why in reasons.items() if why.endswith("text")]
        if choices.plain or not categories:
            asked = _sequences(sheet, texts + categories) or None
    if choices.plain and (numeric or asked):
        reasons |= dict.fromkeys(categories, "text")
        categories = []
    room = MAX_CELLS // len(sheet.lines) - len(usable)
    for place in sorted(categories, key=lambda place: len(sheet.others[place].words)):
        if (room := room - len(sheet.others[place].words)) < 0:
            reasons[place] = "too many categories"
    if asked is None:
        asked = tuple(i for i in others if i not in reasons)
    used = set(asked)
    return asked, {i: reasons.get(i, "not chosen") for i in others if i not in used}


def is_category(sheet: Sheet, place: int, plain: bool) -> bool:
    """Whether, as one of several features, the column's values are names and not amounts."""
    column = sheet.others.get(place)
    if column is None or column.numbers is None:
        return column is not None
    if plain or column.boolean:
        return False
    # A few codes, such as 0, 1, 2 and "3+".
    coded = column.strays.size and not column.slips.size and len(column.words) <= FEW
    return column.declared or bool(coded and column.is_whole)


def is_sequence(column: Column) -> bool:
    """Whether, as the only feature, the column is texts for the string kernel."""
    return (
        column.numbers is None
        and not column.declared
        and (_count_values(column) > FEW or not _repeats(column))
    )


def _objection(sheet: Sheet, place: int, choices: Choices) -> str:
    rows, gaps, column = len(sheet.lines), sheet.gaps[place], sheet.others.get(place)
    if gaps == rows:
        return "empty"
    if sheet.label is None and _is_id(sheet, place, choices.plain):
        return "id"
    if column and column.numbers is None and not column.declared and not _repeats(column):
        mixed = any(word.replace(".", "", 1).isdigit() for word in column.words[:20])
        return "numbers mixed with text" if mixed else "free text"
    if column and column.numbers is not None and choices.plain and not column.is_numeric:
        return "numbers mixed with text"
    unnamed = sheet.header and sheet.names[place] == f"column {place + 1}"
    if 2 * gaps > rows and (choices.gaps == "drop" or unnamed or rows - gaps <= 2):
        return "mostly empty"
    return ""


def _repeats(column: Column) -> bool:
    """Whether its words come round again as categories do, and names and sentences don't."""
    count, filled = len(column.distinct), int(column.counts.sum())
    if count > FEW and np.mean([len(word) for word in column.words[:200]]) > 60:
        return False
    return 2 * count <= filled or (count < filled and len(column.missing) <= FEW) or count == 1


def _is_id(sheet: Sheet, place: int, plain: bool = False) -> bool:
    name = sheet.names[place]
    counter = sheet.header and _COUNTER.fullmatch(name)
    if not ((named := _ID.fullmatch(name)) or counter or place == 0):
        return False
    column, rows = sheet.column(place), len(sheet.lines)
    if named:
        is_group = not plain and len(column.distinct) <= min(FEW, rows / 5)  # such as a store's
        return (column.numbers is None or column.is_whole) and not is_group
    if column.numbers is None:
        return bool(counter) and len(column.distinct) == rows and max(map(len, column.words)) < 20
    if not column.is_whole or len(column.distinct) < 0.9 * rows:
        return False
    if counter or rows < 20 or len(sheet.names) < 3:
        return bool(counter)
    counts_up = column.distinct[0] in (0, 1) and bool((np.diff(column.numbers) == 1).all())
    return counts_up or (not sheet.header and bool(np.median(column.distinct) >= 500_000))


def _restating(sheet: Sheet, label: int, places: list[int], plain: bool) -> list[int]:
    """The columns that have one value for each class, as a code beside a name has."""
    classes = sheet.column(label)
    if sheet.label is not None or not 2 <= len(classes.distinct) <= MAX_CLASSES:
        return []
    # Nearly every column of numbers is ruled out at once, by varying within one class.
    known = np.flatnonzero(~classes.missing)
    peers = known[_values(classes)[known] == _values(classes)[known[0]]][:20]
    sample = dense(sheet.numbers[peers])
    varies = np.fmax.reduce(sample) > np.fmin.reduce(sample)
    # In a few rows the match could be chance, so then the name must agree too.
    by_name = plain or len(known) < 20
    return [
        place
        for place in places
        if place in sheet.others or not varies[place]
        if not by_name or _named_alike(sheet.names[place], sheet.names[label])
        if _mirrors(sheet.column(place), classes)
    ]


def _named_alike(name: str, label: str) -> bool:
    """Such as `target` beside `class`, or `kind_code` beside `kind`."""
    words, label_words = (set(re.split(r"[\W_]+", folded(each))) for each in (name, label))
    return label_rank(name) is not None or label_words <= words or words <= label_words


def _mirrors(column: Column, label: Column) -> bool:
    count = len(label.distinct)
    if len(column.distinct) != count or not looks_like_classes(column):
        return False
    both = ~column.missing & ~label.missing
    pairs = np.unique(_values(column)[both] + 1j * _values(label)[both])
    return len(pairs) == count and 2 * both.sum() > len(both)


def _values(column: Column) -> np.ndarray:
    return column.codes if column.numbers is None else column.numbers


def _count_values(column: Column) -> int:
    return len(column.distinct) if not column.strays.size else int(np.count_nonzero(column.counts))


def _sequences(sheet: Sheet, places: list[int]) -> tuple[int, ...]:
    """The column with the most letters, if it holds sequences and not categories."""
    letters = {
        place: np.mean([sum(map(str.isalpha, word[:200])) for word in column.words[:200]])
        for place in places
        if is_sequence(column := sheet.others[place])
    }
    longest = max(letters, key=letters.__getitem__, default=None)
    return (longest,) if longest is not None and letters[longest] >= SEQUENCE_LETTERS else ()
