"""Bias and variance, measured on many training sets."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from svmviz.analysis.bias_variance.diagnosis import Curves, diagnose, measure_curves
from svmviz.analysis.bias_variance.resampling import Errors, Resampler, measure_errors
from svmviz.analysis.jobs import asking
from svmviz.analysis.surface import Grid, grid_over
from svmviz.app.blocks import Block, box, button, heading, message, progress, stat, text
from svmviz.app.controls import model_controls, scoring_control
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel, built, lay_out
from svmviz.app.plots import chart, picture
from svmviz.app.state import State
from svmviz.app.training import PREVIEW_ROWS
from svmviz.data.dataset import Array
from svmviz.errors import UserError
from svmviz.experiment.bias_variance import (
    diagnosis_in_words,
    models_in_words,
    own_model,
    own_model_in_words,
    remedy_label,
    resampler_of,
    summands,
    terms_that_add_up,
)
from svmviz.experiment.report import NOT_YET
from svmviz.experiment.result import for_trainer
from svmviz.experiment.tuning import sigmas_of
from svmviz.figures.bias_variance import Measured, errors_scene, terms_scene
from svmviz.figures.bundles import BUNDLES, Bundle
from svmviz.figures.scene import Axis, Layer, Scene
from svmviz.figures.window import Window
from svmviz.model.settings import Settings
from svmviz.model.spec import AUTO, specs

QUICK_ROUNDS, DRAG_ROUNDS = 15, 9
ROOM = 1.3  # times a curve's ends, on its log axis
NOT_CONVERGED = "Some models did not converge. Lower C, or scale the features."


def page(frame: Frame) -> Block:
    frame.problem().task_entry.require_labels()  # or no control would be of any use
    controls = model_controls(frame, scoring_control(frame))
    return lay_out(controls, built(partial(_panel, frame)))


def brief_panel(frame: Frame) -> Panel:
    """The current setting alone, without the curves, which take far longer to measure."""
    return _first_results(frame, for_trainer(frame.settings(), "exact"))[0]


def _panel(frame: Frame) -> Panel:
    settings, experiment = for_trainer(frame.settings(), "exact"), frame.experiment
    brief, resampler, current = _first_results(frame, settings)
    problem = frame.problem(settings)
    # Nobody's bundle and terms should queue behind the curves.
    ask = frame.work.known if frame.work.is_waiting else frame.work.later
    in_lab = problem.resolved(for_trainer(experiment.settings, experiment.settings.trainer))
    own = ask(own_model, problem, in_lab, experiment.view.replay, resampler)
    sigmas = frame.work.now(sigmas_of, problem, settings.changed(C=1, sigma=AUTO))
    curves = measure_curves(resampler, settings, sigmas, asking(ask))

    findings: list[Block | None] = [message("Measuring…", "verdict")]
    if current and own and curves.can_diagnose:
        found = diagnose(settings, current, curves, own)
        findings = [message(diagnosis_in_words(found, settings, current, curves), "verdict")]
        if move := found.remedy:
            label = remedy_label(move.changes, settings)
            findings.append(button("remedy", label, partial(State.load, **move.changes)))
        findings.append(text(own_model_in_words(own, current, problem), "caption"))
    side = [box("diagnosis", *findings), progress(curves.done, curves.total)]
    if current and not current.converged:
        side.insert(0, message(NOT_CONVERGED))
    titled = partial(_chart, frame, resampler, settings, current, curves)
    terms = [titled("terms", terms_scene, *curve) for curve in curves.along.items()]
    every = curves.along | {"rows": curves.by_rows}
    errors = [titled("errors", errors_scene, *curve) for curve in every.items()]
    main = [text(resampler.decomposition.about, "caption terms"), *brief.main]
    if _bundle_of(resampler).can_draw(problem):
        return replace(brief, main=main, side=side + terms[:2], below=[*terms[2:], *errors])
    return replace(brief, main=[*main, box("below", *terms, *errors)], side=side)


def _first_results(frame: Frame, settings: Settings) -> tuple[Panel, Resampler, Errors | None]:
    """The picture of the resampled models with their terms, and what that came from."""
    problem, experiment = frame.problem(settings), frame.experiment
    problem.require_labels()
    resampler = frame.work.now(resampler_of, problem, experiment.data, experiment.view.scoring)
    bundle = _bundle_of(resampler)
    try:
        if bundle.can_draw(problem):
            draw = partial(_bundle_scene, frame, resampler, settings)
            main = picture(frame, "bundle", f"The bundle of {bundle.subject}", problem, None, draw)
        else:
            models = models_in_words(resampler, resampler.rounds, resampler.rows)
            words = f"{models} Their {bundle.subject} can be drawn only for {bundle.needs}."
            main = message(words, "hint")
        found = frame.work.later(measure_errors, resampler, settings, [settings.C])
    except UserError as error:  # as for a hard margin, which the user's own rows may still have
        raise UserError(f"The samples cannot all be measured. {error}") from None
    current = found[0] if found else None
    panel = Panel([main], headline=_sum(resampler, current), facts=_facts(current))
    return panel, resampler, current


def _bundle_of(resampler: Resampler) -> Bundle:
    return BUNDLES[resampler.training.task_entry.decomposition]


def _bundle_scene(frame: Frame, resampler: Resampler, settings: Settings, window: Window) -> Scene:
    """A few models within the frame, and all of them once the dragging stops."""
    problem, bundle = frame.problem(settings), _bundle_of(resampler)
    grid = partial(bundle.grid, problem, settings, window)
    layers = frame.work.later(_every_round, resampler, settings, grid(quick=False))
    title = models_in_words(resampler, resampler.rounds, resampler.rows)
    if layers is None:
        rounds = DRAG_ROUNDS if frame.is_mid_drag else QUICK_ROUNDS
        layers, title, _ = frame.work.attempt(
            _first_rounds, resampler, settings, grid(quick=True), rounds, clock=frame.clock
        )
    truth = frame.work.now(_truth, resampler, grid_over(window.bounds))
    return bundle.scene(problem, window, layers + truth, title)


def _every_round(resampler: Resampler, settings: Settings, grid: Grid) -> list[Layer]:
    bundle, samples = _bundle_of(resampler), map(resampler.sample, range(resampler.rounds))
    rounds = [bundle.one(rows, settings, grid) for rows, _ in samples]
    return bundle.layers(resampler, grid, np.array(rounds))


class FirstRounds(NamedTuple):
    layers: list[Layer]
    title: str
    timed_out: bool


def _first_rounds(
    resampler: Resampler, settings: Settings, grid: Grid, most: int, *, clock: Callable[[], float]
) -> FirstRounds:
    bundle, size = _bundle_of(resampler), min(resampler.rows, PREVIEW_ROWS)
    deadline, rounds = clock() + bundle.quick_seconds, list[Array]()
    while not rounds or (len(rounds) < most and clock() < deadline):
        rows = resampler.sample(len(rounds), size)[0].weighted(resampler.rows / size)
        rounds.append(
            bundle.one(rows, settings, grid, time_limit=bundle.quick_seconds, clock=clock)
        )
    title = f"Provisional: {models_in_words(resampler, len(rounds), size)}"
    return FirstRounds(bundle.layers(resampler, grid, np.array(rounds)), title, clock() >= deadline)


def _truth(resampler: Resampler, grid: Grid) -> list[Layer]:
    return _bundle_of(resampler).truth(resampler, grid) if resampler.generator else []


def _sum(resampler: Resampler, current: Errors | None) -> Block:
    """Error = noise + bias + variance."""
    _, label, meaning, _ = resampler.decomposition.whole
    if resampler.balanced:
        label, meaning = "Balanced error", f"{meaning} Every class counts the same."
    terms = summands(resampler.decomposition, knows_noise=resampler.judges.known is not None)
    error, *values = terms_that_add_up(current.terms) if current else [NOT_YET] * (len(terms) + 1)
    parts = [stat(label, error, meaning)]
    for term, value in zip(terms, values, strict=True):
        sign = "=" if term is terms[0] else {1: "+", -1: "−"}[term.sign]
        parts += [text(sign, "sign"), stat(term.label, value, term.meaning)]
    return box("stats sum", *parts)


def _chart(
    frame: Frame,
    resampler: Resampler,
    settings: Settings,
    current: Errors | None,
    curves: Curves,
    id: str,
    draw: Callable[..., Scene],
    name: str,
    curve: Measured,
) -> Block:
    """Against the slider `name`, or against the rows."""
    here = None if name == "rows" else getattr(settings, name)
    here = resampler.rows if here is None else here  # as for landmarks, where None is every row
    values = curves.planned[name]
    if 0 < here < math.inf:
        values, curve = [*values, here], {**curve, here: current} if current else curve
    title = "training rows" if name == "rows" else specs(Settings)[name].label
    axis = Axis(title, (min(values) / ROOM, max(values) * ROOM), log=True)
    scene = draw(resampler.decomposition, axis, curve, here)
    words = scene.title.removesuffix(".")
    return box("readout", heading(words), chart(frame, f"{id}-{name}", words, scene))


def _facts(current: Errors | None) -> dict[str, Any]:
    if not current:
        return {}
    values = vars(current.terms) | {"train_error": current.train_error}
    return {current.terms.facts.get(name, name): value for name, value in values.items()}
