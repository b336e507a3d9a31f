"""Which model? The rule of thumb, and cross-validation to check it."""

from functools import partial
from typing import Any

from svmviz.analysis.advice import (
    FAMILIES,
    MANY_FEATURES,
    MANY_ROWS,
    Rule,
    Trial,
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
)
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel
from svmviz.app.readouts import NOT_YET
from svmviz.app.state import State
from svmviz.errors import UserError
from svmviz.experiment.problem import Problem
from svmviz.experiment.words import duration

Trials = dict[str, Trial | None]

CASES = {
    "linear": ("n is large against m", f"n ≥ m, or n ≥ {MANY_FEATURES:,}"),
    "gaussian": ("n is small, m is moderate", f"m up to {MANY_ROWS:,}"),
    "landmarks": ("n is small, m is huge", f"m above {MANY_ROWS:,}"),
}


def page(frame: Frame) -> Block:
    return box("advice", *panel(frame).main)


def panel(frame: Frame, *, can_load: bool = True) -> Panel:
    problem = frame.problem()
    problem.require_two_classes()
    rows, features = problem.train_rows, len(problem.feature_names)
    rule = rule_of_thumb(rows, features, text=problem.is_text)
    sizes = stat("m: training rows", f"{rows:,}"), stat("n: features", f"{features:,}")
    main = [
        heading("The rule of thumb"),
        box("cases", box("sizes", *sizes), *(_case(family, rule) for family in CASES)),
        text(rule.why, "why"),
        heading("The measurement"),
    ]
    try:
        trials = _trials(frame, problem)
    except UserError as error:
        return Panel([*main, message(str(error))])
    done = {name: trial for name, trial in trials.items() if trial}
    finished = len(done) == len(trials)
    main += [
        _table(frame, trials, can_load),
        progress(len(done), len(trials)),
        message(check_rule(rule, done) if finished else "Cross-validating…", "verdict"),
        text(_method(problem, done), "caption"),
    ]
    return Panel(main, facts=_facts(problem, rule, done) if finished else {})


def _case(family: str, rule: Rule) -> Block:
    when, limits = CASES[family]
    parts = text(when, tag="strong"), text(limits, "caption"), text(f"Try {FAMILIES[family]}.")
    return element(
        "div", *parts, look="case", **{"aria-current": str(family == rule.family).lower()}
    )


def _trials(frame: Frame, problem: Problem) -> Trials:
    (X, y), scale, seed = problem.training, problem.scaler.method, frame.experiment.data.seed
    tried = frame.work.now(candidates, X, scale)
    return {
        name: frame.work.later(try_candidate, settings, X, y, scale, seed)
        for name, settings in tried.items()
    }


def _table(frame: Frame, trials: Trials, can_load: bool) -> Block:
    """Built from elements, since a table block cannot hold buttons."""
    titles = ["Model", "Best settings", "Cross-validated", "Training", f"Predicting {TIMED_ROWS:,}"]
    rows = [element("tr", *(text(title, tag="th") for title in titles))]
    for name, trial in trials.items():
        cells = [text(cell, tag="td") for cell in (_cells(trial) if trial else [NOT_YET] * 4)]
        load = element("td", _load_button(frame, name, trial)) if can_load else None
        rows.append(element("tr", text(name, tag="th"), *cells, load))
    return box("table trials", element("table", *rows))


def _cells(trial: Trial) -> list[str]:
    settings, found = trial.settings, trial.measurement
    width = "" if settings.why_unused("sigma") else f", σ = {settings.sigma:g}"
    return [
        f"C = {settings.C:g}{width}",
        f"{found.accuracy:.1%} ± {found.spread:.1%}",
        duration(found.training_seconds),
        duration(found.prediction_seconds),
    ]


def _load_button(frame: Frame, name: str, trial: Trial | None) -> Block:
    in_use = bool(trial and trial.settings == frame.experiment.settings)
    return button(
        f"use-{name}",
        "In use" if in_use else "Use this model",
        partial(State.load, **(vars(trial.settings) if trial else {})),
        look="primary" if in_use else "",
        disabled=trial is None,
        help="Load these settings into the Lab and the other pages.",
    )


def _method(problem: Problem, done: dict[str, Trial]) -> str:
    used = min((trial.rows for trial in done.values()), default=problem.train_rows)
    rows = (
        "the training rows" if used == problem.train_rows else f"a sample of {used:,} training rows"
    )
    return (
        f"All models share the same folds of {rows}; ± is the spread between folds. "
        "Each shows the best of a few settings, which flatters it a little."
    )


def _facts(problem: Problem, rule: Rule, trials: dict[str, Trial]) -> dict[str, Any]:
    facts = {"train_rows": problem.train_rows, "features": len(problem.feature_names)}
    accuracies = {
        f"{trial.settings.kernel}_accuracy": trial.measurement.accuracy
        for trial in trials.values()
        if trial.settings.loss == "hinge"
    }
    return facts | accuracies | {"rule": rule.family}
