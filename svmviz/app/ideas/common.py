"""What the ideas share: the data that they need, the chosen point and the usual blocks."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from svmviz.app.blocks import Block, box, text
from svmviz.app.frame import Frame
from svmviz.app.plots import Pointer, picture, style_of, window_of, zoomable_plot
from svmviz.app.state import State
from svmviz.data.dataset import Array, dense
from svmviz.errors import UserError
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.figures.decision import decision_scene
from svmviz.figures.palette import marker
from svmviz.figures.plotly_figure import Json, Style
from svmviz.figures.scene import Axis, Layer, Marks, Scene
from svmviz.figures.window import Window
from svmviz.model.settings import Settings

CLOSEST = 4  # pixels between two points of a chart, below which one stands for both


class Label(NamedTuple):
    """Words written on a plot."""

    words: str
    place: Sequence[float]
    colour: str
    anchor: str = "center"
    size: float = 15


def suitable(
    frame: Frame, *, plane: bool = True, pair: bool = True, strings: bool = False
) -> Problem:
    """The visitor's rows, or a UserError that says what to choose instead."""
    problem = frame.problem()
    problem.require_two_classes()
    if problem.is_text and not strings:
        raise UserError("This picture needs coordinates, and strings have none. Choose other data.")
    if plane and not problem.is_plane:
        remedy = " Choose two under Data options." if problem.source_features > 2 else ""
        count = len(problem.feature_names)
        fault = f"the model has {count:,}"
        if count == 2:
            fault = f"{problem.feature_names[problem.recipe.categorical[0]]!r} is a category"
        raise UserError(f"This picture needs two numeric features, and {fault}.{remedy}")
    if pair and (count := len(np.unique(problem.y[problem.is_train]))) > 2:
        raise UserError(
            f"This picture needs two classes, and the data has {count}. "
            "Under Data options, choose a pair, or one class against the rest."
        )
    return problem


def sample_of(frame: Frame, settings: Settings, most: int) -> tuple[Problem, str]:
    """About `most` training rows, and a sentence that says so if some are left out."""
    whole = frame.problem(settings)
    sample = frame.work.now(Problem.sampled, whole, most)
    note = f"This is a sample of {sample.train_rows:,} of the {whole.train_rows:,} training rows."
    return sample, note if sample.train_rows < whole.train_rows else ""


def explained(words: str) -> Block:
    return box("explanation", text(words.strip()))


def as_seen(problem: Problem) -> Problem:
    """The rows in the model's own units, on equal axes."""
    names = problem.feature_names
    if problem.scaler.method != "none":
        names = [f"{name}, scaled" for name in names]
    return replace(problem.restated(dense(problem.Z), names), shared_unit=True)


def chosen_row(
    frame: Frame, problem: Problem, otherwise: Callable[[Array], int], among: Array | None = None
) -> int:
    """The training row last clicked on, or else the pick of those drawn."""
    rows = _drawn_training_rows(problem) if among is None else among
    found = rows[problem.row_numbers[rows] == frame.experiment.view.point]
    return int(found[0] if len(found) else otherwise(rows))


def choose_nearest(problem: Problem, window: Window, state: State, pointer: Pointer) -> State:
    rows = _drawn_training_rows(problem)
    return choose_among(problem, rows, problem.points[rows], window, state, pointer)


def choose_among(
    problem: Problem, rows: Array, xy: Array, window: Window, state: State, pointer: Pointer
) -> State:
    """`xy` is where `rows` stand in the picture."""
    distances = np.hypot(*((xy - (pointer.x, pointer.y)) / window.pixel).T)
    return state.set("view", point=int(problem.row_numbers[rows[distances.argmin()]]))


def _drawn_training_rows(problem: Problem) -> Array:
    return problem.drawn[problem.is_train[problem.drawn]]


def model_picture(frame: Frame, result: Result) -> Block:
    """It is small, so crosses among its rings would make a blot."""

    def draw(window: Window) -> Scene:
        return decision_scene(result, window).without(["test points", "crosses"])

    return picture(frame, "idea", "The model", result.problem, result, draw)


def side_by_side(frame: Frame, pictures: Mapping[str, Block | None]) -> Block:
    """A lesson may hide some by these names, to give the rest a projector's room."""
    shown = [block for name, block in pictures.items() if block and name not in frame.hidden_signs]
    return box({1: "sides alone", 3: "sides thirds"}.get(len(shown), "sides"), *shown)


def round_up(value: float) -> float:
    """To 1, 1.5, 2, 3, 5 or 7 times a power of ten: an axis that ends there seldom moves."""
    decade = 10 ** math.floor(math.log10(value))
    return next(decade * m for m in (1, 1.5, 2, 3, 5, 7, 10) if decade * m >= value)


def live_chart(
    frame: Frame,
    id: str,
    name: str,
    axes: tuple[Axis, Axis],
    draw: Callable[[Window], Sequence[Layer]],
    *,
    caption: str = "",
    finding: str = "",
    reading: str = "",
    labels: Sequence[Label] = (),
    on_pointer: Callable[[Window, State, Pointer], State] | None = None,
) -> Block:
    """A chart of shapes, which keeps up with a drag for as long as its axes stay as they are.

    A `finding` is a caption that stays on a projector.
    `reading` gives its numbers to those who cannot see it.
    """
    across, up = axes
    assert across.range
    assert up.range
    left, right, bottom, top = map(float, (*across.range, *up.range))
    home, revision = partial(Window, (left, right, bottom, top)), f"{left} {right} {bottom} {top}"
    window = window_of(frame, id, revision, home)
    plot = zoomable_plot(
        frame,
        id,
        name,
        Scene(f"{finding or caption} {reading}".strip(), across, up, draw(window)),
        window,
        home(),
        revision,
        on_pointer=partial(on_pointer, window) if on_pointer else None,
        labels=label_shapes(labels, style_of(frame)),
    )
    words = text(finding, "caption finding") if finding else text(caption, "caption")
    return box("picture", plot, words if finding or caption else None)


def label_shapes(labels: Sequence[Label], style: Style) -> list[Json]:
    shapes = []
    for words, (x, y), colour, anchor, size in labels:
        font = {"size": size * style.scale, "color": style.palette[colour]}
        label = {"text": f"<b>{words}</b>", "font": font, "xanchor": anchor}
        corners = {"x0": float(x), "x1": float(x), "y0": float(y), "y1": float(y)}
        shapes.append(
            {"type": "rect", "name": words, "line": {"width": 0}, "label": label} | corners
        )
    return shapes


def moving_points(problem: Problem, rows: Array, xy: Array, window: Window) -> list[Layer]:
    """Rows that move with the sliders, and so are marks, in their classes' colours."""
    layers: list[Layer] = []
    for group in np.unique(problem.y[rows]).tolist():
        own = xy[problem.y[rows] == group]
        apart = np.unique((own / window.pixel // CLOSEST) @ (1, 1j), return_index=True)[1]
        marks = Marks(problem.classes[group], own[apart], "ring", 10, group, width=0)
        marks = replace(marks, left_out=len(own) - len(apart))
        layers.append(
            replace(marks, symbol="square", size=7) if marker(group) == "square" else marks
        )
    return layers
