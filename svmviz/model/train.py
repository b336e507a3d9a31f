"""From rows, labels and settings to a `Model`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np
from numpy.typing import ArrayLike

from svmviz.model.basis import Basis
from svmviz.model.exact import CERTIFIED, FirstGuess, Program, Solution, Start, multipliers, solve
from svmviz.model.fitted import Model
from svmviz.model.losses import objective
from svmviz.model.record import train_by_descent
from svmviz.model.settings import Settings

TIME_LIMIT = 60.0  # seconds
NOTHING = 1e-12  # of the largest term of J

Clock = Callable[[], float]


def train(
    X: ArrayLike,
    y: ArrayLike,
    settings: Settings,
    *,
    sample_weight: ArrayLike | None = None,
    warm: Model | None = None,
    first_guess: FirstGuess | None = None,
    time_limit: float = TIME_LIMIT,
    clock: Clock = perf_counter,
) -> Model:
    """Train on X: floats (rows, features), dense or sparse, or one string a row.

    A row of weight 2 counts as two rows. `warm` is any earlier model and `first_guess` is such as
    `by_sklearn`: both can only save time. Once `clock` has advanced by `time_limit`, the best
    model so far comes back with `converged` False. Bad input raises UserError.
    """
    deadline = clock() + time_limit
    basis = Basis(X, y, settings, sample_weight)
    if basis.settings.trainer == "descent":
        return train_by_descent(basis, deadline, clock)
    return _train_exactly(basis, basis.settings, warm, deadline, clock, first_guess)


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
    basis: Basis,
    settings: Settings,
    warm: Model | None,
    deadline: float,
    clock: Clock,
    first_guess: FirstGuess | None = None,
) -> Model:
    """Solve with λ = δ = 1 at the equivalent C, then scale the answer by δ."""
    rows, unit, logistic = basis.total_weight, _unit(settings), settings.loss == "logistic"
    c = settings.equivalent_C(rows)
    task, prices = settings.task_entry, np.full(basis.rows, basis.weigh(c), dtype=float)
    programs = [Program(basis.space, **task.terms(y, prices, settings)) for y in basis.Y]
    starts = _starts(basis, warm, programs, settings) or _even_start(basis, programs[0])
    solver = basis.repeats.solve if basis.repeats else solve
    solutions, timed_out = solver(programs, starts, lambda: clock() > deadline, first_guess)
    if not task.has_labels:
        solutions = [_with_free_rows_inside(solutions[0], programs[0])]
    gap = _gap(solutions, programs)
    if task.has_classes and settings.kernel_entry.has_weights and not logistic and c < np.inf:
        solutions = [
            _without_noise(*pair, len(programs) > 1)
            for pair in zip(solutions, programs, strict=True)
        ]
    w = unit * np.array([solution.w for solution in solutions])
    b = unit * np.array([solution.b for solution in solutions])
    scores = unit * np.array([solution.scores for solution in solutions]) + b[:, None]
    norms = unit * np.sqrt([solution.square for solution in solutions])
    losses = unit / c * sum(solution.loss for solution in solutions)
    shares = basis.repeats.shares if basis.repeats else 1.0
    alpha = np.array(
        [multipliers(p, s.beta, shares) for p, s in zip(programs, solutions, strict=True)]
    )
    parameters, intercepts, centre_rows = basis.export(w, b)
    return basis.model(
        settings,
        centre_rows,
        parameters=parameters,
        intercepts=intercepts,
        norms=norms,
        train_scores=basis.in_label_units(scores).T,
        loss_sum=losses,
        objective=float(
            objective(np.array(losses), norms, rows, settings) + programs[0].total * b[0]
        ),
        alpha=None if logistic else alpha * settings.lam * unit,
        signs=basis.Y if task.has_classes else np.sign([solution.beta for solution in solutions]),
        gap=gap,
        converged=gap <= CERTIFIED and not timed_out,
        timed_out=timed_out,
    )


def _gap(solutions: list[Solution], programs: list[Program]) -> float:
    """Without classes J can be 0, and then what is left of it is rounding."""
    program, values = programs[0], sum(abs(solution.value) for solution in solutions)
    if program.total:
        first = np.arange(min(program.rows, 8))
        largest = program.total**2 * np.abs(program.space.block(first, first)).max()
    else:
        largest = 0.0 if program.c == np.inf else program.c * program.reach
    is_tight = all(abs(s.value - s.bound) <= NOTHING * largest for s in solutions)
    if is_tight and values <= NOTHING / CERTIFIED * largest:
        return 0.0
    return sum(s.gap * abs(s.value) for s in solutions) / values if values else 1.0


def _without_noise(solution: Solution, program: Program, has_rivals: bool) -> Solution:
    """Exactly w = 0 if that is the optimum, so that rounding decides no prediction.

    Of several classes with such a score, the largest then wins.
    """
    if np.ptp(solution.scores) > 1e-3 * program.resolution:
        return solution
    zeros = np.zeros(program.rows)
    b = program.best_intercept(zeros)
    if program.losses(zeros + b) > solution.value * (1 + 1e-12 * program.resolution):
        return solution
    b += has_rivals * 1e-9 * program.high.sum() / program.width.sum()
    loss, w = program.losses(zeros + b), np.zeros_like(solution.w)
    return replace(solution, w=w, b=b, scores=zeros, square=0.0, loss=loss, value=loss)


def _with_free_rows_inside(solution: Solution, program: Program) -> Solution:
    """Rows on the region's edge have f = 0, and rounding must not make outliers of half of them.

    Only rows at their bound then stay outside, and ν allows no more of those than its share.
    But b rises no further than keeps J certified. Any rise keeps the outliers within ν.
    """
    inside = solution.beta < program.high * (1 - 1e-9)
    if not inside.any():
        return solution
    b = solution.b + solution.error + 1e-11 * np.abs(solution.scores).max()
    if solution.gap < CERTIFIED:
        affordable = 0.9 * (CERTIFIED - solution.gap) * abs(solution.value) / program.total
        b += np.clip(-solution.f[inside].min(), 0, affordable)  # J's slope in b is at most Σ β
    loss = program.losses(solution.scores + b)
    return replace(solution, b=b, loss=loss, value=solution.square / 2 + program.total * b + loss)


def _unit(settings: Settings) -> float:
    return settings.delta if settings.loss == "hinge" else 1.0


def _starts(
    basis: Basis, warm: Model | None, programs: list[Program], settings: Settings
) -> list[Start] | None:
    """One for each class, from `warm` if it is an optimum of the same kind of problem."""
    if warm is None or warm.gap is None or warm.train_scores.shape != basis.Y.T.shape:
        return None
    old, rows = warm.settings, basis.total_weight
    if (old.kernel, old.loss, old.task) != (settings.kernel, settings.loss, settings.task):
        return None
    if old.is_hard != settings.is_hard:  # an infinite box has no end to carry a row to
        return None
    f = (warm.train_scores.T - basis.label_mean) / (basis.label_spread * _unit(old))
    old_c, signs = old.equivalent_C(rows), basis.Y if old.task_entry.has_classes else warm.signs
    assert signs is not None
    if warm.alpha is None:
        alpha = np.abs([p.logistic_beta(row) for p, row in zip(programs, f, strict=True)])
        alpha *= old_c / settings.equivalent_C(rows)
    else:
        alpha = warm.alpha / (old.lam * _unit(old))
    w = basis.restore(warm, _unit(old) * alpha * signs)
    if w is None:
        return None
    # A row at the end of its box most likely stays there as the box changes.
    width = basis.weigh(settings.equivalent_C(rows))
    at_bound = alpha >= basis.weigh(old_c * (1 - 1e-12))
    beta = signs * np.where(at_bound, width, np.minimum(alpha, width))
    return [Start(*parts) for parts in zip(w / _unit(old), beta, f, strict=True)]


def _even_start(basis: Basis, program: Program) -> list[Start] | None:
    """Where Σ β is fixed and rows have few neighbours, nearly all will share it about evenly."""
    if not program.total or basis.settings.kernel_entry.has_weights:
        return None
    beta = program.high * (program.total / program.high.sum())
    some = np.arange(0, program.rows, program.rows // 8 + 1)
    K = basis.space.block(some, np.arange(program.rows))
    if np.median(K @ beta) > np.median(K[np.arange(len(some)), some]):
        return None
    return [Start(beta, beta, np.zeros(program.rows))]


def _at_larger_C(model: Model, settings: Settings) -> Model | None:
    """The same model, if it leaves no slack: then a higher price on slack changes nothing."""
    if model.loss_sum > 0 or not model.converged or model.alpha is None:
        return None
    return replace(model, settings=settings)
