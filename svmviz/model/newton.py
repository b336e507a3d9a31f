"""Newton's method for ½‖w‖² + c Σ loss(y f), with the hinge's margin at 1.

A row's pull, β = −c ∂loss/∂f, is yα for the hinge. At the optimum w = Σ βᵢ φ(xᵢ) and Σ β = 0.
Logistic loss is smooth, so Newton's method applies as it is. The hinge's corner is rounded off
around the current β, and sharpened as β settles: an augmented Lagrangian method.
"""

from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

import numpy as np

from svmviz.model.objective import sigmoid
from svmviz.model.spaces import Features, Stored

PRECISION = 1e-7
# Aiming just past the margin keeps rounding from leaving a slack that a large c would magnify.
MARGIN = 1 + PRECISION
MAX_STEPS = 400
THIN = 3  # the first step from cold looks at one row in this many
CRAWL = 12  # steps at one stiffness, after which the corner is too sharp for so distant a point


class Pulls(NamedTuple):
    beta: np.ndarray
    bent: np.ndarray  # the rows where the loss is curved, so that β changes with f


def box(y: np.ndarray, c: float) -> tuple[np.ndarray, np.ndarray]:
    """The least and greatest β of each row."""
    low = np.minimum(c * y, 0.0)
    return low, low + c


class RoundedHinge:
    """β = anchor + stiffness · (y − f), held within its box."""

    def __init__(self, y: np.ndarray, c: float, anchor: np.ndarray, stiffness: float) -> None:
        self.target = MARGIN * y
        self.low, self.high = box(y, c)
        self.anchor, self.stiffness = anchor, stiffness

    def unbounded(self, f: np.ndarray) -> np.ndarray:
        return self.anchor + self.stiffness * (self.target - f)

    def pulls(self, f: np.ndarray) -> Pulls:
        wanted = self.unbounded(f)
        beta = np.minimum(np.maximum(wanted, self.low), self.high)
        return Pulls(beta, (beta == wanted).nonzero()[0])

    def curvature(self, pulls: Pulls) -> np.ndarray:
        return np.full(len(pulls.bent), self.stiffness)


class Logistic:
    def __init__(self, y: np.ndarray, c: float) -> None:
        self.y, self.stiffness = y, c

    def pulls(self, f: np.ndarray) -> Pulls:
        pull = sigmoid(-self.y * f)
        return Pulls(self.stiffness * self.y * pull, (pull > 1e-20).nonzero()[0])

    def curvature(self, pulls: Pulls) -> np.ndarray:
        alpha = np.abs(pulls.beta[pulls.bent])
        return alpha * np.maximum(1 - alpha / self.stiffness, 1e-10)


Loss = RoundedHinge | Logistic


@dataclass
class Newton:
    """A search from the point (w, b) with scores f.

    Rows held fixed elsewhere show only as a part of f, and in `total`, the Σ β to reach.
    """

    space: Features | Stored
    y: np.ndarray
    c: float
    w: np.ndarray
    b: float
    f: np.ndarray
    total: float
    deadline: float
    precision: float = PRECISION  # of f

    def minimise(self, loss: str, beta: np.ndarray) -> Pulls:
        """Search until done or out of time. `beta` is a guess at the final pulls."""
        # At small c, f hardly varies from row to row, and must be resolved that much more finely.
        tolerance = self.precision * min(1.0, self.c * self.space.variance) + 1e-14
        if loss == "hinge":
            return self._minimise_hinge(beta, tolerance)
        return self._minimise_logistic(tolerance)

    def _minimise_logistic(self, tolerance: float) -> Pulls:
        loss = Logistic(self.y, self.c)
        pulls = loss.pulls(self.f)
        for _ in range(MAX_STEPS):
            before = self.f
            pulls, length, _ = self._step(loss, pulls)
            if np.abs(self.f - before).max() <= length * tolerance:
                break
            if perf_counter() > self.deadline:
                break
        return pulls

    def _minimise_hinge(self, beta: np.ndarray, tolerance: float) -> Pulls:
        loss = RoundedHinge(self.y, self.c, beta, self._first_stiffness(beta))
        stiffest = max(loss.stiffness, self._greatest_stiffness())
        pulls, steps = loss.pulls(self.f), 0
        if leap := bool(len(pulls.bent) == len(beta) > 100 and not beta.any()):
            # From cold, every row is bent. A step on a sample of them is as good and far cheaper.
            sample = pulls.bent[::THIN]
            pulls = Pulls(np.where(pulls.bent % THIN, 0, pulls.beta), sample)
        for _ in range(MAX_STEPS):
            before = pulls
            pulls, length, gain = self._step(loss, before, leap=leap)
            steps += 1
            moved = pulls.beta - loss.anchor
            solved = length == 1 and self._same_piece(before, pulls)
            if solved and np.abs(moved).max() <= loss.stiffness * tolerance:
                return pulls
            if (solved or not leap) and perf_counter() > self.deadline:
                return pulls
            nearly = not leap and gain * loss.stiffness <= moved @ moved / 2
            leap = solved or nearly
            if leap:
                growth = 20 if steps == 1 else 5 if steps <= 3 else 2
                loss.anchor, loss.stiffness = pulls.beta, min(growth * loss.stiffness, stiffest)
                # The same rows will most likely stay bent, so the next step assumes it.
                beta = pulls.beta.copy()
                beta[pulls.bent] = loss.unbounded(self.f)[pulls.bent]
                pulls, steps = Pulls(beta, pulls.bent), 0
            elif steps % CRAWL == 0 or (length < 0.1 and not len(pulls.bent) and steps > 2):
                loss.stiffness /= 30
                pulls = loss.pulls(self.f)
        return loss.pulls(self.f)

    def _step(self, loss: Loss, pulls: Pulls, *, leap: bool = False) -> tuple[Pulls, float, float]:
        """Move once. Returns the new pulls, the step's length, and the slope it started down."""
        beta, bent = pulls
        if len(bent):
            dw, db = self.space.newton_step(self.w, beta, bent, loss.curvature(pulls), self.total)
        else:
            dw, db = self.space.combine(beta) - self.w, (beta.sum() - self.total) / loss.stiffness
        scores = self.space.scores(dw)
        dual, df = self.space.dual(dw, scores), scores + db
        # At length t, the objective's slope is  linear + t·square − β·df.
        linear, square = self.w @ dual + self.total * db, dw @ dual
        gain = beta @ df - linear
        if (leap and len(bent)) or gain <= 0:
            length, pulls = 1.0, loss.pulls(self.f + df)
        else:
            length, pulls = self._search(loss, df, linear, square, gain)
        self.w, self.b, self.f = self.w + length * dw, self.b + length * db, self.f + length * df
        return pulls, length, gain

    def _search(
        self, loss: Loss, df: np.ndarray, linear: float, square: float, gain: float
    ) -> tuple[float, Pulls]:
        """A length where the slope has nearly vanished: Newton again, kept within a bracket."""
        low, length, high = 0.0, 1.0, np.inf
        for attempt in range(40):
            pulls = loss.pulls(self.f + length * df)
            slope = linear + length * square - pulls.beta @ df
            if abs(slope) <= gain * (0.5 if attempt == 0 else 0.15) or attempt == 39:
                break
            low, high = (low, length) if slope > 0 else (length, high)
            bend = square + loss.curvature(pulls) @ df[pulls.bent] ** 2
            guess = length - slope / bend if bend > 0 else np.inf
            fallback = min((low + high) / 2, 10 * length)
            length = guess if low < guess < min(high, 10 * length) else fallback
        return length, pulls

    def _same_piece(self, before: Pulls, after: Pulls) -> bool:
        """Whether no row reached or left a bound: then a full step was exact."""
        if before.bent.tobytes() != after.bent.tobytes():
            return False
        changed = before.beta != after.beta
        changed[after.bent] = False
        balanced = len(after.bent) > 0 or abs(after.beta.sum() - self.total) < 1e-9 * self.c
        return balanced and not changed.any()

    def _first_stiffness(self, beta: np.ndarray) -> float:
        """Soft enough that many rows are bent, yet stiff enough to hold f in place."""
        variance = max(self.space.variance, 1e-12)
        stiffness = 3 * np.abs(beta).max() or min(6 * self.c, 30 / variance)
        return max(stiffness, 5 / (len(beta) * variance))

    def _greatest_stiffness(self) -> float:
        """Beyond this, rounding in f or in K swamps β."""
        if isinstance(self.space, Features):
            return 1e7 * self.c
        return min(1e9 * self.c, max(1e12 / (self.space.K.diagonal().max() or 1), self.c))
