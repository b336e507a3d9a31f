"""Curves of a descent: the objective and the accuracies, step by step."""

import numpy as np

from svmviz.experiment.result import Result
from svmviz.figures.scene import Axis, Curve, Rule, Scene


def history_scenes(result: Result) -> tuple[Scene, Scene]:
    run, accuracy = result.fit.model.run, result.fit.accuracy_path
    assert run
    assert accuracy is not None
    steps = run.steps
    across = Axis("Step", (0, max(int(steps[-1]), 1)))
    now = Rule("Now", steps[-1 if result.record is None else result.record])
    best = np.full(2, result.fit.optimum.objective)
    objective = [
        Curve("J", steps, run.objectives),
        Curve("Optimum", steps[[0, -1]], best, "accent", "dash"),
    ]
    up = Axis("J", (min(best[0], run.objectives.min()) / 1.2, run.objectives.max() * 1.2), log=True)
    accuracies = [Curve("Train", steps, accuracy[:, 0])]
    if not np.isnan(accuracy[0, 1]):
        name = result.problem.held_out.capitalize()
        accuracies.append(Curve(name, steps, accuracy[:, 1], "accent", "dot"))
    return (
        Scene("The objective during descent.", across, up, [*objective, now]),
        Scene(
            "Accuracy during descent.", across, Axis("Accuracy", percent=True), [*accuracies, now]
        ),
    )
