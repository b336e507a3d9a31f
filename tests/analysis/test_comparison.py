import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from svmviz.analysis.comparison import margin_of_error, measure, verdict
from svmviz.model.settings import Settings


def test_a_measurement_matches_scikit_learn(load):
    X, y = load("moons")
    peer = SVC(gamma=2, tol=1e-6)
    measured, expected = measure(Settings(), X, y), cross_val_score(peer, X, y)
    assert (measured.accuracy, measured.spread) == pytest.approx((expected.mean(), expected.std()))
    assert measured.support_vectors == len(peer.fit(X, y).support_)
    assert measure(Settings(loss="logistic"), X, y).support_vectors is None


def test_the_margin_is_that_of_the_corrected_t_test():
    a, b = np.array([0.9, 0.8, 0.9, 1.0, 0.9]), np.full(5, 0.8)
    # The differences have variance 0.005, and t with 4 degrees of freedom is 2.776.
    expected = 2.776 * np.sqrt(0.005 * (1 / 5 + 1 / 4))
    assert margin_of_error(a, b, rows=500) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("a", "b", "rows", "words"),
    [
        (
            [0.85, 0.87, 0.86],
            [0.96, 0.97, 0.98],
            300,
            "Curve is better than Line: 97.0% against 86",
        ),
        ([0.9, 0.7, 0.8], [0.7, 0.8, 0.8], 300, "too close to call"),
        ([1.0] * 5, [1.0] * 5, 300, "too close to call"),
        ([1.0] * 5, [0.5] * 5, 10, "too close to call"),  # no spread, but only five rows differ
        ([1.0] * 5, [0.5] * 5, 300, "Line is better"),
        ([1.0], [0.5], 300, "too close to call"),
    ],
)
def test_verdicts(a, b, rows, words):
    assert words in verdict("Line", a, "Curve", b, rows)


def test_equally_good_models_are_seldom_told_apart():
    a, b = np.random.default_rng(0).binomial(20, 0.9, (2, 400, 5)) / 20
    called = ["better" in verdict("A", x, "B", y, 100) for x, y in zip(a, b, strict=True)]
    assert np.mean(called) < 0.05
