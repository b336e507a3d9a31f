"""The duality gap: a proof of how close ½‖w‖² + c Σ loss(y f) is to its least value."""

from dataclasses import dataclass, replace

import numpy as np

from svmviz.model.newton import MARGIN
from svmviz.model.objective import LOSSES, best_intercept
from svmviz.model.spaces import Space


@dataclass(frozen=True)
class Problem:
    """One class against the rest, with λ = δ = 1."""

    space: Space
    y: np.ndarray
    c: float
    loss: str


@dataclass(frozen=True)
class Solution:
    w: np.ndarray
    b: float
    scores: np.ndarray  # without b
    beta: np.ndarray
    square: float  # ‖w‖²
    value: float
    bound: float  # no (w, b) has a lower value

    @property
    def gap(self) -> float:
        # A bound above the value is rounding, and is no more to be trusted than one below.
        return abs(self.value - self.bound) / self.value


def evaluate(
    problem: Problem, w: np.ndarray, b: float, scores: np.ndarray, beta: np.ndarray
) -> Solution:
    """The objective at w, with the trivial bound 0. The hinge replaces b by the best one."""
    if problem.loss == "hinge":
        b = float(best_intercept(scores, problem.y, MARGIN))
    square = max(float(w @ problem.space.dual(w, scores)), 0.0)
    losses = LOSSES[problem.loss].value(problem.y * (scores + b), 1.0).sum()
    return Solution(w, b, scores, beta, square, square / 2 + problem.c * float(losses), 0.0)


def certify(
    problem: Problem, w: np.ndarray, b: float, scores: np.ndarray, beta: np.ndarray
) -> Solution:
    """As `evaluate`, bounded by the dual objective: any β in its box with Σ β = 0 gives a bound."""
    space, c = problem.space, problem.c
    beta = balanced(beta, c)
    v = space.combine(beta)
    v_scores = scores if v is w else scores + space.scores(v - w)
    bound = c * LOSSES[problem.loss].dual(np.abs(beta) / c).sum() - v @ space.dual(v, v_scores) / 2
    return replace(evaluate(problem, w, b, scores, beta), bound=max(float(bound), 0.0))


def balanced(beta: np.ndarray, c: float) -> np.ndarray:
    """β with Σ β = 0, by shrinking the heavier class: its rows off the bound if they suffice."""
    excess = beta.sum()
    if abs(excess) <= 1e-14 * np.abs(beta).sum():
        return beta
    heavier = beta * excess > 0
    free = heavier & (np.abs(beta) < c)
    rows = free if abs(beta[free].sum()) > 2 * abs(excess) else heavier
    return np.where(rows, beta * max(0.0, 1 - excess / beta[rows].sum()), beta)
