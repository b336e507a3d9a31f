"""What one browser shows: it runs the page for each request, and replies with the changes."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import orjson

from svmviz.app.live.blocks import Block, Handler, box, message
from svmviz.app.visit import Visit
from svmviz.app.work import Work
from svmviz.errors import UserError

Page = Callable[[Visit], Block]
Props = dict[str, Any]

log = logging.getLogger(__name__)


class Screen:
    def __init__(self, visit: Visit, page: Page) -> None:
        self.visit, self.page = visit, page
        self.work = visit.work = Work()
        visit.presenting = False
        self._handlers: dict[str, Handler] = {}
        self._shown: dict[str, Props] = {}

    def frame(self, events: Sequence[tuple[str, Any]] = (), seq: int = 0) -> str:
        visit = self.visit
        outline = visit.data_outline()
        if not self._shown and any(id for id, _ in events):  # input from before a reconnection
            self._flatten(self._build(), "root", {})
        for id, value in events:
            if id in self._handlers:
                self._handle(id, value)
        self._handlers = {}
        shown: dict[str, Props] = {}
        self._flatten(self._build(), "root", shown)
        changes = {id: _changes(self._shown.get(id), props) for id, props in shown.items()}
        reply = {
            "seq": seq,
            "changes": {id: props for id, props in changes.items() if props},
            "gone": [id for id in self._shown if id not in shown],
            "address": visit.address,
            "mode": "presenting" if visit.presenting else "",
            "working": self.work.is_waiting,
            "rerun": visit.data_outline() != outline,  # Streamlit's own widgets show the data
        }
        self._shown = shown
        return orjson.dumps(reply, default=orjson.Fragment).decode()

    def _handle(self, id: str, value: Any) -> None:
        if ":" not in id:  # a plot's report of its size, say, is not the user moving on
            self.visit.notice = ""
        try:
            self._handlers[id](value)
        except UserError as error:
            self.visit.notice = str(error)

    def _build(self) -> Block:
        visit = self.visit
        self.work.begin_frame()
        visit.begin_frame()
        try:
            content = self.page(visit)
        except UserError as error:
            content = message(str(error))
        except Exception:
            log.exception("Could not build the page for %s", visit.address)
            content = message("svmviz could not draw this. Your settings are kept in the address.")
        visit.last_frame = visit.scenes, not self.work.is_waiting
        return box("page", content, box("notice", message(visit.notice) if visit.notice else None))

    def _flatten(self, block: Block, id: str, shown: dict[str, Props]) -> None:
        children = [
            child.id or f"{id}/{place}{child.props.get('tag', child.kind)}"
            for place, child in enumerate(block.children)
        ]
        shown[id] = {"kind": block.kind, **block.props}
        if block.kind == "element":
            shown[id]["children"] = children
        self._handlers |= block.handlers
        for child, child_id in zip(block.children, children, strict=True):
            self._flatten(child, child_id, shown)


def _changes(before: Props | None, now: Props) -> Props:
    if before is None:
        return now
    if before == now:
        return {}
    return {name: value for name, value in now.items() if before.get(name) != value}
