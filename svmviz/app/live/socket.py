"""The socket between a browser and its screen.

A Streamlit rerun costs more than training and drawing together, so frames take this short cut.
"""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from svmviz.app.live.screen import Screen
from svmviz.app.pages.table import PAGES
from svmviz.app.visit import find_visit

UNKNOWN_VISIT = 4404
REST = 0.07  # seconds without input, after which the hand has stopped and long work may start
POLL = 0.01
PARTIAL_RESULTS_EVERY = 0.25
SLOW_FRAME = 0.03

# Threads would only fight over the interpreter, so quick frames take turns on one. Slow frames
# have a lane of their own, where they cannot hold up the rest of the room.
_quick_lane = ThreadPoolExecutor(1, "quick frames")
_slow_lane = ThreadPoolExecutor(2, "slow frames")


async def serve(socket: WebSocket) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        hello = await socket.receive_json()
        visit = find_visit(hello["token"])
        if visit is None:
            return await socket.close(UNKNOWN_VISIT)
        screen = Screen(visit, PAGES[hello["page"]].build)
        try:
            await Conversation(socket, screen).run()
        finally:
            screen.work.abandon()


class Conversation:
    def __init__(self, socket: WebSocket, screen: Screen) -> None:
        self.socket, self.screen = socket, screen
        self.was_slow = False

    async def run(self) -> None:
        while True:
            arrival = asyncio.ensure_future(self.socket.receive_json())
            try:
                await self._work_until(arrival)
                request = await arrival
            finally:
                arrival.cancel()
            self.screen.visit.dark = bool(request["dark"])
            await self._reply(request["events"], request["seq"])

    async def _work_until(self, arrival: asyncio.Future[Any]) -> None:
        """Keep the page's long work going, and show its results, until the next input."""
        work, pause = self.screen.work, REST
        has_news, shown_at = False, time.monotonic()
        while work.is_active or has_news:
            if (await asyncio.wait([arrival], timeout=pause))[0]:
                return
            pause = POLL
            has_news |= work.advance()
            overdue = time.monotonic() - shown_at > PARTIAL_RESULTS_EVERY
            if has_news and (overdue or not work.is_waiting):
                await self._reply([], 0)
                has_news, shown_at = False, time.monotonic()

    async def _reply(self, events: list[Any], seq: int) -> None:
        def timed_frame() -> str:
            start = time.thread_time()
            frame = self.screen.frame(events, seq)
            self.was_slow = time.thread_time() - start > SLOW_FRAME
            return frame

        lane = _slow_lane if self.was_slow else _quick_lane
        frame = await asyncio.get_running_loop().run_in_executor(lane, timed_frame)
        await self.socket.send_text(frame)
