"""A model's picture with the places where another model disagrees."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from svmviz.analysis.surface import Grid, grid_for, surface
from svmviz.data.dataset import Array
from svmviz.experiment.result import Result
from svmviz.figures.caption import caption
from svmviz.figures.contours import leads
from svmviz.figures.decision import decision_scene, places
from svmviz.figures.points import point_size
from svmviz.figures.regression import curve_of
from svmviz.figures.scene import Area, Layer, Line, Marks, Scene
from svmviz.figures.window import Window

NAME = "They disagree"
STRIPES = 70  # across the whole window
REGION_OPACITY = 0.13
MOST_RINGS, MOST_CROSSES = 0.4, 0.2  # as shares of the training rows, and of all rows


def compared_scene(
    result: Result, other: Result, window: Window, hidden: Collection[str] = ()
) -> Scene:
    """A third colour on the Lab's shades would be mud: regions are flat, and disputes hatched.

    The caption says why signs are left out, unless they are `hidden` anyway.
    """
    scene, problem = decision_scene(result, window), result.problem
    if not problem.classes:
        return _beside_other_curve(scene, other, window)
    if problem.is_plane:  # its caption must not speak of steps of shading
        scene = replace(scene, title=caption(result))
    crowded = {}
    if result.program is not None and result.is_support[problem.is_train].mean() > MOST_RINGS:
        crowded["rings"] = "Too many support vectors to ring."
    if np.mean(result.predicted != problem.y) > MOST_CROSSES:
        crowded["crosses"] = "Too many mistakes to cross."
    notes = [note for signs, note in crowded.items() if signs not in hidden]
    scene = replace(scene.without(crowded), title=" ".join([scene.title, *notes]))
    if not problem.is_plane:
        differ = result.predicted[problem.drawn] != other.predicted[other.problem.drawn]
        xy = places(problem, result)[differ]
        disputed = Marks(NAME, xy, "diamond", point_size(problem) + 12, "accent")
        return replace(scene, layers=[*scene.layers, disputed])
    regions = [
        replace(layer, opacity=REGION_OPACITY)
        for layer in scene.layers
        if isinstance(layer, Area) and layer.name.startswith("Region")
    ]
    rest = [layer for layer in scene.layers if not isinstance(layer, Area)]
    return replace(scene, layers=[*regions, _hatching(result, other, window), *rest])


def _beside_other_curve(scene: Scene, other: Result, window: Window) -> Scene:
    if not other.problem.is_curve:
        return scene
    curve = Line("The other model", [curve_of(other.model, other.problem, window)], "accent", 2)
    return replace(scene, layers=[curve, *scene.without(["rings"]).layers])


def _hatching(one: Result, other: Result, window: Window) -> Layer:
    grids = [
        grid_for(r.model, r.problem.scaler, window.bounds, rough=window.is_rough)
        for r in (one, other)
    ]
    grid = max(grids, key=lambda grid: len(grid.xs))

    def lead(result: Result) -> Array:
        field = leads(surface(result.model, result.problem.scaler, grid))
        return field / (np.abs(field).mean() or 1)  # like slopes make like-placed edges

    # Positive wherever no class leads in both models.
    disagreement = -np.minimum(lead(one), lead(other)).max(axis=0)
    return Line(NAME, _stripes(grid, disagreement), "accent", width=1, opacity=0.45)


def _stripes(grid: Grid, field: Array) -> list[Array]:
    """The stretches of some of the grid's diagonals along which `field` is positive."""
    rows, columns = field.shape
    stripes: list[Array] = []
    for offset in range(1 - rows, columns, max(1, round((rows + columns) / STRIPES))):
        values = field.diagonal(offset)
        inside = values > 0
        before = np.flatnonzero(inside[1:] != inside[:-1])
        crossings = before + values[before] / (values[before] - values[before + 1])
        ends = np.r_[[0] * int(inside[0]), crossings, [len(values) - 1] * int(inside[-1])]
        xs = np.interp(ends + max(offset, 0), np.arange(columns), grid.xs)
        ys = np.interp(ends + max(-offset, 0), np.arange(rows), grid.ys)
        stripes.extend(np.column_stack([xs, ys]).reshape(-1, 2, 2))
    return stripes
