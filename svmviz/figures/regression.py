"""A regression: its curve and tube, its surface, or its predictions against the true values."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from svmviz.analysis.surface import grid_for, grid_over, surface
from svmviz.data.dataset import Array
from svmviz.experiment.formatting import number
from svmviz.experiment.problem import Problem
from svmviz.experiment.report import Report
from svmviz.experiment.result import Result
from svmviz.figures import space
from svmviz.figures.caption import caption
from svmviz.figures.contours import Contours
from svmviz.figures.plotly_figure import Json, Style
from svmviz.figures.points import batch_layers, landmark_signs, plain_points, point_layers, rings
from svmviz.figures.scene import Area, Axis, Layer, Line, Points, Scene
from svmviz.figures.window import Window
from svmviz.model.fitted import Model

CURVE_NODES, RELIEF_NODES = 400, 40
MOST_BANDS = 12
MOST_RINGS = 0.4  # of the training rows, where no tube shows why they are ringed
HELD_OUT_MARKER = 3


def nodes_across(window: Window, count: int = CURVE_NODES) -> Array:
    return grid_over(window.bounds, (count, 2)).xs


def path(xs: Array, heights: Array, window: Window) -> Array:
    """Cut off far outside the window, where a wild curve would cost digits."""
    bottom, top = window.bounds[2:]
    spare = 10 * (top - bottom)
    return np.column_stack([xs, heights.clip(bottom - spare, top + spare)])


def curve_of(model: Model, problem: Problem, window: Window) -> Array:
    xs = nodes_across(window)
    return path(xs, model.predict(problem.preparation.apply(xs[:, None])), window)


def least_squares_line(result: Result, window: Window) -> list[Layer]:
    if (slope := Report.of(result)["least_squares_slope"]) is None:
        return []
    x, y = result.problem.places[result.problem.is_train].mean(axis=0)
    xs = nodes_across(window, 2)
    line = np.column_stack([xs, y + slope * (xs - x)])
    return [Line("Least squares", [line], "bias", width=2.6)]


def places(result: Result) -> Array:
    return np.column_stack([result.problem.y, result.f])[result.problem.drawn]


def extent(result: Result, xy: Array) -> Array:
    """By the true values, which no slider moves."""
    return xy[:, [0, 0]]


def scene(result: Result, window: Window, xy: Array, **_: Any) -> Scene:
    problem, titles = result.problem, result.problem.axis_names
    points = _coloured_points(result, xy) if problem.is_plane else point_layers(problem, xy, result)
    if problem.is_plane:
        field = _surface(result, window)
        about = "Shading is predicted; a point's colour is true."
    elif problem.is_curve:
        field, about = _tube(result, curve_of(result.model, problem, window), "Prediction"), ""
        if result.beside:
            pale = [curve_of(result.beside.model, problem, window)]
            field.insert(
                len(field) // 2, Line(result.beside_name, pale, "accent", width=6, opacity=0.3)
            )
    else:
        diagonal = nodes_across(window, 2)[:, None] * np.ones(2)
        field, about = _tube(result, diagonal, "Exactly right"), ""
        titles = [f"True {problem.label_name}", f"Predicted {problem.label_name}"]
    signs = [*rings(result, xy, "muted"), *landmark_signs(result, xy)]  # most may lie outside
    if not problem.is_curve and result.model.is_support.mean() > MOST_RINGS:
        signs, about = signs[1:], f"{about} Too many support vectors to ring.".strip()
    scaled = "Label standardised for training." if result.settings.standardises_label else ""
    title = f"{about} {caption(result, scaled, view='A model')}".strip()
    if problem.is_curve:  # the curve must show through a crowd of points
        signs.append(field.pop())
    layers = [*field, *batch_layers(result, xy), *points, *signs]
    return Scene(
        title,
        *window.axes(*titles, moments=problem.moments),
        layers,
        problem.is_plane and problem.shared_unit,
    )


def _tube(result: Result, middle: Array, name: str) -> list[Layer]:
    if "tube" not in result.problem.task_entry.facts:
        return [Line(name, [middle], width=2.6)]
    low, high = (middle + np.array([0, side * result.model.tube]) for side in (-1, 1))
    return [
        Area("Tube", [np.vstack([low, high[::-1], low[:1]])], 1, 0.2),
        Line("ε-tube", [low, high], 1, width=1.3, dash="dash"),
        Line(name, [middle], width=2.6),
    ]


def _levels(problem: Problem) -> Array:
    """Round heights that part the labels into bands. They stay as they are through a drag."""
    low, high = np.quantile(problem.y[problem.drawn], [0.01, 0.99])
    least = (high - low or max(abs(high), 1)) / (MOST_BANDS - 1)
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 2.5, 5, 10])
    step = steps[steps >= least * (1 - 1e-9)][0]
    first = np.ceil(low / step)
    return step * np.arange(first, max(first, np.floor(high / step)) + 1)


def _tints(levels: Array) -> list[float]:
    return np.linspace(-1, 1, len(levels) + 1).tolist()


def _surface(result: Result, window: Window) -> list[Layer]:
    scaler, levels = result.problem.scaler, _levels(result.problem)
    grid = grid_for(result.model, scaler, window.bounds, rough=window.is_rough)
    f = Contours(grid, surface(result.model, scaler, grid)[0])
    bands = zip(pairwise([-np.inf, *levels, np.inf]), _tints(levels), strict=True)
    return [
        *(
            Area(f"Band {at}", f.between(*ends), tint, 0.42)
            for at, (ends, tint) in enumerate(bands)
        ),
        Line("Levels", f.at(*levels), width=0.8, opacity=0.35, legend=False),
    ]


def _coloured_points(result: Result, xy: Array) -> list[Layer]:
    """By the band of their label. Held-out points differ in shape, since colour is taken."""
    problem, levels = result.problem, _levels(result.problem)
    bands, ends = levels.searchsorted(problem.y[problem.drawn]), list(map(number, levels))
    names = [f"below {ends[0]}", *map(" to ".join, pairwise(ends)), f"above {ends[-1]}"]
    layers: list[Layer] = []
    for band, (name, tint) in enumerate(zip(names, _tints(levels), strict=True)):
        train, held_out = (
            plain_points(problem, xy, result, train=train, among=bands == band)
            for train in (True, False)
        )
        look = {"pale": False, "group": HELD_OUT_MARKER, "legend": False}
        layers += [replace(train, name=name, tint=tint), replace(held_out, tint=tint, **look)]  # type: ignore[arg-type]
    if not problem.is_train.all():
        layers.append(Points(problem.held_out.capitalize(), xy[:0], HELD_OUT_MARKER, tint="muted"))
    return layers


def relief_figure(result: Result, window: Window, style: Style) -> Json:
    """The surface in 3-D, among the training rows."""
    problem, levels = result.problem, _levels(result.problem)
    rows = problem.drawn[problem.is_train[problem.drawn]]
    xyz = np.column_stack([problem.points, problem.y])[rows]
    bottom, top = Window.around(xyz[:, 1:]).bounds[2:]
    nodes = space.ROUGH_NODES if window.is_rough else RELIEF_NODES
    grid = grid_over(window.bounds, (nodes, nodes))
    heights = surface(result.model, problem.scaler, grid)[0].clip(bottom, top)
    low, high = (levels[0], levels[-1]) if len(levels) > 1 else (bottom, top)
    sheet = space.relief(grid, heights, {low: -1.0, (low + high) / 2: 0.0, high: 1.0}, style)
    axes = [
        *window.axes(*problem.feature_names, moments=problem.moments),
        Axis(problem.label_name, (bottom, top)),
    ]
    return space.figure(
        [sheet, space.plain_dots(xyz, "ink", 2.5, style)],
        axes,
        [Points("Train", xyz[:, :2], 0, tint="ink"), Area("Prediction", [], 1, 0.8, legend=True)],
        style,
        equal=problem.shared_unit,
    )
