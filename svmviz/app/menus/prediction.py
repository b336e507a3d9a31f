"""Applying a model, on screen or saved, to new rows, as long work."""

import csv
import io
import math
from itertools import islice
from typing import NamedTuple

from svmviz.app.menus.shown import Keyed, Shown
from svmviz.app.work import Interrupted
from svmviz.errors import UserError
from svmviz.experiment.formatting import number
from svmviz.experiment.hyperplanes import DIGITS
from svmviz.experiment.result import Result
from svmviz.experiment.upload import Upload
from svmviz.export.model_file import Predictions, load_model, predict_file, save_model
from svmviz.export.predictions import ENCODING

ROWS_SHOWN, COLUMNS_SHOWN, LETTERS_SHOWN = 4, 3, 40


class Predicted(NamedTuple):
    predictions: Predictions
    preview: list[list[str]]  # the names, and then the first rows


def predictions_for(shown: Shown, name: str, rows: Upload) -> Predicted | UserError | None:
    """`name` is a model's place on screen, or a saved one's digest. None is "not yet"."""
    frame = shown.frame
    try:
        for kept in frame.state.files.models:
            if kept.upload.digest == name:
                return frame.work.later(_with_saved, kept.upload, rows)
        if not (result := shown.model(name)):
            return None
        model = Keyed((result.problem, result.settings, result.step), result)
        return frame.work.later(_with_result, model, frame.experiment.view.threshold, rows)
    except UserError as error:
        return error


def _with_saved(model: Upload, rows: Upload) -> Predicted | UserError:
    return _predict(model.required(), rows)


def _with_result(model: Keyed[Result], threshold: float, rows: Upload) -> Predicted | UserError:
    """By way of the saved form, so that the app and `svmviz predict` cannot differ."""
    return _predict(save_model(model.value, threshold), rows)


def _predict(model: bytes, rows: Upload) -> Predicted | UserError:
    """An error is its result, since a raised one would lose what the menu can mend it by."""
    try:
        predictions = predict_file(load_model(model), rows.name, rows.required(), rows.choices)
    except Interrupted:
        raise
    except UserError as error:
        return error
    return Predicted(predictions, _preview(predictions.csv))


def _preview(content: bytes) -> list[list[str]]:
    """The file's first columns, and then the prediction and f."""
    lines = io.TextIOWrapper(io.BytesIO(content), ENCODING, newline="")
    names, *rows = islice(csv.reader(lines), 1 + ROWS_SHOWN)
    ours = max(place for place, name in enumerate(names) if name.startswith("predicted"))
    for row in rows:
        predicted, f = row[ours : ours + 2]
        row[ours + 1] = number(float(f), DIGITS)
        if _is_same_number(predicted, f):  # as in regression
            row[ours] = row[ours + 1]
    places = [*range(min(ours, COLUMNS_SHOWN)), ours, ours + 1]
    return [[row[place][:LETTERS_SHOWN] for place in places] for row in (names, *rows)]


def _is_same_number(one: str, other: str) -> bool:
    try:
        return math.isclose(float(one), float(other))
    except ValueError:
        return False
