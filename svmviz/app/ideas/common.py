"""What the ideas share: the data that they need, the chosen point and the usual blocks."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from svmviz.app.blocks import Block, box, text
from svmviz.app.frame import Frame
from svmviz.app.plots import Pointer, figure_plot, picture
from svmviz.app.state import State
from svmviz.data.dataset import dense
from svmviz.errors import UserError
from svmviz.experiment.problem import Array, Problem
from svmviz.experiment.result import Result
from svmviz.figures.decision import decision_scene
from svmviz.figures.plotly_figure import Json
from svmviz.figures.scene import Scene
from svmviz.figures.window import Window


def suitable(frame: Frame, *, plane: bool = True, pair: bool = True, text: bool = False) -> Problem:
    """The visitor's rows, or a UserError that says what to choose instead."""
    problem = frame.problem()
    problem.require_two_classes()
    if problem.is_text and not text:
        raise UserError("This picture needs coordinates, and strings have none. Choose other data.")
    if plane and not problem.is_plane:
        remedy = " Choose two under Data options." if problem.source_features > 1 else ""
        count = len(problem.feature_names)
        raise UserError(f"This picture needs two features, and the model has {count:,}.{remedy}")
    if pair and (count := len(np.unique(problem.y[problem.is_train]))) > 2:
        raise UserError(
            f"This picture needs two classes, and the data has {count}. "
            "Under Data options, choose a pair, or one class against the rest."
        )
    return problem


def explained(words: str) -> Block:
    return box("explanation", text(words))


def as_seen(problem: Problem) -> Problem:
    """The rows in the model's own units, on equal axes."""
    names = problem.feature_names
    if problem.scaler.method != "none":
        names = [f"{name}, scaled" for name in names]
    return replace(problem.restated(dense(problem.Z), names), shared_unit=True)


def chosen_row(frame: Frame, problem: Problem, otherwise: Callable[[Array], int]) -> int:
    """The training row last clicked on, or else the pick of those drawn."""
    rows = _drawn_training_rows(problem)
    found = rows[problem.row_numbers[rows] == frame.experiment.view.point]
    return int(found[0] if len(found) else otherwise(rows))


def choose_nearest(problem: Problem, window: Window, state: State, pointer: Pointer) -> State:
    rows = _drawn_training_rows(problem)
    distances = np.hypot(*((problem.points[rows] - (pointer.x, pointer.y)) / window.pixel).T)
    return state.set("view", point=int(problem.row_numbers[rows[distances.argmin()]]))


def _drawn_training_rows(problem: Problem) -> Array:
    return problem.drawn[problem.is_train[problem.drawn]]


def model_picture(frame: Frame, result: Result) -> Block:
    def draw(window: Window) -> Scene:
        return decision_scene(result, window).without(["test points"])

    return picture(frame, "idea", "The model", result.problem, result, draw)


def space_picture(id: str, name: str, figure: Json) -> Block:
    return box("picture space", figure_plot(id, name, figure), text("Drag to turn it.", "caption"))
