"""A few landmarks beside the full Gaussian SVM: accuracy against the cost of a prediction."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from svmviz.analysis.comparison import TIMED_ROWS, timed
from svmviz.app.blocks import Block, box, progress
from svmviz.app.controls import number_slider
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import explained, side_by_side, suitable
from svmviz.app.layout import Panel
from svmviz.app.plots import chart, picture
from svmviz.app.readouts import warning
from svmviz.app.training import result_for
from svmviz.errors import UserError
from svmviz.experiment.formatting import duration, percent
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.figures.decision import decision_scene
from svmviz.figures.scene import Axis, Curve, Layer, Marks, Rule, Scene
from svmviz.figures.window import Window
from svmviz.model.inputs import MAX_LANDMARKS
from svmviz.model.kernels import MAX_KERNEL_ROWS
from svmviz.model.settings import Settings
from svmviz.model.spec import specs
from svmviz.model.train import train

LANDMARK_COUNTS = (2, 5, 10, 20, 50, 100, 200)
FIXED: dict[str, Any] = {"kernel": "landmarks", "loss": "hinge"}
FEW = 10  # landmarks, until the visitor chooses a number


class Trade(NamedTuple):
    bumps: int  # kernel values that one prediction needs
    accuracy: float  # on the held-out rows
    seconds: float  # to predict TIMED_ROWS rows


def trade(problem: Problem, settings: Settings) -> Trade:
    X, y, is_train = problem.Z, problem.y, problem.is_train
    model = train(X[is_train], y[is_train], settings, sample_weight=problem.training_weights)
    accuracy = (model.predict(X[~is_train]) == y[~is_train]).mean()
    rows = X[np.arange(TIMED_ROWS) % len(y)]
    _, seconds = timed(lambda: model.predict(rows))
    bumps = model.support if model.landmarks is None else model.landmarks
    return Trade(len(bumps), float(accuracy), seconds)


def panel(frame: Frame) -> Panel:
    problem = suitable(frame, plane=False, pair=False)
    if problem.is_train.all():
        remedy = (
            "Choose other data" if problem.edited.all() else "Raise the test share in Data options"
        )
        raise UserError(f"This picture needs held-out rows. {remedy}.")
    rows, chosen = problem.train_rows, frame.settings(**FIXED)
    count = min(chosen.n_landmarks or FEW, rows)
    settings = replace(chosen, n_landmarks=count)
    result = result_for(frame, settings, "sparse")

    def measured(**changes: Any) -> Trade | None:
        return frame.work.later(trade, problem, replace(settings, **changes))

    now = measured()
    full = measured(kernel="gaussian", n_landmarks=None) if rows <= MAX_KERNEL_ROWS else None
    asked = [measured(n_landmarks=n) for n in sorted({count, *LANDMARK_COUNTS}) if n <= rows]
    curve = [found for found in asked if found]
    scene = trade_scene(curve, full, count, rows, problem.held_out)
    beside = box(
        "stack",
        chart(frame, "trade", "Accuracy against cost", scene, lazy=False),
        progress(len(curve), len(asked)),
        _slider(count, rows),
    )
    draw = partial(landmarks_scene, result)
    model = picture(frame, "idea", "The landmarks", result.problem, result, draw)
    return Panel(
        [side_by_side(frame, {"plane": model, "curves": beside})],
        explanation=explained(_words(problem, now, full)),
        warning=warning(result),
        facts=_facts(now, full),
    )


def _slider(count: int, rows: int) -> Block:
    spec = replace(specs(Settings)["n_landmarks"], high=min(rows, MAX_LANDMARKS), optional=False)
    return number_slider(
        "landmarks", spec, count, lambda state, n: state.set("settings", n_landmarks=n)
    )


def _words(problem: Problem, now: Trade | None, full: Trade | None) -> str:
    words = (
        "A Gaussian SVM works out one bump for each support vector, and overlapping classes make "
        "many. A linear SVM on a few random landmarks needs only their bumps. "
    )
    if problem.train_rows > MAX_KERNEL_ROWS:
        return (
            words + f"There is no full SVM to compare: it takes at most {MAX_KERNEL_ROWS:,} rows."
        )
    if not (now and full):
        return words + "Measuring both…"
    return words + (
        f"With {now.bumps:,} it gets {percent(now.accuracy)} of the {problem.held_out} rows right "
        f"and predicts {TIMED_ROWS:,} in {duration(now.seconds)}; the full SVM, with "
        f"{full.bumps:,}, gets {percent(full.accuracy)} in {duration(full.seconds)}."
    )


def _facts(now: Trade | None, full: Trade | None) -> dict[str, float]:
    if not (now and full):
        return {}
    return {
        "bumps": now.bumps,
        "test_accuracy": now.accuracy,
        "full_bumps": full.bumps,
        "full_accuracy": full.accuracy,
    }


def landmarks_scene(result: Result, window: Window) -> Scene:
    """Without the other signs, which would hide the landmarks."""
    return decision_scene(result, window).without(["rings", "crosses"])


def trade_scene(
    sparse: Sequence[Trade], full: Trade | None, now: int, most: int, rows: str
) -> Scene:
    """`now` is the number of landmarks in use, and `rows` what the held-out rows are called."""
    bumps, accuracy, _ = np.array(sorted(sparse)).reshape(-1, 3).T
    across = Axis("Cost: bumps for each prediction", (0.8, 1.3 * most), log=True)
    layers: list[Layer] = [Curve("Landmarks", bumps, accuracy, "accent", dots=True)]
    if full:
        level = np.full(2, full.accuracy)
        layers += [
            Curve("Full Gaussian SVM", np.array(across.range), level, "muted", "dot", legend=False),
            Marks("Full Gaussian SVM", np.array([full[:2]]), "star", 22, width=0),
        ]
    # Left to itself, plotly would run a flat line's axis up to 200%.
    known = [found.accuracy for found in (*sparse, full) if found] or [0, 1]
    up = Axis(f"{rows.capitalize()} accuracy", (min(known) - 0.03, max(known) + 0.02), percent=True)
    return Scene("", across, up, [*layers, Rule("Now", now, legend=True)])
