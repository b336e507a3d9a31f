import pickle

import numpy as np
import pytest

from svmviz import SVM
from svmviz.analysis.resampling import (
    Bootstrap,
    Draws,
    fit_rounds,
    round_surface,
    vote_shares,
)
from svmviz.analysis.surface import Grid
from svmviz.data.generators import GENERATORS
from svmviz.model.settings import Settings

MOONS = Draws(GENERATORS["moons"], (30, 20), 0.3, seed=4)


@pytest.fixture(params=["draws", "bootstrap"])
def source(request):
    return MOONS if request.param == "draws" else Bootstrap(*MOONS.sample(99)[:2], seed=4)


def test_samples_differ_and_keep_each_class_count(source):
    assert not np.array_equal(source.sample(0).X, source.sample(1).X)
    assert np.bincount(source.sample(3).y).tolist() == [30, 20]
    assert np.bincount(source.sample(3, size=10).y).tolist() == [6, 4]
    assert np.bincount(source.sample(3, size=1).y).tolist() == [1, 1]


def test_only_rows_outside_the_sample_judge_it(source):
    X, _, unseen = source.sample(2)
    assert np.array_equal(unseen, ~np.isin(source.evaluation().X[:, 0], X[:, 0]))


def test_a_few_rounds_are_the_beginning_of_many_in_any_process(source):
    copy = pickle.loads(pickle.dumps(source))
    (many,), (few,) = fit_rounds(source, Settings(), [1], 4), fit_rounds(copy, Settings(), [1], 2)
    assert np.array_equal(many.predictions[:2], few.predictions)
    assert np.array_equal(many.train_errors[:2], few.train_errors)


def test_surfaces_are_in_the_users_units(load):
    X, y = load("penguins")
    source = Bootstrap(X[::3, [0, 3]], y[::3])
    xs, ys = np.linspace(30, 60, 5), np.linspace(3000, 6000, 4)
    (rounds,) = fit_rounds(source, Settings(), [1], 1, "standard")
    surface = round_surface(source.sample(0), Settings(), "standard", Grid(xs, ys))
    X, y, _ = source.sample(0)
    mean, deviation = X.mean(axis=0), X.std(axis=0)
    model = SVM().fit((X - mean) / deviation, y)
    mesh = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    expected = model.decision_function((mesh - mean) / deviation).T.reshape(3, 4, 5)
    assert surface == pytest.approx(expected, abs=1e-3)
    assert rounds.train_errors[0] == pytest.approx(1 - model.score((X - mean) / deviation, y))


def test_vote_shares_count_the_models():
    signs = np.array([1, 1, 1, -1]).reshape(4, 1, 1, 1)
    highest = np.array([[0, 1, 2], [0, 1, 2], [5, 1, 2], [0, 1, 2]]).reshape(4, 3, 1, 1)
    assert vote_shares(signs).ravel().tolist() == [0.25, 0.75]
    assert vote_shares(highest).ravel().tolist() == [0.25, 0, 0.75]
