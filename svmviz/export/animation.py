"""The replay of a descent as a GIF."""

import io
import time

import numpy as np

from svmviz.errors import UserError
from svmviz.experiment.result import Result
from svmviz.figures.decision import decision_scene, home

NO_STEPS = "Only descent has steps to replay."
MOST_FRAMES = 30
DRAWING_SECONDS = 20.0  # a model that is slow to draw gets fewer frames
DPI = 100
FRAME_MS, LAST_FRAME_MS = 160, 2000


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
