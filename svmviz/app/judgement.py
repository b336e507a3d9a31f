"""How well the Lab's model does on rows that it has not seen, class by class."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from svmviz.analysis import metrics
from svmviz.app.blocks import Block, box, button, heading, message, slider, stat, table, text
from svmviz.app.data_menu import why_no_split, with_data
from svmviz.app.frame import Frame
from svmviz.app.plots import Pointer, chart
from svmviz.app.readouts import NOT_YET
from svmviz.app.state import State
from svmviz.app.training import when_affordable
from svmviz.data.dataset import Array
from svmviz.errors import UserError
from svmviz.experiment.definition import DataChoice
from svmviz.experiment.formatting import number, percent, task_score
from svmviz.experiment.judgement import (
    CROSS_VALIDATION,
    TRAINING,
    Judgement,
    cross_validate,
    judge,
    needs_folds,
    score_in_words,
)
from svmviz.experiment.result import Result, for_trainer
from svmviz.figures.roc import roc_scene, threshold_near

THRESHOLD_STOPS = tuple(step / 20 for step in range(-50, 51))  # in units of δ
MOST_CLASSES_CROSSED = 12  # beyond this, a confusion matrix is too wide to read


def judged(frame: Frame, result: Result) -> Judgement:
    """Its scores are None until any folds that it needs have been trained."""
    if not needs_folds(result):
        return judge(result)
    problem, settings = result.problem, for_trainer(result.settings, result.settings.trainer)
    ask, seed = when_affordable(frame, result), frame.experiment.data.seed
    if frame.work.is_waiting and ask == frame.work.later:  # the picture has the workers first
        ask = frame.work.known
    try:
        folds = None if result.provisional else ask(cross_validate, problem, settings, seed)
    except UserError:  # too few rows for folds
        return judge(result)
    return judge(result, folds) if folds else Judgement(result, CROSS_VALIDATION, problem.y, None)


def _score(judgement: Judgement, scoring: str) -> str:
    is_known = judgement.scores is not None
    return score_in_words(scoring, judgement.score(scoring)) if is_known else NOT_YET


def leading_scoring(frame: Frame, result: Result) -> str:
    problem = result.problem
    return metrics.resolve_scoring(frame.experiment.view.scoring, problem.y[problem.is_train])


def held_out_stats(frame: Frame, judgement: Judgement) -> list[Block]:
    """The score that leads, if it is not the accuracy; the accuracy; and the way to swap it."""
    result, scoring = judgement.result, leading_scoring(frame, judgement.result)
    task = result.problem.task_entry
    if judgement.kind == TRAINING:
        accuracy = stat(f"Test {task.score_name}", "–", "No rows are held out.")
    elif judgement.kind == CROSS_VALIDATION:
        help = f"Every row trains the model, so this is the {task.score_name} of cross-validation."
        accuracy = stat("Cross-validated", _score(judgement, task.score_key), help)
    else:
        label = f"{judgement.kind.capitalize()} {task.score_name}"
        accuracy = stat(label, task_score(task, result.score(train=False)))
    swappable = box("swappable", accuracy, _split_button(frame.state))
    if scoring == task.score_key:
        return [swappable]
    help = f"Measured {judgement.rows}. Every class counts the same, however few its rows."
    return [stat(metrics.SCORINGS[scoring].label, _score(judgement, scoring), help), swappable]


def _split_button(state: State) -> Block | None:
    if why_no_split(state.experiment.data):
        return None
    share, label, help = 0.0, "Use every row", "Train on all the rows, as a course's answers do."
    if not state.experiment.data.test_size:
        share, label, help = DataChoice.test_size, "Hold some out", "Keep some rows for testing."
    swap = partial(with_data, "test_size", value=share)
    return button("every-row", label, swap, look="small", help=help)


def one_class_warning(result: Result) -> Block | None:
    only = metrics.only_class(result.predicted) if result.problem.classes else None
    if only is None or result.provisional or result.record is not None:
        return None
    problem, settings = result.problem, result.settings
    words = f"This model predicts one class for everything: {problem.classes[only]}."
    if settings.class_weight == "none" and metrics.is_lopsided(problem.y[problem.is_train]):
        balance = partial(State.set, part="settings", class_weight="balanced")
        cure = button("balance", "Balance the classes' weights", balance)
        return box("diagnosis brief", message(words), cure)
    return message(words)


def by_class(judgement: Judgement) -> Block:
    """The confusion matrix, with each class's recall and precision, and the score to beat."""
    problem = judgement.result.problem
    names, counts = problem.classes, judgement.confusion

    def shares(measure: Callable[[Array], Array]) -> list[str]:
        if counts is None:
            return [NOT_YET] * len(names)
        return ["–" if math.isnan(share) else percent(share) for share in measure(counts)]

    recalls, precisions = shares(metrics.recalls), shares(metrics.precisions)
    look, title = "", f"Recall and precision {judgement.rows}"
    rows = [
        ["Class", "Recall", "Precision"],
        *map(list, zip(names, recalls, precisions, strict=True)),
    ]
    if len(names) <= MOST_CLASSES_CROSSED:
        look, title = "confusion", f"Confusion {judgement.rows}"
        rows = [["True ╲ predicted", *names, "Recall"]]
        for place, name in enumerate(names):
            cells = [NOT_YET] * len(names) if counts is None else map("{:,}".format, counts[place])
            rows.append([name, *cells, recalls[place]])
        rows.append(["Precision", *precisions, ""])
    trained_on = problem.y[problem.is_train]
    guess = (
        f"Always guessing {names[metrics.largest_class(trained_on)]}, the largest class, "
        f"scores {percent(judgement.baseline)}."
    )
    return box("readout", heading(title), table(title, rows, look), text(guess, "caption"))


def errors_readout(judgement: Judgement) -> Block:
    """A regression's errors in the label's own units, beside those of guessing the mean."""
    problem, scores = judgement.result.problem, judgement.scores
    guesses = {
        "This model": None if scores is None else scores[:, 0],
        "Always the mean": problem.y[problem.is_train].mean(),
    }
    rows = [["", "Mean error", "Root mean square"]]
    for name, predicted in guesses.items():
        if predicted is None:
            rows.append([name, NOT_YET, NOT_YET])
        else:
            errors = np.abs(predicted - judgement.y)
            rows.append([name, number(errors.mean(), 3), number(np.sqrt(np.mean(errors**2)), 3)])
    title = f"Errors in {problem.label_name} {judgement.rows}"
    return box("readout", heading(title), table(title, rows))


def roc_readout(frame: Frame, judgement: Judgement) -> Block | None:
    """The class on show against the rest, with a threshold to drag."""
    result, threshold = judgement.result, frame.experiment.view.threshold
    if judgement.scores is None:
        return box("readout", heading(f"ROC curve {judgement.rows}"), text(NOT_YET))
    is_positive, f = judgement.y == result.positive, judgement.scores[:, result.column]
    if not (curve := metrics.roc(is_positive, np.maximum(f, np.finfo("f4").min))):
        return None
    name, says_yes = result.problem.classes[result.positive], f > threshold

    def drag(state: State, pointer: Pointer) -> State:
        return _with_threshold(state, threshold_near(curve, pointer.x, pointer.y))

    stops = [stop * result.settings.delta for stop in THRESHOLD_STOPS]
    outcome = (
        f"Saying {name} where f > {number(threshold, 3)} finds {(says_yes & is_positive).sum():,} "
        f"of its {is_positive.sum():,} rows, with {(says_yes & ~is_positive).sum():,} false alarms."
    )
    scene = roc_scene(curve, threshold, name)
    return box(
        "readout",
        heading(f"ROC curve {judgement.rows}: area {curve.area:.3f}"),
        chart(frame, "roc", "ROC curve", scene, look="roc", on_pointer=drag),
        slider(
            "threshold",
            "Threshold",
            number(threshold, 3),
            stops,
            int(np.abs(np.subtract(stops, threshold)).argmin()),
            _with_threshold,
            typed=_with_typed_threshold,
            help=outcome,
        ),
    )


def _with_threshold(state: State, threshold: float) -> State:
    return state.set("view", threshold=threshold)


def _with_typed_threshold(state: State, words: str) -> State:
    try:
        threshold = float(words.replace("−", "-").replace(",", ".") or 0)
    except ValueError:
        threshold = math.nan
    if not math.isfinite(threshold):
        raise UserError(f"The threshold must be a number, not {words[:40]!r}.")
    return _with_threshold(state, threshold)
