"""Answers on well-known files, as scikit-learn, LIBSVM and Andrew Ng's course give them."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from sklearn.datasets import load_svmlight_file

from svmviz.model.estimator import SVM


def mat(path, X="X", y="y"):
    data = loadmat(path)
    return data[X], data[y].ravel()


def mistakes(svm, X, y):
    return np.flatnonzero(svm.predict(X) != y).tolist()


def test_the_outlier(real_data):
    X, y = mat(real_data / "ex6data1.mat")
    soft, hard = SVM("linear").fit(X, y), SVM("linear", C=100).fit(X, y)
    assert mistakes(soft, X, y) == [50]
    assert [*soft.coef_[0], *soft.intercept_] == pytest.approx([1.4067, 2.1332, -10.345], rel=1e-3)
    assert mistakes(hard, X, y) == []
    assert [*hard.coef_[0], *hard.intercept_] == pytest.approx([4.6838, 13.096, -53.157], rel=1e-3)
    assert len(hard.support_) == 3


def test_the_wavy_boundary(real_data):
    X, y = mat(real_data / "ex6data2.mat")
    svm = SVM(sigma=0.1).fit(X, y)
    assert len(mistakes(svm, X, y)) == 863 - 854
    assert svm.objective_ == pytest.approx(116.61, abs=0.005)


def test_the_three_way_tie(real_data):
    path, grid = real_data / "ex6data3.mat", [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]
    learn, validation = mat(path), mat(path, "Xval", "yval")
    wrong = {
        (C, sigma): len(mistakes(SVM(C=C, sigma=sigma).fit(*learn), *validation))
        for C in grid
        for sigma in grid
    }
    best = {cell: count for cell, count in wrong.items() if count <= 7}
    assert best == {(1, 0.1): 7, (1, 0.3): 7, (3, 0.1): 7}


def test_spam(real_data):
    learn = mat(real_data / "spamTrain.mat")
    svm = SVM("linear", C=0.1).fit(*learn)
    assert svm.score(*learn) == 0.99825
    assert svm.score(*mat(real_data / "spamTest.mat", "Xtest", "ytest")) == 0.989


def test_heart(real_data):
    X, y = load_svmlight_file(real_data / "heart_scale")
    svm = SVM(sigma=np.sqrt(13 / 2)).fit(X.toarray(), y)
    assert svm.objective_ == pytest.approx(100.8773, abs=1e-4)
    assert (len(svm.support_), np.sum(svm.model_.alpha == 1)) == (132, 107)
    assert len(mistakes(svm, X.toarray(), y)) == 270 - 234


def test_mixture(real_data):
    table = pd.read_csv(real_data / "mixture.txt", skipinitialspace=True)
    X, y = table.drop(columns="y"), table["y"]
    assert SVM("linear", C=10_000).fit(X, y).score(X, y) == 0.73
    assert SVM(sigma=np.sqrt(0.5)).fit(X, y).score(X, y) == 0.84


def test_promoters_leaving_one_out(real_data):
    table = pd.read_csv(real_data / "promoters.csv")
    y, X = table.pop("class").to_numpy(), table.to_numpy()
    svm = SVM("string", degree=5)
    left_out = np.eye(len(y), dtype=bool)
    assert sum(svm.fit(X[~row], y[~row]).score(X[row], y[row]) for row in left_out) == 104


@pytest.mark.parametrize("seed", range(3))
def test_fifty_landmarks_do_nearly_as_well_on_banana(real_data, seed):
    table = np.loadtxt(real_data / "banana.csv", delimiter=",", encoding="utf-8-sig")
    learn, test = np.split(np.random.default_rng(seed).permutation(table), [3_710])
    full, sparse = (
        svm.fit(learn[:, :2], learn[:, 2]).score(test[:, :2], test[:, 2])
        for svm in (SVM(), SVM("landmarks", n_landmarks=50))
    )
    assert sparse >= full - 0.01
