"""A model's landmarks, and accuracy against the cost of a prediction."""

from collections.abc import Sequence

import numpy as np

from svmviz.analysis.sparsity import Trade
from svmviz.experiment.result import Result
from svmviz.figures.clutter import without
from svmviz.figures.decision import decision_scene
from svmviz.figures.scene import Axis, Curve, Layer, Marks, Rule, Scene
from svmviz.figures.window import Window


def landmarks_scene(result: Result, window: Window) -> Scene:
    """The model without rings: its support vectors carry no bumps, and would hide those that do."""
    return without(decision_scene(result, window), ["rings"])


def trade_scene(
    sparse: Sequence[Trade], full: Trade | None, now: int, most: int, rows: str
) -> Scene:
    """`now` is the number of landmarks in use, and `rows` what the held-out rows are called."""
    bumps, accuracy, _ = np.array(sorted(sparse)).reshape(-1, 3).T
    across = Axis("Cost: bumps worked out for each prediction", (0.8, 1.3 * most), log=True)
    layers: list[Layer] = [Curve("Landmarks", bumps, accuracy, "accent", dots=True)]
    if full:
        level = np.full(2, full.accuracy)
        layers += [
            Curve("Full Gaussian SVM", np.array(across.range), level, "muted", "dot", legend=False),
            Marks("Full Gaussian SVM", np.array([full[:2]]), "star", 22, width=0),
        ]
    up = Axis(f"{rows.capitalize()} accuracy", percent=True)
    return Scene("", across, up, [*layers, Rule("Now", now, legend=True)])
