"""Projected gradient ascent on the dual, with Barzilai and Borwein's step lengths.

A step costs one product with K, where Newton's method solves a system. If rows are unlike each
other, as with many features or a narrow kernel, K is well conditioned and few steps suffice.
"""

from collections import deque

import numpy as np

from svmviz.model.exact.program import Program, Stop
from svmviz.model.spaces import Coefficients

CHECK_EVERY = 4  # steps


def ascend(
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
    change, box = np.zeros_like(gradient), _Box(low - beta, high - beta, gradient.dtype)
    diagonal = np.maximum(space.diagonal, 1e-3 * space.diagonal.mean() or 1)
    scale, length, sufficed = 1 / diagonal, _StepLength(), True
    values = deque([0.0], maxlen=10)  # of the objective, which may dip but not below these
    for step in range(1, steps + 1):
        moved = box.project(change, gradient, length.next * scale)
        direction = moved - change
        slope = float(direction.dot(gradient))
        if not slope > 0:
            break
        moving, response = scale * (direction != 0), space.scores(direction)
        response -= moving.dot(response) / moving.dot(box.ones)  # which b takes up
        curvature = float(direction.dot(response))
        if values[-1] + slope - curvature / 2 >= min(values):
            change, gain = moved, slope - curvature / 2
            gradient -= response
        else:
            change, gain = change + slope / curvature * direction, slope**2 / curvature / 2
            gradient -= slope / curvature * response
        values.append(values[-1] + gain)
        if step % CHECK_EVERY == 0:
            violation = box.violation(change, gradient)
            is_close = violation <= 10 * tolerance and box.most_gain(change, gradient) < gap
            if violation <= tolerance or is_close or stop():
                break
        square = float(direction.dot(direction * diagonal))
        length.learn(square, curvature, float(response.dot(moving * response)))
    else:
        sufficed = False
    inside = np.where(change >= box.high, high, beta + change)
    return np.where(change <= box.low, low, inside), sufficed


class _StepLength:
    """Two estimates of 1 / curvature, a long and a short. Short steps prepare for long ones."""

    def __init__(self) -> None:
        self.next, self._threshold = 0.5, 0.5
        self._short: deque[float] = deque(maxlen=3)

    def learn(self, square: float, curvature: float, response_square: float) -> None:
        """From d·d, d·Kd and Kd·Kd of the last step d."""
        if curvature <= 0 or response_square <= 0:
            self.next = min(10 * self.next, 1e10)
            return
        long, short = square / curvature, curvature / response_square
        self._short.append(short)
        if short < self._threshold * long:
            self.next, self._threshold = min(self._short), self._threshold / 1.1
        else:
            self.next, self._threshold = long, self._threshold * 1.1


class _Box:
    """The changes that β allows: from `low` to `high`, and summing to 0."""

    def __init__(self, low: np.ndarray, high: np.ndarray, dtype: np.dtype) -> None:
        self.low, self.high = low.astype(dtype), high.astype(dtype)
        self.ones = np.ones_like(self.low)  # a product with them is the quickest sum

    def violation(self, change: np.ndarray, gradient: np.ndarray) -> float:
        rising, falling = gradient[change < self.high], gradient[change > self.low]
        return rising.max(initial=-np.inf) - falling.min(initial=np.inf)

    def most_gain(self, change: np.ndarray, gradient: np.ndarray) -> float:
        """If the objective were linear."""
        return float(gradient.dot(np.where(gradient > 0, self.high, self.low) - change))

    def project(self, change: np.ndarray, gradient: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Step along the gradient, which is shifted in place, as by b, until the sum is kept."""
        below, shift, above, slope = -np.inf, 0.0, np.inf, 0.0
        for attempt in range(60):
            wanted = change + lengths * gradient
            moved = np.minimum(np.maximum(wanted, self.low), self.high)
            excess = float(moved.dot(self.ones))
            if not attempt:
                direction = moved - change
                negligible = 0.02 * float(direction.dot(direction)) ** 0.5
            if abs(excess) <= negligible:
                break
            last_slope, slope = slope, float(lengths.dot(moved == wanted))
            if slope and slope == last_slope:  # the same rows are free, so the last shift was exact
                break
            below, above = (shift, above) if excess > 0 else (below, shift)
            new = shift + excess / (slope or float(lengths.dot(self.ones)) / 4**attempt)
            if not below < new < above and above - below < np.inf:
                new, slope = (below + above) / 2, 0.0
            gradient -= new - shift
            shift = new
        return moved
