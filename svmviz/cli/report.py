"""A model's report, laid out for the terminal."""

import math
from unicodedata import east_asian_width

from svmviz.cli.lines import MOST_LISTED, Lines, listed, plain
from svmviz.experiment import hyperplanes
from svmviz.experiment.formatting import number, percent, settings_in_words
from svmviz.experiment.remarks import remark_on
from svmviz.experiment.report import FACTS, Report
from svmviz.export.call import python_call

LONGEST_NAME = 20  # of a class in the confusion matrix


def model_lines(report: Report, scoring: str) -> Lines:
    result = report.result
    yield "Model", settings_in_words(result.settings, len(result.model.classes))
    if result.record is not None:
        yield "Replay", f"step {result.step:,} of {result.settings.steps:,}"
    for name in _quoted(report, scoring):
        yield report.label(name), _value(report, name)
    if "outlier_rows" in report.facts and report["outlier_rows"]:
        yield report.label("outlier_rows"), listed(list(map(str, report["outlier_rows"])))
    yield report.label("objective"), number(report["objective"], 7)
    if report["converged"] and (remark := remark_on(report)):  # else it has gone to stderr
        flags = " ".join(f"--{name.replace('_', '-')} {new}" for name, new in remark.cure.items())
        yield remark.kind.capitalize(), f"{remark.words} Try {flags}." if flags else remark.words
    if call := python_call(result):
        for place, line in enumerate(call.code.splitlines()):
            yield "" if place else f"In {call.library}", line
    for program in range(min(len(report["intercepts"]), MOST_LISTED)):
        yield from _program_lines(report, program)
    if (count := len(report["intercepts"])) > MOST_LISTED:
        yield "", f"… ({count:,} in all, which --json gives)"
    if "confusion" in report.facts:
        yield from plain("", *_confusion_table(report))


def _quoted(report: Report, scoring: str) -> list[str]:
    """The Lab's headline, with the other scores and counts where they belong."""
    task, headline = report.result.problem.task_entry, report.headline(scoring)
    own = [name for name in headline if name in FACTS and name != "margin_width"]
    scores = [*(name for name in headline if name not in FACTS), f"baseline_{task.score_key}"]
    scores += [*map(report.held_out, task.scorings), "test_rmse"]
    scores += [f"cv_{key}" for key in task.scorings]
    names = [*scores, *own, *(["support_vectors"] if report.result.has_margin else [])]
    return [
        name for name in dict.fromkeys(names) if name in report.facts and report[name] is not None
    ]


def _value(report: Report, name: str) -> str:
    problem, note = report.result.problem, report.note(name)
    rows, _, score = name.partition("_")
    if score == "accuracy" and rows in ("train", "test"):
        total = int((problem.is_train == (rows == "train")).sum())
        note = f"{round(report[name] * total):,}/{total:,}"
    if name == "support_vectors" and problem.classes:
        note = listed([f"{label}: {n:,}" for label, n in report["class_support_vectors"].items()])
    return f"{report.shown(name)} ({note})" if note else report.shown(name)


def _program_lines(report: Report, program: int) -> Lines:
    result, problem = report.result, report.result.problem
    if not result.is_binary:
        yield from plain("", report["programs"][program])
    w, b = (
        hyperplanes.spelled_out(report["weights"], program, MOST_LISTED),
        report["intercepts"][program],
    )
    yield (
        "Weights" if w else "Intercept",
        f"{hyperplanes.written(w, b)}; {hyperplanes.meaning(result, program)}",
    )
    if w and any(w):
        yield hyperplanes.equation(result, w, b)
    if "margin_widths" in report.facts and report["margin_widths"]:
        width, units = (
            FACTS["margin_width"].written(report["margin_widths"][program]),
            report.note("margin_widths"),
        )
        yield report.label("margin_widths"), f"{width} ({units})" if units else width
    if report["alphas"] and (alphas := report["alphas"][program]):
        each = (f"row {row}: {number(alpha, 5)}" for row, alpha in alphas.items())
        yield report.label("alphas"), ", ".join(each)
    if report["heaviest"] and (heaviest := report["heaviest"][program]) and not problem.can_draw:
        weights = ", ".join(f"{part} {weight:+.3g}" for part, weight in heaviest.items())
        units = "" if problem.scaler.method == "none" else " (in scaled units)"
        yield f"Heaviest {'substrings' if problem.is_text else 'weights'}", weights + units


def _confusion_table(report: Report) -> list[str]:
    names = [name[:LONGEST_NAME] for name in report.result.problem.classes]
    recalls, precisions = (
        [percent(None if math.isnan(share) else share) for share in report[name]]
        for name in ("recall", "precision")
    )
    body = zip(names, report["confusion"], recalls, precisions, strict=True)
    rows = [["true \\ predicted", *names, "recall", "precision"]]
    rows += [[name, *map(str, counts), *shares] for name, counts, *shares in body]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [f"Confusion {report.judgement.rows}"]
    for row in rows:
        pads = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [row[0] + pads[0], *map(str.__add__, pads[1:], row[1:])]
        lines.append((" " if len(names) > MOST_LISTED else "  ").join(cells))
    return lines


def _width(text: str) -> int:
    """On a terminal, where a Chinese character takes two places."""
    return len(text) + sum(east_asian_width(char) in "WF" for char in text)
