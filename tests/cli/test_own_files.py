"""A file is trained on and predicted from the command line, with its user's corrections."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from svmviz.app.state import State
from svmviz.experiment.definition import DataChoice, Experiment
from svmviz.experiment.upload import Upload
from tests.reader.test_nothing_lost import FILES


@pytest.fixture
def predicted(run, tmp_path):
    def call(model, rows, flags=""):
        if isinstance(rows, str):
            (tmp_path / "new.csv").write_text(rows)
            rows = tmp_path / "new.csv"
        done = run("predict", model, rows, flags)
        assert done.code == 0, done.err
        return list(csv.DictReader(io.StringIO(done.out)))

    return call


def labels(rows):
    return [row["predicted"] for row in rows]


def test_a_code_that_is_a_category(facts):
    path = FILES / "coded-category.csv"
    assert facts("train", path)["test_accuracy"] < 0.7
    found = facts("train", path, "--categories region")
    assert (found["categories"], found["test_accuracy"] > 0.95) == (["region"], True)


def test_the_headers_row(facts):
    assert facts("train", FILES / "title-of-pairs.xlsx", "--header-row 4")["label"] == "result"


def test_percentages_and_chosen_features_are_predicted_as_trained(facts, predicted, tmp_path):
    model = tmp_path / "model.json"
    facts("train", FILES / "percent.xlsx", "--save", model)
    assert labels(predicted(model, FILES / "percent-new.csv")) == ["late", "late", "ok", "ok"]
    facts("train iris --features", Path("petal length (cm),sepal length (cm)"), "--save", model)
    assert labels(predicted(model, "1.4,5.1\n")) == ["setosa"]


def test_doubtful_dates_are_asked_about_once(run, facts, predicted, tmp_path):
    path, model = tmp_path / "sales.csv", tmp_path / "model.json"
    path.write_text("day,sales\n" + "".join(f"{m}/1/2021,{m * 10.5}\n" for m in range(1, 13)))
    assert "could be 2 January 2021 or 1 February 2021" in run("train", path).err
    facts("train", path, "--date-order mdy --kernel linear --C 100 --test-size 0 --save", model)
    assert float(*labels(predicted(model, "day\n6/1/2021\n"))) == pytest.approx(63, abs=5)


def test_rows_too_many_for_a_full_kernel_get_landmarks(run, tmp_path, monkeypatch):
    path = tmp_path / "many.csv"
    X = np.random.default_rng(0).normal(size=(30_000, 2)).round(3)
    path.write_text("a,b,class\n" + "".join(f"{a},{b},{int(a > 0)}\n" for a, b in X.tolist()))
    monkeypatch.setattr("svmviz.model.inputs.LANDMARK_CELLS", 21_000 * 12)
    done = run("train", path, "--json")
    assert "these are 21,000, so it uses 12 landmarks" in done.err
    assert json.loads(done.out)["settings"]["n_landmarks"] == 12
    assert "at most 20,000" in run("train", path, "--kernel gaussian").err
    state = State().open(Experiment(DataChoice("file", file=Upload.of("", path.read_bytes()))))
    assert (state.experiment.settings.kernel, "12 landmarks" in state.notice) == ("landmarks", True)


WITHOUT_SCIPY = """
import sys
sys.modules.update(dict.fromkeys(["scipy", "sklearn", "pyarrow", "pandas"]))
from svmviz.cli.main import main
sys.exit(main(sys.argv[1:]))
"""


def without_scipy(*arguments):
    command = [sys.executable, "-c", WITHOUT_SCIPY, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_sparse_files_give_the_same_numbers_without_scipy(run, facts, tmp_path):
    path, model = tmp_path / "words.svm", tmp_path / "model.json"
    path.write_text("".join(f"{n % 2} {1 + n % 2}:{n % 9} {n + 3}:30\n" for n in range(120)))
    usual = facts("train", path, "--kernel polynomial --degree 2 --save", model)
    done = without_scipy("train", path, "--kernel", "polynomial", "--degree", 2, "--json")
    assert json.loads(done.stdout)["objective"] == pytest.approx(usual["objective"], rel=1e-4)
    rows = (without_scipy("predict", model, path).stdout, run("predict", model, path).out)
    f = [[float(row["f"]) for row in csv.DictReader(io.StringIO(text))] for text in rows]
    assert f[0] == pytest.approx(f[1])


def test_without_scipy_a_binary_mat_file_names_the_way_round():
    assert "writematrix" in without_scipy("train", FILES / "test-and-train-structs.mat").stderr
    assert without_scipy("train", FILES / "octave-structs.mat", "--no-cv").returncode == 0
