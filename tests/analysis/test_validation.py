import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svmviz import SVM
from svmviz.analysis.comparison import measure
from svmviz.analysis.validation import folds
from svmviz.data.dataset import DataError
from svmviz.model.settings import Settings


def cross_validate(*args, **options):
    return measure(*args, **options).folds


def test_scaling_is_fitted_inside_each_fold(load):
    X, y = load("wine")
    X = X.copy()
    X[0, [0, 6, 9, 12]] *= 1000  # would flatten these features in every fold if it leaked
    peer = make_pipeline(StandardScaler(), OneVsRestClassifier(SVC(gamma=1 / 8)))
    ours = cross_validate(Settings(sigma=2), X, y, scale="standard")
    assert ours == pytest.approx(cross_val_score(peer, X, y))


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.parametrize(
    "kernel", ["linear", "gaussian", "polynomial", "chi2", "landmarks", "string"]
)
def test_every_model_is_trained_exactly(load, kernel, loss):
    X, y = load("dna" if kernel == "string" else "moons", 40)
    settings = Settings(kernel=kernel, loss=loss, trainer="descent", steps=1)
    if kernel == "chi2":
        assert cross_validate(settings, X, y).mean() > 0.7  # negative features get scaled
    else:
        expected = cross_val_score(SVM(kernel, loss=loss), X, y)
        assert cross_validate(settings, X, y) == pytest.approx(expected)


def test_a_small_class_means_fewer_folds():
    assert len(folds(np.repeat([0, 1], [20, 3]))) == 3
    assert len(folds(np.repeat([0, 1, 2], [20, 20, 1]))) == 5
    with pytest.raises(DataError, match="two rows each"):
        folds(np.repeat([0, 1], [20, 1]))


def test_a_class_of_one_row_is_simply_missed():
    X, y = np.repeat([[0.0], [5.0], [9.0]], [5, 5, 1], axis=0), np.repeat([7, 8, 1], [5, 5, 1])
    assert cross_validate(Settings(), X, y) == pytest.approx([2 / 3, 1, 1, 1, 1])


def test_a_splitter_or_a_list_of_folds_is_used_as_it_is():
    y = np.repeat([0, 1], 4)
    cuts = folds(y, LeaveOneOut())
    assert [held_out.tolist() for _, held_out in cuts] == [[row] for row in range(8)]
    assert folds(y, iter(cuts)) == cuts


@pytest.mark.parametrize("cv", [1, 2.5, "five", None, []])
def test_a_meaningless_cv_is_refused(cv):
    with pytest.raises(ValueError, match="cv"):
        folds(np.repeat([0, 1], 10), cv)
