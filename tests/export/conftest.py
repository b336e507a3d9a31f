import csv
import io

import numpy as np
import pytest

from svmviz.experiment.prepare import prepare
from svmviz.experiment.result import Result, fit
from svmviz.experiment.upload import Upload
from svmviz.experiment.value import DataChoice
from svmviz.model.settings import Settings


@pytest.fixture
def trained():
    def train(data, **values):
        settings = Settings(**values)
        problem = prepare(data, settings.kernel)
        return Result(problem, settings, fit(problem, settings))

    return train


@pytest.fixture
def table():
    """Makes an upload with the given column names, the last for the label, and labels."""

    def make(names, labels, rows=40):
        rng, file = np.random.default_rng(0), io.StringIO()
        codes = np.arange(rows) % len(labels)
        X = rng.normal(size=(rows, len(names) - 1)) + codes[:, None]
        body = [[*x, labels[code]] for x, code in zip(X.round(3).tolist(), codes, strict=True)]
        csv.writer(file).writerows([names, *body])
        upload = Upload("0", "table.csv", file.getvalue().encode(), label=len(names) - 1)
        return DataChoice(source="file", file=upload)

    return make
