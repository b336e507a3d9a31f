"""α against y·f: every training point is in one of the three KKT cases."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from svmviz.app.blocks import box, stat
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import (
    Label,
    choose_among,
    chosen_row,
    explained,
    live_chart,
    moving_points,
    round_up,
    side_by_side,
    suitable,
)
from svmviz.app.ideas.duality import HINGE, Duality, marked_scene, objectives
from svmviz.app.layout import Panel
from svmviz.app.plots import picture
from svmviz.app.readouts import warning
from svmviz.app.training import result_for
from svmviz.data.dataset import Array
from svmviz.experiment.formatting import number
from svmviz.experiment.report import NOT_YET
from svmviz.figures.scene import Axis, Layer, Line, Marks, Scene
from svmviz.figures.window import Window

SHARES = (-0.12, 1.12)  # of its bound, the range in which α is drawn


def panel(frame: Frame) -> Panel:
    suitable(frame, plane=False, strings=True)
    result = result_for(frame, frame.settings(**HINGE))
    problem, duality = result.problem, Duality(result)
    rows, bound, facts = duality.drawn, duality.bound_name, duality.facts
    row = chosen_row(frame, problem, lambda rows: rows[result.margins[rows].argmin()], rows)
    words = (
        "The dual gives each training point a multiplier α, and the KKT conditions leave it three "
        "cases. Clear of its margin, a point has α = 0. On the margin, α can be anything up to "
        f"{bound}. Past it, the point has slack ξ, and α is at that bound. Click a point in either "
        "picture to find it in the other."
    )

    def draw(window: Window) -> Scene:
        scene = marked_scene(duality, window, slack=frame.experiment.view.slack == "drawn")
        if "alphas" in frame.hidden_signs:  # the ring only ties the two pictures together
            return scene
        return replace(scene, layers=[*scene.layers, _chosen(duality.places(np.array([row])))])

    in_plane = partial(choose_among, problem, rows, duality.places(rows))
    in_chart = partial(choose_among, problem, rows, conditions(duality, rows))
    plane = picture(frame, "idea", "The model", problem, result, draw, on_pointer=in_plane)
    axes = _axes(duality)
    chart = live_chart(
        frame,
        "kkt",
        "α against y·f",
        axes,
        partial(_layers, duality, row),
        finding=_about(duality, row),
        labels=_labels(axes[0]),
        on_pointer=in_chart,
    )
    cases = {
        "clear": "Clear of the margin: α = 0",
        "on_margin": f"On it: 0 < α < {bound}",
        "at_bound": f"At the bound: α = {bound}",
    }
    counts = [stat(cases[name], f"{facts[name]:,}" if facts else NOT_YET) for name in cases]
    return Panel(
        [
            side_by_side(frame, {"plane": plane, "alphas": chart}),
            None if "objectives" in frame.hidden_signs else objectives(duality),
        ],
        explanation=explained(words),
        headline=box("stats centred", *counts),
        warning=warning(result),
        facts=facts,
    )


def conditions(duality: Duality, rows: Array) -> Array:
    """y·f in units of δ, and α as a share of the row's bound."""
    margins = duality.result.margins[rows] / duality.result.settings.delta
    return np.column_stack([margins, duality.alpha[rows] / duality.bounds[rows]])


def _axes(duality: Duality) -> tuple[Axis, Axis]:
    margins = conditions(duality, duality.drawn)[:, 0] - 1
    below, above = round_up(max(-margins.min(), 2)), round_up(max(margins.max(), 2))
    step = math.ceil((below + above) / 6)
    names = {-1: "−δ", 0: "0", 1: "δ"}
    ticks = [
        (at, names.get(at, f"{number(at)}δ"))
        for at in range(1 - int(below // step * step), int(above) + 2, step)
    ]
    spare = 0.04 * (below + above)
    across = Axis("y·f(x)", (1 - below - spare, 1 + above + spare), ticks=ticks)
    name = duality.bound_name
    return across, Axis("α", SHARES, ticks=[(0, "0"), (1, name if len(name) < 4 else "bound")])


def _layers(duality: Duality, row: int, window: Window) -> list[Layer]:
    rows, (left, right, _, _) = duality.drawn, window.bounds
    xy, allowed = conditions(duality, rows), np.array([(left, 1), (1, 1), (1, 0), (right, 0)])
    problem = duality.result.problem
    return [
        Line("What KKT allows", [allowed], "muted", 16, opacity=0.16),
        *moving_points(problem, rows, xy, window),
        Marks("On the margin", xy[duality.is_free[rows]], "ring", 17, "accent", 2.2, legend=False),
        _chosen(conditions(duality, np.array([row]))),
    ]


def _chosen(xy: Array) -> Marks:
    return Marks("Chosen", xy, "ring", 28, "variance", 3, legend=False)


def _labels(across: Axis) -> list[Label]:
    assert across.range
    left, right = across.range
    inset = 0.05 * (right - left)
    return [
        Label("past the<br>margin", (left + inset / 2, 0.76), "ink", "left"),
        Label("on it", (1 + inset, 0.55), "accent", "left"),
        Label("clear of it", (right - inset / 2, 0.15), "muted", "right"),
    ]


def _about(duality: Duality, row: int) -> str:
    result = duality.result
    values = {"y·f": result.margins[row], "ξ": duality.slack[row], "α": duality.alpha[row]}
    said = ", ".join(f"{name} = {number(value, 3)}" for name, value in values.items())
    return f"The chosen point, row {result.problem.row_numbers[row]:,}: {said}."
