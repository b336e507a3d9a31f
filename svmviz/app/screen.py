"""What one browser shows: it applies events, runs the page, and replies with the changes."""

import logging
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

from svmviz.app.blocks import Block, Handler, announcement, box, dimmed, is_drag, message
from svmviz.app.frame import Drag, Frame
from svmviz.app.speech import in_words
from svmviz.app.state import State
from svmviz.app.visit import OnScreen, Visit
from svmviz.app.work import Host, Work
from svmviz.errors import UserError
from svmviz.experiment.link import to_query
from svmviz.experiment.result import Fit
from svmviz.figures.plotly_figure import to_json
from svmviz.lessons.loader import catalogue

Props = dict[str, Any]

REPORT = ":"  # in the id of an event that is the browser's news, such as a size, not the user's act
THEME = ":dark"
DRAG_PAUSE = 0.2  # seconds between two moves of one drag, at most, however uneven the hand
MOST_FOLLOW_UPS = 3  # in one frame, since one that fails would be left again
FAULT = "svmviz could not {}. Your settings are kept in the address."

log = logging.getLogger(__name__)


class Screen:
    def __init__(self, visit: Visit, page: Callable[[Frame], Block], host: Host) -> None:
        self.visit, self.page, self.host = visit, page, host
        self.work = Work(host)
        self._last_fits: dict[Hashable, tuple[Hashable, Fit]] = {}
        self._built: dict[str, Block] = {}  # the blocks that have an id
        self._last_built: dict[str, Block] = {}
        self.drag: Drag | None = None  # that the last frame answered, if it was brief
        self._last_move = "", 0.0  # the control, and when its frame was ready
        self._handlers: dict[str, Handler] = {}
        self._shown: dict[str, Props] = {}

    def frame(
        self, events: Sequence[tuple[str, Any]] = (), seq: int = 0, *, may_be_brief: bool = False
    ) -> str:
        """A caller who allows a brief frame asks for another once the input has stopped."""
        self.drag = self._drag_in(events) if may_be_brief else None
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
            "mode": _mode(frame),
            "working": self.work.is_waiting or self.drag is not None,
        }
        self._shown = shown
        if self.drag:
            self._last_move = self.drag.control, self.host.clock()
        return to_json(reply).decode()

    def _drag_in(self, events: Sequence[tuple[str, Any]]) -> Drag | None:
        acts = [(id, value) for id, value in events if REPORT not in id]
        if not acts:  # a plot may report a new size in the middle of a drag, but not a release
            return self.drag if events and all(id.endswith(":view") for id, _ in events) else None
        kinds = [self._shown.get(id, {}).get("kind", "") for id, _ in acts]
        if not all(is_drag(kind, value) for kind, (_, value) in zip(kinds, acts, strict=True)):
            return None
        control, (last_control, moved_at) = acts[-1][0], self._last_move
        is_soon = self.drag is not None or self.host.clock() - moved_at < DRAG_PAUSE
        return Drag(control, is_under_way=control == last_control and is_soon)

    def _apply(self, id: str, handle: Handler, value: Any) -> None:
        def event(state: State) -> State:
            return handle(state if REPORT in id else replace(state, notice=""), value)

        try:
            self.visit.apply(event)
        except Exception:
            log.exception("Could not handle %s", id)
            self.visit.apply(lambda state: replace(state, notice=FAULT.format("do that")))

    def _build(self, follow_ups: int = MOST_FOLLOW_UPS) -> tuple[Frame, dict[str, Props]]:
        state = self.visit.state
        private_cache = self.visit.cache if state.holds_files else None
        self.work.begin_frame(private_cache, catalogue().edition)
        frame = Frame(state, self.work, self.host.clock, self._last_fits, self.drag)
        try:
            content = self.page(frame)
        except UserError as error:
            content = message(str(error))
        except Exception:
            log.exception("Could not build the page for %s", to_query(state.experiment))
            content = message(FAULT.format("draw this"))
        if (follow_up := frame.follow_up) and follow_ups:
            self._apply(REPORT, lambda state, _: follow_up(state), None)
            return self._build(follow_ups - 1)
        is_final = not (self.work.is_waiting or self.drag)
        self.visit.on_screen = OnScreen(frame.scenes, frame.models, is_final, state)
        notice = box("notice", message(state.notice) if state.notice else None)
        self._handlers = {}
        self._last_built, self._built = self._built, {}
        shown: dict[str, Props] = {}
        words = announcement(in_words(frame, content) if is_final else "")
        self._flatten(box("page", content, notice, words), "root", shown)
        return frame, shown

    def _flatten(self, block: Block, id: str, shown: dict[str, Props]) -> None:
        parts = [part for child in block.children if (part := self._resolved(child))]
        children = [
            child.id or f"{id}/{place}{child.props.get('tag', child.kind)}"
            for place, child in enumerate(parts)
        ]
        shown[id] = {"kind": block.kind, **block.props}
        if block.kind in ("element", "menu"):
            shown[id]["children"] = children
        self._handlers |= block.handlers
        for child, child_id in zip(parts, children, strict=True):
            self._flatten(child, child_id, shown)

    def _resolved(self, block: Block) -> Block | None:
        found = self._last_built.get(block.id) if block.kind == "as before" else block
        if found and block.id:
            self._built[block.id] = found
        return dimmed(found) if found and block.props.get("dimmed") else found


def _mode(frame: Frame) -> str:
    if frame.is_embedded:
        return "embedded"
    return "presenting" if frame.presenting else ""


def _changes(before: Props | None, now: Props) -> Props:
    if before is None:
        return now
    if before == now:
        return {}
    return {name: value for name, value in now.items() if before.get(name) != value}
