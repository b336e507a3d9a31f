"""Adding, moving and erasing points on the plot."""

from dataclasses import replace

import numpy as np

from svmviz.app.blocks import Block, box, button, choice, picker
from svmviz.app.data_menu import with_empty_canvas
from svmviz.app.plots import Pointer
from svmviz.app.state import State, Stroke
from svmviz.data.dataset import Array
from svmviz.data.limits import MAX_CLASSES
from svmviz.experiment.problem import Problem
from svmviz.figures.scene import Line, Scene
from svmviz.figures.window import Window
from svmviz.model.tasks.classes import class_names

TOOLS = {"explore": "Explore", "add": "Add", "move": "Move", "erase": "Erase"}
REACH, TOUCH_REACH = 14, 26  # pixels within which a press takes hold of a point
CLOSEST_LINES = 16  # pixels between those of the grid
EDGE = 6  # pixels between a dragged point and the edge of the plot


def tool_of(state: State) -> str:
    tool = state.tool or ("add" if state.experiment.data.source == "blank" else "explore")
    return "explore" if _why_not(state.problem(), tool) else tool


def _why_not(problem: Problem, tool: str) -> str:
    if tool == "explore" or problem.is_curve:
        return ""
    if problem.task_entry.label == "number" and tool == "add":
        return "A new point's height is its label, so adding needs a model of one feature."
    return "" if problem.is_plane else "To draw, choose two features under Data options."


def drawing_tools(state: State) -> Block:
    problem, tool = state.problem(), tool_of(state)
    options = [(key, label, _why_not(problem, key)) for key, label in TOOLS.items()]
    pen = clear = None
    if tool != "explore" or state.experiment.data.source == "blank":
        clear = button("clear", "Clear", with_empty_canvas, help="Start from a blank canvas.")
    if tool == "add" and problem.classes:
        names = pen_names(problem)
        labels = problem.classes + [f"{name} (new)" for name in names[len(problem.classes) :]]
        titles = dict(enumerate(labels))
        pen = picker("pen", "Class", _pen(state), titles, lambda state, it: replace(state, pen=it))
    return box(
        "tools",
        choice("tool", "Tool", tool, options, lambda state, chosen: replace(state, tool=chosen)),
        pen,
        clear,
        button("undo", "Undo", State.undone, look="undo", disabled=not state.undo, keys=["Ctrl+z"]),
        button(
            "redo",
            "Redo",
            State.redone,
            look="redo",
            disabled=not state.redo,
            keys=["Ctrl+y", "Ctrl+Shift+z"],
        ),
    )


def snap_control(state: State) -> Block | None:
    if not state.problem().can_draw:
        return None
    return choice(
        "snap",
        "Drawing",
        "grid" if state.snaps else "",
        [("grid", "Snap to grid", "")],
        lambda state, _: replace(state, snaps=not state.snaps),
        help="Points that you add or move on the plot go to round numbers.",
    )


def with_grid(state: State, window: Window, scene: Scene) -> Scene:
    """What points snap to, while they do."""
    if not (state.snaps and state.problem().can_draw):
        return scene
    (left, right, bottom, top), (across, up) = window.bounds, _grid_steps(window)
    xs = across * np.arange(np.ceil(left / across), right / across)
    ys = up * np.arange(np.ceil(bottom / up), top / up)
    paths = [np.array([(x, bottom), (x, top)]) for x in xs]
    paths += [np.array([(left, y), (right, y)]) for y in ys]
    grid = Line("Grid", paths, "muted", 1, opacity=0.2, legend=False)
    return replace(scene, layers=[grid, *scene.layers])


def _grid_steps(window: Window) -> Array:
    """Across and up: the finest of …, 0.5, 1, 5, 10, … that leaves the lines well apart."""
    least = CLOSEST_LINES * window.pixel
    decade = 10 ** np.ceil(np.log10(least))
    return np.where(decade / 2 >= least, decade / 2, decade)


def pen_names(problem: Problem) -> list[str]:
    """The classes, and one more to start."""
    return class_names(problem.classes, min(len(problem.classes) + 1, MAX_CLASSES))


def _pen(state: State) -> int:
    return min(state.pen, len(state.problem().classes))


def use_tool(window: Window, state: State, pointer: Pointer) -> State:
    tool, edits, stroke = tool_of(state), state.experiment.data.edits, state.stroke
    x, y = _place(pointer, window, state.snaps)
    if pointer.phase == "down":
        state, stroke = replace(state, gesture=""), Stroke()
        if tool == "add":
            edits = edits.add(x, y, _pen(state))
            stroke = Stroke(-len(edits.added))
        elif tool == "move":
            stroke = Stroke(_point_under(state, pointer, window))
    elif stroke.point is not None:
        edits, stroke = edits.move(stroke.point, x, y), Stroke(stroke.point, (x, y))
    if tool == "erase" and (point := _point_under(state, pointer, window)) is not None:
        edits = edits.erase(point)
    if edits != state.experiment.data.edits:
        state = state.open_undoably(state.changed("data", edits=edits), gesture="stroke")
    return replace(state, stroke=stroke).with_listing(chosen=stroke.point, page=None)


def _place(pointer: Pointer, window: Window, snaps: bool) -> tuple[float, float]:
    """Within the plot, since a point beyond it would train unseen."""
    low, high = np.reshape(window.bounds, (2, 2)).T
    low, high = low + EDGE * window.pixel, high - EDGE * window.pixel
    x, y = place = np.clip((pointer.x, pointer.y), low, high)
    if snaps:
        step = _grid_steps(window)
        x, y = step * np.rint(place / step).clip(np.ceil(low / step), np.floor(high / step))
    # Finer than a pixel would only lengthen the address.
    across, up = np.ceil(-np.log10(window.pixel)).astype(int).tolist()
    return round(float(x), across) + 0.0, round(float(y), up) + 0.0


def _point_under(state: State, pointer: Pointer, window: Window) -> int | None:
    problem = state.problem().thinned
    offsets = (problem.places - (pointer.x, pointer.y)) / window.pixel
    nearest = nearest_in_reach(offsets, pointer.touch)
    return None if nearest is None else int(problem.ids[nearest])


def nearest_in_reach(offsets: Array, touch: bool) -> int | None:
    """Of points that lie so many pixels across and up from a press."""
    distances = np.hypot(*offsets.T)
    if distances.min(initial=np.inf) > (TOUCH_REACH if touch else REACH):
        return None
    return int(distances.argmin())
