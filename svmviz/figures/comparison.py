"""A model's picture with the places where another model disagrees."""

from dataclasses import replace

import numpy as np

from svmviz.analysis.surface import grid_for, surface
from svmviz.experiment.result import Result
from svmviz.figures.contours import Contours, leads
from svmviz.figures.decision import decision_scene, places
from svmviz.figures.points import point_size
from svmviz.figures.scene import Area, Array, Layer, Marks, Points, Scene
from svmviz.figures.window import Window

NAME = "They disagree"


def compared_scene(result: Result, other: Result, window: Window) -> Scene:
    scene, problem = decision_scene(result, window), result.problem
    layers = list(scene.layers)
    if problem.is_plane:
        first_points = next(i for i, layer in enumerate(layers) if isinstance(layer, Points))
        layers.insert(first_points, _disputed_area(result, other, window))
    else:
        differ = result.predicted[problem.drawn] != other.predicted[other.problem.drawn]
        xy = places(problem, result)[differ]
        layers.append(Marks(NAME, xy, "diamond", point_size(problem) + 12, "accent"))
    return replace(scene, layers=layers)


def _disputed_area(one: Result, other: Result, window: Window) -> Layer:
    grids = [grid_for(r.model, r.problem.scaler, window.bounds) for r in (one, other)]
    grid = max(grids, key=lambda grid: len(grid.xs))

    def lead(result: Result) -> Array:
        field = leads(surface(result.model, result.problem.scaler, grid))
        return field / (np.abs(field).mean() or 1)  # like slopes make like-placed edges

    # Positive wherever no class leads in both models.
    disagreement = -np.minimum(lead(one), lead(other)).max(axis=0)
    return Area(NAME, Contours(grid, disagreement).between(0), "accent", 0.22, legend=True)
