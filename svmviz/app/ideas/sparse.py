"""A few landmarks beside the full Gaussian SVM."""

from dataclasses import replace
from functools import partial
from typing import Any

from svmviz.analysis.comparison import TIMED_ROWS
from svmviz.analysis.sparsity import LANDMARK_COUNTS, Trade, trade
from svmviz.app.controls import number_slider, settings_in_use
from svmviz.app.ideas.parts import suitable
from svmviz.app.live.blocks import Block, box, progress, text
from svmviz.app.plots import chart
from svmviz.app.readouts import warning
from svmviz.app.stage import Panel, picture
from svmviz.app.training import result_for
from svmviz.app.visit import Visit
from svmviz.errors import UserError
from svmviz.experiment.problem import Problem
from svmviz.experiment.words import duration, percent
from svmviz.figures.ideas.sparse import landmarks_scene, trade_scene
from svmviz.model.inputs import MAX_KERNEL_ROWS, MAX_LANDMARKS
from svmviz.model.settings import Settings
from svmviz.model.spec import specs

FEW = 10  # landmarks, until the visitor chooses a number


def panel(visit: Visit) -> Panel:
    problem = suitable(visit, plane=False, pair=False)
    if problem.is_train.all():
        remedy = (
            "Choose other data" if problem.edited.all() else "Raise the test share in Data options"
        )
        raise UserError(f"This picture needs held-out rows. {remedy}.")
    rows, chosen = problem.train_rows, settings_in_use(visit)
    count = min(chosen.n_landmarks or FEW, rows)
    settings = replace(chosen, kernel="landmarks", loss="hinge", n_landmarks=count)
    result = result_for(visit, settings, "sparse")

    def measured(**changes: Any) -> Trade | None:
        tried = replace(settings, **changes)
        key = "trade", problem.key, tried
        return visit.work.later(key, trade, tried, problem.Z, problem.y, problem.is_train)

    now = measured()
    full = measured(kernel="gaussian", n_landmarks=None) if rows <= MAX_KERNEL_ROWS else None
    asked = [measured(n_landmarks=n) for n in sorted({count, *LANDMARK_COUNTS}) if n <= rows]
    curve = [found for found in asked if found]
    scene = trade_scene(curve, full, count, rows, problem.held_out)
    beside = box(
        "stack",
        chart(visit, "trade", "Accuracy against cost", scene, lazy=False),
        progress(len(curve), len(asked)),
        _slider(visit, count, rows),
    )
    draw = partial(landmarks_scene, result)
    model = picture(visit, "idea", "The landmarks", result.problem, result, draw)
    main = [box("sides", model, beside), warning(result)]
    return Panel(main, below=[text(_words(problem, now, full))], facts=_facts(now, full))


def _slider(visit: Visit, count: int, rows: int) -> Block:
    spec = replace(specs(Settings)["n_landmarks"], high=min(rows, MAX_LANDMARKS), optional=False)
    return number_slider("landmarks", spec, count, lambda n: visit.set("settings", n_landmarks=n))


def _words(problem: Problem, now: Trade | None, full: Trade | None) -> str:
    words = (
        "A Gaussian SVM works out one bump for each support vector, and overlapping classes make "
        "many. A linear SVM on a few random landmarks needs only their bumps. "
    )
    if problem.train_rows > MAX_KERNEL_ROWS:
        return (
            words + f"There is no full SVM to compare: it takes at most {MAX_KERNEL_ROWS:,} rows."
        )
    if not (now and full):
        return words + "Measuring both…"
    return words + (
        f"With {now.bumps:,} it gets {percent(now.accuracy)} of the {problem.held_out} rows right "
        f"and predicts {TIMED_ROWS:,} in {duration(now.seconds)}; the full SVM, with "
        f"{full.bumps:,}, gets {percent(full.accuracy)} in {duration(full.seconds)}."
    )


def _facts(now: Trade | None, full: Trade | None) -> dict[str, float]:
    if not (now and full):
        return {}
    return {
        "bumps": now.bumps,
        "test_accuracy": now.accuracy,
        "full_bumps": full.bumps,
        "full_accuracy": full.accuracy,
    }
