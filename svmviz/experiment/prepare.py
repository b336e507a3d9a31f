"""From a data choice to a problem: split, pick the classes, edit, fit the preparation."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from svmviz.data.builtin import BUILT_IN
from svmviz.data.dataset import Array, Categories, DataError, Dataset, Matrix, is_sparse, stacked
from svmviz.data.files.sheet import listed, quoted
from svmviz.data.limits import MAX_CLASSES
from svmviz.data.preparation import Recipe
from svmviz.data.scaling import are_comparable
from svmviz.data.split import split
from svmviz.experiment.definition import DataChoice
from svmviz.experiment.edits import Edits
from svmviz.experiment.formatting import number
from svmviz.experiment.problem import Problem
from svmviz.experiment.source import chosen_rows, schema_of, task_of, whole_dataset
from svmviz.model.kernels import KERNELS
from svmviz.model.tasks import TASKS, Task

LEFT_OUT = -1
Encoder = Callable[[Dataset], Array]


def prepare(choice: DataChoice, kernel: str = "") -> Problem:
    """`kernel` matters only to the scaling: some kernels need their features in [0, 1]."""
    data, test = chosen_rows(choice)
    own = None
    if data.X_validation is not None and data.y_validation is not None:
        own = replace(
            data, X=data.X_validation, y=data.y_validation, row_numbers=None, weights=None
        )
    held_out = test or own
    parts = [data, held_out] if held_out else [data]
    task_name = task_of(choice)
    task = TASKS[task_name]
    classes, encode = _groups(task, [data, own or data, test or data], choice.classes)
    X = stacked([part.X for part in parts])
    y = np.concatenate([encode(part) for part in parts])
    is_train = np.arange(len(y)) < len(data.y)
    if held_out is None and len(y):
        always_train = BUILT_IN[choice.source].always_train if choice.source in BUILT_IN else ()
        is_train[
            split(data.y if task.has_classes else y, choice.test_size, choice.seed, always_train)[1]
        ] = False
    numbers = np.concatenate([_row_numbers(part) for part in parts])
    categories = (test or data).categories  # a test file adds its own after those of training
    # Chosen before the edits, so that dragging a point never switches the method.
    recipe = _recipe(choice, X[is_train & (y != LEFT_OUT)], categories, kernel)

    rows = {"X": X, "y": y, "is_train": is_train, "ids": np.arange(len(y)), "row_numbers": numbers}
    if any(part.weights is not None for part in parts):
        rows["weights"] = np.concatenate([_weights(part) for part in parts])
    if task.predicts_numbers:
        rows["numbers"] = np.concatenate([part.y for part in parts]).astype(float)
    is_curve = task.predicts_numbers and X.shape[1:] == (1,)
    if choice.edits and (not (is_curve or X.shape[1:] == (2,)) or recipe.categorical):
        raise DataError("Points can be drawn only on a model of two numeric features.")
    if choice.edits.added and task.predicts_numbers and not is_curve:
        raise DataError("In regression, points can be added only to a model of one feature.")
    rows = _edited(rows, choice.edits, task)
    if (rows["y"] == LEFT_OUT).any():
        rows = {name: column[rows["y"] != LEFT_OUT] for name, column in rows.items()}
    preparation = recipe.fit(rows["X"][rows["is_train"]])
    if task.has_classes:
        classes = class_names(classes, max(2, rows["y"].max(initial=0) + 1))
    rows["y"] = rows.pop("numbers", rows["y"])

    validation = None
    if own and test and task.predicts_numbers:
        validation = own.X, own.y.astype(float)
    elif own and test:
        validation = own.X[encode(own) != LEFT_OUT], encode(own)[encode(own) != LEFT_OUT]
    elif own:
        validation = rows["X"][~rows["is_train"]], rows["y"][~rows["is_train"]]
    return Problem(
        view_key=_digest(replace(choice, edits=Edits(), scale="auto", test_size=0)),
        task=task_name,
        classes=classes,
        feature_names=data.feature_names,
        label_name=data.label_name,
        source_features=len(whole_dataset(choice).feature_names),
        shared_unit=data.shared_unit or (recipe.scaling == "none" and has_similar_ranges(data.X)),
        preparation=preparation,
        schema=replace(schema_of(choice, data), categories=categories),
        weights=rows.pop("weights", None),
        held_out="validation" if own and not test else "test",
        validation=validation,
        total_rows=len(rows["y"]),
        **rows,
    )


def _groups(task: Task, parts: list[Dataset], chosen: tuple[int, ...]) -> tuple[list[str], Encoder]:
    """The classes in play, and the way to each row's code. Without classes, every row's is 0."""
    data = parts[0]
    label = f"The label {quoted(data.label_name)}"
    if task.has_labels and not TASKS[data.task].has_labels:
        raise DataError("These rows have no labels, so they can only be searched for outliers.")
    if task.predicts_numbers and data.y.dtype.kind not in "iuf":
        raise DataError(f"{label} holds words, and regression needs numbers. Choose another label.")
    if not task.has_classes:
        return [], lambda part: np.zeros(len(part.y), int)
    if data.y.dtype.kind == "f" and len(data.y):
        raise DataError(
            f"{label} is continuous ({listed(data.y, 3, number)}), so it has no classes. "
            "Choose regression, or another label."
        )
    labels = np.unique(np.concatenate([part.y for part in parts]))
    if len(labels) > MAX_CLASSES:
        raise DataError(
            f"{label} has {len(labels):,} different values; the limit is {MAX_CLASSES} classes. "
            "Choose regression, or another label."
        )
    classes, codes = _pick_classes([str(label) for label in labels], chosen)
    return classes, lambda part: codes[np.searchsorted(labels, part.y)]


def class_names(known: list[str], count: int) -> list[str]:
    """`known`, with free names for classes that were only drawn."""
    names = [*ascii_uppercase, *(f"class {number}" for number in range(27, 2 * count))]
    return known + [name for name in names if name not in known][: max(0, count - len(known))]


def _recipe(choice: DataChoice, X: Matrix, categories: Categories, kernel: str) -> Recipe:
    non_negative = kernel in KERNELS and KERNELS[kernel].non_negative
    recipe = Recipe.suited(X, choice.scale, categories, non_negative=non_negative)
    # A table's columns come in any units, so modest ranges alone are no reason to leave them.
    is_table = choice.source == "file" and choice.file and not choice.file.plain
    is_table = is_table or (choice.source in BUILT_IN and BUILT_IN[choice.source].is_table)
    left_alone = choice.scale == "auto" and recipe.scaling == "none"
    if is_table and left_alone and X.ndim == 2 and not is_sparse(X) and recipe.numbers(X).size:
        return (
            replace(recipe, scaling="standard") if categories or not are_comparable(X) else recipe
        )
    return recipe


def _pick_classes(names: list[str], chosen: tuple[int, ...]) -> tuple[list[str], Array]:
    """The classes in play, and the index among them of each of the source's."""
    if max(chosen, default=-1) >= len(names):
        raise DataError(f"Class {max(chosen) + 1} is asked for, but the data has {len(names)}.")
    if not chosen:
        return names, np.arange(len(names))
    if len(chosen) == 1:
        name = names[chosen[0]]
        return [f"not {name}", name], (np.arange(len(names)) == chosen[0]).astype(int)
    codes = np.full(len(names), LEFT_OUT)
    codes[list(chosen)] = 0, 1
    return [names[index] for index in chosen], codes


def _edited(rows: dict[str, Array], edits: Edits, task: Task) -> dict[str, Array]:
    """Apply `edits`. Added points always train. With one feature, a point's height is its label."""
    count = len(rows["y"])
    rows["edited"] = np.zeros(count, dtype=bool)
    if not edits:
        return rows
    if not all(0 <= row < count for row in (*edits.erased, *(move[0] for move in edits.moved))):
        raise DataError(f"An edit names a row outside the data's {count}.")
    rows["X"] = rows["X"].copy()
    width = rows["X"].shape[1]
    for row, x, y in edits.moved:
        rows["X"][row], rows["edited"][row] = (x, y)[:width], True
        if width == 1:
            rows["numbers"][row] = y
    rows["y"][list(edits.erased)] = LEFT_OUT
    added = np.array(edits.added, dtype=float).reshape(-1, 3)
    order = np.arange(len(added))
    everyone = np.ones(len(added), dtype=bool)
    new = {
        "X": added[:, :width],
        "y": added[:, 2].astype(int) * task.has_classes,
        "numbers": added[:, 1],
        "weights": np.ones(len(added)),
        "is_train": everyone,
        "ids": ~order,
        "row_numbers": rows["row_numbers"].max(initial=0) + 1 + order,
        "edited": everyone,
    }
    return {name: np.concatenate([column, new[name]]) for name, column in rows.items()}


def _row_numbers(data: Dataset) -> Array:
    return np.arange(1, len(data.y) + 1) if data.row_numbers is None else data.row_numbers


def _weights(data: Dataset) -> Array:
    return np.ones(len(data.y)) if data.weights is None else data.weights


def has_similar_ranges(X: Matrix) -> bool:
    """Whether two unscaled features can share a scale without squashing one flat."""
    if X.shape[1:] != (2,) or is_sparse(X):
        return False
    ranges = np.fmax.reduce(X) - np.fmin.reduce(X)
    return bool(ranges.max() <= 3 * ranges.min())


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]
