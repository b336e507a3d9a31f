"""The C × σ map: a held-out score over a grid, and a click to load any cell."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from svmviz.analysis.grids import DEGREES, checked_values
from svmviz.analysis.jobs import asking
from svmviz.analysis.tuning import Tuning, measure_map
from svmviz.app import judgement
from svmviz.app.blocks import Block, box, button, details, message, progress, slider, table, text
from svmviz.app.controls import (
    control,
    focus_control,
    folds_control,
    model_controls,
    scoring_control,
)
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel, built, lay_out
from svmviz.app.plots import Pointer, chart, picture
from svmviz.app.readouts import fact, warning
from svmviz.app.state import State
from svmviz.app.training import result_for
from svmviz.experiment.definition import View
from svmviz.experiment.formatting import setting_text
from svmviz.experiment.judgement import score_in_words
from svmviz.experiment.report import Report
from svmviz.experiment.result import for_trainer
from svmviz.experiment.tuning import (
    choice_in_words,
    gamma_in_words,
    is_useful,
    row_parameter,
    search_of,
)
from svmviz.figures.decision import decision_scene
from svmviz.figures.tuning import cell_near, map_scene
from svmviz.lessons.facts import facts_of
from svmviz.model.kernels import gamma_of, sigma_of
from svmviz.model.settings import Settings
from svmviz.model.spec import specs


def page(frame: Frame) -> Block:
    frame.problem().task_entry.require_labels()  # or no control would be of any use
    more = scoring_control(frame), control(frame, "grid", part="view")
    controls = model_controls(
        frame,
        box("labelled-rows", *more),
        folds_control(frame),
        _own_values(frame),
        focus_control(frame),
    )
    return lay_out(controls, built(partial(panel, frame)))


def _own_values(frame: Frame) -> Block:
    view, no_sigma = frame.experiment.view, frame.experiment.settings.why_unused("sigma") or ""
    gammas = sorted(map(gamma_of, view.sigmas))
    return details(
        "Your own values",
        _list_field("Cs", "C", view.Cs),
        _list_field("sigmas", "σ", view.sigmas, reason=no_sigma),
        _list_field("sigmas", "or γ", gammas, sigma_of, no_sigma),
    )


def _list_field(
    name: str,
    label: str,
    values: Sequence[float],
    stored: Callable[[float], float] = float,
    reason: str = "",
) -> Block:
    def typed(state: State, words: str) -> State:
        # A comma parts two numbers, unless spaces do and it stands inside a thousand.
        if re.search(r"[\s;]", words.strip()):
            words = re.sub(r"(?<=\d),(?=\d{3}\b(?!\.))", "", words)
        parts = re.findall(r"[^\s,;()\[\]]+", words)
        numbers = checked_values(label.removeprefix("or "), parts) if parts else []
        return state.set("view", **{name: tuple(map(stored, numbers))})

    shown = ", ".join(map(_in_full, values))
    id, help = f"view-{name}" if stored is float else "view-gammas", "Such as 0.1, 1, 10."
    field = slider(id, label, shown, (), 0, typed, typed=typed, help=help, reason=reason)
    return box("value-list", field)


def _in_full(value: float) -> str:
    """With no comma or power of ten, so that the list can be edited and read again."""
    return np.format_float_positional(value, 6, fractional=False, trim="-")


def panel(frame: Frame, *, with_numbers: bool = True) -> Panel:
    """A lesson shows numbers of its own."""
    frame.problem().require_labels()
    settings = frame.settings()
    # The map is the way out of a model that cannot be trained, such as a hard margin.
    model = built(partial(_model, frame, settings, with_numbers))
    problem, tuning = frame.problem(settings), _map_so_far(frame, settings)
    verdict: list[Block | None] = [message("Measuring…", "verdict")]
    facts = {}
    if tuning.is_finished:
        look = "verdict" if is_useful(tuning) else "verdict doubtful"
        use = _use_button(frame, tuning, settings) if with_numbers else None
        verdict = [message(choice_in_words(tuning, problem, settings), look), use]
        if model.facts:
            facts = {f"best_{name}": at for name, at in tuning.changes(*tuning.chosen).items()}
            score = float(tuning.scores[tuning.place(*tuning.chosen)])
            facts |= {"best_accuracy": score} | model.facts
    scene = map_scene(tuning, (settings.C, getattr(settings, tuning.parameter or "C")))
    advice = f"Click a {'cell' if tuning.parameter == 'sigma' else 'dot'} to load its model."
    if problem.held_out == "test":
        advice += " The test rows take no part in the map."
    the_map = box(
        "half",
        box("choice", *verdict),
        chart(frame, "map", "The C × σ map", scene, look="map", on_pointer=partial(_load, tuning)),
        progress(tuning.finished_rows, len(tuning.values)),
        text(f"{scene.title} {advice}", "caption"),
        details("The map as a table", _table(tuning, scene.title)) if with_numbers else None,
    )
    return Panel([box("sides map", the_map, box("half", *model.main))], facts=facts)


def _model(frame: Frame, settings: Settings, with_numbers: bool) -> Panel:
    result, numbers = result_for(frame, settings), None
    draw = partial(decision_scene, result)
    model = picture(frame, "tuned", "The model", result.problem, result, draw, look="map")
    if with_numbers:
        report, scoring = Report(judgement.judged(frame, result)), frame.experiment.view.scoring
        numbers = box("stats", *(fact(report, name) for name in report.headline(scoring)[:2]))
    return Panel([numbers, model, warning(result)], facts=facts_of(result))


def _map_so_far(frame: Frame, settings: Settings) -> Tuning:
    """It goes by nothing that it changes itself, so that a drag keeps it."""
    view, problem = frame.experiment.view, frame.problem(settings)
    asked = View(grid=view.grid, scoring=view.scoring, cv=view.cv, Cs=view.Cs, sigmas=view.sigmas)
    changed = filter(None, ("C", "sigma", row_parameter(settings)))
    others = for_trainer(settings, "exact").changed(
        **{name: specs(Settings)[name].default for name in changed}
    )
    degrees = sorted({*DEGREES, settings.degree})
    search = frame.work.now(search_of, problem, others, asked, frame.experiment.data.seed, degrees)
    return measure_map(search, asking(frame.work.later))


def _table(tuning: Tuning, title: str) -> Block:
    corner = {"sigma": "σ (γ) ╲ C", "degree": "Degree ╲ C", None: "C"}[tuning.parameter]
    rows = [[corner, *map(setting_text, tuning.Cs)]]
    for value, scores in zip(tuning.values[::-1], tuning.scores[::-1].tolist(), strict=True):
        name = setting_text(value) if tuning.parameter else tuning.scoring_entry.title
        if tuning.parameter == "sigma":
            name += f" ({gamma_in_words(value)})"
        rows.append([name, *(score_in_words(tuning.scoring, score) for score in scores)])
    return table(title, rows, "cells")


def _use_button(frame: Frame, tuning: Tuning, settings: Settings) -> Block:
    """The map measures optima, so with descent in front none of its models is in use."""
    chosen = tuning.changes(*tuning.chosen)
    is_exact = frame.experiment.settings.trainer == "exact"
    in_use = is_exact and settings.changed(**chosen) == settings
    label, look = ("In use", "primary") if in_use else ("Use it", "")
    return button("use-best", label, partial(State.load, **chosen), look=look)


def _load(tuning: Tuning, state: State, pointer: Pointer) -> State:
    return state.load(**tuning.changes(*cell_near(tuning, pointer.x, pointer.y)))
