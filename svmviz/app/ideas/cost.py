"""Hinge against logistic cost: what a training point pays for its score."""

from functools import partial

import numpy as np

from svmviz.app.blocks import Block, box
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import explained, model_picture, side_by_side, suitable
from svmviz.app.layout import Panel
from svmviz.app.plots import window_of, zoomable_plot
from svmviz.app.readouts import warning
from svmviz.app.training import result_for
from svmviz.data.dataset import Array
from svmviz.experiment.formatting import number, setting_text
from svmviz.experiment.result import Result
from svmviz.figures.points import point_layers
from svmviz.figures.scene import Axis, Curve, Layer, Points, Rule, Scene
from svmviz.figures.window import Window
from svmviz.lessons.facts import facts_of
from svmviz.model.losses import CLASS_LOSSES

ON_MARGIN = 2e-3  # in units of δ: a point that falls short by less is on its margin


def panel(frame: Frame) -> Panel:
    suitable(frame, plane=False, strings=True)
    settings = frame.settings()
    result = result_for(frame, settings)
    problem = result.problem
    paid = costs(result)[problem.is_train]
    negative, positive = (problem.classes[group] for group in result.model.classes)
    words = (
        f"A point of class {positive} pays cost₁ for its score, and one of {negative} pays cost₀. "
    )
    if result.has_margin:
        paying = int((paid > ON_MARGIN * settings.delta).sum())
        words += (
            f"The hinge is exactly zero once the score is δ = {setting_text(settings.delta)} or "
            f"more on a point's own side, so {paying:,} of the {len(paid):,} training points "
            f"pay{'s' * (paying == 1)}, {number(paid.sum(), 3)} in all. "
            "The logistic curve never quite reaches zero."
        )
    else:
        paying = int((paid > 0).sum())
        words += (
            f"The logistic cost never quite reaches zero, so all {len(paid):,} training points "
            f"pay, {number(paid.sum(), 3)} in all. The hinge would let off those beyond the margin."
        )
    charts = [_chart(frame, f"cost-{n}", scene) for n, scene in enumerate(cost_scenes(result))]
    facts = {} if result.provisional else facts_of(result) | {"paying": paying}
    plane = model_picture(frame, result)
    main = [side_by_side(frame, {"plane": plane, "curves": box("stack charts", *charts)})]
    return Panel(main, explanation=explained(words), warning=warning(result), facts=facts)


def _chart(frame: Frame, id: str, scene: Scene) -> Block:
    """In a drag its points are shapes, so that they keep up with the model."""
    assert scene.x.range
    assert scene.y.range
    bounds = (*scene.x.range, *scene.y.range)
    home, revision = partial(Window, bounds), str(bounds)
    window = window_of(frame, id, revision, home)
    return zoomable_plot(
        frame, id, scene.y.title, scene, window, home(), revision, look="chart", points_move=True
    )


def costs(result: Result) -> Array:
    """What each row pays under the loss in use, before C multiplies it."""
    return result.settings.loss_entry.value(result.margins, result.settings.delta)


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
    """Each keeps its look whichever is in use, so that words can name it by that."""
    delta = result.settings.delta
    f = np.union1d(np.linspace(-reach, reach, 81), [sign * delta])
    curves: list[Layer] = [
        Curve(
            name.capitalize(),
            f,
            loss.value(sign * f, delta),
            "ink" if loss.has_margin else "accent",
            "solid" if loss.has_margin else "dash",
        )
        for name, loss in CLASS_LOSSES.items()
    ]
    return [*curves, Rule("f = δ" if sign > 0 else "f = −δ", sign * delta, legend=True)]
