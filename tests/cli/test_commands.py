import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn import metrics
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from svmviz import SVM
from svmviz.analysis.tuning import measure_map
from svmviz.analysis.validation import folds
from svmviz.data.builtin import BUILT_IN
from svmviz.experiment import saved
from svmviz.experiment.definition import TUTORIAL, DataChoice, Experiment, View
from svmviz.experiment.edits import Edits
from svmviz.experiment.judgement import training_set
from svmviz.experiment.link import to_query
from svmviz.experiment.prepare import prepare
from svmviz.experiment.tuning import search_of
from svmviz.experiment.upload import Upload
from svmviz.export import pictures
from svmviz.model.kernels import KERNELS
from svmviz.model.settings import Settings

PEOPLE = """\
id,age,salary,town,bought,member
1,20,15000,Ely,no,1
2,30,,Ely,no,0
3,25,40000,Rye,no,1
4,50,90000,Rye,yes,0
5,60,150000,Ely,yes,1
"""


@pytest.fixture
def people(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text(PEOPLE)
    return path


def test_the_results_are_those_of_the_estimator(facts):
    found = facts("train moons --test-size 0 --seed 3 --C 20000 --lam 500 --delta 2 --sigma 0.4")
    data = BUILT_IN["moons"].load(300, 0.2, 3)
    model = SVM(C=20_000, lam=500, delta=2, sigma=0.4).fit(data.X, data.y)
    assert (found["rows"], found["features"], found["classes"]) == (300, ["x₁", "x₂"], ["A", "B"])
    assert (found["train_accuracy"], found["test_accuracy"]) == (model.score(data.X, data.y), None)
    assert found["objective"] == pytest.approx(model.objective_)
    assert found["support_vectors"] == len(model.support_)


@pytest.mark.parametrize(
    "command", ["train", "train --trainer descent", "tune --Cs 1 --sigmas .5 --cv 2"]
)
@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_every_kernel_loss_and_trainer(run, facts, command, kernel, loss):
    data = "dna --noise 0 --degree 6" if KERNELS[kernel].reads_text else "blobs"
    words = command, data, f"--size 60 --kernel {kernel} --loss {loss}"
    found = facts(*words)
    assert found["train_accuracy"] > 0.9
    assert f"{KERNELS[kernel].title} kernel" in run(*words).out


def test_it_says_what_it_understood(run, people):
    done = run(
        "train",
        people,
        "--label bought --features age,salary --kernel linear --test-size 0 --gaps drop",
    )
    lines = dict(re.findall(r"(?m)^(.*?)  +(.*)", done.out))
    assert lines["Data"] == "people.csv, 4 rows"
    assert (lines["Label"], lines["Features"]) == ("bought: no, yes", "age, salary")
    assert lines["Set aside"] == "id (id), town (not chosen), member (not chosen)"
    assert "1 row" in lines["Note"]
    assert "'salary'" in lines["Note"]
    assert (lines["Scaling"], lines["Train accuracy"]) == ("standardised", "100.0% (4/4)")
    assert (done.code, done.err) == (0, "")


def test_weights_are_in_the_datas_units(facts, people):
    found = facts(
        "train", people, "--label bought --features age --kernel linear --C 100 --test_size 0"
    )
    assert found["rows"] == 5
    assert [*found["weights"][0], *found["intercepts"]] == pytest.approx([0.1, -4], rel=1e-3)


def test_rows_leave_out_the_test_file(facts, people):
    found = facts("train", people, "--label bought --test", people)
    assert (found["rows"], found["test_rows"]) == (5, 5)


def test_encoding_and_header(facts, tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes("1,2,é\n1,0,a\n2,1,a\n3,5,b\n4,6,b\n".encode("cp850"))
    found = facts("train", path, "--encoding cp850 --header")
    assert (found["features"], found["label"]) == (["1", "2"], "é")


def test_features_and_classes_of_a_built_in_set(facts):
    found = facts("train digits --features pixel_3_3 pixel_4_4 --classes 8 3")
    assert (found["features"], found["classes"]) == (["pixel_3_3", "pixel_4_4"], ["8", "3"])
    assert found["rows"] == 174 + 183
    assert facts("train iris --classes Setosa")["classes"] == ["not setosa", "setosa"]


def test_descent_logs_every_hundred_steps(run, facts):
    command = "train moons --trainer descent --steps 1050 --learning_rate 0.5"
    steps = [*range(100, 1001, 100), 1050]
    for lines in (run(command).out, run(command, "--json").err):
        logged = [line.split() for line in lines.splitlines() if line.startswith("Step")]
        assert [int(words[1]) for words in logged] == steps
        assert all(words.count("accuracy") == 2 for words in logged)
    found = facts(command)
    assert found["log"][-1]["test_accuracy"] == found["test_accuracy"]
    assert found["settings"]["learning_rate"] == 0.5


def test_divergence_is_said(run, facts):
    command = "train moons --trainer descent --schedule constant --reduction mean"
    flags = "--learning-rate 10 --lam 100"
    assert "diverged" in run(command, flags).err
    assert not facts(command, flags)["converged"]


def test_a_flag_without_effect_is_pointed_out(run):
    assert "--learning-rate has no effect" in run("train moons --learning-rate 0.1").err
    assert "--noise has no effect" in run("train penguins --noise 0.1").err
    assert "which --gamma sets" in run("tune iris --kernel poly --gammas 1 --Cs 1 --cv 2").err


def test_a_link_runs_as_it_is_unless_flags_override_it(facts):
    link = f"http://127.0.0.1:8501/?{to_query(TUTORIAL)}"
    found = facts("train", link)
    assert found["settings"]["trainer"] == "descent"
    assert found["test_accuracy"] == pytest.approx(2 / 3)
    assert facts("train", link, "--lam 0.01 --C 1")["test_accuracy"] > 0.95


def test_a_saved_experiment_keeps_its_file_and_drawn_points(run, facts, tmp_path):
    file = replace(Upload.of("people.csv", PEOPLE.encode()), label=4, columns=(1, 2))
    data = DataChoice("file", file=file, edits=Edits(added=((40, 1e5, 1),)))
    path = tmp_path / "experiment.json"
    path.write_bytes(saved.save(Experiment(data, Settings(C=7, kernel="linear"))))
    found = facts("train", path, "--lam 2")
    assert (found["rows"], found["settings"]["C"], found["settings"]["lam"]) == (6, 7, 2)
    assert facts("train", path, "--features member")["label"] == "bought"
    assert "drawn points are left out" in run("train", path, "--label member").err


def test_the_map_is_the_apps(run, facts):
    command = "tune moons --seed 2 --Cs 10,0.1 --sigmas 0.1 0.5 3"
    found, problem = facts(command), prepare(DataChoice(seed=2))
    search = search_of(problem, Settings(), View(Cs=(0.1, 10), sigmas=(0.1, 0.5, 3)), 2)
    np.testing.assert_allclose(found["scores"], measure_map(search).scores)
    assert (found["Cs"], found["folds"]) == ([0.1, 10], 5)
    assert found["chosen"] == {name: found["settings"][name] for name in ("C", "sigma")}
    assert f"{100 * found['best_accuracy']:.1f}*" in run(command).out


def test_a_kernel_without_a_width_has_one_row(facts):
    found = facts("tune blobs --kernel linear --grid ng")
    assert (np.shape(found["scores"]), found["sigmas"]) == ((1, 8), [None])


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("train", "PNG"),
        ("train --trainer descent", "GIF"),
        ("tune --Cs 1 --sigmas 1 --cv 2", "PNG"),
    ],
)
def test_plots(facts, tmp_path, monkeypatch, command, kind):
    monkeypatch.setattr(pictures, "MOST_FRAMES", 2)
    facts(command, "moons --plot", tmp_path / f"plot.{kind}")
    with Image.open(tmp_path / f"plot.{kind}") as image:
        assert image.format == kind


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", ("127.0.0.1", None, "", True)),
        ("--host --no-browser", ("0.0.0.0", None, "", False)),
        ("--host ::1 --port 9000 --base-path svm", ("::1", 9000, "svm", True)),
    ],
)
def test_no_command_starts_the_app(run, monkeypatch, flags, expected):
    calls = []
    monkeypatch.setattr(
        "svmviz.server.launch.launch",
        lambda *args, open_browser: calls.append((*args, open_browser)),
    )
    assert run(flags).code == 0
    assert calls == [expected]


@pytest.mark.parametrize("source", ["digits", "wine", "cancer"])
def test_the_default_width_suits_many_features(facts, source):
    assert facts("train", source)["test_accuracy"] > 0.95


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_scores_are_scikit_learns(facts, class_weight):
    found = facts("train lopsided --class-weight", class_weight or "none")
    problem = prepare(DataChoice("lopsided"))
    Z, y = problem.Z[~problem.is_train], problem.y[~problem.is_train]
    svc = SVC(class_weight=class_weight, tol=1e-8)
    predicted = svc.fit(problem.Z[problem.is_train], problem.y[problem.is_train]).predict(Z)
    assert found["task"] == "classes"
    assert found["confusion"] == metrics.confusion_matrix(y, predicted).tolist()
    assert found["recall"] == pytest.approx(metrics.recall_score(y, predicted, average=None))
    expected = {
        "baseline_accuracy": np.bincount(y).max() / len(y),
        "test_balanced_accuracy": metrics.balanced_accuracy_score(y, predicted),
        "test_auc": metrics.roc_auc_score(y, svc.decision_function(Z)),
        "cv_accuracy": None,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_model_of_one_class_is_called_that(run):
    out = run("train lopsided --C 0.01").out
    assert "predicts one class for everything" in out
    assert "Try --class-weight balanced --C 1.0." in out
    assert out.index("Test balanced accuracy  50.0%") < out.index("Test accuracy")
    *_, names, common, rare = (line.split() for line in out.splitlines())
    assert names[-2:] == ["recall", "precision"]
    assert (common[2:4], rare[2:]) == (["0", "100.0%"], ["0", "0.0%", "–"])
    assert "one class" not in run("train lopsided --class-weight balanced --C 1.0").out


def test_with_every_row_in_use_the_accuracy_is_cross_validated(run, facts):
    command, problem = "train moons --test-size 0 --sigma 0.5", prepare(DataChoice(test_size=0))
    found, cuts = facts(command), folds(training_set(problem), seed=0)
    expected = cross_val_score(SVC(gamma=2), problem.Z, problem.y, cv=cuts).mean()
    assert found["cv_accuracy"] == pytest.approx(expected)
    assert (found["test_accuracy"], np.sum(found["confusion"])) == (None, 300)
    assert re.search(f"Cross-validated accuracy +{expected:.1%}", run(command).out)
    assert facts(command, "--no-cv")["cv_accuracy"] is None


def test_a_replay_step_is_what_is_reported(facts):
    ended = facts("train moons --trainer descent")
    linked, flagged = (
        facts("train ?v=2&trainer=descent&replay=100"),
        facts("train moons --trainer descent --replay 100"),
    )
    for found in (linked, flagged):
        assert (found["step"], found["log"]) == (100, ended["log"][:1])
        assert found["objective"] == ended["log"][0]["objective"] > ended["objective"]
        assert found["test_accuracy"] == ended["log"][0]["test_accuracy"]
    assert facts("train moons --trainer descent --replay 0")["support_vectors"] == 210


def test_a_vocabulary_names_the_heaviest_weights(run, facts, tmp_path):
    (tmp_path / "mail.txt").write_text("1 1:1 3:1\n1 3:1\n0 1:1\n0 1:1 2:1\n" * 5)
    (tmp_path / "words.txt").write_text("1\tthe\n2\tmeeting\n3\tprize\n")
    words = "train", tmp_path / "mail.txt", "--kernel linear --vocabulary", tmp_path / "words.txt"
    assert next(iter(facts(*words)["heaviest"][0].items())) == ("prize", pytest.approx(2, 1e-3))
    assert "Heaviest weights prize +2" in " ".join(run(*words).out.split())


def test_the_sheet_and_the_decimal_mark_can_be_chosen(facts, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, rows in (("large", 20), ("small", 10)):
            table = pd.DataFrame({name: np.arange(rows) / 7, "y": ["p", "q"] * (rows // 2)})
            table.to_excel(book, sheet_name=name, index=False)
    assert facts("train", tmp_path / "book.xlsx", "--sheet small")["features"] == ["small"]
    (tmp_path / "marks.csv").write_text("a,y\n" + '"1,000",p\n"3,000",q\n' * 4)
    for mark, weight in ((",", 1), (".", 0.001)):
        found = facts("train", tmp_path / "marks.csv", "--kernel linear --C 9 --decimal", mark)
        assert found["weights"] == [[pytest.approx(weight, 1e-3)]]


@pytest.mark.parametrize("command", ["train", "tune --Cs 1 --sigmas 1 --cv 2 --scoring auc"])
def test_a_saved_model_predicts_new_rows(run, facts, people, tmp_path, command):
    model, new = tmp_path / "model.json", tmp_path / "new.csv"
    facts(command, people, "--label bought --features age town --test-size 0 --save", model)
    new.write_text("town;ref;age\nEly;007;20,5\nBath;=1+1;60\n;x;\nRye;y;30\n")
    done = run("predict", model, new)
    rows = [line.rsplit(",", 1)[0] for line in done.out.splitlines()]
    assert rows[:3] == ["town,ref,age,predicted", 'Ely,007,"20,5",no', "Bath,'=1+1,60,yes"]
    assert (done.code, len(rows)) == (0, 5)
    assert "Bath" in done.err
    new.write_text("town,years\nEly,20\n")
    assert "'age'" in run("predict", model, new).err
    assert "svmviz predict" in run("train", model).err


def test_a_links_threshold_reaches_the_saved_model_and_the_figure(run, facts, tmp_path):
    model, plot, new = (tmp_path / name for name in ("model.json", "plot.svg", "new.csv"))
    facts("train ?v=3&threshold=0.8 --save", model, "--plot", plot)
    new.write_text("\n".join(f"0.5,{height}" for height in np.linspace(-0.5, 1, 40)))
    rows = pd.read_csv(io.StringIO(run("predict", model, new).out))
    assert rows.f.between(0, 0.8).any()
    assert (rows.predicted == "B").equals(rows.f > 0.8)
    assert "Threshold" in plot.read_text()


def test_values_stand_in_one_column_however_long_their_names(run):
    lines = run("train lopsided --test-size 0").out.partition("\nConfusion")[0].splitlines()
    assert any(line.startswith("Cross-validated balanced accuracy") for line in lines)
    assert len({re.match(r".*?  +", line).end() for line in lines if line}) == 1


def test_a_table_may_mention_svmviz_in_its_title(facts, tmp_path):
    (path := tmp_path / "people.csv").write_text(f"# For my svmviz experiment\n{PEOPLE}")
    assert facts("train", path, "--label bought")["rows"] == 5
