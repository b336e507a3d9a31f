from itertools import islice

import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels

from svmviz.model.settings import Settings
from svmviz.model.smo import smo
from svmviz.model.train import train


def dual(alpha, K, y, lam, delta):
    return delta * alpha.sum() - (alpha * y) @ K @ (alpha * y) / (2 * lam)


@pytest.mark.parametrize("seed", range(24))
def test_smo_climbs_within_the_constraints_to_the_exact_trainers_optimum(seed):
    rng = np.random.default_rng(seed)
    y = np.resize([1.0, -1.0, -1.0], 24)
    X = rng.normal(size=(24, 2)) + 0.7 * y[:, None]
    X[3], X[5] = X[0], X[6]  # one point twice, in the same class and in both
    C, lam, delta = 10 ** rng.uniform(-0.7, 0.7, 3)
    weights = rng.integers(0, 3, 24) + (np.arange(24) < 2)
    kernel = ("linear", "gaussian")[seed % 2]
    K = pairwise_kernels(X, metric="rbf", gamma=0.5) if seed % 2 else X @ X.T
    settings = Settings(kernel=kernel, C=C, lam=lam, delta=delta, sigma=1.0)
    optimum = train(X, y, settings, sample_weight=weights)

    steps = list(islice(smo(K, y, C * weights, lam, delta), 20_000))
    alphas = np.array([np.zeros(24), *(step.alpha for step in steps)])
    duals = [dual(alpha, K, y, lam, delta) for alpha in alphas]
    assert len(steps) < 20_000
    assert duals[-1] == pytest.approx(optimum.objective, rel=1e-5)
    assert np.diff(duals).min() > -1e-12 * duals[-1]
    assert ((alphas >= 0) & (alphas <= C * weights)).all()
    assert alphas @ y == pytest.approx(0, abs=1e-9)
    assert (np.diff(alphas, axis=0) != 0).sum(axis=1).max() == 2


@pytest.mark.parametrize(("C", "alpha"), [(100, 0.4), (0.1, 0.1)])
def test_two_points_take_one_step_to_the_peak_or_to_the_edge(C, alpha):
    X = np.array([[0.0, 0.0], [1.0, 2.0]])
    (step,) = smo(X @ X.T, np.array([-1.0, 1.0]), np.full(2, C))
    assert (step.peak, step.taken, *step.alpha) == pytest.approx((0.4, alpha, alpha, alpha))
