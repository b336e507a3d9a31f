"""Which model? The rule of thumb, and cross-validation to check it."""

from functools import partial
from typing import Any

from svmviz.analysis.advice import (
    MANY_FEATURES,
    MANY_ROWS,
    Family,
    TriedFamily,
    candidates,
    check_rule,
    rule_of_thumb,
    try_candidate,
)
from svmviz.analysis.comparison import TIMED_ROWS
from svmviz.app.blocks import (
    Block,
    box,
    button,
    element,
    heading,
    message,
    progress,
    stat,
    text,
    unbroken,
)
from svmviz.app.controls import control
from svmviz.app.data_menu import with_data
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel
from svmviz.app.state import State
from svmviz.data.names import counted
from svmviz.errors import UserError
from svmviz.experiment.formatting import duration, setting_text
from svmviz.experiment.judgement import held_out_in_words, score_in_words, training_set
from svmviz.experiment.problem import Problem
from svmviz.experiment.report import NOT_YET
from svmviz.model.tasks import SCORINGS

Trials = dict[str, TriedFamily | None]

FAMILIES: dict[Family, str] = {
    "linear": "a linear SVM or logistic regression",
    "gaussian": "the Gaussian kernel",
    "landmarks": "making features, then a linear SVM",
    "string": "the string kernel",
}
# When each case holds, in words and in numbers, and why its family suits it.
CASES: dict[Family, tuple[str, str, str]] = {
    "linear": (
        "n is large against m",
        f"n ≥ m, or n ≥ {MANY_FEATURES:,}",
        "a line is flexible enough",
    ),
    "gaussian": (
        "n is small, m is moderate",
        f"m up to {MANY_ROWS:,}",
        "there is data enough for a curve, and at little cost",
    ),
    "landmarks": (
        "n is small, m is huge",
        f"m above {MANY_ROWS:,}",
        "a line may be too stiff, but a full kernel is slow",
    ),
}
OUTCOMES = {
    "beaten": "disagrees: {other} beats {advised}",
    "no better than a line": (
        "agrees in part: nothing clearly beats {advised}, but {other} is simpler, and within the "
        "noise of it"
    ),
    "top": "agrees: nothing scores higher than {advised}",
    "within the noise": "agrees: {advised} is within the noise of {other}",
}


def page(frame: Frame) -> Block:
    return box("advice", *panel(frame).main)


def panel(frame: Frame, *, can_load: bool = True) -> Panel:
    problem = frame.problem()
    problem.require_two_classes()
    rows, features = problem.train_rows, len(problem.encoded_names or problem.feature_names)
    family = rule_of_thumb(rows, features, text=problem.is_text)
    scoring = problem.task_entry.leading_score(
        frame.experiment.view.scoring, problem.y[problem.is_train]
    )
    columns = len(problem.feature_names)
    note = "" if features == columns else f"encoded from {columns:,}"
    sizes = stat("m: training rows", f"{rows:,}"), stat("n: features", f"{features:,}", note=note)
    main = [
        _features_left_out(frame, problem),
        heading("The rule of thumb"),
        box("cases", box("sizes", *sizes), *(_case(case, family) for case in CASES)),
        text(_why(family, rows, features), "why"),
        box("choice", heading("The measurement"), control(frame, "scoring", part="view"))
        if can_load
        else heading("The measurement"),
    ]
    try:
        trials = _trials(frame, problem, scoring)
    except UserError as error:
        return Panel([*main, message(str(error))])
    done = {name: trial for name, trial in trials.items() if trial}
    finished = len(done) == len(trials)
    main += [
        message(_verdict(family, done, scoring) if finished else "Cross-validating…", "verdict"),
        progress(len(done), len(trials)),
        _table(frame, trials, scoring, can_load),
        text(_method(problem, done, scoring), "caption"),
    ]
    return Panel(main, facts=_facts(rows, features, family, done) if finished else {})


def _features_left_out(frame: Frame, problem: Problem) -> Block | None:
    used, every = len(problem.feature_names), problem.source_features
    if used == every:
        return None
    loses = " Drawn points are left out." if frame.experiment.data.edits else ""
    return box(
        "choice",
        message(f"This judges on only {used:,} of the data's {every:,} features."),
        button(
            "all-features",
            f"Use all {every:,} features",
            partial(with_data, "features", value=()),
            look="primary",
            help=f"The other pages then show the score view.{loses}",
        ),
    )


def _case(case: Family, family: Family) -> Block:
    when, limits, _ = CASES[case]
    parts = text(when, tag="strong"), text(limits, "caption"), text(f"Try {FAMILIES[case]}.")
    return element("div", *parts, look="case", **{"aria-current": str(case == family).lower()})


def _why(family: Family, rows: int, features: int) -> str:
    why = "The rows are strings, which have no coordinates"
    if family in CASES:
        sizes = f"m = {counted(rows, 'row')} and n = {counted(features, 'feature')}"
        why = f"With {sizes}, {CASES[family][2]}"
    return f"{why}: the rule suggests {FAMILIES[family]}."


def _trials(frame: Frame, problem: Problem, scoring: str) -> Trials:
    training, seed = frame.work.now(training_set, problem), frame.experiment.data.seed
    return {
        name: frame.work.later(try_candidate, training, candidate, scoring, seed)
        for name, candidate in frame.work.now(candidates, training).items()
    }


def _verdict(family: Family, trials: dict[str, TriedFamily], scoring: str) -> str:
    def scored(name: str) -> str:
        found = trials[name].measurement
        note = "" if found.only_class is None else ", predicting one class for everything"
        return f"{name} ({score_in_words(scoring, found.held_out.score(scoring))}{note})"

    outcome, advised, other = check_rule(family, trials, scoring)
    return (
        f"The measurement {OUTCOMES[outcome].format(advised=scored(advised), other=scored(other))}."
    )


def _table(frame: Frame, trials: Trials, scoring: str, can_load: bool) -> Block:
    """Built from elements, since a table block cannot hold buttons."""
    titles = ["Model", "Best settings", SCORINGS[scoring].title, "Training"]
    titles.append(f"Predicting {TIMED_ROWS:,}")
    rows = [element("tr", *(text(title, tag="th") for title in titles))]
    for name, trial in trials.items():
        cells = [
            text(cell, tag="td") for cell in (_cells(trial, scoring) if trial else [NOT_YET] * 4)
        ]
        load = element("td", _load_button(frame, name, trial)) if can_load else None
        rows.append(element("tr", text(name, tag="th"), *cells, load))
    return box("table trials", element("table", *rows))


def _cells(trial: TriedFamily, scoring: str) -> list[str]:
    settings, found = trial.settings, trial.measurement
    width = f", σ = {setting_text(settings.width)}" if settings.kernel_entry.has_width else ""
    note = "" if found.only_class is None else ": predicts one class for everything"
    return [
        unbroken(f"C = {setting_text(settings.C)}{width}{note}"),
        held_out_in_words(scoring, found.held_out),
        duration(found.training_seconds),
        duration(found.prediction_seconds),
    ]


def _load_button(frame: Frame, name: str, trial: TriedFamily | None) -> Block:
    in_use = bool(trial and trial.settings == frame.experiment.settings)
    return button(
        f"use-{name}",
        "In use" if in_use else "Use this model",
        partial(State.load, **(trial.settings.values() if trial else {})),
        look="primary" if in_use else "",
        disabled=trial is None,
        help="Load these settings into the Lab and the other pages.",
    )


def _method(problem: Problem, done: dict[str, TriedFamily], scoring: str) -> str:
    used = min(
        (len(trial.measurement.held_out.y) for trial in done.values()), default=problem.train_rows
    )
    rows = (
        "the training rows" if used == problem.train_rows else f"a sample of {used:,} training rows"
    )
    return (
        f"The {SCORINGS[scoring].noun} is cross-validated on the same folds of {rows}; ± is the "
        "spread between folds. "
        "Each shows the best of a few settings, which flatters it a little."
    )


def _facts(
    rows: int, features: int, family: Family, trials: dict[str, TriedFamily]
) -> dict[str, Any]:
    accuracies = {
        f"{trial.family}_accuracy": trial.measurement.held_out.score("accuracy")
        for trial in trials.values()
        if trial.settings.loss == "hinge" and trial.settings.class_weight == "none"
    }
    return accuracies | {"train_rows": rows, "features": features, "rule": family}
