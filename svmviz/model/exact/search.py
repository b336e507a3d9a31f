"""Which method solves which program. Each is a generator of ever better solutions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from svmviz.model.exact import gradient, hard_margin, low_rank, pairs, working_sets
from svmviz.model.exact.certificate import (
    CERTIFIED,
    GOAL,
    Solution,
    Start,
    certify,
    evaluate,
    goal,
    untrained,
)
from svmviz.model.exact.newton import ENOUGH, Newton
from svmviz.model.exact.program import Program, Stop
from svmviz.model.spaces import SMALL, WELL_CONDITIONED, Coefficients, Features, Stored

PRECISIONS = (1e-10, ENOUGH, ENOUGH)  # of f, in each attempt by Newton's method
ROUGH_FIRST = (1e-3, 1e-5, ENOUGH)  # the same, where its steps are costly
FEW_ROWS = 120  # up to which Newton's method always serves, so the answer is exact to rounding
GRADIENT_STEPS = 120  # on a small program, after which Newton's method takes over
TRUSTED = 1e-4  # the most rounding in f, as a share of the targets
RUNAWAY = 1e100


def solve(
    programs: Sequence[Program],
    starts: Sequence[Start | None] | None = None,
    stop: Stop = lambda: False,
) -> tuple[list[Solution], bool]:
    """Each optimum, or the best point found before `stop`, and whether a search was cut short.

    The programs take turns, so that all have made progress if time runs out.
    """
    starts = starts or [None] * len(programs)
    searches = {i: _search(p, starts[i], stop) for i, p in enumerate(programs)}
    best = [next(search) for search in searches.values()]
    while searches and not stop():
        for index, search in list(searches.items()):
            if (better := next(search, None)) is None:
                del searches[index]
            else:
                best[index] = better
    short = (point.gap > goal(p, point.beta) for p, point in zip(programs, best, strict=True))
    return best, stop() and any(short)


def _search(program: Program, start: Start | None, stop: Stop) -> Iterator[Solution]:
    if program.c == np.inf:
        yield from hard_margin.search(program, start, partial(_route, stop=stop))
        return
    for best in _route(program, start, stop):
        yield best
    if best.gap > CERTIFIED and (softer := _within_rounding(program)):
        for point in _route(softer, None, stop):
            yield best.improved_by(certify(program, point.w, point.b, point.scores, point.beta))


def _within_rounding(program: Program) -> Program | None:
    """A smaller box, if this one lets β grow until rounding swamps f.

    Its optimum is not the one asked for, but it is a model whose predictions can be relied on.
    """
    errors = program.space.rounding(program.width)
    if errors is None or program.total or errors.max() <= TRUSTED * program.reach:
        return None
    share = TRUSTED * program.reach / errors.max()
    return replace(program, low=share * program.low, high=share * program.high)


def _route(program: Program, start: Start | None, stop: Stop) -> Iterator[Solution]:
    if isinstance(program.space, Features):
        return _by_newton(program, _worth_using(program, start), stop)
    if isinstance(program.space, Stored) and program.rows <= SMALL:
        return _small_kernel(program, _worth_using(program, start), stop)
    return _large_kernel(program, start, stop)


def _small_kernel(program: Program, start: Start | None, stop: Stop) -> Iterator[Solution]:
    """All rows at once: by gradient steps if they will do, and otherwise by Newton's method."""
    space = program.space
    assert isinstance(space, Stored)
    if program.rows > FEW_ROWS and not program.logistic and space.condition <= WELL_CONDITIONED:
        beta = program.feasible(start.beta if start else np.zeros(program.rows))
        aim, f = program.with_clearance(GOAL / 4), space.scores(beta)
        beta, sufficed = gradient.ascend(aim, beta, f, GOAL / 2, GRADIENT_STEPS, stop)
        beta = program.feasible(beta)
        yield (point := certify(program, beta, 0.0, space.scores(beta), beta))
        if sufficed and point.gap <= GOAL:
            return
        start = point.start
    yield from _by_newton(program, start, stop)


def _large_kernel(program: Program, start: Start | None, stop: Stop) -> Iterator[Solution]:
    """A first guess that suits K, and then working sets."""
    space, best = program.space, untrained(program)
    assert isinstance(space, Coefficients)
    if guess := low_rank.guess(program, start, stop):
        best, start = best.improved_by(guess), guess.start
    yield best
    if program.logistic and space.has_quick_products:  # working sets are slow if all rows are free
        for point in _by_newton(program, _worth_using(program, start), stop, ROUGH_FIRST):
            yield (best := best.improved_by(point))
        return
    # A start's own f is a better guide than the f of its β, which is only nearly right.
    beta, guide = (start.beta, start.f) if start else (best.beta, None)
    by_gradient = not (guess or program.logistic)
    if by_gradient and pairs.suit(space):
        beta = pairs.guess(program.with_clearance(CERTIFIED / 4), beta, stop)
        guide, by_gradient = None, False
    yield from working_sets.search(program, beta, best, stop, by_gradient=by_gradient, guide=guide)


def _by_newton(
    program: Program, start: Start | None, stop: Stop, precisions: Sequence[float] = PRECISIONS
) -> Iterator[Solution]:
    """On all rows. Each attempt goes on from the last, and a start that fails is dropped."""
    if program.total:  # without targets, f can be far smaller than its resolution, or even 0
        precisions = *precisions, 0
    best = None
    for last in (start, None) if start else (None,):
        for precision in precisions:
            point = _attempt(program, last, precision, stop)
            if point.gap <= GOAL:
                yield point
                return
            yield (best := best.improved_by(point) if best else point)
            last = point.start


def _attempt(program: Program, start: Start | None, precision: float, stop: Stop) -> Solution:
    space = program.space
    start = start or Start(np.zeros(space.size), np.zeros(program.rows), np.zeros(program.rows))
    b = float(start.f[0] - space.scores_at(np.arange(1), start.w)[0])
    newton = Newton(program.with_clearance(precision), start.w, b, start.f, stop)
    with np.errstate(over="ignore", invalid="ignore"):
        beta = program.feasible(newton.minimise(start.beta, precision))
    if not np.abs(newton.f).max() < RUNAWAY:  # as steps can, where rounding swamps K
        return untrained(program)
    w = beta if isinstance(space, Stored) and not stop() else newton.w
    return certify(program, w, newton.b, space.scores(w), beta)


def _worth_using(program: Program, start: Start | None) -> Start | None:
    """`start` with its f under this program's kernel, unless it is worse than knowing nothing."""
    if start is None:
        return None
    scores = program.space.scores(start.w)
    point = evaluate(program, start.w, (start.f - scores).sum() / program.rows, scores, start.beta)
    return point.start if point.value < program.losses(np.zeros(program.rows)) else None
