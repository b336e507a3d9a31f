"""Plot blocks, and what the browser reports of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import orjson

from svmviz.app.live.blocks import Block, Handler
from svmviz.app.visit import Visit
from svmviz.figures.live_figure import live_figure, with_point_lifted
from svmviz.figures.palette import DARK, LIGHT
from svmviz.figures.plotly_figure import Json, Style
from svmviz.figures.scene import Scene
from svmviz.figures.window import USUAL_PIXELS, Window

PRESENTER_SCALE = 1.5


@dataclass(frozen=True)
class Pointer:
    phase: str  # "down", then "move" while held
    x: float
    y: float
    touch: bool


def style_of(visit: Visit, *, small: bool = False) -> Style:
    return Style(DARK if visit.dark else LIGHT, PRESENTER_SCALE if visit.presenting else 1, small)


def window_of(visit: Visit, id: str, revision: str, home: Callable[..., Window]) -> Window:
    """What plot `id` has in view: the user's zoom, or else `home(pixels=…)` at its size."""
    seen = visit.state.get(f"{id} view", {})
    pixels = tuple(seen.get("pixels", USUAL_PIXELS))
    if seen.get("revision") == revision and _is_usable(seen["bounds"]):
        return Window(tuple(seen["bounds"]), pixels)
    return home(pixels=pixels)


def _is_usable(bounds: list[float] | None) -> bool:
    if not bounds or not all(isinstance(b, int | float) and math.fabs(b) < 1e100 for b in bounds):
        return False
    return bounds[0] < bounds[1] and bounds[2] < bounds[3]


def zoomable_plot(
    visit: Visit,
    id: str,
    name: str,
    scene: Scene,
    window: Window,
    home: Window,
    revision: str,
    *,
    look: str = "main",
    group: str = "",
    on_pointer: Callable[[Pointer], object] | None = None,
    labels: Sequence[Json] = (),
) -> Block:
    """`scene` covers `window`. The zoom lasts until `revision` changes; a `group` shares it."""
    visit.scenes[name] = scene
    if in_hand := visit.state.get("in hand"):
        scene = with_point_lifted(scene, in_hand)
    # The browser holds the zoom, so the layout keeps naming the home view and need not be resent.
    across, up = home.axes(scene.x.title, scene.y.title)
    figure = live_figure(replace(scene, x=across, y=up), style_of(visit), window)
    figure["shapes"] += labels
    block = figure_plot(id, f"{name}. {scene.title}", figure, look=look, on_pointer=on_pointer)
    block.props |= {"revision": revision, "group": group}
    block.handlers = {
        **block.handlers,
        f"{id}:view": lambda seen: visit.state.update({f"{id} view": seen}),
        f"{id}:release": lambda _: visit.state.pop("in hand", None),
    }
    return block


def chart(
    visit: Visit,
    id: str,
    name: str,
    scene: Scene,
    *,
    look: str = "chart",
    lazy: bool = True,
    on_pointer: Callable[[Pointer], object] | None = None,
) -> Block:
    """A plot without zoom. A `lazy` one redraws less often during a drag than the main plot."""
    visit.scenes[name] = scene
    figure = live_figure(scene, style_of(visit, small=lazy))
    block = figure_plot(id, f"{name}. {scene.title}", figure, look=look, on_pointer=on_pointer)
    block.props["lazy"] = lazy
    return block


def figure_plot(
    id: str,
    label: str,
    figure: Json,
    *,
    look: str = "main",
    on_pointer: Callable[[Pointer], object] | None = None,
) -> Block:
    """Any plotly figure. Its parts are serialised here, which makes them cheap to compare."""
    parts: Json = {"shapes": [], "hover": [], "legend": []} | figure
    props: dict[str, Any] = {
        name: orjson.dumps(part, option=orjson.OPT_SERIALIZE_NUMPY) for name, part in parts.items()
    }
    props |= {"label": label, "look": look, "pointer": on_pointer is not None}
    handlers: dict[str, Handler] = {}
    if on_pointer:
        handlers[id] = lambda event: on_pointer(Pointer(**event))
    return Block("plot", props, id=id, handlers=handlers)
