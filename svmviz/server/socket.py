"""The socket between a browser and its screen.

A Streamlit rerun costs more than training and drawing together, so frames take this short cut.
The browser first sends its `token` and `page`. If it has seen another visit, which the server has
since forgotten, it adds that visit's `addresses`, and hands over its files until it hears "ready".
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from svmviz.app.conversation import converse
from svmviz.app.pages import PAGES, arrive
from svmviz.app.screen import Screen
from svmviz.app.state import State
from svmviz.app.work import Host
from svmviz.errors import UserError
from svmviz.experiment.upload import Upload
from svmviz.server import pool
from svmviz.server.visits import HostedVisit, awaited, supplied, uploads_in, visit_with

UNKNOWN_VISIT = 4404
SLOW_FRAME = 0.03  # seconds
LARGE_FILE = 200_000  # bytes, above which any event may be slow
HOST = Host(pool.background)

# Threads would only fight over the interpreter, so quick frames take turns on one. Slow frames
# have a lane of their own, where they cannot hold up the rest of the room.
_quick_lane = ThreadPoolExecutor(1, "quick frames")
_slow_lane = ThreadPoolExecutor(2, "slow frames")


async def serve(socket: WebSocket) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        hello = await socket.receive_json()
        visit = visit_with(hello.get("token"))
        if visit is None or hello.get("page") not in PAGES:
            return await socket.close(UNKNOWN_VISIT)
        if addresses := hello.get("addresses"):
            await _restore(visit, addresses[-len(PAGES) - 1 :], socket)
        transport = SocketTransport(socket, visit)
        reading = asyncio.create_task(transport.read())
        visit.hand_over(transport.wake)
        try:
            await converse(Screen(visit, PAGES[hello["page"]].build, HOST), transport)
        finally:
            reading.cancel()


async def _restore(visit: HostedVisit, addresses: list[str], socket: WebSocket) -> None:
    """Oldest address first. An earlier one may hold a lesson's place, or an upload not in use."""
    state, uploads = State(), dict[str, Upload]()
    for address in addresses:
        state = await asyncio.to_thread(arrive, address, state)
        uploads = uploads_in(state.experiment.data) or uploads
    experiment = state.experiment.changed("data", **uploads)
    while awaited(experiment.data):
        await socket.send_json("file")
        if (name := await socket.receive_json()) is None:
            break
        visit.had_files = True
        file = name, await socket.receive_bytes()
        try:
            experiment = await asyncio.to_thread(pool.errands.run, supplied, experiment, *file)
        except UserError as error:
            state = replace(state, notice=str(error))
    await asyncio.to_thread(visit.apply, lambda _: state.open(experiment))
    await socket.send_json("ready")


class SocketTransport:
    def __init__(self, socket: WebSocket, visit: HostedVisit) -> None:
        self._socket, self._visit = socket, visit
        self._loop = asyncio.get_running_loop()
        self._requests: asyncio.Queue[dict[str, Any]] = asyncio.Queue(1)
        self._has_news = asyncio.Event()
        self._is_open, self._has_replied, self._was_slow = True, False, False

    def wake(self) -> None:
        self._loop.call_soon_threadsafe(self._has_news.set)

    async def read(self) -> None:
        try:
            with suppress(WebSocketDisconnect):
                while True:
                    await self._requests.put(await self._socket.receive_json())
                    self._has_news.set()
        finally:
            self._is_open = False
            self._has_news.set()

    async def receive(self) -> dict[str, Any]:
        """The browser's next request, or an empty one when a menu has changed the state."""
        visit = self._visit
        while self._is_open and visit.wake == self.wake:
            if not self._requests.empty():
                return self._requests.get_nowait()
            if visit.on_screen.state is not visit.state and self._has_replied:
                return {"events": [], "seq": 0}
            self._has_news.clear()
            await self._has_news.wait()
        if self._socket.client_state == WebSocketState.CONNECTED:
            await self._socket.close()
        raise WebSocketDisconnect

    async def reply(self, build: Callable[[], str]) -> None:
        def timed_frame() -> str:
            start = time.thread_time()
            frame = build()
            self._was_slow = time.thread_time() - start > SLOW_FRAME
            return frame

        lane = _slow_lane if self._was_slow or self._has_large_file() else _quick_lane
        frame = await self._loop.run_in_executor(lane, timed_frame)
        if self._is_open:
            await self._socket.send_text(frame)
        self._has_replied = True

    def _has_large_file(self) -> bool:
        uploads = uploads_in(self._visit.state.experiment.data).values()
        return any(len(upload.content or b"") > LARGE_FILE for upload in uploads)
