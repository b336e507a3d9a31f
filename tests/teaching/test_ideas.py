"""What each idea draws, against scikit-learn and the formulas written out."""

import re
from functools import partial

import numpy as np
import pytest
from scipy.interpolate import interpn
from scipy.spatial import ConvexHull
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from svmviz.app.ideas import IDEAS
from svmviz.app.ideas.lift import plane_in_box
from svmviz.experiment.definition import View
from svmviz.model.spec import specs
from tests.app import screens

Headless = partial(screens.Headless, patient=True)

PENGUINS = "source=penguins&features=0_3&classes=0_1"  # millimetres against grams, so it is scaled


def seen(screen):
    """The training rows as the model sees them."""
    problem = screen.state.problem()
    return problem.Z[problem.is_train], problem.y[problem.is_train]


def xyz(trace):
    return np.column_stack([np.array(trace[axis], dtype=float) for axis in "xyz"])


def surface_nodes(trace):
    nodes = np.stack(np.meshgrid(trace["x"], trace["y"]), axis=-1).reshape(-1, 2)
    return nodes, np.ravel(trace["z"])


def test_every_idea_of_a_link_has_a_picture():
    assert list(IDEAS) == list(specs(View)["idea"].choices)


def test_the_chooser_reaches_every_idea_in_two_clicks():
    screen, reached = Headless("ideas", "source=blank"), []
    for topic, _, _ in screen.blocks["topic"]["options"]:
        for idea, _, _ in screen.send(("topic", topic)).blocks["view-idea"]["options"]:
            reached.append(screen.send(("view-idea", idea)).experiment.view.idea)
    assert reached == list(IDEAS)


def test_points_stand_on_the_cost_curve_of_their_class():
    screen = Headless("ideas", "idea=cost&delta=2&C=4&sigma=0.5")
    X, y = seen(screen)
    f = 2 * SVC(C=2, gamma=2, tol=1e-8).fit(X, y).decision_function(X)
    for scene, name, sign in (("cost₁", "B", 1), ("cost₀", "A", -1)):
        drawn, own = screen.layers(scene), f[y == (sign > 0)]
        expected = np.column_stack([own, np.maximum(0, 2 - sign * own)])
        assert drawn[name].xy == pytest.approx(expected, abs=0.01)
        hinge, logistic = drawn["Hinge"], drawn["Logistic"]
        assert np.interp(own, hinge.x, hinge.y) == pytest.approx(expected[:, 1])
        assert logistic.y == pytest.approx(np.log(1 + np.exp(-sign * logistic.x)))
    assert f"so {((2 * y - 1) * f < 1.996).sum()} of the 210" in screen.words


@pytest.mark.parametrize("data", ["source=blobs", PENGUINS, "source=iris&features=0_1&classes=0"])
def test_w_is_normal_to_the_separator_and_a_click_projects_that_point(data):
    screen = Headless("ideas", f"idea=margin&{data}")
    X, y = seen(screen)
    reference = SVC(kernel="linear", tol=1e-8).fit(X, y)
    w, x = reference.coef_[0], X[7]
    screen.send(("margin", {"phase": "down", "x": x[0], "y": x[1], "touch": False}))
    scene, drawn = (
        screen.visit.on_screen.scenes["The projection on w"],
        screen.layers("The projection on w"),
    )
    tip, (separator,) = drawn["Arrowhead"].rings[0][0], drawn["Separator"].paths
    assert scene.equal
    assert tip @ (separator[-1] - separator[0]) == pytest.approx(0, abs=1e-6)
    assert tip / np.linalg.norm(tip) == pytest.approx(w / np.linalg.norm(w), abs=0.01)
    assert ("w" in drawn) == np.allclose(tip, w, atol=0.02)
    point, foot = drawn["Drop"].paths[0]
    assert point == pytest.approx(x)
    assert foot == pytest.approx(w * (x @ w) / (w @ w), abs=0.02)
    shown = [b["text"] for b in screen.blocks.values() if b.get("tag") == "strong"]
    p, norm, b, f, _ = (float(text.replace("−", "-")) for text in shown)
    assert p * norm + b == pytest.approx(f, abs=0.05)
    assert f == pytest.approx(reference.decision_function([x])[0], abs=0.03)


@pytest.mark.parametrize("data", ["source=circles", PENGUINS])
def test_the_plane_and_the_curve_are_those_of_a_linear_svm_on_the_lifted_rows(data):
    screen = Headless("ideas", f"idea=lift&{data}")
    X, y = seen(screen)

    def lifted(Z):
        return np.column_stack([Z, Z[:, 0] ** 2 + Z[:, 1] ** 2])

    f = SVC(kernel="linear", tol=1e-8).fit(lifted(X), y).decision_function
    _, _, plane, first, _ = screen.blocks["lift"]["data"]
    assert xyz(first) == pytest.approx(lifted(X[y == 0]))
    assert f(xyz(plane)) == pytest.approx(0, abs=0.03)
    separator = np.concatenate(screen.layers("The model")["Separator"].paths)
    assert f(lifted(screen.state.problem().scaler.apply(separator))) == pytest.approx(0, abs=0.03)


def test_a_plane_is_clipped_to_its_box_whichever_way_it_faces():
    box = np.zeros(3), np.ones(3)
    hexagon = plane_in_box(np.ones(3), -1.5, *box)
    sides = np.linalg.norm(hexagon - np.roll(hexagon, 1, axis=0), axis=1)
    assert sides == pytest.approx([np.sqrt(0.5)] * 6)
    upright = plane_in_box(np.array([1.0, 0, 0]), -0.25, *box)
    assert upright[:, 0] == pytest.approx([0.25] * 4)
    assert ConvexHull(upright[:, 1:]).volume == pytest.approx(1)
    assert len(plane_in_box(np.zeros(3), 1, *box)) == 0


@pytest.mark.parametrize(("data", "sigma"), [("", 0.01), ("", 30), (PENGUINS, 0.5)])
def test_a_bump_is_the_gaussian_kernel_and_keeps_its_peak(data, sigma):
    screen = Headless("ideas", f"idea=bump&sigma={sigma}&{data}")
    scaled, drawn = screen.state.problem().scaler.apply, screen.layers("The landmark")
    landmark, gamma = scaled(drawn["Landmark"].xy), 1 / (2 * sigma**2)
    nodes, heights = surface_nodes(screen.blocks["bump"]["data"][0])
    assert heights == pytest.approx(rbf_kernel(scaled(nodes), landmark, gamma)[:, 0], abs=1e-4)
    assert heights.max() == 1
    ring = scaled(drawn["One σ away"].paths[0])
    assert np.linalg.norm(ring - landmark, axis=1) == pytest.approx(sigma)


def test_a_dragged_bump_keeps_its_peak():
    screen = Headless("ideas", "idea=bump")
    for stop in range(0, 70, 9):
        assert np.max(screen.drag("settings-sigma", stop).blocks["bump"]["data"][0]["z"]) == 1


def test_a_dragged_sum_is_still_f_and_its_separator_lies_on_it():
    screen = Headless("ideas", "idea=sum&size=100").drag("settings-sigma", 30)
    relief, shore = screen.blocks["sum"]["data"][:2]
    gamma = 1 / (2 * screen.experiment.settings.sigma**2)
    nodes, heights = surface_nodes(relief)
    reference = SVC(gamma=gamma, tol=1e-8).fit(*seen(screen))
    assert heights == pytest.approx(reference.decision_function(nodes), abs=0.02)
    places = xyz(shore)[np.isfinite(xyz(shore)[:, 0]), 1::-1]
    beneath = interpn((relief["y"], relief["x"]), np.array(relief["z"]), places, bounds_error=False)
    assert np.nanmax(np.abs(beneath)) < 1e-3


def test_the_bump_is_no_sliver_when_the_features_units_differ():
    screen = Headless("ideas", "v=1&source=penguins&idea=bump&features=0_3&classes=0_2")
    box = screen.blocks["bump"]["layout"]["scene"]["aspectratio"]
    assert box["x"] == box["y"]


def test_the_bumps_add_up_to_f():
    screen = Headless("ideas", "idea=sum&size=100&C=30&sigma=0.5")
    reference = SVC(C=30, gamma=2, tol=1e-8).fit(*seen(screen))
    nodes, whole = surface_nodes(screen.blocks["sum"]["data"][0])
    assert whole == pytest.approx(reference.decision_function(nodes), abs=0.02)
    for count in (0, 1, 4):
        _, heights = surface_nodes(screen.send(("bumps", count)).blocks["sum"]["data"][0])
        ringed = screen.layers("The model")["Support vector"].xy
        added = (reference.support_vectors_[:, None] == ringed).all(axis=2).any(axis=1)
        bumps = rbf_kernel(nodes, reference.support_vectors_, 2) * reference.dual_coef_
        assert added.sum() == count
        assert heights == pytest.approx(bumps[:, added].sum(1) + reference.intercept_, abs=0.05)


def test_the_sparse_chart_is_what_scikit_learn_scores():
    screen = Headless("ideas", "idea=sparse&n_landmarks=7&sigma=0.5")
    problem, (X, y) = screen.state.problem(), seen(screen)
    X_test, y_test = problem.Z[~problem.is_train], problem.y[~problem.is_train]
    landmarks, chart = (
        screen.layers("The landmarks")["Landmark"].xy,
        screen.layers("Accuracy against cost"),
    )
    sparse = SVC(kernel="linear", tol=1e-8).fit(rbf_kernel(X, landmarks, 2), y)
    full = SVC(gamma=2, tol=1e-8).fit(X, y)
    curve = dict(zip(chart["Landmarks"].x, chart["Landmarks"].y, strict=True))
    assert (
        curve[len(landmarks)] == curve[7] == sparse.score(rbf_kernel(X_test, landmarks, 2), y_test)
    )
    assert chart["Full Gaussian SVM"].xy.tolist() == [
        [len(full.support_), full.score(X_test, y_test)]
    ]


@pytest.mark.parametrize(
    ("data", "refusing", "advice"),
    [
        ("source=blank", " ".join(IDEAS), "Draw some in the Lab"),
        ("source=dna&size=40", "margin line lift bump sum sparse", "Choose other data"),
        ("source=wide&size=40", "margin line lift bump sum", "Choose two under Data options"),
        (
            "source=iris&features=0_1",
            "cost margin line slack roc lift sum kkt path smo",
            "choose a pair",
        ),
        ("source=blank&added=0_0_0~1_2_2", "sparse", "held-out rows"),
        ("source=blank&added=1_1_0~1_1_1&test_size=0", "margin sparse", "Choose other|held-out"),
        ("source=blobs&size=30&C=inf", "line slack lift sparse kkt path smo", "needs a finite C"),
        ("source=blobs&size=30&C=1e-12", "margin", "raise C"),
        ("source=blobs&size=30&C=1e14", "", ""),
        ("size=40&kernel=landmarks&n_landmarks=3&smo_step=0&slack=drawn", "", ""),
        ("size=40&C=0.01&lam=100&delta=10&sigma=0.01&reduction=mean&slack=drawn", "", ""),
        ("size=20&kernel=polynomial&degree=8&C=10000&lam=0.001&delta=0.1&slack=drawn", "", ""),
        ("size=2000&kernel=chi2&loss=logistic&sigma=3", "", ""),
    ],
)
def test_an_idea_is_drawn_or_says_what_to_choose(data, refusing, advice, caplog):
    for idea in IDEAS:
        screen = Headless("ideas", f"idea={idea}&{data}")
        is_drawn = any(block["kind"] == "plot" for block in screen.blocks.values())
        assert is_drawn == (idea not in refusing.split()), idea
        assert is_drawn or any(words in screen.words for words in advice.split("|"))
        assert not re.search(r"\b(nan|inf)\b", screen.words), idea
    assert not caplog.records


@pytest.mark.parametrize("C", [1e-5, 3e7])
def test_the_path_reaches_a_C_beyond_the_slider(C):
    screen = Headless("ideas", f"idea=path&source=blobs&size=30&C={C}")
    (curve,) = screen.layers("Margin width")["Margin width"].paths
    assert curve[0, 0] <= np.log10(C) <= curve[-1, 0]


@pytest.mark.parametrize(("idea", "end"), [("path", 10_000), ("margin", np.inf)])
def test_the_slider_ends_at_the_largest_C_that_the_picture_can_draw(idea, end):
    screen = Headless("ideas", f"idea={idea}&source=blobs&size=30")
    screen.send(("settings-C", screen.blocks["settings-C"]["stops"] - 1))
    assert end == screen.experiment.settings.C


def test_the_suggested_data_can_be_undone():
    screen = Headless("ideas", "idea=lift&source=dna").send(("best-data", None))
    assert screen.experiment.data.source == "circles"
    assert "lift" in screen.blocks
    assert screen.state.undone().experiment.data.source == "dna"


@pytest.mark.parametrize("idea", ["bump", "sum", "lift"])
def test_a_3_d_picture_is_described_by_its_result(idea):
    moons, xor = (Headless("ideas", f"idea={idea}&size=40&source={s}") for s in ("moons", "xor"))
    assert moons.blocks[idea]["label"] != xor.blocks[idea]["label"]
