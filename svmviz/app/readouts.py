"""A model's report, laid out as blocks."""

import math
from functools import partial

import numpy as np

from svmviz.app.blocks import Block, box, button, code, heading, message, stat, table, text
from svmviz.app.state import State
from svmviz.data.names import listed
from svmviz.experiment import hyperplanes
from svmviz.experiment.formatting import number, setting_text
from svmviz.experiment.remarks import Remark, remark_on
from svmviz.experiment.report import NOT_YET, Report
from svmviz.experiment.result import Result
from svmviz.export.call import python_call
from svmviz.model.shortfall import CLOSE

HEAVIEST_SHOWN = 10
WEIGHTS_SPELLED_OUT = 4


def fact(report: Report, name: str) -> Block:
    look = "bad" if name == "excess" and (report[name] or 0) > CLOSE else ""
    return stat(report.label(name), report.shown(name), report.help(name), look, report.note(name))


def headline(report: Report, scoring: str) -> Block:
    look = "stats provisional" if report.result.provisional else "stats"
    return box(look, *(fact(report, name) for name in report.headline(scoring)))


def summary(result: Result) -> str:
    """The scores as a sentence."""
    report, key = Report.of(result), result.problem.task_entry.score_key
    names = [name for name in (f"train_{key}", f"test_{key}") if report[name] is not None]
    return " ".join(f"{report.label(name)}: {report.shown(name)}." for name in names)


def warning(result: Result) -> Block | None:
    """What went wrong with a model that is not the Lab's own, so that no cure is offered."""
    remark = remark_on(Report.of(result)) or _untrained(result)
    return message(remark.words, remark.kind) if remark else None


def warning_with_cure(report: Report, *, of_descent: bool = True) -> Block | None:
    if not (remark := remark_on(report, of_descent=of_descent) or _untrained(report.result)):
        return None
    words = message(remark.words, remark.kind)
    if not remark.cure:
        return words
    cure = button("remedy", remark.cure_label, partial(State.set, part="settings", **remark.cure))
    return box("diagnosis brief", words, cure)


def _untrained(result: Result) -> Remark | None:
    """A class that only held-out rows have, as when its other rows were erased."""
    problem, known = result.problem, result.model.classes
    if len(known) >= len(problem.classes):
        return None
    if not (names := [problem.classes[it] for it in np.setdiff1d(problem.y, known)]):
        return None
    return Remark(
        f"No training row is of class {listed(names)}, so the model gets all such "
        f"{problem.held_out} rows wrong."
    )


def hyperplane(report: Report) -> Block | None:
    """w, b and the equation of the program on show, for checking homework."""
    result, program = report.result, report.result.program
    if program is None or result.provisional:
        return None
    w = hyperplanes.spelled_out(report["weights"], program, WEIGHTS_SPELLED_OUT)
    b, about = report["intercepts"][program], hyperplanes.meaning(result, program)
    title, equation = hyperplanes.equation(result, w, b) if w and any(w) else ("Intercept", "")
    if not result.is_binary:
        title = f"{title}: {result.sides_in_words(program)}"
    lines = "\n".join(filter(None, [equation, hyperplanes.written(w, b)]))
    return box(
        "readout",
        heading(title),
        text(lines, "formula"),
        text(f"{about}.", "caption"),
    )


def support_by_class(report: Report) -> Block | None:
    """Among many classes, with the way to each program's own numbers."""
    result = report.result
    if result.is_binary or result.provisional or not result.has_margin:
        return None
    counts = [[name, f"{n:,}"] for name, n in report["class_support_vectors"].items()]
    more = "For margins, rings, w and b, choose a class under “Margins of”."
    if result.program is not None:
        more = f"{result.is_support.sum():,} of them are for {report['programs'][result.program]}."
    label = report.label("support_vectors")
    rows = table(f"{label} by class", [["Class", label], *counts], "short")
    return box("readout", rows, text(more, "caption"))


def objective(report: Report) -> Block:
    result = report.result
    settings, model = result.settings, result.model
    is_weighted = settings.class_weight != "none" or result.problem.weights is not None
    loss = f"{'weight · ' if is_weighted else ''}{settings.loss_entry.formula}"
    price, given, lam = "C", setting_text(settings.C), setting_text(settings.lam)
    if settings.reduction == "mean":
        price, given = "(C/m)", f"({given}/{number(result.total_weight)})"
    squares = number(math.fsum(norm * norm for norm in model.norms.tolist()))
    formula = result.problem.task_entry.objective.format(C=price, loss=loss)
    worked = f"{given} × {number(model.loss_sum)} + ({lam}/2) × {squares} = "
    if settings.is_hard:
        formula, worked = "(λ/2) ‖w‖², with every y f ≥ δ", f"({lam}/2) × {squares} = "
    if settings.why_unused("C"):
        worked = ""
    value = NOT_YET if result.provisional else worked + number(report["objective"])
    programs = len(model.intercepts)
    return box(
        "readout",
        heading("Objective" if result.is_binary else f"Objective, summed over {programs:,} models"),
        text(f"J = {formula}\n  = {value}", "formula"),
        text(_units_of_objective(result), "caption") if settings.standardises_label else None,
    )


def _units_of_objective(result: Result) -> str:
    spread = f"{result.problem.label_name} ({number(result.model.label_spread, 3)})"
    return f"J and ε count in standard deviations of {spread}."


def in_python(result: Result) -> Block | None:
    if result.provisional or not (call := python_call(result)):
        return None
    title = heading(f"The same model in {call.library}")
    return box("readout", title, code(call.code))


def heaviest(report: Report) -> Block | None:
    """What a linear model, or one of substrings, has learned."""
    result, problem = report.result, report.result.problem
    if problem.is_plane or problem.is_line or result.program is None:  # w says it all, or is many
        return None
    if not (weights := report["heaviest"] and report["heaviest"][result.program]):
        return None
    rows = [["Substring" if problem.is_text else "Feature", "Weight"]]
    rows += [[name, number(weight, 3)] for name, weight in weights.items()][:HEAVIEST_SHOWN]
    whose = f" (positive for {problem.classes[result.positive]})" if problem.classes else ""
    title = f"Heaviest {'substrings' if problem.is_text else 'weights'}{whose}"
    scaled = problem.recipe.scaling != "none"
    note = text("On the scaled features, so that they compare.", "caption") if scaled else None
    return box("readout", heading(title), table(title, rows, "crowded"), note)
