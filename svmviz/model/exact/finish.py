"""The last digits of a solution, where rounding would otherwise decide what a user sees."""

from dataclasses import replace

import numpy as np

from svmviz.model.exact.certificate import CERTIFIED, Solution, untrained
from svmviz.model.exact.program import ROUNDING, Program

TRACE = 1e-5  # of the largest α, and of the margin
FLAT = 1e-3  # a range of scores, as a share of f's resolution, that may be rounding alone
TIE_BREAK = 1e-9  # in b
AT_BOUND = 1 - 1e-9  # of the box
EDGE = 1e-11  # of the scores' size, by which a row on the edge is kept inside
NARROW_EDGE = 1e-8  # the same, of how far they can differ: a narrow Gaussian has only nine digits
SPARE_GAP = 0.9  # the share that may be spent on that


def multipliers(program: Program, beta: np.ndarray) -> np.ndarray:
    """β, with 0 for rows that only touch the margin: Newton's method leaves them a trace."""
    alpha = np.abs(beta)
    is_trace = alpha < TRACE * min(alpha.max(), 1 / program.space.largest)
    return np.where(is_trace & program.free(beta), 0.0, beta)


def gap_of(program: Program, solution: Solution) -> float:
    """Without classes J can be 0, and then what is left of it is rounding."""
    if solution.gap <= CERTIFIED:
        return solution.gap
    if program.total:
        nothing = ROUNDING * program.total**2 * program.space.largest
        is_tight = abs(solution.value - solution.bound) <= nothing
        return 0.0 if is_tight and abs(solution.value) <= nothing / CERTIFIED else solution.gap
    if program.c == np.inf:
        return solution.gap
    worse = max(solution.value, untrained(program).value)
    return 0.0 if worse <= ROUNDING * program.c * program.reach else solution.gap


def without_noise(program: Program, solution: Solution, *, has_rivals: bool) -> Solution:
    """Exactly w = 0 if that is the optimum, so that rounding decides no prediction.

    Of several classes with such a score, the largest then wins.
    """
    if not program.c or solution.scores.max() - solution.scores.min() > FLAT * program.resolution:
        return solution
    flat = untrained(program)
    # With a fixed Σ β, J is 0 at w = 0 and has no digits of its own to go by.
    size = program.total**2 * program.space.variance or program.resolution * abs(solution.value)
    if flat.value > solution.value + ROUNDING * size:
        return solution
    b = flat.b + TIE_BREAK * program.high.sum() / program.width.sum() if has_rivals else flat.b
    return replace(flat, b=b, beta=solution.beta, loss=program.losses(flat.scores + b))


def with_free_rows_inside(program: Program, solution: Solution) -> Solution:
    """Rows on the region's edge have f = 0, and rounding must not make outliers of half of them.

    Only rows at their bound then stay outside, and ν allows no more of those than its share.
    But b rises no further than keeps J certified. Any rise keeps the outliers within ν.
    """
    if (solution.beta >= AT_BOUND * program.high).all():
        return solution
    size = np.abs(solution.scores).max()
    rounding = EDGE * size + NARROW_EDGE * min(size, program.total * program.space.variance)
    b = solution.b + rounding + min(rises_in_b(program, solution))
    loss = program.losses(solution.scores + b)
    return replace(solution, b=b, loss=loss, value=solution.square / 2 + program.total * b + loss)


def rises_in_b(program: Program, solution: Solution) -> tuple[float, float]:
    """That which takes in every row short of its bound, and the most that keeps J certified."""
    needed = -solution.f[solution.beta < AT_BOUND * program.high].min(initial=0)
    spare = SPARE_GAP * max(CERTIFIED - solution.gap, 0) * abs(solution.value)
    return float(needed), spare / program.total  # J's slope in b is at most Σ β
