import os
import runpy
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import svmviz
from svmviz.data.dataset import is_sparse
from svmviz.experiment.definition import TUTORIAL, DataChoice
from svmviz.experiment.edits import Edits
from svmviz.experiment.prepare import prepare
from svmviz.experiment.result import Result, fit
from svmviz.experiment.upload import Upload
from svmviz.export.call import python_call
from svmviz.export.code import HOMES
from svmviz.export.predictions import FILE_NAME, predictions_csv
from svmviz.export.script import sklearn_script
from svmviz.export.script_rows import holds_data
from svmviz.model.kernels import KERNELS, SIGMA, Kernel
from svmviz.model.settings import Settings
from svmviz.model.spec import Spec
from svmviz.model.tasks import TASKS, Task
from svmviz.model.tasks.regression import Regression
from tests.export.conftest import sparse
from tests.new_entries import Quantile

pytestmark = pytest.mark.filterwarnings("error")

MOONS = DataChoice(size=80)
HOSTILE = ['"""; raise SystemExit #', "'); import os #", "=1+1", "{x}\\", "'好"]
NUMERIC = [name for name, kernel in KERNELS.items() if not kernel.reads_text]


def as_a_user_holds_them(problem):
    if problem.is_text or is_sparse(problem.X):
        return problem.X
    frame = pd.DataFrame(problem.cells(np.arange(len(problem.y)))).replace("", np.nan)
    return frame.astype({at: float for at in frame if at not in problem.recipe.categorical})


def typed_in(result):
    """The printed call's predictions."""
    problem, rows = result.problem, as_a_user_holds_them(result.problem)
    X, y = rows[problem.is_train], problem.y[problem.is_train]
    homes = HOMES | problem.task_entry.imports
    names = {name: getattr(import_module(home), name) for name, home in homes.items()}
    names |= {"np": np, "svmviz": svmviz, "X": X, "y": y, "weights": problem.training_weights}
    library, code = python_call(result)
    assert library == ("svmviz" if "svmviz." in code else "scikit-learn")
    definitions, _, call = code.rpartition("\n")
    exec(definitions, names)
    estimator = eval(call, names)
    return (estimator if ".fit(" in call else estimator.fit(X, y)).predict(rows)


def agree(result, predicted):
    """A row on the margins of two classes has the very same score for both, so either is right."""
    others = np.flatnonzero(predicted != result.predicted)
    scores = result.scores[others]
    if scores.shape[1] == 1:
        return not len(others)
    return (scores[np.arange(len(others)), predicted[others]] > scores.max(axis=1) - 1e-10).all()


@pytest.fixture
def run_script(tmp_path, capsys):
    """Runs the exported script, and holds its f and what it prints against the model."""

    def run(result):
        problem, script = result.problem, sklearn_script(result)
        if not holds_data(problem):
            assert FILE_NAME in script.split('"""')[1]
            (tmp_path / FILE_NAME).write_bytes(predictions_csv(result))
        (tmp_path / "model.py").write_text(script, "utf-8")
        found = runpy.run_path(str(tmp_path / "model.py"))
        f = result.model.f(problem.Z)
        np.testing.assert_allclose(found["f"].reshape(f.shape), f, atol=5e-3 * np.abs(f).max())
        printed = [line.split()[-1] for line in capsys.readouterr().out.splitlines()]
        digits = ".1%" if problem.task_entry.score_is_share else ".3f"
        scores = [result.score(train=train) for train in (True, False)]
        assert printed == [format(score, digits) for score in scores if score is not None]
        return found | {"script": script}

    return run


@pytest.fixture
def check(trained, run_script):
    """The script and the printed call of a classifier."""

    def run(data, **settings):
        result = trained(data, **settings)
        found = run_script(result)
        assert "import svmviz" not in found["script"]
        assert ("from svmviz" in found["script"]) == (result.settings.kernel == "laplacian")
        assert agree(result, np.array(list(map(result.problem.classes.index, found["predicted"]))))
        assert agree(result, typed_in(result))
        return found | {"call": python_call(result)}

    return run


@pytest.mark.parametrize(("source", "gamma"), [("cancer", "0.0333333"), ("wine", "0.0769231")])
def test_the_call_holds_the_scaler(trained, source, gamma):
    assert python_call(trained(DataChoice(source))) == (
        "scikit-learn",
        f"make_pipeline(StandardScaler(), SVC(C=1, gamma={gamma}, tol=1e-6))",
    )


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
@pytest.mark.parametrize("class_weight", ["none", "balanced"])
@pytest.mark.parametrize("settings", [{}, {"loss": "logistic"}, {"trainer": "descent"}], ids=str)
def test_many_classes_with_tied_votes(check, multiclass, class_weight, settings):
    data = DataChoice("digits", features=tuple(range(18, 46, 2)), test_size=0.9, scale="standard")
    check(data, multiclass=multiclass, class_weight=class_weight, C=3, **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"kernel": "polynomial", "gamma": 0.3, "coef0": 2.5, "degree": 5},
        {"kernel": "polynomial", "gamma": "scale", "coef0": 0.0},
        {"kernel": "polynomial", "gamma": 0.3, "coef0": 0.5, "trainer": "descent"},
        {"kernel": "polynomial", "gamma": 0.3, "coef0": 0.5, "loss": "logistic", "C": 2},
        {"sigma": "gamma=auto"},
        {"C": np.inf, "sigma": 0.5},
        {"C": np.inf, "sigma": 0.5, "class_weight": "balanced", "delta": 2},
    ],
    ids=str,
)
def test_the_books_parameters(check, settings):
    found = check(DataChoice("wine", features=(0, 6, 9), scale="standard"), **settings)
    assert ("written out" in found["script"]) == ("trainer" in settings)


@pytest.mark.parametrize("trainer", ["exact", "descent"])
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_the_label_is_scaled_only_with_the_features(trained, run_script, scale, trainer):
    data = DataChoice("sine", size=50, scale=scale)
    result = trained(data, epsilon=0.3, C=3, trainer=trainer)
    run_script(result)
    assert ("TransformedTarget" in python_call(result).code) == (scale == "standard")
    assert typed_in(result) == pytest.approx(result.predicted, abs=1e-3)


@pytest.mark.parametrize("kernel", ["gaussian", "linear", "polynomial"])
def test_rows_on_the_edge_are_no_outliers(trained, run_script, kernel):
    result = trained(DataChoice("clusters", size=300), kernel=kernel, nu=0.3)
    assert (run_script(result)["predicted"] == result.predicted).all()


def test_rows_just_outside_a_wide_kernels_edge_are_outliers(trained, run_script):
    result = trained(DataChoice("overlap", task="outliers"), sigma=30, nu=0.5)
    assert (run_script(result)["predicted"] == result.predicted).all()


@pytest.mark.skipif("SVMVIZ_REAL_DATA" not in os.environ, reason="needs SVMVIZ_REAL_DATA")
@pytest.mark.parametrize("kernel", ["gaussian", "linear"])
def test_an_intercept_that_is_not_unique(check, kernel):
    path = Path(os.environ["SVMVIZ_REAL_DATA"], "Social_Network_Ads.csv")
    data = DataChoice("file", file=Upload.of(path.name, path.read_bytes()))
    assert "SVC" in check(data, kernel=kernel, class_weight="balanced", C=0.01)["script"]


def test_the_script_says_when_it_cannot_agree(trained, capsys):
    """Two pixels leave most rows on the margins of several classes, where every f is −1."""
    data = DataChoice("digits", features=(20, 28), test_size=0.9, scale="standard")
    result = trained(data, multiclass="ovr", C=3)
    exec(sklearn_script(result), {})
    assert f"svmviz shows {result.score(train=True):.1%}" in capsys.readouterr().out


def test_a_model_that_ran_out_of_time_is_written_out(run_script):
    problem = prepare(DataChoice("cancer"), "gaussian")
    settings = problem.resolved(Settings(C=100))
    result = Result(problem, settings, fit(problem, settings, time_limit=-1))
    assert "stopped short" in run_script(result)["script"]


@pytest.mark.parametrize("other", [{"seed": 1}, {"source": "wine"}, None], ids=str)
def test_predictions_of_another_split_or_other_data_are_refused(trained, tmp_path, other):
    data = DataChoice("cancer")
    (tmp_path / "model.py").write_text(sklearn_script(trained(data)), "utf-8")
    if other:
        (tmp_path / FILE_NAME).write_bytes(predictions_csv(trained(replace(data, **other))))
    with pytest.raises(SystemExit, match="another split" if other else "beside this script"):
        runpy.run_path(tmp_path / "model.py")


@pytest.mark.parametrize("rows", [40, 3200])
def test_ids_dates_and_times(trained, run_script, rows):
    days = np.datetime64("2020-01-01") + np.arange(rows) % 300 * np.timedelta64(1, "D")
    times = [f"{at % 24:02}:{at * 7 % 60:02}" for at in range(rows)]
    times[5:8] = "", "-1 days +23:30:00", "-1 days +20:15:00"  # as pandas writes durations below 0
    lines = [
        f"r{at},{day:%d.%m.%Y},{times[at]},{'late;=1' if at % 24 > 15 else 'early'}"
        for at, day in enumerate(days.tolist())
    ]
    file = Upload.of("t.csv", "\n".join(["id,day,hour,class", *lines]).encode())
    result = trained(DataChoice("file", file=file, test_size=0.8))
    assert result.problem.recipe.moments == ("date", "time")
    found = run_script(result)
    assert ("csv" in found) == (rows > 40)
    assert set(found["predicted"]) == {"late;=1", "early"}
    assert (found["reproduce"](found["ROWS"])[0] == found["f"]).all()


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_sparse_rows_that_are_held_dense_as_on_the_site(run_script, scale):
    problem = prepare(DataChoice("file", file=sparse(400, signed=True), scale=scale), "polynomial")
    assert problem.recipe.keeps_zeros
    problem = replace(problem, X=problem.X.toarray())
    settings = problem.resolved(Settings("polynomial", degree=2))
    run_script(Result(problem, settings, fit(problem, settings)))


class Median(Regression):
    """A task that says nothing of scikit-learn."""

    estimator = ""
    imports, score_code = Task.imports, Task.score_code
    prediction_code, sklearn_form = Task.prediction_code, Task.sklearn_form


@pytest.mark.parametrize("task", [Median(), Quantile()], ids=["median", "quantile"])
def test_a_task_added_to_the_table(trained, run_script, monkeypatch, task):
    monkeypatch.setitem(TASKS, "new", task)
    result = trained(DataChoice("sine", size=40, task="new"), epsilon=0)
    assert "written out" in run_script(result)["script"]
    assert python_call(result) is None


@pytest.mark.parametrize("source", ["cancer", "wine", "lopsided"])
@pytest.mark.parametrize("class_weight", ["none", "balanced"])
def test_built_in_sets_as_they_open(check, source, class_weight):
    check(DataChoice(source), class_weight=class_weight)


@pytest.mark.parametrize("replay", [None, 0, 12])
@pytest.mark.parametrize("kernel", KERNELS)
def test_descent_at_any_step(check, kernel, replay):
    data = replace(MOONS, source="dna" if KERNELS[kernel].reads_text else "iris")
    start = "normal" if kernel == "linear" else "zeros"
    check(data, kernel=kernel, trainer="descent", C=30, start=start, replay=replay, n_landmarks=9)


def test_a_descent_far_from_the_optimum(check):
    check(DataChoice("circles"), trainer="descent", C=3000, sigma=10)
    check(TUTORIAL.data, **vars(TUTORIAL.settings) | {"learning_rate": 1.8})


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"kernel": "linear", "class_weight": "balanced", "reduction": "mean", "C": 50},
        {"kernel": "linear", "trainer": "descent"},
        {"kernel": "chi2"},
        {"kernel": "landmarks", "n_landmarks": 20, "C": 10},
        {"loss": "logistic", "class_weight": "balanced"},
        {"multiclass": "ovr"},
    ],
    ids=str,
)
def test_every_kind_of_file(check, file_data, settings):
    check(file_data, **settings)


@pytest.mark.parametrize("scale", ["none", "minmax"])
def test_every_kind_of_file_and_scaling(check, file_data, scale):
    check(replace(file_data, scale=scale), sigma=40.0 if scale == "none" else 2.0)


@pytest.mark.parametrize("settings", [{}, {"loss": "logistic"}, {"trainer": "descent"}], ids=str)
def test_a_kernel_added_to_the_table(check, monkeypatch, settings):
    def laplacian(A, B, sigma, fade):
        return np.exp(-fade * np.abs(A[:, None] - B).sum(axis=2) / sigma)

    parameters = {"sigma": SIGMA, "fade": Spec("Fade", "", 1.0, low=0.1, high=10)}
    monkeypatch.setitem(KERNELS, "laplacian", Kernel("Laplacian", laplacian, parameters))
    call = check(MOONS, kernel="laplacian", fade=2.5, **settings)["call"]
    assert 'kernel_params={"fade": 2.5}' in call.code


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_every_kernel_and_loss(check, kernel, loss):
    data = replace(MOONS, source="dna") if KERNELS[kernel].reads_text else MOONS
    check(data, kernel=kernel, loss=loss, C=3, lam=0.5, delta=2, sigma=0.7, degree=4)


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.parametrize("kernel", NUMERIC)
def test_three_classes_with_the_mean_loss(check, kernel, loss):
    data = DataChoice(source="penguins")
    check(data, kernel=kernel, loss=loss, reduction="mean", C=100, sigma=1, n_landmarks=40)


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_every_scaling_with_constant_features(check, scale):
    data = DataChoice(source="digits", features=(0, 20, 28, 43), classes=(3, 8), scale=scale)
    check(data, kernel="polynomial", degree=2, C=1e-3 if scale == "none" else 1)


@pytest.mark.parametrize(
    "data",
    [
        DataChoice(source="iris", classes=(2, 1), test_size=0),
        DataChoice(source="iris", classes=(1,)),
        replace(MOONS, edits=Edits(added=((0, 2, 2),), moved=((3, 1.5, -1),), erased=(5, 6))),
        DataChoice(source="blank", edits=Edits(added=((0, 0, 0), (1, 2, 2)))),
    ],
    ids=["pair", "against the rest", "edits", "drawn"],
)
def test_chosen_classes_and_edits(check, data):
    check(data, C=10)


def test_a_flat_optimum_has_the_same_intercept(check):
    check(TUTORIAL.data, **vars(TUTORIAL.settings) | {"trainer": "exact"})


@pytest.mark.parametrize(("rows", "held"), [(40, True), (1600, False)])
def test_hostile_names_and_labels_stay_text(check, table, rows, held):
    found = check(table(HOSTILE, HOSTILE, rows), kernel="linear", loss="logistic")
    assert found["FEATURES"] == HOSTILE[:-1]
    assert found["CLASSES"] == sorted(HOSTILE)
    assert ("csv" not in found) == held


def test_many_strings_are_read_from_the_exported_file(check):
    assert "csv" in check(DataChoice(source="dna", size=2500, test_size=0.9), kernel="string")


def test_classes_that_no_line_helps_tie_alike_on_screen_and_in_the_script(trained, tmp_path):
    rng, y = np.random.default_rng(3), np.repeat(range(5), [20, 40, 30, 25, 20])
    rows = "".join(f"{c + rng.normal(0, 0.3):.3f},{rng.normal():.3f},c{c}\n" for c in y)
    result = trained(
        DataChoice(source="file", file=Upload.of("t.csv", rows.encode())),
        kernel="linear",
        multiclass="ovr",
    )
    assert (result.model.norms == 0).sum() >= 2
    (tmp_path / "model.py").write_text(sklearn_script(result), "utf-8")
    predicted = runpy.run_path(tmp_path / "model.py")["predicted"]
    assert predicted.tolist() == [result.problem.classes[code] for code in result.predicted]
