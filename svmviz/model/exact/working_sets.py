"""Large kernel programs, a working set of rows at a time.

Most rows lie well clear of the margin and keep their β. So each round solves for the undecided
rows only, and then looks at all rows again.
"""

from collections.abc import Iterator

import numpy as np

from svmviz.model.exact.certificate import CERTIFIED, GOAL, Solution, Start, certify, untrained
from svmviz.model.exact.low_rank import sketch
from svmviz.model.exact.newton import PRECISION, Newton, Stop
from svmviz.model.exact.program import Program
from svmviz.model.spaces import Stored

MANY_FREE = 350
MAX_WORKING_SET = 2_000
PATIENCE = 3  # rounds without progress


def search(program: Program, start: Start | None, stop: Stop) -> Iterator[Solution]:
    space, best = program.space, untrained(program)
    if (rough := sketch(program, start, stop)) is not None:
        best, start = best.improved_by(rough), rough.start
    yield best
    beta = program.feasible(best.beta if start is None else start.beta)
    point = certify(program, beta, best.b, space.scores(beta), beta)
    # A start's own f is a better guide than the f of its β, which is only nearly right.
    guide = point.f if start is None else start.f
    aim, rng, idle = program.with_clearance(PRECISION), np.random.default_rng(0), 0
    while not _optimal(program, point):
        idle = 0 if point.bound > best.bound else idle + 1
        yield (best := best.improved_by(point))
        if idle > PATIENCE:
            return
        rows = _working_set(aim, point.beta, guide, rng)
        beta, guess = point.w.copy(), point.w[rows]
        total = program.total - beta.sum() + guess.sum()
        part = aim.part(rows, Stored(space.block(rows, rows)), total)
        newton = Newton(part, guess, point.b, point.f[rows], stop)
        beta[rows] = newton.minimise(guess)
        point = certify(program, beta, newton.b, point.scores + space.scores(beta - point.w), beta)
        guide = point.f
    yield point


def _optimal(program: Program, point: Solution) -> bool:
    if np.count_nonzero(program.free(point.beta)) > MANY_FREE:
        return point.gap <= (GOAL if program.logistic else CERTIFIED)
    if point.gap > GOAL:
        return False
    # At small c any w has a small gap, so the optimality conditions are checked too.
    up, down = program.with_clearance(PRECISION).violations(point.beta, point.f)
    return up.max() + down.max() <= 1e-4 * min(program.reach, np.ptp(point.scores)) + 1e-12


def _working_set(
    program: Program, beta: np.ndarray, f: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The free rows if they fit, and the worst violators in either direction."""
    chosen = program.free(beta)
    free = int(chosen.sum())
    extra = min(300 + free // 2, MAX_WORKING_SET - free)
    if extra < 100:
        chosen[:], extra = False, 600
    for violation in program.violations(beta, f):
        # The worst violators are often neighbours that say the same thing, so mix them up.
        priority = np.where(violation > 0, violation * rng.random(len(f)) ** 4, violation)
        priority[chosen] = -np.inf
        chosen[np.argsort(-priority)[: extra // 2]] = True
    return np.flatnonzero(chosen)
