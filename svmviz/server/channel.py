"""Messages between the server and a renderer, and the form in which a state travels."""

import asyncio
import copyreg
import logging
import pickle
from contextlib import suppress
from dataclasses import fields, replace
from socket import socket
from typing import Any, TypeVar

from svmviz.app.state import PreparedRows, State
from svmviz.experiment.definition import Experiment

Value = TypeVar("Value", State, Experiment)
Changes = dict[str, Any]  # new values by field; an experiment's are changes in their turn

LENGTH_BYTES, BUFFER_BYTES = 8, 2**22

log = logging.getLogger(__name__)

# Preparing rows again is quicker than copying them.
copyreg.pickle(PreparedRows, lambda rows: (PreparedRows, (rows.choice,)))


class Channel:
    """A message names a method of whatever listens at the far end. Sending never waits."""

    def __init__(self, end: socket) -> None:
        self._end = end
        self._writer: asyncio.StreamWriter | None = None
        self._early: list[bytes] = []

    def send(self, method: str, *args: Any) -> None:
        message = pickle.dumps((method, args), protocol=5)
        message = len(message).to_bytes(LENGTH_BYTES) + message
        if not self._writer:
            self._early.append(message)
        elif not self._writer.is_closing():
            self._writer.write(message)

    async def listen(self, listener: object) -> None:
        """Until the far end has gone."""
        reader, self._writer = await asyncio.open_connection(sock=self._end, limit=BUFFER_BYTES)
        self._writer.write(b"".join(self._early))
        self._early = []
        try:
            with suppress(EOFError, ConnectionError):
                while True:
                    length = int.from_bytes(await reader.readexactly(LENGTH_BYTES))
                    _deliver(await reader.readexactly(length), listener)
        finally:
            self._writer.close()


def _deliver(message: bytes, listener: object) -> None:
    try:
        method, args = pickle.loads(message)
        getattr(listener, method)(*args)
    except Exception:
        log.exception("A message between processes was lost")


def changes_between(old: Value, new: Value) -> Changes:
    """A slider's move is a few bytes, whatever the visitor has drawn or uploaded."""
    names = (field.name for field in fields(old) if field.compare)
    pairs = ((name, getattr(old, name), getattr(new, name)) for name in names)
    return {
        name: changes_between(before, after) if isinstance(after, Experiment) else after
        for name, before, after in pairs
        if after is not before
    }


def with_changes(state: State, changes: Changes) -> State:
    if "experiment" in changes:
        changes = changes | {"experiment": replace(state.experiment, **changes["experiment"])}
    return replace(state, **changes) if changes else state
