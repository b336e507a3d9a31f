"""A model to keep: versioned JSON that holds its preparation, and predictions from it."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from svmviz.data.dataset import Matrix, Schema, from_entries, is_sparse
from svmviz.data.files.choices import Choices
from svmviz.data.files.reading import Reading
from svmviz.data.limits import MAX_CLASSES, MEGABYTE
from svmviz.data.preparation import Preparation, Recipe
from svmviz.errors import UserError
from svmviz.experiment.formatting import setting_text, settings_in_words
from svmviz.experiment.result import Result
from svmviz.experiment.saved import declares_format
from svmviz.export.predictions import applied_threshold, csv_bytes, inert, inert_column, unlike
from svmviz.model.fitted import Model
from svmviz.model.inputs import check_domain, checked_rows
from svmviz.model.multiclass import scheme_for
from svmviz.model.settings import Settings
from svmviz.model.tasks import TASKS

FORMAT = "svmviz model"
VERSION = 2
FILE_NAME = "model.json"
MAX_MODEL_BYTES = 500 * MEGABYTE
TOO_LARGE = f"A saved model is at most {MAX_MODEL_BYTES // MEGABYTE} MB."


@dataclass(frozen=True, eq=False)
class SavedModel:
    schema: Schema  # of the columns that it takes
    preparation: Preparation
    model: Model  # its classes are the labels; it knows nothing of its training
    description: str
    threshold: float = 0.0  # of two classes, the second is predicted where f is above it

    def scores(self, X: Matrix) -> np.ndarray:
        """f, shaped (rows, k), for rows in the user's own columns and units."""
        return self.model.scores(self.preparation.apply(X))


@dataclass(frozen=True)
class Predictions:
    csv: bytes
    rows: int
    notes: tuple[str, ...]  # what reading the rows skipped, filled or had never seen
    reading: Reading


def is_saved_model(content: bytes) -> bool:
    return declares_format(content, FORMAT)


def save_model(result: Result, threshold: float = 0.0) -> bytes:
    """The model in front. With a kernel, it holds the training rows that it compares others to."""
    problem, model, settings = result.problem, result.model, result.settings
    at_step = f", after {result.step:,} steps" if result.is_descent else ""
    threshold = applied_threshold(result, threshold)
    if threshold:
        at_step += f", with the threshold at {setting_text(threshold)}"
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "task": problem.task,
        "description": f"{settings_in_words(settings, len(model.classes))}{at_step}.",
        "classes": [problem.classes[code] for code in model.classes],
        "columns": problem.schema.to_plain(),
        "preparation": problem.preparation.to_plain(),
        "kernel": {"name": settings.kernel, **model.settings.kernel_arguments},
        "multiclass": settings.multiclass,
        "threshold": threshold,
        "intercepts": model.intercepts,
        "parameters": model.parameters,
        "centres": _plain_rows(model.centres),
    }
    content = msgspec.json.encode(saved, enc_hook=lambda array: array.tolist())
    if len(content) > MAX_MODEL_BYTES:
        raise UserError(f"{TOO_LARGE} Use the linear or landmarks kernel.")
    return content


def load_model(content: bytes) -> SavedModel:
    """Raises UserError, naming what is wrong with the file."""
    if len(content) > MAX_MODEL_BYTES:
        raise UserError(TOO_LARGE)
    try:
        saved = msgspec.json.decode(content.removeprefix(b"\xef\xbb\xbf"))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        cause = "is cut short or damaged" if is_saved_model(content) else "is not a saved model"
        raise UserError(f"This file {cause}: it is not whole JSON.") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise UserError(
            "This JSON file is not a saved model. Save one from the Share menu, or with --save."
        )
    if saved.get("version") not in range(1, VERSION + 1):
        found = str(saved.get("version"))[:20]
        raise UserError(f"The model has format version {found}; this svmviz reads up to {VERSION}.")
    try:
        return _restored(_upgraded(saved))
    except KeyError as error:
        raise UserError(f'The saved model is damaged: it has no "{error.args[0]}".') from None
    except UserError as error:
        raise UserError(f"The saved model is damaged. {str(error)[:200]}") from None
    except (TypeError, ValueError, OverflowError):
        raise UserError("The saved model is damaged: a value is of the wrong kind.") from None


def predict_file(
    saved: SavedModel, name: str, content: bytes, choices: Choices | None = None
) -> Predictions:
    """The file's own columns, then `predicted`, `f` and, for over two classes, each class's f."""
    from svmviz.data.reader import read_new_rows  # the site fetches it at first use

    new = read_new_rows(content, saved.schema, name=name, choices=choices)
    scores, classes = saved.scores(new.X), saved.model.classes
    task, names = saved.model.settings.task_entry, [inert(label) for label in classes]
    predicted = task.written(task.predict(scores - saved.threshold, np.arange(len(classes))), names)
    ours = {"predicted": predicted, "f": _written(scores.max(axis=1))}
    if len(classes) > 2:
        ours |= {f"f for {label}": _written(f) for label, f in zip(classes, scores.T, strict=True)}
    theirs = new.cells or {"row": list(map(str, range(1, len(scores) + 1)))}
    names = [*theirs, *(unlike(list(theirs), name) for name in ours)]
    rows = zip(*map(inert_column, theirs.values()), *ours.values(), strict=True)
    notes = new.reading.notes
    if saved.threshold:
        notes += (f"It predicts {classes[1]} where f > {setting_text(saved.threshold)}.",)
    return Predictions(csv_bytes(names, rows), len(scores), notes, new.reading)


def _written(numbers: np.ndarray) -> list[str]:
    """With every digit, and much faster than `str`."""
    listed = msgspec.json.encode(numbers.tolist())
    return listed[1:-1].decode().split(",") if len(numbers) else []


def _plain_rows(X: Matrix | None) -> Any:
    if X is None or not is_sparse(X):
        return X
    return {"values": X.data, "columns": X.indices, "starts": X.indptr}


def _upgraded(saved: dict[str, Any]) -> dict[str, Any]:
    """Version 1, with what it left unsaid spelled out."""
    if saved["version"] == 1:
        unsaid = {"gamma": 1.0, "coef0": 1.0} if saved["kernel"]["name"] == "polynomial" else {}
        saved = saved | {"multiclass": "ovr", "threshold": 0, "kernel": unsaid | saved["kernel"]}
    return saved


def _restored(saved: dict[str, Any]) -> SavedModel:
    if saved["task"] not in TASKS:
        raise UserError("Its task is not one that this svmviz knows.")
    schema, preparation = (
        Schema.from_plain(saved["columns"]),
        Preparation.from_plain(saved["preparation"]),
    )
    arguments = dict(saved["kernel"])
    settings = Settings(
        **{"sigma": 1.0, "kernel": arguments.pop("name")}
        | arguments
        | {"task": saved["task"], "multiclass": saved["multiclass"]}
    )
    kernel, classes = settings.kernel_entry, saved["classes"]
    parameters, intercepts = (np.array(saved[name], float) for name in ("parameters", "intercepts"))
    threshold = float(saved["threshold"])
    numeric = len(preparation.medians)
    width = numeric + sum(map(len, preparation.levels))
    centres = None if kernel.is_linear else _rows_from_plain(saved["centres"], width, settings)
    scores = len(scheme_for(settings.multiclass, min(len(classes), MAX_CLASSES)).sides)
    if not (
        isinstance(classes, list)
        and (
            2 <= len(classes) <= MAX_CLASSES
            if settings.task_entry.label == "class"
            else not classes
        )
        and all(isinstance(label, str) for label in classes)
        and arguments.keys() == set(kernel.parameters)
        and schema.is_text == kernel.reads_text
        and (schema.is_text or len(schema.names) == numeric + len(preparation.levels))
        and preparation.recipe.categorical == Recipe("none", schema.categories).categorical
        and (len(classes) == 2 or not threshold)
        and intercepts.shape == (scores,)
        and parameters.shape == (scores, width if centres is None else centres.shape[0])
        and np.isfinite([*intercepts, threshold, np.abs(parameters).sum()]).all()
    ):
        raise UserError("Its classes, columns and numbers do not fit together.")
    if centres is not None and not centres.shape[0]:  # nothing has vouched for its parameters
        settings = settings.changed(degree=1)
    model = Model.from_numbers(settings, np.array(classes, object), parameters, intercepts, centres)
    return SavedModel(schema, preparation, model, str(saved["description"])[:500], threshold)


def _rows_from_plain(plain: Any, width: int, settings: Settings) -> Matrix:
    if isinstance(plain, dict):
        values = np.array(plain["values"], float)
        columns, starts = (np.array(plain[name], np.int64) for name in ("columns", "starts"))
        is_ordered = starts[:1].tolist() == [0] and (np.diff(starts) >= 0).all()
        is_inside = ((columns >= 0) & (columns < width)).all()
        if not (is_ordered and is_inside and values.shape == columns.shape == (starts[-1],)):
            raise UserError("Its sparse rows do not fit together.")
        X = from_entries(values, columns, starts, width)
    elif settings.kernel_entry.reads_text:
        X = np.array(list(plain), dtype=object)
    else:
        X = np.array(plain, float).reshape(len(plain), width)
    X = checked_rows(X, settings)
    if X.shape[0]:
        check_domain(X, settings)
    return X
