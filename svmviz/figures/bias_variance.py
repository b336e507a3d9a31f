"""Pictures of bias and variance: the bundle of separators, and the measured curves."""

from collections.abc import Mapping

import numpy as np

from svmviz.analysis.bias_variance import Errors, vote_shares
from svmviz.analysis.surface import Grid
from svmviz.experiment.problem import Problem
from svmviz.figures.contours import Contours, boundaries, leads
from svmviz.figures.points import point_layers
from svmviz.figures.scene import Area, Array, Axis, Curve, Dash, Layer, Line, Rule, Scene
from svmviz.figures.window import Window

VOTE_OPACITY = 0.1


def bundle_layers(grid: Grid, surfaces: Array, classes: Array) -> list[Layer]:
    """Each model's separator, and the majority vote. `surfaces` is (models, k, ys, xs)."""
    vote = _vote(surfaces)
    regions = [
        Area(f"Vote for {group}", Contours(grid, lead).between(0), group, VOTE_OPACITY)
        for group, lead in zip(classes.tolist(), leads(vote), strict=True)
    ]
    separators = [path for scores in surfaces for path in boundaries(grid, scores)]
    return [
        *regions,
        Line("One model each", separators, "muted", width=1, opacity=0.55),
        Line("Majority vote", boundaries(grid, vote), width=3),
    ]


def _vote(surfaces: Array) -> Array:
    """Scores whose winner is the majority's."""
    if surfaces.shape[1] == 1:
        # The median score has the majority's sign, and is smoother than a count of votes.
        return np.sort(surfaces, axis=0)[(len(surfaces) - 1) // 2]
    return vote_shares(surfaces)


def bayes_layer(grid: Grid, posterior: Array) -> Layer:
    """`posterior` is P(second class) at the grid's points."""
    sure = np.clip(posterior, 1e-15, 1 - 1e-15).reshape(len(grid.ys), len(grid.xs))
    log_odds = np.log(sure / (1 - sure))  # nearly linear between nodes, which a step is not
    return Line("Bayes-optimal", Contours(grid, log_odds).at(0), "accent", width=2.5, dash="dash")


def bundle_scene(problem: Problem, window: Window, layers: list[Layer], title: str) -> Scene:
    points = point_layers(problem, problem.points[problem.drawn], training_only=True)
    axes = window.axes(*problem.feature_names)
    return Scene(title, *axes, [*layers, *points], problem.shared_unit)


def terms_scene(axis: Axis, points: Mapping[float, Errors], current: float) -> Scene:
    curves: dict[str, tuple[str, str, Dash]] = {
        "Bias": ("bias", "bias", "solid"),
        "Unbiased variance": ("unbiased_variance", "variance", "solid"),
        "Biased variance": ("biased_variance", "variance", "dot"),
    }
    layers = [
        _curve(name, {x: getattr(p.terms, term) for x, p in points.items()}, colour, dash)
        for name, (term, colour, dash) in curves.items()
    ]
    title = f"Bias and variance against {axis.title}."
    return Scene(title, axis, Axis("", percent=True), [*layers, Rule("Current", current)])


def errors_scene(axis: Axis, points: Mapping[float, Errors], current: float) -> Scene:
    layers = [
        _curve("Train error", {x: p.train_error for x, p in points.items()}, "muted", "dash"),
        _curve("Validation error", {x: p.error for x, p in points.items()}, "ink"),
    ]
    noise = {x: p.terms.noise for x, p in points.items() if p.terms.noise is not None}
    if noise:
        layers.append(_curve("Bayes error", noise, "accent", "dot"))
    title = f"Error against {axis.title}."
    return Scene(title, axis, Axis("", percent=True), [*layers, Rule("Current", current)])


def _curve(name: str, values: Mapping[float, float], colour: str, dash: Dash = "solid") -> Curve:
    x = sorted(values)
    return Curve(
        name, np.array(x), np.array([values[at] for at in x]), colour, dash, dash == "solid"
    )
