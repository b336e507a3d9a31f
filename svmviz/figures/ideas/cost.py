"""What a training point pays for its score: Ng's cost₁ and cost₀."""

import numpy as np

from svmviz.experiment.result import Result
from svmviz.figures.points import point_layers
from svmviz.figures.scene import Array, Axis, Curve, Layer, Points, Rule, Scene
from svmviz.model.objective import LOSSES


def costs(result: Result) -> Array:
    """What each row pays under the loss in use, before C multiplies it."""
    return LOSSES[result.settings.loss].value(result.margins, result.settings.delta)


def cost_scenes(result: Result) -> list[Scene]:
    """The positive class's curves, then the negative's, with the points on the one in use."""
    problem, delta = result.problem, result.settings.delta
    xy = np.column_stack([result.f, costs(result)])[problem.drawn]
    widest, dearest = np.abs(xy[problem.is_train[problem.drawn]]).max(axis=0)
    # Whole numbers keep the axes still through most of a drag.
    reach = float(np.ceil(max(3, 2 * delta, 1.03 * widest)))
    top = float(np.ceil(max(3, 2 * delta, 1.1 * dearest)))
    points = point_layers(problem, xy, result, training_only=True)
    scenes = []
    for sign, group, name in zip(
        (1, -1), result.model.classes[::-1], ("cost₁", "cost₀"), strict=True
    ):
        own = [layer for layer in points if isinstance(layer, Points) and layer.group == group]
        title = f"The cost of a point of class {problem.classes[group]}."
        axes = Axis("Score f(x)", (-reach, reach)), Axis(name, (-0.08 * top, top))
        scenes.append(Scene(title, *axes, [*_curves(result, sign, reach), *own]))
    return scenes


def _curves(result: Result, sign: int, reach: float) -> list[Layer]:
    delta, in_use = result.settings.delta, result.settings.loss
    f = np.union1d(np.linspace(-reach, reach, 81), [sign * delta])
    curves: list[Layer] = [
        Curve(
            name.capitalize(),
            f,
            loss.value(sign * f, delta),
            "ink" if name == in_use else "accent",
            "solid" if name == in_use else "dash",
        )
        for name, loss in LOSSES.items()
    ]
    return [*curves, Rule("f = δ" if sign > 0 else "f = −δ", sign * delta, legend=True)]
