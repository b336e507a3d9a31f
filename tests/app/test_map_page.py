import re

import numpy as np
import pytest

from svmviz.app.work import Host
from svmviz.experiment.link import from_query, to_query
from tests.app.screens import AtOnce, Clock, Headless

MAP = "The C × σ map"


def test_the_star_is_named_and_loads_the_optimum_that_it_measured():
    screen = Headless("map", "v=2&source=circles&size=100&trainer=descent&steps=2", patient=True)
    ((x, y),) = screen.layers(MAP)["Best choice"].xy.tolist()
    screen.send(("map", {"phase": "down", "x": x, "y": y, "touch": False}))
    settings = screen.experiment.settings
    assert f"Best choice: C = {settings.C:,g} with σ = {settings.sigma:g} (γ" in screen.words
    assert screen.blocks["use-best"]["label"] == "In use"
    lab, compare = (Headless(p, "", screen.experiment, patient=True) for p in ("lab", "compare"))
    assert lab.stat("Test accuracy") == screen.stat("Test accuracy")
    assert re.search(r"accuracy of (\S+%)", screen.words)[1] + " ±" in compare.words


def test_the_map_is_measured_once_whatever_C_and_sigma_do():
    screen = Headless("map", "v=2&size=40&grid=ng", host=Host(AtOnce(), Clock())).finish()
    screen.send(("settings-C", "7"), ("settings-sigma", "0.7"))
    assert "Best choice" in screen.words
    assert re.search(
        r"\n0\.3 \(5\.56\)(\t[\d.]+%){8}\n", screen.words
    )  # the table, for screen readers


def test_the_grid_reaches_a_wide_sigma_and_the_score_can_be_chosen():
    screen = Headless("map", "v=2&source=wine&scale=none&classes=0_1", patient=True)
    assert screen.send(("use-best", None)).experiment.settings.sigma > 30
    assert re.search(r"AUC of [01]\.\d{3}", screen.send(("view-scoring", "auc")).words)


def test_a_model_is_not_in_use_while_descent_is_in_front():
    screen = Headless("map", "size=40&Cs=1&sigmas=0.5&sigma=0.5&trainer=descent", patient=True)
    assert screen.blocks["use-best"]["label"] == "Use it"
    assert screen.send(("use-best", None)).blocks["use-best"]["label"] == "In use"


@pytest.mark.parametrize(
    ("query", "guess"),
    [("source=sine&kernel=linear&Cs=0.01_1", "the mean"), ("source=xor&sigmas=30&Cs=0.01", "A")],
)
def test_a_map_that_is_no_better_than_guessing_says_so(query, guess):
    words = Headless("map", f"size=100&{query}", patient=True).words
    assert re.search(f"No cell (clearly )?beats always guessing {guess}, which scores", words)
    assert "Best choice" not in words


def test_a_curve_shows_an_r2_below_zero_as_it_is():
    screen = Headless("map", "source=sine&size=100&kernel=linear&Cs=1", patient=True)
    (score,) = screen.layers(MAP)["Cross-validated R²"].y
    assert f"R² is −{-score:.3f}" in screen.words


def test_typed_values_and_folds_make_the_map_and_are_in_the_link():
    screen = Headless("map", "size=30", patient=True)
    screen.send(("view-Cs", "0.001, 1,000, 1e5"), ("view-gammas", "0.5,2"), ("view-cv", "LOO"))
    view = screen.experiment.view
    assert (view.Cs, view.sigmas, view.cv) == ((0.001, 1000, 1e5), (1, 0.5), "loo")
    assert screen.layers(MAP)["Leave-one-out accuracy"].values.shape == (2, 3)
    assert from_query(to_query(screen.experiment)) == screen.experiment
    for id, typed, words in (
        ("view-Cs", "1, many", "C must list numbers"),
        ("view-Cs", "inf", "finite numbers above 0"),
        ("view-Cs", " ".join(map(str, range(1, 40))), "at most 30"),
        ("view-cv", "1", "between 2 and 1,000"),
    ):
        assert words in screen.send((id, typed)).state.notice
        assert screen.experiment.view == view
    assert screen.send(("view-Cs", "1e-5 1e6")).blocks["view-Cs"]["text"] == "0.00001, 1000000"
    assert screen.send(("view-Cs", "")).experiment.view.Cs == ()


def test_a_kernel_with_no_sigma_has_curves_whose_dots_load():
    screen = Headless("map", "source=circles&size=60&kernel=linear&Cs=0.1_10", patient=True)
    assert screen.layers(MAP)["Cross-validated accuracy"].x.tolist() == [0.1, 10]
    curves = screen.send(("settings-kernel", "polynomial")).layers(MAP)
    assert curves["Degree 2"].y.min() > curves["Degree 1"].y.max()
    click = {"phase": "down", "x": np.log10(8), "y": curves["Degree 1"].y[1], "touch": False}
    settings = screen.send(("map", click)).experiment.settings
    assert (settings.C, settings.degree) == (10, 1)


def test_the_map_stands_beside_a_hard_margin_that_does_not_exist():
    screen = Headless("map", "source=overlap&size=60&kernel=linear&C=inf", patient=True)
    assert "not separable" in screen.words
    assert "not separable" not in screen.send(("use-best", None)).words
