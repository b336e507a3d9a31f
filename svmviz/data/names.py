"""Finding things by the names that users give them, and naming them in messages."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from svmviz.data.dataset import Array, DataError

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def plain_names(count: int) -> list[str]:
    return [f"x{place + 1}".translate(SUBSCRIPTS) for place in range(count)]


def unique_names(cells: Iterable[str]) -> list[str]:
    """Name the unnamed columns, and number the repeats."""
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {place}"
        while name in names:
            name = f"{name} ({place})"
        names[name] = None
    return list(names)


def folded(text: str) -> str:
    """The text without the differences that people seldom mean: case, spacing, a full stop."""
    return tidied(text).casefold()


def tidied(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    return plain.removesuffix(".") or plain


def find_all(wanted: Iterable[str], names: Sequence[str]) -> list[int | None]:
    """The place of each wanted name: as it is spelled, or else of the one name like it."""
    exact = {name: place for place, name in enumerate(names)}
    places = {name: exact.get(name) for name in wanted}
    if None in places.values():
        alike: dict[str, int | None] = {}
        for place, key in enumerate(map(folded, names)):
            alike[key] = None if key in alike else place
        places |= {name: alike.get(folded(name)) for name in places if name not in exact}
    return [places[name] for name in wanted]


def find(wanted: Sequence[str | int], names: Sequence[str], noun: str) -> list[int]:
    """The places of things that a user names or numbers."""
    found = iter(find_all([each for each in wanted if isinstance(each, str)], names))
    places = []
    for each in wanted:
        place = next(found) if isinstance(each, str) else each
        if place is None or not 0 <= place < len(names):
            raise DataError(f"There is no {noun} {quoted(each)}. Choose from {listed(names, 12)}.")
        places.append(int(place))
    return places


@contextmanager
def named(name: str) -> Iterator[None]:
    """Start every message with the file's name, and keep it to one line."""
    try:
        yield
    except DataError as error:
        error.args = (" ".join((f"{name}: {error}" if name else str(error)).split()),)
        raise


def quoted(text: object) -> str:
    """A user's text, fit for a one-line message."""
    shown = str(text)
    return repr(shown if len(shown) <= 40 else shown[:39] + "…")


def listed(items: Sequence[Any] | Array, most: int = 6, show: Callable[[Any], str] = quoted) -> str:
    return ", ".join(map(show, items[:most])) + (", …" if len(items) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
