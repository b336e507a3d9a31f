"""Bias and variance in regression: error = noise + bias² + variance.

Many models, each trained on its own sample, predict every judged row. Bias is how far their mean
lies from the truth, and variance is how far they lie from their mean.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from svmviz.analysis.bias_variance.common import (
    JUDGED_ROWS,
    NONE_LEFT_OUT,
    if_trainable,
    slider_jobs,
)
from svmviz.analysis.validation import Examples, Runner
from svmviz.chance import stream
from svmviz.data.dataset import Array, DataError, Matrix
from svmviz.data.generators import NoisyFunction
from svmviz.display import Pictured
from svmviz.model.fitted import scores_of
from svmviz.model.settings import Settings

FRESH_ROWS = 400  # that judge the models; no noise blurs them, so few are enough


@dataclass(frozen=True)
class SquaredTerms(Pictured):
    """Mean squares, in the label's units squared."""

    bias_squared: float  # it includes the noise where `noise` is None
    variance: float
    noise: float | None

    @property
    def error(self) -> float:
        """Of a single model on new rows, on average."""
        return (self.noise or 0) + self.bias_squared + self.variance


@dataclass(frozen=True)
class SquaredError(SquaredTerms):
    """What resampling measured at one setting."""

    train_error: float
    converged: bool


SquaredCurves = dict[str, dict[float, SquaredError]]  # by the slider that moves, then by its value


@dataclass(frozen=True, eq=False)
class Resampling:
    """Fresh draws from `truth`, or else bootstrap samples judged on the rows that they left out."""

    examples: Examples
    rounds: int
    seed: int = 0
    truth: NoisyFunction | None = None
    noise: float = 0.0
    row_weight: float = 1  # how many of the user's rows each stands for, so that C acts alike

    @property
    def rows(self) -> int:
        return len(self.examples.y)

    @cached_property
    def _judged_rows(self) -> Array:
        return self.examples.sampled_rows(JUDGED_ROWS, self.seed)

    def judged(self) -> tuple[Matrix, Array]:
        """Rows, with the true function's values if those are known, and else their labels."""
        if self.truth:
            X = self.truth.draw([FRESH_ROWS], 0, stream("judged rows", self.seed))[0]
            return X, self.truth.function(X)
        return self.examples.X[self._judged_rows], self.examples.y[self._judged_rows]

    def sample(self, number: int, size: int | None = None) -> tuple[Examples, Array]:
        """One round's rows, and which of the judged rows are not among them."""
        size = size or self.rows
        if self.truth:
            X, y = self.truth.draw([size], self.noise, stream("fresh draws", self.seed, number))
            examples, unseen = Examples(X, y, self.examples.recipe), np.ones(FRESH_ROWS, bool)
        else:
            drawn = stream("bootstrap", self.seed, number).integers(self.rows, size=size)
            examples, unseen = self.examples.take(drawn), ~np.isin(self._judged_rows, drawn)
        weight = self.row_weight * self.rows / size
        return examples if weight == 1 else examples.weighted(weight), unseen


def squared_terms(predictions: Array, truth: Array, counted: Array) -> tuple[float, float]:
    """Bias² and variance of `predictions` (rounds, rows), of which only the `counted` count."""
    judged = counted.any(axis=0)
    if not judged.any():
        raise DataError(NONE_LEFT_OUT)
    predictions, counted = predictions[:, judged], counted[:, judged]
    means, variances = (
        predictions.mean(axis=0, where=counted),
        predictions.var(axis=0, where=counted),
    )
    return float(np.mean((means - truth[judged]) ** 2)), float(variances.mean())


def measure_squared_errors(
    resampling: Resampling, settings: Settings, Cs: Sequence[float]
) -> list[SquaredError]:
    """At each C."""
    (X, truth), predictions, unseen, records = resampling.judged(), [], [], []
    for number in range(resampling.rounds):
        examples, is_unseen = resampling.sample(number)
        preparation, models = examples.fit(settings, Cs)
        predictions.append(scores_of(models, preparation.apply(X))[..., 0])
        unseen.append(is_unseen)
        records.append(
            [(np.mean((m.train_scores[:, 0] - examples.y) ** 2), m.converged) for m in models]
        )
    noise = resampling.truth.noise_variance(resampling.noise) if resampling.truth else None
    at_each_C = zip(np.stack(predictions, axis=1), np.mean(records, axis=0).tolist(), strict=True)
    return [
        SquaredError(*squared_terms(found, truth, np.array(unseen)), noise, train, done == 1)
        for found, (train, done) in at_each_C
    ]


def measure_squared_curves(
    resampling: Resampling, settings: Settings, values: Mapping[str, Sequence[float]], run: Runner
) -> tuple[SquaredCurves, int, int]:
    """As far as `run` has results; and how many of how many jobs are done."""
    plan = slider_jobs(settings, values)
    jobs = [(resampling, replace(settings, C=1, **changes), Cs) for _, changes, Cs in plan]
    found = list(run(if_trainable, [(measure_squared_errors, *job) for job in jobs]))
    curves: SquaredCurves = {name: {} for name in values}
    for (name, changes, Cs), at_each_C in zip(plan, found, strict=True):
        points = zip(Cs, at_each_C or (), strict=False)
        curves[name] |= {changes.get(name, C): errors for C, errors in points}
    return curves, len(found) - found.count(None), len(found)


def round_curve(examples: Examples, settings: Settings, xs: Array, **options: Any) -> Array:
    """One round's prediction along its one feature."""
    preparation, (model,) = examples.fit(settings, [settings.C], **options)
    return model.predict(preparation.apply(xs[:, None]))
