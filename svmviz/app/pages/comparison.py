"""Two models on the same rows, side by side."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from svmviz.analysis.comparison import TIMED_ROWS, Measurement, is_better, measure
from svmviz.analysis.validation import folds
from svmviz.app.blocks import Block, box, button, details, heading, message, table, text
from svmviz.app.controls import (
    control,
    focus_control,
    folds_control,
    kernel_sliders,
    of_the_task,
    rarer_controls,
    scoring_control,
)
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel, built
from svmviz.app.plots import picture
from svmviz.app.readouts import warning
from svmviz.app.state import State
from svmviz.app.training import result_for
from svmviz.errors import UserError
from svmviz.experiment.formatting import duration, number, setting_in_words
from svmviz.experiment.judgement import score_in_words, training_set
from svmviz.experiment.problem import Problem
from svmviz.experiment.report import NOT_MEASURED, NOT_YET, Report
from svmviz.experiment.result import Result, for_trainer
from svmviz.figures.comparison import compared_scene
from svmviz.model.settings import Settings
from svmviz.model.spec import specs
from svmviz.model.tasks import SCORINGS

SIDES = ("rival", "settings")  # the second model is the Lab's
GULF = 0.2  # between two scores, which nobody would call close


def page(frame: Frame) -> Block:
    frame.problem().task_entry.require_labels()  # or no control would be of any use
    controls = box("sides", *(_controls(frame, part) for part in SIDES))
    return box("comparison", controls, *built(partial(panel, frame)).main)


def _controls(frame: Frame, part: str) -> Block:
    settings = frame.settings(part)
    shown = of_the_task(frame, "kernel", "C", "sigma", *kernel_sliders(settings))
    own = frame.problem().task_entry.parameters
    other = getattr(frame.experiment, SIDES[1 - SIDES.index(part)])
    copy = partial(
        State.set,
        part=part,
        **other.values() | {"trainer": getattr(frame.experiment, part).trainer},
    )
    return box(
        "controls across",
        *(control(frame, name, part) for name in shown),
        details(
            "More settings",
            *(control(frame, name, part) for name in of_the_task(frame, "lam", "delta", *own)),
            *rarer_controls(frame, part),
            button(f"{part}-copy", "Copy the other side's settings", copy),
            focus_control(frame) if part == "settings" else None,
        ),
    )


def panel(frame: Frame, *, in_lesson: bool = False) -> Panel:
    frame.problem().require_labels()
    both = [frame.settings(part) for part in SIDES]
    results = [
        result_for(frame, settings, part) for settings, part in zip(both, SIDES, strict=True)
    ]
    names, scoring = _names(*both), frame.experiment.view.scoring
    scoring = frame.problem().task_entry.leading_score(
        scoring, frame.problem().y[frame.problem().is_train]
    )
    plots = [
        box(
            "half",
            heading(name),
            picture(
                frame,
                part,
                name,
                result.problem,
                result,
                partial(compared_scene, result, other, hidden=frame.hidden_signs),
                look="half",
                group="compare" if result.problem.is_plane else "",
            ),
            None if "warnings" in frame.hidden_signs else warning(result),
        )
        for part, name, result, other in zip(SIDES, names, results, results[::-1], strict=True)
    ]
    try:
        measured = [_measured(frame, settings) for settings in both]
        sentence, missing = _verdict(names, measured, scoring), NOT_YET
    except UserError as error:
        measured, sentence, missing = [None, None], str(error), NOT_MEASURED
    notes = [_disagreement(*results), *map(_one_class, names, results)]
    in_words = box(
        "readout", message(sentence, "verdict"), text(" ".join(notes).strip(), "caption")
    )
    reports = [
        Report.of(result, found.held_out if found else None)
        for result, found in zip(results, measured, strict=True)
    ]
    numbers = _table(names, reports, measured, scoring, missing)
    if not in_lesson:
        numbers = box(
            "readout", numbers, box("choice", folds_control(frame), scoring_control(frame))
        )
    findings = box("findings", None if frame.presenting else in_words, numbers)
    return Panel([box("sides", *plots), findings], facts=_facts(reports, measured))


def _names(left: Settings, right: Settings) -> list[str]:
    """Each model's kernel, and the settings that tell it from the other."""
    differing = [
        name
        for name in specs(Settings)
        if name != "kernel"
        and getattr(left, name) != getattr(right, name)
        and not (left.why_unused(name) or right.why_unused(name))
    ]

    def name_of(settings: Settings) -> str:
        parts = [setting_in_words(name, getattr(settings, name)) for name in differing]
        return settings.kernel_entry.title + (f" ({', '.join(parts)})" if parts else "")

    names = [name_of(left), name_of(right)]
    return names if names[0] != names[1] else [f"{names[0]} (first)", f"{names[1]} (second)"]


def _measured(frame: Frame, settings: Settings) -> Measurement | None:
    seed, cv = frame.experiment.data.seed, frame.experiment.view.cv
    return frame.work.later(
        _measure, frame.problem(settings), for_trainer(settings, "exact"), seed, cv
    )


def _measure(problem: Problem, settings: Settings, seed: int, cv: int | str) -> Measurement:
    training = training_set(problem)
    return measure(training, folds(training, cv, seed=seed), settings)


def _verdict(names: list[str], measured: Sequence[Measurement | None], scoring: str) -> str:
    sides = [(name, one.held_out) for name, one in zip(names, measured, strict=True) if one]
    if len(sides) < 2:
        return "Cross-validating both models…"
    (leader, ahead), (other, behind) = sorted(sides, key=lambda side: -side[1].score(scoring))
    high, low = (score_in_words(scoring, found.score(scoring)) for found in (ahead, behind))
    scores = f"{high} against {low} in cross-validated {SCORINGS[scoring].noun}"
    if is_better(ahead, behind, scoring):
        words = f"{leader} is better than {other}: {scores}, a gap larger than the noise."
    elif ahead.score(scoring) - behind.score(scoring) > GULF:
        words = (
            f"{leader} is far ahead of {other}: {scores}. The gap comes from only a few rows, so "
            "other data could close it."
        )
    else:
        words = (
            f"It is too close to call between {leader} and {other}: {scores}, which is within "
            "the noise."
        )
    if ahead.converged and behind.converged:
        return words
    return f"{words} Some folds did not converge, so lower C before you trust it."


def _one_class(name: str, result: Result) -> str:
    code = None if result.provisional else result.problem.task_entry.only_class(result.predicted)
    if code is None:
        return ""
    return f"{name} predicts one class for everything ({result.problem.classes[code]})."


def _disagreement(left: Result, right: Result) -> str:
    if left.provisional or right.provisional:
        return ""
    if left.problem.classes:
        count = int((left.predicted != right.predicted).sum())
        return f"The two models disagree on {count:,} of the {len(left.predicted):,} rows."
    gap = number(float(abs(left.predicted - right.predicted).mean()), 3)
    return f"The two models' predictions differ by {gap} on average."


def _table(
    names: list[str],
    reports: list[Report],
    measured: Sequence[Measurement | None],
    scoring: str,
    missing: str,
) -> Block:
    """`missing` stands for what has not been measured."""
    train, test, cv = (f"{rows}_{scoring}" for rows in ("train", "test", "cv"))
    labels = map(reports[0].label, (train, test, cv, "support_vectors", "seconds"))
    rows = [["Model", *labels, f"Predicting {TIMED_ROWS:,}"]]
    for name, report, found in zip(names, reports, measured, strict=True):
        result = report.result
        at_once = [NOT_YET if result.provisional else report.shown(fact) for fact in (train, test)]
        support = report.shown("support_vectors") if result.has_margin else NOT_MEASURED
        folded, times = missing, [missing] * 2
        if found:
            folded = score_in_words(scoring, report[cv], found.held_out.spread(scoring))
            times = [duration(found.training_seconds), duration(found.prediction_seconds)]
        rows.append([name, *at_once, folded, support, *times])
    return table("The two models compared", rows)


def _facts(reports: list[Report], measured: Sequence[Measurement | None]) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    for side, report, found in zip(("left", "right"), reports, measured, strict=True):
        if report.result.provisional or not found:
            return {}
        key = report.result.problem.task_entry.score_key
        names = f"train_{key}", f"test_{key}", f"cv_{key}", "support_vectors"
        facts |= {f"{side}_{name}": report[name] for name in names}
        facts[f"{side}_prediction_seconds"] = found.prediction_seconds
    return facts
