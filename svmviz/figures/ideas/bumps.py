"""One landmark's bump, and the surface that the support vectors' bumps add up to."""

import numpy as np

from svmviz.analysis.surface import Grid, nodes_for, surface
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.figures.contours import Contours
from svmviz.figures.decision import SCALING_NOTES
from svmviz.figures.ideas import space
from svmviz.figures.plotly_figure import Json, Style
from svmviz.figures.points import point_layers, point_size
from svmviz.figures.scene import Area, Array, Axis, Layer, Line, Marks, Scene
from svmviz.figures.window import Window
from svmviz.model.kernels import gram
from svmviz.model.settings import Settings

SHADED_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
NODES, MOST_NODES = 60, 120  # of a 3-D surface, along each axis
HOVER = 0.015  # of the axis: markers exactly on a surface would be half buried in it


def similarity(problem: Problem, xy: Array, landmark: Array, sigma: float) -> Array:
    """The landmark's feature at places given in the user's units."""
    scaled = problem.scaler.apply
    return gram(scaled(xy), scaled(landmark[None]), Settings(sigma=sigma))[:, 0]


def bump_scene(problem: Problem, landmark: Array, sigma: float, window: Window) -> Scene:
    angles = np.linspace(0, 2 * np.pi, 91)
    circle = sigma * problem.scaler.scale * np.column_stack([np.cos(angles), np.sin(angles)])
    radii = np.sqrt(-2 * np.log(SHADED_LEVELS))
    layers: list[Layer] = [
        *(
            Area(f"Similarity {level:g}", [landmark + radius * circle], "accent", 0.08)
            for level, radius in zip(SHADED_LEVELS, radii, strict=True)
        ),
        Line("One σ away", [landmark + circle], "accent", 2, "dash"),
        *point_layers(problem, problem.X[problem.drawn], training_only=True),
        Marks("Landmark", landmark[None], "diamond", point_size(problem) + 16, width=2.5),
    ]
    title = f"Click a point to make it the landmark. {SCALING_NOTES[problem.scaler.method]}"
    return Scene(title, *window.axes(*problem.feature_names), layers, problem.shared_unit)


def bump_figure(problem: Problem, landmark: Array, sigma: float, style: Style) -> Json:
    rows = problem.drawn[problem.is_train[problem.drawn]]
    xy = problem.X[rows]
    floor = Window.around(xy, equal=problem.shared_unit, pixels=(1, 1)).axes(*problem.feature_names)
    grid = Grid(*map(_nodes_near, floor, landmark, sigma * problem.scaler.scale))
    heights = similarity(problem, grid.points, landmark, sigma).reshape(len(grid.ys), -1)
    xyz = np.column_stack([xy, similarity(problem, xy, landmark, sigma) + HOVER])
    points, explained = space.dots(problem, rows, xyz, style)
    bump = space.relief(grid.xs, grid.ys, heights, {0: "grid", 1: "accent"}, style)
    axes = [*floor, Axis("Similarity", (-0.03, 1.05))]
    return space.figure([bump, *points], axes, explained, style, equal=True)


def _nodes_near(axis: Axis, centre: float, sigma: float) -> Array:
    """Nodes that crowd round the centre, so that the narrowest bump keeps its full height."""
    assert axis.range
    low, high = np.arcsinh((np.array(axis.range) - centre) / (2 * sigma))
    steps = np.union1d(np.linspace(low, high, NODES - 1), [0])
    return centre + 2 * sigma * np.sinh(steps)


def sum_figure(result: Result, style: Style) -> Json:
    """The surface f, its support vectors, and the line where it crosses zero."""
    problem, delta = result.problem, result.settings.delta
    window = Window.around(problem.X[problem.drawn])
    left, right, bottom, top = window.bounds
    wanted = nodes_for(result.settings, problem.scaler, window.bounds, len(result.model.support))
    across, up = np.minimum(np.array(wanted) * 0.6, MOST_NODES).astype(int)
    grid = Grid(np.linspace(left, right, across), np.linspace(bottom, top, up))
    f = surface(result.model, problem.scaler, grid)[0]
    reach = delta * float(np.ceil(max(2, np.abs(f).max() / delta)))
    rows = problem.drawn[result.alpha[problem.drawn] > 0]
    xyz = np.column_stack([problem.X[rows], result.f[rows] + 2 * reach * HOVER])
    points, explained = space.dots(problem, rows, xyz, style)
    negative, positive = result.model.classes.tolist()
    colours = {-1.3 * delta: negative, 0: "grid", 1.3 * delta: positive}
    shore = [
        np.column_stack([path, np.full(len(path), reach * HOVER)])
        for path in Contours(grid, f).at(0)
    ]
    traces = [
        space.relief(grid.xs, grid.ys, f, colours, style),
        space.wires(shore, "ink", 7, style),
        *points,
    ]
    axes = [*window.axes(*problem.feature_names), Axis("f(x)", (-reach, reach))]
    explained.append(Line("Separator, f = 0", [], width=2.4))
    return space.figure(
        traces, axes, explained, style, equal=problem.shared_unit, viewpoint=space.FROM_ABOVE
    )
