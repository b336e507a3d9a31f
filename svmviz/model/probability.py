"""Class probabilities by temperature scaling (Guo et al., 2017).

Dividing every score by one positive number keeps their signs and order, so the most probable
class is always the predicted one.
"""

import numpy as np
from numpy.typing import ArrayLike

from svmviz.model.fitted import decide
from svmviz.model.inputs import checked_rows
from svmviz.model.settings import Settings
from svmviz.model.train import TIME_LIMIT, train

FOLDS = 5


def probabilities(scores: np.ndarray, temperature: float) -> np.ndarray:
    """From scores (…, k) to probabilities (…, classes)."""
    odds = np.exp(_logits(scores) / temperature)
    # Scores that differ by less than rounding would tie, and a tie could name another class.
    odds *= 1 + 1e-12 * (decide(scores)[..., None] == np.arange(odds.shape[-1]))
    return odds / odds.sum(axis=-1, keepdims=True)


def calibrate(
    X: ArrayLike, y: ArrayLike, settings: Settings, *, time_limit: float = TIME_LIMIT
) -> float:
    """The temperature that best explains the labels of held-out folds."""
    if settings.loss == "logistic":
        return 1.0
    X = checked_rows(X, settings)
    _, labels, counts = np.unique(y, return_inverse=True, return_counts=True)
    folds = np.empty(len(X), dtype=int)
    folds[np.argsort(labels, kind="stable")] = np.arange(len(X)) % FOLDS
    folds[counts[labels] == 1] = -1  # the only row of a class is always needed for training
    held_out = [folds == fold for fold in np.unique(folds[folds >= 0])]
    if not held_out:
        return float(settings.delta)
    scores = [
        train(X[~rows], labels[~rows], settings, time_limit=time_limit / FOLDS).scores(X[rows])
        for rows in held_out
    ]
    truth = np.concatenate([labels[rows] for rows in held_out])
    return _best_temperature(_logits(np.concatenate(scores)), truth)


def _logits(scores: np.ndarray) -> np.ndarray:
    """One column a class, the largest being 0."""
    if scores.shape[-1] == 1:
        scores = np.concatenate([np.zeros_like(scores), scores], axis=-1)
    return scores - scores.max(axis=-1, keepdims=True)


def _best_temperature(logits: np.ndarray, truth: np.ndarray) -> float:
    """Minimise the log loss, which is convex in 1/temperature, by bisection on its slope."""
    rows, classes = logits.shape
    # Platt's softened targets: a few rows without a mistake do not prove certainty.
    targets = (rows * np.eye(classes)[truth] + 1) / (rows + classes)
    spread = -logits.mean() or 1.0
    low, high = spread * 1e-4, spread * 1e4
    for _ in range(30):
        temperature = np.sqrt(low * high)
        too_sure = np.vdot(probabilities(logits, temperature) - targets, logits) > 0
        low, high = (temperature, high) if too_sure else (low, temperature)
    return float(temperature)
