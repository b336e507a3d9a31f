"""How well the Lab's model does on rows that it has not seen, class by class."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from svmviz.analysis import metrics
from svmviz.app.blocks import Block, box, button, details, heading, message, slider, table, text
from svmviz.app.controls import folds_control
from svmviz.app.data_menu import why_no_split, with_split_swapped
from svmviz.app.frame import Frame
from svmviz.app.layout import lagging
from svmviz.app.plots import Pointer, chart
from svmviz.app.state import State
from svmviz.app.training import when_affordable
from svmviz.data.dataset import Array
from svmviz.data.names import counted
from svmviz.errors import UserError
from svmviz.experiment.formatting import number, percent, setting_text
from svmviz.experiment.judgement import (
    CROSS_VALIDATION,
    Judgement,
    cross_validate,
    judge,
    needs_folds,
    why_no_folds,
)
from svmviz.experiment.report import NOT_YET, Report
from svmviz.experiment.result import Result, for_trainer
from svmviz.experiment.worked_example import held_out_share
from svmviz.figures.roc import roc_scene, threshold_near
from svmviz.model.spec import AUTO

THRESHOLD_STOPS = tuple(step / 20 for step in range(-50, 51))  # in units of δ
MOST_CLASSES_IN_ONE_TABLE = 3  # beyond this, the precisions would push the matrix out of view
MOST_CLASSES_CROSSED = 12  # beyond this, a confusion matrix is too wide to read


def judged(frame: Frame, result: Result) -> Judgement:
    """Its scores are None until any folds that it needs have been trained."""
    if not needs_folds(result):
        return judge(result)
    problem, settings = result.problem, for_trainer(result.settings, result.settings.trainer)
    ask, seed = when_affordable(frame, result), frame.experiment.data.seed
    if (cv := frame.experiment.view.cv) != AUTO:  # which may be far more than five fits
        ask = frame.work.later
    if frame.work.is_waiting and ask == frame.work.later:  # the picture has the workers first
        ask = frame.work.known
    try:
        folds = None if result.provisional else ask(cross_validate, problem, settings, seed, cv)
    except UserError:  # too few rows for folds, or too many
        return judge(result)
    return judge(result, folds) if folds else Judgement(result, CROSS_VALIDATION, problem.y, None)


def folds_choice(frame: Frame, result: Result) -> list[Block | None]:
    """Where the score is cross-validated."""
    if not needs_folds(result):
        return []
    reason = why_no_folds(result.problem, frame.experiment.view.cv)
    return [folds_control(frame), message(reason, "hint") if reason else None]


def split_button(state: State) -> Block | None:
    if why_no_split(state.experiment.data):
        return None
    label, help = "Hold some out", "Keep some rows for testing."
    if held_out_share(state.experiment.data):
        label, help = "Use every row", "Train on all the rows, as a course's answers do."
    return button("every-row", label, with_split_swapped, help=help)


def by_class(frame: Frame, report: Report) -> Block:
    """The confusion matrix, with each class's recall and precision, and the score to beat."""
    judgement, problem = report.judgement, report.result.problem
    names, counts = problem.classes, judgement.confusion

    def shares(measure: Callable[[Array], Array]) -> list[str]:
        if counts is None:
            return [NOT_YET] * len(names)
        return ["–" if math.isnan(share) else percent(share) for share in measure(counts)]

    recalls, precisions = shares(metrics.recalls), shares(metrics.precisions)
    parts: list[Block] = []
    if len(names) <= MOST_CLASSES_CROSSED:
        rows, look = [["True ╲ predicted", *names]], "confusion crowded"
        for place, name in enumerate(names):
            cells = [NOT_YET] * len(names) if counts is None else map("{:,}".format, counts[place])
            rows.append([name, *cells])
        if len(names) <= MOST_CLASSES_IN_ONE_TABLE:
            rows = [[*row, recall] for row, recall in zip(rows, ["Recall", *recalls], strict=True)]
            rows, look = [*rows, ["Precision", *precisions, ""]], "confusion"
        parts += _titled(f"Confusion {judgement.rows}", rows, look)
    if len(names) > MOST_CLASSES_IN_ONE_TABLE:
        each = map(list, zip(names, recalls, precisions, strict=True))
        title = f"Recall and precision {judgement.rows}"
        by_row = table(title, [["Class", "Recall", "Precision"], *each], "crowded short")
        # Under a matrix it is folded, or it would push the ROC curve off the screen.
        parts += [details(title, by_row)] if parts else [heading(title), by_row]
    guess = f"Always guessing {problem.baseline.words} scores {report.shown('baseline_accuracy')}."
    return box("readout", *parts, text(guess, "caption"))


def _titled(title: str, rows: list[list[str]], look: str = "") -> list[Block]:
    return [heading(title), table(title, rows, look)]


def errors_readout(frame: Frame, report: Report) -> Block:
    """A regression's errors in the label's own units, beside those of guessing the mean."""
    judgement, problem, scores = report.judgement, report.result.problem, report.judgement.scores
    guesses = {
        "This model": None if scores is None else scores[:, 0],
        f"Always {problem.baseline.words}": problem.baseline.answer,
    }
    rows = [["", "Mean absolute", "Root mean square"]]
    for name, predicted in guesses.items():
        if predicted is None:
            rows.append([name, NOT_YET, NOT_YET])
        else:
            errors = np.abs(predicted - judgement.y)
            rows.append([name, number(errors.mean(), 3), number(np.sqrt(np.mean(errors**2)), 3)])
    return box("readout", *_titled(f"Errors in {problem.label_name} {judgement.rows}", rows))


def lagging_roc(frame: Frame, report: Report) -> Block | None:
    return lagging(frame, "roc-readout", partial(roc_readout, frame, report))


def roc_readout(frame: Frame, report: Report) -> Block | None:
    """The class on show against the rest, with a threshold to drag."""
    judgement, result, threshold = report.judgement, report.result, frame.experiment.view.threshold
    if judgement.scores is None:
        return box("readout", heading(f"ROC curve {judgement.rows}"), text(NOT_YET))
    positive = result.model.classes[1 if result.is_binary else result.column]
    is_positive, f = judgement.y == positive, judgement.scores[:, result.column]
    if not (curve := metrics.roc(is_positive, np.maximum(f, np.finfo("f4").min))):
        return None
    name, says_yes = result.problem.classes[positive], f > threshold

    def drag(state: State, pointer: Pointer) -> State:
        return _with_threshold(state, threshold_near(curve, pointer.x, pointer.y))

    stops = [stop * result.settings.delta for stop in THRESHOLD_STOPS]
    hits, alarms = int((says_yes & is_positive).sum()), int((says_yes & ~is_positive).sum())
    outcome = (
        f"Saying {name} where f > {setting_text(threshold)} finds {hits:,} "
        f"of its {is_positive.sum():,} rows, with {counted(alarms, 'false alarm')}."
    )
    scene = roc_scene(curve, threshold, name)
    whose = "" if result.is_binary else f" of {name} against the rest,"
    return box(
        "readout",
        heading(f"ROC curve{whose} {judgement.rows}: area {curve.area:.3f}"),
        chart(frame, "roc", "ROC curve", scene, look="roc", on_pointer=drag),
        slider(
            "threshold",
            "Threshold",
            setting_text(threshold),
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
