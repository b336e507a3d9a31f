"""Descent in the Lab: its replay, and the curves that are tied to it."""

import numpy as np

from svmviz.app.blocks import Block, box, player
from svmviz.app.frame import Frame
from svmviz.app.plots import Pointer, chart
from svmviz.app.state import State
from svmviz.experiment.result import Result
from svmviz.figures.history import history_scenes
from svmviz.model.fitted import Run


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
        chart(frame, "accuracy", "Accuracy by step", accuracy, look="spark", on_pointer=scrub),
    )
