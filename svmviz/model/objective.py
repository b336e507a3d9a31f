"""J(w, b) = C · Σ loss(y f(x)) + (λ/2) ‖w‖², and the table of losses."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svmviz.model.settings import Settings


@dataclass(frozen=True)
class Loss:
    """Functions of (margins, δ), where a row's margin is y f(x)."""

    value: Callable[[np.ndarray, float], np.ndarray]
    pull: Callable[[np.ndarray, float], np.ndarray]  # minus the slope, from 0 to 1
    dual: Callable[[np.ndarray], np.ndarray]  # least loss + pull·margin for a given pull, at δ = 1


def sigmoid(z: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-z, 700)))


def entropy(p: np.ndarray) -> np.ndarray:
    return -p * np.log(np.maximum(p, 1e-300)) - (1 - p) * np.log1p(-np.minimum(p, 1 - 1e-16))


LOSSES = {
    "hinge": Loss(
        value=lambda margins, delta: np.maximum(0.0, delta - margins),
        pull=lambda margins, delta: margins < delta,
        dual=lambda pull: pull,
    ),
    "logistic": Loss(
        value=lambda margins, delta: np.logaddexp(0.0, -margins),
        pull=lambda margins, delta: sigmoid(-margins),
        dual=entropy,
    ),
}


def loss_sum(margins: np.ndarray, settings: Settings) -> np.ndarray:
    """Σ loss over the last two axes, rows and classes."""
    return LOSSES[settings.loss].value(margins, settings.delta).sum(axis=(-2, -1))


def objective(losses: np.ndarray, norms: np.ndarray, rows: int, settings: Settings) -> np.ndarray:
    """J from Σ loss and each class's ‖w‖ (the last axis)."""
    return settings.loss_weight(rows) * losses + settings.lam / 2 * (norms**2).sum(axis=-1)


def best_intercept(scores: np.ndarray, y: np.ndarray, delta: float = 1.0) -> np.ndarray:
    """The b with the least hinge loss, given w·φ(x) for each row (the last axis).

    Row i's loss has a kink at b = yδ − score. The total slope is the number of kinks below b
    minus the number of positive rows, so it is zero between two kinks: take their midpoint.
    """
    positives = np.count_nonzero(y > 0)
    kinks = np.sort(delta * y - scores, axis=-1)
    return (kinks[..., positives - 1] + kinks[..., positives]) / 2
