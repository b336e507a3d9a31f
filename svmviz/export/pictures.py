"""A scene as a file, and the replay of a descent as a GIF."""

import io
import time
from html import escape

import numpy as np

from svmviz.errors import UserError
from svmviz.experiment.result import Result
from svmviz.figures.decision import decision_scene, home
from svmviz.figures.plotly_figure import plotly_figure
from svmviz.figures.scene import Scene

MEDIA_TYPES = {
    "png": "image/png",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "html": "text/html",
}
PRINT_DPI = 300

# The policy lets the page run its own script, and load nothing from anywhere.
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'unsafe-inline' 'unsafe-eval' data: blob:">
<title>svmviz</title>
<style>
  figure {{ max-width: 60rem; margin: 1.5rem auto; }}
  figcaption {{ margin: 0.5rem 3rem; font: 0.85rem system-ui, sans-serif; }}
</style>
<figure>{plot}<figcaption>{caption}</figcaption></figure>
</html>
"""
NO_STEPS = "Only descent has steps to replay."
MOST_FRAMES = 30
DRAWING_SECONDS = 20.0  # a model that is slow to draw gets fewer frames
DPI = 100
FRAME_MS, LAST_FRAME_MS = 160, 2000


def picture(scene: Scene, kind: str) -> bytes:
    """`kind` is one of `MEDIA_TYPES`. Only the library that it needs is imported."""
    if kind == "html":
        return _page(scene).encode()
    from svmviz.figures.matplotlib_figure import matplotlib_figure

    file = io.BytesIO()
    matplotlib_figure(scene).savefig(file, format=kind, dpi=PRINT_DPI, bbox_inches="tight")
    return file.getvalue()


def _page(scene: Scene) -> str:
    from plotly.io import to_html

    figure = plotly_figure(scene)
    plot = to_html(
        figure,
        config={"displaylogo": False, "showSendToCloud": False, "scrollZoom": True},
        include_plotlyjs=True,
        full_html=False,
        validate=False,
        default_height="min(85vh, 44rem)",
        div_id="plot",
    )
    return PAGE.format(plot=plot, caption=escape(scene.title))


def replay_gif(result: Result) -> bytes:
    from PIL import Image

    from svmviz.figures.matplotlib_figure import matplotlib_figure

    run = result.fit.model.run
    if not run:
        raise UserError(NO_STEPS)
    window, last, start = home(result.problem, result), len(run.steps) - 1, time.perf_counter()
    ending = matplotlib_figure(decision_scene(result.at(last), window))
    box = ending.get_tightbbox().padded(0.15)  # one for all frames, or the plot would jitter
    affordable = int(DRAWING_SECONDS / (time.perf_counter() - start))

    def frame(record: int) -> Image.Image:
        file = io.BytesIO()
        figure = matplotlib_figure(decision_scene(result.at(record), window))
        figure.savefig(file, format="tiff", dpi=DPI, bbox_inches=box)
        return Image.open(file).convert("RGB")

    first, *rest = map(frame, _records(last, min(MOST_FRAMES, max(2, affordable))))
    file = io.BytesIO()
    durations = [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
    first.save(file, "gif", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def _records(last: int, count: int) -> list[int]:
    """From the start to the end, closer together early on, when the model moves the most."""
    return np.unique(np.rint(last * np.linspace(0, 1, count) ** 1.5)).astype(int).tolist()
