"""The slowest frame at the corners of the sliders, on every built-in set."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import product

from benchmarks.report import Reading, duration
from svmviz.app.pages import PAGES
from svmviz.app.screen import Screen
from svmviz.app.state import State
from svmviz.app.visit import Visit
from svmviz.app.work import Host
from svmviz.data.builtin import BUILT_IN
from svmviz.experiment.definition import DataChoice, Experiment
from svmviz.model.kernels import KERNELS
from svmviz.model.settings import Settings
from tests.app.screens import ByHand

LIMIT = 0.25
SOFTEST, HARDEST = {"C": 0.01, "lam": 100, "delta": 10}, {"C": 10_000, "lam": 0.001, "delta": 0.1}
CORNERS = [
    balance | {"sigma": sigma, "learning_rate": rate, "degree": degree, "loss": loss}
    for balance, (sigma, rate, degree), loss in product(
        (SOFTEST, HARDEST), ((0.01, 1000, 8), (0.5, 0.1, 3), (30, 1e-4, 1)), ("hinge", "logistic")
    )
]


def frames(page: str) -> Iterator[tuple[float, str]]:
    for (source, built_in), kernel in product(BUILT_IN.items(), KERNELS):
        if (source == "dna") != KERNELS[kernel].reads_text:
            continue
        for size in (
            (300, 5000) if built_in.generator and source in ("moons", "dna", "wide") else (300,)
        ):
            data = DataChoice(source, size=size, features=built_in.opening_features)
            visit = Visit(State().open(Experiment(data, Settings(kernel, trainer="descent"))))
            screen = Screen(visit, PAGES[page].build, Host(ByHand()))  # long work never starts
            screen.frame()
            for corner in CORNERS:
                start = time.perf_counter()
                visit.apply(partial(State.set, part="settings", **corner))
                screen.frame()
                where = f"{source}, {size} rows" if size > 300 else source
                yield (
                    time.perf_counter() - start,
                    f"{where}, {kernel}, C = {corner['C']:,g}, σ = {corner['sigma']:g}",
                )


def measure() -> Iterator[Reading]:
    for page in ("lab", "compare", "bias-variance", "map"):
        timed = list(frames(page))
        seconds, where = max(timed)
        task = f"{PAGES[page].title}: slowest of {len(timed)} frames ({where})"
        yield Reading(task, duration(seconds), duration(LIMIT), seconds <= LIMIT)
