"""Two models side by side: what each costs, and whether one is really better."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from svmviz.analysis.training_set import TrainingSet
from svmviz.analysis.validation import Fold, HeldOut, held_out
from svmviz.data.dataset import Array
from svmviz.model.settings import Settings
from svmviz.model.tasks import TASKS
from svmviz.model.train import train

TIMED_ROWS = 1000
SHORTEST_TIMING = 0.005  # seconds. A browser's clock may tick only once a millisecond.
SIGNIFICANCE = 0.05

Outcome = TypeVar("Outcome")


@dataclass(frozen=True, eq=False)
class Measurement:
    held_out: HeldOut
    only_class: int | None  # of the model trained on all the rows, if it gives them all one class
    training_seconds: float  # from cold, on all the rows
    prediction_seconds: float  # for TIMED_ROWS rows


def measure(training: TrainingSet, cuts: Sequence[Fold], settings: Settings) -> Measurement:
    """Give both models the same `cuts`, so that their rows pair up."""
    (found,) = held_out(training, cuts, settings, [settings.C])
    Z = training.prepared()
    model, fitting = timed(lambda: train(Z, training.y, settings, sample_weight=training.weights))
    rows = Z[np.arange(TIMED_ROWS) % Z.shape[0]]
    _, predicting = timed(lambda: model.predict(rows))
    only_class = training.task_entry.only_class(model.predictions(model.scores_in_training(Z)))
    return Measurement(found, only_class, fitting, predicting)


def timed(work: Callable[[], Outcome]) -> tuple[Outcome, float]:
    """Quick work is timed up to five times and its best time kept, as one run is mostly noise."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.05:
        start, runs, elapsed = time.perf_counter(), 0, 0.0
        while elapsed < SHORTEST_TIMING:
            outcome, runs, elapsed = work(), runs + 1, time.perf_counter() - start
        times.append(elapsed / runs)
    return outcome, min(times)


def is_better(one: HeldOut, other: HeldOut, scoring: str) -> bool:
    """Does `one` gain more on the rows where the two differ than a fair coin would give it?

    Five folds are too few for a test on their scores to see even a gulf, so rows are compared.
    """
    entry = TASKS[one.task].scorings[scoring]
    ours, theirs = one.credits(scoring), other.credits(scoring)
    gains = ((ours - theirs) * entry.weights(one.y))[ours != theirs]
    if gains.sum() <= 0:
        return False
    if not entry.judges_order and np.ptp(np.abs(gains)) == 0:  # McNemar's exact test
        return 2 * _at_most(int((gains < 0).sum()), len(gains)) < SIGNIFICANCE
    if entry.by_class:  # its normal approximation allows for the classes' unequal weights
        return _by_chance(gains, np.abs(gains).max(), entry.rows_a_credit) < SIGNIFICANCE
    # A few wild errors drown the others in a sum, and Wilcoxon's signed ranks miss a gain that is
    # large but on a minority of rows. So both are tried, each at half the level.
    signed_ranks = np.sign(gains) * _ranks(np.abs(gains))
    return 2 * min(_by_chance(gains, 0), _by_chance(signed_ranks, 1)) < SIGNIFICANCE


def _by_chance(gains: Array, continuity: float, rows_a_gain: int = 1) -> float:
    """About how often a sum is as far from 0, if a coin gives each gain its sign."""
    z = (gains.sum() - continuity) / (rows_a_gain * math.sqrt(gains @ gains))
    return math.erfc(z / math.sqrt(2))


def _ranks(values: Array) -> Array:
    """From 1 up. Equal values share their mean rank."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2


def _at_most(heads: int, tosses: int) -> float:
    """The chance of so few heads from a fair coin."""
    counts = np.arange(1, heads + 1)
    log_ways = np.append(0, np.log((tosses - counts + 1) / counts).cumsum())
    return float(np.exp(log_ways - tosses * math.log(2)).sum())
