"""One measured comparison, and how it is timed and printed."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from svmviz.experiment import formatting

LONG_RUN = 0.3  # seconds

duration = partial(formatting.duration, digits=3)


@dataclass(frozen=True)
class Row:
    COLUMNS = ("Task", "svmviz", "Peer", "Its time", "Ratio", "Target", "Note")

    task: str
    peer: str
    ours: float  # seconds
    theirs: float
    target: float | None = None  # the least ratio that counts as met
    note: str = ""

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        target = "" if self.target is None else f"{self.target:.2g}×"
        if self.target is not None and ratio < self.target:
            target += " **missed**"
        times = (duration(self.ours), self.peer, duration(self.theirs))
        shown = f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.2f}×"
        return f"| {' | '.join((self.task, *times, shown, target, self.note))} |"


@dataclass(frozen=True)
class Reading:
    """A figure with no peer to hold it against."""

    COLUMNS = ("Measure", "svmviz", "Target")

    task: str
    value: str
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        return f"| {self.task} | {self.value} | {self.target}{'' if self.met else ' **missed**'} |"


def fastest(work: Callable[[], object], budget: float = 1.0) -> float:
    """The best wall time of as many runs as fit in `budget` seconds.

    Single runs can vary by a factor of two, so there are three unless one takes over `LONG_RUN`.
    """
    deadline = time.perf_counter() + budget
    times: list[float] = []
    while (
        not times
        or time.perf_counter() + min(times) < deadline
        or (len(times) < 3 and min(times) < LONG_RUN)
    ):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
