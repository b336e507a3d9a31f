"""Bias and variance for regression, where error = noise + bias² + variance."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from svmviz.analysis.bias_variance.common import slider_values
from svmviz.analysis.bias_variance.regression import (
    Resampling,
    SquaredCurves,
    SquaredError,
    measure_squared_curves,
    measure_squared_errors,
    round_curve,
)
from svmviz.analysis.tuning import CS
from svmviz.app.blocks import Block, box, button, message
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel
from svmviz.app.pages.bias_variance.common import (
    after_first_results,
    curve_sigmas,
    exact_settings,
    log_axis,
    sum_of_terms,
    titled_chart,
    verdict,
)
from svmviz.app.plots import picture
from svmviz.app.state import State
from svmviz.data.dataset import Array
from svmviz.experiment.bias_variance import (
    changes_label,
    resampling_of,
    samples_in_words,
    squared_diagnosis,
    squares_that_add_up,
)
from svmviz.figures.bias_variance import curves_scene, squared_terms_scene
from svmviz.figures.regression import nodes_across
from svmviz.figures.scene import Scene
from svmviz.figures.window import Window
from svmviz.model.settings import Settings
from svmviz.model.spec import specs

QUICK_ROUNDS, QUICK_SECONDS, QUICK_ROWS = 10, 0.015, 300
NODES = 240
MEANINGS = {
    "Error": "A single model's mean squared error on unseen rows, on average.",
    "Noise": "The scatter of the labels about the true function, which no model can avoid.",
    "Bias²": "How far the models' mean lies from the true function, squared.",
    "Bias², with noise": "The squared error of the models' mean. The noise is unknown here.",
    "Variance": "How far the models lie from their mean, squared.",
}


def brief_panel(frame: Frame) -> Panel:
    return _first_results(frame)[0]


def panel(frame: Frame) -> Panel:
    brief, resampling, current = _first_results(frame)
    settings = exact_settings(frame)
    planned = slider_values(settings, resampling.rows, curve_sigmas(frame, settings), CS)
    ask = after_first_results(frame)
    curves, done, total = measure_squared_curves(
        resampling, settings, planned, lambda task, jobs: [ask(task, *job) for job in jobs]
    )
    diagnosis = _diagnosis(settings, current, curves) if current and done == total else None
    side = verdict(diagnosis, done, total, converged=not current or current.converged)
    charts = []
    for name, values in planned.items():
        here = getattr(settings, name) or resampling.rows
        axis = log_axis(specs(Settings)[name].label, [*values, here])
        points = curves[name] | ({here: current} if current else {})
        charts.append(titled_chart(frame, f"terms-{name}", squared_terms_scene(axis, points, here)))
    if frame.problem().is_curve:
        return replace(brief, side=side + charts)
    return replace(brief, main=[*brief.main, box("below", *charts)], side=side)


def _first_results(frame: Frame) -> tuple[Panel, Resampling, SquaredError | None]:
    settings = exact_settings(frame)
    problem = frame.problem(settings)
    problem.require_rows()
    resampling = frame.work.now(resampling_of, problem, frame.experiment.data)
    if problem.is_curve:
        draw = partial(_bundle, frame, resampling, settings)
        main = picture(frame, "bundle", "The bundle of curves", problem, None, draw)
    else:
        models = samples_in_words(bool(resampling.truth), resampling.rounds, resampling.rows)
        main = message(f"{models} Their curves can be drawn only for one feature.", "hint")
    found = frame.work.later(measure_squared_errors, resampling, settings, [settings.C])
    current = found[0] if found else None
    brief = Panel([main], headline=_sum(resampling, current), facts=_facts(current))
    return brief, resampling, current


class Bundle(NamedTuple):
    curves: Array
    timed_out: bool


def _bundle(frame: Frame, resampling: Resampling, settings: Settings, window: Window) -> Scene:
    """A few models within the frame, and all of them once the dragging stops."""
    xs, rows, note = nodes_across(window, NODES), resampling.rows, ""
    curves = frame.work.later(_every_round, resampling, settings, xs)
    if curves is None:
        rows, note = min(rows, QUICK_ROWS), "Provisional: "
        curves = frame.work.attempt(
            _first_rounds, resampling, settings, xs, clock=frame.clock
        ).curves
    truth = resampling.truth.function(xs[:, None]) if resampling.truth else None
    title = note + samples_in_words(bool(resampling.truth), len(curves), rows)
    return curves_scene(frame.problem(settings), window, xs, curves, truth, title)


def _every_round(resampling: Resampling, settings: Settings, xs: Array) -> Array:
    samples = (resampling.sample(number)[0] for number in range(resampling.rounds))
    return np.array([round_curve(examples, settings, xs) for examples in samples])


def _first_rounds(
    resampling: Resampling, settings: Settings, xs: Array, *, clock: Callable[[], float]
) -> Bundle:
    deadline, curves = clock() + QUICK_SECONDS, list[Array]()
    while len(curves) < 2 or (len(curves) < QUICK_ROUNDS and clock() < deadline):
        examples = resampling.sample(len(curves), min(resampling.rows, QUICK_ROWS))[0]
        curves.append(round_curve(examples, settings, xs, time_limit=QUICK_SECONDS, clock=clock))
    return Bundle(np.array(curves), timed_out=clock() >= deadline)


def _sum(resampling: Resampling, current: SquaredError | None) -> Block:
    bias = ["Noise", "Bias²"] if resampling.truth else ["Bias², with noise"]
    names = ["Error", *bias, "Variance"]
    values = squares_that_add_up(current) if current else None
    return sum_of_terms(names, f"={'+' * (len(names) - 2)}", values, MEANINGS)


def _diagnosis(settings: Settings, current: SquaredError, curves: SquaredCurves) -> Block:
    words, changes = squared_diagnosis(current, curves)
    remedy = (
        button("remedy", changes_label(changes, settings), partial(State.load, **changes))
        if changes
        else None
    )
    return box("diagnosis", message(words, "verdict"), remedy)


def _facts(current: SquaredError | None) -> dict[str, Any]:
    if not current:
        return {}
    return {
        "squared_error": current.error,
        "noise_variance": current.noise,
        "bias_squared": current.bias_squared,
        "variance": current.variance,
        "train_squared_error": current.train_error,
    }
