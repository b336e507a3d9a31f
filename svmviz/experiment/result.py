"""Training on a problem, and what there is to say about the outcome."""

import time
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmviz.experiment.problem import Array, Problem
from svmviz.model.fitted import Model, decide
from svmviz.model.settings import Settings
from svmviz.model.train import train

FULL_TIME_LIMIT = 60.0  # seconds


@dataclass(frozen=True, eq=False)
class Fit:
    """The costly part of a result. It holds no rows, so it is cheap to cache and to send."""

    model: Model
    optimum: Model  # the model itself, unless descent is being held against the exact trainer
    rows: Array  # those trained on
    scores: Array  # (all rows, k)
    accuracy_path: Array | None  # (records, 2): train and held-out, along a descent
    seconds: float

    @property
    def timed_out(self) -> bool:
        return self.model.timed_out or self.optimum.timed_out


def fit(
    problem: Problem,
    settings: Settings,
    time_limit: float = FULL_TIME_LIMIT,
    warm: Model | None = None,
    rows: Array | None = None,
) -> Fit:
    start = time.perf_counter()
    rows = np.flatnonzero(problem.is_train) if rows is None else rows
    Z, y = problem.Z[rows], problem.y[rows]
    exact = replace(settings, trainer="exact")
    if settings.trainer == "descent":
        model = train(Z, y, settings, time_limit=time_limit / 2)
        remaining = max(time_limit - (time.perf_counter() - start), time_limit / 2)
        optimum = train(Z, y, exact, warm=warm, time_limit=remaining)
    else:
        model = optimum = train(Z, y, exact, warm=warm, time_limit=time_limit)
    scores = np.empty((len(problem.y), model.train_scores.shape[1]))
    scores[rows] = model.train_scores
    others = np.ones(len(scores), dtype=bool)
    others[rows] = False
    if others.any():
        scores[others] = model.scores(problem.Z[others])
    path = _accuracy_path(problem, model, y) if model.run else None
    return Fit(model, optimum, rows, scores, path, time.perf_counter() - start)


def _accuracy_path(problem: Problem, model: Model, y_train: Array) -> Array:
    assert model.run
    path = np.full((len(model.run.steps), 2), np.nan)
    path[:, 0] = (model.classes[decide(model.run.train_scores)] == y_train).mean(axis=1)
    held_out = ~problem.is_train
    if held_out.any():
        predicted = model.classes[model.predictions_over_time(problem.Z[held_out])]
        path[:, 1] = (predicted == problem.y[held_out]).mean(axis=1)
    return path


@dataclass(frozen=True, eq=False)
class Result:
    problem: Problem
    settings: Settings
    fit: Fit
    provisional: str = ""  # why this is not yet the final answer
    focus: int = 0  # the class whose margins are shown, when there are more than two
    record: int | None = None  # a moment of the descent, or None for its end

    @cached_property
    def model(self) -> Model:
        return self.fit.model if self.record is None else self.fit.model.at(self.record)

    @cached_property
    def scores(self) -> Array:
        return self.fit.scores if self.record is None else self.model.scores(self.problem.Z)

    def at(self, record: int) -> "Result":
        """A moment of the descent. Only the drawn rows are scored, to keep a replay moving."""
        problem, fitted = self.problem.thinned, self.fit
        if problem is not self.problem:
            place = np.full(len(self.problem.y), -1)
            place[self.problem.drawn] = np.arange(len(problem.y))
            fitted = replace(fitted, rows=place[fitted.rows], scores=fitted.scores[place >= 0])
        return replace(self, problem=problem, fit=fitted, record=record)

    @cached_property
    def predicted(self) -> Array:
        return self.model.classes[decide(self.scores)]

    @property
    def is_binary(self) -> bool:
        return len(self.model.classes) == 2

    @property
    def has_margin(self) -> bool:
        return self.settings.loss == "hinge"

    @property
    def column(self) -> int:
        """Which of the model's score columns is on show."""
        found = np.flatnonzero(self.model.classes == self.focus)
        return int(found[0]) if len(found) and not self.is_binary else 0

    @property
    def positive(self) -> int:
        """The class for which the score on show is positive."""
        return int(self.model.classes[1 if self.is_binary else self.column])

    @property
    def f(self) -> Array:
        return self.scores[:, self.column]

    @property
    def margins(self) -> Array:
        """y·f of every row."""
        return np.where(self.problem.y == self.positive, self.f, -self.f)

    @cached_property
    def alpha(self) -> Array:
        """Every row's α at the optimum, for the score on show; 0 outside training."""
        alpha = np.zeros(len(self.problem.y))
        if self.fit.optimum.alpha is not None:
            present = self.fit.rows >= 0
            alpha[self.fit.rows[present]] = self.fit.optimum.alpha[self.column, present]
        return alpha

    def accuracy(self, *, train: bool) -> float | None:
        if self.record is not None and self.fit.accuracy_path is not None:
            share = self.fit.accuracy_path[self.record, 0 if train else 1]
            return None if np.isnan(share) else float(share)
        right = (self.predicted == self.problem.y)[self.problem.is_train == train]
        return float(right.mean()) if len(right) else None

    def confusion(self, *, train: bool) -> Array:
        """Counts by true class (rows) and predicted class (columns)."""
        rows, count = self.problem.is_train == train, len(self.problem.classes)
        cells = self.problem.y[rows] * count + self.predicted[rows]
        return np.bincount(cells, minlength=count**2).reshape(count, count)

    @property
    def margin_width(self) -> float:
        norm = float(self.model.norms[self.column])
        return 2 * self.settings.delta / norm if norm > 0 else np.inf

    @property
    def hyperplanes(self) -> tuple[Array, Array] | None:
        """A linear model's w and b for each score, in the user's own units."""
        if self.model.weights is None:
            return None
        weights = self.model.weights / self.problem.scaler.scale
        return weights, self.model.intercepts - weights @ self.problem.scaler.offset

    @property
    def excess(self) -> float:
        """How far J is above the optimum, as a share of it."""
        return max(0.0, self.model.objective / self.fit.optimum.objective - 1)
