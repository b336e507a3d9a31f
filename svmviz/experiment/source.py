"""Fetching the rows that a data choice names."""

from dataclasses import replace

import numpy as np

from svmviz.data.builtin import BUILT_IN
from svmviz.data.dataset import DataError, Dataset
from svmviz.experiment.value import DataChoice

BLANK = Dataset(
    X=np.empty((0, 2)), y=np.empty(0, dtype=str), feature_names=["x₁", "x₂"], shared_unit=True
)


def whole_dataset(choice: DataChoice) -> Dataset:
    """Every feature and class of the source."""
    if choice.source == "blank":
        return BLANK
    if choice.source == "file":
        assert choice.file
        return choice.file.table()
    return BUILT_IN[choice.source].load(choice.size, choice.noise, choice.seed)


def chosen_rows(choice: DataChoice) -> tuple[Dataset, Dataset | None]:
    """The source and its test file, if it has one, cut down to the chosen features."""
    data, features = whole_dataset(choice), choice.features
    available = len(data.feature_names)
    if max(features, default=0) >= available:
        raise DataError(f"Feature {max(features) + 1} is asked for, but the data has {available}.")
    test = None
    if choice.source == "file" and choice.file:
        if features and choice.file.table().reading.dropped:
            # Rows with gaps only in the features left out are usable after all.
            data, features = choice.file.table(features), ()
        if choice.test_file:
            table = choice.file.table(() if features else choice.features)
            test = _with_features(choice.test_file.table_like(table), features)
    return _with_features(data, features), test


def _with_features(data: Dataset, features: tuple[int, ...]) -> Dataset:
    if not features or data.is_text:
        return data
    return replace(
        data,
        X=data.X[:, features],
        feature_names=[data.feature_names[index] for index in features],
        X_validation=None if data.X_validation is None else data.X_validation[:, features],
    )
