"""What was understood and what was found, as facts for JSON and as lines for people."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from unicodedata import east_asian_width

import numpy as np

from svmviz.analysis import metrics
from svmviz.analysis.validation import HeldOut
from svmviz.cli.console import say
from svmviz.experiment.definition import SOURCES, DataChoice
from svmviz.experiment.formatting import number, percent, settings_in_words, task_score
from svmviz.experiment.judgement import (
    CROSS_VALIDATION,
    Judgement,
    judge,
    rows_in_words,
    score_in_words,
)
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.experiment.source import account, brings_held_out, chosen_rows, whole_table
from svmviz.export.script import sklearn_call
from svmviz.model.fitted import heaviest_weights
from svmviz.model.settings import Settings
from svmviz.model.shortfall import trouble

Facts = dict[str, Any]
Lines = Iterator[tuple[str, str]]

MOST_LISTED = 12
HEAVIEST_SHOWN = 15  # for two classes; a third as many for each of several
LONGEST_NAME = 20  # of a class in the confusion matrix
SCALINGS = {
    "none": "none",
    "standard": "standardised",
    "minmax": "to [−1, 1]",
    "unit": "to [0, 1]",
}


def data_facts(data: DataChoice, problem: Problem) -> Facts:
    reading = getattr(chosen_rows(data)[0], "reading", None)
    aside = whole_table(data).reading.set_aside if reading and data.file else {}
    notes = [sentence for sentence in account(data) if not sentence.startswith("Set aside")]
    return {
        "data": data.file.name if reading and data.file else SOURCES[data.source],
        "task": problem.task,
        "rows": problem.train_rows if brings_held_out(data) else len(problem.y),
        "label": problem.label_name if problem.task_entry.has_labels else None,
        "classes": problem.classes,
        "features": problem.feature_names,
        "categories": [problem.feature_names[index] for index in problem.recipe.categorical],
        "set_aside": {reading.columns[at]: why for at, why in aside.items()} if reading else {},
        "dropped_rows": reading.dropped if reading else 0,
        "dropped_reason": reading.dropped_reason if reading else "",
        "notes": notes,
        "edits": len(data.edits),
        "train_rows": problem.train_rows,
        "test_rows": len(problem.y) - problem.train_rows,
        "held_out": problem.held_out,
        "scaling": problem.scaler.method,
    }


def model_facts(result: Result, folds: HeldOut | None = None) -> Facts:
    """Of the model in front. `folds` stand in for held-out rows where there are none."""
    model, warning = result.model, trouble(result.fit.model)
    task = result.problem.task_entry
    has_street = task.has_classes and result.has_margin and result.is_binary
    facts: Facts = {
        "settings": _in_effect(result.settings),
        "step": result.step,
        f"train_{task.score_key}": result.score(train=True),
        **(_class_facts if task.has_classes else _facts_without_classes)(judge(result, folds)),
        "objective": float(model.objective),
        "optimal_objective": float((result.optimum or result.fit).model.objective),
        "support_vectors": len(model.support),
        "margin_width": result.margin_width if has_street else None,
        "weights": None,
        "weight_names": None,
        "intercepts": model.intercepts.tolist(),
        "heaviest": _heaviest(result),
        "converged": warning is None,
        "warning": warning,
        "seconds": result.fit.seconds,
    }
    if result.hyperplanes:
        facts["weights"], facts["intercepts"] = (part.tolist() for part in result.hyperplanes)
        facts["weight_names"] = result.problem.encoded_names
    return facts


def _in_effect(settings: Settings) -> Facts:
    return {name: value for name, value in vars(settings).items() if not settings.why_unused(name)}


def _class_facts(judgement: Judgement) -> Facts:
    """The scores, and the confusion on the fairest rows there are."""
    result, problem, counts = judgement.result, judgement.result.problem, judgement.confusion
    assert counts is not None
    facts = {}
    for scoring in metrics.scorings_for(problem.y):
        for rows, kind in (("test", problem.held_out), ("cv", CROSS_VALIDATION)):
            is_measured = judgement.kind == kind
            facts[f"{rows}_{scoring}"] = judgement.score(scoring) if is_measured else math.nan
    only = metrics.only_class(result.predicted)
    return facts | {
        "judged_on": judgement.kind,
        "baseline_accuracy": judgement.baseline,
        "confusion": counts.tolist(),
        "recall": metrics.recalls(counts).tolist(),
        "precision": metrics.precisions(counts).tolist(),
        "only_class": None if only is None else problem.classes[only],
    }


def _facts_without_classes(judgement: Judgement) -> Facts:
    result, folds = judgement.result, judgement.folds
    problem, task = result.problem, result.problem.task_entry
    facts: Facts = {f"test_{task.score_key}": result.score(train=False)}
    if not task.predicts_numbers:
        return facts | {
            "outlier_rows": problem.row_numbers[(result.predicted < 0) & problem.is_train].tolist(),
            "pieces": result.pieces.count if result.pieces else None,
        }
    errors = (result.predicted - problem.y)[~problem.is_train]
    return facts | {
        "cv_r2": folds.score(task.score_key) if folds else None,
        "test_rmse": float(np.sqrt(np.mean(errors**2))) if len(errors) else None,
        "tube": result.model.tube,
    }


def _positive_classes(result: Result) -> list[str]:
    """The class for which each score is positive."""
    codes = result.model.classes[1:] if result.is_binary else result.model.classes
    return [result.problem.classes[code] for code in codes]


def _heaviest(result: Result) -> list[dict[str, float]] | None:
    names, count = result.problem.encoded_names, HEAVIEST_SHOWN // (1 if result.is_binary else 3)
    columns = range(len(result.model.intercepts))
    found = [dict(heaviest_weights(result.model, names, column, count)) for column in columns]
    return found if any(found) else None


def show(lines: Iterable[tuple[str, str]]) -> None:
    for name, value in lines:
        say(f"{name:<21}{value}".rstrip())


def data_lines(facts: Facts) -> Lines:
    yield "Data", f"{facts['data']}, {facts['rows']:,} rows"
    if facts["classes"]:
        yield "Label", f"{facts['label']}: {_listed(facts['classes'])}"
    else:
        yield "Task", facts["task"]
        if facts["label"]:
            yield "Label", f"{facts['label']}, standardised for training"
    yield "Features", _listed(facts["features"])
    if facts["categories"]:
        yield "One-hot encoded", _listed(facts["categories"])
    if facts["set_aside"]:
        yield "Set aside", _listed([f"{name} ({why})" for name, why in facts["set_aside"].items()])
    yield from (("Note", note) for note in facts["notes"])
    if facts["edits"]:
        yield "Edits", f"{facts['edits']} points drawn, moved or erased"
    yield "Split", f"{facts['train_rows']:,} train, {facts['test_rows']:,} {facts['held_out']}"
    yield "Scaling", SCALINGS[facts["scaling"]]


def model_lines(result: Result, facts: Facts) -> Lines:
    yield "Model", settings_in_words(result.settings)
    if result.record is not None:
        yield "Replay", f"step {result.step:,} of {result.settings.steps:,}"
    has_classes = result.problem.task_entry.has_classes
    yield from (_score_lines if has_classes else _lines_without_classes)(result, facts)
    excess = number(round(100 * (result.excess or 0), 2))
    above = f", {excess}% above the optimum" if result.is_descent else ""
    yield "Objective J", f"{facts['objective']:.7g}{above}"
    if result.has_margin:
        where = " on or inside their margin" if has_classes else " outside the tube"
        yield "Support vectors", f"{facts['support_vectors']:,}{where * result.is_descent}"
    yield from _weight_lines(result, facts)
    for place, line in enumerate(sklearn_call(result).splitlines()):
        yield "In scikit-learn" * (place == 0), line
    if has_classes:
        yield "", ""
        yield from ((line, "") for line in _confusion_table(facts))


def _lines_without_classes(result: Result, facts: Facts) -> Lines:
    task, held_out = result.problem.task_entry, facts["held_out"].capitalize()
    for rows, name in (("train", "Train"), ("test", held_out), ("cv", "Cross-validated")):
        if (score := facts.get(f"{rows}_{task.score_key}")) is not None:
            yield f"{name} {task.score_name}", task_score(task, score)
    if facts.get("test_rmse") is not None:
        yield f"{held_out} error", f"{number(facts['test_rmse'])} (root mean square)"
    if task.predicts_numbers:
        yield "Tube", f"±{number(facts['tube'])} in the label's units"
    if facts.get("outlier_rows"):
        yield "Outlying rows", _listed(list(map(str, facts["outlier_rows"])))
    if facts.get("pieces") is not None:
        yield "Pieces", f"{facts['pieces']:,}"


def _score_lines(result: Result, facts: Facts) -> Lines:
    yield "Train accuracy", _accuracy(facts["train_accuracy"], facts["train_rows"])
    problem, judged_on = result.problem, facts["judged_on"]
    y = problem.y[problem.is_train]
    lines, prefix = [], "cv" if judged_on == CROSS_VALIDATION else "test"
    if judged_on == CROSS_VALIDATION:
        lines.append(("Cross-validated", percent(facts["cv_accuracy"])))
    elif facts["test_rows"]:
        name = f"{judged_on.capitalize()} accuracy"
        lines.append((name, _accuracy(facts["test_accuracy"], facts["test_rows"])))
    largest = problem.classes[metrics.largest_class(y)]
    lines.append(
        ("Baseline", f"{percent(facts['baseline_accuracy'])} by always guessing {largest}")
    )
    for scoring in ("balanced_accuracy", "auc"):
        if not math.isnan(score := facts[f"{prefix}_{scoring}"]):
            line = metrics.SCORINGS[scoring].label, f"{score_in_words(scoring, score)} {_on(facts)}"
            leads = scoring == metrics.resolve_scoring("auto", y)
            lines.insert(0 if leads else len(lines), line)
    yield from lines
    counts = np.array(facts["confusion"])
    guessed = np.flatnonzero(counts.sum(axis=0))
    is_lopsided = result.settings.class_weight == "none" and metrics.is_lopsided(y)
    cure = " Try --class-weight balanced." * is_lopsided
    if facts["only_class"] is not None:
        yield (
            "Warning",
            f"This model predicts one class for everything: {facts['only_class']}.{cure}",
        )
    elif len(guessed) == 1 and np.count_nonzero(counts) > 1:
        only = problem.classes[guessed[0]]
        yield "Warning", f"It predicts one class for everything {_on(facts)}: {only}.{cure}"


def _on(facts: Facts) -> str:
    return rows_in_words(facts["judged_on"])


def _confusion_table(facts: Facts) -> list[str]:
    names = [name[:LONGEST_NAME] for name in facts["classes"]]
    recalls, precisions = (
        [percent(None if math.isnan(share) else share) for share in facts[name]]
        for name in ("recall", "precision")
    )
    body = zip(names, facts["confusion"], recalls, precisions, strict=True)
    rows = [["true \\ predicted", *names, "recall", "precision"]]
    rows += [[name, *map(str, counts), *shares] for name, counts, *shares in body]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [f"Confusion {_on(facts)}"]
    for row in rows:
        pads = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [row[0] + pads[0], *map(str.__add__, pads[1:], row[1:])]
        lines.append((" " if len(names) > MOST_LISTED else "  ").join(cells))
    return lines


def _width(text: str) -> int:
    """On a terminal, where a Chinese character takes two places."""
    return len(text) + sum(east_asian_width(char) in "WF" for char in text)


def _weight_lines(result: Result, facts: Facts) -> Lines:
    problem = result.problem
    is_scaled = problem.scaler.method != "none"
    names = _positive_classes(result) or ["the region"]
    for column, name in enumerate(names):
        is_regression = problem.task_entry.predicts_numbers
        positive = f"predicting {problem.label_name}" if is_regression else f"positive for {name}"
        if (
            facts["weights"]
            and len(facts["weight_names"]) <= MOST_LISTED
            and not facts["categories"]
        ):
            w = ", ".join(f"{weight:.5g}" for weight in facts["weights"][column])
            units = ", in the data's units" * is_scaled
            yield "Weights", f"w = ({w}), b = {facts['intercepts'][column]:.5g}; {positive}{units}"
        if facts["heaviest"] and (heaviest := facts["heaviest"][column]):
            weights = ", ".join(f"{part} {weight:+.3g}" for part, weight in heaviest.items())
            title = f"Heaviest {'substrings' if problem.is_text else 'weights'}"
            yield title, f"{weights}; {positive}{', in scaled units' * is_scaled}"


def _accuracy(share: float, rows: int) -> str:
    return f"{percent(share)} ({round(share * rows):,}/{rows:,})"


def _listed(names: Sequence[str]) -> str:
    more = f", … ({len(names):,} in all)" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more
