"""The blocks that the three menus have in common."""

from collections.abc import Mapping
from dataclasses import replace

from svmviz.app.blocks import Block, box, element, picker, text
from svmviz.app.files import Files


def named(id: str, look: str, *children: Block | None) -> Block:
    """A box that keeps its place, and the focus within it, when others come and go before it."""
    return replace(box(look, *children), id=id)


def section(id: str, title: str, *children: Block | None, beside: Block | None = None) -> Block:
    top = box("section-top", text(title, "label", "h2"), beside)
    return replace(element("section", top, *children, **{"aria-label": title}), id=id)


def folded(id: str, title: str, *children: Block | None, is_open: bool) -> Block:
    """The user can always open it. With `is_open`, it opens by itself."""
    opened = {"open": ""} if is_open else {}
    return replace(element("details", element("summary", text=title), *children, **opened), id=id)


def drop_zone(purpose: str, label: str, hint: str = "", *, is_small: bool = False) -> Block:
    """Its file goes by the courier."""
    props = {"purpose": purpose, "label": label, "hint": hint, "small": is_small}
    return Block("drop", props, id=f"drop-{purpose}")


def status(id: str, *children: Block | None) -> Block:
    """What a screen reader says when it changes."""
    return replace(element("div", *children, look="status", role="status"), id=id)


def file_line(name: str, about: str, action: Block | None = None) -> Block:
    return box("file", box("about", text(name, tag="strong"), text(about, "caption")), action)


def transit(files: Files) -> Block | None:
    """How far the file that is coming in has got."""
    if incoming := files.incoming:
        done = {"value": str(incoming.received), "max": str(incoming.size)}
        return working(f"Reading {incoming.name}…", **done)
    return working(f"Reading {files.unread.upload.name}…") if files.unread else None


def working(words: str, **done: str) -> Block:
    return box("working", text(words), element("progress", **done, **{"aria-label": words}))


def chosen(files: Files, id: str, titles: Mapping[str, str]) -> str:
    """The user's choice among `titles`, as long as it is one of them. Else the first."""
    return files.chosen[id] if files.chosen.get(id) in titles else next(iter(titles))


def chooser(files: Files, id: str, label: str, titles: Mapping[str, str]) -> Block:
    """A list, or just the title where there is no choice."""
    name = chosen(files, id, titles)
    if len(titles) == 1:
        return text(titles[name], "caption")
    return picker(id, label, name, titles, lambda state, it: state.with_chosen(id, it))
