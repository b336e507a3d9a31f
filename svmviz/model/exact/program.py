"""The one quadratic program that the exact trainer solves. With a β for each row:

    maximise    Σ (targetᵢ βᵢ − ε |βᵢ|) − ½ βᵀKβ
    subject to  lowᵢ ≤ βᵢ ≤ highᵢ   and   Σ β = total

It is the dual of finding f(x) = w·φ(x) + b, where w = Σ βᵢ φ(xᵢ), that will

    minimise    ½ ‖w‖² + total · b + Σ lossᵢ(f(xᵢ))

A row's loss is highᵢ for each unit that f falls below targetᵢ − ε, and −lowᵢ for each unit that it
rises above targetᵢ + ε. Each task only fills in the terms:

    task          target   box                    total   ε
    classes       y = ±1   between 0 and c·y      0       0
    hard margin   y = ±1   between 0 and ∞·y      0       0
    regression    y        −c to c                0       the tube's half width
    one class     0        0 to 1                 ν·m     0

A row's weight multiplies its box. Its β is *free* if it is neither 0 nor at an end of the box.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmviz.model.exact.ties import excess
from svmviz.model.spaces import EPSILON, TINY, Space

ROUNDING = 1e-12  # of a sum, as a share of its size
LAST_DIGITS = 1e-14  # likewise, where it must be as small as it can
LARGEST_EXPONENT = 700
UNIQUE = 1e-6  # a range of b, as a share of f's resolution, that counts as one value

Stop = Callable[[], bool]  # whether time is up


@dataclass(frozen=True, eq=False)
class Program:
    space: Space  # which holds K
    target: np.ndarray
    low: np.ndarray  # at most 0
    high: np.ndarray  # at least 0
    total: float = 0.0
    epsilon: float = 0.0
    logistic: bool = False  # for classes only: the loss is c log(1 + exp(−y f)) instead
    positive_first: bool = False  # whether LIBSVM would take the positive class as its first

    @property
    def rows(self) -> int:
        return len(self.target)

    @cached_property
    def width(self) -> np.ndarray:
        """Of each row's box. For classes it is the row's c."""
        return self.high - self.low

    @cached_property
    def c(self) -> float:
        return float(self.width.max())

    @cached_property
    def reach(self) -> float:
        """The scale of the targets. Without one, it is as far as one row can move f."""
        return float(np.abs(self.target).max()) or self.c * self.space.variance or 1.0

    @cached_property
    def resolution(self) -> float:
        """The scale on which f differs between rows: at small c, far less than the targets do."""
        return min(self.reach, self.c * self.space.variance)

    def free(self, beta: np.ndarray) -> np.ndarray:
        return (beta > self.low) & (beta < self.high) & (beta != 0)

    def distances(self, f: np.ndarray) -> np.ndarray:
        """Of each row from the corner of its loss."""
        distances = np.abs(self.target - f)
        return np.abs(distances - self.epsilon) if self.epsilon else distances

    def shrunk(self, values: np.ndarray, step: float) -> np.ndarray:
        """`values` moved towards 0 by step · ε, which is how the term ε|β| acts on a step."""
        if not self.epsilon:
            return values
        return values - np.minimum(np.maximum(values, -step * self.epsilon), step * self.epsilon)

    def violations(self, beta: np.ndarray, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The KKT violations: the objective's slope as each β rises, and as it falls.

        At the optimum none is above 0.
        """
        if self.logistic:
            up = (self.logistic_beta(f) - beta) / self.c
            return up, -up
        up = self.target - f
        down = -up
        if self.epsilon:
            up -= np.where(beta < 0, -self.epsilon, self.epsilon)
            down -= np.where(beta > 0, -self.epsilon, self.epsilon)
        return np.where(beta < self.high, up, -np.inf), np.where(beta > self.low, down, -np.inf)

    def violation(self, beta: np.ndarray, f: np.ndarray) -> float:
        """The steepest way up that keeps Σ β. It does not depend on b."""
        up, down = self.violations(beta, f)
        return float(up.max() + down.max())

    def one_sided(self, beta: np.ndarray, f: np.ndarray) -> tuple[np.ndarray, ...]:
        """The box and the gradient if each β keeps to one side of 0, where ε|β| is linear."""
        gradient = self.target - f
        if not self.epsilon:
            return self.low, self.high, gradient
        side = np.where(np.where(beta, beta, gradient) < 0, -1, 1)
        return self.low * (side < 0), self.high * (side > 0), gradient - self.epsilon * side

    def logistic_beta(self, f: np.ndarray) -> np.ndarray:
        """Minus the slope of each row's logistic loss."""
        return (self.high + self.low) / (1 + np.exp(np.minimum(self.target * f, LARGEST_EXPONENT)))

    def losses(self, f: np.ndarray) -> float:
        if self.logistic:
            return float(self.width @ np.logaddexp(0.0, -self.target * f))
        residual = self.shrunk(self.target - f, 1.0)
        return float(np.maximum(self.high * residual, self.low * residual).sum())

    def linear_term(self, beta: np.ndarray) -> float:
        """The dual objective without its −½ βᵀKβ. For logistic loss it is an entropy."""
        if self.logistic:
            p = (np.abs(beta) / np.maximum(self.width, TINY)).clip(TINY, 1 - EPSILON)
            return float(-self.width @ (p * np.log(p) + (1 - p) * np.log1p(-p)))
        return float(self.target @ beta - (self.epsilon and self.epsilon * np.abs(beta).sum()))

    def best_intercept(self, scores: np.ndarray) -> float:
        """The b with the least loss, given w·φ(x) for each row. Of many, LIBSVM's.

        The objective's slope in b starts at total − Σ high, and jumps at each kink of a loss.
        """
        kinks, jumps = self.target - scores, self.width
        if self.epsilon:
            kinks = np.concatenate([kinks - self.epsilon, kinks + self.epsilon])
            jumps = np.concatenate([self.high, -self.low])
        order = kinks.argsort()
        climbed = jumps[order].cumsum()
        level, rounding = self.high.sum() - self.total, ROUNDING * climbed[-1]
        flat = max(level - rounding, rounding), min(level + rounding, climbed[-1] - rounding)
        start, end = climbed.searchsorted(flat).tolist()
        first, last = kinks.item(order[start]), kinks.item(order[end])
        if last - first <= UNIQUE * self.resolution or not self._may_tilt:
            return (first + last) / 2
        is_passed = kinks <= first
        ups, downs = self.high[~is_passed[: self.rows]], -self.low[is_passed[-self.rows :]]
        ups, downs = np.append(ups, -self.total), np.append(downs, self.total)
        slope = -excess(ups, downs) if self.positive_first else excess(downs, ups)
        return first if slope > 0 else last if slope < 0 else (first + last) / 2

    @cached_property
    def _may_tilt(self) -> bool:
        """Whether rounding can tilt a level stretch of b, in a way that can be foreseen.

        Equal boxes cancel exactly, and rows with weights of their own leave it to chance.
        """
        return len(np.unique(self.width[self.width > 0])) == (1 if self.total else 2)

    def feasible(self, beta: np.ndarray) -> np.ndarray:
        """A β near this one, which is in its box, with Σ β = total. As few rows move as can."""
        surplus = beta.sum() - self.total
        size = np.abs(beta)
        if abs(surplus) <= LAST_DIGITS * size.sum():
            return beta
        spare = np.minimum(size, np.minimum(beta - self.low, self.high - beta))  # of free rows
        for room in (spare / 2, np.where(beta * surplus > 0, size, 0.0)):
            if room.sum() >= abs(surplus):
                return beta - room * (surplus / room.sum())
        room = beta - self.low if surplus > 0 else self.high - beta
        moved = (abs(surplus) - (room.cumsum() - room)).clip(0, room)
        return (beta - np.sign(surplus) * moved).clip(self.low, self.high)

    def with_clearance(self, share: float) -> "Program":
        """Aimed just past each margin, so that an error in f leaves no loss for c to magnify."""
        if self.logistic:
            return self
        clearance = share * self.resolution
        aim = copy(self)  # with its scales, or targets of 0 would take the clearance for their own
        if self.epsilon:
            vars(aim)["epsilon"] = max(self.epsilon - clearance, 0.0)
        else:
            vars(aim)["target"] = self.target + clearance * np.sign(self.high + self.low)
        return aim

    def part(self, rows: np.ndarray, space: Space, beta: np.ndarray) -> "Program":
        """The same terms for some rows, whose kernel is in `space`, while the rest keep this β."""
        target, low, high = self.target[rows], self.low[rows], self.high[rows]
        total = float(self.total - beta.sum() + beta[rows].sum())
        return Program(space, target, low, high, total, self.epsilon, self.logistic)
