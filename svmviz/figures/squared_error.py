"""The classic picture of bias and variance: a bundle of curves, their mean, and the truth."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from svmviz.analysis.squared_error import SquaredError
from svmviz.experiment.problem import Problem
from svmviz.figures.points import plain_points
from svmviz.figures.regression import path
from svmviz.figures.scene import Area, Array, Axis, Curve, Layer, Line, Rule, Scene
from svmviz.figures.window import Window

HEADROOM = 8  # times the least error: a larger one leaves the chart, so that the dip still shows


def curves_scene(
    problem: Problem, window: Window, xs: Array, curves: Array, truth: Array | None, title: str
) -> Scene:
    """`curves` is (models, len(xs)). The gap between their mean and the `truth` is the bias."""
    mean = path(xs, curves.mean(axis=0), window)
    points = plain_points(problem, problem.places[problem.drawn], None, train=True)
    each = [path(xs, curve, window) for curve in curves]
    layers: list[Layer] = [
        replace(points, name="Your sample", tint="batch", size=points.size - 2),
        Line("One model each", each, "variance", width=1, opacity=0.45),
        Line("Their mean", [mean], width=3),
    ]
    if truth is not None:
        true = path(xs, truth, window)
        layers.insert(
            0, Area("Bias", [np.vstack([mean, true[::-1], mean[:1]])], "bias", 0.25, True)
        )
        layers.append(Line("True function", [true], "accent", width=2.5, dash="dash"))
    return Scene(title, *window.axes(*problem.axis_names), layers)


def squared_terms_scene(axis: Axis, points: Mapping[float, SquaredError], current: float) -> Scene:
    x = np.array(sorted(points))

    def values(term: Callable[[SquaredError], float | None]) -> Array:
        return np.array([term(points[at]) for at in x.tolist()], dtype=float)

    errors, noise = values(lambda p: p.error), values(lambda p: p.noise)
    knows_noise = not np.isnan(noise).any()
    bias = "Bias²" if knows_noise else "Bias², with noise"
    layers: list[Layer] = [
        Curve("Error", x, errors, dots=True),
        Curve(bias, x, values(lambda p: p.bias_squared), "bias", dots=True),
        Curve("Variance", x, values(lambda p: p.variance), "variance", dots=True),
        *[Curve("Noise", x, noise, "accent", "dot")] * knows_noise,
        Curve("Train error", x, values(lambda p: p.train_error), "muted", "dash"),
        Rule("Current", current),
    ]
    here = points[current].error if current in points else 0
    top = (min(errors.max(), max(HEADROOM * errors.min(), here)) if len(x) else 0) or 1
    up = Axis("", (-0.03 * top, 1.08 * top))
    return Scene(f"Bias² and variance against {axis.title}.", axis, up, layers)
