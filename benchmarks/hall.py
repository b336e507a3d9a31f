"""A lecture hall on loopback. Each visitor has a real Streamlit session and a live socket."""

import asyncio
import json
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from string import ascii_lowercase
from threading import Event

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.report import Reading, duration
from svmviz.data.builtin import BUILT_IN
from svmviz.model.tasks import CLASSES, TASKS
from tests.browser import harness
from tests.browser.driver import App

PERIOD = 2  # seconds between one visitor's moves
VISITORS, SECONDS = 100, 40
UPDATES, UPDATES_A_VISIT, READINGS = 40_000, 50, 8


@asynccontextmanager
async def visitor(url: str, number: int):
    """Yields `move()`, which puts a random slider at a random stop and returns the reply's time."""
    base, rng = url.replace("http", "ws", 1), random.Random(number)
    options = {"proxy": None, "max_size": None, "open_timeout": 60}
    async with connect(f"{base}_stcore/stream", subprotocols=["streamlit"], **options) as session:
        start = BackMsg()
        start.rerun_script.query_string = f"v=2&seed={number}"  # own data, so no cache is shared
        await session.send(start.SerializeToString())
        hello = ""
        while not hello:
            hello = ForwardMsg.FromString(
                await session.recv()
            ).delta.new_element.bidi_component.json
        async with connect(f"{base}_live/0/socket", **options) as live:

            async def ask(events: list) -> str:
                await live.send(json.dumps({"seq": 1, "events": events}))
                while not (reply := await live.recv()).startswith('{"seq":1'):
                    pass
                if "could not draw" in reply:
                    raise RuntimeError("The server failed to build a frame")
                return reply

            async def move() -> float:
                slider = f"settings-{rng.choice(TASKS[CLASSES].sliders)}"
                began = time.perf_counter()
                await ask([[slider, rng.randrange(blocks[slider]["stops"])]])
                return time.perf_counter() - began

            await live.send(hello)
            blocks = json.loads(await ask([]))["changes"]
            yield move


async def reply_times(url: str, visitors: int) -> list[float]:
    everyone_is_in, times = asyncio.Barrier(visitors), []

    async def attend(number: int) -> None:
        rng = random.Random(-number)
        async with visitor(url, first + number) as move:
            await everyone_is_in.wait()
            began = time.monotonic()
            for turn in range(int(SECONDS / PERIOD)):
                await asyncio.sleep(began + (turn + rng.random()) * PERIOD - time.monotonic())
                times.append(await move())

    first = time.time_ns() % 10**9
    await asyncio.wait_for(asyncio.gather(*map(attend, range(visitors))), 5 * SECONDS)
    return times


async def lone_reply_times(url: str) -> list[float]:
    """The hall's mix of moves, from one visitor at a time."""
    times = []
    for number in range(20):
        async with visitor(url, number) as move:
            for _ in range(SECONDS // PERIOD):
                await asyncio.sleep(0.1)
                times.append(await move())
    return times


@contextmanager
def heavy_visitors(url: str):
    """Three compute maps and two train on 20,000 uploaded rows, all asking for more every 8 s."""
    with harness.chromium() as browser:
        apps = [App(browser.new_page(viewport=harness.LAPTOP), url) for _ in range(5)]
        for seed, app in enumerate(apps[:2]):
            data = BUILT_IN["moons"].load(20_000, 0.3, seed)
            rows = (
                f"{a:.5f},{b:.5f},{label}" for (a, b), label in zip(data.X, data.y, strict=True)
            )
            app.open("?v=2&test_size=0").menu("Your data")
            app.upload("large.csv", "\n".join(rows).encode()).keyboard.press("Escape")
        for app in apps[:2]:
            app.box("σ").fill("0.1")
            app.box("σ").press("Enter")
        for seed, app in enumerate(apps[2:]):
            app.goto(f"{url}map?v=2&size=3000&seed={seed}")
        for app in apps:
            app.slider("λ").evaluate("""(range) => setInterval(() => {
              range.stepDown();
              range.dispatchEvent(new Event("input"));
            }, 8000)""")
        yield


async def reply_times_until(url: str, finished: Event) -> list[float]:
    times = []
    async with visitor(url, 0) as move:
        while not finished.is_set():
            times.append(await move())
            await asyncio.sleep(0.05)
    return times


def reply_times_beside_an_upload(url: str) -> list[float]:
    """One visitor moves sliders while another uploads 10 MB of text and gets a first picture."""
    rng, finished = random.Random(0), Event()
    words = ["".join(rng.choices(ascii_lowercase, k=7)) for _ in range(5000)]
    rows = (
        f"{' '.join(rng.choices(words[row % 2 * 500 :], k=250))},{row % 2}" for row in range(5000)
    )
    content = "\n".join(["text,label", *rows]).encode()
    file = {"name": "texts.csv", "mimeType": "text/csv", "buffer": content}
    with harness.chromium() as browser, ThreadPoolExecutor(1) as thread:
        app = App(browser.new_page(viewport=harness.LAPTOP), url).open().menu("Your data")
        times = thread.submit(asyncio.run, reply_times_until(url, finished))
        try:
            app.locator("input[type=file]").first.set_input_files(file)
            app.wait_for_function("location.search.includes('source=file')", timeout=120_000)
        finally:
            finished.set()
        return times.result()


async def memory_use(server) -> list[float]:
    """Megabytes of the server and its workers, read at even intervals."""

    async def come_and_go(number: int) -> None:
        async with room, visitor(server.url, number) as move:
            for _ in range(UPDATES_A_VISIT):
                await move()

    room, process, readings = asyncio.Semaphore(10), psutil.Process(server.pid), []
    for group in np.split(np.arange(UPDATES // UPDATES_A_VISIT), READINGS):
        await asyncio.wait_for(asyncio.gather(*map(come_and_go, group.tolist())), 600)
        family = [process, *process.children(recursive=True)]
        readings.append(sum(member.memory_info().rss for member in family) / 2**20)
    return readings


def measure() -> Iterator[Reading]:
    def run(work):  # in a thread, since Playwright has an event loop on this one
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()

    def reading(task: str, times: list[float], most: float | None = None) -> Reading:
        median, slow = np.percentile(times, [50, 95])
        ratio = slow / np.percentile(lone, 95)
        value = f"median {duration(median)}, 95th percentile {duration(slow)}"
        if times is not lone:
            value += f" ({ratio:.1f}× a lone visitor's)"
        return Reading(task, value, f"{most}×" if most else "", ratio <= (most or np.inf))

    with harness.server() as server:
        lone = run(lone_reply_times(server.url))
        yield reading("Reply to a lone visitor", lone)
        hall = run(reply_times(server.url, VISITORS))
        yield reading(f"{VISITORS} visitors, a move every {PERIOD} s each", hall, 3)
        worst = max(reply_times_beside_an_upload(server.url))
        ratio = worst / np.median(lone)
        yield Reading(
            "Worst reply while another visitor uploads 10 MB of text",
            f"{duration(worst)} ({ratio:.0f}× a lone visitor's median)",
            "25×",
            ratio <= 25,
        )
        with heavy_visitors(server.url):
            others = run(reply_times(server.url, VISITORS - 5))
        yield reading(
            f"{VISITORS - 5} visitors, beside 3 maps and 2 uploads of 20,000 rows", others
        )
    with harness.server() as server:
        megabytes = run(memory_use(server))
    yield Reading(
        f"Memory after every {UPDATES // READINGS:,} updates, with visitors coming and going",
        ", ".join(f"{reading:.0f}" for reading in megabytes) + " MB",
        "levels off",
        # Readings rise and fall with garbage collection, so the halves' peaks are compared.
        max(megabytes[READINGS // 2 :]) <= 1.05 * max(megabytes[: READINGS // 2]),
    )
