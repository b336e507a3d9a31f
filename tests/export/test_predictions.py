import codecs
import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from svmviz.experiment.definition import DataChoice
from svmviz.experiment.edits import Edits
from svmviz.export.model_file import load_model, predict_file, save_model
from svmviz.export.predictions import inert, inert_column, predictions_csv, threshold_note
from tests.export.conftest import people, uploaded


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


def test_ids_are_kept_as_written(trained):
    data = DataChoice("file", file=uploaded("people.csv", people(30, 0, ["Ely"])), features=(1, 2))
    frame = read(trained(replace(data, edits=Edits(erased=(0,)).add(30, 9, 1))), dtype=str)
    assert list(frame)[:3] == ["row", "id", "age"]
    assert frame.id.fillna("").tolist() == [*(f"{row:03}" for row in range(1, 30)), ""]


def test_text_stays_text_where_a_spreadsheet_splits_at_semicolons(trained, table):
    labels = ["a;=1+1", 'b;"@x', "c\t=1", "d\n=1", "e;f"]
    text = predictions_csv(trained(table(["x", "y;=2", "kind"], labels))).decode()
    assert not re.search(r'[;\t\n] *"*[=@]', text)
    assert "e;f" in text


def test_a_moved_threshold_applies_to_predictions_and_to_the_saved_model(trained):
    result = trained(DataChoice("moons", size=60))
    content = predictions_csv(result, threshold=0.8)
    frame = pd.read_csv(io.BytesIO(content))
    assert ((frame.f > 0) & (frame.f < 0.8)).any()
    assert (frame.predicted == np.where(frame.f > 0.8, "B", "A")).all()
    again = predict_file(load_model(save_model(result, 0.8)), "", content)
    assert pd.read_csv(io.BytesIO(again.csv)).predicted_.tolist() == frame.predicted.tolist()
    assert "B where f > 0.8" in threshold_note(result, 0.8)
    assert "B where f > 0.8" in again.notes[-1]
    many = trained(DataChoice("iris"))
    assert "not applied" in threshold_note(many, 0.8)
    assert predictions_csv(many, 0.8) == predictions_csv(many)
