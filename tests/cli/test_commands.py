from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from svmviz import SVM
from svmviz.analysis.tuning import measure_map
from svmviz.data.builtin import BUILT_IN
from svmviz.experiment import saved
from svmviz.experiment.edits import Edits
from svmviz.experiment.link import to_query
from svmviz.experiment.prepare import prepare
from svmviz.experiment.tuning import search_of
from svmviz.experiment.upload import Upload
from svmviz.experiment.value import TUTORIAL, DataChoice, Experiment
from svmviz.export import animation
from svmviz.model.settings import KERNELS, Settings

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
    data = "dna --noise 0 --degree 6" if kernel == "string" else "blobs"
    words = command, data, f"--size 60 --kernel {kernel} --loss {loss}"
    found = facts(*words)
    assert found["train_accuracy"] > 0.9
    assert f"{kernel} kernel" in run(*words).out


def test_it_says_what_it_understood(run, people):
    done = run(
        "train", people, "--label bought --features age,salary --kernel linear --test-size 0"
    )
    lines = {line[:21].strip(): line[21:] for line in done.out.splitlines()}
    assert lines["Data"] == "people.csv, 4 rows"
    assert (lines["Label"], lines["Features"]) == ("bought: no, yes", "age, salary")
    assert lines["Set aside"] == "id (id), town (text), member (not chosen)"
    assert lines["Rows dropped"] == "1, for gaps in 'salary'"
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
    assert (found["rows"], found["test_rows"]) == (4, 4)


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
    assert (found["rows"], found["settings"]["C"], found["settings"]["lam"]) == (5, 7, 2)
    assert facts("train", path, "--features member")["label"] == "bought"
    assert "drawn points are left out" in run("train", path, "--label member").err


def test_the_map_is_the_apps(run, facts):
    command = "tune moons --seed 2 --Cs 10,0.1 --sigmas 0.1 0.5 3"
    found, problem = facts(command), prepare(DataChoice(seed=2))
    search = search_of(problem, Settings(), "auto", "auto", 2, [0.1, 10], [0.1, 0.5, 3])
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
    monkeypatch.setattr(animation, "MOST_FRAMES", 2)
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
        "svmviz.app.launch.launch", lambda *args, open_browser: calls.append((*args, open_browser))
    )
    assert run(flags).code == 0
    assert calls == [expected]
