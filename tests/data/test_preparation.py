import json

import numpy as np
import pytest
from scipy.sparse import csr_array, issparse, random_array
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import pairwise_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from svmviz.data.dataset import DataError
from svmviz.data.preparation import Preparation, Recipe

NAMES = ["age", "port", "fare"]
RECIPE = Recipe("standard", ((), ("Cherbourg", "Cobh", "Southampton"), ()))
X = np.array([[20, 0, 7.5], [np.nan, 2, 80], [40, np.nan, 9], [33, 2, np.nan], [61, 0, 30]])
NEW = np.array([[np.nan, 1, 10], [5, 3, np.nan], [70, np.nan, 0], [1, 2, 3]])


def test_it_is_the_usual_pipeline_of_scikit_learn():
    peer = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), [0, 2]),
        (OneHotEncoder(handle_unknown="ignore"), [1]),
        sparse_threshold=0,
    ).fit(X)
    gap_last = [0, 1, 3, 4, 2]
    for rows in (X, NEW):
        assert RECIPE.fit(X).apply(rows)[:, gap_last] == pytest.approx(peer.transform(rows))


def test_the_encoded_features_are_named():
    names = RECIPE.fit(X).names(NAMES)
    assert names == ["age", "fare", "port = (gap)", "port = Cherbourg", "port = Southampton"]


def test_cells_are_shown_as_they_were_written():
    assert RECIPE.written(X[:3]) == [
        ["20", "Cherbourg", "7.5"],
        ["", "Southampton", "80"],
        ["40", "", "9"],
    ]


def test_weights_in_the_data_units_give_the_same_scores():
    weights, intercepts = np.random.default_rng(0).normal(size=(2, 5)), np.array([1.0, -2])
    scaled, unscaled = RECIPE.fit(X), Recipe("none", RECIPE.categories).fit(X)
    w, b = scaled.in_data_units(weights, intercepts)
    assert unscaled.apply(NEW) @ w.T + b == pytest.approx(
        scaled.apply(NEW) @ weights.T + intercepts
    )


def test_a_column_of_gaps_alone_becomes_a_constant():
    rows = np.array([[np.nan, 1], [np.nan, 3]])
    assert Recipe.suited(rows, "standard").fit(rows).apply(rows).tolist() == [[0, -1], [0, 1]]


@pytest.mark.parametrize("scaling", ["none", "standard", "minmax", "unit"])
def test_sparse_rows_stay_sparse_and_as_far_apart_as_dense_ones(scaling):
    rows = csr_array(50 * random_array((40, 30), density=0.1, rng=0))
    kept, full = (Recipe(scaling).fit(each).apply(each) for each in (rows, rows.toarray()))
    assert issparse(kept)
    assert pairwise_distances(kept) == pytest.approx(pairwise_distances(full), abs=1e-5)


@pytest.mark.parametrize(
    ("recipe", "rows"),
    [(RECIPE, X), (Recipe("unit"), X), (Recipe(), np.array(["ACG", "T"]))],
)
def test_it_survives_json(recipe, rows):
    fitted = recipe.fit(rows)
    again = Preparation.from_plain(json.loads(json.dumps(fitted.to_plain(), allow_nan=False)))
    assert np.array_equal(again.apply(rows), fitted.apply(rows))


@pytest.mark.parametrize(
    "damage",
    [{"scaling": "z"}, {"scale": [0, 1]}, {"medians": [1]}, {"levels": [[7]]}, {"levels": 3}],
)
def test_damaged_json_is_refused(damage):
    with pytest.raises(DataError, match="damaged"):
        Preparation.from_plain(RECIPE.fit(X).to_plain() | damage)
