import itertools
import time

import numpy as np
import pytest
from scipy.stats import binomtest, norm, ttest_rel, wilcoxon
from sklearn.datasets import make_moons
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from svmviz.analysis.comparison import is_better, measure, timed
from svmviz.analysis.training_set import TrainingSet
from svmviz.analysis.validation import HeldOut, folds
from svmviz.model.settings import Settings
from svmviz.model.tasks import TASKS

MOONS = TrainingSet(*make_moons(210, noise=0.2, random_state=0))
CUTS = folds(MOONS)


def test_a_measurement_matches_scikit_learn():
    peer = SVC(gamma=2, tol=1e-6)
    measured = measure(MOONS, CUTS, Settings(sigma=0.5))
    expected = cross_val_score(peer, MOONS.X, MOONS.y)
    assert measured.held_out.score("accuracy") == pytest.approx(expected.mean())
    assert measured.held_out.spread("accuracy") == pytest.approx(expected.std())


def scored(y, f):
    return HeldOut(y, f[:, None], np.arange(2), (len(y) // 5,) * 5, True)


@pytest.mark.parametrize(
    ("wins", "losses"),
    [(0, 0), (5, 0), (6, 0), (0, 6), (14, 6), (15, 5), (2063, 1937), (2062, 1938)],
)
def test_accuracies_are_compared_by_an_exact_sign_test(wins, losses):
    rows, y = np.arange(5000), np.ones(5000, dtype=int)
    line, curve = scored(y, (rows >= wins) - 0.5), scored(y, (rows < 5000 - losses) - 0.5)
    decisive = wins > losses and binomtest(wins, wins + losses).pvalue < 0.05
    assert is_better(curve, line, "accuracy") == decisive


@pytest.mark.parametrize("scoring", TASKS["classes"].scorings)
def test_equal_models_are_seldom_told_apart_and_a_gulf_usually_is(scoring):
    rng, y = np.random.default_rng(0), (np.arange(500) % 10 == 0).astype(int)

    def model(skill):
        return scored(y, skill * (2 * y - 1) + rng.normal(size=len(y)))

    assert np.mean([is_better(model(0.5), model(0.5), scoring) for _ in range(300)]) < 0.04
    assert np.mean([is_better(model(1.2), model(0.3), scoring) for _ in range(30)]) > 0.9


def test_the_scoring_decides_who_wins_on_a_rare_class():
    y = (np.arange(500) % 20 == 0).astype(int)
    ignoring, finding = scored(y, -np.ones(500)), scored(y, (np.arange(500) % 5 == 0) - 0.5)
    assert is_better(ignoring, finding, "accuracy")
    assert is_better(finding, ignoring, "balanced_accuracy")


def test_quick_work_takes_some_time_even_on_a_browsers_coarse_clock(monkeypatch):
    readings = itertools.count()  # twenty to each tick of a millisecond
    monkeypatch.setattr(time, "perf_counter", lambda: next(readings) // 20 / 1000)
    assert timed(lambda: None)[1] == pytest.approx(0.00005, rel=0.25)


def regressed(y, errors):
    return HeldOut(y, (y + errors)[:, None], np.empty(0), (len(y) // 5,) * 5, True, "regression")


def test_regressions_are_told_apart_by_the_mean_or_the_ranks_of_their_errors():
    rng = np.random.default_rng(0)

    def better(*noises):
        y, errors = rng.normal(size=200), rng.normal(size=(2, 200)) * np.c_[noises].T
        gains = errors[1] ** 2 - errors[0] ** 2
        p = wilcoxon(gains, alternative="greater", correction=True, method="approx").pvalue
        p_of_mean = norm.sf(gains.sum() / np.linalg.norm(gains))
        found = is_better(regressed(y, errors[0]), regressed(y, errors[1]), "r2")
        assert found == (gains.sum() > 0 and min(p, p_of_mean) < 0.0125)
        return found

    assert np.mean([better(0.5, 0.5) for _ in range(200)]) < 0.05
    assert np.mean([better(0.4, 0.6) for _ in range(30)]) > 0.9


def test_a_gulf_on_a_fifth_of_the_rows_is_no_close_call():
    y, curved, straight = np.random.default_rng(0).normal(size=(3, 500)) * [[2], [0.4], [0.2]]
    straight[:100] += 2
    assert wilcoxon(straight**2 - curved**2).pvalue > 0.5
    assert ttest_rel(straight**2, curved**2).pvalue < 1e-10
    assert is_better(regressed(y, curved), regressed(y, straight), "r2")


def test_one_wild_error_does_not_hide_a_gap():
    y, close, far = np.random.default_rng(0).normal(size=(3, 70)) * [[1], [0.3], [0.8]]
    far[0] = 30
    assert is_better(regressed(y, close), regressed(y, far), "r2")
