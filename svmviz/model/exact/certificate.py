"""The duality gap: a proof of how close a point is to the optimum."""

from dataclasses import dataclass, replace

import numpy as np

from svmviz.model.exact.program import Program

GOAL = 1e-5  # the relative gap at which the search stops
CERTIFIED = 1e-3  # the gap that still counts, where the goal is too costly or lost in rounding
MANY_FREE = 350  # free rows, beyond which it is too costly


@dataclass(frozen=True, eq=False)
class Start:
    """What an earlier or a rougher solution suggests. It saves time, and changes no answer."""

    w: np.ndarray
    beta: np.ndarray
    f: np.ndarray


@dataclass(frozen=True, eq=False)
class Solution:
    w: np.ndarray
    b: float
    scores: np.ndarray  # w·φ(x) for each row, without b
    beta: np.ndarray
    square: float  # ‖w‖²
    loss: float  # Σ lossᵢ
    value: float  # of the primal objective
    bound: float  # no (w, b) has a lower value
    error: float = 0.0  # that the scores may have, if they are from single precision

    @property
    def f(self) -> np.ndarray:
        return self.scores + self.b

    @property
    def start(self) -> Start:
        return Start(self.w, self.beta, self.f)

    @property
    def gap(self) -> float:
        # A bound above the value is rounding, and is no more to be trusted than one below.
        difference = abs(self.value - self.bound)
        return difference and difference / max(abs(self.value), abs(self.bound))

    def improved_by(self, other: "Solution") -> "Solution":
        """The better point of the two, with the better bound."""
        better = other if other.value <= self.value else self
        surer = other if other.bound >= self.bound else self
        # w = 0 can be the optimum, but only the β that proves it says which rows hold it there.
        return replace(better, beta=(better if better.w.any() else surer).beta, bound=surer.bound)


def evaluate(
    program: Program, w: np.ndarray, b: float, scores: np.ndarray, beta: np.ndarray
) -> Solution:
    """The objective at w, with a trivial bound. Only logistic loss keeps the `b` given."""
    if not program.logistic:
        b = program.best_intercept(scores)
    square = max(float(w @ program.space.dual(w, scores)), 0.0)
    loss = program.losses(scores + b)
    value = square / 2 + program.total * b + loss
    return Solution(w, b, scores, beta, square, loss, value, -1e300 if program.total else 0.0)


def goal(program: Program, beta: np.ndarray) -> float:
    """The gap at which to stop."""
    many = not program.logistic and np.count_nonzero(program.free(beta)) > MANY_FREE
    return CERTIFIED if many else GOAL


def violation_of(program: Program, point: Solution) -> float:
    """Of the KKT conditions, beyond rounding, as a share of f's resolution."""
    up, down = program.violations(point.beta, point.f)
    return float(up.max() + down.max() - 1e-12 * program.reach) / (program.resolution or 1e-300)


def is_settled(program: Program, point: Solution) -> bool:
    """At small c any w has a small gap, so the KKT conditions are checked too."""
    return point.gap <= GOAL and violation_of(program, point) <= 1e-4


def untrained(program: Program) -> Solution:
    """The point w = 0."""
    zeros = np.zeros(program.rows)
    return evaluate(program, np.zeros(program.space.size), 0.0, zeros, zeros)


def certify(
    program: Program, w: np.ndarray, b: float, scores: np.ndarray, beta: np.ndarray
) -> Solution:
    """As `evaluate`, bounded by the dual objective: any feasible β gives a bound."""
    space, beta = program.space, program.feasible(beta)
    point = evaluate(program, w, b, scores, beta)
    v = space.combine(beta)
    square = point.square if v is w else v @ space.dual(v, scores + space.scores(v - w))
    return replace(point, bound=max(program.linear_term(beta) - float(square) / 2, point.bound))


def allowing_for(program: Program, point: Solution, error: float) -> Solution:
    """With a bound that holds if each score is off by up to `error`."""
    f = point.f
    at_kinks = program.losses(f + error) + program.losses(f - error) - 2 * point.loss
    bound = point.bound - at_kinks - error * np.abs(point.beta).sum()
    return replace(point, bound=bound, error=error)
