"""A file's columns, before any of them is given a role."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

NO_ROWS = "The file has no data rows. Export the table again."


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, text, or both when numbers were recognised in text."""

    missing: NDArray[np.bool_]
    numbers: NDArray[np.float64] | None = None  # NaN at a gap, and at a stray word
    words: Sequence[str] = ()  # the distinct cells
    codes: NDArray[Any] | None = None  # each row's place in `words`
    boolean: bool = False  # 0 and 1 as a feature, its own words as a label
    doubt: str = ""  # why the numbers cannot be trusted

    @classmethod
    def of_numbers(cls, values: NDArray[Any]) -> "Column":
        numbers = np.asarray(values, dtype=np.float64)
        return cls(np.isnan(numbers), numbers)

    def cell(self, row: int) -> str:
        if self.codes is not None:
            return self.words[self.codes[row]]
        return "" if self.numbers is None or self.missing[row] else f"{self.numbers[row]:.15g}"

    @cached_property
    def distinct(self) -> NDArray[Any]:
        """The different numbers, or else the different codes, gaps aside."""
        if self.numbers is not None:
            return np.unique(self.numbers[np.isfinite(self.numbers)])
        return np.flatnonzero(np.bincount(np.asarray(self.codes)[~self.missing]))

    @property
    def whole(self) -> bool:
        return self.numbers is not None and not (self.numbers > np.floor(self.numbers)).any()


@dataclass(frozen=True, eq=False, kw_only=True)
class Sheet:
    format: str
    names: Sequence[str]
    columns: Sequence[Column]
    lines: NDArray[Any]  # each row's line in the file, from 1
    header: bool = False
    encoding: str | None = None
    label: int | None = None  # where the format itself says which column it is
    validation_rows: int = 0  # how many of the last rows are the file's own validation set
    notes: tuple[str, ...] = ()

    def place(self, row: int) -> str:
        return f"{'Row' if self.encoding is None else 'Line'} {self.lines[row]}"


def unique_names(cells: Iterable[str]) -> list[str]:
    """Name the unnamed columns, and number the repeats."""
    names: dict[str, str] = {}
    for place, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {place}"
        while name.casefold() in names:
            name = f"{name} ({place})"
        names[name.casefold()] = name
    return list(names.values())


def quoted(text: object) -> str:
    """A user's text, fit for a one-line message."""
    shown = str(text)
    return repr(shown if len(shown) <= 40 else shown[:39] + "…")


def listed(items: Sequence[Any] | NDArray[Any], most: int = 6) -> str:
    return ", ".join(map(quoted, items[:most])) + (", …" if len(items) > most else "")
