"""The main picture as a block, and the parts that every page is laid out in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from svmviz.app.live import blocks
from svmviz.app.live.blocks import Block, box
from svmviz.app.plots import Pointer, window_of, zoomable_plot
from svmviz.app.visit import Visit
from svmviz.errors import UserError
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.figures.clutter import without
from svmviz.figures.decision import home
from svmviz.figures.scene import Scene
from svmviz.figures.window import Window

Blocks = Sequence[Block | None]


@dataclass(frozen=True)
class Panel:
    """A page without its controls, so that a lesson can show it beside its own."""

    main: Blocks
    side: Blocks = ()
    below: Blocks = ()
    facts: dict[str, Any] = field(default_factory=dict)  # measured values, for lessons to quote


def lay_out(controls: Block, build: Callable[[], Panel]) -> Block:
    """The controls stay when the panel cannot be built, since they are the way out."""
    try:
        panel = build()
    except UserError as error:
        panel = Panel([blocks.message(str(error))])
    return box(
        "workbench" if panel.side else "workbench wide",
        controls,
        box("stage", *panel.main),
        box("side", *panel.side),
        box("below", *panel.below),
    )


def picture(
    visit: Visit,
    id: str,
    name: str,
    problem: Problem,
    result: Result | None,
    draw: Callable[[Window], Scene],
    *,
    look: str = "main",
    group: str = "",
    on_pointer: Callable[[Pointer, Window], object] | None = None,
) -> Block:
    """A zoomable plot of the data's plane or of the score view, with its caption."""
    revision = problem.view_key
    framed = visit.state.get("framed")  # a lesson may hold the view on the rows that it began with
    if not (framed and framed.is_plane and framed.view_key == revision):
        framed = result.problem if result else problem
    whole = partial(home, framed, result)
    window = window_of(visit, id, revision, whole)
    scene = without(draw(window), visit.state.get("hidden", ()))
    plot = zoomable_plot(
        visit,
        id,
        name,
        scene,
        window,
        whole(pixels=window.pixels),
        revision,
        look=look,
        group=group,
        on_pointer=partial(_with_window, on_pointer, window) if on_pointer else None,
    )
    return replace(box("picture", plot, blocks.text(scene.title, "caption")), id=f"{id}-picture")


def _with_window(
    handle: Callable[[Pointer, Window], object], window: Window, pointer: Pointer
) -> None:
    handle(pointer, window)


def focus_control(visit: Visit) -> Block | None:
    """With more than two classes, which one's margins and score are shown."""
    problem = visit.problem()
    if len(problem.classes) <= 2:
        return None
    focus = visit.experiment.view.focus
    return blocks.choice(
        "view-focus",
        "Margins of",
        str(focus if focus < len(problem.classes) else 0),
        [(str(index), name, "") for index, name in enumerate(problem.classes)],
        lambda index: visit.set("view", focus=int(index)),
        menu=True,
    )
