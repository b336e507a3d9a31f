from collections import Counter
from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from svmviz import SVM, bias_variance
from svmviz.analysis.curves import curve_along_C, curve_point, learning_sizes
from svmviz.analysis.decomposition import decompose
from svmviz.analysis.resampling import Bootstrap, Draws
from svmviz.data.dataset import DataError
from svmviz.data.generators import GENERATORS
from svmviz.model.settings import Settings

MOONS = Draws(GENERATORS["moons"], (50, 50), 0.3)


def by_plain_loops(predictions, y):
    """Error, bias, unbiased variance and biased variance, straight from their definitions."""
    totals = np.zeros(4)
    for answers, truth in zip(predictions, y, strict=True):
        tally = Counter(answers)
        vote = min(tally, key=lambda label: (-tally[label], label))
        for answer in answers:
            dissents = answer != vote
            terms = answer != truth, vote != truth, dissents and vote == truth
            totals += np.array([*terms, dissents and answer == truth]) / len(answers)
    return totals / len(y)


@given(st.integers(2, 20), st.integers(1, 12), st.integers(0, 999))
def test_terms_match_plain_loops_and_add_up(classes, rounds, seed):
    rng = np.random.default_rng(seed)
    predictions, y = rng.integers(classes, size=(rounds, 30)), rng.integers(classes, size=30)
    counted = rng.random(predictions.shape) < 0.6
    judged = np.flatnonzero(counted.any(axis=0))
    answers = [predictions[counted[:, row], row] for row in judged]
    for terms, expected in [
        (decompose(predictions, y), by_plain_loops(predictions.T, y)),
        (decompose(predictions, y, counted=counted), by_plain_loops(answers, y[judged])),
    ]:
        assert astuple(terms)[:4] == pytest.approx(expected)
        assert terms.error == pytest.approx(terms.bias + terms.net_variance, abs=1e-14)
        assert terms.noise is None


def test_known_noise_is_the_average_over_the_labels_a_row_might_have():
    rng = np.random.default_rng(0)
    predictions, tenths = rng.integers(2, size=(7, 40)), rng.integers(11, size=40)
    terms = decompose(predictions, np.zeros(40, dtype=int), bayes=tenths / 10)
    ten_copies = (np.arange(10)[:, None] < tenths).astype(int).ravel()
    error, bias, *variances = by_plain_loops(np.tile(predictions, 10).T, ten_copies)
    noise = np.minimum(tenths, 10 - tenths).mean() / 10
    assert astuple(terms)[:5] == pytest.approx((error, bias - noise, *variances, noise))
    assert terms.error == pytest.approx(terms.noise + terms.bias + terms.net_variance, abs=1e-14)


@pytest.mark.parametrize(
    ("settings", "bias", "variance", "slack"),
    [
        (Settings(kernel="linear"), 0.15, 0.01, 0.015),
        # Far from its rows each model answers by the sign of a b near 0: the vote is a toss-up.
        (Settings(sigma=0.03), 0.10, 0.33, 0.04),
        (Settings(sigma=0.5), 0.08, 0.02, 0.015),
        (Settings(sigma=10), 0.22, 0.01, 0.015),
        (Settings(sigma=0.3, C=10_000), 0.08, 0.13, 0.03),
    ],
)
def test_figures_measured_with_scikit_learn_on_moons(settings, bias, variance, slack):
    terms = curve_point(MOONS, settings, rounds=40).terms
    assert terms.bias + terms.noise == pytest.approx(bias, abs=slack)
    assert terms.unbiased_variance == pytest.approx(variance, abs=slack)


def test_an_svm_and_its_scikit_learn_twin_decompose_alike(load):
    X, y = load("iris")
    data = X[::2, :2], y[::2], X[1::2, :2], y[1::2]
    ours = bias_variance(SVM(C=3, trainer="descent", steps=1), *data, rounds=9)
    twin = bias_variance(OneVsRestClassifier(SVC(C=3, gamma=2, tol=1e-6)), *data, rounds=9)
    assert astuple(ours)[:4] == pytest.approx(astuple(twin)[:4], abs=0.002)
    assert ours.unbiased_variance > 0
    assert ours != bias_variance(SVM(C=3), *data, rounds=9, random_state=1)


def test_a_pipeline_gets_its_data_frame(load):
    X, y = load("moons", 40)
    frame = pd.DataFrame(X, columns=["u", "v"], index=range(100, 140))
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["u"])), SVC())
    plain = bias_variance(SVC(), X[:, :1].tolist(), y.tolist(), X[:, :1], y, rounds=3)
    assert bias_variance(pipeline, frame, pd.Series(y), frame, pd.Series(y), rounds=3) == plain


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rounds": 0}, "rounds must"),
        ({"model": LinearRegression()}, "classifier"),
        ({"y_test": np.zeros(20)}, "held-out labels"),
        ({"y_test": np.zeros(20), "model": SVC()}, "held-out labels"),
        ({"y": ["A"] * 20}, "two classes"),
    ],
)
def test_bad_input_is_named(load, change, message):
    X, y = load("moons", 20)
    with pytest.raises(ValueError, match=message):
        bias_variance(**{"model": SVM(), "X": X, "y": y, "X_test": X, "y_test": y} | change)


def test_the_curve_along_C_is_made_of_single_points():
    Cs = [30, 0.1]
    for C, point in zip(Cs, curve_along_C(MOONS, Settings(), Cs, rounds=3), strict=True):
        alone = curve_point(MOONS, Settings(C=C), rounds=3)
        assert point.validation_error == pytest.approx(alone.validation_error, abs=1e-3)
        assert point.train_error == pytest.approx(alone.train_error)


def test_memorising_earns_nothing_out_of_bag():
    X, y = np.random.default_rng(0).normal(size=(100, 2)), np.arange(100) % 2
    point = curve_point(Bootstrap(X, y), Settings(sigma=0.03, C=100), rounds=20)
    assert point.train_error < 0.01
    assert point.validation_error > 0.4


def test_too_few_rows_are_explained():
    with pytest.raises(DataError, match="too few rows"):
        curve_point(Bootstrap(np.eye(2), np.array([0, 1])), Settings(), rounds=5)


def test_more_rows_lower_the_error_on_text():
    strands = Draws(GENERATORS["dna"], (20, 20), 0.2)
    few, many = (curve_point(strands, Settings(kernel="string"), 2, size=size) for size in (6, 160))
    assert many.validation_error < few.validation_error - 0.1


def test_only_fresh_draws_can_outgrow_the_data(load):
    assert learning_sizes(MOONS) == [6, 12, 25, 50, 100, 200, 400]
    assert learning_sizes(replace(MOONS, counts=(1, 1))) == [2, 4, 8]
    assert learning_sizes(Bootstrap(*load("moons"))) == [6, 12, 25, 50, 100]
