"""The path along C: each α, the number of support vectors and the width of the street."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from svmviz.app.blocks import Block, box, stat
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import (
    explained,
    live_chart,
    moving_points,
    sample_of,
    side_by_side,
    suitable,
)
from svmviz.app.ideas.duality import HINGE, Duality, marked_scene
from svmviz.app.layout import Panel
from svmviz.app.plots import Pointer, picture
from svmviz.app.readouts import warning
from svmviz.app.state import State
from svmviz.app.training import result_for
from svmviz.data.dataset import Array
from svmviz.experiment.formatting import number
from svmviz.experiment.problem import Problem
from svmviz.figures.scene import Axis, Layer, Line, Marks, Rule
from svmviz.figures.window import Window
from svmviz.model.settings import Settings
from svmviz.model.spec import specs
from svmviz.model.train import train_along

MOST_ROWS = 300
# The charts are drawn in powers of ten, since plotly's shapes cannot follow a log axis.
LEAST, MOST = np.log10([specs(Settings)["C"].low, specs(Settings)["C"].high]).round()
STOPS = 49  # values of C
WIDEST = 1e4  # a flat f has a street of no end
PATIENCE = 0.5  # seconds for each C
TRACING = "Tracing the path…"


@dataclass(frozen=True, eq=False)
class PathAlongC:
    """A row for each stop, but for those at which the optimum could not be certified."""

    powers: Array
    alphas: Array
    widths: Array


def _span(C: float) -> tuple[int, int]:
    """The slider's powers of ten, and as many more as a typed C needs."""
    power = np.log10(C)
    return int(min(LEAST, np.floor(power))), int(max(MOST, np.ceil(power)))


def trace_path(problem: Problem, settings: Settings, span: tuple[int, int]) -> PathAlongC:
    powers = np.linspace(*span, STOPS)
    Cs = (10**powers).tolist()
    models = train_along(
        problem.Z, problem.y, settings, Cs, sample_weight=problem.weights, time_limit=PATIENCE
    )
    found = np.array([model.converged for model in models])
    alphas, norms = np.array([m.alpha for m in models])[:, 0], np.array([m.norms for m in models])
    widths = 2 * settings.delta / np.maximum(norms[:, 0], 2 * settings.delta / WIDEST)
    return PathAlongC(powers[found], alphas[found], widths[found])


def panel(frame: Frame) -> Panel:
    suitable(frame, plane=False, strings=True)
    settings = frame.settings(**HINGE)
    problem, sampling = sample_of(frame, settings, MOST_ROWS)
    result = result_for(frame, settings, "path", problem)
    duality = Duality(result)
    path = frame.work.later(trace_path, problem, replace(settings, C=Settings.C), _span(settings.C))
    words = (
        "Each thin line is one point's α as C grows. While the point has slack, its α rides up on "
        "the bound. It peels off when the point reaches its margin, and drops to 0 once the point "
        f"is clear. Drag across a chart to move C. {sampling}"
    )
    plane = picture(frame, "idea", "The model", problem, result, partial(marked_scene, duality))
    alphas = _alpha_chart(frame, duality, path)
    small = box(
        "stack charts", _count_chart(frame, duality, path), _width_chart(frame, duality, path)
    )
    numbers = [
        stat("Support vectors", f"{len(result.model.support):,}"),
        stat("On the margin", f"{duality.is_free.sum():,}", look="normal"),
        stat("At the bound", f"{duality.at_bound.sum():,}"),
        stat("Margin width", number(result.margin_width, 3)),
    ]
    return Panel(
        [side_by_side(frame, {"plane": plane, "alphas": alphas, "curves": small})],
        explanation=explained(words),
        headline=box("stats centred", *numbers),
        warning=warning(result),
        facts=duality.facts,
    )


def _alpha_chart(frame: Frame, duality: Duality, path: PathAlongC | None) -> Block:
    problem, rows, now = duality.result.problem, duality.drawn, np.log10(duality.result.settings.C)
    above_C = np.unique((np.log10(duality.bounds[rows]) - now).round(6))  # one for each weight
    ends = np.array(_span(duality.result.settings.C))
    low, high = int(np.floor(ends[0] + above_C[0])), int(np.ceil(ends[1] + above_C[-1]))
    zero = low - 1  # where α = 0 is drawn

    def heights(alpha: Array) -> Array:
        return np.log10(np.maximum(alpha, 10.0**zero))

    bounds = [np.column_stack([ends, ends + shift]) for shift in np.unique(above_C[[0, -1]])]
    still: list[Layer] = [Line("Bound", bounds, "muted", 9, opacity=0.25, still=True)]
    for group in np.unique(problem.y).tolist() if path else ():
        assert path
        used = path.alphas[:, (problem.y == group) & path.alphas.any(axis=0)]
        lines = [np.column_stack([path.powers, heights(alpha).round(3)]) for alpha in used.T]
        name = f"α of class {problem.classes[group]}"
        still.append(Line(name, lines, group, 1.1, opacity=0.5, legend=False, still=True))
    xy = np.column_stack([np.full(len(rows), now), heights(duality.alpha[rows])])
    up = Axis("α", (zero - 0.3, high + 0.3), ticks=[(zero, "0"), *_decades(low, high, 8)])

    def layers(window: Window) -> list[Layer]:
        return [*still, Rule("Now", now), *moving_points(problem, rows, xy, window)]

    caption = "One line for each point." if path else TRACING
    if path and len(path.powers) < STOPS:
        caption = "Left out: values of C that did not converge."
    axes = _C_axis(duality), up
    return live_chart(frame, "alphas", "Each α", axes, layers, caption=caption, on_pointer=_move_C)


def _count_chart(frame: Frame, duality: Duality, path: PathAlongC | None) -> Block:
    rows = len(duality.alpha)
    counts = (path.alphas > 0).sum(axis=1) if path else None
    up = Axis("Support vectors", (-0.04 * rows, 1.06 * rows))
    now = (duality.alpha > 0).sum()
    return _curve_chart(frame, "counts", up, duality, path, counts, now, "{:,}".format)


def _width_chart(frame: Frame, duality: Duality, path: PathAlongC | None) -> Block:
    now = np.log10(min(duality.result.margin_width, WIDEST))
    widths = np.log10(path.widths) if path else None
    known = np.append([] if widths is None else widths, now)
    low, high = int(np.floor(known.min())), int(np.floor(known.max())) + 1
    spare = 0.06 * (high - low)
    up = Axis("Margin width", (low - spare, high + spare), ticks=_decades(low, high, 4))
    return _curve_chart(frame, "widths", up, duality, path, widths, now, _from_power)


def _curve_chart(
    frame: Frame,
    id: str,
    up: Axis,
    duality: Duality,
    path: PathAlongC | None,
    values: Array | None,
    value: float,
    show: Callable[[float], str],
) -> Block:
    now = np.log10(duality.result.settings.C)
    curve = [np.column_stack([path.powers, values])] if path and values is not None else []
    layers: list[Layer] = [
        Line(up.title, curve, "ink", 2.2, legend=False, still=True),
        Rule("Now", now),
        Marks("At this C", np.array([(now, value)]), "ring", 11, "accent", 0, legend=False),
    ]
    reading, axes = f"{show(value)} at this C.", (_C_axis(duality), up)
    if path and values is not None and len(values):
        ends = (f"{show(values[at])} at C = {_from_power(path.powers[at])}" for at in (0, -1))
        reading += f" It goes from {' to '.join(ends)}."
    return live_chart(
        frame, id, up.title, axes, lambda _: layers, reading=reading, on_pointer=_move_C
    )


def _from_power(power: float) -> str:
    return number(10**power, 3)


def _C_axis(duality: Duality) -> Axis:
    low, high = _span(duality.result.settings.C)
    return Axis("C", (low - 0.2, high + 0.2), ticks=_decades(low, high, 4))


def _decades(low: int, high: int, most: int) -> Sequence[tuple[float, str]]:
    powers = range(low, high + 1, (high - low) // most + 1)
    return [(power, _from_power(power)) for power in powers]


def _move_C(window: Window, state: State, pointer: Pointer) -> State:
    return state.set("settings", C=float(f"{10 ** np.clip(pointer.x, LEAST, MOST):.2g}"))
