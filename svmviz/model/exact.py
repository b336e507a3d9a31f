"""The exact trainer: Newton's method on a working set of rows, until the optimum is certified.

A small problem is one working set. In a large one, most rows lie well clear of the margin and
keep their β, so each round solves for the undecided rows only and then looks at all rows again.
"""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter

import numpy as np

from svmviz.model import starts
from svmviz.model.certificate import Problem, Solution, balanced, certify, evaluate
from svmviz.model.newton import MARGIN, Logistic, Newton, box
from svmviz.model.spaces import SMALL, Coefficients, Computed, Features, Space, Stored
from svmviz.model.starts import Start

GOAL = 1e-5  # the relative duality gap at which the search stops
CERTIFIED = 1e-3  # the gap that still counts, where the goal is too costly or lost in rounding
MANY_FREE = 350  # support vectors off their bounds
MAX_WORKING_SET = 2_000
TRACE = 1e-5  # of the largest α, and of the margin
PATIENCE = 3  # rounds without progress


def solve(
    problems: Sequence[Problem], guesses: Sequence[Start | None], deadline: float
) -> tuple[list[Solution], bool]:
    """Each optimum, or the best point found in time, and whether time ran out."""
    solutions, late = [], []
    for index, (problem, start) in enumerate(zip(problems, guesses, strict=True)):
        share = perf_counter() + (deadline - perf_counter()) / (len(problems) - index)
        solutions.append(_solve(problem, start, share))
        if perf_counter() > share and solutions[-1].gap > GOAL:
            late.append(index)
    for index in late:  # the easier classes may have left some time
        if perf_counter() < deadline:
            old = solutions[index]
            new = _solve(problems[index], Start(old.w, old.beta, old.scores + old.b), deadline)
            solutions[index] = new if new.gap <= GOAL else _better(old, new)
    return solutions, bool(late) and perf_counter() > deadline


def multipliers(space: Space, beta: np.ndarray) -> np.ndarray:
    """α, with 0 for rows that only touch the margin: Newton's method leaves them a trace."""
    alpha = np.abs(beta)
    small = np.flatnonzero((alpha > 0) & (alpha < TRACE * alpha.max()))
    if len(small):
        effect = alpha[small] * space.block(small[:8], small[:8]).max()  # on the row's own f
        alpha[small[effect < TRACE]] = 0
    return alpha


def _solve(problem: Problem, start: Start | None, deadline: float) -> Solution:
    space = problem.space
    if isinstance(space, Features) or (isinstance(space, Stored) and space.size <= SMALL):
        return _solve_whole(problem, space, start, deadline)
    return _solve_in_parts(problem, space, start, deadline)


def _solve_whole(
    problem: Problem, space: Features | Stored, start: Start | None, deadline: float
) -> Solution:
    best = point = _first_point(problem, start)
    for attempt in range(PATIENCE + (start is not None)):
        if attempt == 1 and start is not None:  # a warm start must not fail where a cold one works
            point = _first_point(problem, None)
        f = point.scores + point.b
        search = Newton(space, problem.y, problem.c, point.w, point.b, f, 0.0, deadline)
        beta = _minimise(search, problem.loss, point.beta)
        settled = isinstance(space, Stored) and perf_counter() < deadline
        w = beta if settled else search.w
        point = certify(problem, w, search.b, space.scores(w), beta)
        if point.gap <= GOAL:
            return point
        best = _better(best, point)
        if perf_counter() > deadline:
            break
    return best


def _first_point(problem: Problem, start: Start | None) -> Solution:
    """`start`, unless it is worse than knowing nothing."""
    rows = len(problem.y)
    if start is not None:
        scores = problem.space.scores(start.w)
        point = evaluate(problem, start.w, (start.f - scores).sum() / rows, scores, start.beta)
        if point.value < problem.c * rows:
            return point
    return evaluate(problem, np.zeros(problem.space.size), 0.0, np.zeros(rows), np.zeros(rows))


def _solve_in_parts(
    problem: Problem, space: Coefficients, start: Start | None, deadline: float
) -> Solution:
    best = _first_point(problem, None)
    beta, f = best.beta, None
    if (sketch := starts.low_rank(problem, space, start, deadline)) is not None:
        best, beta, f = _better(best, sketch), sketch.beta, sketch.scores + sketch.b
    elif (found := starts.libsvm(problem, space, deadline)) is not None:
        beta = found
    elif start is not None:
        beta, f = start.beta, start.f
    beta = balanced(beta, problem.c)
    if (scores := _scores_in_time(space, beta, deadline)) is None:
        return best
    point = certify(problem, beta, best.b, scores, beta)
    # A round's cost grows with the cube of its size.
    most = int(np.clip(np.cbrt(6e9 * (deadline - perf_counter())), 300, MAX_WORKING_SET))
    rng, idle = np.random.default_rng(0), 0
    while not _optimal(problem, point):
        idle = 0 if point.bound > best.bound or not best.bound else idle + 1
        best = _better(best, point)
        if idle > PATIENCE or perf_counter() > deadline:
            return best
        # A start's own f is a better guide than the f of its β, which is only nearly right.
        guide = point.scores + point.b if f is None else f
        rows = _working_set(problem, point.beta, guide, most, rng)
        point, f = _round(problem, space, point, rows, deadline), None
    return point


def _scores_in_time(space: Coefficients, beta: np.ndarray, deadline: float) -> np.ndarray | None:
    """K β, or None if the deadline comes first."""
    if not isinstance(space, Computed):
        return space.scores(beta)
    scores, used = np.zeros(space.size), np.flatnonzero(beta)
    for rows in np.array_split(used, 1 + len(used) * space.size // 10**7):
        if perf_counter() > deadline:
            return None
        part = np.zeros(space.size)
        part[rows] = beta[rows]
        scores += space.scores(part)
    return scores


def _round(
    problem: Problem, space: Coefficients, point: Solution, rows: np.ndarray, deadline: float
) -> Solution:
    """The best point that differs from `point` in the β of `rows` only."""
    part, guess = Stored(space.block(rows, rows)), point.w[rows]
    f, total = point.scores[rows] + point.b, guess.sum() - point.w.sum()
    search = Newton(part, problem.y[rows], problem.c, guess, point.b, f, total, deadline)
    beta = point.w.copy()
    beta[rows] = _minimise(search, problem.loss, guess)
    return certify(problem, beta, search.b, point.scores + space.scores(beta - point.w), beta)


def _minimise(search: Newton, loss: str, guess: np.ndarray) -> np.ndarray:
    """The β at which the search ends."""
    beta, bent = search.minimise(loss, guess)
    if isinstance(search.space, Stored):  # w is β too, and carries less rounding
        beta[bent] = search.w.clip(*box(search.y, search.c))[bent]
    return beta


def _better(old: Solution, new: Solution) -> Solution:
    return replace(new if new.value <= old.value else old, bound=max(old.bound, new.bound))


def _free(beta: np.ndarray, c: float) -> np.ndarray:
    return (beta != 0) & (np.abs(beta) < c)


def _urges(problem: Problem, beta: np.ndarray, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How strongly each β wants to rise, and to fall. At the optimum none is above 0."""
    y, c = problem.y, problem.c
    if problem.loss == "logistic":
        urge = (Logistic(y, c).pulls(f).beta - beta) / c
        return urge, -urge
    low, high = box(y, c)
    urge = MARGIN * y - f
    return np.where(beta < high, urge, -np.inf), np.where(beta > low, -urge, -np.inf)


def _optimal(problem: Problem, point: Solution) -> bool:
    if np.count_nonzero(_free(point.beta, problem.c)) > MANY_FREE:
        return point.gap <= (CERTIFIED if problem.loss == "hinge" else GOAL)
    if point.gap > GOAL:
        return False
    # At small c any w has a small gap, so the optimality conditions are checked too.
    rise, fall = _urges(problem, point.beta, point.scores + point.b)
    return rise.max() + fall.max() <= 1e-4 * min(1.0, np.ptp(point.scores)) + 1e-12


def _working_set(
    problem: Problem, beta: np.ndarray, f: np.ndarray, most: int, rng: np.random.Generator
) -> np.ndarray:
    """The rows off their bounds if they fit, and those most eager to move in either direction."""
    chosen = _free(beta, problem.c)
    free = int(chosen.sum())
    extra = min(300 + free // 2, most - free)
    if extra < 100:
        chosen[:], extra = False, min(most, 600)
    for urge in _urges(problem, beta, f):
        # The most eager rows are often neighbours that say the same thing, so mix them up.
        priority = np.where(urge > 0, urge * rng.random(len(urge)) ** 4, urge)
        priority[chosen] = -np.inf
        chosen[np.argsort(-priority)[: extra // 2]] = True
    return np.flatnonzero(chosen)
