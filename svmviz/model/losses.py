"""J(w, b) = C · Σ loss(y f(x)) + (λ/2) ‖w‖², and the table of losses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from svmviz.model.settings import Settings


@dataclass(frozen=True)
class Loss:
    """Functions of (margins, δ), where a row's margin is y f(x); for the tube, of (|y − f|, ε)."""

    title: str
    value: Callable[[np.ndarray, float], np.ndarray]
    slope: Callable[[np.ndarray, float], np.ndarray]  # downhill, from 0 to 1
    has_margin: bool
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray] = np.multiply  # (y, f) → the margin
    side: Callable[[np.ndarray, np.ndarray], np.ndarray] = lambda y, f: y  # the way f should move
    threshold: str = "delta"  # the setting that the margin is held against


def sigmoid(z: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-z, 700)))


LOSSES = {
    "hinge": Loss(
        "Hinge",
        value=lambda margins, delta: np.maximum(0.0, delta - margins),
        slope=lambda margins, delta: margins < delta,
        has_margin=True,
    ),
    "logistic": Loss(
        "Logistic",
        value=lambda margins, delta: np.logaddexp(0.0, -margins),
        slope=lambda margins, delta: sigmoid(-margins),
        has_margin=False,
    ),
    "tube": Loss(
        "ε-insensitive",
        value=lambda errors, epsilon: np.maximum(0.0, errors - epsilon),
        slope=lambda errors, epsilon: errors > epsilon,
        has_margin=True,
        measure=lambda y, f: np.abs(y - f),
        side=lambda y, f: np.sign(y - f),
        threshold="epsilon",
    ),
}
CLASS_LOSSES = {name: loss for name, loss in LOSSES.items() if loss.threshold == "delta"}


def loss_sum(
    margins: np.ndarray, settings: "Settings", weights: np.ndarray | None = None
) -> np.ndarray:
    """Σ weight · loss over the last two axes, classes and rows."""
    losses = settings.loss_entry.value(margins, settings.threshold)
    return (losses if weights is None else losses * weights).sum(axis=(-2, -1))


def objective(
    losses: np.ndarray, norms: np.ndarray, rows: float, settings: "Settings"
) -> np.ndarray:
    """J from Σ loss and each class's ‖w‖ (the last axis). Weighted `rows` count by weight."""
    price = 0.0 if settings.is_hard else settings.loss_weight(rows)  # a hard margin has no loss
    return price * losses + settings.lam / 2 * (norms**2).sum(axis=-1)


def best_intercept(
    scores: np.ndarray, y: np.ndarray, delta: float = 1.0, weights: np.ndarray | None = None
) -> np.ndarray:
    """The b with the least hinge loss, given w·φ(x) for each row (the last axis).

    Row i's loss has a kink at b = yδ − score. The total slope is the weight of the kinks below b
    minus that of the positive rows. Where it is zero between two kinks, take their midpoint.
    """
    kinks = delta * y - scores
    if weights is None:
        positives = np.count_nonzero(y > 0)
        kinks.sort(axis=-1)
        return (kinks[..., positives - 1] + kinks[..., positives]) / 2
    order = kinks.argsort(axis=-1)
    slopes = weights[order].cumsum(axis=-1) - weights[y > 0].sum()
    rounding = 1e-12 * weights.sum()
    ends = np.stack([(slopes < -rounding).sum(axis=-1), (slopes <= rounding).sum(axis=-1)], axis=-1)
    rows = np.take_along_axis(order, ends.clip(max=len(y) - 1), axis=-1)
    return np.take_along_axis(kinks, rows, axis=-1).mean(axis=-1)


def best_tube_intercept(
    scores: np.ndarray, y: np.ndarray, epsilon: float, weights: np.ndarray | None = None
) -> np.ndarray:
    """The same for the tube, each of whose two edges is a hinge."""
    residuals, edges = scores - y, np.repeat([1.0, -1.0], len(y))
    both = None if weights is None else np.tile(weights, 2)
    return best_intercept(np.concatenate([residuals, residuals], axis=-1), edges, -epsilon, both)
