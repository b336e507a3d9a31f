from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from svmviz.model.estimator import SVM
from svmviz.model.settings import Settings


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "svm",
    [SVM(), SVM("linear", probability=True), SVM(trainer="descent", loss="logistic")],
    ids=repr,
)
def test_follows_scikit_learns_conventions(svm):
    check_estimator(svm)


def test_the_parameters_are_the_settings():
    assert SVM().get_params() == {**asdict(Settings()), "probability": False}


def test_learned_values_are_shaped_as_in_scikit_learn(moons):
    X, y = moons()
    ours, peer = SVM("linear").fit(X, y), SVC(kernel="linear", tol=1e-6).fit(X, y)
    assert ours.coef_ == pytest.approx(peer.coef_, abs=1e-4)
    assert ours.intercept_ == pytest.approx(peer.intercept_, abs=1e-4)
    assert ours.support_.tolist() == sorted(peer.support_)
    assert ours.surface([0, 1, 2], [0, 1]).shape == (2, 3)
    assert not hasattr(SVM().fit(X, y), "coef_")
    assert not hasattr(ours, "predict_proba")


def test_bytes_and_data_frames():
    X = np.random.default_rng(0).integers(256, size=(40, 3), dtype=np.uint8)
    y = (X[:, 0] > X[:, 1]).astype(np.uint8)
    expected = SVM("linear").fit(X.astype(float), y.astype(int)).objective_
    assert SVM("linear").fit(X, y).objective_ == expected
    framed = SVM("linear").fit(pd.DataFrame(X, columns=list("abc")), pd.Series(y))
    assert framed.objective_ == pytest.approx(expected)
    assert framed.feature_names_in_.tolist() == list("abc")


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pd.DataFrame])
def test_strings(wrap):
    texts, y = wrap(["xaaay", "xbbby", "aaaz", "bbbz"] * 2), ["a", "b"] * 4
    assert cross_val_score(SVM("string", probability=True), texts, y, cv=2).tolist() == [1, 1]


def test_chi2_refuses_negative_rows_after_fitting_too():
    with pytest.raises(ValueError, match="Negative"):
        SVM("chi2").fit([[0], [1]], [0, 1]).predict([[-1]])


def test_divergence_warns_with_the_remedy(moons):
    svm = SVM(trainer="descent", schedule="constant", reduction="mean", learning_rate=10, lam=100)
    with pytest.warns(ConvergenceWarning, match="Lower the learning rate"):
        svm.fit(*moons())


def test_the_support_under_descent_is_nearly_that_of_the_optimum(moons):
    X, y = moons()
    rough, exact = (set(SVM(trainer=name).fit(X, y).support_) for name in ("descent", "exact"))
    assert len(rough & exact) > 0.8 * len(rough | exact)
    assert not len(SVM(trainer="descent", loss="logistic").fit(X, y).support_)


def test_numpy_scalars_act_as_plain_numbers(moons):
    narrow, plain = (SVM(trainer="descent", batch_size=size) for size in (np.int8(64), 64))
    assert narrow.fit(*moons()).objective_ == plain.fit(*moons()).objective_


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_a_missing_label_is_named(gap):
    with pytest.raises(ValueError, match="missing values"):
        SVM().fit([[0], [1], [2]], np.array(["a", "b", gap], dtype=object))


def test_a_surface_takes_axes_and_not_a_mesh(moons):
    with pytest.raises(ValueError, match="two axes"):
        SVM().fit(*moons()).surface(*np.meshgrid([0, 1], [0, 1]))


def test_substrings_longer_than_every_text_are_refused():
    with pytest.raises(ValueError, match="lower the degree"):
        SVM("string", degree=5).fit(["abcd", "dcb"], [0, 1])
