"""Input to painted plot in Chromium, beside the baseline app and the first release.

No model is asked for twice, so no cache helps. Since the machine's pace wanders, what is compared
takes turns.
"""

import itertools
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import release
from benchmarks.report import Reading, Row, duration
from tests.browser import harness
from tests.browser.driver import App

BASELINE = Path(__file__).with_name("baseline_app.py")
OUR_LINES = ".plot:not([data-look=spark], [data-look=chart]) .shapelayer path"
THEIR_LINES = ".contourlevel path"
SIGMAS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.55, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.4)
BANANA_SIGMAS = (0.3, 0.4, 0.45, 0.7, 0.9, 1.2)
TURNS = 3
DRAG_SECONDS = 1.0
STOPS_A_SECOND = 70  # at least, or a slider would pass fewer stops than the screen shows frames
CLICK_SECONDS = 0.08
SCREEN_FRAME = 1 / 60  # seconds
ROUND_TRIP = 0.15  # seconds
POINT, LINE = "a point", "the line"  # what is dragged, if not a slider
# Where no line moves: the first of the points, which are shapes during a drag.
OUR_POINTS = ".plot[data-look=main] .shapelayer [data-index='3'] path"


class Picture(NamedTuple):
    title: str
    path: str
    dragged: tuple[str, ...]
    lines: str = OUR_LINES
    first: float = 0.0  # the share of the slider, below which the picture does not change


NEW_PICTURES = (
    Picture("Ideas, kkt", "ideas?idea=kkt&slack=drawn", ("C",)),
    Picture("Ideas, path", "ideas?idea=path", ("C", "σ")),
    Picture("Ideas, smo", "ideas?idea=smo&smo_step=5000", ("C",)),
    Picture("Ideas, slack", "ideas?idea=slack", ("C", "σ")),
    Picture("Ideas, matrix", "ideas?idea=matrix", ("σ",)),
    Picture("Ideas, roc", "ideas?idea=roc", ("C",)),
    Picture("Ideas, line", "ideas?idea=line", (LINE,)),
    Picture("Regression's curve", "?source=sine", ("σ", "ε")),
    Picture("Regression's surface", "?source=hills", ("σ",)),
    Picture("Predicted against true", "?source=five", ("σ",), OUR_POINTS, 0.4),
    Picture("The bundle of curves", "bias-variance?source=sine", ("σ",)),
    Picture("Outliers", "?source=clusters", ("σ", "ν")),
)

# Notes each press and release, and the moment after each frame in which the lines have changed.
WATCH = """(lines) => {
  const own = (window.log = { pointerdown: [], pointerup: [], painted: [] });
  for (const name of ["pointerdown", "pointerup"])
    addEventListener(name, (event) => own[name].push(event.timeStamp), true);
  const now = () => [...document.querySelectorAll(lines)].map((p) => p.getAttribute("d")).join("");
  let last = now();
  const afterPaint = new MessageChannel();
  afterPaint.port1.onmessage = () => own.painted.push(performance.now());
  const look = () => {
    if (window.log !== own) return;
    const seen = now();
    if (seen && seen !== last) (last = seen), afterPaint.port2.postMessage(0);
    requestAnimationFrame(look);
  };
  look();
}"""


@contextmanager
def baseline_server(data: Path | None = None):
    """The baseline with Streamlit's defaults, but for staying on this machine."""
    source = BASELINE.read_text()
    if data:
        load = f"T = np.loadtxt({str(data)!r}, delimiter=',', encoding='utf-8-sig')"
        source = source.replace("X, y = make_moons(", f"{load}\nX, y = T[:, :2], T[:, 2]  # ")
    with tempfile.TemporaryDirectory() as folder:
        script, port = Path(folder, "app.py"), harness.free_port()
        script.write_text(source)
        private = ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
        command = [*harness.streamlit_command(port, script), *private, "--server.headless", "true"]
        with harness.server(command, port, cwd=folder, stderr=subprocess.DEVNULL) as server:
            yield server


class Latency(NamedTuple):
    first_frame: float
    final_frame: float


def latency(page, places, lines: str, start: str, done) -> Latency:
    """The medians of the seconds from the event `start` of a click on the slider."""
    page.bring_to_front()  # a tab behind another paints seldom
    page.evaluate(WATCH, lines)
    times = []
    for number, place in enumerate(places):
        page.evaluate("log.painted = []")
        # A move is answered at a frame, so a click straight after it would always have one phase.
        page.mouse.move(*place)
        time.sleep((2 + number / len(places)) * SCREEN_FRAME)
        for half_of_click in (page.mouse.down, page.mouse.up):
            half_of_click()
            time.sleep(CLICK_SECONDS)  # as a finger does, and so that the driver takes no core
        page.wait_for_function("log.painted.length", polling=250)
        done()
        log = page.evaluate("log")
        times.append([log["painted"][frame] - log[start][-1] for frame in (0, -1)])
    page.evaluate("window.log = null")
    return Latency(*np.median(times, axis=0) / 1000)


def their_latency(browser, data: Path | None = None, sigmas=SIGMAS) -> float:
    with baseline_server(data) as server, browser.new_page(viewport=harness.LAPTOP) as page:
        page.goto(server.url)
        page.wait_for_selector(THEIR_LINES, state="attached")
        page.wait_for_timeout(1000)
        track = page.get_by_test_id("stSlider").first.bounding_box()
        thumb = page.get_by_role("slider").first.bounding_box()
        height = thumb["y"] + thumb["height"] / 2
        shares = (np.array(_far_apart(sigmas)) - 0.1) / 1.4
        places = [(track["x"] + share * track["width"], height) for share in shares]
        # Its slider reports on release, so its clock starts there.
        done = partial(page.wait_for_timeout, 400)
        return latency(page, places, THEIR_LINES, "pointerup", done).first_frame


def our_latency(app: App, sigmas=SIGMAS) -> Latency:
    """From σ = 0.5, so that no click lands on the thumb."""
    shares = np.log(np.array(_far_apart(sigmas)) / 0.01) / np.log(3000)
    places = [app.along("σ", 0.035 + 0.93 * share) for share in shares]
    return latency(app.page, places, OUR_LINES, "pointerdown", app.settle)


def _far_apart(values):
    """Reordered so that no click lands on the thumb."""
    half = len(values) // 2
    return [value for pair in zip(values[half:], values[:half], strict=True) for value in pair]


class Drag(NamedTuple):
    frames: int  # painted
    seconds: float


def frames_of_drag(app: App, dragged: str, lines=OUR_LINES, first=0.0) -> Drag:
    """A slider goes from end to end, and the mouse moves as often as the browser takes input.

    Playwright's own moves would hold every rate under 35 frames a second: with a button down, each
    also asks the page whether a drag-and-drop has begun.
    """
    app.bring_to_front()
    seconds = DRAG_SECONDS
    if dragged == POINT:
        start, end = app.press("Add").on_screen(-1, 1), app.on_screen(2, -0.5)
    elif dragged == LINE:
        start, end = app.on_screen(0, 1, "own"), app.on_screen(1, -0.5, "own")
    else:
        start, end = app.along(dragged, max(first, 0.02), -1), app.along(dragged, 0.98, -1)
        stops = (1 - first) * int(app.slider(dragged, -1).get_attribute("max"))
        seconds = min(seconds, stops / STOPS_A_SECOND)
    app.evaluate(WATCH, lines)
    app.mouse.move(*start)
    app.mouse.down()
    hand, held = app.context.new_cdp_session(app.page), {"button": "left", "buttons": 1}
    began = time.perf_counter()
    while (share := (time.perf_counter() - began) / seconds) < 1:
        x, y = (start + share * np.subtract(end, start)).tolist()
        hand.send("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": x, "y": y, **held})
    frames = app.evaluate("() => { const { painted } = log; log = null; return painted.length; }")
    taken = time.perf_counter() - began
    hand.detach()
    app.mouse.move(x, y)  # or Playwright would let go where it last had the mouse
    app.mouse.up()
    return Drag(frames, taken)


_nudges = itertools.count(1)


class Dragger:
    """A page on which the same thing is dragged again and again."""

    def __init__(self, app: App, dragged: str, lines=OUR_LINES, first=0.0) -> None:
        self.app, self.drag_only = app, partial(frames_of_drag, app, dragged, lines, first)
        self._other = next(
            label for label in ("C", "σ", "ν") if label != dragged and self._has(label)
        )
        self._value = float(app.box(self._other, -1).input_value())

    def _has(self, label: str) -> bool:
        return self.app.box(label, -1).count() > 0

    def renew(self) -> None:
        """Another slider moves by a hair, so that the next drag's models are all new."""
        self.app.type(self._other, f"{self._value * (1 + next(_nudges) / 1e5):.7g}", -1)

    def drag(self) -> Drag:
        drag = self.drag_only()
        self.renew()
        return drag


def frame_time(drags: Iterable[Drag]) -> float:
    frames, seconds = map(sum, zip(*drags, strict=True))
    return seconds / max(frames, 1)


def frame_times(*draggers: Dragger) -> list[float]:
    """The seconds between frames for each, over drags that are taken in turns."""
    turns = [[dragger.drag() for dragger in draggers] for _ in range(TURNS)]
    return [frame_time(drags) for drags in zip(*turns, strict=True)]


@contextmanager
def visit(context, url: str, path: str = "") -> Iterator[App]:
    with context.new_page() as page:
        yield App(page, url).open(path)


def launch(browser, start_server, lines: str) -> float:
    """From starting the process to the first plot, with an empty browser cache."""
    times = []
    for _ in range(3):
        with browser.new_page(viewport=harness.LAPTOP) as page:
            began = time.perf_counter()
            with start_server() as server:
                page.goto(server.url, wait_until="commit")
                page.wait_for_function("(lines) => document.querySelector(lines)", arg=lines)
                times.append(time.perf_counter() - began)
    return statistics.median(times)


def measure() -> Iterator[Row | Reading]:
    with harness.chromium() as browser:
        theirs = launch(browser, baseline_server, THEIR_LINES)
        ours = launch(browser, harness.server, OUR_LINES)
        yield Row("Launch to first plot", "baseline", ours, theirs, 1)
        with (
            harness.server() as server,
            release.server() as released,
            browser.new_context(viewport=harness.LAPTOP) as context,
        ):
            here, there = (partial(visit, context, at.url) for at in (server, released))
            yield from _slider(browser, here, there)
            if folder := os.environ.get("SVMVIZ_REAL_DATA"):
                yield from _banana(browser, here, Path(folder, "banana.csv").resolve())
            yield from _beside_the_release(here, there)
            yield from _over_a_network(context, server.url, released.url)
            yield from _new_pictures(here)
            yield from _long_work(here)


def _slider(browser, here, there) -> Iterator[Row]:
    task, baseline = "Slider to painted plot, default page", their_latency(browser)
    with here("?sigma=0.5") as app, there("?sigma=0.5") as old:
        ours, released = our_latency(app).first_frame, our_latency(old).first_frame
    yield Row(task, "baseline", ours, baseline, 10)
    yield Row(task, release.NAME, ours, released, 1)


def _banana(browser, here, path: Path) -> Iterator[Row]:
    theirs = their_latency(browser, path, BANANA_SIGMAS)
    with here("?trainer=exact&test_size=0&C=10&sigma=0.5") as app:
        app.menu("Your data").upload(path.name, path.read_bytes()).keyboard.press("Escape")
        times = our_latency(app.settle(), BANANA_SIGMAS)
    for frame, ours in zip(("first", "final"), times, strict=True):
        yield Row(f"banana.csv, 5,300 rows: slider to {frame} frame", "baseline", ours, theirs, 5)


def _beside_the_release(here, there) -> Iterator[Row | Reading]:
    cases = (  # with the least ratio, and the least frames a second
        ("Lab", "", "C", 1.3, 25),
        ("Lab", "", "σ", 1.3, 25),
        ("Lab", "", POINT, 1, 25),
        ("Compare", "compare", "σ", 1, 10),
        ("Bias and variance", "bias-variance", "σ", 1, 10),
    )
    readings = []
    for title, path, dragged, ratio, least in cases:
        if path:  # seconds of long work would follow each drag, so there is only one
            ours, theirs = (frame_time([_one_drag(at, path, dragged)]) for at in (here, there))
        else:
            with here("?seed=3") as app, there("?seed=3") as old:
                ours, theirs = frame_times(Dragger(app, dragged), Dragger(old, dragged))
        yield Row(f"{title}: a frame of dragging {dragged}", release.NAME, ours, theirs, ratio)
        rates = f"{1 / ours:.0f} frames/s", f"{least} frames/s"
        readings.append(Reading(f"{title}: dragging {dragged}", *rates, 1 / ours >= least))
    yield from readings
    for idea in ("cost", "sum"):
        rate = 1 / frame_time([_one_drag(here, f"ideas?idea={idea}", "C")])
        yield Reading(f"Ideas, {idea}: dragging C", f"{rate:.0f} frames/s")


def _one_drag(at, path: str, dragged: str) -> Drag:
    with at(path) as app:
        return frames_of_drag(app, dragged)


def _over_a_network(context, url: str, released_url: str) -> Iterator[Row | Reading]:
    with (
        harness.Relay(url, ROUND_TRIP) as near,
        harness.Relay(released_url, ROUND_TRIP) as far,
        visit(context, near.url, "?seed=7") as app,
        visit(context, far.url, "?seed=7") as old,
    ):
        sides = {near: Dragger(app, "σ"), far: Dragger(old, "σ")}
        drags, sizes = {relay: [] for relay in sides}, dict.fromkeys(sides, 0)
        for relay, dragger in TURNS * list(sides.items()):
            before = relay.bytes_to_browser
            drags[relay].append(dragger.drag_only())
            sizes[relay] += relay.bytes_to_browser - before
            dragger.renew()
    task = f"Dragging σ over a {duration(ROUND_TRIP)} round trip"
    ours, theirs = map(frame_time, drags.values())
    yield Row(f"{task}: a frame", release.NAME, ours, theirs, 3)
    ours, theirs = (sizes[at] / sum(drag.frames for drag in drags[at]) / 1000 for at in sides)
    target = f"{theirs / 3:.1f} KB, a third of {release.NAME}'s"
    yield Reading(f"{task}: bytes a frame", f"{ours:.1f} KB", target, ours <= theirs / 3)


def _new_pictures(here) -> Iterator[Row]:
    """Against the Lab under the same drag, or else under that of σ.

    A drag of the Lab follows each picture's, which are held against the Lab's last few.
    """
    cases = [(picture, dragged) for picture in NEW_PICTURES for dragged in picture.dragged]
    for beside in ("C", "σ"):
        with here("?seed=5") as lab_page:
            lab = Dragger(lab_page, beside)
            of_lab = [lab.drag()]
            for (title, path, _, *watched), dragged in cases:
                if (dragged in ("C", LINE)) != (beside == "C"):
                    continue
                with here(f"{path}&seed=5") as app:
                    own = Dragger(app, dragged, *watched)
                    drags = [*(own.drag() for _ in range(TURNS - 1)), own.drag_only()]
                of_lab.append(lab.drag())
                times = frame_time(drags), frame_time(of_lab[-TURNS:])
                yield Row(f"{title}: a frame of dragging {dragged}", f"Lab, {beside}", *times, 0.7)


def _long_work(here) -> Iterator[Reading]:
    for page in ("Compare", "Bias and variance", "C × σ map", "Which model?"):
        times = []
        for size in (300, 3000):
            with here(f"?size={size}&seed=4") as app:
                began = time.perf_counter()
                app.go_to(page)
                times.append(duration(time.perf_counter() - began))
        yield Reading(f"{page}: from a click to all results, 300 → 3,000 rows", " → ".join(times))
