import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.datasets import make_moons
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from svmviz.analysis.comparison import Measurement, is_better, measure, verdict
from svmviz.model.settings import Settings


def test_a_measurement_matches_scikit_learn(load):
    X, y = load("moons")
    peer = SVC(gamma=2, tol=1e-6)
    measured, expected = measure(Settings(), X, y), cross_val_score(peer, X, y)
    assert (measured.accuracy, measured.spread) == pytest.approx((expected.mean(), expected.std()))
    assert measured.support_vectors == len(peer.fit(X, y).support_)
    assert measure(Settings(loss="logistic"), X, y).support_vectors is None


def measured(hits):
    return Measurement(np.reshape(hits, (5, -1)).mean(axis=1), np.array(hits), True, 0, 0, 0)


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (5, 0), (6, 0), (14, 6), (15, 5), (26, 3)])
def test_the_verdict_is_that_of_an_exact_sign_test(wins, losses):
    rows = np.arange(100)
    line, curve = measured(rows >= wins), measured(rows < 100 - losses)
    decisive = wins > 0 and binomtest(wins, wins + losses).pvalue < 0.05
    words = "Curve is better than Line" if decisive else "too close to call"
    assert words in verdict("Line", line, "Curve", curve)


def test_a_gulf_is_seen_and_equally_good_models_are_seldom_told_apart():
    X, y = make_moons(210, noise=0.2, random_state=0)
    assert is_better(measure(Settings(), X, y), measure(Settings(kernel="linear"), X, y))
    twins = [
        measure(Settings(kernel="landmarks", n_landmarks=40, random_state=seed), X, y)
        for seed in range(8)
    ]
    assert np.mean([is_better(a, b) for a in twins for b in twins]) < 0.05
