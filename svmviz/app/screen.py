"""What one browser shows: it applies events, runs the page, and replies with the changes."""

import logging
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from svmviz.app.blocks import Block, Handler, announcement, box, message
from svmviz.app.frame import Frame
from svmviz.app.readouts import summary
from svmviz.app.state import State, uploads_of
from svmviz.app.visit import OnScreen, Visit
from svmviz.app.work import Host, Work
from svmviz.errors import UserError
from svmviz.experiment.link import to_query
from svmviz.experiment.result import Fit
from svmviz.figures.plotly_figure import to_json

Props = dict[str, Any]

REPORT = ":"  # in the id of an event that is the browser's news, such as a size, not the user's act
THEME = ":dark"
FAULT = "svmviz could not {}. Your settings are kept in the address."

log = logging.getLogger(__name__)


class Screen:
    def __init__(self, visit: Visit, page: Callable[[Frame], Block], host: Host) -> None:
        self.visit, self.page, self.host = visit, page, host
        self.work = Work(host)
        self._last_fits: dict[Hashable, tuple[Hashable, Fit]] = {}
        self._handlers: dict[str, Handler] = {}
        self._shown: dict[str, Props] = {}

    def frame(self, events: Sequence[tuple[str, Any]] = (), seq: int = 0) -> str:
        if not self._shown and any(REPORT not in id for id, _ in events):
            self._build()  # input from before a reconnection needs its handlers
        for id, value in events:
            if id == THEME:
                self._apply(id, lambda state, dark: replace(state, dark=bool(dark)), value)
            elif id in self._handlers:
                self._apply(id, self._handlers[id], value)
        frame, shown = self._build()
        changes = {id: _changes(self._shown.get(id), props) for id, props in shown.items()}
        reply = {
            "seq": seq,
            "changes": {id: props for id, props in changes.items() if props},
            "gone": [id for id in self._shown if id not in shown],
            "address": to_query(frame.experiment) if frame.address is None else frame.address,
            "slide": frame.slide,
            "mode": "embedded" if frame.state.embedding else "presenting" * frame.presenting,
            "working": self.work.is_waiting,
        }
        self._shown = shown
        return to_json(reply).decode()

    def _apply(self, id: str, handle: Handler, value: Any) -> None:
        def event(state: State) -> State:
            return handle(state if REPORT in id else replace(state, notice=""), value)

        try:
            self.visit.apply(event)
        except Exception:
            log.exception("Could not handle %s", id)
            self.visit.apply(lambda state: replace(state, notice=FAULT.format("do that")))

    def _build(self) -> tuple[Frame, dict[str, Props]]:
        state = self.visit.state
        self.work.begin_frame(self.visit.cache if uploads_of(state.experiment.data) else None)
        frame = Frame(state, self.work, self.host.clock, self._last_fits)
        try:
            content = self.page(frame)
        except UserError as error:
            content = message(str(error))
        except Exception:
            log.exception("Could not build the page for %s", to_query(state.experiment))
            content = message(FAULT.format("draw this"))
        self.visit.on_screen = OnScreen(frame.scenes, frame.models, not self.work.is_waiting, state)
        notice = box("notice", message(state.notice) if state.notice else None)
        self._handlers = {}
        shown: dict[str, Props] = {}
        self._flatten(box("page", content, notice, _announcement(frame, content)), "root", shown)
        return frame, shown

    def _flatten(self, block: Block, id: str, shown: dict[str, Props]) -> None:
        children = [
            child.id or f"{id}/{place}{child.props.get('tag', child.kind)}"
            for place, child in enumerate(block.children)
        ]
        shown[id] = {"kind": block.kind, **block.props}
        if block.kind in ("element", "menu"):
            shown[id]["children"] = children
        self._handlers |= block.handlers
        for child, child_id in zip(block.children, children, strict=True):
            self._flatten(child, child_id, shown)


def _announcement(frame: Frame, content: Block) -> Block:
    """What a screen reader says once the page has settled."""
    models = [f"{name}: {summary(result)}" for name, result in frame.models.items()]
    sentences = [*models, *_messages(content), frame.state.notice]
    return announcement("" if frame.work.is_waiting else " ".join(sentences).strip())


def _messages(block: Block) -> Iterator[str]:
    if block.props.get("attributes", {}).get("class", "").startswith("message"):
        yield block.props["text"]
    for child in block.children:
        yield from _messages(child)


def _changes(before: Props | None, now: Props) -> Props:
    if before is None:
        return now
    if before == now:
        return {}
    return {name: value for name, value in now.items() if before.get(name) != value}
