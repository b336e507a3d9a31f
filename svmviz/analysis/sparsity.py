"""What a model made of bumps gets right, and what it costs to use."""

import timeit
from typing import NamedTuple

import numpy as np

from svmviz.analysis.comparison import TIMED_ROWS
from svmviz.analysis.surface import Array
from svmviz.model.settings import Settings
from svmviz.model.train import train

LANDMARK_COUNTS = (2, 5, 10, 20, 50, 100, 200)


class Trade(NamedTuple):
    bumps: int  # kernel values that one prediction needs
    accuracy: float  # on the held-out rows
    seconds: float  # to predict TIMED_ROWS rows


def trade(settings: Settings, X: Array, y: Array, is_train: Array) -> Trade:
    model = train(X[is_train], y[is_train], settings)
    accuracy = (model.predict(X[~is_train]) == y[~is_train]).mean()
    rows = X[np.arange(TIMED_ROWS) % len(X)]
    seconds = min(timeit.repeat(lambda: model.predict(rows), number=1, repeat=5))
    bumps = model.support if model.landmarks is None else model.landmarks
    return Trade(len(bumps), float(accuracy), seconds)
