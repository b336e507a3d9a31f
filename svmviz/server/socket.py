"""The socket between a browser and its screen.

A Streamlit rerun costs more than training and drawing together, so frames take this short cut.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from starlette.websockets import WebSocket, WebSocketDisconnect

from svmviz.app.conversation import converse
from svmviz.app.pages import PAGES
from svmviz.app.screen import Screen
from svmviz.app.visit import Visit
from svmviz.app.work import Host
from svmviz.server.pool import background

UNKNOWN_VISIT = 4404
SLOW_FRAME = 0.03

# Threads would only fight over the interpreter, so quick frames take turns on one. Slow frames
# have a lane of their own, where they cannot hold up the rest of the room.
_quick_lane = ThreadPoolExecutor(1, "quick frames")
_slow_lane = ThreadPoolExecutor(2, "slow frames")


visits: WeakValueDictionary[str, Visit] = WeakValueDictionary()  # by token
HOST = Host(background)


async def serve(socket: WebSocket) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        hello = await socket.receive_json()
        visit = visits.get(hello["token"])
        if visit is None:
            return await socket.close(UNKNOWN_VISIT)
        await converse(Screen(visit, PAGES[hello["page"]].build, HOST), SocketTransport(socket))


class SocketTransport:
    def __init__(self, socket: WebSocket) -> None:
        self.socket, self.was_slow = socket, False

    async def receive(self) -> dict[str, Any]:
        return await self.socket.receive_json()

    async def reply(self, build: Callable[[], str]) -> None:
        def timed_frame() -> str:
            start = time.thread_time()
            frame = build()
            self.was_slow = time.thread_time() - start > SLOW_FRAME
            return frame

        lane = _slow_lane if self.was_slow else _quick_lane
        frame = await asyncio.get_running_loop().run_in_executor(lane, timed_frame)
        await self.socket.send_text(frame)
