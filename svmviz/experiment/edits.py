"""Points drawn, moved and erased by hand, kept apart from the data that they change."""

import math
from dataclasses import dataclass, replace
from typing import Self

from svmviz.data.dataset import DataError
from svmviz.data.limits import MAX_CLASSES

MAX_EDITS = 500  # they all travel in the address
MAX_COORDINATE = 1e100  # its square must not overflow


@dataclass(frozen=True)
class Edits:
    """A point's id is its row in the data, or −1, −2… for the points added."""

    added: tuple[tuple[float, float, int], ...] = ()  # x, y, class
    moved: tuple[tuple[int, float, float], ...] = ()  # row, x, y
    erased: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if len(self) > MAX_EDITS:
            raise DataError(f"At most {MAX_EDITS} points can be drawn, moved or erased.")
        if any(not 0 <= label < MAX_CLASSES for *_, label in self.added):
            raise DataError(f"A drawn point's class must be one of the first {MAX_CLASSES}.")
        places = [point[:2] for point in self.added] + [point[1:] for point in self.moved]
        if not all(math.fabs(value) < MAX_COORDINATE for place in places for value in place):
            raise DataError("A drawn point lies too far away.")

    def __len__(self) -> int:
        return len(self.added) + len(self.moved) + len(self.erased)

    def add(self, x: float, y: float, label: int) -> Self:
        return replace(self, added=(*self.added, (x, y, label)))

    def move(self, point: int, x: float, y: float) -> Self:
        if point >= 0:
            return replace(self, moved=(*self._moved_except(point), (point, x, y)))
        added = list(self.added)
        added[~point] = (x, y, added[~point][2])
        return replace(self, added=tuple(added))

    def erase(self, point: int) -> Self:
        if point >= 0:
            return replace(self, moved=self._moved_except(point), erased=(*self.erased, point))
        return replace(self, added=self.added[:~point] + self.added[~point + 1 :])

    def _moved_except(self, row: int) -> tuple[tuple[int, float, float], ...]:
        return tuple(move for move in self.moved if move[0] != row)
