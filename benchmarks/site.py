"""The site from a plain file server, beside the baseline app and the served app."""

import gzip
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.browser import (
    THEIR_LINES,
    Dragger,
    baseline_server,
    frame_time,
    frame_times,
    launch,
    our_latency,
    their_latency,
    visit,
)
from benchmarks.crowd import download
from benchmarks.report import Reading, Row
from svmviz.site.build import build_site
from tests.browser import harness
from tests.browser.driver import App

MOST_MEGABYTES = 14
DRAGS = (
    ("Regression, 500 rows", "?source=step&size=500", "σ"),
    ("Outliers, 500 rows", "?source=clusters&size=500", "ν"),
    ("Ideas, kkt", "ideas?idea=kkt&source=xor", "C"),
    ("Ideas, path", "ideas?idea=path&source=circles", "σ"),
    ("Ideas, smo", "ideas?idea=smo&source=xor&smo_step=5000", "C"),
)
LESSON, LESSON_TURNS = "lessons?lesson=regression", 6
LONG_WORK = "?source=circles&size=600"
LONG_PAGES = ("Compare", "Bias and variance", "C × σ map", "Which model?")
DOWNLOADS = ("PNG", "Predictions CSV", "Python script")
POSTER_HAS_COME = """document.querySelector(".live .plot")
  && performance.getEntriesByType("resource").some(({ name }) => name.endsWith("poster.svg"))"""


def first_visit(browser, url: str) -> tuple[float, float]:
    """Seconds to the opening picture and to live sliders, with an empty browser cache."""
    times = []
    for _ in range(3):
        with browser.new_page(viewport=harness.LAPTOP) as page:
            began = time.perf_counter()
            page.goto(url, wait_until="commit")
            page.wait_for_function(POSTER_HAS_COME)
            picture = time.perf_counter() - began
            page.wait_for_function("document.documentElement.dataset.python === 'live'")
            times.append((picture, time.perf_counter() - began))
    return tuple(map(statistics.median, zip(*times, strict=True)))


def drag_times(context, *urls: str) -> list[float]:
    """For each app, the seconds between frames while C is dragged, and while σ is, as one mean."""
    times = []
    for dragged in ("C", "σ"):
        with ExitStack() as pages:
            apps = [pages.enter_context(visit(context, url, "?seed=3")) for url in urls]
            times.append(frame_times(*(Dragger(app, dragged) for app in apps)))
    return [statistics.mean(own) for own in zip(*times, strict=True)]


def seconds_for(deed: Callable[[], object]) -> float:
    began = time.perf_counter()
    deed()
    return time.perf_counter() - began


def turn_pages(app: App) -> None:
    for _ in range(LESSON_TURNS):
        app.locator(".live .button.primary").last.click()
        app.settle()


def features(context, *urls: str) -> Iterator[Row]:
    """On the site and in the served app, with rows that neither was tuned on."""

    def on_both(path: str, measure: Callable[[App], list[float]]) -> list[tuple[float, ...]]:
        def on(url: str) -> list[float]:
            with visit(context, url, f"{path}&seed=11") as app:
                return measure(app)

        return list(zip(*map(on, urls), strict=True))

    def drag(dragged: str, app: App) -> list[float]:
        dragger = Dragger(app, dragged)
        return [frame_time([dragger.drag(), dragger.drag_only()])]

    def open_pages_and_download(app: App) -> list[float]:
        pages = [seconds_for(partial(app.go_to, page)) for page in LONG_PAGES]
        app.go_to("Lab").menu("Share")
        return pages + [seconds_for(partial(download, app, label)) for label in DOWNLOADS]

    for title, path, dragged in DRAGS:
        (times,) = on_both(path, partial(drag, dragged))
        yield Row(f"{title}: a frame of dragging {dragged}", "served app", *times)
    (times,) = on_both(LESSON, lambda app: [seconds_for(partial(turn_pages, app)) / LESSON_TURNS])
    yield Row("A lesson: from a turn of the page to all results", "served app", *times)
    tasks = [f"{page}, 600 rows: from a click to all results" for page in LONG_PAGES]
    tasks += [f"Download: {label}" for label in DOWNLOADS]
    for task, times in zip(tasks, on_both(LONG_WORK, open_pages_and_download), strict=True):
        yield Row(task, "served app", *times)


def megabytes(browser, url: str, folder: Path) -> float:
    """Of every file that is asked for on a visit with long work."""
    paths = set()
    with browser.new_context(viewport=harness.LAPTOP) as context:
        context.on("request", lambda request: paths.add(urlsplit(request.url)))
        App(context.new_page(), url).open().go_to("Compare")
    files = {folder / path.path.lstrip("/") for path in paths if path.scheme == "http"}
    contents = ((file / "index.html" if file.is_dir() else file).read_bytes() for file in files)
    return sum(len(gzip.compress(content, 6)) for content in contents) / 1e6


def measure() -> Iterator[Row | Reading]:
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.file_server(folder) as url,
        harness.chromium() as browser,
    ):
        build_site(Path(folder), report=lambda line: None)
        theirs = launch(browser, baseline_server, THEIR_LINES)
        picture, live = first_visit(browser, url)
        yield Row("First visit to the opening picture", "baseline's launch", picture, theirs, 1)
        yield Row("First visit to live sliders", "baseline's launch", live, theirs, 0.5)
        theirs = their_latency(browser)
        with browser.new_context(viewport=harness.LAPTOP) as context:
            with visit(context, url, "?sigma=0.5") as app:
                ours = our_latency(app).first_frame
            yield Row("Slider to painted plot, default page", "baseline", ours, theirs, 4)
            with harness.server() as server:
                ours, theirs = drag_times(context, url, server.url)
                yield Row("Between the frames of a drag", "served app", ours, theirs, 0.8)
                yield from features(context, url, server.url)
        size = megabytes(browser, url, Path(folder))
        target = f"{MOST_MEGABYTES} MB"
        yield Reading("Download, gzipped", f"{size:.1f} MB", target, size <= MOST_MEGABYTES)
