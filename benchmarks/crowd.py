"""A class that does one thing all at once, and one visitor who does something heavy."""

import asyncio
import io
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np
from playwright.sync_api import Browser

from benchmarks.report import Reading, duration
from svmviz.app.pages import PAGES
from svmviz.app.readouts import NOT_YET
from svmviz.server.pool import CORES
from tests.browser import harness
from tests.browser.driver import App
from tests.server.visitors import Visitor, start, visitor

CLASS = 30
DRAG_SECONDS, SWEEP_SECONDS = 5, 3  # a sweep takes the slider from one end to the other
SEATING = 4  # seconds, in which the server's processes start
PLOT_PIXELS = ([640, 480], [720, 500], [810, 560])  # not every laptop is the same


async def frames_a_second(url: str, same_data: bool) -> float:
    """For each visitor, while all drag σ to and fro, each from a place of their own."""

    async def drag(number: int) -> int:
        async with visitor(url, number, "seed=1000" if same_data else "") as guest:
            view = {
                "pixels": PLOT_PIXELS[number % len(PLOT_PIXELS)],
                "bounds": None,
                "revision": "",
            }
            await guest.ask(("lab:view", view))
            await asyncio.sleep(0 if same_data else SEATING)
            await everyone_is_in.wait()
            last, phase = guest.blocks["settings-sigma"]["stops"] - 1, 2 * guest.rng.random()
            began, frames, shown = time.perf_counter(), 0, None
            while (seconds := time.perf_counter() - began) < DRAG_SECONDS:
                stop = round(last * abs((phase + seconds / SWEEP_SECONDS) % 2 - 1))
                if stop == shown:
                    await asyncio.sleep(0.01)
                    continue
                await guest.ask(("settings-sigma", shown := stop))
                frames += time.perf_counter() - began < DRAG_SECONDS
            return frames

    everyone_is_in = asyncio.Barrier(CLASS)
    return np.mean(await asyncio.gather(*map(drag, range(CLASS)))) / DRAG_SECONDS


def has_bundle_and_terms(guest: Visitor) -> bool:
    lines = guest.words.splitlines()
    has_bundle = any(line.startswith("30 models, each trained") for line in lines)
    return has_bundle and NOT_YET not in lines


def has_everything(guest: Visitor) -> bool:
    return not guest.is_working


async def seconds_until(
    url: str, page: str, condition: Callable[[Visitor], bool], seeds: range
) -> float:
    """From when they all open `page`, each with their own rows, until the last is served."""

    async def attend(number: int) -> None:
        async with visitor(url, number, page=page) as guest:
            await guest.wait_for(condition)
            served.add(number)
            while len(served) < len(seeds):  # whoever stays has more work done
                await asyncio.sleep(0.02)

    began, served = time.perf_counter(), set[int]()
    await asyncio.gather(*map(attend, seeds))
    return time.perf_counter() - began


def whole_class(url: str) -> Iterator[Reading]:
    for data, is_same in (("their own", False), ("the lecturer's", True)):
        rate = start(frames_a_second(url, is_same)).result()
        yield Reading(f"{CLASS} drag σ on {data} data", f"{rate:.1f} frames/s each")
    opening = seconds_until(url, "bias-variance", has_bundle_and_terms, range(100, 100 + CLASS))
    yield Reading(f"{CLASS} open Bias and variance", duration(start(opening).result()))


def table(rows: int, features: int) -> bytes:
    """Two classes that overlap, with a curved boundary."""
    X, content = np.random.default_rng(0).normal(size=(rows, features)), io.BytesIO()
    y = X[:, 0] + X[:, 1] ** 2 + np.random.default_rng(1).normal(size=rows) > 1
    header = ",".join([*(f"x{place}" for place in range(features)), "label"])
    formats = ["%.4f"] * features + ["%d"]
    np.savetxt(content, np.column_stack([X, y]), formats, ",", header=header, comments="")
    return content.getvalue()


def app_at(browser: Browser, url: str) -> App:
    app = App(browser.new_page(viewport=harness.LAPTOP), url).open()
    app.set_default_timeout(120_000)
    return app


def upload(app: App, content: bytes) -> None:
    """Until the first picture of it. By its path, since Playwright is slow to hand over bytes.

    Playwright also copies all that a WebSocket sends, so a user's upload is quicker than this one.
    """
    with TemporaryDirectory() as folder:
        (path := Path(folder, "rows.csv")).write_bytes(content)
        app.menu("Your data").locator("input[type=file]").first.set_input_files(path)
        app.wait_for_function("location.search.includes('source=file')")
    app.keyboard.press("Escape")


def beside_a_large_map(url: str, browser: Browser) -> Iterator[Reading]:
    def seconds(seed: int) -> float:
        return start(seconds_until(url, "map", has_everything, range(seed, seed + 1))).result()

    alone, app = min(map(seconds, (200, 201))), app_at(browser, url)
    upload(app, table(20_000, 20))
    app.get_by_role("link", name="C × σ map", exact=True).click()
    app.get_by_text("Click a cell").wait_for()
    time.sleep(2)
    beside = float(np.median([seconds(seed) for seed in (202, 203, 204)]))
    assert app.get_by_text("Measuring…").is_visible(), "The large map ended too soon to count"
    app.close()
    value = f"{duration(beside)}, against {duration(alone)} alone"
    yield Reading("The map, while another visitor maps 20,000 × 20", value)


def reply_times_during(url: str, deed: Callable[[], object]) -> list[float]:
    """Of a bystander for each process that builds frames, who moves a slider meanwhile."""

    async def stand_by(number: int) -> None:
        async with visitor(url, number) as guest:
            if await everyone_is_in.wait() == 0:
                ready.set()
            while not finished.is_set():
                times.append(await guest.move("C"))  # the quickest, and so the strictest
                await guest.rest()

    async def bystanders() -> None:
        first = time.time_ns() % 10**9
        await asyncio.gather(*map(stand_by, range(first, first + CORES)))

    everyone_is_in, ready, finished, times = asyncio.Barrier(CORES), Event(), Event(), []
    standing = start(bystanders())
    ready.wait(60)
    try:
        deed()
    finally:
        finished.set()
    standing.result()
    return times


async def drag_on_every_page(url: str) -> None:
    for page in PAGES:
        async with visitor(url, 0, "size=5000", page) as guest:
            for stop in (0, 20, 40):
                await guest.ask(("settings-sigma", stop))
            await guest.rest()


def worst_replies(url: str, browser: Browser) -> Iterator[Reading]:
    app, rows = app_at(browser, f"{url}?kernel=linear"), table(100_000, 50)
    deeds = {
        "moves σ on every page, with 5,000 rows": lambda: start(drag_on_every_page(url)).result(),
        "uploads and trains on 100,000 × 50": lambda: (upload(app, rows), app.settle()),
    }
    for name, deed in deeds.items():
        began, times = time.perf_counter(), reply_times_during(url, deed)
        yield Reading(
            f"Replies while another visitor {name}",
            f"median {duration(float(np.median(times)))}, worst {duration(max(times))}, "
            f"in {duration(time.perf_counter() - began)}",
        )
    app.close()


def measure() -> Iterator[Reading]:
    with harness.server() as server:
        yield from whole_class(server.url)
        with harness.chromium() as browser:
            yield from worst_replies(server.url, browser)
            yield from beside_a_large_map(server.url, browser)
