"""Bias, variance and error against σ, C and the number of rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from svmviz.analysis.decomposition import Decomposition, decompose
from svmviz.analysis.resampling import JUDGED_ROWS, Draws, Rounds, Source, fit_rounds
from svmviz.model.settings import Settings

CURVE_CS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)
CURVE_SIGMAS = (0.01, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10, 30)


@dataclass(frozen=True)
class Point:
    """What resampling measured at one setting: a point of each curve."""

    terms: Decomposition
    train_error: float
    guessing_error: float  # of always naming the commonest class
    converged: bool  # False if any model was not certified optimal

    @property
    def validation_error(self) -> float:
        return self.terms.error


def summarise(source: Source, rounds: Rounds) -> Point:
    _, y, bayes = source.evaluation()
    return Point(
        terms=decompose(rounds.predictions, y, bayes, rounds.unseen),
        train_error=float(rounds.train_errors.mean()),
        guessing_error=1 - max(source.counts) / sum(source.counts),
        converged=bool(rounds.converged.all()),
    )


def curve_point(
    source: Source, settings: Settings, rounds: int, scale: str = "none", size: int | None = None
) -> Point:
    """One point of the curve against σ; with `size` rows a model, one of the learning curve."""
    return summarise(source, fit_rounds(source, settings, [settings.C], rounds, scale, size)[0])


def curve_along_C(
    source: Source, settings: Settings, Cs: Sequence[float], rounds: int, scale: str = "none"
) -> list[Point]:
    fitted = fit_rounds(source, settings, Cs, rounds, scale)
    return [summarise(source, at_one_C) for at_one_C in fitted]


def learning_sizes(source: Source) -> list[int]:
    """Row counts for the learning curve, halving from the source's own. Draws can go beyond it."""
    rows = sum(source.counts)
    most = max(rows, JUDGED_ROWS) if isinstance(source, Draws) else rows
    sizes = (round(rows * 2.0**power) for power in range(-6, 3))
    return [size for size in sizes if size == rows or 2 * len(source.counts) <= size <= most]
