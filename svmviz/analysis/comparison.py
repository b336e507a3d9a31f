"""Two models side by side: what each costs, and whether one is really better."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from svmviz.analysis.validation import Array, folds, score_folds
from svmviz.data.scaling import Scaler, resolve
from svmviz.model.settings import Settings
from svmviz.model.train import train

TIMED_ROWS = 1000
SIGNIFICANCE = 0.05

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Measurement:
    folds: Array  # the accuracy on each
    hits: Array  # for each held-out row, whether it was got right
    converged: bool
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
    method = resolve(scale, X, settings.kernel)
    scored = score_folds(settings, [settings.C], X, y, folds(y, cv, X=X), method)
    Z = Scaler.fit(X, method).apply(X)
    model, training = _timed(lambda: train(Z, y, replace(settings, trainer="exact")))
    rows = Z[np.arange(TIMED_ROWS) % len(Z)]
    _, predicting = _timed(lambda: model.predict(rows))
    support_vectors = len(model.support) if settings.loss == "hinge" else None
    hits, converged = np.hstack(scored.hits)[0], bool(scored.converged[0])
    return Measurement(
        scored.accuracies[:, 0], hits, converged, support_vectors, training, predicting
    )


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """Quick work is run up to five times and its best time kept, as one run is mostly noise."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.05:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def is_better(one: Measurement, other: Measurement) -> bool:
    """McNemar's exact test: of the rows that only one model gets right, does `one` get more than
    a fair coin would? Five folds are too few for a test on their accuracies to see even a gulf.
    """
    from scipy.special import bdtr

    wins, losses = int((one.hits & ~other.hits).sum()), int((other.hits & ~one.hits).sum())
    return wins > losses and bool(2 * bdtr(losses, wins + losses, 0.5) < SIGNIFICANCE)


def verdict(name_a: str, a: Measurement, name_b: str, b: Measurement) -> str:
    """Which model is better, given their measurements on the same folds."""
    if b.accuracy > a.accuracy:
        return verdict(name_b, b, name_a, a)
    if is_better(a, b):
        sentence = (
            f"{name_a} is better than {name_b}: {a.accuracy:.1%} against {b.accuracy:.1%} in "
            "cross-validation, a gap larger than the noise."
        )
    else:
        sentence = (
            f"It is too close to call: {name_a} scores {a.accuracy:.1%} and {name_b} "
            f"{b.accuracy:.1%} in cross-validation, which is within the noise."
        )
    if a.converged and b.converged:
        return sentence
    return f"{sentence} Some folds did not converge, so lower C before you trust it."
