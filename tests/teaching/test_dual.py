"""The pictures of the dual, against scikit-learn and the formulas written out."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from svmviz.app.ideas import kernel_matrix, path, smo_replay
from svmviz.app.work import Host
from svmviz.experiment.link import from_query
from svmviz.figures.matplotlib_figure import matplotlib_figure
from tests.app import screens

Headless = partial(screens.Headless, "ideas", patient=True)

CASES = [
    "size=60&sigma=0.5",
    "source=overlap&size=60&kernel=linear&C=3&lam=2&delta=0.5",
    "source=lopsided&size=200&sigma=1&C=40&lam=0.3&delta=2&reduction=mean&class_weight=balanced",
    "source=penguins&features=0_3&classes=0_1&kernel=linear&class_weight=balanced",
]
each_case = pytest.mark.parametrize("case", CASES)


@dataclass
class Reference:
    """The problem on screen, solved by libsvm and restated in J's own terms."""

    screen: screens.Headless
    most_rows: int = 10**6
    C: float | None = None

    def __post_init__(self):
        settings, whole = self.screen.experiment.settings, self.screen.state.problem()
        self.problem = problem = whole.sampled(self.most_rows)
        self.X, self.xy, self.y = problem.Z, problem.points, 2 * problem.y - 1
        self.lam, self.delta, self.settings = settings.lam, settings.delta, settings
        weights = compute_sample_weight(
            "balanced" if settings.class_weight == "balanced" else None, self.y
        )
        rows = weights.sum() if settings.reduction == "mean" else 1
        self.bounds = (self.C or settings.C) * weights / rows
        self.K = self.kernel(self.X)
        self.svc = SVC(kernel="precomputed", tol=1e-9)
        self.svc.fit(self.K, self.y, sample_weight=self.bounds / (self.lam * self.delta))
        self.alpha = np.zeros(len(self.y))
        self.alpha[self.svc.support_] = np.abs(self.svc.dual_coef_[0]) * self.lam * self.delta
        self.margins = self.y * self.f(self.xy)
        self.slack = np.maximum(0, self.delta - self.margins)
        self.at_bound = np.isclose(self.alpha, self.bounds)
        self.width = 2 * self.delta / np.sqrt(self.square(self.alpha))
        self.J = self.bounds @ self.slack + self.lam / 2 * self.square(self.alpha)

    def kernel(self, Z):
        if self.settings.kernel == "linear":
            return Z @ self.X.T
        return rbf_kernel(Z, self.X, 1 / (2 * self.settings.sigma**2))

    def f(self, xy):
        return self.delta * self.svc.decision_function(self.kernel(self.problem.scaler.apply(xy)))

    def square(self, alpha):
        return (alpha * self.y) @ self.K @ (alpha * self.y) / self.lam**2

    def D(self, alpha):
        return self.delta * alpha.sum() - self.lam / 2 * self.square(alpha)


def value(words):
    return float(words.replace("−", "-").replace(",", ""))


def press(plot, xy, phase="down"):
    return plot, {"phase": phase, "x": float(xy[0]), "y": float(xy[1]), "touch": False}


@each_case
def test_the_three_kkt_cases_have_their_own_marks_and_places(case):
    screen = Headless(f"idea=kkt&{case}")
    svm, plane, chart = Reference(screen), screen.layers(), screen.layers("α against y·f")
    is_free = (svm.alpha > 0) & ~svm.at_bound
    assert plane["On the margin"].xy == pytest.approx(svm.xy[is_free])
    assert plane["At the bound"].xy == pytest.approx(svm.xy[svm.at_bound])
    assert "Slack" not in plane
    expected = np.column_stack([svm.margins / svm.delta, svm.alpha / svm.bounds])
    assert chart["On the margin"].xy == pytest.approx(expected[is_free], abs=0.01)
    for group, name in enumerate(svm.problem.classes):
        apart = np.abs(expected[svm.problem.y == group, None] - chart[name].xy).max(axis=2)
        assert apart.min(axis=0).max() < 0.01  # each mark is a row's
        assert apart.min(axis=1).max() < 0.15  # and each row has one within a few pixels
    assert int(screen.stat("Clear of the margin: α = 0")) == (svm.alpha == 0).sum()


@each_case
def test_the_primal_and_the_dual_stand_side_by_side_term_by_term(case):
    screen = Headless(f"idea=kkt&{case}")
    svm, lines = Reference(screen), screen.words.splitlines()
    length = svm.lam / 2 * svm.square(svm.alpha)
    for title, first, total in (
        ("Primal, minimised", svm.bounds @ svm.slack, svm.J),
        ("Dual, maximised", svm.delta * svm.alpha.sum(), svm.D(svm.alpha)),
    ):
        terms, shown = lines[lines.index(title) + 1 :][:2]
        numbers = [*map(value, terms.split()[::2]), value(shown)]
        assert numbers == pytest.approx([first, length, total], rel=2e-3)


def test_a_click_in_either_picture_chooses_the_point_in_both():
    screen = Headless(f"idea=kkt&{CASES[0]}")
    svm = Reference(screen)
    places = np.column_stack([svm.margins, svm.alpha])
    for plot, xy, row in (("idea", svm.xy, 3), ("kkt", places, svm.margins.argmax())):
        reopened = Headless(screen.send(press(plot, xy[row])).reply["address"])
        assert reopened.layers()["Chosen"].xy[0] == pytest.approx(svm.xy[row])
        assert reopened.layers("α against y·f")["Chosen"].xy[0] == pytest.approx(
            places[row], abs=0.01
        )


@each_case
def test_slack_runs_from_each_point_to_its_own_margin(case):
    screen = Headless(f"idea=kkt&{case}").send(("view-slack", "drawn"))
    svm, (starts, ends) = Reference(screen), np.swapaxes(screen.layers()["Slack"].paths, 0, 1)
    short = svm.slack > 1e-4
    assert starts == pytest.approx(svm.xy[short])
    assert svm.f(ends) == pytest.approx(svm.y[short] * svm.delta, abs=0.02 * svm.delta)
    if "linear" in case:
        lengths = np.linalg.norm((ends - starts) / svm.problem.scaler.scale, axis=1)
        assert lengths == pytest.approx(svm.slack[short] * svm.width / (2 * svm.delta), abs=1e-3)


def test_in_the_score_view_slack_is_as_long_as_it_is_large():
    screen = Headless(
        "idea=kkt&source=wide&size=40&kernel=linear&delta=2&C=0.5&scale=none&slack=drawn"
    )
    starts, ends = np.swapaxes(screen.layers()["Slack"].paths, 0, 1)
    assert np.abs(ends[:, 0]) == pytest.approx(2)
    assert ends[:, 1] == pytest.approx(starts[:, 1])


def test_the_hard_margin_is_drawn_whatever_slack_would_cost():
    screen = Headless("idea=slack&source=outlier&size=40&kernel=linear&lam=3&delta=2&C=0.5")
    hard, soft = Reference(screen, C=1e7), Reference(screen)
    assert value(screen.stat("Hard margin width")) == pytest.approx(hard.width, rel=0.01)
    assert value(screen.stat("Soft margin width")) == pytest.approx(soft.width, rel=0.01)
    assert value(screen.stat("Total slack")) == pytest.approx(soft.slack.sum(), rel=0.01)
    ringed = screen.layers("The hard margin")["On the margin"].xy
    assert ringed == pytest.approx(hard.xy[hard.alpha > 0])


def test_a_drag_skips_hopeless_hard_margins_but_never_claims_their_verdict():
    screen = Headless("idea=slack&source=overlap&size=60")
    assert "rounding cannot tell" in screen.drag("settings-sigma", 70).words
    assert "Looking for a hard margin" in screen.drag("settings-sigma", 69).words
    assert "rounding cannot tell" in screen.send().words
    screen.drag("settings-sigma", 15)
    assert screen.layers("The hard margin")["Separator"].paths


@pytest.mark.parametrize("data", ["source=moons", "source=overlap&size=1000"])
def test_classes_that_no_line_separates_are_called_not_separable(data):
    screen = Headless(f"idea=slack&kernel=linear&{data}")
    assert "Not separable" in screen.words
    assert "Separator" not in screen.layers("The hard margin")
    assert "Separator" in screen.layers("The soft margin")


def test_a_search_cut_short_is_not_taken_for_an_answer():
    hurried = Host(screens.ByHand(), screens.Clock(tick=1))
    screen = screens.Headless("ideas", "idea=slack", host=hurried)
    assert "Looking for a hard margin" in screen.words
    assert "Not separable" not in screen.words


@each_case
def test_each_smo_step_is_the_best_on_its_line_within_its_box(case):
    screen = Headless(f"idea=smo&{case}")
    svm = Reference(screen, smo_replay.MOST_ROWS)
    alpha = np.zeros(len(svm.y))
    for count in range(1, 7):
        plane, box = screen.send(("smo", count)).layers(), screen.layers("The pair")
        pair = [np.abs(svm.xy - plane[f"Point {name}"].xy).sum(axis=1).argmin() for name in "ij"]
        assert box["Before"].xy[0] == pytest.approx(alpha[pair])
        assert box["Box"].rings[0][2] == pytest.approx(svm.bounds[pair])
        line = np.tile(alpha, (20_001, 1))
        line[:, pair] = np.linspace(*box["Σ α y = 0"].paths[0], len(line))
        assert line @ svm.y == pytest.approx(0, abs=1e-9)
        line = line[((line > -1e-9) & (line < svm.bounds + 1e-9)).all(axis=1)][::5]
        alpha[pair] = box["After"].xy[0]
        assert ((alpha >= 0) & (alpha <= svm.bounds * (1 + 1e-12))).all()
        assert svm.D(alpha) >= max(map(svm.D, line)) - 1e-9
        assert ("Clipped" in screen.words) != np.allclose(box["Peak"].xy, box["After"].xy)
        assert value(screen.stat("Dual D")) == pytest.approx(svm.D(alpha), rel=1e-3)


@each_case
def test_the_replay_ends_where_the_dual_meets_the_primal(case):
    screen = Headless(f"idea=smo&{case}").send(("smo", 10**6))
    svm, chart = Reference(screen, smo_replay.MOST_ROWS), screen.layers("J and D")
    for label in ("Dual D", "Primal J", "Exact trainer's J"):
        assert value(screen.stat(label)) == pytest.approx(svm.J, rel=1e-3)
    duals, primals = (chart[name].paths[0][:, 1] for name in ("Dual D", "Primal J"))
    assert np.diff(duals).min() >= 0
    assert duals.max() - 1e-6 <= 1 <= primals.min() + 1e-6
    assert svm.f(np.concatenate(screen.layers()["Separator"].paths)) == pytest.approx(0, abs=0.1)
    assert "0.0%" in screen.send(("settings-C", "2")).words  # the end stays the end


def test_a_replay_that_cannot_finish_says_so():
    screen = Headless("idea=smo&source=overlap&kernel=linear&C=10000&lam=0.001")
    assert "The replay stops after 5,000 steps" in screen.words
    assert "a sample of 40 of the 210 training rows" in screen.words


@pytest.mark.parametrize(
    ("query", "kernel"),
    [
        ("sigma=0.3", partial(rbf_kernel, gamma=1 / 0.18)),
        ("source=iris&features=0_3&kernel=linear&scale=standard", lambda X: X @ X.T),
        ("kernel=polynomial&degree=2", partial(polynomial_kernel, degree=2, gamma=1)),
        ("kernel=landmarks&sigma=1", lambda X: rbf_kernel(X, gamma=0.5) @ rbf_kernel(X, gamma=0.5)),
    ],
)
def test_the_matrix_is_the_kernel_sorted_by_class(query, kernel):
    screen = Headless(f"idea=matrix&{query}")
    sample = screen.state.problem().sampled(kernel_matrix.MOST_ROWS)
    order, K = kernel_matrix.sorted_rows(sample), kernel(sample.Z)
    assert sorted(order) == list(range(60))
    assert (np.diff(sample.y[order]) >= 0).all()
    drawn = screen.layers("The kernel matrix")["Kᵢⱼ"].values
    assert drawn == pytest.approx(K[np.ix_(order, order)], abs=1e-3 * K.max())
    scale = [value(entry["name"]) for entry in screen.blocks["matrix"]["legend"][:-1]]
    assert max(scale) == pytest.approx(K.max(), rel=0.05)
    between = K[sample.y[:, None] != sample.y].mean()
    assert value(screen.stat("Mean K between classes")) == pytest.approx(between, rel=0.01)
    chosen = screen.send(press("matrix", (3, 41.2))).layers()["Chosen"].xy
    assert chosen[0] == pytest.approx(sample.points[order[41]])


def test_the_polynomial_kernel_stands_for_every_monomial():
    screen = Headless("idea=matrix&source=iris&kernel=polynomial&degree=4")
    count = PolynomialFeatures(4).fit(np.ones((1, 4))).n_output_features_
    assert screen.stat("Features of φ") == str(count)


@each_case
def test_the_path_passes_through_each_optimum(case):
    screen = Headless(f"idea=path&{case}")
    counts, widths = (
        screen.layers(name)[name].paths[0] for name in ("Support vectors", "Margin width")
    )
    lines = [
        line
        for layer in screen.layers("Each α").values()
        if layer.name.startswith("α of")
        for line in layer.paths
    ]
    for power in (0, 1, 2):
        svm, at = Reference(screen, path.MOST_ROWS, 10**power), int(8 * (power - path.LEAST))
        assert counts[at].tolist() == [power, (svm.alpha > 0).sum()]
        assert 10 ** widths[at, 1] == pytest.approx(svm.width, rel=0.01)
        largest_first = np.sort([10 ** line[at, 1] for line in lines])[::-1][
            : (svm.alpha > 0).sum()
        ]
        assert largest_first == pytest.approx(
            -np.sort(-svm.alpha[svm.alpha > 0]), rel=0.02, abs=1e-3
        )


def test_dragging_c_along_the_path_redraws_only_shapes():
    screen = Headless("idea=path&size=60").send(press("alphas", (1.5, 0)))
    assert screen.experiment.settings.C == 32
    for chart in ("alphas", "counts", "widths"):
        assert "shapes" in screen.reply["changes"][chart]
        assert not {"data", "layout"} & set(screen.reply["changes"][chart])


@pytest.mark.parametrize("line", ["", "line_angle=120&line_x=40", "line_angle=90&line_x=0"])
@pytest.mark.parametrize("case", [*CASES[1::2], f"{CASES[2]}&kernel=linear"])
def test_a_line_of_ones_own_gets_the_least_j_that_it_can_have(case, line):
    screen = Headless(f"idea=line&{case}&{line}")
    svm, (start, end) = Reference(screen), screen.layers("Your line")["Your line"].paths[0]
    normal = (end - start)[::-1] * (1, -1) / np.linalg.norm(end - start)
    distances = svm.y * ((svm.X - start) @ normal)

    def J(s):
        return svm.bounds @ np.maximum(0, svm.delta - s * distances) + svm.lam / 2 * s**2

    best = minimize_scalar(J, bounds=(-100, 100), method="bounded", options={"xatol": 1e-9})
    assert value(screen.stat("Your J")) == pytest.approx(best.fun, rel=1e-3)
    assert value(screen.stat("Your margin width")) == pytest.approx(
        2 * svm.delta / abs(best.x), rel=0.01
    )
    assert value(screen.stat("The SVM's J")) == pytest.approx(svm.J, rel=1e-3)


def test_dragging_the_line_onto_the_svms_ties_with_it():
    screen = Headless(f"idea=line&{CASES[1]}")
    svm = Reference(screen)
    w, b = svm.svc.dual_coef_[0] @ svm.X[svm.svc.support_], svm.svc.intercept_[0]
    foot, along = -b * w / (w @ w), w[::-1] * (1, -1)
    assert "matched" not in screen.words
    screen.send(press("own", (0, -1.5)), press("own", foot, "move"), ("own:release", None))
    knob = screen.layers("Your line")["Knobs"].xy[0]
    screen.send(press("own", knob), press("own", foot + along, "move"), ("own:release", None))
    assert "You have matched the SVM" in Headless(screen.reply["address"]).words
    assert "Optimum" not in screen.layers("Your line")
    assert "Optimum" in screen.send(("view-optimum", "shown")).layers("Your line")


def test_the_rates_follow_the_threshold_which_the_link_keeps():
    screen = Headless(f"idea=roc&{CASES[2]}&size=600").send(("threshold", "-0.7"))
    assert from_query(screen.reply["address"]).view.threshold == -0.7
    problem = screen.state.problem()
    y, f = problem.y[~problem.is_train], Reference(screen).f(problem.points[~problem.is_train])
    assert screen.stat("Recall") == f"{recall_score(y, f > -0.7):.1%}"
    assert screen.stat("Balanced accuracy") == f"{balanced_accuracy_score(y, f > -0.7):.1%}"
    assert screen.stat("False alarms") == str(((f > -0.7) & (y == 0)).sum())
    assert f"area {roc_auc_score(y, f):.3f}" in screen.words


@pytest.mark.parametrize("idea", ["kkt", "smo", "path", "matrix", "slack", "line"])
def test_every_picture_can_be_exported(idea):
    for scene in Headless(f"idea={idea}&size=30&kernel=linear").visit.on_screen.scenes.values():
        figure = matplotlib_figure(scene)
        figure.canvas.draw()
        assert figure.axes[0].get_xlim() == pytest.approx(scene.x.range)


@pytest.mark.parametrize("idea", ["kkt", "smo", "path", "matrix", "slack", "line", "roc"])
def test_large_data_is_drawn_before_its_training_ends(idea, caplog):
    host = Host(screens.ByHand(), screens.Clock())
    screen = screens.Headless("ideas", f"idea={idea}&size=5000&source=lopsided", host=host)
    assert "Provisional" in screen.words or "a sample of" in screen.words
    assert any(block["kind"] == "plot" for block in screen.blocks.values())
    assert not caplog.records


@pytest.mark.parametrize(
    ("case", "is_hopeless"),
    [
        ("circles", True),
        ("blobs&C=0.0001", True),
        ("lopsided&C=0.01", True),  # calling every row common is as good
        ("lopsided&C=0.01&class_weight=balanced", False),
    ],
)
def test_a_contest_that_no_line_can_win_is_called_off(case, is_hopeless):
    assert ("hardly better than none" in Headless(f"idea=line&source={case}").words) is is_hopeless


def test_an_untouched_line_has_matched_nothing():
    # Mirror images in the line as it starts, which is therefore the SVM's.
    across = np.array([np.sin(np.radians(70)), -np.cos(np.radians(70))])
    middle = Headless("idea=line&source=blank&added=-1_-1_0~1_1_1").layers("Your line")["Middle"].xy
    pair = "~".join(
        f"{x}_{y}_{n}" for n, (x, y) in enumerate(middle + np.outer((-0.2, 0.2), across))
    )
    assert "By luck" in Headless(f"idea=line&source=blank&added=-1_-1_0~1_1_1~{pair}&C=100").words


@pytest.mark.parametrize("threshold", [-0.5, 0.8])
def test_the_roc_pictures_regions_and_bold_line_follow_the_threshold(threshold):
    screen = Headless(f"idea=roc&{CASES[1]}&threshold={threshold}")
    drawn, model = screen.layers(), screen.visit.on_screen.models["The model"].model
    lines = [layer for layer in drawn.values() if hasattr(layer, "paths")]
    (bold,) = max(lines, key=lambda line: line.width).paths
    assert model.scores(bold) == pytest.approx(threshold, abs=1e-3)
    below, above = (model.scores(drawn[f"Region {group}"].rings[0]) for group in (0, 1))
    assert (below.max(), above.min()) == pytest.approx((threshold, threshold), abs=1e-3)
