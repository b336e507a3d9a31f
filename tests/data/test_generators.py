import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.datasets import make_moons
from sklearn.metrics import pairwise_distances
from sklearn.svm import SVC

from svmviz.data.generators import GENERATORS, MOTIF, OUTLIER_ROW

PLANAR = ["moons", "circles", "blobs", "outlier", "overlap", "xor", "spirals"]


def draw(name, rows=300, noise=0.2, seed=0):
    return GENERATORS[name].draw(GENERATORS[name].counts(rows), noise, np.random.default_rng(seed))


@pytest.mark.parametrize("name", GENERATORS)
@pytest.mark.parametrize("noise", [0, 1])
def test_counts_and_seed_decide_the_draw(name, noise):
    X, y = GENERATORS[name].draw((7, 3), noise, np.random.default_rng(1))
    again, _ = GENERATORS[name].draw((7, 3), noise, np.random.default_rng(1))
    assert np.bincount(y).tolist() == [7, 3]
    assert len(X) == 10
    assert np.array_equal(X, again)


@pytest.mark.parametrize("name", PLANAR)
def test_noise_moves_the_same_points(name):
    moved = draw(name, noise=0.21)[0] - draw(name, noise=0.2)[0]
    assert 0 < np.median(np.abs(moved)) < 0.02


@pytest.mark.parametrize("name", PLANAR)
def test_the_default_model_is_close_to_the_bayes_error(name):
    X, y = draw(name)
    X_new, y_new = draw(name, 2000, seed=1)
    bayes = np.mean((GENERATORS[name].posterior(X_new, 0.2) > 0.5) == y_new)
    assert 3 < np.ptp(X, axis=0).max() < 5.5
    assert SVC(gamma=2).fit(X, y).score(X_new, y_new) == pytest.approx(bayes, abs=0.02)


@pytest.mark.parametrize("name", [*PLANAR, "lopsided"])
def test_the_posterior_is_calibrated(name):
    X, y = draw(name, 20_000, noise=0.7)
    p = GENERATORS[name].posterior(X, 0.7)
    for rows in np.array_split(np.argsort(p), 8):
        assert y[rows].mean() == pytest.approx(p[rows].mean(), abs=0.03)


def test_the_overlap_posterior_is_the_ratio_of_two_gaussians():
    X, _ = draw("overlap")
    first, second = (multivariate_normal([s * 0.55, s * 0.35], 0.6**2).pdf(X) for s in (-1, 1))
    assert GENERATORS["overlap"].posterior(X, 0.2) == pytest.approx(second / (first + second))


@pytest.mark.parametrize("name", PLANAR)
@pytest.mark.parametrize("noise", [0, 0.2])
def test_the_posterior_survives_far_from_the_data(name, noise):
    with np.errstate(all="raise"):
        p = GENERATORS[name].posterior(np.array([[1e6, -1e6], [0, 0], [-300, 5]]), noise)
    assert np.all((p >= 0) & (p <= 1))


@pytest.mark.parametrize("name", ["moons", "circles", "spirals"])
def test_without_noise_the_posterior_is_certain(name):
    X, y = draw(name, noise=0)
    assert np.array_equal(GENERATORS[name].posterior(X, 0), y)


def test_moons_are_those_of_scikit_learn():
    curve, labels = make_moons(2000)
    X, y = draw("moons", noise=0)
    distances = pairwise_distances(X, curve)
    assert distances.min(axis=1).max() < 0.01
    assert np.array_equal(labels[distances.argmin(axis=1)], y)
    assert np.std(draw("moons", noise=0.3)[0] - X) == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("seed", range(10))
def test_blobs_have_a_diagonal_street(seed):
    X, y = draw("blobs", 5000, seed=seed)
    across = X.sum(axis=1)
    assert across[y == 0].max() < across[y == 1].min()


@pytest.mark.parametrize("seed", range(10))
def test_only_a_large_C_swings_to_fit_the_outlier(seed):
    X, y = draw("outlier", seed=seed)
    relaxed, strict = (SVC(kernel="linear", C=C).fit(X, y) for C in (1, 100))
    assert np.flatnonzero(relaxed.predict(X) != y).tolist() == [OUTLIER_ROW]
    assert strict.score(X, y) == 1
    swing = np.arctan2(*relaxed.coef_[0]) - np.arctan2(*strict.coef_[0])
    assert abs(np.degrees(swing)) > 8


def test_noise_mutates_the_motif():
    def carriers(noise):
        X, y = draw("dna", noise=noise)
        return [np.mean([MOTIF in strand for strand in X[y == label]]) for label in (0, 1)]

    assert carriers(0) == [0, 1]
    assert 0.2 < carriers(0.2)[1] < 0.7


def test_a_line_does_as_well_on_documents_as_any_gaussian():
    (X, y), new = draw("wide"), draw("wide", 600, seed=1)
    line = SVC(kernel="linear").fit(X, y).score(*new)
    curve = max(SVC(gamma=gamma, C=10).fit(X, y).score(*new) for gamma in (0.1, 0.5, 2))
    assert line > max(0.9, curve - 0.015)
    assert GENERATORS["wide"].posterior(X, 0.2) is None
