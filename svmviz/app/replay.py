"""Replaying a descent, tied to its curves."""

import numpy as np

from svmviz.app.live.blocks import Block, box, player
from svmviz.app.plots import Pointer, chart
from svmviz.app.visit import Visit
from svmviz.experiment.result import Result
from svmviz.figures.history import history_scenes


def replayed(visit: Visit, result: Result) -> Result:
    """`result` at the moment that the replay stands at."""
    record, run = visit.state.get("record"), result.fit.model.run
    return (
        result if record is None or not run or record >= len(run.steps) - 1 else result.at(record)
    )


def replay_controls(visit: Visit, result: Result) -> Block:
    run = result.fit.model.run
    if not run:
        return player("replay", "Only descent has steps to replay", 0, 0, lambda _: None)
    record = len(run.steps) - 1 if result.record is None else result.record
    label = f"Step {run.steps[record]:,} of {run.steps[-1]:,}"
    return player("replay", label, len(run.steps), record, lambda at: visit.state.update(record=at))


def history(visit: Visit, result: Result) -> Block | None:
    run = result.fit.model.run
    if not run:
        return None

    def scrub(pointer: Pointer) -> None:
        visit.state["record"] = int(np.abs(run.steps - pointer.x).argmin())

    objective, accuracy = history_scenes(result)
    return box(
        "history",
        chart(visit, "objective", "Objective by step", objective, look="spark", on_pointer=scrub),
        chart(visit, "accuracy", "Accuracy by step", accuracy, look="spark", on_pointer=scrub),
    )
