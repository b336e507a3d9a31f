"""Sequential minimal optimisation, for teaching. The exact trainer does not use it.

It climbs the dual of J, two multipliers at a time:

    maximise    D(α) = δ Σ αᵢ − (1/2λ) Σ Σ αᵢ αⱼ yᵢ yⱼ Kᵢⱼ
    subject to  0 ≤ αᵢ ≤ boundᵢ   and   Σ αᵢ yᵢ = 0

The step is Platt's (1998), and the pair is chosen as by Fan, Chen and Lin (2005).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

TOLERANCE = 1e-9  # of the worst KKT violation, in units of δ
FLATTEST = 1e-12  # two copies of one point give D no curvature


class PairStep(NamedTuple):
    """Adding t·yᵢ to αᵢ and taking t·yⱼ from αⱼ keeps Σ α y at 0."""

    i: int
    j: int
    peak: float  # the t at which D is highest
    taken: float  # as much of it as the box allows
    alpha: np.ndarray  # after the step


def smo(
    K: np.ndarray, y: np.ndarray, bounds: np.ndarray, lam: float = 1.0, delta: float = 1.0
) -> Iterator[PairStep]:
    """The steps from α = 0 until the KKT conditions hold. y is ±1."""
    K, is_positive = K / lam, y > 0
    diagonal, alpha = K.diagonal(), np.zeros(len(y))
    slopes = delta * y  # of D in each α y
    rising_end, falling_end = np.where(is_positive, bounds, 0), np.where(is_positive, 0, bounds)
    while True:
        # i gains most from a rise in its α y, and j is the partner that promises most.
        i = _first_best(np.where(alpha != rising_end, slopes, -np.inf), delta)
        violations = np.maximum(slopes[i] - slopes, 0) * (alpha != falling_end)
        if violations.max() <= TOLERANCE * delta:
            return
        curvatures = np.maximum(diagonal[i] + diagonal - 2 * K[i], FLATTEST)
        gains = violations**2 / curvatures
        j = _first_best(gains, gains.max())

        # Along the pair's line D is a parabola. Go to its peak, or as far as the box allows.
        peak = violations[j] / curvatures[j]
        room_i, room_j = abs(rising_end[i] - alpha[i]), abs(falling_end[j] - alpha[j])
        t = min(peak, room_i, room_j)
        alpha = alpha.copy()
        alpha[i] = rising_end[i] if t == room_i else alpha[i] + t * y[i]
        alpha[j] = falling_end[j] if t == room_j else alpha[j] - t * y[j]
        slopes = slopes - t * (K[i] - K[j])
        yield PairStep(i, j, float(peak), float(t), alpha)


def _first_best(values: np.ndarray, scale: float) -> int:
    """A step leaves its pair tied. Rounding, which differs between machines, must not choose."""
    return int((values >= values.max() - 1e-12 * scale).argmax())
