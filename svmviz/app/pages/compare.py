"""Two models on the same rows, side by side."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from svmviz.analysis.comparison import TIMED_ROWS, Measurement, measure, verdict
from svmviz.analysis.validation import folds
from svmviz.app.blocks import Block, box, button, details, heading, message, table, text
from svmviz.app.controls import control, focus_control, kernel_sliders, rarer_controls
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel, built
from svmviz.app.plots import picture
from svmviz.app.readouts import NOT_YET, warning
from svmviz.app.state import State
from svmviz.app.training import result_for
from svmviz.errors import UserError
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.experiment.words import duration, percent
from svmviz.figures.comparison import compared_scene
from svmviz.model.settings import KERNELS, Settings
from svmviz.model.spec import specs

SIDES = ("rival", "settings")  # the right-hand model is the Lab's


def page(frame: Frame) -> Block:
    controls = box("sides", *(_controls(frame, part) for part in SIDES))
    return box("comparison", controls, *built(partial(panel, frame)).main)


def _controls(frame: Frame, part: str) -> Block:
    settings = frame.settings(part)
    shown = ("kernel", "C", "sigma", *kernel_sliders(settings))
    other = getattr(frame.experiment, SIDES[1 - SIDES.index(part)])
    copy = partial(
        State.set, part=part, **vars(other) | {"trainer": getattr(frame.experiment, part).trainer}
    )
    return box(
        "controls across",
        *(control(frame, name, part) for name in shown),
        details(
            "More settings",
            *(control(frame, name, part) for name in ("lam", "delta")),
            *rarer_controls(frame, part),
            button(f"{part}-copy", "Copy the other side's settings", copy),
            focus_control(frame) if part == "settings" else None,
        ),
    )


def panel(frame: Frame) -> Panel:
    both = [frame.settings(part) for part in SIDES]
    results = [
        result_for(frame, settings, part) for settings, part in zip(both, SIDES, strict=True)
    ]
    names = _names(*both)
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
                partial(compared_scene, result, other),
                look="half",
                group="compare" if result.problem.is_plane else "",
            ),
            warning(result),
        )
        for part, name, result, other in zip(SIDES, names, results, results[::-1], strict=True)
    ]
    try:
        measured = [_measured(frame, settings) for settings in both]
        sentence = _verdict(names, measured)
    except UserError as error:
        measured, sentence = [None, None], str(error)
    findings = box(
        "findings",
        box("readout", message(sentence, "verdict"), text(_disagreement(*results), "caption")),
        _table(names, results, measured),
    )
    return Panel([box("sides", *plots), findings], facts=_facts(results, measured))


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
        parts = [_setting_in_words(name, getattr(settings, name)) for name in differing]
        return KERNELS[settings.kernel] + (f" ({', '.join(parts)})" if parts else "")

    names = [name_of(left), name_of(right)]
    return names if names[0] != names[1] else [f"{names[0]} (left)", f"{names[1]} (right)"]


def _setting_in_words(name: str, value: Any) -> str:
    spec = specs(Settings)[name]
    if spec.choices:
        return f"{spec.choices[value]} {spec.label}".lower()
    return f"{spec.label} = {'all' if value is None else format(value, ',.10g')}"


def _measured(frame: Frame, settings: Settings) -> Measurement | None:
    problem = frame.problem(settings)
    return frame.work.later(_measure, problem, settings, frame.experiment.data.seed)


def _measure(problem: Problem, settings: Settings, seed: int) -> Measurement:
    X, y = problem.training
    return measure(settings, X, y, folds(y, seed=seed), problem.scaler.method)


def _verdict(names: list[str], measured: Sequence[Measurement | None]) -> str:
    left, right = measured
    if not (left and right):
        return "Cross-validating both models…"
    return verdict(names[0], left, names[1], right)


def _disagreement(left: Result, right: Result) -> str:
    if left.provisional or right.provisional:
        return ""
    count = int((left.predicted != right.predicted).sum())
    return f"The two models disagree on {count:,} of the {len(left.predicted):,} rows."


def _table(
    names: list[str], results: list[Result], measured: Sequence[Measurement | None]
) -> Block:
    held_out = results[0].problem.held_out.capitalize()
    headings = ["Model", "Train", held_out, "Cross-validated", "Support vectors", "Training"]
    rows = [[*headings, f"Predicting {TIMED_ROWS:,}"]]
    for name, result, found in zip(names, results, measured, strict=True):
        at_once = [percent(result.accuracy(train=True)), percent(result.accuracy(train=False))]
        support = f"{len(result.model.support):,}" if result.has_margin else "–"
        if result.provisional:
            at_once, support = [NOT_YET] * 2, NOT_YET
        folded = f"{found.accuracy:.1%} ± {found.spread:.1%}" if found else NOT_YET
        times = [NOT_YET] * 2
        if found:
            times = [duration(found.training_seconds), duration(found.prediction_seconds)]
        rows.append([name, *at_once, folded, support, *times])
    return table("The two models compared", rows)


def _facts(results: list[Result], measured: Sequence[Measurement | None]) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    for side, result, found in zip(("left", "right"), results, measured, strict=True):
        if result.provisional or not found:
            return {}
        facts |= {
            f"{side}_train_accuracy": result.accuracy(train=True),
            f"{side}_test_accuracy": result.accuracy(train=False),
            f"{side}_cv_accuracy": found.accuracy,
            f"{side}_support_vectors": found.support_vectors,
            f"{side}_prediction_seconds": found.prediction_seconds,
        }
    return facts | {"disagreements": int((results[0].predicted != results[1].predicted).sum())}
