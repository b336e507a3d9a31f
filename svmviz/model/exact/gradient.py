"""Projected gradient ascent on the dual, with Barzilai and Borwein's step lengths.

A step costs one product with K, where Newton's method solves a system. If rows are unlike each
other, as with many features or a narrow kernel, K is well conditioned and few steps suffice.
Otherwise its steepest directions are taken out first: see projection.py.
"""

from collections import deque
from math import inf, log

import numpy as np

from svmviz.model.exact.program import Program, Stop
from svmviz.model.exact.projection import (
    Box,
    Deflated,
    Diagonal,
    deflated,
    deflation_rank,
    worth_deflating,
)
from svmviz.model.spaces import Coefficients

CHECK_EVERY = 4  # steps
LEAST_DEFLATED_ROWS = 400
TRIAL_STEPS = 8  # plain ones, whose progress shows whether deflation will pay


class Ascent:
    """Searches of one program, or of its working sets, that learn from those before them."""

    def __init__(self) -> None:
        self.is_steep = False  # whether plain steps have proved slow
        self._least_rows = LEAST_DEFLATED_ROWS  # of a K that may be steep

    def run(
        self,
        program: Program,
        beta: np.ndarray,
        f: np.ndarray,
        tolerance: float,
        steps: int,
        stop: Stop,
        gap: float = 0.0,
    ) -> tuple[np.ndarray, bool]:
        """From a feasible β with scores f, a better one, and whether so many steps sufficed.

        They suffice once the KKT violation is within `tolerance`, a share of f's resolution; or
        within ten times that, if the objective cannot rise by more than `gap`.
        """
        space, tolerance = program.space, tolerance * program.resolution
        assert isinstance(space, Coefficients)
        low, high, gradient = program.one_sided(beta, f)
        # Only the change in β is sought, so that a K in single precision is enough.
        gradient = gradient.astype(space.diagonal.dtype)
        change, box = np.zeros_like(gradient), Box(low - beta, high - beta, gradient.dtype)
        model, length, sufficed = Diagonal(space.diagonal), _StepLength(), False
        may_deflate = space.rows >= self._least_rows
        first = least = box.violation(change, gradient)
        values = deque([0.0], maxlen=10)  # of the objective, which may dip but not below these
        step = 0
        while steps > 0:
            if self.is_steep and may_deflate:
                if better := deflated(space):
                    model, length = better, _StepLength()
                else:
                    self._least_rows = space.rows * 3 // 2
                self.is_steep, may_deflate = bool(better), False
            step, steps = step + 1, steps - model.COST
            moved = model.step(box, change, gradient, length.next)
            direction = moved - change
            slope = float(direction.dot(gradient))
            if not slope > 0:
                if sufficed := not isinstance(model, Deflated):
                    break
                model, length = Diagonal(space.diagonal), _StepLength()  # which rounding hurts less
                continue
            moving, response = model.scale * (direction != 0), space.scores(direction)
            response -= moving.dot(response) / moving.dot(box.ones)  # which b takes up
            curvature = float(direction.dot(response))
            if values[-1] + slope - curvature / 2 >= min(values):
                change, gain = moved, slope - curvature / 2
                gradient -= response
            else:
                change, gain = change + slope / curvature * direction, slope**2 / curvature / 2
                gradient -= slope / curvature * response
            values.append(values[-1] + gain)
            if step % CHECK_EVERY == 0 or isinstance(model, Deflated):
                violation = box.violation(change, gradient)
                is_close = violation <= 10 * tolerance and box.most_gain(change, gradient) < gap
                if sufficed := bool(violation <= tolerance or is_close or stop()):
                    break
                if may_deflate and step >= TRIAL_STEPS:
                    least = min(least, violation)
                    to_go = step * _decades_ratio(first, least, tolerance)
                    self.is_steep = _deflation_may_pay(space.rows, length.steepest, to_go)
            length.learn(*model.curvatures(direction, response, curvature, moving))
        inside = np.where(change >= box.high, high, beta + change)
        return np.where(change <= box.low, low, inside), sufficed


def _deflation_may_pay(rows: int, steepest: float, steps_to_go: float) -> bool:
    """It costs some thirty steps to find out, and steps see only a part of K's steepness."""
    return steps_to_go > 30 + deflation_rank(rows) / 3 and steepest > worth_deflating(rows) / 5


def _decades_ratio(first: float, now: float, goal: float) -> float:
    """What a falling error has still to cover, over what it has covered."""
    return log(now / goal) / log(first / now) if first > now > goal > 0 else inf


class _StepLength:
    """Two estimates of 1 / curvature, a long and a short. Short steps prepare for long ones."""

    def __init__(self) -> None:
        self.next, self._threshold = 0.5, 0.5
        self.steepest = 0.0  # the greatest curvature seen
        self._short: deque[float] = deque(maxlen=3)

    def learn(self, square: float, curvature: float, response_square: float) -> None:
        """From d·d, d·Kd and Kd·Kd of the last step d."""
        if curvature <= 0 or response_square <= 0:
            self.next = min(10 * self.next, 1e10)
            return
        long, short = square / curvature, curvature / response_square
        self._short.append(short)
        self.steepest = max(self.steepest, 1 / short)
        if short < self._threshold * long:
            self.next, self._threshold = min(self._short), self._threshold / 1.1
        else:
            self.next, self._threshold = long, self._threshold * 1.1
