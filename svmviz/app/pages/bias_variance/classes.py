"""Bias and variance for classes, where many models vote on each row."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from svmviz.analysis.bias_variance.classes import (
    Curves,
    Diagnosis,
    Errors,
    FreshDraws,
    OwnModel,
    Study,
    diagnose,
    measure_curves,
    measure_errors,
    round_surface,
)
from svmviz.analysis.surface import Grid, grid_over, nodes_for
from svmviz.app.blocks import Block, box, button, message, text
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
from svmviz.app.training import PREVIEW_ROWS
from svmviz.data.dataset import Array
from svmviz.experiment.bias_variance import (
    diagnosis_in_words,
    models_in_words,
    own_model,
    own_model_in_words,
    remedy_label,
    study_of,
    terms_that_add_up,
)
from svmviz.experiment.result import for_trainer
from svmviz.figures.bias_variance import (
    bayes_layer,
    bundle_layers,
    bundle_scene,
    errors_scene,
    terms_scene,
)
from svmviz.figures.scene import Layer, Scene
from svmviz.figures.window import Window
from svmviz.model.settings import Settings
from svmviz.model.spec import specs

QUICK_ROUNDS, DRAG_ROUNDS, QUICK_SECONDS = 15, 9, 0.04
QUICK_NODES, MOST_NODES = 64, 200
MEANINGS = {
    "Error": "A single model's error on unseen rows, on average.",
    "Balanced error": "A single model's error on unseen rows, with every class counting the same.",
    "Noise": "The Bayes error, which no model can avoid.",
    "Bias": "The majority vote's error, beyond the noise.",
    "Bias, with noise": "The majority vote's error. The noise is unknown here, so it is included.",
    "Unbiased variance": "Models going wrong where the vote is right.",
    "Biased variance": "Models getting right what the vote gets wrong, which helps.",
}
TWO_VARIANCES = (
    "Variance is how often a model dissents from the majority vote. Where the vote is right "
    "(“unbiased”), dissent adds errors. Where it is wrong (“biased”), dissent removes some, so the "
    "other terms can exceed the error."
)


def brief_panel(frame: Frame) -> Panel:
    study, main, current = _first_results(frame, exact_settings(frame))
    return Panel([main], headline=_sum(study, current), facts=_facts(current))


def panel(frame: Frame) -> Panel:
    settings = exact_settings(frame)
    problem, experiment = frame.problem(settings), frame.experiment
    study, main, current = _first_results(frame, settings)
    ask = after_first_results(frame)
    in_lab = problem.resolved(for_trainer(experiment.settings, experiment.settings.trainer))
    own = ask(own_model, problem, in_lab, experiment.view.replay, study)
    sigmas = curve_sigmas(frame, settings)
    curves = measure_curves(
        study, settings, sigmas, lambda task, jobs: [ask(task, *job) for job in jobs]
    )

    diagnosis, facts = None, {}
    if current and own and curves.can_diagnose:
        found = diagnose(settings, current, curves, own)
        diagnosis = _diagnosis(frame, found, current, curves, own)
        facts = _facts(current) | {"verdict": found.verdict}
    side = verdict(diagnosis, curves.done, curves.total, converged=not current or current.converged)
    terms, errors = _charts(frame, study, settings, current, curves)
    centre, headline = [text(TWO_VARIANCES, "caption terms"), main], _sum(study, current)
    if problem.is_plane:
        side, below = side + terms[:2], [*terms[2:], *errors]
        return Panel(centre, headline=headline, side=side, below=below, facts=facts)
    centre.append(box("below", *terms, *errors))  # the curves take the place of the separators
    return Panel(centre, headline=headline, side=side, facts=facts)


def _first_results(frame: Frame, settings: Settings) -> tuple[Study, Block, Errors | None]:
    """How the rows are resampled, the picture of the models that come of it, and their terms."""
    problem, experiment = frame.problem(settings), frame.experiment
    problem.require_labels()
    study = frame.work.now(study_of, problem, experiment.data, experiment.view.scoring)
    if problem.is_plane:
        draw = partial(_bundle, frame, study, settings)
        main = picture(frame, "bundle", "The bundle of separators", problem, None, draw)
    else:
        models = models_in_words(study, study.rounds, study.rows)
        main = message(f"{models} Their separators can be drawn only for two features.", "hint")
    found = frame.work.later(measure_errors, study, settings, [settings.C])
    return study, main, found[0] if found else None


def _bundle(frame: Frame, study: Study, settings: Settings, window: Window) -> Scene:
    """A few models within the frame, and all of them once the dragging stops."""
    problem = frame.problem(settings)
    nodes = nodes_for(settings, problem.scaler, window.bounds, study.rows)
    grid = grid_over(window.bounds, (min(nodes[0], MOST_NODES), min(nodes[1], MOST_NODES)))
    layers = frame.work.later(_every_round, study, settings, grid)
    title = models_in_words(study, study.rounds, study.rows)
    if layers is None:
        coarse = grid_over(window.bounds, (min(nodes[0], QUICK_NODES),) * 2)
        rounds = DRAG_ROUNDS if frame.is_mid_drag else QUICK_ROUNDS
        layers, title, _ = frame.work.attempt(
            _first_rounds, study, settings, coarse, rounds, clock=frame.clock
        )
    bayes = frame.work.now(_bayes, study, grid_over(window.bounds))
    return bundle_scene(problem, window, layers + bayes, title)


def _every_round(study: Study, settings: Settings, grid: Grid) -> list[Layer]:
    surfaces = [round_surface(study.sample(n)[0], settings, grid) for n in range(study.rounds)]
    return bundle_layers(grid, np.array(surfaces), study.source.classes)


class FirstRounds(NamedTuple):
    layers: list[Layer]
    title: str
    timed_out: bool


def _first_rounds(
    study: Study, settings: Settings, grid: Grid, rounds: int, *, clock: Callable[[], float]
) -> FirstRounds:
    deadline, size = clock() + QUICK_SECONDS, min(study.rows, PREVIEW_ROWS)
    surfaces: list[Array] = []
    while not surfaces or (len(surfaces) < rounds and clock() < deadline):
        examples = study.sample(len(surfaces), size)[0].weighted(study.rows / size)
        surfaces.append(
            round_surface(examples, settings, grid, time_limit=QUICK_SECONDS, clock=clock)
        )
    layers = bundle_layers(grid, np.array(surfaces), study.source.classes)
    title = f"Provisional: {models_in_words(study, len(surfaces), size)}"
    return FirstRounds(layers, title, timed_out=clock() >= deadline)


def _bayes(study: Study, grid: Grid) -> list[Layer]:
    if not isinstance(study.source, FreshDraws):
        return []
    posterior = study.source.posterior(grid.points, study.balanced)
    return [] if posterior is None else [bayes_layer(grid, posterior)]


def _sum(study: Study, current: Errors | None) -> Block:
    """Error = noise + bias + unbiased variance − biased variance."""
    names = ["Balanced error" if study.balanced else "Error"]
    names += ["Noise", "Bias"] if study.knows_noise else ["Bias, with noise"]
    names += ["Unbiased variance", "Biased variance"]
    values = terms_that_add_up(current.terms) if current else None
    return sum_of_terms(names, f"={'+' * (len(names) - 3)}−", values, MEANINGS)


def _diagnosis(
    frame: Frame, found: Diagnosis, current: Errors, curves: Curves, own: OwnModel
) -> Block:
    settings, remedy = frame.settings(), None
    if move := found.remedy:
        remedy = button("remedy", remedy_label(move, settings), partial(State.load, **move.changes))
    return box(
        "diagnosis",
        message(diagnosis_in_words(found, settings, current, curves), "verdict"),
        remedy,
        text(own_model_in_words(own, current, frame.problem(settings)), "caption"),
    )


def _charts(
    frame: Frame, study: Study, settings: Settings, current: Errors | None, curves: Curves
) -> tuple[list[Block], list[Block]]:
    """The terms against each slider; and the errors against each slider and the rows."""

    def titled(
        id: str, draw: Callable[..., Scene], name: str, curve: Mapping[float, Errors]
    ) -> Block:
        is_rows = name == "rows"
        here = study.rows if is_rows else getattr(settings, name) or study.rows
        title = "training rows" if is_rows else specs(Settings)[name].label
        if current and math.isfinite(here):
            curve = {**curve, here: current}
        scene = draw(log_axis(title, [*curves.planned[name], here]), curve, here)
        return titled_chart(frame, f"{id}-{name}", scene)

    terms = [titled("terms", terms_scene, *curve) for curve in curves.along.items()]
    every = curves.along | {"rows": curves.by_rows}
    return terms, [titled("errors", errors_scene, *curve) for curve in every.items()]


def _facts(current: Errors | None) -> dict[str, Any]:
    return vars(current.terms) | {"train_error": current.train_error} if current else {}
