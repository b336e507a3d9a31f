"""The Lab's table of points: the plot's rows as numbers, to read, sort and type."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmviz.app import point_entry, readouts
from svmviz.app.blocks import Block, as_before, box, button, message, text, unbroken
from svmviz.app.drawing import nearest_in_reach, snap_control
from svmviz.app.frame import Frame
from svmviz.app.layout import Blocks
from svmviz.app.plots import style_of
from svmviz.app.point_columns import PointColumn, data_columns, model_columns, shows_features
from svmviz.app.point_entry import EXERCISE, coordinate_names, row_of, takes_points
from svmviz.app.probe import probe_box, probed_place
from svmviz.app.state import Listing, State
from svmviz.data.dataset import Array
from svmviz.experiment.formatting import number
from svmviz.experiment.hyperplanes import DIGITS
from svmviz.experiment.kkt import Conditions
from svmviz.experiment.problem import Problem
from svmviz.experiment.report import Report
from svmviz.experiment.result import Result
from svmviz.experiment.worked_example import MOST_ROWS
from svmviz.figures.decision import places
from svmviz.figures.legend import OUTLINES
from svmviz.figures.palette import marker
from svmviz.figures.points import point_size
from svmviz.figures.scene import Layer, Marks, Scene

TAB = "points"
PAGE_ROWS = 10  # but a worked example has one page
FEATURES_SPELLED_OUT = 8
LARGEST_FIRST = ("slack", "alpha")


def point_table(frame: Frame, report: Report | None) -> Blocks:
    """`report` is None while there is no model."""
    state, problem = frame.state, frame.problem()
    result = _with_a_program(report.result) if report else None
    is_whole = bool(result and not result.provisional and len(result.problem.y) == len(problem.y))
    listing = None
    if result and not is_whole and frame.drag:
        listing = as_before("listing", dimmed=True)
    elif len(problem.y):
        if result and not (is_whole or result.provisional):  # a replay scores only a sample
            result, is_whole = _with_a_program(frame.models["The model"]), True
        listing = replace(_listing(frame, result if is_whole else None, report), id="listing")
    return [
        box("point-actions", _exercise_button(state), snap_control(state)),
        _entry(state) if takes_points(problem) else None,
        listing,
        readouts.hyperplane(_of_a_program(report)) if report else None,
        replace(probe, id="probe-box") if result and (probe := probe_box(state, result)) else None,
    ]


def _with_a_program(result: Result) -> Result:
    """Among many classes, the first pair's until another is chosen."""
    if result.program is not None:
        return result
    return replace(result, focus=(int(result.model.classes[0]), None))


def _of_a_program(report: Report) -> Report:
    result = _with_a_program(report.result)
    return report if result is report.result else Report.of(result)


def _exercise_button(state: State) -> Block:
    is_canvas = state.experiment.data.source == "blank"
    return button(
        "exercise",
        "New exercise" if is_canvas else EXERCISE,
        point_entry.with_exercise,
        look="" if is_canvas else "primary",
        help="An empty table, with the model that is worked out on paper.",
    )


def _entry(state: State) -> Block:
    problem, listing, data = state.problem(), state.listing, state.experiment.data
    example = ", ".join([*coordinate_names(problem), *(["class"] if problem.classes else [])])
    about = None
    if data.source == "blank" and not data.edits.added:
        example = "3, 3, +\n4, 3, +\n1, 1, -" if problem.classes else "1, 2\n2, 2.5\n3, 5"
        about = text(
            "Type a point and press Enter, or paste rows from a spreadsheet. "
            f"{_order_of_cells(problem)}",
            "caption",
        )
    props = {"label": "Points to add", "example": example, "refused": listing.refused}
    handlers = {"entry": lambda state, words: point_entry.with_typed_rows(state, str(words))}
    invites = listing.invites and state.framing  # which is another number for each new exercise
    entry = Block("entry", props | {"invites": invites}, id="entry", handlers=handlers)
    return replace(
        box("readout", entry, message(listing.fault) if listing.fault else about), id="entry-box"
    )


def _order_of_cells(problem: Problem) -> str:
    last = {"class": "its class under any name", "number": f"its {problem.label_name}"}
    label = problem.task_entry.label
    return f"Give its features{f', and then {last[label]}' if label else ''}."


def _listing(frame: Frame, result: Result | None, report: Report | None) -> Block:
    problem, listing = frame.problem(), frame.state.listing
    conditions = result and Conditions(result)
    measured = model_columns(conditions) if conditions else []
    columns = data_columns(problem) + measured
    order, chosen = _order(problem, columns, listing), row_of(problem, listing.chosen)
    size = len(order) if len(order) <= MOST_ROWS else PAGE_ROWS
    page, pages = listing.page, -(-len(order) // size)
    if page is None:
        page = 0 if chosen is None else int(np.flatnonzero(order == chosen)[0]) // size
    page = min(page, pages - 1)
    rows = order[page * size : (page + 1) * size]
    return box(
        "listing",
        _table(frame, columns, rows, page, report),
        _pager(page, pages, size, len(order)) if pages > 1 else None,
        _about_row(problem, measured, chosen),
        text(_key(conditions), "caption") if conditions else None,
    )


def _order(problem: Problem, columns: list[PointColumn], listing: Listing) -> Array:
    """Empty cells come last either way."""
    rows = np.arange(len(problem.y))
    if not (column := next((it for it in columns if it.key == listing.sort), None)):
        return rows
    values = column.values(rows)
    if values.dtype.kind not in "if":
        values = np.unique(values, return_inverse=True)[1]
    return np.argsort(-values if listing.descending else values, kind="stable")


def _table(
    frame: Frame, columns: list[PointColumn], rows: Array, page: int, report: Report | None
) -> Block:
    problem, listing, palette = frame.problem(), frame.state.listing, style_of(frame).palette
    direction = "descending" if listing.descending else "ascending"
    headings = [
        {"key": it.key, "title": it.title, "help": it.help, "place": it.typed_as}
        | {"sort": direction if it.key == listing.sort else None}
        for it in columns
    ]
    cells = zip(*(column.words(rows) for column in columns), strict=True)
    exact = zip(*(it.exact(rows) if it.exact else [""] * len(rows) for it in columns), strict=True)
    lines = [
        {"point": int(problem.ids[row]), "cells": shown, "exact": whole}
        | {"heldOut": not problem.is_train[row]}
        for row, shown, whole in zip(rows, cells, exact, strict=True)
    ]
    for line, code in zip(lines, problem.y[rows].tolist() if problem.classes else (), strict=False):
        line["swatch"] = OUTLINES[marker(code)], palette[code]
    props = {"label": "Points", "columns": headings, "rows": lines, "chosen": listing.chosen}
    handle = partial(_handle, problem, report.result if report else None, page)
    return Block("points", props, id="points", handlers={"points": handle})


def _handle(problem: Problem, result: Result | None, page: int, state: State, event: Any) -> State:
    """Within the table the page stays, whereas a click on the plot turns to its point's."""
    match event:
        case {"sort": str(key)}:
            listing = state.listing
            descending = not listing.descending if key == listing.sort else key in LARGEST_FIRST
            return state.with_listing(sort=key, descending=descending, page=0)
        case {"choose": int(point)}:
            return state.with_listing(chosen=point, page=page)
        case {"edit": int(point), "place": int(place), "words": str(words)}:
            return point_entry.with_cell(state, point, place, words)
        case {"erase": int(point)}:
            return point_entry.without_point(state, point).with_listing(page=page)
        case {"pick": [x, y], "pixel": [across, up], "touch": touch} if result or problem.can_draw:
            drawn = result.problem if result else problem
            offsets = (places(drawn, result) - (x, y)) / (across, up)
            nearest = nearest_in_reach(offsets, touch)
            if nearest is None:
                return state.with_listing(chosen=None, page=page)
            return state.with_listing(chosen=int(drawn.ids[drawn.drawn[nearest]]), page=None)
    return state


def _pager(page: int, pages: int, size: int, count: int) -> Block:
    def turn(id: str, label: str, to: int) -> Block:
        press = partial(State.with_listing, page=to % pages)
        return button(f"{id}-rows", label, press, look="small")

    span = f"{page * size + 1:,}–{min((page + 1) * size, count):,} of {count:,}"
    return box(
        "pager", turn("previous", "Previous", page - 1), text(span), turn("next", "Next", page + 1)
    )


def _about_row(problem: Problem, measured: list[PointColumn], row: int | None) -> Block:
    """With more digits than the table has room for, and any features that it leaves out."""
    if row is None:
        return text("Click a row or a point to find the other.", "caption about-row")
    rows, said = np.array([row]), []
    if not shows_features(problem):
        cells = problem.cells(rows)[0]
        short = [
            cell if len(cell) <= DIGITS + 2 else _rounded(cell)
            for cell in cells[:FEATURES_SPELLED_OUT]
        ]
        said.append(f"x = ({', '.join(short)}{', …' if len(cells) > len(short) else ''})")
    for column in measured:
        if column.key != "case" and not np.isnan(value := float(column.values(rows)[0])):
            said.append(f"{column.title} = {number(value, DIGITS)}")
    words = unbroken(", ".join(said))
    name = f" ({problem.classes[problem.y[row]]})" if problem.classes else ""
    title = f"Row {problem.row_numbers[row]:,}{name}"
    return text(f"{title}: {words}" if words else title, "about-row")


def _rounded(cell: str) -> str:
    try:
        return number(float(cell), DIGITS)
    except ValueError:  # a category or a date
        return cell


def _key(conditions: Conditions) -> str:
    result, sentences = conditions.result, []
    if not result.is_binary:
        sides = result.sides_in_words(result.program or 0)
        sentences.append(f"This is {sides}; “Margins of” chooses another.")
    if result.alpha is not None:
        on_edge, bound = f"so on {result.settings.loss_entry.edge_name}", conditions.bound_name
        cases = f"0 < α < {bound}, {on_edge}. Bound: α = {bound}, with any slack ξ"
        cases = f"α > 0, {on_edge}" if result.settings.is_hard else cases
        sentences.append(unbroken(f"Idle: α = 0. Free: {cases}."))
    elif result.has_margin:
        sentences.append("Only the optimum has an α.")
    return " ".join(sentences)


def with_marks(frame: Frame, result: Result | None, scene: Scene) -> Scene:
    """The chosen point and the new one, while the table is open."""
    if frame.experiment.view.panel != TAB:
        return scene
    problem = result.problem if result else frame.problem()
    size = point_size(problem)
    marks: list[Layer] = []
    if (xy := _chosen_place(frame, result)) is not None:
        marks.append(Marks("Chosen", xy, "ring", size + 18, "accent", 3, legend=False))
    if (xy := probed_place(frame.state, problem, result)) is not None:
        marks.append(Marks("New point", xy, "diamond", size + 8, "accent", 0))
    return replace(scene, layers=[*scene.layers, *marks])


def _chosen_place(frame: Frame, result: Result | None) -> Array | None:
    """In a plane even a row outside the drawn sample has one."""
    problem, chosen = frame.problem(), frame.state.listing.chosen
    if problem.can_draw:
        return None if (row := row_of(problem, chosen)) is None else problem.places[[row]]
    if not result or chosen is None:
        return None
    return places(result.problem, result)[result.problem.ids[result.problem.drawn] == chosen]
