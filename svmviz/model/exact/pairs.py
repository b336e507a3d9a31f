"""A first guess by steps on two rows at a time, chosen as LIBSVM chooses them.

Such steps soon find which rows matter, and need only those rows of K. They are slow to finish
where rows are much alike, so they hand over once they find few new ones, unless so many rows are
free that Newton's method would be slower still.
"""

from math import inf

import numpy as np

from svmviz.model.computed import Computed
from svmviz.model.exact.certificate import CERTIFIED, MANY_FREE, Start, certify
from svmviz.model.exact.newton import step_cost
from svmviz.model.exact.program import Program, Stop

TOLERANCE = 0.008  # the KKT violation that is good enough, as a share of f's resolution
STEPS_A_ROW = 2  # for each row that has moved
CHECK_EVERY = 32  # steps


def guess(program: Program, start: Start | None, stop: Stop) -> tuple[np.ndarray, np.ndarray]:
    """A feasible β, and its scores."""
    pairs = _Pairs(program.with_clearance(CERTIFIED / 4), start)
    while pairs.take(CHECK_EVERY) and not (_is_enough(program, pairs) or stop()):
        pass
    return pairs.beta, pairs.scores


class _Pairs:
    def __init__(self, program: Program, start: Start | None) -> None:
        assert isinstance(program.space, Computed)
        self.program, self.space = program, program.space
        self.beta = program.feasible(np.zeros(program.rows) if start is None else start.beta).copy()
        self.gradient = program.target - self.space.scores(self.beta)
        # What the slopes of a rise and a fall in β differ from ±gradient by: ε, or ∞ at a bound.
        self.rise, self.fall = program.violations(self.beta, program.target)
        self.box = list(zip(program.low.tolist(), program.high.tolist(), strict=True))
        self.halves = self.space.diagonal / 2 + 1e-9 * (self.space.variance or 1)
        self.is_even = bool(np.ptp(self.halves) == 0)
        self.steps, self.moved, self.violation = 0, set[int](), inf

    @property
    def scores(self) -> np.ndarray:
        return self.program.target - self.gradient

    def take(self, steps: int) -> bool:
        """So many steps, and whether there may be more to gain."""
        beta, gradient, rise, fall = self.beta, self.gradient, self.rise, self.fall
        epsilon, halves, row_of, box = self.program.epsilon, self.halves, self.space.row, self.box
        slopes, curvatures, gains = np.empty((3, len(beta)))
        for _ in range(steps):
            i = int(np.add(gradient, rise, slopes).argmax())
            steepest, row = slopes.item(i), row_of(i)
            np.subtract(fall, gradient, slopes)
            slopes += steepest  # of raising βᵢ and lowering each βⱼ
            np.subtract(
                (halves.item(i) if self.is_even else halves) + halves.item(i), row, curvatures
            )
            np.multiply(np.abs(slopes, gains), slopes, gains)
            j = int(np.divide(gains, curvatures, gains).argmax())
            if not slopes.item(j) > 0:
                return False
            up, down = beta.item(i), beta.item(j)
            top = 0.0 if epsilon and up < 0 else box[i][1]
            bottom = 0.0 if epsilon and down > 0 else box[j][0]
            length = min(slopes.item(j) / (2 * curvatures.item(j)), top - up, down - bottom)
            np.subtract(row_of(j), row, gains)
            gains *= length
            gradient += gains
            up = top if length == top - up else up + length
            down = bottom if length == down - bottom else down - length
            for k, value in (i, up), (j, down):
                beta[k] = value
                rise[k] = -inf if value >= box[k][1] else epsilon if value < 0 else -epsilon
                fall[k] = -inf if value <= box[k][0] else epsilon if value > 0 else -epsilon
            self.moved.update((i, j))
        self.steps, self.violation = self.steps + steps, slopes.max()
        return True


def _is_enough(program: Program, pairs: _Pairs) -> bool:
    steps, beta = pairs.steps, pairs.beta
    is_rough = pairs.violation > TOLERANCE * program.resolution
    if is_rough and steps <= 50 + STEPS_A_ROW * len(pairs.moved):
        return False
    free = int(np.count_nonzero(program.free(beta)))
    affordable = 50 * step_cost(free) / (12 + 0.006 * program.rows)
    if free <= MANY_FREE or steps > affordable:
        return True
    is_due = steps % 128 == 0 and not is_rough
    return is_due and certify(program, beta, 0.0, pairs.scores, beta).gap <= 0.9 * CERTIFIED
