"""A first guess by steps on two rows at a time, chosen as LIBSVM chooses them.

Such steps soon find which rows matter, and need only those rows of K. They are slow to finish
where rows are much alike, so they hand over once they find few new ones, unless so many rows are
free that Newton's method would be slower still.
"""

import numpy as np

from svmviz.model.exact.certificate import CERTIFIED, MANY_FREE, Start, certify
from svmviz.model.exact.newton import step_cost
from svmviz.model.exact.program import Program, Stop
from svmviz.model.spaces import Computed

TOLERANCE = 0.025  # the KKT violation that is good enough, as a share of f's resolution
STEPS_A_ROW = 2  # for each row that has moved
CHECK_EVERY = 16  # steps


def guess(program: Program, start: Start | None, stop: Stop) -> tuple[np.ndarray, np.ndarray]:
    """A feasible β, and its scores."""
    aim = program.with_clearance(CERTIFIED / 4)
    space, epsilon = program.space, aim.epsilon
    assert isinstance(space, Computed)
    beta = program.feasible(np.zeros(program.rows) if start is None else start.beta)
    gradient = aim.target - space.scores(beta)
    # What the slope of a rise in β, and of a fall, differs from ±gradient by: ε, or ∞ at a bound.
    rise, fall = aim.violations(beta, aim.target)
    halves = space.diagonal / 2 + 1e-9 * (space.variance or 1)
    slopes, curvatures = np.empty((2, program.rows))
    moved: set[int] = set()
    step = 0
    while True:
        i = int(np.add(gradient, rise, slopes).argmax())
        np.subtract(fall + slopes.item(i), gradient, slopes)  # of raising βᵢ and lowering each βⱼ
        if step % CHECK_EVERY == 0 and (
            _is_enough(program, beta, aim.target - gradient, slopes.max(), step, len(moved))
            or stop()
        ):
            break
        row = space.row(i)
        np.subtract(halves + halves.item(i), row, curvatures)
        j = int((slopes * np.abs(slopes) / curvatures).argmax())  # the greatest gain
        if slopes.item(j) <= 0:
            break
        up, down = beta.item(i), beta.item(j)
        top = 0.0 if epsilon and up < 0 else program.high.item(i)
        bottom = 0.0 if epsilon and down > 0 else program.low.item(j)
        length = min(slopes.item(j) / (2 * curvatures.item(j)), top - up, down - bottom)
        gradient -= length * (row - space.row(j))
        up = top if length == top - up else up + length
        down = bottom if length == down - bottom else down - length
        for k, value in (i, up), (j, down):
            beta[k] = value
            rise[k] = (
                -np.inf if value >= program.high.item(k) else epsilon if value < 0 else -epsilon
            )
            fall[k] = (
                -np.inf if value <= program.low.item(k) else epsilon if value > 0 else -epsilon
            )
            moved.add(k)
        step += 1
    return beta, aim.target - gradient


def _is_enough(
    program: Program, beta: np.ndarray, scores: np.ndarray, violation: float, steps: int, moved: int
) -> bool:
    if violation > TOLERANCE * program.resolution and steps <= 50 + STEPS_A_ROW * moved:
        return False
    free = int(np.count_nonzero(program.free(beta)))
    affordable = 50 * step_cost(free) / (12 + 0.006 * program.rows)
    if free <= MANY_FREE or steps > affordable:
        return True
    return steps % 128 == 0 and certify(program, beta, 0.0, scores, beta).gap <= 0.9 * CERTIFIED
