"""The ROC curve, with the threshold's place on it."""

import numpy as np

from svmviz.analysis.metrics import Roc
from svmviz.figures.scene import Axis, Curve, Layer, Marks, Scene

MOST_VERTICES = 400
BEYOND = 0.02  # the room for a threshold past the highest or the lowest score


def roc_scene(curve: Roc, threshold: float, positive: str) -> Scene:
    count = len(curve.thresholds)
    shown = np.unique(np.linspace(0, count - 1, min(count, MOST_VERTICES)).round().astype(int))
    ends = np.array([0.0, 1.0])
    layers: list[Layer] = [
        Curve("Guessing", ends, ends, "muted", "dot"),
        Curve("Model", curve.false_positive_rates[shown], curve.true_positive_rates[shown]),
        Marks("Threshold", np.array([curve.at(threshold)]), "ring", 13, "accent", 3),
    ]
    title = f"ROC curve for {positive}. The area under it is {curve.area:.3f}."
    across, up = (
        Axis(name, (-0.05, 1.05), percent=True) for name in ("False alarm rate", "Recall")
    )
    return Scene(title, across, up, layers)


def threshold_near(curve: Roc, across: float, up: float) -> float:
    """The threshold whose point on the curve is nearest to a place in its picture."""
    distances = np.hypot(curve.false_positive_rates - across, curve.true_positive_rates - up)
    # Any threshold between two neighbouring scores gives the same point, so take a short one.
    scores, at = curve.thresholds[1:], distances.argmin()
    high, low = np.hstack([scores[0] + BEYOND, scores, scores[-1] - BEYOND])[at : at + 2].tolist()
    middle = (low + high) / 2
    return next(
        (short for n in range(16) if low < (short := round(middle, n) + 0.0) < high), middle
    )
