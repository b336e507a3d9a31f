"""Descent in the Lab: its replay and curves, its update rule, and why it falls short."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmviz.app.blocks import (
    Block,
    Handler,
    as_before,
    box,
    button,
    heading,
    message,
    nested,
    player,
    text,
)
from svmviz.app.controls import lab_control
from svmviz.app.frame import Frame
from svmviz.app.layout import Blocks, lagging
from svmviz.app.plots import Pointer, chart
from svmviz.app.state import State
from svmviz.errors import UserError
from svmviz.experiment.formatting import number, setting_text, share_above
from svmviz.experiment.problem import Problem
from svmviz.experiment.report import Report
from svmviz.experiment.result import Result, excess
from svmviz.figures.history import history_scenes
from svmviz.model.fitted import Run
from svmviz.model.inputs import check_descent_size, check_settings
from svmviz.model.multiclass import scheme_for
from svmviz.model.settings import Settings
from svmviz.model.shortfall import Shortfall, Steps, find_shortfall, is_short, trouble


def obstacle(frame: Frame) -> str | None:
    """Why descent cannot run beside the optimum, if it cannot."""
    settings, problem = frame.experiment.settings, frame.problem()
    try:
        check_settings(problem.posed(settings.changed(trainer="descent")))
        check_descent_size(
            scheme_for(settings.multiclass, len(problem.classes)), problem.train_rows
        )
    except UserError as error:
        return str(error)
    return None


def tab(frame: Frame, report: Report) -> Blocks:
    """Which trainer is in front, the verdict, the curves and the update rule."""
    if words := obstacle(frame):
        return [message(words, "hint")]
    result = report.result
    history = lagging(frame, "history", partial(curves, frame, result))
    contents = [
        box("in-front", text("In front"), lab_control(frame, "trainer", menu=False)),
        lagging(frame, "verdict", partial(progress_note, frame, result)),
        history or as_before("history", dimmed=True),  # while descent trains, so that nothing jumps
        lagging(frame, "update-rule", partial(update_rule, result)),
    ]
    return [block and nested(block, _staying_open) for block in contents]


def _staying_open(handle: Handler) -> Handler:
    """The tab may be open only because descent is in front, and must outlast that."""
    return lambda state, value: handle(state, value).set("view", panel="descent")


def replayed(frame: Frame, result: Result) -> Result:
    """`result` at the moment that the replay stands at."""
    record = result.at_step(frame.experiment.view.replay).record
    return result if record is None else result.at(record)


def _at_record(run: Run, state: State, record: int) -> State:
    """Moving the replay brings descent to the front."""
    step = int(run.steps[record]) if record < len(run.steps) - 1 else None
    return state.set("settings", trainer="descent").set("view", replay=step)


def replay_controls(result: Result) -> Block:
    run = result.descent.model.run if result.descent else None
    if not run:
        return player("replay", "Descent is running…", 0, 0, lambda state, _: state)
    record = len(run.steps) - 1 if result.record is None else result.record
    label = f"Step {run.steps[record]:,} of {run.steps[-1]:,}"
    return player(
        "replay", label, len(run.steps), record, lambda state, at: _at_record(run, state, at)
    )


def curves(frame: Frame, result: Result) -> Block | None:
    run = result.descent.model.run if result.descent else None
    if not run:
        return None

    def scrub(state: State, pointer: Pointer) -> State:
        return _at_record(run, state, int(np.abs(run.steps - pointer.x).argmin()))

    objective, accuracy = history_scenes(result)
    return box(
        "history",
        chart(frame, "objective", "Objective by step", objective, look="spark", on_pointer=scrub),
        chart(
            frame,
            "accuracy",
            f"{accuracy.y.title} by step",
            accuracy,
            look="spark",
            on_pointer=scrub,
        ),
    )


def progress_note(frame: Frame, result: Result) -> Block:
    """How far descent is from the optimum. If it is in front and short, why, with the cure."""
    descent, optimum = result.descent, result.optimum
    if result.provisional or not (descent and optimum):
        return _note("Training…", "verdict")
    ending, best = descent.model, optimum.model
    failure = trouble(ending)
    if not best.converged:
        words = (
            "The exact trainer did not converge, so there is no optimum to hold descent against."
        )
        return _note(failure or words, "verdict")
    outcome = f"ends {_above(excess(ending, best))} the optimum's J"
    if not result.is_descent:
        where = ", the pale line," if _has_pale_line(result.problem) else ""
        outcome = "fails" if failure else outcome.replace("the optimum's J", "its J")
        return _note(f"This is the optimum. Descent{where} {outcome}.", "verdict")
    if failure or is_short(ending.objective, best.objective):
        found = frame.work.later(_shortfall, result.problem, result.settings, best.objective)
        if not found:
            return _note(failure or f"Descent {outcome}. Finding out why…", "warning")
        words = failure or f"Descent {outcome}: its steps are {found.steps_are}."
        changes: dict[str, Any] = found.changes(result.settings)
        cure = partial(State.set, part="settings", **changes)
        return _note(words, "warning", button("cure", _cure_in_words(changes), cure))
    if is_short(result.model.objective, best.objective):
        words = (
            f"At step {result.step:,}, J is {_above(excess(result.model, best))} the "
            "optimum's: the steps so far are too few."
        )
        finish = partial(State.set, part="view", replay=None)
        return _note(words, "verdict", button("cure", "Go to the last step", finish))
    return _note(f"This is descent. It {outcome}.", "verdict")


def _has_pale_line(problem: Problem) -> bool:
    return problem.is_plane if problem.classes else problem.is_curve


def _note(words: str, look: str, action: Block | None = None) -> Block:
    return box("diagnosis brief", message(words, look), action)


def _above(share: float) -> str:
    if share < 0.001:
        return "within 0.1% of"
    shown = share_above(share)  # as in the headline
    return f"at {shown.removeprefix('×')} times" if "×" in shown else f"{shown} above"


def _shortfall(problem: Problem, settings: Settings, optimum: float) -> Shortfall:
    Z, y = problem.Z[problem.is_train], problem.y[problem.is_train]
    found = find_shortfall(Z, y, settings, optimum, problem.training_weights)
    # A run that the page saw time out may have finished this time.
    return found or Shortfall(Steps.TOO_FEW, 0.0, replace(settings, trainer="exact"), 0.0)


def _cure_in_words(changes: dict[str, Any]) -> str:
    if "trainer" in changes:
        return "None of the runs tried got there: show the optimum"
    phrases = {"schedule": "{}", "learning_rate": "a rate of {}", "steps": "{} steps"}
    return "Use " + " and ".join(
        phrases[name].format(value if isinstance(value, str) else setting_text(value))
        for name, value in changes.items()
    )


def update_rule(result: Result) -> Block | None:
    """The step that the replay stands at, or else the first, with the numbers really used."""
    run = result.descent.model.run if result.descent else None
    if not run or len(run.steps) < 2 or result.provisional:
        return None
    settings, schedule, record = result.settings, run.schedule, result.record or 1
    step = int(run.steps[record])
    rate, intercept_rate = (number(rate, 3) for rate in schedule.rates_at(step))
    rows, violated = run.batch(record)
    C = setting_text(settings.C)
    phi = "x" if settings.kernel_entry.is_linear else "φ(x)"
    y, v = settings.loss_entry.side_name, settings.loss_entry.slope_in_words
    lines = [
        f"w ← w − η (λ′ w − C mean(v {y} {phi}))",
        f"  = w − {rate} ({number(schedule.lam, 3)} w − {C} mean(v {y} {phi}))",
        f"b ← b + {intercept_rate} × {C} mean(v {y})",
    ]
    about = [f"v = {v}, over a batch of {len(rows):,} rows."]
    if result.has_margin:
        count = np.count_nonzero(result.violated(rows, violated))
        about = [f"v = {v}: {count:,} of the batch's {len(rows):,} rows."]
    about.append("λ′ = λ / m." if settings.reduction == "sum" else "λ′ = λ.")
    if schedule.momentum:
        about.append(
            f"Decay fits the rate of {setting_text(settings.learning_rate)} to this problem: η "
            f"falls from {number(schedule.rates[0], 3)} to 0, with momentum {schedule.momentum:g}."
        )
    title = heading(f"Step {step:,} of descent")
    return box(
        "readout", title, text("\n".join(lines), "formula"), text(" ".join(about), "caption")
    )
