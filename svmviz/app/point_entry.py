"""What typing in the table of points does to a visitor's state."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svmviz.app.data_menu import with_empty_canvas
from svmviz.app.drawing import pen_names
from svmviz.app.state import State
from svmviz.data.dataset import Array, is_sparse
from svmviz.data.names import listed, quoted
from svmviz.errors import UserError
from svmviz.experiment.definition import DataChoice
from svmviz.experiment.edits import MAX_COORDINATES, Edits
from svmviz.experiment.problem import Problem
from svmviz.experiment.typed_points import (
    class_among,
    class_name,
    read_number,
    read_points,
    with_classes,
)
from svmviz.model.losses import HINGE
from svmviz.model.settings import Settings
from svmviz.model.tasks import Task

EXERCISE = "Type in an exercise"


def exercise_settings(task: Task) -> Settings:
    """What is worked out on paper: a hyperplane, with a hard margin where there is such a thing."""
    if not task.may_move_origin:  # it would only part the points from the origin
        return Settings()
    return Settings(kernel="linear", C=math.inf if task.loss is HINGE else Settings.C)


def with_exercise(state: State) -> State:
    """An empty canvas, ready to be typed on."""
    settings = exercise_settings(state.problem().task_entry)
    state = with_empty_canvas(state, gesture="exercise")
    data = DataChoice("blank", state.experiment.data.task, **state.uploads)
    experiment = replace(state.experiment, data=data, settings=settings)
    state = state.open_undoably(experiment, gesture="exercise")
    return state.with_listing(invites=True)


def coordinate_names(problem: Problem) -> list[str]:
    label = [problem.label_name] if problem.task_entry.label == "number" else []
    return [*problem.feature_names, *label]


def takes_points(problem: Problem) -> bool:
    """Whether its rows are a few plain numbers, which can be typed."""
    recipe = problem.recipe
    is_plain = not (
        problem.is_text or is_sparse(problem.X) or recipe.categorical or any(recipe.moments)
    )
    return is_plain and len(coordinate_names(problem)) <= MAX_COORDINATES


def with_typed_rows(state: State, words: str) -> State:
    """All of them or, with the reason, none."""
    try:
        typed = _with_rows(state, words).with_listing(refused="", fault="", invites=False)
    except UserError as error:
        return state.with_listing(refused=words, fault=str(error))
    # Unless a tool was chosen, a click now finds a point's row, rather than add to the exercise.
    return replace(typed, tool=typed.tool or "explore")


def _with_rows(state: State, words: str) -> State:
    problem, data = state.problem(), state.experiment.data
    is_free = data.source == "blank" and not data.edits.added  # to have any number of features
    width = 0 if is_free else len(coordinate_names(problem))
    if not (points := read_points(words, with_class=bool(problem.classes), width=width)):
        return state
    edits = replace(data.edits, added=(*data.edits.added, *((*it.place, 0) for it in points)))
    new = {~at: point.name for at, point in enumerate(points, len(data.edits.added))}
    state = _with_edits(state, _classed(state, edits, new), [point.place for point in points])
    return state.with_listing(chosen=min(new), page=None)


def with_cell(state: State, point: int, column: int, words: str) -> State:
    """`column` counts a point's coordinates, after which comes its class."""
    problem, edits = state.problem(), state.experiment.data.edits
    if (row := row_of(problem, point)) is None:
        return state
    if column >= len(coordinate_names(problem)):
        if not (name := class_name(words)):
            raise UserError("A point needs a class.")
        return _with_edits(state, _classed(state, edits, {point: name}))
    place = coordinates(problem, np.array([row]))[0].tolist()
    place[column] = read_number(words)
    return _with_edits(state, edits.move(point, *place), [place])


def without_point(state: State, point: int) -> State:
    if row_of(state.problem(), point) is None:
        return state
    edits = state.experiment.data.edits.erase(point)
    return _with_edits(state, _classed(state, edits, {})).with_listing(chosen=None)


def row_of(problem: Problem, point: int | None) -> int | None:
    found = [] if point is None else np.flatnonzero(problem.ids == point).tolist()
    return found[0] if found else None


def coordinates(problem: Problem, rows: Array) -> Array:
    """In the user's units, with any gaps filled."""
    features = problem.preparation.filled(problem.X[rows])
    return np.column_stack([features, problem.y[rows]])[:, : len(coordinate_names(problem))]


def _classed(state: State, edits: Edits, names: dict[int, str]) -> Edits:
    """With these points' classes. Only a canvas takes any name: elsewhere it would be a slip."""
    problem = state.problem()
    if not problem.classes:
        return edits
    if state.experiment.data.source == "blank":
        pens = enumerate(point[-1] for point in edits.added)
        every = [names.get(~at) or problem.classes[pen] for at, pen in pens]
        return with_classes(edits, every, problem.classes)
    for point, name in names.items():
        if (pen := class_among(name, pen_names(problem))) is None:
            raise UserError(
                f"This data has no class {quoted(name)}, only {listed(problem.classes)}. "
                f"For points and classes of your own, press “{EXERCISE}”."
            )
        edits = edits.relabel(point, pen)
    return edits


def _with_edits(state: State, edits: Edits, places: Sequence[Sequence[float]] = ()) -> State:
    """The plot gives up a zoom that would hide any of `places`."""
    state = state.open_undoably(state.changed("data", edits=edits))
    seen = state.viewports.get("lab")
    if not (seen and seen.zoom and places):
        return state
    left, right, bottom, top = seen.zoom
    is_in_view = state.problem().can_draw and all(
        left < x < right and bottom < y < top for x, y, *_ in places
    )
    return state if is_in_view else replace(state, framing=state.framing + 1)
