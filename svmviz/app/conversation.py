"""Requests in and frames out, over whatever transport the host has."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from svmviz.app.screen import Screen

REST = 0.07  # seconds without input, after which the dragging has stopped and long work may start
POLL = 0.01
PARTIAL_RESULTS_EVERY = 0.25


class Transport(Protocol):
    async def receive(self) -> dict[str, Any]:
        """The next request, with its `events` and its number `seq`. Raises when there is none."""

    async def reply(self, build: Callable[[], str]) -> None:
        """Build a frame, wherever that holds up nobody else, and send it."""


async def converse(screen: Screen, transport: Transport) -> None:
    try:
        while True:
            arrival = asyncio.ensure_future(transport.receive())
            try:
                await _work_until(arrival, screen, transport)
                request = await arrival
            finally:
                arrival.cancel()
            await transport.reply(partial(screen.frame, request["events"], request["seq"]))
    finally:
        screen.work.abandon()


async def _work_until(arrival: asyncio.Future[Any], screen: Screen, transport: Transport) -> None:
    """Keep the page's long work going, and show its results, until the next input."""
    work, clock, pause = screen.work, screen.host.clock, REST
    has_news, shown_at = False, clock()
    while work.is_active or has_news:
        if (await asyncio.wait([arrival], timeout=pause))[0]:
            return
        pause = POLL
        has_news |= work.advance()
        if has_news and (clock() - shown_at > PARTIAL_RESULTS_EVERY or not work.is_waiting):
            await transport.reply(screen.frame)
            has_news, shown_at = False, clock()
