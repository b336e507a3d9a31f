"""Newton's method on the primal objective.

At the optimum each β is minus the slope of its row's loss, w = Σ βᵢ φ(xᵢ) and Σ β = total.
Logistic loss is smooth, so Newton's method applies as it is. A hinge's corner is rounded off
around the current β, and sharpened as β settles. That is the semismooth Newton augmented Lagrangian
method of Niu, Wang, Tang, Wang and Song (2019), arXiv:1910.01312.

It is indifferent to the conditioning of K, but a step costs the cube of the free rows, or of the
features if they are fewer.
"""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from svmviz.model.exact.program import LAST_DIGITS, Program, Stop
from svmviz.model.spaces import Stored

MAX_STEPS = 400
ENOUGH = 1e-7  # a precision that is accepted once the penalty can grow no more

# The penalty starts so that β crosses its box as f moves by 1/4 of a target, unless that is stiffer
# than 15 / the variance of φ(x). It is never so soft that all the rows together cannot hold f.
FIRST_OVER_BOX, FIRST_OVER_VARIANCE, LEAST_OVER_ROWS = 4, 15, 5
FIRST_OVER_GUESS, TRUST_IN_GUESS = 3, 0.6  # a guess allows more: violation ** −0.6 times as much
# Rounding swamps β beyond 1e8 times the box, or 1e12 over K. But below the box, rounds would crawl.
GREATEST_OVER_BOX, GREATEST_OVER_KERNEL, LEAST_GREATEST = 1e8, 1e12, 10
GROWTH = (100, 4, 3, 3, 2)  # of the penalty, by how many steps the last round needed
CRAWL = 12  # steps in a round, which show that the corner is too sharp for so distant a point
SOFTENING = 30  # what the penalty is then divided by

FLAT_ENOUGH = 0.15  # of the first slope, where a line search ends
MAX_TRIALS = 60  # in a line search
MAX_STRETCH = 10  # from one trial to the next
NEGLIGIBLE = 1e-20  # a logistic β, as a share of c
LEAST_CURVATURE = 1e-10  # of logistic loss, as a share of its β


class Multipliers(NamedTuple):
    """Minus the slope of each row's loss, at some f."""

    f: np.ndarray
    beta: np.ndarray
    is_free: np.ndarray  # whether the loss is curved there, so that β changes with f


class RoundedHinge:
    """β = anchor + penalty · (target − f), held within its box."""

    def __init__(self, program: Program, anchor: np.ndarray, penalty: float) -> None:
        self.program, self.anchor, self.penalty = program, anchor, penalty
        self._at_zero = anchor + penalty * program.target

    def wanted(self, f: np.ndarray) -> np.ndarray:
        return self.program.shrunk(self._at_zero - self.penalty * f, self.penalty)

    def multipliers(self, f: np.ndarray) -> Multipliers:
        program, wanted = self.program, self.wanted(f)
        beta = np.minimum(np.maximum(wanted, program.low), program.high)
        is_free = beta == wanted
        return Multipliers(f, beta, is_free & (beta != 0) if program.epsilon else is_free)

    def curvature(self, at: Multipliers, free: np.ndarray) -> np.ndarray | float:
        return self.penalty


class Logistic:
    def __init__(self, program: Program) -> None:
        self.program, self.penalty = program, program.c

    def multipliers(self, f: np.ndarray) -> Multipliers:
        beta = self.program.logistic_beta(f)
        return Multipliers(f, beta, np.abs(beta) > NEGLIGIBLE * self.penalty)

    def curvature(self, at: Multipliers, free: np.ndarray) -> np.ndarray | float:
        alpha = np.abs(at.beta[free])
        return alpha * np.maximum(1 - alpha / self.program.width[free], LEAST_CURVATURE)


SmoothLoss = RoundedHinge | Logistic


@dataclass
class Newton:
    """A search from the point (w, b). Rows held fixed elsewhere show only as a part of f."""

    program: Program
    w: np.ndarray
    b: float
    f: np.ndarray
    stop: Stop
    steps: int = 0

    def minimise(self, guess: np.ndarray, precision: float) -> np.ndarray:
        """Search until f has this precision, as a share of its resolution, or time is up.

        Returns β, of which `guess` is an estimate.
        """
        program = self.program
        at = self._logistic(precision) if program.logistic else self._hinge(guess, precision)
        if isinstance(program.space, Stored):  # w is β too, and carries less rounding
            return np.where(at.is_free, self.w.clip(program.low, program.high), at.beta)
        return at.beta

    def _tolerance(self, precision: float) -> float:
        return precision * self.program.resolution + LAST_DIGITS * self.program.reach

    def _is_over(self) -> bool:
        return self.steps >= MAX_STEPS or self.stop()

    def _logistic(self, precision: float) -> Multipliers:
        loss, tolerance = Logistic(self.program), self._tolerance(max(precision, ENOUGH))
        at = loss.multipliers(self.f)
        while True:
            before = at
            at, length, _ = self._step(loss, before)
            if np.abs(at.f - before.f).max() <= length * tolerance or self._is_over():
                return at

    def _hinge(self, guess: np.ndarray, precision: float) -> Multipliers:
        """Each round minimises the rounded hinge, and then moves its anchor and sharpens it."""
        loss = RoundedHinge(self.program, guess, self._first_penalty(guess))
        greatest = max(self._greatest_penalty(), loss.penalty)
        at, is_exact = loss.multipliers(self.f), False
        while True:
            at, steps, is_exact = (at, 0, True) if is_exact else self._round(loss, at)
            if precision and loss.penalty == greatest:
                precision = max(precision, ENOUGH)
            violation = np.abs(at.beta - loss.anchor).max() / loss.penalty if is_exact else inf
            if violation <= self._tolerance(precision) or self._is_over():
                return at
            if steps == CRAWL:
                loss = RoundedHinge(self.program, loss.anchor, loss.penalty / SOFTENING)
                at, is_exact = loss.multipliers(self.f), False
                continue
            growth = GROWTH[min(steps, len(GROWTH) - 1)]
            loss = RoundedHinge(self.program, at.beta, min(growth * loss.penalty, greatest))
            at, is_exact = self._predict(loss, at)

    def _round(self, loss: RoundedHinge, at: Multipliers) -> tuple[Multipliers, int, bool]:
        """Steps until what is left to gain is less than a new anchor would change.

        Returns β, the number of steps, and whether the last one was exact.
        """
        for steps in range(1, CRAWL + 1):
            before = at
            at, length, descent = self._step(loss, before)
            if length == 1 and self._is_same_piece(before, at):
                return at, min(steps, CRAWL - 1), True
            moved = at.beta - loss.anchor
            if descent * loss.penalty <= moved.dot(moved) or self._is_over():
                break
        return at, steps, False

    def _predict(self, loss: RoundedHinge, last: Multipliers) -> tuple[Multipliers, bool]:
        """A full step to the sharper hinge's minimum, if the same rows stay free. Did they?"""
        before = Multipliers(
            last.f, np.where(last.is_free, loss.wanted(last.f), last.beta), last.is_free
        )
        if not np.count_nonzero(last.is_free):
            return loss.multipliers(last.f), False
        dw, db, scores = self._direction(loss, before)
        self.w, self.b, self.f = self.w + dw, self.b + db, self.f + (scores + db)
        at = loss.multipliers(self.f)
        return at, self._is_same_piece(before, at)

    def _direction(self, loss: SmoothLoss, at: Multipliers) -> tuple[np.ndarray, float, np.ndarray]:
        """Newton's steps in w and in b, and the first one's change in the scores."""
        space, total, free = self.program.space, self.program.total, at.is_free.nonzero()[0]
        self.steps += 1
        if len(free):
            dw, db = space.newton_step(self.w, at.beta, free, loss.curvature(at, free), total)
        else:
            dw, db = space.combine(at.beta) - self.w, (at.beta.sum() - total) / loss.penalty
        return dw, float(db), space.scores(dw)

    def _step(self, loss: SmoothLoss, at: Multipliers) -> tuple[Multipliers, float, float]:
        """Move once. Returns the new β, the step's length, and the slope that it started down."""
        dw, db, scores = self._direction(loss, at)
        dual, df = self.program.space.dual(dw, scores), scores + db
        # At length t, the objective's slope is  linear + t·square − β·df.
        linear, square = float(self.w.dot(dual)) + self.program.total * db, float(dw.dot(dual))
        descent = float(at.beta.dot(df)) - linear
        length, at = self._line_search(loss, df, linear, square, descent)
        self.w, self.b, self.f = self.w + length * dw, self.b + length * db, at.f
        return at, length, descent

    def _line_search(
        self, loss: SmoothLoss, df: np.ndarray, linear: float, square: float, descent: float
    ) -> tuple[float, Multipliers]:
        """A length where the slope has nearly vanished, by false position and bisection in turn."""
        low, low_slope, high, high_slope = 0.0, -descent, inf, inf
        length, at = 1.0, loss.multipliers(self.f + df)
        for trial in range(MAX_TRIALS):
            slope = linear + length * square - float(at.beta.dot(df))
            if not abs(slope) > FLAT_ENOUGH * descent > 0:
                break
            if slope > 0:
                high, high_slope = length, slope
            else:
                low, low_slope = length, slope
            if high == inf:
                length *= descent / max(slope + descent, descent / MAX_STRETCH)
            elif trial % 2:
                length = (low + high) / 2
            else:
                length = low + (high - low) * low_slope / (low_slope - high_slope)
            at = loss.multipliers(self.f + length * df)
        return length, at

    def _is_same_piece(self, before: Multipliers, after: Multipliers) -> bool:
        """Whether no row reached or left a bound: then a full step was exact."""
        if before.is_free.tobytes() != after.is_free.tobytes():
            return False
        program, free = self.program, np.count_nonzero(after.is_free)
        if not free and abs(after.beta.sum() - program.total) > LAST_DIGITS * program.width.sum():
            return False
        return bool(np.count_nonzero(before.beta != after.beta) <= free)

    def _first_penalty(self, guess: np.ndarray) -> float:
        """Soft enough that many rows are free, yet stiff enough to hold f in place."""
        program = self.program
        variance, largest = program.space.variance or 1.0, float(np.abs(guess).max())
        if not largest:
            penalty = min(
                FIRST_OVER_BOX * program.c / program.reach, FIRST_OVER_VARIANCE / variance
            )
        elif guess is self.w:  # then f is its own, and shows how good a guess it is
            violation = min(max(program.violation(guess, self.f) / program.reach, ENOUGH), 1)
            penalty = largest / program.reach
            penalty = min(
                penalty / violation**TRUST_IN_GUESS, max(self._greatest_penalty(), penalty)
            )
        else:
            penalty = FIRST_OVER_GUESS * largest / program.reach
        return max(penalty, LEAST_OVER_ROWS / (program.rows * variance))

    def _greatest_penalty(self) -> float:
        space, box = self.program.space, self.program.c / self.program.reach
        over_kernel = GREATEST_OVER_KERNEL / space.largest
        return min(GREATEST_OVER_BOX * box, max(over_kernel, LEAST_GREATEST * box))
