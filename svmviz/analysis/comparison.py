"""Two models side by side: what each costs, and whether one is really better."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from svmviz.analysis.validation import Array, cross_validate
from svmviz.data.scaling import Scaler, resolve
from svmviz.model.settings import Settings
from svmviz.model.train import train

TIMED_ROWS = 1000
CONFIDENCE = 0.95
# Five rows can all fall one way by chance (2 × ½⁵ > 5%), however steady the folds look.
FEWEST_DECISIVE_ROWS = 6

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Measurement:
    folds: Array  # the accuracy on each
    support_vectors: int | None  # None under logistic loss, which has none
    training_seconds: float  # from cold, on all the rows
    prediction_seconds: float  # for TIMED_ROWS rows

    @property
    def accuracy(self) -> float:
        return float(self.folds.mean())

    @property
    def spread(self) -> float:
        return float(self.folds.std())


def measure(
    settings: Settings, X: Array, y: Array, cv: Any = 5, scale: str = "none"
) -> Measurement:
    """One column of the table. Give both models the same `cv`, so that their folds pair up."""
    accuracies = cross_validate(settings, X, y, cv, scale)
    Z = Scaler.fit(X, resolve(scale, X, settings.kernel)).apply(X)
    model, training = _timed(lambda: train(Z, y, replace(settings, trainer="exact")))
    rows = Z[np.arange(TIMED_ROWS) % len(Z)]
    _, predicting = _timed(lambda: model.predict(rows))
    support_vectors = len(model.support) if settings.loss == "hinge" else None
    return Measurement(accuracies, support_vectors, training, predicting)


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """Quick work is run up to five times and its best time kept, as one run is mostly noise."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.05:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def margin_of_error(folds_a: Array, folds_b: Array, rows: int) -> float:
    """How far two mean accuracies on the same folds of `rows` rows may differ by chance.

    A paired t-test with the correction of Nadeau and Bengio, "Inference for the Generalization
    Error" (2003): folds share training rows, so they vary less than independent trials would.
    """
    from scipy.special import stdtrit

    differences = np.subtract(folds_a, folds_b)
    count = len(differences)
    if count < 2:
        return np.inf
    variance = differences.var(ddof=1) * (1 / count + 1 / (count - 1))
    by_folds = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variance)
    return float(max(by_folds, (FEWEST_DECISIVE_ROWS - 0.5) / rows))


def verdict(name_a: str, folds_a: Array, name_b: str, folds_b: Array, rows: int) -> str:
    """Which model is better, given each one's accuracy on the same folds of `rows` rows."""
    if np.mean(folds_b) > np.mean(folds_a):
        return verdict(name_b, folds_b, name_a, folds_a, rows)
    high, low = float(np.mean(folds_a)), float(np.mean(folds_b))
    if high - low > margin_of_error(folds_a, folds_b, rows):
        return (
            f"{name_a} is better than {name_b}: {high:.1%} against {low:.1%} in cross-validation, "
            "a gap larger than the noise."
        )
    return (
        f"It is too close to call: {name_a} scores {high:.1%} and {name_b} {low:.1%} in "
        "cross-validation, which is within the noise."
    )
