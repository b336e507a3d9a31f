"""A lecture hall on loopback, where everybody moves a slider now and then."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
import psutil

from benchmarks.crowd import app_at, upload
from benchmarks.report import Reading, duration
from svmviz.data.builtin import BUILT_IN
from tests.browser import harness
from tests.browser.driver import App
from tests.server.visitors import start, visitor

PERIOD = 2  # seconds between one visitor's moves
VISITORS, SECONDS = 100, 20
LONE_VISITORS = 12
UPDATES, UPDATES_A_VISIT, READINGS = 16_000, 50, 8
# The second half's peak over the first's. A shorter run may grow less, so no slower leak passes.
MOST_GROWTH = 0.05 * UPDATES / 40_000


async def reply_times(url: str, visitors: int) -> list[float]:
    everyone_is_in, times = asyncio.Barrier(visitors), []

    async def attend(number: int) -> None:
        async with visitor(url, number) as guest:
            await everyone_is_in.wait()
            began = time.monotonic()
            for turn in range(SECONDS // PERIOD):
                await asyncio.sleep(began + (turn + guest.rng.random()) * PERIOD - time.monotonic())
                times.append(await guest.move())

    first = time.time_ns() % 10**9
    await asyncio.gather(*map(attend, range(first, first + visitors)))
    return times


async def lone_reply_times(url: str) -> list[float]:
    """The hall's mix of moves, from one visitor at a time."""
    times = []
    for number in range(LONE_VISITORS):
        async with visitor(url, number) as guest:
            for _ in range(SECONDS // PERIOD):
                await guest.rest()
                times.append(await guest.move())
    return times


@contextmanager
def heavy_visitors(url: str) -> Iterator[None]:
    """Three compute maps and two train on 20,000 uploaded rows, all asking for more every 8 s."""
    with harness.chromium() as browser:
        apps = [app_at(browser, f"{url}?test_size=0&sigma=0.1") for _ in range(2)]
        for seed, app in enumerate(apps):
            data = BUILT_IN["moons"].load(20_000, 0.3, seed)
            rows = (f"{a:.5f},{b:.5f},{y}" for (a, b), y in zip(data.X, data.y, strict=True))
            upload(app, "\n".join(rows).encode())
        for seed in range(3):
            apps.append(App(browser.new_page(viewport=harness.LAPTOP), url))
            apps[-1].goto(f"{url}map?size=3000&seed={seed}")
        for app in apps:
            app.slider("λ").evaluate("""(range) => setInterval(() => {
              range.stepDown();
              range.dispatchEvent(new Event("input"));
            }, 8000)""")
        yield


def megabytes(server: psutil.Process) -> float:
    """Of the server and all its processes."""
    total = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 2**20


async def memory_use(url: str, server: psutil.Process) -> list[float]:
    """At even intervals, while visitors come, make their moves and go, ten at a time."""

    async def come_and_go(number: int) -> None:
        async with room, visitor(url, number) as guest:
            for _ in range(UPDATES_A_VISIT):
                await guest.move()

    room, readings = asyncio.Semaphore(10), []
    for group in np.split(np.arange(UPDATES // UPDATES_A_VISIT), READINGS):
        await asyncio.gather(*map(come_and_go, group.tolist()))
        readings.append(megabytes(server))
    return readings


def measure() -> Iterator[Reading]:
    def reading(task: str, times: list[float], most: float | None = None) -> Reading:
        median, slow = np.percentile(times, [50, 95])
        ratio = slow / np.percentile(lone, 95)
        value = f"median {duration(median)}, 95th percentile {duration(slow)}"
        if times is not lone:
            value += f" ({ratio:.1f}× a lone visitor's)"
        return Reading(task, value, f"{most}×" if most else "", ratio <= (most or np.inf))

    with harness.server() as server:
        lone = start(lone_reply_times(server.url)).result()
        yield reading("Reply to a lone visitor", lone)
        hall = start(reply_times(server.url, VISITORS)).result()
        yield reading(f"{VISITORS} visitors, a move every {PERIOD} s each", hall, 3)
        with heavy_visitors(server.url):
            others = start(reply_times(server.url, VISITORS - 5)).result()
        yield reading(
            f"{VISITORS - 5} visitors, beside 3 maps and 2 uploads of 20,000 rows", others
        )
    with harness.server() as server:
        sizes = start(memory_use(server.url, psutil.Process(server.pid)), limit=1200).result()
    # Readings rise and fall with garbage collection, so the halves' peaks are compared.
    growth = max(sizes[READINGS // 2 :]) / max(sizes[: READINGS // 2]) - 1
    yield Reading(
        f"Memory after every {UPDATES // READINGS:,} updates, with visitors coming and going",
        f"{', '.join(f'{size:.0f}' for size in sizes)} MB ({growth:+.1%} in the second half)",
        f"{MOST_GROWTH:+.0%}",
        growth <= MOST_GROWTH,
    )
