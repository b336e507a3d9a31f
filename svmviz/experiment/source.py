"""Fetching the rows that a data choice names."""

from dataclasses import replace

import numpy as np

from svmviz.data.builtin import BUILT_IN
from svmviz.data.dataset import DataError, Dataset, Schema, compact, is_sparse
from svmviz.data.files.table import Table
from svmviz.experiment.value import DataChoice

BLANK = Dataset(
    X=np.empty((0, 2)), y=np.empty(0, dtype=str), feature_names=["x₁", "x₂"], shared_unit=True
)


def whole_dataset(choice: DataChoice) -> Dataset:
    """Every feature and class of the source."""
    if choice.source == "blank":
        return BLANK
    if choice.source != "file":
        return BUILT_IN[choice.source].load(choice.size, choice.noise, choice.seed)
    assert choice.file
    table = choice.file.table()
    if choice.vocabulary:
        return replace(table, feature_names=choice.vocabulary.names_for(table.schema))
    return table


def chosen_rows(choice: DataChoice) -> tuple[Dataset, Dataset | None]:
    """The source and its test rows, if it brings any, cut down to the chosen features."""
    data, features = whole_dataset(choice), choice.features
    available = len(data.feature_names)
    if max(features, default=0) >= available:
        raise DataError(f"Feature {max(features) + 1} is asked for, but the data has {available}.")
    names = [data.feature_names[index] for index in features] or data.feature_names
    if choice.source == "file" and choice.file:
        # Taken anew from the columns: a gap in a feature left out is no reason to drop a row.
        table = replace(choice.file.table(features), feature_names=names)
        if choice.test_file:
            return table, choice.test_file.table_like(table)
        data = table
    elif features and not data.is_text:
        data = _with_features(data, features, names)
    if not _has_own_test(choice, data):
        return data, None
    assert data.y_test is not None
    return data, replace(data, X=data.X_test, y=data.y_test, row_numbers=None, weights=None)


def _with_features(data: Dataset, features: tuple[int, ...], names: list[str]) -> Dataset:
    rows = {name: getattr(data, name) for name in ("X", "X_validation", "X_test")}
    rows = {name: X[:, features] for name, X in rows.items() if X is not None}
    categories = tuple(data.categories[index] for index in features) if data.categories else ()
    return replace(
        data,
        feature_names=names,
        categories=categories if any(categories) else (),
        **{name: compact(X) if is_sparse(X) else X for name, X in rows.items()},
    )


def _has_own_test(choice: DataChoice, data: Dataset) -> bool:
    is_plain = choice.source == "file" and choice.file and choice.file.plain
    return data.y_test is not None and not is_plain


def schema_of(choice: DataChoice, chosen: Dataset) -> Schema:
    """For the first result of `chosen_rows`. Built-in data is like a file with its label last."""
    if isinstance(chosen, Table) and len(chosen.schema.names) == len(chosen.feature_names):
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
    )


def brings_held_out(choice: DataChoice) -> bool:
    """Whether a test file, or the file's own validation or test rows, take the split's place."""
    if choice.source == "file" and choice.test_file:
        return True
    if choice.source in BUILT_IN and BUILT_IN[choice.source].generator:
        return False
    data = whole_dataset(choice)
    return data.y_validation is not None or _has_own_test(choice, data)


def account(choice: DataChoice) -> list[str]:
    """A sentence for all that reading the files set aside, skipped, dropped, merged or filled."""
    if choice.source != "file" or not choice.file:
        return []
    table = choice.file.table(choice.features)
    reading = replace(table.reading, set_aside=choice.file.table().reading.set_aside)
    if not choice.test_file:
        return reading.sentences
    notes = choice.test_file.table_like(table).reading.notes
    return reading.sentences + [f"In the test file: {note[0].lower()}{note[1:]}" for note in notes]
