"""The main picture: regions, separator, margins and points.

A model of two features is drawn in their plane. Any other is drawn in the score view, with f
across, where the separator and margins are exact for every kernel.
Regression has pictures of its own.
"""

from weakref import WeakKeyDictionary

import numpy as np

from svmviz.analysis.projection import principal_component
from svmviz.analysis.surface import Grid, grid_for, grid_over, surface
from svmviz.data.dataset import Array
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.figures.contours import Contours, boundaries, leads
from svmviz.figures.outliers import region_layers
from svmviz.figures.points import batch_layers, point_layers, sign_layers
from svmviz.figures.regression import regression_places, regression_scene
from svmviz.figures.scene import Area, Layer, Line, Scene
from svmviz.figures.window import BLANK_CORNERS, USUAL_PIXELS, Window
from svmviz.model.probability import probabilities

SCORE_LEVELS = (1.0, 1.5, 2.5)  # in units of δ
PROBABILITY_LEVELS = (0.6, 0.75, 0.9, 0.99)
OPACITY = 0.055
MARGIN_OPACITY = 0.11  # a clear step at the margins sets off the band between them
SCALING_NOTES = {
    "none": "Features not scaled.",
    "standard": "Features standardised.",
    "minmax": "Features scaled to [−1, 1].",
    "unit": "Features scaled to [0, 1].",
}


def places(problem: Problem, result: Result | None) -> Array:
    """Where the drawn rows stand in the picture."""
    if problem.task_entry.predicts_numbers:
        return regression_places(problem, result)
    if problem.is_plane:
        return problem.points[problem.drawn]
    assert result
    thinned = problem.thinned
    up = thinned.points if problem.is_line else _principal_component(thinned)
    return np.column_stack([result.f[problem.drawn], up])


_components: WeakKeyDictionary[Problem, Array] = WeakKeyDictionary()


def _principal_component(problem: Problem) -> Array:
    if problem not in _components:
        _components[problem] = principal_component(problem.Z)
    return _components[problem]


def home(
    problem: Problem, result: Result | None = None, pixels: tuple[float, float] = USUAL_PIXELS
) -> Window:
    """The window that shows everything."""
    xy = places(problem, result)
    if problem.can_draw:
        if problem.edited.all():  # a blank canvas keeps its size as points arrive
            xy = np.vstack([xy, BLANK_CORNERS])
        return Window.around(xy, equal=problem.shared_unit, pixels=pixels)
    assert result
    if problem.task_entry.predicts_numbers:  # by the true values, which no slider moves
        return Window.around(xy[:, [0, 0]], pixels=pixels)
    reach = 1.2 * (result.settings.delta if result.has_margin else 1)
    reach *= problem.task_entry.has_labels
    return Window.around(np.vstack([xy, [[-reach, xy[0, 1]], [reach, xy[0, 1]]]]), pixels=pixels)


def empty_scene(problem: Problem, window: Window) -> Scene:
    """The points of a plane with no model yet."""
    layers = point_layers(problem, places(problem, None))
    axes = window.axes(*problem.axis_names)
    return Scene(_thinning(problem), *axes, layers, problem.shared_unit)


def decision_scene(
    result: Result,
    window: Window | None = None,
    temperature: float | None = None,
    threshold: float = 0,
) -> Scene:
    """With a `temperature`, the shading shows probabilities in place of scores.

    A `threshold` is drawn as a further contour of f.
    """
    problem = result.problem
    window = window or home(problem, result)
    if problem.task_entry.predicts_numbers:
        return regression_scene(result, window, caption(result))
    xy, titles = places(problem, result), problem.feature_names
    if not result.has_margin:
        temperature = 1.0
    if problem.task_entry.has_classes:
        draw = _plane_field if problem.is_plane else _score_field
        field, name = draw(result, window, temperature, threshold), problem.classes[result.positive]
    else:
        field, name = region_layers(result, window), "the region"
    if not problem.is_plane:
        up = problem.feature_names[0] if problem.is_line else "First principal component"
        titles = [f"Score f(x), positive for {name}", up]
    layers = [
        *field,
        *batch_layers(result, xy),
        *point_layers(problem, xy, result),
        *sign_layers(result, xy),
    ]
    equal = problem.is_plane and problem.shared_unit
    return Scene(caption(result, temperature), *window.axes(*titles), layers, equal)


def caption(result: Result, temperature: float | None = None) -> str:
    problem = result.problem
    features = len(problem.feature_names)
    parts = []
    if not problem.is_plane:
        subject = "the strings" if problem.is_text else "the one feature"
        if features > 1:
            every = "both" if features == 2 else f"all {features:,}"
            count = every if features == problem.source_features else f"{features:,}"
            subject = f"{count} features"
        view = "A" if problem.task_entry.predicts_numbers else "Score view of a"
        parts.append("" if problem.is_curve else f"{view} model of {subject}.")
    elif problem.source_features > 2:
        parts.append(f"A model of these two features only, out of {problem.source_features}.")
    parts.append(SCALING_NOTES[problem.scaler.method] if not problem.is_text else "")
    if result.pieces and result.pieces.count > 1:
        parts.append(f"Each of the region's {result.pieces.count} pieces is a cluster.")
    if not (result.provisional or result.fit.model.converged):
        parts.append("Not converged.")
    if not result.is_binary:
        parts.append(f"f is for {problem.classes[result.positive]} against the rest.")
    if temperature is not None and (problem.is_plane or result.is_binary):
        levels = ", ".join(f"{level:.0%}" for level in PROBABILITY_LEVELS)
        parts.append(f"Shading steps at a probability of {levels}.")
    if run := result.fit.model.run:
        parts.append(f"Descent at step {result.step:,} of {run.steps[-1]:,}.")
    landmarks = result.model.landmarks
    if landmarks is not None and len(landmarks) < len(result.fit.rows):
        parts.append(f"Landmarks: {len(landmarks):,} of the training rows.")
    return " ".join(filter(None, [result.provisional, *parts, _thinning(problem)]))


def _thinning(problem: Problem) -> str:
    drawn, rows = len(problem.drawn), problem.total_rows
    return f"Drawing {drawn:,} of {rows:,} rows." if drawn < rows else ""


def _plane_field(
    result: Result, window: Window, temperature: float | None, threshold: float
) -> list[Layer]:
    scaler = result.problem.scaler
    grid = grid_for(result.model, scaler, window.bounds, rough=window.is_rough)
    scores = surface(result.model, scaler, grid)
    f = Contours(grid, scores[result.column])
    if result.is_binary:
        layers = _two_class_shading(result, f, temperature)
    else:
        layers = _many_class_shading(result, grid, scores, temperature)
    if result.beside:
        name = "Descent" if result.beside.model.run else "Optimum"
        pale = boundaries(grid, surface(result.beside.model, scaler, grid))
        layers.append(Line(name, pale, "accent", width=5, opacity=0.3))
    if not result.is_binary:
        layers.append(Line("Class boundary", boundaries(grid, scores), width=2.2))
    return layers + _street(result, f, threshold)


def _score_field(
    result: Result, window: Window, temperature: float | None, threshold: float
) -> list[Layer]:
    grid = grid_over(window.bounds, (2, 2))
    f = Contours(grid, np.array([grid.xs, grid.xs]))
    # Among more classes one score does not settle the prediction, so there are no regions.
    shading = _two_class_shading(result, f, temperature) if result.is_binary else []
    return shading + _street(result, f, threshold)


def _street(result: Result, f: Contours, threshold: float) -> list[Layer]:
    """The separator, and the margins with the band between them."""
    delta, decides = result.settings.delta, result.is_binary
    colour = "ink" if decides else result.positive
    lines: list[Layer] = [Line("Separator", f.at(0), colour, width=2.4 if decides else 1.5)]
    if threshold:
        lines.append(Line("Threshold", f.at(threshold), "accent", width=2.4, dash="dot"))
    if not result.has_margin:
        return lines
    return [
        Area("Band", f.between(-delta, delta), "muted", 0.025 if decides else 0.12),
        Line("Margins", f.at(-delta, delta), colour, width=1.3, dash="dash", opacity=0.8),
        *lines,
    ]


def _two_class_shading(result: Result, f: Contours, temperature: float | None) -> list[Layer]:
    negative, positive = result.model.classes.tolist()
    levels = _levels(result, temperature)
    if temperature is not None:
        levels = [temperature * np.log(share / (1 - share)) for share in levels]  # back to f
    return [
        *_tints(negative, [f.between(high=-level) for level in (0, *levels)], temperature),
        *_tints(positive, [f.between(level) for level in (0, *levels)], temperature),
    ]


def _many_class_shading(
    result: Result, grid: Grid, scores: Array, temperature: float | None
) -> list[Layer]:
    regions = sureness = [Contours(grid, lead) for lead in leads(scores)]
    if temperature is not None:
        shares = probabilities(np.moveaxis(scores, 0, -1), temperature)
        sureness = [Contours(grid, share) for share in np.moveaxis(shares, -1, 0)]
    layers: list[Layer] = []
    for group, region, sure in zip(result.model.classes.tolist(), regions, sureness, strict=True):
        outlines = [region.between(0), *map(sure.between, _levels(result, temperature))]
        layers += _tints(group, outlines, temperature)
    return layers


def _levels(result: Result, temperature: float | None) -> list[float]:
    if temperature is None:
        return [result.settings.delta * level for level in SCORE_LEVELS]
    return list(PROBABILITY_LEVELS)


def _tints(group: int, outlines: list[list[Array]], temperature: float | None) -> list[Layer]:
    """A class's region, then pale layers that pile up where the model is surer."""
    return [
        Area(
            f"Level {step} of {group}" if step else f"Region {group}",
            rings,
            group,
            MARGIN_OPACITY if step == 1 and temperature is None else OPACITY,
        )
        for step, rings in enumerate(outlines)
    ]
