"""From rows, labels and settings to a `Model`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np
from numpy.typing import ArrayLike

from svmviz.model.basis import Basis
from svmviz.model.exact import CERTIFIED, Program, Start, multipliers, solve
from svmviz.model.fitted import Model
from svmviz.model.losses import objective
from svmviz.model.record import train_by_descent
from svmviz.model.settings import Settings

TIME_LIMIT = 60.0  # seconds

Clock = Callable[[], float]


def train(
    X: ArrayLike,
    y: ArrayLike,
    settings: Settings,
    *,
    sample_weight: ArrayLike | None = None,
    warm: Model | None = None,
    time_limit: float = TIME_LIMIT,
    clock: Clock = perf_counter,
) -> Model:
    """Train on X: floats (rows, features), dense or sparse, or one string a row.

    A row of weight 2 counts as two rows. `warm` is any earlier model, and can only save time.
    Once `clock` has advanced by `time_limit`, the best model so far comes back with `converged`
    False. Bad input raises UserError.
    """
    deadline = clock() + time_limit
    basis = Basis(X, y, settings, sample_weight)
    if settings.trainer == "descent":
        return train_by_descent(basis, deadline, clock)
    return _train_exactly(basis, basis.settings, warm, deadline, clock)


def train_along(
    X: ArrayLike,
    y: ArrayLike,
    settings: Settings,
    Cs: Sequence[float],
    *,
    sample_weight: ArrayLike | None = None,
    time_limit: float = TIME_LIMIT,
    clock: Clock = perf_counter,
) -> list[Model]:
    """The exact model at each C, sharing the kernel. `time_limit` is for each model."""
    basis = Basis(X, y, replace(settings, trainer="exact"), sample_weight)
    models: dict[float, Model] = {}
    last = None
    for C in sorted(Cs):
        at_C = replace(basis.settings, C=float(C))
        unchanged = last and _at_larger_C(last, at_C)
        last = unchanged or _train_exactly(basis, at_C, last, clock() + time_limit, clock)
        models[C] = last
    return [models[C] for C in Cs]


def _train_exactly(
    basis: Basis, settings: Settings, warm: Model | None, deadline: float, clock: Clock
) -> Model:
    """Solve with λ = δ = 1 at the equivalent C, then scale the answer by δ."""
    rows, unit, logistic = basis.total_weight, _unit(settings), settings.loss == "logistic"
    c = settings.equivalent_C(rows)
    programs = [
        Program.for_classes(basis.space, y, basis.weigh(c), logistic=logistic) for y in basis.Y
    ]
    starts = _starts(basis, warm, programs, settings)
    solutions, timed_out = solve(programs, starts, lambda: clock() > deadline)
    w = unit * np.array([solution.w for solution in solutions])
    b = unit * np.array([solution.b for solution in solutions])
    scores = unit * np.array([solution.scores for solution in solutions]) + b[:, None]
    norms = unit * np.sqrt([solution.square for solution in solutions])
    losses = unit / c * sum(solution.loss for solution in solutions)
    gap = sum(s.gap * s.value for s in solutions) / sum(s.value for s in solutions)
    alpha = np.array([multipliers(basis.space, solution.beta) for solution in solutions])
    parameters, intercepts, centre_rows = basis.export(w, b)
    return basis.model(
        settings,
        centre_rows,
        parameters=parameters,
        intercepts=intercepts,
        norms=norms,
        train_scores=scores.T,
        loss_sum=losses,
        objective=float(objective(np.array(losses), norms, rows, settings)),
        alpha=None if logistic else alpha * settings.lam * unit,
        gap=gap,
        converged=gap <= CERTIFIED and not timed_out,
        timed_out=timed_out,
    )


def _unit(settings: Settings) -> float:
    return settings.delta if settings.loss == "hinge" else 1.0


def _starts(
    basis: Basis, warm: Model | None, programs: list[Program], settings: Settings
) -> list[Start] | None:
    """One for each class, from `warm` if it is an optimum of the same kind of problem."""
    if warm is None or warm.gap is None or warm.train_scores.shape != basis.Y.T.shape:
        return None
    old, rows = warm.settings, basis.total_weight
    if (old.kernel, old.loss) != (settings.kernel, settings.loss):
        return None
    if old.is_hard or settings.is_hard:  # an infinite box has no end to carry a row to
        return None
    f, old_c = warm.train_scores.T / _unit(old), old.equivalent_C(rows)
    if warm.alpha is None:
        alpha = np.abs([p.logistic_beta(row) for p, row in zip(programs, f, strict=True)])
        alpha *= old_c / settings.equivalent_C(rows)
    else:
        alpha = warm.alpha / old.loss_weight(rows) * old_c
    w = basis.restore(warm, _unit(old) * alpha * basis.Y)
    if w is None:
        return None
    # A row at the end of its box most likely stays there as the box changes.
    width = programs[0].width
    at_bound = alpha >= basis.weigh(old_c * (1 - 1e-12))
    beta = basis.Y * np.where(at_bound, width, np.minimum(alpha, width))
    return [Start(*parts) for parts in zip(w / _unit(old), beta, f, strict=True)]


def _at_larger_C(model: Model, settings: Settings) -> Model | None:
    """The same model, if it leaves no slack: then a higher price on slack changes nothing."""
    if model.loss_sum > 0 or not model.converged or model.alpha is None:
        return None
    return replace(model, settings=settings)
