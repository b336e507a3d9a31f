"""The rows with their predictions, as a CSV file that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from svmviz.data.dataset import Array, Sparse, is_sparse
from svmviz.experiment.formatting import setting_text
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.model.kernels import blocks

FILE_NAME = "predictions.csv"
ENCODING = "utf-8-sig"  # without the byte-order mark, Excel assumes the local code page
MOST_SPARSE_COLUMNS = 2_000  # beyond which sparse features share one cell
MOST_PROGRAMS_WRITTEN = 45  # the pairs of ten classes
# What starts a formula. Our own mark is among them, so that removing one always gives the text.
_FORMULA = re.compile(r"\s*[-=+@－＝＋＠]|['\t\r\n]")
_INNER_FORMULA = re.compile(r"""([;\t\r\n])(?=[ "]*[-=+@－＝＋＠]|')""")
_NUMBER = re.compile(r"[-+]?+(?:[0-9]++(?:[.,][0-9]*+)?+|[.,][0-9]++)(?:[eE][-+]?[0-9]++)?+")
_NUMBERS = re.compile(rf"(?:(?:{_NUMBER.pattern})?+\0)*+")


def predictions_csv(result: Result, threshold: float = 0.0) -> bytes:
    """The columns are: row, ids, the features, the label, split, any weight, predicted, f and α."""
    problem, measures = result.problem, _measures(result)
    ids = {name: ids_of(problem, cells) for name, cells in problem.id_columns.items()}
    own = [*ids, *problem.feature_names, problem.label_name]
    row, *added = (unlike(own, name) for name in ("row", "predicted", *measures))
    numbers = np.column_stack(list(measures.values())).tolist()
    predicted = result.predicted
    if threshold := applied_threshold(result, threshold):
        predicted = problem.task_entry.predict(result.scores - threshold, result.model.classes)
    labels = problem.task_entry.written(predicted, problem.classes)
    columns = problem.row_numbers.tolist(), data_rows(problem), labels, numbers, *ids.values()
    rows = (
        [number, *map(inert, (*names, *cells, label)), *values]
        for number, cells, label, values, *names in zip(*columns, strict=True)
    )
    return csv_bytes([row, *ids, *data_columns(problem), *added], rows)


def ids_of(problem: Problem, cells: Array) -> list[str]:
    """`cells` are by the rows' places in their source. A drawn point has none."""
    return np.where(problem.ids < 0, "", cells[problem.ids.clip(min=0)]).tolist()


def applied_threshold(result: Result, threshold: float) -> float:
    """It decides between two classes, and among more it could not."""
    return threshold if len(result.model.classes) == 2 else 0.0


def threshold_note(result: Result, threshold: float) -> str:
    """What a moved threshold does to the predictions and to a saved model."""
    if not (threshold and result.problem.classes):
        return ""
    if not applied_threshold(result, threshold):
        return "The threshold is not applied: among many classes, the highest score wins."
    positive = result.problem.classes[result.model.classes[1]]
    return (
        f"Predictions and the saved model say {positive} where f > {setting_text(threshold)}, "
        "your threshold. The script keeps to f > 0."
    )


def csv_bytes(names: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """The cells of `rows` must already be `inert`."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(map(inert, names))
    writer.writerows(rows)
    return file.getvalue().encode(ENCODING)


def is_packed(problem: Problem) -> bool:
    """Whether a row's features are one cell, as LIBSVM writes them."""
    return is_sparse(problem.X) and problem.X.shape[1] > MOST_SPARSE_COLUMNS


def data_columns(problem: Problem) -> list[str]:
    """The names of the cells of `data_rows`."""
    own = [*problem.feature_names, problem.label_name]
    ours = ["split"] if problem.weights is None else ["split", "weight"]
    features = [unlike(own, "features")] if is_packed(problem) else problem.feature_names
    return [
        *features,
        *([problem.label_name] if problem.task_entry.label else []),
        *(unlike(own, name) for name in ours),
    ]


def data_rows(problem: Problem) -> Iterator[list[str]]:
    """Each row's features as the user wrote them, any label, its split and any weight."""
    task = problem.task_entry
    labels = task.written(problem.y, problem.classes) if task.label else []
    for rows in blocks(len(problem.y), len(problem.feature_names)):
        X = problem.X[rows]
        cells = map(_packed, X) if is_packed(problem) else problem.recipe.written(X)
        for row, features in enumerate(cells, rows.start):
            split = "train" if problem.is_train[row] else problem.held_out
            weight = [] if problem.weights is None else [str(problem.weights[row])]
            yield [*features, *labels[row : row + 1], split, *weight]


def _packed(row: Sparse) -> list[str]:
    entries = row.tocoo()
    pairs = zip(entries.col.tolist(), entries.data.tolist(), strict=True)
    return [" ".join(f"{column + 1}:{value!r}".removesuffix(".0") for column, value in pairs)]


def _measures(result: Result) -> dict[str, Array]:
    """Each score, and then α in each program if those are few, or else a row's largest."""
    model, names = result.model, result.problem.classes
    each = [""] if result.is_binary else [f" for {names[code]}" for code in model.classes]
    measures = {f"f{which}": f for which, f in zip(each, result.scores.T, strict=True)}
    if model.alpha is None:
        return measures
    if len(model.intercepts) > MOST_PROGRAMS_WRITTEN and not model.scheme.uses_every_row:
        return measures | {"largest alpha": result.by_row(model.alpha.max(axis=0))}
    if not model.scheme.uses_every_row:
        each = [f" for {result.sides_in_words(at)}" for at in range(len(model.intercepts))]
    return measures | {
        f"alpha{which}": result.by_row(model.in_program(model.alpha, program))
        for program, which in enumerate(each)
    }


def unlike(taken: Sequence[str], name: str) -> str:
    """A name for a column of ours, which gives way to the user's."""
    return unlike(taken, f"{name}_") if name in taken else name


def inert(text: str) -> str:
    """Text that no spreadsheet runs as a formula, even one that splits at semicolons or tabs."""
    is_harmless = not _FORMULA.match(text) or _NUMBER.fullmatch(text) or text in ("+", "-")
    text = text if is_harmless else f"'{text}"
    return _INNER_FORMULA.sub(r"\1'", text)


def inert_column(texts: list[str]) -> list[str]:
    """As `inert` on each, and quick for a column of plain numbers."""
    return texts if _NUMBERS.fullmatch("\0".join(texts) + "\0") else list(map(inert, texts))
