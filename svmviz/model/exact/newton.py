"""Newton's method on the primal objective.

At the optimum each β is minus the slope of its row's loss, w = Σ βᵢ φ(xᵢ) and Σ β = total.
Logistic loss is smooth, so Newton's method applies as it is. A hinge's corner is rounded off
around the current β, and sharpened as β settles: an augmented Lagrangian method.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from svmviz.model.exact.program import Program
from svmviz.model.spaces import Features, Stored

PRECISION = 1e-7  # of f, as a share of its resolution
MAX_STEPS = 400
THIN = 3  # the first step from cold looks at one row in this many
CRAWL = 12  # steps at one penalty, after which the corner is too sharp for so distant a point

Stop = Callable[[], bool]  # whether time is up


class Multipliers(NamedTuple):
    beta: np.ndarray
    free: np.ndarray  # the rows where the loss is curved, so that β changes with f


class RoundedHinge:
    """β = anchor + penalty · (target − f), held within its box."""

    def __init__(self, program: Program, anchor: np.ndarray, penalty: float) -> None:
        self.program, self.anchor, self.penalty = program, anchor, penalty

    def multipliers(self, f: np.ndarray) -> Multipliers:
        program = self.program
        wanted = program.shrunk(self.anchor + self.penalty * (program.target - f), self.penalty)
        beta = np.minimum(np.maximum(wanted, program.low), program.high)
        return Multipliers(beta, np.logical_and(beta == wanted, beta).nonzero()[0])

    def curvature(self, at: Multipliers) -> np.ndarray | float:
        return self.penalty

    def sharpen(self, at: Multipliers, penalty: float) -> Multipliers:
        """Round the corner around `at` instead. Returns β as if the same rows stayed free."""
        beta = at.beta.copy()
        beta[at.free] += (at.beta - self.anchor)[at.free] * (penalty / self.penalty)
        self.anchor, self.penalty = at.beta, penalty
        return Multipliers(beta, at.free)


class Logistic:
    def __init__(self, program: Program) -> None:
        self.program, self.penalty = program, program.c

    def multipliers(self, f: np.ndarray) -> Multipliers:
        beta = self.program.logistic_beta(f)
        return Multipliers(beta, (np.abs(beta) > 1e-20 * self.penalty).nonzero()[0])

    def curvature(self, at: Multipliers) -> np.ndarray | float:
        alpha = np.abs(at.beta[at.free])
        return alpha * np.maximum(1 - alpha / self.program.width[at.free], 1e-10)


SmoothLoss = RoundedHinge | Logistic


@dataclass
class Newton:
    """A search from the point (w, b). Rows held fixed elsewhere show only as a part of f."""

    program: Program
    w: np.ndarray
    b: float
    f: np.ndarray
    stop: Stop

    def minimise(self, guess: np.ndarray, precision: float = PRECISION) -> np.ndarray:
        """Search until done or out of time, and return β, of which `guess` is an estimate."""
        program = self.program
        tolerance = precision * program.resolution + 1e-14 * program.reach
        beta, free = (
            self._logistic(tolerance) if program.logistic else self._hinge(guess, tolerance)
        )
        if isinstance(program.space, Stored):  # w is β too, and carries less rounding
            beta[free] = self.w.clip(program.low, program.high)[free]
        return beta

    def _logistic(self, tolerance: float) -> Multipliers:
        loss = Logistic(self.program)
        at = loss.multipliers(self.f)
        for _ in range(MAX_STEPS):
            before = self.f
            at, length, _ = self._step(loss, at)
            if np.abs(self.f - before).max() <= length * tolerance or self.stop():
                break
        return at

    def _hinge(self, guess: np.ndarray, tolerance: float) -> Multipliers:
        loss = RoundedHinge(self.program, guess, self._first_penalty(guess))
        greatest = max(loss.penalty, self._greatest_penalty())
        at, steps = loss.multipliers(self.f), 0
        if full_step := bool(len(at.free) > 100 and not guess.any()):
            # From cold, most rows are free. A step on a sample of them is as good and far cheaper.
            at = Multipliers(np.where(np.arange(len(guess)) % THIN, 0, at.beta), at.free)
            at = Multipliers(at.beta, at.free[at.free % THIN == 0])
        for _ in range(MAX_STEPS):
            before = at
            at, length, descent = self._step(loss, before, full=full_step)
            steps += 1
            moved = at.beta - loss.anchor
            solved = length == 1 and self._same_piece(before, at)
            if solved and np.abs(moved).max() <= loss.penalty * tolerance:
                return at
            if (solved or not full_step) and self.stop():
                return at
            full_step = solved or (not full_step and descent * loss.penalty <= moved @ moved / 2)
            if full_step:
                growth = 20 if steps == 1 else 5 if steps <= 3 else 2
                at, steps = loss.sharpen(at, min(growth * loss.penalty, greatest)), 0
            elif steps % CRAWL == 0 or (length < 0.1 and not len(at.free) and steps > 2):
                loss.penalty /= 30
                at = loss.multipliers(self.f)
        return loss.multipliers(self.f)

    def _step(
        self, loss: SmoothLoss, at: Multipliers, *, full: bool = False
    ) -> tuple[Multipliers, float, float]:
        """Move once. Returns the new β, the step's length, and the slope that it started down."""
        space, total, (beta, free) = self.program.space, self.program.total, at
        assert isinstance(space, Features | Stored)
        if len(free):
            dw, db = space.newton_step(self.w, beta, free, loss.curvature(at), total)
        else:
            dw, db = space.combine(beta) - self.w, (beta.sum() - total) / loss.penalty
        scores = space.scores(dw)
        dual, df = space.dual(dw, scores), scores + db
        # At length t, the objective's slope is  linear + t·square − β·df.
        linear, square = self.w @ dual + total * db, dw @ dual
        descent = beta @ df - linear
        if (full and len(free)) or descent <= 0:
            length, at = 1.0, loss.multipliers(self.f + df)
        else:
            length, at = self._line_search(loss, df, linear, square, descent)
        self.w, self.b, self.f = self.w + length * dw, self.b + length * db, self.f + length * df
        return at, length, descent

    def _line_search(
        self, loss: SmoothLoss, df: np.ndarray, linear: float, square: float, descent: float
    ) -> tuple[float, Multipliers]:
        """A length where the slope has nearly vanished: Newton again, kept within a bracket."""
        low, length, high = 0.0, 1.0, np.inf
        for attempt in range(40):
            at = loss.multipliers(self.f + length * df)
            slope = linear + length * square - at.beta @ df
            if abs(slope) <= descent * (0.5 if attempt == 0 else 0.15) or attempt == 39:
                break
            low, high = (low, length) if slope > 0 else (length, high)
            moving = df[at.free]
            curvature = square + (loss.curvature(at) * moving) @ moving
            guess = length - slope / curvature if curvature > 0 else np.inf
            fallback = min((low + high) / 2, 10 * length)
            length = guess if low < guess < min(high, 10 * length) else fallback
        return length, at

    def _same_piece(self, before: Multipliers, after: Multipliers) -> bool:
        """Whether no row reached or left a bound: then a full step was exact."""
        if before.free.tobytes() != after.free.tobytes():
            return False
        program = self.program
        changed = before.beta != after.beta
        crossed = program.epsilon and (before.beta * after.beta)[after.free].min(initial=0) < 0
        changed[after.free] = crossed  # from one side of the tube to the other
        balanced = len(after.free) > 0 or abs(after.beta.sum() - program.total) < 1e-9 * program.c
        return balanced and not changed.any()

    def _first_penalty(self, guess: np.ndarray) -> float:
        """Soft enough that many rows are free, yet stiff enough to hold f in place."""
        program = self.program
        variance = max(program.space.variance, 1e-12)
        cold = min(6 * program.c / program.reach, 30 / variance)
        return max(3 * np.abs(guess).max() / program.reach or cold, 5 / (program.rows * variance))

    def _greatest_penalty(self) -> float:
        """Beyond this, rounding in f or in K swamps β."""
        space, c = self.program.space, self.program.c / self.program.reach
        if isinstance(space, Stored):
            return min(1e9 * c, max(1e12 / (space.K.diagonal().max() or 1), c))
        return 1e7 * c
