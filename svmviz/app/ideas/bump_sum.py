"""A Gaussian SVM taken apart: f(x) = b + one bump for each support vector."""

from dataclasses import replace
from typing import Any

import numpy as np

from svmviz.analysis.surface import Grid, nodes_for, surface
from svmviz.app.blocks import box, player
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import explained, model_picture, suitable
from svmviz.app.layout import Panel
from svmviz.app.plots import space_picture, style_of
from svmviz.app.readouts import summary, warning
from svmviz.app.state import State
from svmviz.app.training import result_for
from svmviz.experiment.formatting import number
from svmviz.experiment.result import Result
from svmviz.figures import space
from svmviz.figures.contours import Contours
from svmviz.figures.plotly_figure import Json, Style
from svmviz.figures.scene import Axis, Line
from svmviz.figures.window import Window
from svmviz.lessons.facts import facts_of
from svmviz.model.fitted import Model

MOST_NODES = 120  # of the 3-D surface, along each axis
SHARE_OF_NODES = 0.6  # of those that the flat picture would have
LEAST_REACH = 2  # of the axis of f, in units of δ
FIXED: dict[str, Any] = {"kernel": "gaussian", "loss": "hinge"}


def panel(frame: Frame) -> Panel:
    problem = suitable(frame)
    settings = frame.settings(**FIXED)
    whole = result_for(frame, settings, "sum")
    total = len(whole.model.support)
    asked = frame.experiment.view.bumps
    count = total if asked is None else min(asked, total)
    result = whole if count == total else _so_far(whole, count)

    def add_up_to(state: State, bumps: int) -> State:
        # "All" stays all when a slider changes how many that is.
        return state.set("view", bumps=None if bumps == total else bumps)

    negative, positive = (problem.classes[group] for group in whole.model.classes)
    words = (
        "With the Gaussian kernel, each support vector carries a bump of height α/λ: a hill for "
        f"class {positive}, a hollow for {negative}. All {total:,} of them, added to "
        f"b = {number(whole.model.intercepts[0], 3)}, make the score f, and the separator is where "
        "f crosses zero. Press play, or drag the slider beside it, to add them one at a time."
    )
    shown = f"{count:,} of {total:,} bumps"
    description = f"The surface f in 3-D, made of {shown}. {summary(result)}"
    relief = space_picture(
        frame, "sum", description, sum_figure(result, style_of(frame), rough=bool(frame.drag))
    )
    return Panel(
        [box("sides", relief, model_picture(frame, result))],
        explanation=explained(words),
        player=player("bumps", shown, total + 1, count, add_up_to, "Bumps added"),
        warning=warning(whole),
        in_space=relief,
        facts=facts_of(result),
    )


def _so_far(whole: Result, count: int) -> Result:
    """The first bumps as a model of their own, which the picture holds against the whole."""
    problem, model = whole.problem, first_bumps(whole.model, count)
    scores = whole.fit.scores.copy()
    scores[problem.drawn] = model.scores(problem.Z[problem.drawn])
    return replace(whole, fit=replace(whole.fit, model=model, scores=scores), beside=whole.fit)


def first_bumps(model: Model, count: int) -> Model:
    """A two-class model with only `count` bumps: the tallest, hills and hollows in turn."""
    assert model.alpha is not None
    assert model.centre_rows is not None
    heights = model.parameters[0]
    turn = np.full(len(heights), np.inf)
    for sign in (1, -1):
        members = np.flatnonzero(sign * heights > 0)
        tallest_first = members[np.argsort(-sign * heights[members], kind="stable")]
        turn[tallest_first] = np.arange(len(members)) + (sign < 0) / 2
    left_out = np.argsort(turn)[count:]
    parameters, alpha = model.parameters.copy(), model.alpha.copy()
    parameters[:, left_out] = alpha[:, model.centre_rows[left_out]] = 0
    return replace(model, parameters=parameters, alpha=alpha)


def sum_figure(result: Result, style: Style, *, rough: bool = False) -> Json:
    """The surface f, its support vectors, and the line where it crosses zero."""
    problem, delta = result.problem, result.settings.delta
    window = Window.around(problem.points[problem.drawn])
    left, right, bottom, top = window.bounds
    wanted = nodes_for(result.settings, problem.scaler, window.bounds, len(result.model.support))
    most = space.ROUGH_NODES if rough else MOST_NODES
    across, up = np.minimum(SHARE_OF_NODES * np.array(wanted), most).astype(int)
    grid = Grid(np.linspace(left, right, across), np.linspace(bottom, top, up))
    f = surface(result.model, problem.scaler, grid)[0]
    reach = delta * float(np.ceil(max(LEAST_REACH, np.abs(f).max() / delta)))
    # In a drag the browser keeps the axis that it has, which may be far shorter.
    hover = space.HOVER * (LEAST_REACH * delta if rough else reach)
    rows = problem.drawn[result.is_support[problem.drawn]]
    xyz = np.column_stack([problem.points[rows], result.f[rows] + 2 * hover])
    points, legend = space.dots(problem, rows, xyz, style)
    negative, positive = result.model.classes.tolist()
    colours = {-1.3 * delta: negative, 0: "grid", 1.3 * delta: positive}
    shore = [np.column_stack([path, np.full(len(path), hover)]) for path in Contours(grid, f).at(0)]
    traces = [
        space.relief(grid, f, colours, style),
        space.wires(shore, "ink", 7, style),
        *points,
    ]
    axes = [
        *window.axes(*problem.feature_names, moments=problem.moments),
        Axis("f(x)", (-reach, reach)),
    ]
    legend.append(Line("Separator, f = 0", [], width=2.4))
    return space.figure(
        traces, axes, legend, style, equal=problem.shared_unit, viewpoint=space.FROM_ABOVE
    )
