import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from svmviz.data.builtin import BUILT_IN
from svmviz.data.scaling import resolve

FIXED = {
    "iris": (150, 4, 3),
    "penguins": (342, 4, 3),
    "wine": (178, 13, 3),
    "cancer": (569, 30, 2),
    "digits": (1797, 64, 10),
}


@pytest.mark.parametrize("name", FIXED)
def test_fixed_sets_are_shared_and_read_only(name):
    data = BUILT_IN[name].load(300, 0.2, 0)
    assert (*data.X.shape, len(set(data.y))) == FIXED[name]
    assert len(data.feature_names) == data.X.shape[1]
    assert BUILT_IN[name].load(10, 1, 5) is data
    assert not data.X.flags.writeable
    assert not data.y.flags.writeable


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name not in FIXED])
def test_generated_sets_keep_their_generators_class_order_and_need_no_scaling(name):
    data = BUILT_IN[name].load(301, 0.2, 3)
    counts = (286, 15) if name == "lopsided" else (151, 150)
    X, codes = BUILT_IN[name].generator.draw(counts, 0.2, np.random.default_rng(3))
    assert np.array_equal(data.X, X)
    labels = np.unique(data.y, return_inverse=True)[1] if data.task == "classes" else data.y
    assert np.array_equal(labels, codes)
    assert len(data.feature_names) == (1 if data.is_text else X.shape[1])
    assert resolve("auto", data.X) == "none"


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_balanced_weights_find_the_rare_points_that_plain_training_misses(kernel):
    data, new = BUILT_IN["lopsided"].load(210, 0.2, 0), BUILT_IN["lopsided"].load(4000, 0.2, 1)
    rare = new.X[new.y == "rare"]
    plain, balanced = (
        np.mean(
            SVC(kernel=kernel, class_weight=weights).fit(data.X, data.y).predict(rare) == "rare"
        )
        for weights in (None, "balanced")
    )
    assert len(rare) == 200
    assert plain < 0.3
    assert balanced > 0.65


def test_cancer_names_match_the_counts_published_for_them():
    y = BUILT_IN["cancer"].load(0, 0, 0).y
    assert ((y == "malignant").sum(), (y == "benign").sum()) == (212, 357)


def test_penguins_match_the_original_file(real_data):
    table = pd.read_csv(real_data / "penguins.csv").dropna(subset="body_mass_g")
    data = BUILT_IN["penguins"].load(0, 0, 0)
    assert np.array_equal(data.X, table.iloc[:, 2:6])
    assert data.y.tolist() == table.species.tolist()


def test_moons_and_the_analysis_load_no_heavy_library():
    script = (
        "import sys\n"
        "from svmviz.analysis import advice, bias_variance\n"
        "from svmviz.data.builtin import BUILT_IN\n"
        "BUILT_IN['moons'].load(300, 0.2, 0)\n"
        "print({'sklearn', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
