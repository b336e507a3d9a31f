"""Fetching the rows that a data choice names."""

from dataclasses import replace
from typing import Any

import numpy as np

from svmviz.data.builtin import BUILT_IN
from svmviz.data.dataset import (
    DataError,
    Dataset,
    Notation,
    Schema,
    compact,
    is_best_sparse,
    is_sparse,
    side_by_side,
)
from svmviz.data.files.rows import FileDataset
from svmviz.data.names import plain_names, quoted
from svmviz.experiment.definition import DataChoice
from svmviz.model.spec import AUTO
from svmviz.model.tasks import OUTLIERS, TASKS

PLANE = 2  # coordinates of a drawn point


def task_of(choice: DataChoice) -> str:
    """The one chosen, or else the one that the source calls for."""
    if choice.task != AUTO:
        return choice.task
    generator = BUILT_IN[choice.source].generator if choice.source in BUILT_IN else None
    return generator.task if generator else source_dataset(choice).task


def whole_dataset(choice: DataChoice) -> Dataset:
    """Every feature and class of the source, as the task sees them."""
    data = source_dataset(choice)
    is_spare = not choice.reads_labels and TASKS[data.task].label == "number" and not data.is_text
    return _with_label_as_feature(data) if is_spare else data


def _with_label_as_feature(data: Dataset) -> Dataset:
    """The search for outliers has no label, so built-in data's number is one more feature."""
    changes: dict[str, Any] = {}
    for part in ("", "_validation", "_test"):
        if (y := getattr(data, f"y{part}")) is not None:
            X = side_by_side(getattr(data, f"X{part}"), y[:, None].astype(float))
            changes |= {f"X{part}": X, f"y{part}": np.zeros(len(y), int)}
    return replace(
        data,
        feature_names=[*data.feature_names, data.label_name],
        categories=data.categories and (*data.categories, ()),
        moments=data.moments and (*data.moments, ""),
        label_name="",
        task=OUTLIERS,
        shared_unit=False,
        **changes,
    )


def whole_table(choice: DataChoice) -> FileDataset:
    """The file as it is read for the task."""
    assert choice.file
    return choice.file.table(labelled=choice.reads_labels)


def file_table(choice: DataChoice) -> FileDataset:
    """The file as it is read for the task and the chosen features."""
    assert choice.file
    return choice.file.table(choice.features, choice.reads_labels)


def source_dataset(choice: DataChoice) -> Dataset:
    """The rows as they come, whatever the task."""
    if choice.source == "blank":
        return _blank(choice)
    if choice.source != "file":
        return BUILT_IN[choice.source].load(choice.size, choice.noise, choice.seed)
    table = whole_table(choice)
    if choice.vocabulary:
        return replace(table, feature_names=choice.vocabulary.names_for(table.schema))
    return table


def _blank(choice: DataChoice) -> Dataset:
    """No rows, but as many features as its first point was typed with."""
    has_number = choice.task in TASKS and TASKS[choice.task].label == "number"
    count = max(1, (choice.edits.width or PLANE) - has_number)
    X, names = np.empty((0, count)), plain_names(count) if count > 1 else ["x"]
    if has_number:
        return Dataset(X=X, y=np.empty(0), feature_names=names, label_name="y", task=choice.task)
    return Dataset(X=X, y=np.empty(0, dtype=str), feature_names=names, shared_unit=True)


def chosen_rows(choice: DataChoice) -> tuple[Dataset, Dataset | None]:
    """The source and its test rows, if it brings any, cut down to the chosen features."""
    data, features = whole_dataset(choice), choice.features
    available = len(data.feature_names)
    if max(features, default=0) >= available:
        raise DataError(f"Feature {max(features) + 1} is asked for, but the data has {available}.")
    names = [data.feature_names[index] for index in features] or data.feature_names
    if choice.source == "file" and choice.file:
        # Taken anew from the columns: a gap in a feature left out is no reason to drop a row.
        table = replace(file_table(choice), feature_names=names)
        if choice.test_file:
            return table, choice.test_file.table_like(table)
        data = table
    elif features and not data.is_text:
        data = _with_features(data, features, names)
    if data.y_test is None:
        return data, None
    return data, replace(data, X=data.X_test, y=data.y_test, row_numbers=None, weights=None)


def _with_features(data: Dataset, features: tuple[int, ...], names: list[str]) -> Dataset:
    data = data.with_each_X(lambda X: compact(X[:, features]) if is_sparse(X) else X[:, features])
    categories = tuple(data.categories[index] for index in features) if data.categories else ()
    return replace(
        data,
        feature_names=names,
        categories=categories if any(categories) else (),
        moments=tuple(data.moments[index] for index in features) if data.moments else (),
        keeps_zeros=data.keeps_zeros and is_best_sparse(data.X),
    )


def schema_of(choice: DataChoice, chosen: Dataset) -> Schema:
    """For the first result of `chosen_rows`. Built-in data is like a file with its label last."""
    if isinstance(chosen, FileDataset) and len(chosen.schema.names) == len(chosen.feature_names):
        return chosen.schema
    count = (
        len(whole_dataset(choice).feature_names) if choice.features else len(chosen.feature_names)
    )
    return Schema(
        names=tuple(chosen.feature_names),
        places=choice.features or tuple(range(count)),
        columns=count,
        label=count,
        label_name=chosen.label_name,
        is_text=chosen.is_text,
        notations=tuple(Notation(moment=moment) for moment in chosen.moments),
    )


def brings_held_out(choice: DataChoice) -> bool:
    """Whether a test file, or the file's own validation or test rows, take the split's place."""
    if choice.source == "file" and choice.test_file:
        return True
    if choice.source in BUILT_IN and BUILT_IN[choice.source].generator:
        return False
    data = whole_dataset(choice)
    return data.y_validation is not None or data.y_test is not None


def account(choice: DataChoice) -> list[str]:
    """A sentence for all that reading the files set aside, skipped, dropped, merged or filled."""
    if choice.source != "file" or not choice.file:
        return []
    table = file_table(choice)
    reading = replace(table.reading, set_aside=whole_table(choice).reading.set_aside)
    sentences = reading.sentences + task_in_words(choice)
    if not choice.test_file:
        return sentences
    notes = choice.test_file.table_like(table).reading.notes
    return sentences + [f"In the test file: {note[0].lower()}{note[1:]}" for note in notes]


def task_in_words(choice: DataChoice) -> list[str]:
    """What becomes of a file's label, unless it is taken as classes."""
    data, task = source_dataset(choice), TASKS[task_of(choice)]
    label = quoted(data.label_name)
    if task.label == TASKS[data.task].label == "number":
        return [f"The label {label} is continuous, so the task is regression."]
    if task.label or not data.label_name:
        return []
    return [f"The search for outliers takes no label, so {label} is left out."]
