import pickle
import subprocess
import sys

import numpy as np
import pytest

from svmviz.model.settings import Settings
from svmviz.model.train import train

POINTS, LABELS = [[0.0, 1], [1, 0]], [0, 1]


@pytest.mark.parametrize("trainer", ["exact", "descent"])
def test_a_model_pickles_without_its_kernel_matrix(moons, trainer):
    X, y = moons(400)
    model = train(X, y, Settings(trainer=trainer))
    packed = pickle.dumps(model)
    assert len(packed) < 8 * 400**2 / 2
    assert (pickle.loads(packed).predict(X) == model.predict(X)).all()
    assert model.scores(X[:0]).shape == (0, 1)


@pytest.mark.parametrize(
    ("X", "y", "changes", "words"),
    [
        (POINTS, [1, 1], {}, "one class"),
        (POINTS, [0], {}, "one label for each"),
        (POINTS, [0, np.nan], {}, "NaN"),
        ([[0], [np.inf]], LABELS, {}, "infinite"),
        ([0, 1], LABELS, {}, "shape"),
        ([[0], [-1]], LABELS, {"kernel": "chi2"}, "Negative"),
        (["ab", "cd"], LABELS, {}, "use the string kernel"),
        (POINTS, LABELS, {"kernel": "string"}, "one text a row"),
        (np.zeros((20_001, 1)), np.arange(20_001) % 2, {}, "landmarks"),
        ([[0], [1e40]], LABELS, {"kernel": "polynomial"}, "overflow"),
        (POINTS, LABELS, {"kernel": "polynomial", "degree": 5_000}, "overflow"),
        (POINTS, LABELS, {"sigma": 1e-200}, "sigma must be between"),
        (POINTS, LABELS, {"kernel": "landmarks", "n_landmarks": 5_000}, "at most 1,000"),
    ],
)
def test_bad_input_is_refused_in_one_line(X, y, changes, words):
    with pytest.raises(ValueError, match=words) as refusal:
        train(X, y, Settings(**changes))
    assert "\n" not in str(refusal.value)


def test_new_rows_must_have_the_same_features():
    with pytest.raises(ValueError, match="takes 2 features, not 3"):
        train(POINTS, LABELS, Settings()).scores([[1, 2, 3]])


def test_the_default_problem_needs_neither_scikit_learn_nor_pandas():
    script = """
import sys
import numpy as np
from svmviz.model.probability import calibrate
from svmviz.model.settings import Settings
from svmviz.model.train import train
X = np.random.default_rng(0).normal(size=(210, 2))
for trainer in "exact", "descent":
    train(X, X[:, 0] > X[:, 1] ** 2, Settings(trainer=trainer)).surface([0, 1], [0, 1])
assert not {"sklearn", "pandas"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
