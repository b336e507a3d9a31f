import runpy
from dataclasses import replace

import numpy as np
import pytest

from svmviz.experiment.edits import Edits
from svmviz.experiment.value import TUTORIAL, DataChoice
from svmviz.export.predictions import FILE_NAME, predictions_csv
from svmviz.export.script import holds_data, sklearn_script
from svmviz.model.settings import KERNELS

MOONS = DataChoice(size=80)
HOSTILE = ['"""; raise SystemExit #', "'); import os #", "=1+1", "{x}\\", "'好"]


@pytest.fixture
def check(trained, tmp_path, capsys):
    """Runs the exported script, and holds its scores and accuracies against the model's."""

    def run(data, **settings):
        result = trained(data, **settings)
        problem, script = result.problem, sklearn_script(result.problem, result.settings)
        assert "import svmviz" not in script
        assert "from svmviz" not in script
        if not holds_data(problem):
            assert FILE_NAME in script.split('"""')[1]
            (tmp_path / FILE_NAME).write_bytes(predictions_csv(result))
        (tmp_path / "model.py").write_text(script, "utf-8")
        found = runpy.run_path(str(tmp_path / "model.py"))
        scores = found["f"].reshape(result.scores.shape)
        np.testing.assert_allclose(scores, result.scores, atol=5e-3 * np.abs(result.scores).max())
        assert found["predicted"].tolist() == [problem.classes[at] for at in result.predicted]
        printed = [line.split()[-1] for line in capsys.readouterr().out.splitlines()]
        shares = [result.accuracy(train=train) for train in (True, False)]
        assert printed == [f"{share:.2%}" for share in shares if share is not None]
        return found

    return run


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_every_kernel_and_loss(check, kernel, loss):
    data = replace(MOONS, source="dna") if kernel == "string" else MOONS
    check(data, kernel=kernel, loss=loss, C=3, lam=0.5, delta=2, sigma=0.7, degree=4)


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.parametrize("kernel", [kernel for kernel in KERNELS if kernel != "string"])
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
    assert "csv" in check(DataChoice(source="dna", size=700, test_size=0.8), kernel="string")
