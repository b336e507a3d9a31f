"""Regression and outliers, on every page."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import r2_score

from svmviz.analysis.clusters import NO_PIECE, connected
from svmviz.app.ideas import IDEAS
from svmviz.app.pages import PAGES
from svmviz.data.builtin import BUILT_IN
from svmviz.experiment.link import from_query, to_query
from svmviz.model.tasks import TASKS
from tests.app.screens import Headless

SMALL = "size=40&sigma=1"


def model_of(screen):
    return screen.visit.on_screen.models["The model"]


def press(screen, x, y, *moves):
    places = [("down", x, y), *(("move", *place) for place in moves)]
    for phase, across, up in places:
        screen.send(("lab", {"phase": phase, "x": across, "y": up, "touch": False}))
    return screen.send(("lab:release", None))


def test_choosing_a_task_brings_data_and_sliders_that_suit_it():
    screen = Headless(patient=True)
    assert "settings-epsilon" not in screen.blocks
    screen.send(("data-task", "regression"))
    assert (screen.experiment.data.source, screen.blocks["data-task"]["value"]) == (
        "sine",
        "regression",
    )
    assert "settings-epsilon" in screen.blocks
    assert "settings-delta" not in screen.blocks
    screen.send(("data-task", "outliers"))
    assert model_of(screen).problem.feature_names == ["x", "y"]
    assert {"settings-nu", "settings-sigma"} < set(screen.blocks)
    assert not {"settings-C", "settings-trainer", "replay"} & set(screen.blocks)
    assert from_query(to_query(screen.experiment)) == screen.experiment
    assert screen.send(("data-task", "classes")).experiment.data.source == "moons"


@pytest.mark.parametrize("source", BUILT_IN)
def test_every_task_can_be_chosen_from_every_data_set(source):
    screen = Headless(query=f"source={source}&size=30&kernel=linear")
    for task in reversed(TASKS):
        assert model_of(screen.send(("data-task", task))).problem.task == task


def test_the_tube_is_drawn_in_the_labels_units_and_rings_what_is_not_inside():
    screen = Headless(query="source=sine&size=80&epsilon=0.3&test_size=0.25", patient=True)
    result, layers = model_of(screen), screen.layers()
    problem, train = result.problem, result.problem.is_train
    tube = 0.3 * problem.y[train].std()
    low, high = layers["ε-tube"].paths
    assert high[:, 1] - low[:, 1] == pytest.approx(2 * tube)
    f = np.interp(problem.points[:, 0], *layers["Prediction"].paths[0].T)
    assert f == pytest.approx(result.predicted, abs=2e-3)
    assert (result.is_support == (train & (abs(result.f - problem.y) > tube - 1e-6))).all()
    assert screen.stat("Test R²") == f"{r2_score(problem.y[~train], result.f[~train]):.3f}"


@pytest.mark.parametrize(
    ("source", "layer"), [("sine", "ε-tube"), ("hills", "Levels"), ("five", "Exactly right")]
)
def test_each_picture_replays_descent(source, layer):
    screen = Headless(query=f"source={source}&size=100&trainer=descent", patient=True)
    assert layer in screen.layers()
    assert model_of(screen).excess < 0.05
    end = float(screen.stat("Train R²"))
    assert float(screen.send(("replay", 0)).stat("Train R²").replace("−", "-")) < 0.01 < end
    assert "|y − f| > ε" in screen.send(("replay", 3)).words


def test_the_surface_stands_up_in_3_d():
    screen = Headless(query="source=hills&size=60").send(("view-surface", "relief"))
    assert [trace["type"] for trace in screen.blocks["relief"]["data"]] == ["surface", "scatter3d"]


@pytest.mark.parametrize("query", ["source=sine", "source=clusters"])
def test_points_are_drawn_moved_and_erased_on_a_canvas_of_the_same_task(query):
    screen = Headless(query=query, patient=True)
    task = model_of(screen).problem.task
    assert "canvas is empty" in screen.send(("tool", "add")).send(("clear", None)).words
    for place in (-1, -1), (0, 0.5), (1, 1):
        press(screen, *place)
    press(screen.send(("tool", "move")), 1, 1, (1.5, -0.5))
    problem = model_of(press(screen.send(("tool", "erase")), -1, -1)).problem
    assert (problem.task, problem.places.tolist()) == (task, [[0, 0.5], [1.5, -0.5]])


def test_a_flat_tube_that_holds_every_row_is_no_failure():
    screen = Headless(query="source=step&noise=0&epsilon=1.5&trainer=descent", patient=True)
    assert (screen.stat("Outside tube"), screen.stat("J above optimum")) == ("0", "0.0%")


def test_compare_and_the_map_go_by_r2():
    words = Headless("compare", "source=sine&size=100", patient=True).words
    assert "Gaussian is better than Linear" in words
    assert "cross-validated R²" in words
    screen = Headless("map", f"source=sine&{SMALL}&grid=ng", patient=True)
    assert "cross-validated R² of 0." in screen.words


def test_bias_and_variance_add_up_and_move_as_the_textbook_says():
    screen = Headless("bias-variance", "source=sine&size=30&test_size=0&sigma=5", patient=True)
    error, *terms = (float(screen.stat(name)) for name in ("Error", "Noise", "Bias²", "Variance"))
    assert (error, terms[0]) == pytest.approx((sum(terms), 0.2**2))
    bundle = screen.layers("The bundle of curves")
    assert bundle["Their mean"].paths[0] == pytest.approx(
        np.mean(bundle["One model each"].paths, 0)
    )
    x, truth = bundle["True function"].paths[0].T
    assert truth == pytest.approx(np.sin(1.5 * x))
    assert "Too much bias" in screen.words
    by_sigma, by_C = (screen.layers(f"Bias² and variance against {name}") for name in "σC")
    assert by_sigma["Bias²"].y[-1] > 5 * by_sigma["Bias²"].y.min()
    assert by_C["Bias²"].y[0] > 5 * by_C["Bias²"].y[-1]
    assert float(screen.send(("remedy", None)).stat("Error")) < error / 2


def test_edited_rows_are_resampled_and_their_noise_is_unknown():
    query = "source=five&size=20&kernel=linear&features=0&erased=1"
    screen = Headless("bias-variance", query, patient=True)
    assert "bootstrap sample" in screen.words
    assert float(screen.stat("Bias², with noise")) > 0


@pytest.mark.parametrize("source", ["sine", "clusters"])
def test_pages_that_make_no_sense_say_so(source):
    pages = [("which-model", ""), *(("ideas", f"&idea={idea}") for idea in IDEAS)]
    for page, more in pages:
        assert "is about separating classes" in Headless(page, f"source={source}{more}").words
    for page in ("compare", "bias-variance", "map") if source == "clusters" else ():
        assert "outliers has none" in Headless(page, "source=clusters").words


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("source", ["hills", "clusters"])
def test_every_page_can_be_embedded(page, source):
    assert Headless(page, f"source={source}&{SMALL}&only=plot&sliders=nu,epsilon").words


def test_the_region_breaks_into_coloured_pieces_and_nu_bounds_the_shares():
    screen = Headless(query="source=clusters&nu=0.2&sigma=3&panel=scores", patient=True)
    assert screen.stat("Pieces") == "1"
    layers = screen.send(("settings-sigma", "0.8")).layers()
    colours = {layer.colour for name, layer in layers.items() if name.startswith("Piece")}
    assert (screen.stat("Pieces"), colours) == ("3", {0, 1, 2})
    assert len(layers["Outlier"].xy) == (model_of(screen).f < 0).sum()
    curves = screen.layers("Shares against ν")
    nus = curves["Outliers"].x
    assert len(nus) > 10
    assert (curves["Outliers"].y <= nus + 1e-9).all()
    assert (curves["Support vectors"].y >= nus - 1e-9).all()


@pytest.mark.parametrize("sigma", [0.01, 0.05, 0.2])
def test_specks_that_no_grid_could_see_are_counted(sigma):
    screen = Headless(query=f"source=clusters&sigma={sigma}", patient=True)
    result = model_of(screen)
    inside = result.problem.Z[result.problem.is_train & (result.f >= 0)]
    # Ben-Hur's own test, on every pair of rows that are at all near each other.
    joined = np.linalg.norm(inside[:, None] - inside, axis=2) < 8 * sigma
    for share in np.linspace(0.05, 0.95, 19):
        first, second = joined.nonzero()
        joined[first, second] = (
            result.model.f(share * inside[first] + (1 - share) * inside[second])[:, 0] >= 0
        )
    assert int(screen.stat("Pieces")) == pytest.approx(connected_components(joined)[0], rel=0.1)


def test_a_line_that_cannot_part_the_rows_from_the_origin_draws_no_edge():
    screen = Headless(query="source=clusters&kernel=linear", patient=True)
    assert "the best w is 0, so the region has no edge" in screen.words
    assert not [name for name in screen.layers() if name.startswith(("Edge", "Piece"))]
    assert screen.stat("Train outliers") == "0.0%"
    assert "Edge, f = 0" in screen.send(("remedy", None)).layers()


@pytest.mark.parametrize("seed", range(5))
def test_pieces_are_scipys_connected_components(seed):
    inside = np.random.default_rng(seed).random((30, 40)) < 0.55
    ours, (theirs, count) = connected(inside), ndimage.label(inside)
    assert ((ours == NO_PIECE) == ~inside).all()
    assert (
        len(set(zip(ours[inside], theirs[inside], strict=True))) == len(set(ours[inside])) == count
    )


def test_the_new_pages_need_only_numpy():
    code = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["scipy", "sklearn", "pyarrow", "pandas", "joblib"]))
        from tests.app.screens import Headless
        for source in "sine", "hills", "five", "clusters":
            screen = Headless("lab", f"source={source}&size=20", patient=True)
            assert "Support" in screen.words
        for page in "compare", "bias-variance", "map":
            screen = Headless(page, "source=sine&size=12&kernel=linear", patient=True)
            assert screen.visit.on_screen.scenes
    """
    subprocess.run([sys.executable, "-c", code], check=True)
