"""From rows, labels and settings to a `Model`."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np
from numpy.typing import ArrayLike

from svmviz.model.basis import Basis
from svmviz.model.certificate import Problem
from svmviz.model.exact import CERTIFIED, multipliers, solve
from svmviz.model.fitted import Model
from svmviz.model.objective import LOSSES, loss_sum, objective
from svmviz.model.record import train_by_descent
from svmviz.model.settings import Settings
from svmviz.model.starts import Start

TIME_LIMIT = 60.0  # seconds


def train(
    X: ArrayLike,
    y: ArrayLike,
    settings: Settings,
    *,
    warm: Model | None = None,
    time_limit: float = TIME_LIMIT,
) -> Model:
    """Train on X: floats (rows, features), or one string a row. Bad input raises UserError.

    `warm` is any earlier model, and can only save time. When `time_limit` seconds run out, the
    best model so far comes back with `converged` False.
    """
    deadline = perf_counter() + time_limit
    basis = Basis(X, y, settings, time_limit)
    if settings.trainer == "descent":
        return train_by_descent(basis, deadline)
    return _train_exactly(basis, basis.settings, warm, deadline)


def train_along(
    X: ArrayLike,
    y: ArrayLike,
    settings: Settings,
    Cs: Sequence[float],
    *,
    time_limit: float = TIME_LIMIT,
) -> list[Model]:
    """The exact model at each C, sharing the kernel. `time_limit` is for each model."""
    settings = replace(settings, trainer="exact")
    basis = Basis(X, y, settings, time_limit, solves=len(Cs))
    models: dict[float, Model] = {}
    last = None
    for C in sorted(Cs):
        at_C = replace(basis.settings, C=float(C))
        unchanged = last and _at_larger_C(last, at_C)
        last = models[C] = unchanged or _train_exactly(
            basis, at_C, last, perf_counter() + time_limit
        )
    return [models[C] for C in Cs]


def remedy(model: Model) -> str | None:
    """Why a model has not converged and what to change, or None if it has."""
    if model.converged:
        return None
    if model.run is not None and model.run.diverged_at is not None:
        return (
            f"Descent diverged at step {model.run.diverged_at:,}: its steps overshoot. "
            "Lower the learning rate, λ or C, or scale the features."
        )
    if model.run is not None:
        return "Descent ran out of time: take fewer steps, or use a smaller batch or fewer rows."
    if model.timed_out:
        return "Not converged in time: lower C, or use fewer rows or the landmarks kernel."
    return "Not converged, because rounding hides the optimum: scale the features, or lower C."


def _train_exactly(basis: Basis, settings: Settings, warm: Model | None, deadline: float) -> Model:
    """Solve with λ = δ = 1 at the equivalent C, then scale the answer by δ."""
    c, unit = settings.equivalent_C(basis.rows), _unit(settings)
    problems = [Problem(basis.space, y, c, settings.loss) for y in basis.Y]
    solutions, timed_out = solve(problems, _starts(basis, warm, settings), deadline)
    w = unit * np.array([solution.w for solution in solutions])
    b = unit * np.array([solution.b for solution in solutions])
    scores = unit * np.array([solution.scores for solution in solutions]) + b[:, None]
    norms = unit * np.sqrt([solution.square for solution in solutions])
    losses = loss_sum(basis.Y * scores, settings)
    gap = sum(s.gap * s.value for s in solutions) / sum(s.value for s in solutions)
    shares = np.array([multipliers(basis.space, solution.beta) for solution in solutions]) / c
    parameters, intercepts, centre_rows = basis.export(w, b)
    return basis.model(
        settings,
        centre_rows,
        parameters=parameters,
        intercepts=intercepts,
        norms=norms,
        train_scores=scores.T,
        loss_sum=float(losses),
        objective=float(objective(losses, norms, basis.rows, settings)),
        alpha=shares * settings.loss_weight(basis.rows) if settings.loss == "hinge" else None,
        gap=gap,
        converged=gap <= CERTIFIED and not timed_out,
        timed_out=timed_out,
    )


def _unit(settings: Settings) -> float:
    return settings.delta if settings.loss == "hinge" else 1.0


def _starts(basis: Basis, warm: Model | None, settings: Settings) -> Sequence[Start | None]:
    """One for each class, from `warm` if it is an optimum of the same kind of problem."""
    cold = [None] * len(basis.Y)
    if warm is None or warm.gap is None or warm.train_scores.shape != basis.Y.T.shape:
        return cold
    old = warm.settings
    if (old.kernel, old.loss) != (settings.kernel, settings.loss):
        return cold
    f = warm.train_scores.T / _unit(old)
    if warm.alpha is None:
        shares = LOSSES[old.loss].pull(basis.Y * f, 1.0)
    else:
        shares = warm.alpha / old.loss_weight(basis.rows)
    old_beta = old.equivalent_C(basis.rows) * shares * basis.Y
    w = basis.restore(warm, _unit(old) * old_beta)
    if w is None:
        return cold
    c = settings.equivalent_C(basis.rows)
    beta = np.where(shares >= 1, c * basis.Y, old_beta.clip(-c, c))
    return [Start(*parts) for parts in zip(w / _unit(old), beta, f, strict=True)]


def _at_larger_C(model: Model, settings: Settings) -> Model | None:
    """The same model, if it leaves no slack: then a higher price on slack changes nothing."""
    if model.loss_sum > 0 or not model.converged or model.alpha is None:
        return None
    return replace(model, settings=settings)
