"""From DATA and the flags to an experiment and its rows."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from svmviz.cli.console import UsageError, note
from svmviz.data.builtin import BUILT_IN
from svmviz.data.files.sheet import folded
from svmviz.errors import UserError
from svmviz.experiment import saved
from svmviz.experiment.edits import Edits
from svmviz.experiment.link import from_query
from svmviz.experiment.prepare import prepare
from svmviz.experiment.problem import Problem
from svmviz.experiment.source import whole_dataset
from svmviz.experiment.upload import Upload
from svmviz.experiment.value import DataChoice, Experiment, View
from svmviz.model.settings import Settings
from svmviz.model.spec import specs

FILE_FLAGS = ("label", "encoding", "header", "test")
NAMES_OFFERED = 20


def requested(flags: Namespace) -> tuple[Experiment, Problem]:
    experiment = _named(flags.data)
    for part, table in (("data", DataChoice), ("settings", Settings), ("view", View)):
        experiment = experiment.changed(part, **_given(flags, specs(table)))
    data = _with_classes(_with_columns(experiment.data, flags), flags.classes)
    if data.edits and _given(flags, ("label", "features", "classes", "size")):
        note("The drawn points are left out, since the rows or columns have changed.")
        data = replace(data, edits=Edits())
    problem, settings = prepare(data, experiment.settings.kernel), experiment.settings
    if problem.hint:
        raise UserError("Training needs rows of at least two classes.")
    if flags.kernel is None:
        settings = problem.suited(settings)
    if flags.command == "tune":
        settings = replace(settings, trainer="exact")
    experiment = replace(experiment, data=data, settings=problem.resolved(settings))
    _note_idle_flags(flags, experiment, problem)
    return experiment, problem


def has_own_split(data: DataChoice, problem: Problem) -> bool:
    return data.source == "file" and bool(data.test_file or problem.validation)


def _given(flags: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(flags, name, None)) is not None}


def _named(text: str) -> Experiment:
    if text.startswith(("http://", "https://", "?")) or "?v=" in text:
        return _linked(text)
    if text in BUILT_IN and not Path(text).is_file():
        return Experiment(DataChoice(source=text), Settings())
    if text.isalpha() and not Path(text).exists():
        raise UserError(f"{text} is neither a file nor one of {', '.join(BUILT_IN)}.")
    name, content = _read(text)
    if name.lower().endswith(".json") or saved.FORMAT.encode() in content[:40]:
        return saved.load(content)
    return Experiment(DataChoice(source="file", file=Upload.of(name, content)), Settings())


def _linked(link: str) -> Experiment:
    """The link holds the experiment itself, so nothing is fetched."""
    query = urlsplit(link).query
    if not query:
        raise UserError("This address holds no experiment. If it is a data file, download it.")
    try:
        experiment = from_query(query)
    except UserError as error:
        raise UserError(f"This link cannot be opened. {error}") from None
    if experiment.data.source == "file":
        raise UserError(
            "This link needs an uploaded file, which links never hold. "
            "Save the experiment from the Share menu, and name that file."
        )
    return experiment


def _read(path: str) -> tuple[str, bytes]:
    """Just enough of an oversized file is read for it to be refused."""
    try:
        with open(path, "rb") as file:
            return Path(path).name, file.read(saved.MAX_SAVED_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot open {path}: {error.strerror}.") from None


def _with_columns(data: DataChoice, flags: Namespace) -> DataChoice:
    if data.source != "file" or not data.file:
        for name in _given(flags, FILE_FLAGS):
            raise UsageError(f"--{name} is for data from a file, not for {data.source}.")
        if flags.features is None:
            return data
        known = whole_dataset(data).feature_names
        return replace(data, features=_places(flags.features, known, "feature"))
    options = _given(flags, ("label", "encoding", "header"))
    if flags.label is not None:
        data = replace(data, classes=())
    if flags.label is not None or flags.features:
        options["columns"] = flags.features and tuple(flags.features)
        data = replace(data, features=())
    assert data.file
    test_file = data.test_file if flags.test is None else Upload.of(*_read(flags.test))
    return replace(data, file=replace(data.file, **options), test_file=test_file)


def _with_classes(data: DataChoice, names: list[str] | None) -> DataChoice:
    if names is None:
        return data
    known = [str(label) for label in np.unique(whole_dataset(data).y)]
    return replace(data, classes=_places(names, known, "class"))


def _places(names: Sequence[str], known: Sequence[str], noun: str) -> tuple[int, ...]:
    places = {folded(name): place for place, name in enumerate(known)}
    for name in names:
        if folded(name) not in places:
            offer = ", ".join(known[:NAMES_OFFERED]) + ("…" if len(known) > NAMES_OFFERED else ".")
            raise UserError(f"There is no {noun} {name!r}. Choose from {offer}")
    return tuple(dict.fromkeys(places[folded(name)] for name in names))


def _note_idle_flags(flags: Namespace, experiment: Experiment, problem: Problem) -> None:
    data, settings = experiment.data, experiment.settings
    reasons = {name: settings.why_unused(name) for name in specs(Settings)}
    reasons["sigmas"] = reasons["sigma"]
    if not (data.source in BUILT_IN and BUILT_IN[data.source].generator):
        reasons["size"] = reasons["noise"] = "These rows are not generated."
    if has_own_split(data, problem) and data.test_size:
        reasons["test_size"] = "The data brings its own held-out rows."
    for name in _given(flags, reasons):
        if reasons[name]:
            note(f"--{name.replace('_', '-')} has no effect. {reasons[name]}")
