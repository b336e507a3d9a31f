"""Input to painted plot in Chromium, beside the baseline app. No slider value is visited twice."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.report import Reading, Row, duration
from tests.browser import harness
from tests.browser.driver import App

BASELINE = Path(__file__).with_name("baseline_app.py")
OUR_LINES = ".plot:not([data-look=spark], [data-look=chart]) .shapelayer path"
THEIR_LINES = ".contourlevel path"
SIGMAS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.55, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.4)
DRAG_SECONDS = 1.5
OUR_POINTS = ".plot[data-look=main] .scatterlayer .point:first-child"  # where no line moves
TASK_DRAGS = (
    ("Regression's curve", "σ", "?source=sine", OUR_LINES),
    ("Regression's curve", "ε", "?source=sine", OUR_LINES),
    ("Regression's surface", "σ", "?source=hills", OUR_LINES),
    ("Predicted against true", "σ", "?source=five", OUR_POINTS),
    ("The bundle of curves", "σ", "bias-variance?source=sine", OUR_LINES),
    ("Outliers", "σ", "?source=clusters", OUR_LINES),
    ("Outliers", "ν", "?source=clusters", OUR_LINES),
)
IDEA_DRAGS = (
    ("kkt&slack=drawn", "C"),
    ("path", "C"),
    ("path", "σ"),
    ("smo&smo_step=5000", "C"),
    ("slack", "C"),
    ("slack", "σ"),
    ("matrix", "σ"),
    ("roc", "C"),
)

# Notes each press and release, and the moment after each frame in which the lines have changed.
WATCH = """(lines) => {
  window.log = { pointerdown: [], pointerup: [], painted: [] };
  for (const name of ["pointerdown", "pointerup"])
    addEventListener(name, (event) => log[name].push(event.timeStamp), true);
  const now = () => [...document.querySelectorAll(lines)]
    .map((p) => p.getAttribute("d") + p.getAttribute("transform")).join("");
  let last = now();
  const afterPaint = new MessageChannel();
  afterPaint.port1.onmessage = () => log.painted.push(performance.now());
  const look = () => {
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


def latency(page, places, lines: str, start: str, done=lambda: None, *, last=False) -> float:
    """The median from the event `start` of a click on the slider to the first, or last, frame."""
    page.evaluate(WATCH, lines)
    times = []
    for place in places:
        page.evaluate("log.painted = []")
        page.mouse.click(*place)
        page.wait_for_function("log.painted.length", polling=250)
        done()
        log = page.evaluate("log")
        times.append(log["painted"][-1 if last else 0] - log[start][-1])
    return statistics.median(times) / 1000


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
        return latency(page, places, THEIR_LINES, "pointerup", lambda: page.wait_for_timeout(400))


def our_latency(app: App, sigmas=SIGMAS, *, last=False) -> float:
    shares = np.log(np.array(_far_apart(sigmas)) / 0.01) / np.log(3000)
    places = [app.along("σ", 0.035 + 0.93 * share) for share in shares]
    return latency(app.page, places, OUR_LINES, "pointerdown", app.settle, last=last)


def _far_apart(values):
    """Reordered so that no click lands on the thumb."""
    half = len(values) // 2
    return [value for pair in zip(values[half:], values[:half], strict=True) for value in pair]


def frame_rate(app: App, start, end, lines: str = OUR_LINES) -> float:
    app.evaluate(WATCH, lines)
    app.mouse.move(*start)
    app.mouse.down()
    began = time.perf_counter()
    while (share := (time.perf_counter() - began) / DRAG_SECONDS) < 1:
        app.mouse.move(*(np.array(start) + share * np.subtract(end, start)))
    frames = app.evaluate("log.painted.length")
    app.mouse.up()
    return frames / (time.perf_counter() - began)


def launch(browser, start_server, lines: str) -> float:
    """From starting the process to the first plot, with an empty browser cache."""
    times = []
    for _ in range(5):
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
        theirs = their_latency(browser)
        with harness.server() as server:

            @contextmanager
            def visit(path=""):
                with browser.new_page(viewport=harness.LAPTOP) as page:
                    yield App(page, server.url).open(path)

            with visit("?sigma=0.5") as app:  # so that no click lands on the thumb
                task = "Slider to painted plot, default page"
                yield Row(task, "baseline", our_latency(app), theirs, 5, "aim: 10×")
            if folder := os.environ.get("SVMVIZ_REAL_DATA"):
                yield from _banana(browser, visit, Path(folder, "banana.csv").resolve())
            yield from _frame_rates(visit)
            yield from _idea_frame_rates(visit)
            yield from _task_frame_rates(visit)
            yield from _long_work(visit)


def _banana(browser, visit, path: Path) -> Iterator[Row]:
    sigmas = (0.3, 0.4, 0.45, 0.7, 0.9, 1.2)
    theirs = their_latency(browser, path, sigmas)
    for frame, seed in (("first frame", 1), ("final frame", 2)):  # a seed, to miss the cache
        with visit(f"?trainer=exact&test_size=0&C=10&sigma=0.5&seed={seed}") as app:
            app.menu("Your data").upload(path.name, path.read_bytes()).keyboard.press("Escape")
            ours = our_latency(app.settle(), sigmas, last=frame == "final frame")
        yield Row(f"banana.csv, 5,300 rows: slider to {frame}", "baseline", ours, theirs, 5)


def _frame_rates(visit) -> Iterator[Reading]:
    def reading(task: str, rate: float, target: int) -> Reading:
        return Reading(task, f"{rate:.0f} frames/s", f"{target} frames/s", rate >= target)

    pages = (
        ("Lab", "", 25),
        ("Compare", "compare", 10),
        ("Bias and variance", "bias-variance", 10),
    )
    for title, path, target in pages:
        for label in ("C", "σ"):
            with visit(f"{path}?seed=3") as app:
                rate = frame_rate(app, app.along(label, 0.02, -1), app.along(label, 0.98, -1))
            yield reading(f"{title}: dragging {label} from end to end", rate, target)
    with visit() as app:
        rate = frame_rate(app.press("Add"), app.on_screen(-1, 1), app.on_screen(2, -0.5))
    yield reading("Lab: dragging a point", rate, 25)
    for idea in ("cost", "sum"):
        with visit(f"ideas?idea={idea}") as app:
            rate = frame_rate(app, app.along("C", 0.02), app.along("C", 0.98))
        yield Reading(f"Ideas, {idea}: dragging C from end to end", f"{rate:.0f} frames/s")


def _idea_frame_rates(visit) -> Iterator[Row]:
    """The time a frame takes, against the Lab's under the same drag."""

    def dragging(label: str, path: str) -> float:
        with visit(f"{path}seed=5") as app:
            return 1 / frame_rate(app, app.along(label, 0.02), app.along(label, 0.98))

    lab = {label: dragging(label, "?") for label in ("C", "σ")}
    for idea, label in IDEA_DRAGS:
        ours = dragging(label, f"ideas?idea={idea}&")
        yield Row(
            f"Ideas, {idea.split('&')[0]}: a frame of dragging {label}",
            "Lab",
            ours,
            lab[label],
            0.7,
        )
    with visit("ideas?idea=line&seed=5") as app:
        rate = frame_rate(app, app.on_screen(0, 1, "own"), app.on_screen(1, -0.5, "own"))
    yield Row("Ideas, line: a frame of dragging the line", "Lab", 1 / rate, lab["C"], 0.7)


def _task_frame_rates(visit) -> Iterator[Row]:
    """The same for the pictures of regression and outliers."""

    def dragging(label: str, path: str, lines: str = OUR_LINES) -> float:
        with visit(f"{path}seed=6") as app:
            return 1 / frame_rate(
                app, app.along(label, 0.02, -1), app.along(label, 0.98, -1), lines
            )

    lab = dragging("σ", "?")
    for title, label, path, lines in TASK_DRAGS:
        ours = dragging(label, f"{path}&", lines)
        yield Row(f"{title}: a frame of dragging {label}", "Lab, σ", ours, lab, 0.7)


def _long_work(visit) -> Iterator[Reading]:
    for page in ("Compare", "Bias and variance", "C × σ map", "Which model?"):
        times = []
        for size in (300, 3000):
            with visit(f"?size={size}&seed=4") as app:
                began = time.perf_counter()
                app.go_to(page)
                times.append(duration(time.perf_counter() - began))
        yield Reading(f"{page}: from a click to all results, 300 → 3,000 rows", " → ".join(times))
