"""One landmark, and the feature that it makes."""

from functools import partial
from typing import Any

import numpy as np

from svmviz.analysis.surface import Grid
from svmviz.app.blocks import box
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import choose_nearest, chosen_row, explained, suitable
from svmviz.app.layout import Panel
from svmviz.app.plots import picture, space_picture, style_of
from svmviz.data.dataset import Array
from svmviz.experiment.formatting import setting_text
from svmviz.experiment.problem import Problem
from svmviz.figures import space
from svmviz.figures.caption import SCALING_NOTES
from svmviz.figures.plotly_figure import Json, Style
from svmviz.figures.points import point_layers, point_size
from svmviz.figures.scene import Area, Axis, Layer, Line, Marks, Scene
from svmviz.figures.window import Window
from svmviz.model.gram import gram
from svmviz.model.settings import Settings

FIXED: dict[str, Any] = {"kernel": "gaussian"}
AT_ONE_SIGMA = np.exp(-1 / 2)
SHADED_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
NODES = 60  # of the 3-D surface, along each axis


def panel(frame: Frame) -> Panel:
    problem, sigma = suitable(frame, pair=False), frame.settings(**FIXED).width
    landmark = problem.points[chosen_row(frame, problem, partial(_most_central, problem))]
    others = problem.train_rows - 1
    heights = similarity(problem, problem.points[problem.is_train], landmark, sigma)
    near = int((heights >= AT_ONE_SIGMA).sum()) - 1
    reach = (
        f"With σ = {setting_text(sigma)}, {near:,} of the other {others:,} training points "
        f"lie{'s' * (near == 1)} within one σ."
    )
    words = (
        "A landmark ℓ gives every point x a new feature, its similarity exp(−‖x − ℓ‖² / (2σ²)). "
        f"That is 1 at the landmark, {AT_ONE_SIGMA:.2f} one σ away and almost 0 beyond 3σ. {reach}"
    )
    draw, choose = (
        partial(bump_scene, problem, landmark, sigma),
        partial(choose_nearest, problem),
    )
    plane = picture(frame, "landmark", "The landmark", problem, None, draw, on_pointer=choose)
    figure = bump_figure(problem, landmark, sigma, style_of(frame), rough=bool(frame.drag))
    bump = space_picture(frame, "bump", f"The landmark's bump in 3-D. {reach}", figure)
    facts = {"within_sigma": near, "train_rows": problem.train_rows}
    return Panel(
        [box("sides", bump, plane)], explanation=explained(words), in_space=bump, facts=facts
    )


def _most_central(problem: Problem, rows: Array) -> int:
    Z = problem.Z[rows]
    return rows[((Z - Z.mean(axis=0)) ** 2).sum(axis=1).argmin()]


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
        *point_layers(problem, problem.points[problem.drawn], training_only=True),
        Marks("Landmark", landmark[None], "diamond", point_size(problem) + 16, width=2.5),
    ]
    title = f"Click a point to make it the landmark. {SCALING_NOTES[problem.scaler.method]}"
    return Scene(
        title,
        *window.axes(*problem.feature_names, moments=problem.moments),
        layers,
        problem.shared_unit,
    )


def bump_figure(
    problem: Problem, landmark: Array, sigma: float, style: Style, *, rough: bool = False
) -> Json:
    rows = problem.drawn[problem.is_train[problem.drawn]]
    xy = problem.points[rows]
    floor = Window.around(xy, equal=problem.shared_unit, pixels=(1, 1)).axes(
        *problem.feature_names, moments=problem.moments
    )
    nodes = partial(_nodes_near, space.ROUGH_NODES if rough else NODES)
    grid = Grid(*map(nodes, floor, landmark, sigma * problem.scaler.scale))
    heights = similarity(problem, grid.points, landmark, sigma).reshape(len(grid.ys), -1)
    xyz = np.column_stack([xy, similarity(problem, xy, landmark, sigma) + space.HOVER])
    points, legend = space.dots(problem, rows, xyz, style)
    bump = space.relief(grid, heights, {0: "grid", 1: "accent"}, style)
    axes = [*floor, Axis("Similarity", (-0.03, 1.1))]
    peak = np.append(landmark, 1 + space.HOVER)
    stem = space.wires([np.array([np.append(landmark, 0), peak])], "ink", 3, style)
    traces = [bump, *points, stem, space.plain_dots(peak[None], "ink", 8, style, "diamond")]
    legend.append(Marks("Landmark", landmark[None], "diamond", 0, width=0))
    return space.figure(traces, axes, legend, style, equal=problem.shared_unit)


def _nodes_near(count: int, axis: Axis, centre: float, sigma: float) -> Array:
    """Nodes that crowd round the centre, so that the narrowest bump keeps its full height."""
    assert axis.range
    low, high = np.arcsinh((np.array(axis.range) - centre) / (2 * sigma))
    steps = np.union1d(np.linspace(low, high, count - 1), [0])
    return centre + 2 * sigma * np.sinh(steps)
