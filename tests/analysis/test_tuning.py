import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from scipy.sparse import csr_array
from sklearn.model_selection import GridSearchCV, ShuffleSplit, cross_val_score
from sklearn.svm import SVC

from svmviz import SVM, bias_variance, tune
from svmviz.analysis.tuning import GRIDS, Tuning, tune_row
from svmviz.analysis.validation import folds
from svmviz.model.settings import Settings
from svmviz.model.spec import check_all

CS, SIGMAS = [10, 0.3, 1], [1, 0.2]  # out of order on purpose


@pytest.mark.parametrize("cv", [5, ShuffleSplit(3, test_size=0.3, random_state=0)])
def test_the_map_is_that_of_grid_search(load, cv):
    X, y = load("moons", 103)
    grid = {"C": CS, "gamma": [1 / (2 * sigma**2) for sigma in SIGMAS]}
    results = GridSearchCV(SVC(tol=1e-6), grid, cv=cv).fit(X, y).cv_results_
    tuning = tune(X, y, CS, SIGMAS, cv)
    assert tuning.scores == pytest.approx(results["mean_test_score"].reshape(3, 2).T)
    assert tuning.spread == pytest.approx(results["std_test_score"].reshape(3, 2).T)


def test_ex6data3_has_a_three_way_tie(real_data):
    file = loadmat(real_data / "ex6data3.mat")
    _, Cs, sigmas = GRIDS["ng"]
    tuning = tune(file["X"], file["y"], Cs, sigmas, validation=(file["Xval"], file["yval"]))
    assert tuning.best == [(1, 0.1), (1, 0.3), (3, 0.1)]
    assert tuning.scores.max() == pytest.approx(193 / 200)


def test_a_validation_set_is_judged_and_never_trained_on(load):
    (X, y), (X_new, y_new) = load("moons"), load("moons", 60, seed=1)
    score = tune(X, y, [100], [0.1], validation=(X_new, y_new)).scores.item()
    assert score == pytest.approx(SVC(C=100, gamma=50).fit(X, y).score(X_new, y_new))


def test_a_map_fills_in_row_by_row(load):
    X, y = load("moons")
    assert Tuning.from_rows(CS, SIGMAS, {}).best == []
    row = pickle.loads(pickle.dumps(tune_row(Settings(), 0.2, CS, X, y, folds(y))))
    partial = Tuning.from_rows(CS, SIGMAS, {0.2: row})
    assert np.isnan(partial.scores[0]).all()
    assert np.array_equal(partial.scores[1], tune(X, y, CS, SIGMAS).scores[1])
    assert {sigma for _, sigma in partial.best} == {0.2}


@pytest.mark.parametrize(("model", "calls"), [(None, [(1, 2), (2, 2)]), (SVM("linear"), [(1, 1)])])
def test_a_kernel_without_sigma_is_trained_once(load, model, calls):
    seen = []
    tuning = tune(*load("moons", 30), CS, SIGMAS, model=model, progress=lambda *a: seen.append(a))
    assert seen == calls
    assert np.isfinite(tuning.scores).sum() == 6


def test_every_cell_can_be_loaded_into_the_sliders():
    assert (len(GRIDS["wide"].Cs), len(GRIDS["wide"].sigmas)) == (12, 12)
    for _, Cs, sigmas in GRIDS.values():
        for C, sigma in zip(Cs, sigmas, strict=True):
            check_all(Settings(C=C, sigma=sigma), within_range=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Cs": []}, "Cs must"),
        ({"sigmas": [1, 0]}, "sigmas must"),
        ({"y": [0, 1]}, "one label"),
        ({"y": np.linspace(0, 1, 20)}, "not classes"),
        ({"X": np.full((20, 2), np.nan)}, "NaN"),
        ({"X": csr_array(np.ones((20, 2)))}, "Sparse"),
        ({"X": np.full((20, 2), pd.NA)}, "no gaps"),
        ({"y": ["a", "b", "a", None] * 5}, "missing values"),
        ({"cv": [(np.arange(20), np.arange(0))]}, "no rows"),
        ({"model": SVC()}, "not SVC"),
        ({"scale": "zscore"}, "scale must"),
        ({"validation": ([[1, 2, 3]], ["A"])}, "3 features"),
        ({"validation": ([[1, 2]], [0])}, "held-out labels"),
    ],
)
def test_bad_input_is_named(load, change, message):
    X, y = load("moons", 20)
    with pytest.raises(ValueError, match=message):
        tune(**{"X": X, "y": y} | change)


def test_chi2_is_measured_on_the_features_as_given(load):
    X, y = load("moons")
    X, model = 10 * (X - X.min()), SVM("chi2", sigma=0.1)
    score = tune(X, y, [1], [0.1], model=model).scores.item()
    assert score == pytest.approx(cross_val_score(model, X, y).mean())


def test_held_out_columns_in_another_order_are_refused(load):
    X, y = load("moons", 20)
    frame = pd.DataFrame(X, columns=["a", "b"])
    with pytest.raises(ValueError, match="same order"):
        tune(frame, y, validation=(frame[["b", "a"]], y))
    with pytest.raises(ValueError, match="same order"):
        bias_variance(SVM(), frame, y, frame[["b", "a"]], y)
