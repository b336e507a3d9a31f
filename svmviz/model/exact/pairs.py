"""A first guess by steps on two rows at a time, chosen much as LIBSVM chooses them.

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
OVERSHOOT = 1.45  # of the best length, which the neighbours' next steps would ask for anyway
SOFTENING = 0.07  # slope / (curvature + this) ranks rows much as LIBSVM's slope² / curvature does


def guess(program: Program, start: Start | None, stop: Stop) -> tuple[np.ndarray, np.ndarray]:
    """A feasible β, and its scores."""
    pairs = _Pairs(program.with_clearance(CERTIFIED / 4), start)
    while pairs.take(CHECK_EVERY) and not (_is_enough(program, pairs) or stop()):
        pass
    return pairs.beta, pairs.scores


class _Pairs:
    """A step costs little but its calls to NumPy, so it makes as few as it can."""

    def __init__(self, program: Program, start: Start | None) -> None:
        assert isinstance(program.space, Computed)
        self.program, self.space = program, program.space
        self.beta = program.feasible(np.zeros(program.rows) if start is None else start.beta).copy()
        # What a unit more of each β gains, and a unit less loses. At a bound they are ∓∞.
        self.gain, fall = program.violations(self.beta, self.space.scores(self.beta))
        self.loss = -fall
        self.low, self.high = program.low.tolist(), program.high.tolist()
        self.halves = self.space.diagonal / 2
        self.is_even = bool(np.ptp(self.halves) == 0)
        self.steps, self.moved, self.violation = 0, set[int](), inf

    @property
    def scores(self) -> np.ndarray:
        """Read back from the slopes, unless a row has no weight and so no slope."""
        if not self.program.width.all():
            return self.space.scores(self.beta)
        target = self.program.target
        rise, fall = self.program.violations(self.beta, target)
        with np.errstate(invalid="ignore"):
            return target - np.where(rise > -inf, self.gain - rise, self.loss + fall)

    def take(self, steps: int) -> bool:
        """So many steps, and whether there may be more to gain."""
        beta, gain, loss, low, high = self.beta, self.gain, self.loss, self.low, self.high
        epsilon, halves, row_of = self.program.epsilon, self.halves, self.space.row
        variance = self.space.variance or 1
        slopes, work = np.empty((2, len(beta)))
        number = np.empty(())  # NumPy takes it in sooner than a float
        for _ in range(steps):
            i = int(gain.argmax())
            number[()], row = gain.item(i), row_of(i)
            np.subtract(number, loss, slopes)  # of raising βᵢ and lowering each βⱼ
            own = halves.item(i)
            number[()] = own + SOFTENING * variance + own * self.is_even
            np.subtract(number if self.is_even else halves + number, row, work)
            j = int(np.divide(slopes, work, work).argmax())
            if not (slope := slopes.item(j)) > 0:
                return False
            up, down = beta.item(i), beta.item(j)
            top = 0.0 if epsilon and up < 0 else high[i]
            bottom = 0.0 if epsilon and down > 0 else low[j]
            curvature = 2 * max(own + halves.item(j) - row.item(j), 1e-9 * variance)
            number[()] = length = min(OVERSHOOT * slope / curvature, top - up, down - bottom)
            np.multiply(np.subtract(row_of(j), row, work), number, work)
            np.add(gain, work, gain)
            np.add(loss, work, loss)
            raised = top if length == top - up else up + length
            lowered = bottom if length == down - bottom else down - length
            for k, value, error in (  # the error is target − f
                (i, raised, gain.item(i) + (-epsilon if up < 0 else epsilon)),
                (j, lowered, loss.item(j) + (epsilon if down > 0 else -epsilon)),
            ):
                beta[k] = value
                gain[k] = -inf if value >= high[k] else error + (epsilon if value < 0 else -epsilon)
                loss[k] = inf if value <= low[k] else error - (epsilon if value > 0 else -epsilon)
            self.moved.update((i, j))
        self.steps, self.violation = self.steps + steps, slopes.max()
        return True


def _is_enough(program: Program, pairs: _Pairs) -> bool:
    steps, beta = pairs.steps, pairs.beta
    is_rough = pairs.violation > TOLERANCE * program.resolution
    if is_rough and steps <= 50 + STEPS_A_ROW * len(pairs.moved):
        return False
    free = int(np.count_nonzero(program.free(beta)))
    affordable = 50 * step_cost(free) / (8 + 0.004 * program.rows)
    if free <= MANY_FREE or steps > affordable:
        return True
    is_due = steps % 128 == 0 and not is_rough
    return is_due and certify(program, beta, 0.0, pairs.scores, beta).gap <= 0.9 * CERTIFIED
