"""The blocks that a page is built from. Each kind has a counterpart in `static/blocks.js`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from svmviz.app.state import Event, State

Handler = Callable[[State, Any], State]  # from a state and the browser's value to the next state
Option = tuple[str, str, str]  # value, label, and why it cannot be chosen, if it cannot


@dataclass(slots=True)
class Block:
    """A block that takes input needs an `id`; the others are known by their place."""

    kind: str
    props: dict[str, Any]
    children: Sequence["Block"] = ()
    id: str = ""
    handlers: Mapping[str, Handler] = field(default_factory=dict)  # by event id

    @property
    def looks(self) -> list[str]:
        """An element's classes."""
        return str(self.props.get("attributes", {}).get("class", "")).split()


def element(tag: str, *children: Block | None, text: str = "", **attributes: str) -> Block:
    """An HTML element. `look` is its class. `text` is never read as HTML."""
    if "look" in attributes:
        attributes["class"] = attributes.pop("look")
    props = {"tag": tag, "text": text, "attributes": attributes}
    return Block("element", props, [child for child in children if child])


def box(look: str, *children: Block | None) -> Block:
    return element("div", *children, look=look)


def text(words: str, look: str = "", tag: str = "p") -> Block:
    return element(tag, text=words, look=look)


def unbroken(words: str) -> str:
    """So that no line ends inside a formula."""
    return re.sub(" ([=<>]) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", words)


def code(source: str) -> Block:
    """Python, whose lines break only after a space or a bracket."""
    return Block("code", {"text": source})


def heading(words: str) -> Block:
    return text(words, "heading", "h2")


def message(words: str, look: str = "warning") -> Block:
    return element("p", text=words, look=f"message {look}")


def announcement(words: str) -> Block:
    """Words for a screen reader alone, which it says when they have stopped changing."""
    return Block("announcement", {"words": words})


def link_field(label: str, query: str, template: str = "{link}") -> Block:
    """Text to copy, in which the browser puts this page's address with `query` for {link}."""
    return Block("link", {"label": label, "query": query, "template": template})


def stat(label: str, value: str, help: str = "", look: str = "", note: str = "") -> Block:
    parts = text(value, tag="strong"), text(label, tag="span")
    return element(
        "div", *parts, text(note, tag="small") if note else None, look=f"stat {look}", title=help
    )


def progress(done: int, total: int) -> Block:
    """It keeps its place when the work is done, so that nothing jumps."""
    look = "done" if done >= total else ""
    return element("progress", look=look, value=str(done), max=str(total), **{"aria-label": "Work"})


def details(summary: str, *children: Block | None) -> Block:
    return element("details", element("summary", text=summary), *children)


def menu(id: str, label: str, is_open: bool, toggle: Handler, *children: Block | None) -> Block:
    """A button that opens a panel over the page."""
    handlers: dict[str, Handler] = {id: lambda state, value: toggle(state, bool(value))}
    inside = [child for child in children if child]
    return Block("menu", {"label": label, "open": is_open}, inside, id, handlers)


def table(label: str, rows: Sequence[Sequence[str]], look: str = "") -> Block:
    return Block("table", {"label": label, "rows": rows, "look": look})


def button(
    id: str,
    label: str,
    press: Event,
    *,
    look: str = "",
    disabled: bool = False,
    help: str = "",
    keys: Sequence[str] = (),
) -> Block:
    props = {"label": label, "look": look, "disabled": disabled, "help": help, "keys": keys}
    return Block("button", props, id=id, handlers={id: lambda state, _: press(state)})


def choice(
    id: str,
    label: str,
    value: str,
    options: Sequence[Option],
    choose: Handler,
    *,
    menu: bool = False,
    help: str = "",
    reason: str = "",
) -> Block:
    """Buttons side by side, or with `menu` a drop-down list. A `reason` disables it."""
    options = [(option, words, why or ("" if menu else reason)) for option, words, why in options]

    def handle(state: State, chosen: Any) -> State:
        is_offered = any(option == chosen and not why for option, _, why in options)
        return choose(state, chosen) if is_offered else state

    props = {"label": label, "value": value, "options": options, "help": help, "reason": reason}
    return Block("select" if menu else "segments", props, id=id, handlers={id: handle})


def picker(id: str, label: str, value: Any, titles: Mapping[Any, str], pick: Handler) -> Block:
    """A drop-down list whose values need not be text."""
    values = {str(each): each for each in titles}
    options = [(str(each), title, "") for each, title in titles.items()]
    return choice(
        id, label, str(value), options, lambda state, it: pick(state, values[it]), menu=True
    )


def slider(
    id: str,
    label: str,
    shown: str,
    stops: Sequence[Any],
    stop: int,
    slide: Handler,
    *,
    typed: Handler,
    help: str = "",
    reason: str = "",
    follows: bool | None = None,
) -> Block:
    """`slide` gets one of `stops`; `typed` gets whatever was typed. A `reason` disables it.

    Unless `follows` is None, it has a button that types "auto", and is pressed while it follows.
    """

    def handle(state: State, value: Any) -> State:
        if isinstance(value, str):
            return typed(state, value)
        return slide(state, stops[_clamped(value, len(stops))])

    props = {"label": label, "text": shown, "stops": len(stops), "stop": stop, "follows": follows}
    props |= {"help": reason or help, "disabled": bool(reason)}
    return Block("slider", props, id=id, handlers={id: handle})


def player(
    id: str,
    shown: str,
    stops: int,
    stop: int,
    seek: Handler,
    label: str = "Training step",
) -> Block:
    handlers: dict[str, Handler] = {id: lambda state, at: seek(state, _clamped(at, stops))}
    props = {"label": label, "text": shown, "stops": stops, "stop": stop}
    return Block("player", props, id=id, handlers=handlers if stops else {})


def is_drag(kind: str, value: Any) -> bool:
    """Whether this value, from a block of this kind, is likely to be followed by more."""
    if kind == "plot":
        return isinstance(value, dict) and value.get("phase") == "move"
    return kind in ("slider", "player") and not isinstance(value, str)


def as_before(id: str, *, dimmed: bool = False) -> Block:
    """Stands for the element `id` as the screen last showed it, if it did."""
    return Block("as before", {"dimmed": dimmed}, id=id)


def dimmed(block: Block) -> Block:
    attributes = block.props["attributes"]
    look = {"class": f"{attributes['class']} out-of-date"}
    return replace(block, props=block.props | {"attributes": attributes | look})


def nested(block: Block, lift: Callable[[Handler], Handler]) -> Block:
    """`block` with its events going to a state that lies within the visitor's, by way of `lift`."""
    handlers = {id: lift(handler) for id, handler in block.handlers.items()}
    children = [nested(child, lift) for child in block.children]
    return replace(block, children=children, handlers=handlers)


def _clamped(index: Any, count: int) -> int:
    """The list may have shrunk since the browser drew it."""
    return max(0, min(int(index), count - 1))
