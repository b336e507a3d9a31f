"""Adding, moving and erasing points on the plot."""

from collections.abc import Callable, MutableSequence
from dataclasses import replace
from functools import partial

import numpy as np

from svmviz.app.live.blocks import Block, box, button, choice
from svmviz.app.plots import Pointer
from svmviz.app.visit import Visit
from svmviz.data.limits import MAX_CLASSES
from svmviz.experiment.edits import Edits
from svmviz.experiment.prepare import class_names
from svmviz.experiment.value import DataChoice
from svmviz.figures.window import Window

TOOLS = {"explore": "Explore", "add": "Add", "move": "Move", "erase": "Erase"}
REACH, TOUCH_REACH = 14, 26  # pixels within which a press takes hold of a point


def tool_of(visit: Visit) -> str:
    if not visit.problem().is_plane:
        return "explore"
    return visit.state.get("tool", "add" if visit.experiment.data.source == "blank" else "explore")


def drawing_tools(visit: Visit) -> Block:
    problem, tool = visit.problem(), tool_of(visit)
    why_not = "" if problem.is_plane else "To draw, choose two features under Data options."
    options = [(key, label, "" if key == "explore" else why_not) for key, label in TOOLS.items()]
    pen = None
    if tool == "add":
        names = class_names(problem.classes, min(len(problem.classes) + 1, MAX_CLASSES))
        labels = problem.classes + [f"{name} (new)" for name in names[len(problem.classes) :]]
        pen = choice(
            "pen",
            "Class",
            str(_pen(visit)),
            [(str(index), label, "") for index, label in enumerate(labels)],
            lambda index: visit.state.update(pen=int(index)),
            menu=True,
        )
    undo, redo = partial(_travel, visit, back=True), partial(_travel, visit, back=False)
    return box(
        "tools",
        choice("tool", "Tool", tool, options, lambda chosen: visit.state.update(tool=chosen)),
        pen,
        button("undo", "Undo", undo, disabled=not visit.undo, keys=["Ctrl+z"]),
        button("redo", "Redo", redo, disabled=not visit.redo, keys=["Ctrl+y", "Ctrl+Shift+z"]),
        button("clear", "Clear", partial(_clear, visit), help="Start from a blank canvas."),
    )


def pointer_handler(visit: Visit) -> Callable[[Pointer, Window], None] | None:
    return None if tool_of(visit) == "explore" else partial(_use_tool, visit)


def _pen(visit: Visit) -> int:
    return min(visit.state.get("pen", 0), len(visit.problem().classes))


def _use_tool(visit: Visit, pointer: Pointer, window: Window) -> None:
    tool, edits, state = tool_of(visit), visit.experiment.data.edits, visit.state
    # Finer than a pixel would only lengthen the address.
    decimals = np.ceil(-np.log10(window.pixel)).astype(int).tolist()
    x, y = round(pointer.x, decimals[0]), round(pointer.y, decimals[1])
    if pointer.phase == "down":
        state["stroke begun"], state["held"] = False, None
        if tool == "add":
            edits = edits.add(x, y, _pen(visit))
            state["held"] = -len(edits.added)
        elif tool == "move":
            state["held"] = _point_under(visit, pointer, window)
    elif state.get("held") is not None:
        edits = edits.move(state["held"], x, y)
        state["in hand"] = x, y
    if tool == "erase" and (point := _point_under(visit, pointer, window)) is not None:
        edits = edits.erase(point)
    if edits != visit.experiment.data.edits:
        # One stroke is one step to undo.
        change = visit.open if state.get("stroke begun") else visit.open_undoably
        change(visit.experiment.changed("data", edits=edits))
        state["stroke begun"] = True


def _point_under(visit: Visit, pointer: Pointer, window: Window) -> int | None:
    problem = visit.problem().thinned
    distances = np.hypot(*((problem.X - (pointer.x, pointer.y)) / window.pixel).T)
    if distances.min(initial=np.inf) > (TOUCH_REACH if pointer.touch else REACH):
        return None
    return int(problem.ids[distances.argmin()])


def _travel(visit: Visit, *, back: bool) -> None:
    origin: MutableSequence[DataChoice] = visit.undo if back else visit.redo
    if origin:
        present = visit.experiment.data
        visit.open(replace(visit.experiment, data=origin.pop()))
        (visit.redo if back else visit.undo).append(present)
        visit.state["held"] = None


def _clear(visit: Visit) -> None:
    blank = {"source": "blank", "features": (), "classes": (), "edits": Edits()}
    visit.open_undoably(visit.experiment.changed("data", **blank))
    visit.state["tool"] = "add"
