"""Newton's method on the primal objective.

At the optimum each β is minus the slope of its row's loss, w = Σ βᵢ φ(xᵢ) and Σ β = total.
Logistic loss is smooth, so Newton's method applies as it is. A hinge's corner is rounded off
around the current β, and sharpened as β settles: an augmented Lagrangian method.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from svmviz.model.exact.program import Program, Stop
from svmviz.model.spaces import Coefficients, Features, Stored

PRECISION = 1e-7  # of f, as a share of its resolution
MAX_STEPS = 400
THIN = 5  # the first step from cold looks at one row in this many
CRAWL = 12  # steps at one penalty, after which the corner is too sharp for so distant a point


def step_cost(free: float) -> float:
    """About how many microseconds a step takes. Other methods go on while they cost less."""
    return 70 + 0.012 * free**2 * (1 + free / 1000)


class Multipliers(NamedTuple):
    beta: np.ndarray
    free: np.ndarray  # the rows where the loss is curved, so that β changes with f
    f: np.ndarray


class RoundedHinge:
    """β = anchor + penalty · (target − f − ridge · β), held within its box."""

    def __init__(
        self, program: Program, anchor: np.ndarray, penalty: float, ridge: np.ndarray | None
    ) -> None:
        self.program, self.ridge = program, ridge
        self.round_off(anchor, penalty)

    def round_off(self, anchor: np.ndarray, penalty: float) -> None:
        self.anchor, self.penalty = anchor, penalty
        self.damping = None if self.ridge is None else 1 / (1 + penalty * self.ridge)

    def multipliers(self, f: np.ndarray) -> Multipliers:
        program = self.program
        wanted = program.shrunk(self.anchor + self.penalty * (program.target - f), self.penalty)
        if self.damping is not None:
            wanted *= self.damping
        beta = np.minimum(np.maximum(wanted, program.low), program.high)
        inside = beta == wanted
        return Multipliers(
            beta, (inside & (beta != 0) if program.epsilon else inside).nonzero()[0], f
        )

    def curvature(self, at: Multipliers) -> np.ndarray | float:
        return self.penalty if self.damping is None else self.penalty * self.damping[at.free]

    def sharpen(self, at: Multipliers, penalty: float) -> Multipliers:
        """Round the corner around `at` instead. Returns β as if the same rows stayed free."""
        beta, violation = at.beta.copy(), (at.beta - self.anchor)[at.free] / self.penalty
        self.round_off(at.beta, penalty)
        beta[at.free] += self.curvature(at) * violation
        return Multipliers(beta, at.free, at.f)


class Logistic:
    def __init__(self, program: Program) -> None:
        self.program, self.penalty = program, program.c

    def multipliers(self, f: np.ndarray) -> Multipliers:
        beta = self.program.logistic_beta(f)
        return Multipliers(beta, (np.abs(beta) > 1e-20 * self.penalty).nonzero()[0], f)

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
    ridge: np.ndarray | None = None  # added to the diagonal of K, under a hinge

    def minimise(self, guess: np.ndarray, precision: float = PRECISION) -> np.ndarray:
        """Search until done or out of time, and return β, of which `guess` is an estimate."""
        program = self.program
        tolerance = precision * program.resolution + 1e-14 * program.reach
        beta, free, _ = (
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
        rough = self.ridge is not None  # then the answer is only a guess, and need not be solved
        greatest = self._greatest_penalty()
        loss = RoundedHinge(self.program, guess, self._first_penalty(guess, greatest), self.ridge)
        at, steps, greatest = loss.multipliers(self.f), 0, max(loss.penalty, greatest)
        if full_step := bool(len(at.free) > 100 and not guess.any()):
            # From cold, most rows are free. A step on a sample of them is as good and far cheaper.
            sample, beta = at.free[::THIN], np.zeros(len(guess))
            beta[sample] = at.beta[sample]
            at = Multipliers(beta, sample, at.f)
        for _ in range(MAX_STEPS):
            before = at
            at, length, descent = self._step(loss, before, full=full_step)
            steps += 1
            moved = at.beta - loss.anchor
            solved = length == 1 and self._same_piece(before, at)
            nearly = not full_step and descent * loss.penalty <= moved.dot(moved)
            if (solved or (nearly and rough)) and np.abs(moved).max() <= loss.penalty * tolerance:
                return at
            if (solved or not full_step) and self.stop():
                return at
            if full_step := solved or nearly:
                growth = 10 if steps == 1 else 3 if steps <= 3 else 2
                at, steps = loss.sharpen(at, min(growth * loss.penalty, greatest)), 0
            elif steps % CRAWL == 0 or (length < 0.1 and not len(at.free) and steps > 2):
                loss.round_off(loss.anchor, loss.penalty / 30)
                at = loss.multipliers(self.f)
        return loss.multipliers(self.f)

    def _step(
        self, loss: SmoothLoss, at: Multipliers, *, full: bool = False
    ) -> tuple[Multipliers, float, float]:
        """Move once. Returns the new β, the step's length, and the slope that it started down."""
        space, total, (beta, free) = self.program.space, self.program.total, at[:2]
        assert isinstance(space, Features | Coefficients)
        if len(free):
            dw, db = space.newton_step(self.w, beta, free, loss.curvature(at), total)
        else:
            dw, db = space.combine(beta) - self.w, (beta.sum() - total) / loss.penalty
        scores = space.scores(dw)
        dual, df = space.dual(dw, scores), scores + db
        # At length t, the objective's slope is  linear + t·square − β·df.
        linear, square = float(self.w.dot(dual)) + total * db, float(dw.dot(dual))
        descent = float(beta.dot(df)) - linear
        if (full and len(free)) or descent <= 0:
            length, at = 1.0, loss.multipliers(self.f + df)
        else:
            length, at = self._line_search(loss, df, linear, square, descent)
        self.w, self.b = self.w + (dw if length == 1 else length * dw), self.b + length * db
        self.f = at.f
        return at, length, descent

    def _line_search(
        self, loss: SmoothLoss, df: np.ndarray, linear: float, square: float, descent: float
    ) -> tuple[float, Multipliers]:
        """A length where the slope has nearly vanished: Newton again, kept within a bracket."""
        low, length, high = 0.0, 1.0, np.inf
        for attempt in range(40):
            at = loss.multipliers(self.f + (df if length == 1 else length * df))
            slope = linear + length * square - float(at.beta.dot(df))
            if abs(slope) <= descent * 0.3 or attempt == 39:
                break
            low, high = (low, length) if slope > 0 else (length, high)
            moving = df[at.free]
            curvature = square + float(moving.dot(loss.curvature(at) * moving))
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

    def _first_penalty(self, guess: np.ndarray, greatest: float) -> float:
        """Soft enough that many rows are free, yet stiff enough to hold f in place."""
        program = self.program
        variance = max(program.space.variance, 1e-12)
        penalty = 3 * np.abs(guess).max() / program.reach
        if not penalty:
            penalty = min(6 * program.c / program.reach, 15 / variance)
        elif guess is self.w:  # then f is its own, and shows how good a guess it is
            up, down = program.violations(guess, self.f)
            violation = min(max((up.max() + down.max()) / program.reach, 1e-6), 1)
            penalty = min(penalty / 3 / violation**0.6, max(greatest, penalty))
        return max(penalty, 5 / (program.rows * variance))

    def _greatest_penalty(self) -> float:
        """Beyond this, rounding in f or in K swamps β."""
        space, c = self.program.space, self.program.c / self.program.reach
        if isinstance(space, Stored):
            return min(1e9 * c, max(1e12 / (space.K.diagonal().max() or 1), c))
        return 1e7 * c
