"""The site from a plain file server, beside the baseline app and the served app."""

import gzip
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.browser import (
    THEIR_LINES,
    Dragger,
    baseline_server,
    frame_times,
    launch,
    our_latency,
    their_latency,
    visit,
)
from benchmarks.report import Reading, Row
from svmviz.site.build import build_site
from tests.browser import harness
from tests.browser.driver import App

MOST_MEGABYTES = 14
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
        size = megabytes(browser, url, Path(folder))
        target = f"{MOST_MEGABYTES} MB"
        yield Reading("Download, gzipped", f"{size:.1f} MB", target, size <= MOST_MEGABYTES)
