"""From a data choice to a problem: split, pick the classes, edit, fit the preparation."""

import hashlib
from dataclasses import replace

import numpy as np

from svmviz.data.builtin import BUILT_IN
from svmviz.data.dataset import (
    Array,
    Categories,
    DataError,
    Dataset,
    Matrix,
    dense,
    is_sparse,
    stacked,
)
from svmviz.data.names import quoted
from svmviz.data.preparation import Recipe
from svmviz.data.scaling import are_comparable, is_mostly_zeros
from svmviz.data.split import split
from svmviz.experiment.definition import DataChoice, Experiment
from svmviz.experiment.edits import Edits
from svmviz.experiment.link import to_query
from svmviz.experiment.problem import Problem
from svmviz.experiment.source import chosen_rows, schema_of, task_of, whole_dataset
from svmviz.experiment.worked_example import (
    canvas_needs_scaling,
    differ_tenfold,
    held_out_share,
    is_worked_example,
)
from svmviz.model.kernels import KERNELS
from svmviz.model.spec import AUTO
from svmviz.model.tasks import TASKS, Task


def prepare(choice: DataChoice, kernel: str = "") -> Problem:
    """`kernel` matters only to the scaling: some kernels need their features in [0, 1]."""
    data, test = chosen_rows(choice)
    tuning = None  # the source's own validation rows
    if data.X_validation is not None and data.y_validation is not None:
        tuning = replace(
            data, X=data.X_validation, y=data.y_validation, row_numbers=None, weights=None
        )
    held_out = test or tuning
    parts = [data, held_out] if held_out else [data]
    task_name = task_of(choice)
    task = TASKS[task_name]
    if task.label and not TASKS[data.task].label:
        raise DataError("These rows have no labels, so they can only be searched for outliers.")
    labels = np.concatenate([part.y for part in (data, tuning, test) if part])
    coding = task.coding(labels, f"The label {quoted(data.label_name)}", _chosen(data, choice))
    X = stacked([part.X for part in parts])
    y = np.concatenate([coding.encode(part.y) for part in parts])
    is_train = np.arange(len(y)) < len(data.y)
    if held_out is None and len(y):
        always_train = BUILT_IN[choice.source].always_train if choice.source in BUILT_IN else ()
        share = held_out_share(choice)
        is_train[split(task.strata(data.y), share, choice.seed, always_train)[1]] = False
    numbers = np.concatenate([_row_numbers(part) for part in parts])
    categories = (test or data).categories  # a test file adds its tuning after those of training
    # Chosen before the edits, so that dragging a point never switches the method.
    trained = is_train & coding.keeps(y)
    scale = _scale(choice, task, X, y, trained, categories)
    recipe = _recipe(replace(choice, scale=scale), data, X[trained], categories, kernel)

    rows = {"X": X, "y": y, "is_train": is_train, "ids": np.arange(len(y)), "row_numbers": numbers}
    if any(part.weights is not None for part in parts):
        rows["weights"] = np.concatenate([_weights(part) for part in parts])
    rows["kept"] = coding.keeps(y)
    _check_edits(choice.edits, X, recipe, task)
    rows = _edited(rows, choice.edits, task)
    if not (kept := rows.pop("kept")).all():
        rows = {name: column[kept] for name, column in rows.items()}
    preparation = recipe.fit(rows["X"][rows["is_train"]])

    validation = None
    if tuning and test:
        kept = coding.keeps(tuning_y := coding.encode(tuning.y))
        validation = tuning.X[kept], tuning_y[kept]
    elif tuning:
        validation = rows["X"][~rows["is_train"]], rows["y"][~rows["is_train"]]
    return Problem(
        view_key=_view_key(choice),
        task=task_name,
        classes=task.named(coding.classes or _own_classes(choice, task), rows["y"]),
        feature_names=data.feature_names,
        label_name=data.label_name,
        source_features=len(whole_dataset(choice).feature_names),
        shared_unit=_has_shared_unit(choice, data, recipe),
        preparation=preparation,
        schema=replace(schema_of(choice, data), categories=categories),
        weights=rows.pop("weights", None),
        held_out="validation" if tuning and not test else "test",
        validation=validation,
        standardises_label=task.label == "number" and _scales_label(choice, scale),
        id_columns={
            name: np.concatenate([_ids(it, name) for it in parts]) for name in data.id_columns
        },
        total_rows=len(rows["y"]),
        **rows,
    )


def _scale(
    choice: DataChoice, task: Task, X: Matrix, y: Array, trained: Array, categories: Categories
) -> str:
    """The user's choice, unless that leaves it to the rule for a worked example."""
    if choice.scale != AUTO or X.ndim == 1 or not is_worked_example(choice):
        return choice.scale
    columns = dense(Recipe(categories=categories).numbers(X[trained]))
    if task.label == "number":
        columns = np.column_stack([columns, y[trained]])
    return "standard" if differ_tenfold(columns) or canvas_needs_scaling(choice) else "none"


def _scales_label(choice: DataChoice, scale: str) -> bool:
    return (scale if choice.label_scale == AUTO else choice.label_scale) != "none"


def _own_classes(choice: DataChoice, task: Task) -> list[str]:
    return list(choice.edits.pens) if task.label == "class" else []


def _has_shared_unit(choice: DataChoice, data: Dataset, recipe: Recipe) -> bool:
    if choice.source == "blank":
        return data.shared_unit and not canvas_needs_scaling(choice)
    return data.shared_unit or (recipe.scaling == "none" and has_similar_ranges(data.X))


def _chosen(data: Dataset, choice: DataChoice) -> tuple[int, ...]:
    """The chosen classes, by their places among the sorted labels, where + comes before -."""
    if data.y.dtype.kind != "U" or data.classes.tolist()[1:] != ["+"] or data.classes[0] < "+":
        return choice.classes
    return tuple({0: 1, 1: 0}.get(place, place) for place in choice.classes or (0, 1))


def _recipe(
    choice: DataChoice, data: Dataset, X: Matrix, categories: Categories, kernel: str
) -> Recipe:
    non_negative = kernel in KERNELS and KERNELS[kernel].non_negative
    is_older = choice.auto_rules == "older"
    rules = {"non_negative": non_negative, "spares_rare": not is_older}
    recipe = Recipe.suited(X, choice.scale, categories, **rules)
    recipe = replace(recipe, moments=data.moments, keeps_zeros=data.keeps_zeros)
    is_left_alone = choice.scale == AUTO and recipe.scaling == "none"
    may_differ = data.mixed_units and not (data.is_text or data.keeps_zeros)
    if is_left_alone and may_differ and recipe.numbers(X).size:
        if not is_older and is_mostly_zeros(recipe.numbers(X)):
            return recipe
        are_alike = not categories and not any(data.moments) and are_comparable(X)
        if X.shape[1] == 2 and not is_older:
            are_alike = are_alike and has_similar_ranges(data.X)
        return recipe if are_alike else replace(recipe, scaling="standard")
    return recipe


def _check_edits(edits: Edits, X: Matrix, recipe: Recipe, task: Task) -> None:
    named = (*edits.erased, *(edit[0] for edit in (*edits.moved, *edits.relabelled)))
    if not all(0 <= row < X.shape[0] for row in named):
        raise DataError(f"An edit names a row outside the data's {X.shape[0]}.")
    if edits.relabelled and task.label != "class":
        raise DataError("A point can be given another class only where there are classes.")
    if not (edits.added or edits.moved):
        return
    if X.ndim == 1 or is_sparse(X) or recipe.categorical:
        raise DataError("Points can be drawn or typed only on a model of a few numeric features.")
    width = X.shape[1] + (task.label == "number")
    if edits.width not in (0, width) or not all(
        X.shape[1] < len(it) <= width + 1 for it in edits.moved
    ):
        raise DataError(
            f"The drawn points do not fit this model, whose points have {width} coordinates."
        )


def _edited(rows: dict[str, Array], edits: Edits, task: Task) -> dict[str, Array]:
    """Apply `edits`. Added points always train."""
    rows["edited"] = np.zeros(len(rows["y"]), dtype=bool)
    rows["kept"][list(edits.erased)] = False
    for row, pen in edits.relabelled:
        rows["y"][row], rows["edited"][row] = pen, True
    if not (edits.added or edits.moved):
        return rows
    rows["X"] = rows["X"].copy()
    width = rows["X"].shape[1]
    for row, *place in edits.moved:
        rows["X"][row], rows["edited"][row] = place[:width], True
        if len(place) > width:
            rows["y"][row] = place[width]
    if not edits.added:
        return rows
    added = np.array(edits.added, dtype=float)
    order = np.arange(len(added))
    everyone = np.ones(len(added), dtype=bool)
    new = {
        "X": added[:, :width],
        "y": task.drawn_labels(added[:, -2], added[:, -1]),
        "kept": everyone,
        "weights": np.ones(len(added)),
        "is_train": everyone,
        "ids": ~order,
        "row_numbers": rows["row_numbers"].max(initial=0) + 1 + order,
        "edited": everyone,
    }
    return {name: np.concatenate([column, new[name]]) for name, column in rows.items()}


def _row_numbers(data: Dataset) -> Array:
    return np.arange(1, len(data.y) + 1) if data.row_numbers is None else data.row_numbers


def _ids(data: Dataset, name: str) -> Array:
    ids = data.id_columns.get(name, ())
    return np.asarray(ids) if len(ids) == len(data.y) else np.full(len(data.y), "", object)


def _weights(data: Dataset) -> Array:
    return np.ones(len(data.y)) if data.weights is None else data.weights


def has_similar_ranges(X: Matrix) -> bool:
    """Whether two unscaled features can share a scale without squashing one flat."""
    if X.shape[1:] != (2,) or is_sparse(X):
        return False
    ranges = np.fmax.reduce(X) - np.fmin.reduce(X)
    return bool(ranges.max() <= 3 * ranges.min())


def _view_key(choice: DataChoice) -> str:
    """By the link, which is the same whether a file's reading was guessed or has been pinned."""
    link = to_query(Experiment(replace(choice, edits=Edits(), scale=AUTO, test_size=0)))
    return hashlib.sha256(link.encode()).hexdigest()[:32]
