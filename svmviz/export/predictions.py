"""The rows with their predictions, as a CSV file that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svmviz.experiment.problem import Array, Problem
from svmviz.experiment.result import Result

FILE_NAME = "predictions.csv"
ENCODING = "utf-8-sig"  # without the byte-order mark, Excel assumes the local code page
# What starts a formula. Our own mark is among them, so that removing one always gives the text.
_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]|['\t\r\n]")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


def predictions_csv(result: Result) -> bytes:
    """The columns are: row, the features, the label, split, predicted, each f, each α."""
    problem, measures = result.problem, _measures(result)
    own = [*problem.feature_names, problem.label_name]
    row, *added = (_unlike(own, name) for name in ("row", "split", "predicted", *measures))
    numbers = np.column_stack(list(measures.values()))
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(map(_inert, [row, *own, *added]))
    for place, cells in enumerate(data_rows(problem)):
        predicted = problem.classes[result.predicted[place]]
        texts = [_inert(cell) if isinstance(cell, str) else cell for cell in (*cells, predicted)]
        writer.writerow([problem.row_numbers[place], *texts, *numbers[place].tolist()])
    return file.getvalue().encode(ENCODING)


def data_rows(problem: Problem) -> Iterator[list[Any]]:
    """Each row's features in the user's units, its label and its split."""
    features = problem.X.reshape(len(problem.y), -1)
    for x, label, is_train in zip(features, problem.y, problem.is_train, strict=True):
        yield [*x.tolist(), problem.classes[label], "train" if is_train else problem.held_out]


def _measures(result: Result) -> dict[str, Array]:
    views = {"": result}
    if not result.is_binary:
        names, classes = result.problem.classes, result.model.classes.tolist()
        views = {f" for {names[group]}": replace(result, focus=group) for group in classes}
    measures = {f"f{which}": view.f for which, view in views.items()}
    alphas = {f"alpha{which}": view.alpha for which, view in views.items()}
    return measures | {name: alpha for name, alpha in alphas.items() if alpha is not None}


def _unlike(taken: list[str], name: str) -> str:
    return _unlike(taken, f"{name}_") if name in taken else name


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
