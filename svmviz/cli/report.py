"""What was understood and what was found, as facts for JSON and as lines for people."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from svmviz.cli.console import say
from svmviz.cli.request import has_own_split
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.experiment.source import chosen_rows
from svmviz.experiment.value import SOURCES, DataChoice
from svmviz.experiment.words import equivalent_call, number, percent, trouble
from svmviz.model.settings import Settings
from svmviz.model.spec import specs
from svmviz.model.strings import heaviest_substrings

Facts = dict[str, Any]
Lines = Iterator[tuple[str, str]]

MOST_LISTED = 12
SUBSTRINGS_SHOWN = 5
SCALINGS = {
    "none": "none",
    "standard": "standardised",
    "minmax": "to [−1, 1]",
    "unit": "to [0, 1]",
}


def data_facts(data: DataChoice, problem: Problem) -> Facts:
    reading = getattr(chosen_rows(data)[0], "reading", None) if data.source == "file" else None
    aside = {reading.columns[at]: why for at, why in reading.set_aside.items()} if reading else {}
    return {
        "data": data.file.name if reading and data.file else SOURCES[data.source],
        "rows": problem.train_rows if has_own_split(data, problem) else len(problem.y),
        "label": problem.label_name,
        "classes": problem.classes,
        "features": problem.feature_names,
        "set_aside": aside,
        "dropped_rows": reading.dropped if reading else 0,
        "dropped_reason": reading.dropped_reason if reading else "",
        "notes": list(reading.notes) if reading else [],
        "edits": len(data.edits),
        "train_rows": problem.train_rows,
        "test_rows": len(problem.y) - problem.train_rows,
        "held_out": problem.held_out,
        "scaling": problem.scaler.method,
    }


def model_facts(result: Result) -> Facts:
    model = result.model
    facts: Facts = {
        "settings": _in_effect(result.settings),
        "train_accuracy": result.accuracy(train=True),
        "test_accuracy": result.accuracy(train=False),
        "objective": float(model.objective),
        "optimal_objective": float((result.optimum or result.fit).model.objective),
        "support_vectors": len((result.optimum or result.fit).model.support),
        "margin_width": result.margin_width if result.has_margin and result.is_binary else None,
        "weights": None,
        "intercepts": model.intercepts.tolist(),
        "converged": trouble(result) is None,
        "warning": trouble(result),
        "seconds": result.fit.seconds,
    }
    if result.hyperplanes:
        facts["weights"], facts["intercepts"] = (part.tolist() for part in result.hyperplanes)
    return facts


def _in_effect(settings: Settings) -> Facts:
    return {name: value for name, value in vars(settings).items() if not settings.why_unused(name)}


def show(lines: Iterable[tuple[str, str]]) -> None:
    for name, value in lines:
        say(f"{name:<21}{value}")


def data_lines(facts: Facts) -> Lines:
    yield "Data", f"{facts['data']}, {facts['rows']:,} rows"
    yield "Label", f"{facts['label']}: {_listed(facts['classes'])}"
    yield "Features", _listed(facts["features"])
    if facts["set_aside"]:
        yield "Set aside", _listed([f"{name} ({why})" for name, why in facts["set_aside"].items()])
    if facts["dropped_rows"]:
        yield "Rows dropped", f"{facts['dropped_rows']:,}, for {facts['dropped_reason']}"
    yield from (("Note", note) for note in facts["notes"])
    if facts["edits"]:
        yield "Edits", f"{facts['edits']} points drawn, moved or erased"
    yield "Split", f"{facts['train_rows']:,} train, {facts['test_rows']:,} {facts['held_out']}"
    yield "Scaling", SCALINGS[facts["scaling"]]


def model_lines(result: Result, facts: Facts) -> Lines:
    problem, settings = result.problem, result.settings
    yield "Model", ", ".join(_setting(*item) for item in facts["settings"].items())
    yield "Train accuracy", _accuracy(facts["train_accuracy"], problem.train_rows)
    if held_out := len(problem.y) - problem.train_rows:
        name = f"{problem.held_out.capitalize()} accuracy"
        yield name, _accuracy(facts["test_accuracy"], held_out)
    excess = number(round(100 * (result.excess or 0), 2))
    above = f", {excess}% above the optimum" if result.model.run else ""
    yield "Objective J", f"{facts['objective']:.7g}{above}"
    if result.has_margin:
        yield "Support vectors", f"{facts['support_vectors']:,}{' at the optimum' * bool(above)}"
    yield from _weight_lines(result, facts)
    classes = len(result.model.classes)
    yield "In scikit-learn", equivalent_call(settings, problem.train_rows, classes)


def _weight_lines(result: Result, facts: Facts) -> Lines:
    problem, model = result.problem, result.model
    units = "" if problem.scaler.method == "none" else ", in the data's units"
    for column, group in enumerate(model.classes[1:] if result.is_binary else model.classes):
        positive = f"positive for {problem.classes[group]}"
        if facts["weights"] and len(problem.feature_names) <= MOST_LISTED:
            w = ", ".join(f"{weight:.5g}" for weight in facts["weights"][column])
            yield "Weights", f"w = ({w}), b = {facts['intercepts'][column]:.5g}; {positive}{units}"
        elif problem.is_text:
            heaviest = heaviest_substrings(model, column, SUBSTRINGS_SHOWN)
            weights = ", ".join(f"{part} {weight:+.3g}" for part, weight in heaviest)
            yield "Heaviest substrings", f"{weights}; {positive}"


def _setting(name: str, value: Any) -> str:
    label = specs(Settings)[name].label
    label = label.lower() if len(label) > 1 else label
    if isinstance(value, str):
        return f"{value} {label}"
    return f"{label} = {'all' if value is None else format(value, '.10g')}"


def _accuracy(share: float, rows: int) -> str:
    return f"{percent(share)} ({round(share * rows):,}/{rows:,})"


def _listed(names: Sequence[str]) -> str:
    more = f", … ({len(names):,} in all)" if len(names) > MOST_LISTED else ""
    return ", ".join(names[:MOST_LISTED]) + more
