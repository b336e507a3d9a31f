"""The solver on programs in general, against Clarabel and scikit-learn."""

import subprocess
import sys

import clarabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR, OneClassSVM

from svmviz.model import computed, spaces
from svmviz.model.computed import Computed
from svmviz.model.exact import NotSeparableError, Program, UnresolvedMarginError, solve
from svmviz.model.kernels import gamma_of
from svmviz.model.settings import Settings
from svmviz.model.spaces import Factored, Features, Stored
from svmviz.model.tasks.classes import class_terms


def optimum(program):
    (solution,), timed_out = solve([program])
    assert not timed_out
    return solution


def test_a_clearance_changes_no_scale_of_a_program_without_targets():
    zeros = np.zeros(4)
    program = Program(Stored(np.eye(4)), zeros, zeros, np.ones(4), total=2)
    aim = program.with_clearance(1e-10)
    assert aim.target.all()
    assert (aim.reach, aim.resolution) == (0.75, 0.75)


def clarabel_value(K, program):
    """The dual's greatest value, with β split into its positive and negative parts."""
    m, eye = program.rows, np.eye(2 * program.rows)
    P = sparse.triu(np.block([[K, -K], [-K, K]]), format="csc")
    q = np.r_[-program.target, program.target] + program.epsilon
    A = sparse.csc_matrix(np.vstack([np.r_[np.ones(m), -np.ones(m)], eye, -eye]))
    limits = np.r_[program.total, program.high, -program.low, np.zeros(2 * m)]
    options = clarabel.DefaultSettings()
    options.verbose = False
    options.tol_gap_abs = options.tol_gap_rel = options.tol_feas = 1e-11
    cones = [clarabel.ZeroConeT(1), clarabel.NonnegativeConeT(4 * m)]
    return -clarabel.DefaultSolver(P, q, A, limits, cones, options).solve().obj_val


def random_program(space, rng, c):
    """Boxes of any size on either side of 0, some of them empty."""
    m = space.rows
    low, high = c * rng.random((2, m)) * (rng.random((2, m)) < 0.7) * [[-1], [1]]
    low[0], high[0] = -c, c
    total = rng.choice([0, 0.3 * high.sum(), 0.1 * low.sum()])
    target = rng.normal(size=m) * rng.choice([0.1, 1, 30])
    return Program(space, target, low, high, total, rng.choice([0, 0.05, 0.5]))


def assert_feasible(program, beta):
    assert (program.low <= beta).all()
    assert (beta <= program.high).all()
    assert beta.sum() == pytest.approx(program.total, abs=1e-9 * program.width.sum())


@given(
    st.integers(0, 10**6),
    st.sampled_from([2, 3, 12, 40]),
    st.sampled_from([1e-3, 1, 300]),
    st.sampled_from(["features", "linear", "gaussian"]),
)
def test_any_box_and_linear_term_match_a_general_qp_solver(seed, rows, c, kind):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    X[::4] = X[rng.integers(rows, size=len(X[::4]))]
    K = rbf_kernel(X, gamma=rng.choice([0.02, 1, 30])) if kind == "gaussian" else X @ X.T
    program = random_program(Features(X) if kind == "features" else Stored(K), rng, c)
    solution, theirs = optimum(program), clarabel_value(K, program)
    assert_feasible(program, solution.beta)
    assert solution.value == pytest.approx(theirs, rel=1e-4, abs=1e-9)
    assert solution.bound == pytest.approx(theirs, rel=1e-4, abs=1e-9)


# Between them these take every route: gradient steps, pair steps, a factor of low rank, Newton.
ROUTES = [(200, 2, 0.7), (200, 12, 1.5), (600, 2, 2), (600, 2, 0.25), (600, 12, 2), (600, 12, 0.7)]


@pytest.mark.parametrize(("rows", "features", "sigma"), ROUTES)
@pytest.mark.parametrize("seed", range(3))
def test_every_route_certifies_a_random_program(rows, features, sigma, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    X[::9] = X[rng.integers(rows, size=len(X[::9]))]
    K = rbf_kernel(X, gamma=1 / (2 * sigma**2))
    space = Stored(K) if rows <= spaces.SMALL else Computed(X, Settings(sigma=sigma))
    program = random_program(space, rng, 10.0 ** (seed - 1))
    solution = optimum(program)
    beta, residual = solution.beta, program.target - K @ solution.w - solution.b
    assert_feasible(program, beta)
    # Weak duality, written out afresh: these two values bracket the optimum.
    dual = program.target @ beta - program.epsilon * np.abs(beta).sum() - beta @ K @ beta / 2
    below, above = (np.maximum(side * residual - program.epsilon, 0) for side in (1, -1))
    primal = solution.w @ K @ solution.w / 2 + program.total * solution.b
    primal += program.high @ below - program.low @ above
    assert solution.value == pytest.approx(primal, rel=1e-8)
    assert dual == pytest.approx(primal, rel=1e-3)


@pytest.mark.parametrize(("rows", "features", "sigma"), ROUTES)
def test_regression_and_outliers_only_fill_in_the_terms(rows, features, sigma):
    rng = np.random.default_rng(0)
    X, ones = rng.normal(size=(rows, features)), np.ones(rows)
    y, settings = np.sin(2 * X[:, 0]) + 0.2 * rng.normal(size=rows), Settings(sigma=sigma)
    space = Computed(X, settings) if rows > spaces.SMALL else Computed(X, settings).stored()
    regression = optimum(Program(space, y, -3 * ones, 3 * ones, epsilon=0.1))
    svr = SVR(C=3, gamma=gamma_of(settings.width), epsilon=0.1, tol=1e-6).fit(X, y)
    assert regression.f == pytest.approx(svr.predict(X), abs=5e-3)
    outliers = optimum(Program(space, 0 * ones, 0 * ones, ones, total=0.2 * rows))
    peer = OneClassSVM(nu=0.2, gamma=gamma_of(settings.width), tol=1e-6).fit(X)
    assert outliers.f == pytest.approx(peer.decision_function(X), abs=5e-3)


@pytest.mark.parametrize("rows", [30, 200, 600])
@pytest.mark.parametrize("make_space", [Features, lambda X: Stored(X @ X.T), Factored])
def test_the_hard_margin_is_found_or_shown_not_to_exist(rows, make_space):
    rng = np.random.default_rng(0)
    X, y = rng.uniform(-1, 1, (rows, 2)), np.where(np.arange(rows) % 2, 1.0, -1.0)
    X[:, 0] = y * (0.01 + np.abs(X[:, 0]))
    X[:3] = [(-0.01, -1), (0.01, 0), (-0.01, 1)]
    solution = optimum(Program(make_space(X), **class_terms(y, np.inf)))
    assert solution.loss == 0
    assert solution.square == pytest.approx(100**2, rel=1e-4)
    X[4] = 0.5, 0
    X[[3, 5]] = (0.9, -1), (0.9, 1)
    with pytest.raises(NotSeparableError if make_space is Features else UnresolvedMarginError):
        optimum(Program(make_space(X), **class_terms(y, np.inf)))


def test_a_kernel_too_large_for_its_cache_gives_the_same_optimum(monkeypatch):
    X, labels = make_classification(900, 12, random_state=0)
    y = 2.0 * labels - 1
    for sigma in (1, 3, 30):
        roomy = optimum(Program(Computed(X, Settings(sigma=sigma)), **class_terms(y, 2.0)))
        with monkeypatch.context() as patch:
            patch.setattr(computed, "CACHE_BYTES", 900 * 8 * 260)
            cramped = optimum(Program(Computed(X, Settings(sigma=sigma)), **class_terms(y, 2.0)))
        K = rbf_kernel(X, gamma=1 / (2 * sigma**2))
        assert cramped.scores == pytest.approx(K @ cramped.w, abs=1e-10)
        assert cramped.gap <= 1e-3
        assert cramped.value == pytest.approx(roomy.value, rel=1e-3)


def test_training_needs_only_numpy():
    script = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["scipy", "sklearn", "threadpoolctl", "joblib"]))
        import numpy as np
        from svmviz.model.settings import Settings
        from svmviz.model.train import train
        rng = np.random.default_rng(0)
        for rows, features in (100, 2), (500, 2), (500, 12), (500, 300):
            X = rng.random((rows, features))
            for settings in (
                Settings(), Settings(sigma=0.05), Settings(sigma=1e-5), Settings(loss="logistic"),
                Settings("linear"), Settings("polynomial"), Settings("landmarks"),
            ):
                assert train(X, X[:, 0] + 0.3 * rng.random(rows) > 0.6, settings).converged
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_targets_with_a_long_tail_are_certified():
    rng = np.random.default_rng(0)
    X, y, c = rng.normal(size=(700, 20)), rng.normal(size=700), np.full(700, 100.0)
    y[0] = 12
    assert optimum(Program(Computed(X, Settings(sigma=1)), y, -c, c, epsilon=0.1)).gap <= 1e-3
