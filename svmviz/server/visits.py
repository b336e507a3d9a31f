"""The visits that this server holds: meeting, forgetting, and restoring one from its browser."""

import asyncio
import gc
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakSet

from streamlit import runtime
from streamlit.proto.BackMsg_pb2 import BackMsg

from svmviz.app.state import Event, State, uploads_of
from svmviz.app.visit import Visit
from svmviz.errors import UserError
from svmviz.experiment import saved
from svmviz.experiment.upload import Upload
from svmviz.experiment.value import DataChoice, Experiment
from svmviz.server import pool

# Seconds for which a visit outlasts its connection. With one round of checks, that stays under
# Streamlit's own two minutes, after which it hides a session without freeing it.
GRACE = 100.0
CHECKS_A_GRACE = 20


class Download(NamedTuple):
    name: str
    content: bytes
    warning: str = ""


class HostedVisit(Visit):
    def __init__(self) -> None:
        super().__init__()
        self.token = secrets.token_urlsafe(18)  # what its browser shows to be let in
        self.downloads: dict[str, Callable[[], Download]] = {}  # behind the buttons, by key
        self.wake: Callable[[], None] | None = None  # tells its socket of a change
        self.had_files = False
        self.last_seen = time.monotonic()

    def apply(self, event: Event) -> State:
        state = super().apply(event)
        self.had_files |= bool(state.refusal or uploads_of(state.experiment.data))
        if wake := self.wake:
            wake()
        return state

    def hand_over(self, wake: Callable[[], None] | None) -> None:
        """A visit has one socket. The last may be dead without the server's knowing it yet."""
        last, self.wake = self.wake, wake
        if last:
            last()


_by_session: dict[str, HostedVisit] = {}


def visit_of(session_id: str, arrival: Event) -> HostedVisit:
    if session_id not in _by_session:
        visit = HostedVisit()
        visit.apply(arrival)
        _by_session[session_id] = visit
    return _by_session[session_id]


def visit_with(token: object) -> HostedVisit | None:
    return next((visit for visit in list(_by_session.values()) if visit.token == token), None)


async def forget_the_departed() -> None:
    """For as long as the server runs."""
    lingering: WeakSet[HostedVisit] = WeakSet()
    while True:
        await asyncio.sleep(GRACE / CHECKS_A_GRACE)
        lingering.update(_forget_overdue())
        if lingering:
            await _displace_last_session()
            gc.collect()  # Streamlit's sessions are full of reference cycles


def _forget_overdue() -> Iterator[HostedVisit]:
    streamlit, now = runtime.get_instance(), time.monotonic()
    for session_id, visit in list(_by_session.items()):
        if streamlit.is_active_session(session_id):
            visit.last_seen = now
        elif now - visit.last_seen > GRACE:
            del _by_session[session_id]
            visit.hand_over(None)
            streamlit.close_session(session_id)  # with its uploaded files
            if visit.had_files:
                pool.background.renew()
                pool.errands.renew()
            yield visit


class Nobody(runtime.SessionClient):
    def write_forward_msg(self, msg: object) -> None:
        pass


async def _displace_last_session() -> None:
    """Streamlit's sending loop keeps the last session that it served, until it serves another."""
    streamlit = runtime.get_instance()
    session_id = streamlit.connect_session(Nobody(), {})
    streamlit.handle_backmsg(session_id, BackMsg(app_heartbeat=True))
    await asyncio.sleep(0.1)
    streamlit.close_session(session_id)


def uploads_in(data: DataChoice) -> dict[str, Upload]:
    return {role: value for role, value in vars(data).items() if isinstance(value, Upload)}


def awaited(data: DataChoice) -> dict[str, Upload]:
    """The files that a link names and nobody has supplied."""
    return {role: upload for role, upload in uploads_in(data).items() if upload.content is None}


def supplied(experiment: Experiment, name: str, content: bytes) -> Experiment:
    """With the awaited files that `content` is, or holds as a saved experiment, ready read."""
    candidates = [Upload.of(name, content)]
    with suppress(UserError):
        candidates += uploads_in(saved.load(content).data).values()
    for role, upload in awaited(experiment.data).items():
        if found := next(filter(None, map(upload.supplied, candidates)), None):
            found = found.parsed() if role == "file" else found  # even if it is not in use
            experiment = experiment.changed("data", **{role: found})
    return State().open(experiment).experiment
