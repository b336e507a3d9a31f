import codecs
import io

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from svmviz.experiment.definition import DataChoice
from svmviz.experiment.edits import Edits
from svmviz.export.predictions import inert, inert_column, predictions_csv


def read(result, **options):
    return pd.read_csv(io.BytesIO(predictions_csv(result)), **options)


def test_rows_keep_their_units_and_numbers_and_agree_with_scikit_learn(trained):
    data = DataChoice("penguins", features=(0, 3), classes=(0, 1), edits=Edits(erased=(0,)))
    frame = read(trained(data, sigma=0.5))
    assert list(frame)[3:] == ["species", "split", "predicted", "f", "alpha"]
    assert frame.iloc[0, :4].tolist() == [2, 39.5, 3800, "Adelie"]
    X, train = frame.iloc[:, 1:3].to_numpy(), frame.split == "train"
    X = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
    svc = SVC(gamma=2, tol=1e-8).fit(X[train], frame.species[train])
    np.testing.assert_allclose(frame.f, svc.decision_function(X), atol=5e-3)
    assert frame.predicted.tolist() == svc.predict(X).tolist()
    np.testing.assert_allclose(frame.alpha.sum(), np.abs(svc.dual_coef_).sum(), rtol=1e-3)
    assert not frame.alpha[~train].any()


def test_each_of_three_classes_has_its_score(trained):
    frame = read(trained(DataChoice("iris"), loss="logistic"))
    assert list(frame)[-3:] == ["f for setosa", "f for versicolor", "f for virginica"]
    assert (frame.iloc[:, -3:].idxmax(axis=1) == "f for " + frame.predicted).all()


def test_formulas_become_text_but_numbers_stay_numbers(trained, table):
    labels = ["=1+1", "@SUM(A1)", "-1", "-1+2", "+x"]
    frame = read(trained(table(["=cmd|x", "f", "-label"], labels)), dtype=str)
    assert list(frame)[:4] == ["row", "'=cmd|x", "f", "'-label"]
    assert set(frame["'-label"]) == {"'=1+1", "'@SUM(A1)", "-1", "'-1+2", "'+x"}
    assert set(frame.predicted) <= set(frame["'-label"])


def test_a_users_column_keeps_its_name_when_ours_would_clash(trained, table):
    frame = read(trained(table(["f", "split", "predicted"], ["-1", "1"])))
    assert list(frame) == ["row", "f", "split", "predicted", "split_", "predicted_", "f_", "alpha"]
    assert set(frame.predicted_) == {-1, 1}


def test_excel_is_told_the_encoding(trained, table):
    content = predictions_csv(trained(table(["密度", "含糖率", "好瓜"], ["是", "否"])))
    assert content.startswith(codecs.BOM_UTF8 + "row,密度,含糖率,好瓜".encode())


def test_a_replay_step_has_its_own_scores_and_no_alpha(trained):
    early, late = (trained(DataChoice(), trainer="descent", replay=step) for step in (5, None))
    frame, train = read(early), early.problem.is_train
    assert list(frame)[-2:] == ["predicted", "f"]
    np.testing.assert_allclose(frame.f[train], late.model.run.train_scores[3, :, 0])


def test_a_whole_column_is_made_inert_as_each_of_its_cells():
    for cells in (["-1", "", "+2.5e-3", "-0,5"], ["-1", "-1-1"], ["1\0=2", "=2"], ["\t1"], []):
        assert inert_column(cells) == list(map(inert, cells))
    assert inert_column(["-1e5", "-e5", "-1-1", "+"]) == ["-1e5", "'-e5", "'-1-1", "+"]
