"""Regression and outliers, against scikit-learn and a general QP solver."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn import svm
from sklearn.utils.estimator_checks import check_estimator

from svmviz import SVR, OneClassSVM
from svmviz.errors import UserError
from svmviz.model.exact import Program
from svmviz.model.gram import gram
from svmviz.model.kernels import KERNELS
from svmviz.model.settings import Settings
from svmviz.model.train import train, train_along
from tests.model.test_program import clarabel_value

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
seeds = st.integers(0, 10**6)
sizes = st.sampled_from([1, 2, 3, 12, 40])
kernels = st.sampled_from(["linear", "gaussian", "polynomial"])
shapes = st.sampled_from(["plain", "repeated rows", "one row", "on a line", "one label", "far"])


def awkward(seed, rows, shape):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2))
    if shape == "repeated rows":
        X = X[rng.integers(max(rows // 3, 1), size=rows)]
    elif shape == "one row":
        X[:] = X[0]
    elif shape == "on a line":
        X[:, 1] = 2 * X[:, 0]
    y = np.sin(2 * X[:, 0]) + 0.3 * rng.normal(size=rows)
    return X, {"one label": 0 * y + 3, "far": 1e6 + 50 * y}.get(shape, y)


def wave(rows, features=1):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, features))
    return X, np.sin(2 * X[:, 0]) + 0.2 * rng.normal(size=rows)


def in_libsvm(model):
    settings = model.model_.settings
    return settings.svc_kernel | {"tol": 1e-5}


def peer_terms(peer, K):
    """w·φ(x) for each row, and ‖w‖²."""
    scores = K[:, peer.support_] @ peer.dual_coef_[0]
    return scores, scores[peer.support_] @ peer.dual_coef_[0]


@given(seeds, sizes, kernels, shapes, st.sampled_from([0.01, 1, 30]), st.sampled_from([0, 0.1, 5]))
def test_regression_reaches_the_optimum(seed, rows, kernel, shape, C, epsilon):
    (X, y), lam, ones = awkward(seed, rows, shape), 0.5, np.ones(rows)
    model = SVR(kernel, C=C, lam=lam, epsilon=epsilon, degree=2).fit(X, y)
    K, c = gram(X, X, model.model_.settings), C / lam

    def objective(f, square):
        return C * np.maximum(np.abs(y - f) - epsilon, 0).sum() + lam / 2 * square

    program = Program(None, y - y.mean(), -c * ones, c * ones, epsilon=epsilon)
    best = pytest.approx(lam * clarabel_value(K, program), rel=1e-3, abs=1e-6)
    assert model.objective_ == best
    assert objective(model.predict(X), model.model_.norms[0] ** 2) == best
    peer = svm.SVR(C=c, epsilon=epsilon, **in_libsvm(model)).fit(X, y)
    assert model.objective_ <= 1.001 * objective(peer.predict(X), peer_terms(peer, K)[1]) + 1e-6


@given(seeds, sizes, kernels, shapes, st.sampled_from([0.01, 0.1, 0.5, 0.9, 1]))
def test_outliers_reach_the_optimum_and_nu_bounds_them(seed, rows, kernel, shape, nu):
    X, ones = awkward(seed, rows, shape)[0], np.ones(rows)
    model = OneClassSVM(kernel, nu=nu, degree=2).fit(X)
    K = gram(X, X, model.model_.settings)
    best = clarabel_value(K, Program(None, 0 * ones, 0 * ones, ones, total=nu * rows))
    assert model.objective_ == pytest.approx(best, rel=1e-3, abs=1e-6)
    assert (model.predict(X) < 0).sum() <= nu * rows + 1e-9 <= len(model.support_) + 1e-4
    if nu < 1:  # where libsvm has no intercept
        peer = svm.OneClassSVM(nu=nu, **in_libsvm(model)).fit(X)
        assert model.objective_ == pytest.approx(-peer_terms(peer, K)[1] / 2, rel=1e-3, abs=1e-5)


@pytest.mark.parametrize(("rows", "features"), [(200, 2), (1200, 2), (1200, 10)])
@pytest.mark.parametrize("sigma", ["auto", 0.15])
def test_larger_problems_match_scikit_learn(rows, features, sigma):
    X, y = wave(rows, features)
    ours = SVR(C=3, sigma=sigma).fit(X, y)
    peer = svm.SVR(C=3, **in_libsvm(ours)).fit(X, y)
    loss = np.maximum(np.abs(y - peer.predict(X)) - 0.1, 0).sum()
    square = peer_terms(peer, gram(X, X, ours.model_.settings))[1]
    assert ours.objective_ == pytest.approx(3 * loss + square / 2, rel=1e-3)
    assert np.abs(ours.predict(X + 0.1) - peer.predict(X + 0.1)).mean() < 0.005
    ours = OneClassSVM(nu=0.2, sigma=sigma).fit(X)
    peer = svm.OneClassSVM(nu=0.2, **in_libsvm(ours)).fit(X)
    assert ours.score_samples(X) == pytest.approx(peer.score_samples(X), rel=0.02, abs=0.01)
    assert ours.offset_ == pytest.approx(peer.offset_, rel=0.01)
    square = peer_terms(peer, gram(X, X, ours.model_.settings))[1]
    assert ours.objective_ == pytest.approx(-square / 2, rel=1e-3)
    assert (ours.predict(X) < 0).mean() <= 0.2 <= len(ours.support_) / rows


@pytest.mark.parametrize(("rows", "gamma"), [(700, 10), (900, 5), (900, 40)])
def test_rows_on_the_edge_are_inside_when_hundreds_lie_there(rows, gamma):
    X = np.random.default_rng(0).uniform(-2, 2, size=(rows, 2))
    ours = OneClassSVM(nu=0.03, gamma=gamma).fit(X)
    peer = svm.OneClassSVM(nu=0.03, gamma=gamma, tol=1e-8).fit(X)
    assert (ours.predict(X) < 0).sum() == (peer.decision_function(X) < -1e-6).sum()


@pytest.mark.parametrize("sigma", [0.01, 0.02, 0.05])
@pytest.mark.parametrize("rows", [110, 600])
def test_rows_too_far_apart_to_meet_are_inside_in_any_batch(rows, sigma):
    X = np.random.default_rng(0).normal(size=(rows, 50))
    model = OneClassSVM(nu=0.01, sigma=sigma).fit(X)
    assert (model.predict(X) == 1).all()
    assert all(model.predict([row]) == 1 for row in X[:50])


def test_a_few_far_labels_do_not_stall_a_narrow_kernel():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(800, 100)), rng.normal(size=800)
    y[0] = 15
    assert SVR(C=100, sigma=2).fit(X, y).model_.gap <= 1e-3


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [SVR(), SVR("linear"), OneClassSVM()], ids=repr)
def test_scikit_learns_conventions(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("estimator", [SVR(lam=2), OneClassSVM()])
def test_dual_coefficients_and_sparse_rows_give_the_same_f(estimator):
    X, y = wave(60, 3)
    f = estimator.fit(csr_array(X), y).model_.scores(X)[:, 0]
    K = gram(estimator.fit(X, y).support_vectors_, X, estimator.model_.settings)
    assert (estimator.dual_coef_ @ K + estimator.intercept_)[0] == pytest.approx(f, abs=1e-6)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("estimator", [SVR, OneClassSVM])
def test_every_kernel_serves_both(estimator, kernel):
    X, y = wave(40, 2)
    texts = ["".join(letters) for letters in np.random.default_rng(0).choice(list("AC"), (40, 9))]
    rows = texts if KERNELS[kernel].reads_text else np.abs(X)
    model = estimator(kernel).fit(rows, y).model_
    assert model.scores(rows) == pytest.approx(model.train_scores, abs=1e-7)


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
@pytest.mark.parametrize("C", [0.1, 1, 10])
@pytest.mark.parametrize("unit", [1, 20])
def test_descent_comes_close_to_the_optimum(kernel, C, unit):
    X, y = wave(200)
    exact, descent = (
        SVR(kernel, C=C * unit, epsilon=0.1 * unit, trainer=trainer).fit(X, 100 + unit * y)
        for trainer in ("exact", "descent")
    )
    assert 0.9999 < descent.objective_ / exact.objective_ < 1.05


def test_the_textbook_step_moves_f_towards_rows_outside_the_tube():
    X, y = np.array([[1.0], [2.0], [4.0]]), np.array([-3, 0.05, 2.95])
    model = SVR("linear", trainer="descent", schedule="constant", steps=1).fit(X, y)
    assert model.coef_[0] == pytest.approx([0.1 * (-1 + 4) / 3])


@pytest.mark.parametrize("trainer", ["exact", "descent"])
def test_a_standardised_label_comes_back_in_its_own_units(trainer):
    X, y = wave(80)
    y = (y - y.mean()) / y.std()
    plain = train(X, y, Settings(task="regression", trainer=trainer))
    settings = Settings(task="regression", trainer=trainer, standardises_label=True)
    scaled = train(X, 5000 + 300 * y, settings)
    assert scaled.predict(X) == pytest.approx(5000 + 300 * plain.predict(X))
    assert (scaled.objective, scaled.tube) == pytest.approx((plain.objective, 30))


def test_warm_starts_change_no_answer():
    X, y = wave(150)
    settings = Settings(task="regression", standardises_label=True)
    for model in train_along(X, 9 * y + 4, settings, [0.1, 1, 100]):
        assert model.objective == pytest.approx(train(X, 9 * y + 4, model.settings).objective, 1e-4)
    warm, settings = train(X, y, Settings(task="outliers")), Settings(task="outliers", nu=0.3)
    cold = train(X, y, settings)
    assert train(X, y, settings, warm=warm).objective == pytest.approx(cold.objective, 1e-4)


@pytest.mark.parametrize(
    ("estimator", "y", "cause"),
    [
        (SVR(), ["a", "b"], "needs a number"),
        (SVR(), [1, np.nan], "NaN"),
        (SVR(epsilon=-1), [1, 2], "epsilon"),
        (SVR(C=np.inf), [1, 2], "for classes only"),
        (OneClassSVM(nu=1.5), None, "nu must"),
        (OneClassSVM(nu=0), None, "nu must"),
    ],
)
def test_bad_input_is_named(estimator, y, cause):
    with pytest.raises(UserError, match=cause):
        estimator.fit([[0], [1]], y)
