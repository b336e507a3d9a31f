"""Training on a problem, and the outcome as the screen, the exports and the report describe it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmviz.analysis.clusters import Pieces, pieces_of
from svmviz.data.dataset import Array
from svmviz.experiment.definition import View
from svmviz.experiment.problem import Problem
from svmviz.model.fitted import Model
from svmviz.model.inputs import row_weights
from svmviz.model.settings import Settings
from svmviz.model.shortfall import excess_over
from svmviz.model.tasks import DESCENT_SETTINGS
from svmviz.model.train import TIME_LIMIT, train


@dataclass(frozen=True, eq=False)
class Fit:
    """The costly part of a result: what one trainer made of a problem."""

    model: Model
    rows: Array  # those trained on
    scores: Array  # (all rows, k)
    score_path: Array | None  # (records, 2): the task's score, train and held-out, along a descent
    seconds: float

    @property
    def timed_out(self) -> bool:
        return self.model.timed_out


def for_trainer(settings: Settings, trainer: str) -> Settings:
    """The optimum does not depend on descent's settings, so it is not trained again for them."""
    unused = DESCENT_SETTINGS if trainer == "exact" else ()
    return replace(settings, trainer=trainer, **{name: getattr(Settings, name) for name in unused})


def fit(
    problem: Problem,
    settings: Settings,
    rows: Array | None = None,
    *,
    time_limit: float = TIME_LIMIT,
    warm: Model | None = None,
    clock: Callable[[], float] = time.perf_counter,
) -> Fit:
    start = clock()
    rows = np.flatnonzero(problem.is_train) if rows is None else rows
    y, weights = problem.y[rows], None if problem.weights is None else problem.weights[rows]
    model = train(
        problem.Z[rows],
        y,
        problem.posed(settings),
        sample_weight=weights,
        warm=warm,
        time_limit=time_limit,
        clock=clock,
    )
    scores = np.empty((len(problem.y), model.train_scores.shape[1]))
    scores[rows] = model.train_scores
    others = np.ones(len(scores), dtype=bool)
    others[rows] = False
    if others.any():
        scores[others] = model.scores(problem.Z[others])
    path = _score_path(problem, model, y) if model.run else None
    return Fit(model, rows, scores, path, clock() - start)


def _score_path(problem: Problem, model: Model, y_train: Array) -> Array:
    assert model.run
    path = np.full((len(model.run.steps), 2), np.nan)
    task = problem.task_entry
    path[:, 0] = task.score(y_train, model.predictions(model.run.train_scores))
    held_out = ~problem.is_train
    if held_out.any():
        found = model.predictions_over_time(problem.Z[held_out])
        predicted = model.classes[found] if task.has_classes else found
        path[:, 1] = task.score(problem.y[held_out], predicted)
    return path


def run(problem: Problem, settings: Settings, view: View | None = None) -> "Result":
    """The model that the Lab has in front. A descent has the optimum beside it."""
    settings, view = problem.resolved(settings), view or View()
    optimum = fit(problem, for_trainer(settings, "exact"))
    if settings.trainer == "exact":
        return Result(problem, settings, optimum, focus=view.focus)
    result = Result(problem, settings, fit(problem, settings), optimum, focus=view.focus)
    return result.at_step(view.replay)


@dataclass(frozen=True, eq=False)
class Result:
    """Every property describes the model in front: that of `fit`, at `record`."""

    problem: Problem
    settings: Settings
    fit: Fit  # by the trainer that the settings name
    beside: Fit | None = None  # by the other trainer
    provisional: str = ""  # why this is not yet the final answer
    focus: int = 0  # the class whose margins are shown, when there are more than two
    record: int | None = None  # a moment of the descent, or None for its end

    @property
    def is_descent(self) -> bool:
        return self.settings.trainer == "descent"

    @property
    def optimum(self) -> Fit | None:
        return self.beside if self.is_descent else self.fit

    @property
    def descent(self) -> Fit | None:
        return self.fit if self.is_descent else self.beside

    @cached_property
    def model(self) -> Model:
        return self.fit.model if self.record is None else self.fit.model.at(self.record)

    @cached_property
    def scores(self) -> Array:
        return self.fit.scores if self.record is None else self.model.scores(self.problem.Z)

    @property
    def step(self) -> int | None:
        """How many steps of descent the model in front has taken."""
        run = self.fit.model.run
        return int(run.steps[-1 if self.record is None else self.record]) if run else None

    def at_step(self, step: int | None) -> "Result":
        """The last recorded moment of the descent up to `step`."""
        run = self.fit.model.run
        if step is None or not run or step >= run.steps[-1]:
            return replace(self, record=None)
        return replace(self, record=run.record_at(step))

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
        return self.model.predictions(self.scores)

    @property
    def is_binary(self) -> bool:
        """Whether there is a single score, as there also is without classes."""
        return len(self.model.intercepts) == 1

    @property
    def has_margin(self) -> bool:
        return self.settings.has_margin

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
    def alpha(self) -> Array | None:
        """Every row's α for the score on show; 0 outside training. Only the exact hinge has it."""
        return None if self.model.alpha is None else self.by_row(self.model.alpha[self.column])

    @cached_property
    def is_support(self) -> Array:
        """The rows that the picture rings, for the score on show."""
        return self.by_row(self.model.is_support[self.column])

    @cached_property
    def pieces(self) -> Pieces | None:
        """Of the region that a search for outliers finds in a plane."""
        problem = self.problem
        if problem.task_entry.has_labels or not problem.is_plane:
            return None
        return pieces_of(self.model, problem.scaler, problem.points[problem.is_train])

    def by_row(self, values: Array) -> Array:
        """A value for each row trained on, spread over all the problem's rows."""
        spread, present = np.zeros(len(self.problem.y), values.dtype), self.fit.rows >= 0
        spread[self.fit.rows[present]] = values[present]
        return spread

    def accuracy(self, *, train: bool) -> float | None:
        return self.score(train=train) if self.problem.task_entry.has_classes else None

    def score(self, *, train: bool) -> float | None:
        """The task's own: the accuracy, R², or the share of outliers. None on no rows."""
        if self.record is not None and self.fit.score_path is not None:
            share = self.fit.score_path[self.record, 0 if train else 1]
            return None if np.isnan(share) else float(share)
        problem, rows = self.problem, self.problem.is_train == train
        if not rows.any():
            return None
        return float(problem.task_entry.score(problem.y[rows], self.predicted[rows]))

    @property
    def total_weight(self) -> float:
        """m, in which a training row counts as often as its weight says."""
        problem = self.problem
        weights = row_weights(problem.y[problem.is_train], self.settings, problem.training_weights)
        return len(self.fit.rows) if weights is None else float(weights.sum())

    @property
    def margin_width(self) -> float:
        norm = float(self.model.norms[self.column])
        return 2 * self.settings.delta / norm if norm > 0 else np.inf

    @property
    def hyperplanes(self) -> tuple[Array, Array] | None:
        """A linear model's w and b for each score, in the user's own units."""
        if self.model.weights is None:
            return None
        return self.problem.preparation.in_data_units(self.model.weights, self.model.intercepts)

    @property
    def excess(self) -> float | None:
        """How far J is above the optimum, as a share of it. None until the optimum is known."""
        return excess(self.model, self.optimum.model) if self.optimum else None


def excess(model: Model, optimum: Model) -> float:
    return excess_over(model.objective, optimum.objective)
