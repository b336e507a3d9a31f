"""The Lab tells the truth about the model in front."""

import re

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, precision_score, recall_score, roc_auc_score
from sklearn.svm import SVC

from svmviz import SVM
from svmviz.experiment.definition import TUTORIAL, DataChoice, Experiment
from svmviz.experiment.link import from_query, to_query
from svmviz.experiment.upload import Upload
from svmviz.model.settings import Settings
from tests.app.screens import Headless


def lab(query=""):
    return Headless(query=query, patient=True)


def rows(shown):
    problem = shown.state.problem()
    train, test = problem.is_train, ~problem.is_train
    return problem.Z[train], problem.y[train], problem.Z[test], problem.y[test]


def share(words):
    return float(words.removesuffix("%")) / 100


def test_the_lab_opens_on_the_optimum_that_scikit_learn_finds_by_default():
    shown = lab("C=1000")
    X, y, X_test, y_test = rows(shown)
    reference = SVC(C=1000, tol=1e-8).fit(X, y)
    assert shown.stat("Test accuracy") == f"{reference.score(X_test, y_test):.1%}"
    rings = shown.layers()["Support vector"].xy
    assert sorted(rings.tolist()) == sorted(reference.support_vectors_.tolist())
    assert "Descent" not in shown.layers()
    assert not {"objective", "accuracy", "replay"} & set(shown.blocks)
    assert shown.visit.on_screen.models["The model"].descent is None
    assert shown.send(("view-panel", "descent")).layers()["Descent"].paths
    assert {"objective", "accuracy"} <= set(shown.blocks)
    assert shown.blocks["replay"]["stops"] > 10


def test_reset_and_clear_are_offered_once_they_are_of_use():
    shown = lab("size=40&panel=scores")
    assert shown.blocks["reset"]["disabled"]
    assert not shown.send(("threshold", "0.5")).blocks["reset"]["disabled"]
    assert shown.send(("reset", None)).blocks["reset"]["disabled"]
    assert not shown.send(("settings-C", "2")).blocks["reset"]["disabled"]
    assert lab("source=dna&size=20").blocks["reset"]["disabled"]
    assert "clear" not in shown.blocks
    assert "clear" in shown.send(("tool", "move")).blocks
    assert "clear" in shown.send(("clear", None)).send(("tool", "explore")).blocks


@pytest.mark.parametrize(
    ("query", "events"),
    [
        ("source=iris", [("data-source", "wine")]),
        ("source=iris", [("data-menu", True), ("data-classes", "0")]),
        ("source=blank&added=0_0_0~1_1_1~2_0_2", [("clear", None)]),
    ],
)
def test_a_pair_and_a_threshold_go_with_their_classes_and_come_back_with_undo(query, events):
    shown = lab(f"{query}&focus=1&against=2&threshold=0.5")
    before = shown.experiment
    for event in events:
        shown.send(event)
    assert shown.blocks["reset"]["disabled"]
    assert shown.send(("undo", None)).experiment == before


def test_a_large_C_shows_its_overfitting():
    assert lab("C=1000&sigma=0.5").stat("Test accuracy") == "94.4%"


def test_every_main_slider_works_on_the_opening_page():
    for name in ("C", "lam", "delta", "learning_rate", "sigma"):
        shown = lab()
        before = shown.blocks["lab"]["shapes"]
        assert not shown.blocks[f"settings-{name}"]["disabled"]
        assert shown.send((f"settings-{name}", 5)).blocks["lab"]["shapes"] != before


@pytest.mark.parametrize(
    ("panel", "event"),
    [
        ("auto", ("settings-learning_rate", "0.2")),
        ("scores", ("settings-steps", "99")),
        ("descent", ("replay", 4)),
    ],
)
def test_descent_comes_to_the_front_until_the_user_switches_back(panel, event):
    shown = lab(f"panel={panel}").send(event).send(("settings-C", "2"))
    assert shown.blocks["settings-trainer"]["value"] == "descent"
    assert "Optimum" in shown.layers()
    assert "Descent" in shown.send(("settings-trainer", "exact")).layers()


def test_a_model_loaded_from_another_page_is_the_optimum():
    state = lab("trainer=descent&replay=5").state.load(C=3000, sigma=10)
    assert (state.experiment.settings.trainer, state.experiment.view.replay) == ("exact", None)


def test_with_descent_in_front_the_rings_numbers_and_link_are_those_of_its_step():
    shown = lab("sigma=0.5&panel=descent").send(("replay", 4))
    X, y, X_test, y_test = rows(shown)
    step = shown.experiment.view.replay
    model = SVM(sigma=0.5, trainer="descent").fit(X, y).model_.at(4)
    inside = (2 * y - 1) * model.scores(X)[:, 0] <= 1
    assert shown.layers()["Inside margin"].xy.tolist() == X[inside].tolist()
    assert shown.stat("Inside margin") == str(inside.sum())
    assert shown.stat("Test accuracy") == f"{(model.predict(X_test) == y_test).mean():.1%}"
    assert f"Descent at step {step} of 250" in shown.words
    assert shown.visit.on_screen.models["The model"].step == step
    assert lab(shown.reply["address"]).words == shown.words


def test_the_replay_marks_the_batch_and_the_rule_shown_gives_the_next_w():
    shown = lab(
        "kernel=linear&schedule=constant&batch_size=20&steps=50&learning_rate=0.3&C=2&panel=descent"
    )
    before = shown.send(("replay", 6)).visit.on_screen.models["The model"].model
    after = shown.send(("replay", 7)).visit.on_screen.models["The model"].model
    (X, y, *_), drawn = rows(shown), shown.layers()
    batch = (X[:, None] == drawn["Batch"].xy).all(axis=2).any(axis=1)
    violated = batch & ((2 * y - 1) * before.scores(X)[:, 0] < 1)
    assert drawn["Violated"].xy.tolist() == X[violated].tolist()
    assert f"{violated.sum()} of the batch's 20 rows" in shown.words
    rate, lam, C = map(
        float, re.search(r"= w − (\S+) \((\S+) w − (\S+) mean", shown.words).groups()
    )
    w = before.weights[0]
    expected = w - rate * (lam * w - C * (2 * y - 1)[violated] @ X[violated] / 20)
    assert after.weights[0] == pytest.approx(expected, rel=1e-4)


def test_the_rule_shows_the_rate_that_decay_really_uses():
    assert "= w − 2.15 (" in lab("v=1").words


@pytest.mark.parametrize(
    ("query", "event", "why"),
    [
        ("", ("settings-learning_rate", 0), "too small"),
        ("", ("settings-learning_rate", 10**6), "too large"),
        ("", ("settings-steps", "3"), "too (few|small)"),
        ("panel=descent", ("replay", 1), "too few"),
        (to_query(TUTORIAL), ("settings-learning_rate", "1.8"), "too large"),
        (to_query(TUTORIAL), ("settings-learning_rate", "10"), "diverged"),
        ("source=circles&C=3000&sigma=10&panel=descent", ("settings-trainer", "descent"), "too"),
    ],
)
def test_a_descent_short_of_the_optimum_says_why_and_one_click_cures_it(query, event, why):
    shown = lab(query).send(event)
    assert re.search(why, shown.words)
    assert shown.visit.on_screen.models["The model"].excess > 0.1
    assert shown.send(("cure", None)).visit.on_screen.models["The model"].excess <= 0.05
    assert "cure" not in shown.blocks


def test_both_ends_of_the_learning_rate_give_a_visibly_worse_separator():
    best = share(lab().stat("Train accuracy"))
    for stop in (0, 10**6):
        shown = lab().send(("settings-learning_rate", stop))
        assert share(shown.stat("Train accuracy")) < best - 0.05


def test_a_run_that_recovers_is_not_called_diverged():
    shown = lab("v=1&schedule=constant&C=1000&learning_rate=10")
    assert "diverged" not in shown.words
    assert shown.blocks["replay"]["text"] == "Step 250 of 250"


def test_sigma_follows_the_data_until_it_is_set():
    shown = lab().send(("data-source", "digits"))
    slider = shown.blocks["settings-sigma"]
    X, *_ = rows(shown)
    assert slider["follows"]
    assert float(slider["text"]) == pytest.approx(np.sqrt(X.shape[1] * X.var() / 2), rel=1e-3)
    assert 0 < slider["stop"] < slider["stops"] - 10
    assert share(shown.stat("Test accuracy")) > 0.95
    shown.send(("settings-sigma", "2")).send(("data-source", "moons"))
    assert (slider["text"], slider["follows"]) == ("2", False)
    assert shown.send(("settings-sigma", "auto")).experiment.settings == Settings()


def test_the_slider_and_a_link_reach_a_width_of_thousands():
    shown = lab("source=penguins&scale=none")
    wide = shown.send(("settings-sigma", 10**6)).experiment
    assert wide.settings.sigma > 10_000
    assert from_query(shown.reply["address"]) == wide


def test_using_every_row_swaps_the_test_accuracy_for_a_cross_validated_one():
    shown = lab("source=overlap&kernel=linear&panel=scores").send(("every-row", None))
    assert shown.state.problem().is_train.all()
    assert "Test accuracy" not in shown.words
    folded, trained = (
        share(shown.stat(name)) for name in ("Cross-validated accuracy", "Train accuracy")
    )
    assert folded == pytest.approx(trained, abs=0.03)
    assert "Confusion in cross-validation" in shown.words
    assert "Test accuracy" in shown.send(("every-row", None)).words


def test_using_every_row_shows_the_outlier_of_exercise_6(real_data):
    file = Upload.of("ex6data1.mat", (real_data / "ex6data1.mat").read_bytes())
    own = Experiment(DataChoice(source="file", file=file), Settings(kernel="linear"))
    shown = Headless(experiment=own, patient=True)
    shown.send(("view-panel", "scores")).send(("every-row", None)).send(("view-panel", "model"))
    assert len(shown.layers()["Mistake"].xy) == 1
    assert "w = (1.40" in shown.words


def test_rare_classes_are_judged_as_scikit_learn_judges_them():
    shown = lab("source=lopsided&size=1000&class_weight=balanced")
    X, y, X_test, y_test = rows(shown)
    reference = SVC(class_weight="balanced", tol=1e-8).fit(X, y)
    predicted, f = reference.predict(X_test), reference.decision_function(X_test)
    assert (
        shown.stat("Test balanced accuracy") == f"{balanced_accuracy_score(y_test, predicted):.1%}"
    )
    assert re.search(rf"\nrare\t\d+\t\d+\t{recall_score(y_test, predicted):.1%}", shown.words)
    assert re.search(rf"\nPrecision\t\S+\t{precision_score(y_test, predicted):.1%}", shown.words)
    assert f"Always guessing common scores {np.mean(y_test == 0):.1%}" in shown.words
    assert f"area {roc_auc_score(y_test, f):.3f}" in shown.words

    shown.send(("roc", {"phase": "down", "x": 0.5, "y": 1, "touch": False}))
    says_yes = f > shown.experiment.view.threshold
    assert says_yes[y_test == 0].mean() == pytest.approx(0.5, abs=0.02)
    assert f"with {says_yes[y_test == 0].sum()} false alarms" in shown.blocks["threshold"]["help"]
    contour = np.concatenate(shown.layers()["Threshold"].paths)
    assert reference.decision_function(contour) == pytest.approx(
        shown.experiment.view.threshold, abs=0.02
    )


def test_many_classes_have_their_recall_and_precision_below_the_matrix():
    shown = lab("source=digits&features=20_43&panel=scores")
    *_, X_test, y_test = rows(shown)
    model = shown.visit.on_screen.models["The model"].model
    predicted = model.predictions(model.scores(X_test))
    counts = "\t".join(map(str, np.bincount(predicted[y_test == 7], minlength=10)))
    recall, precision = np.mean(predicted[y_test == 7] == 7), np.mean(y_test[predicted == 7] == 7)
    assert f"\n7\t{counts}\n" in shown.words
    assert f"\n7\t{recall:.1%}\t{precision:.1%}\n" in shown.words
    assert "ROC curve of 0 against the rest" in shown.words


@pytest.mark.parametrize("page", ["lab", "compare", "map"])
def test_a_class_that_only_the_test_rows_have_is_named(page):
    query = "source=iris&features=0_1&Cs=1&sigmas=1"
    problem = lab(query).state.problem()
    erased = "_".join(map(str, problem.ids[problem.is_train & (problem.y == 0)]))
    shown = Headless(page, f"{query}&erased={erased}", patient=True)
    assert "No training row is of class 'setosa'" in shown.words


def test_a_model_of_one_class_is_called_that_and_balancing_cures_it():
    shown = lab("source=lopsided&C=0.01")
    assert "predicts one class for everything: common" in shown.words
    assert shown.stat("Test balanced accuracy") == "50.0%"
    assert "one class for everything" not in shown.send(("remedy", None)).words


def test_a_linear_model_names_its_heaviest_weights():
    shown = lab("source=cancer&kernel=linear")
    X, y, *_ = rows(shown)
    weights = SVC(kernel="linear", tol=1e-8).fit(X, y).coef_[0]
    name = shown.state.problem().feature_names[np.abs(weights).argmax()]
    assert f"Feature\tWeight\n{name}\t" in shown.words


def test_many_classes_open_calm_and_count_every_support_vector():
    shown = lab("source=iris&features=0_3&kernel=linear")
    X, y, X_test, y_test = rows(shown)
    reference = SVC(kernel="linear", tol=1e-8, decision_function_shape="ovo").fit(X, y)
    assert shown.stat("Test accuracy") == f"{reference.score(X_test, y_test):.1%}"
    assert not {"Support vector", "Margins", "Separator"} & set(shown.layers())
    counts = shown.visit.on_screen.models["The model"].model.class_support
    assert shown.stat("Support vectors") == str(counts.sum())
    assert f"setosa\t{counts[0]}\nversicolor\t{counts[1]}\nvirginica\t{counts[2]}" in shown.words

    layers = shown.send(("view-focus", "2")).send(("view-against", "1")).layers()
    assert shown.stat("Support vectors") == str(counts.sum())
    assert f"{len(layers['Support vector'].xy)} of them are for versicolor against" in shown.words
    f = reference.decision_function(np.concatenate(layers["Margins"].paths))[:, 2]
    assert np.abs(f) == pytest.approx(1, abs=1e-3)
    assert shown.stat("Margin width") == f"{2 / np.linalg.norm(reference.coef_[2]):.3g}"


@pytest.mark.parametrize("more", ["", "&focus=0", "&multiclass=ovr&focus=0", "&features=0_1"])
def test_crosses_are_always_the_models_mistakes(more):
    shown = lab(f"source=iris{more}")
    result = shown.visit.on_screen.models["The model"]
    assert len(shown.layers()["Mistake"].xy) == (result.predicted != result.problem.y).sum() > 0


def test_the_descent_that_cures_the_widest_street_is_one_that_was_run():
    shown = lab("source=blobs&size=60&noise=0.35&kernel=linear&C=100&trainer=descent")
    shown.send(("settings-learning_rate", "1000")).send(("cure", None))
    assert shown.experiment.settings.trainer == "descent"
    assert shown.experiment.settings.learning_rate <= 1
    assert shown.visit.on_screen.models["The model"].excess <= 0.05


def test_what_has_not_converged_is_never_called_the_optimum(monkeypatch):
    monkeypatch.setattr("svmviz.model.train.CERTIFIED", -1.0)
    for trainer in ("exact", "descent"):
        shown = lab(f"size=40&panel=descent&trainer={trainer}")
        assert "Not converged" in shown.words
        assert "This is the optimum" not in shown.words
        assert "Optimum" not in {*shown.layers(), *shown.layers("Objective by step")}


def test_gamma_and_sigma_each_show_the_other():
    shown = lab().send(("settings-rbf-gamma", "2"))
    assert shown.blocks["settings-sigma"]["text"] == "0.5"
    assert shown.send(("settings-sigma", "0.1")).blocks["settings-rbf-gamma"]["text"] == "50"
    X, y, *_ = rows(shown.send(("settings-rbf-gamma", "auto")))
    assert shown.stat("Support vectors") == str(SVC(gamma="auto").fit(X, y).n_support_.sum())
    assert lab(shown.reply["address"]).words == shown.words


def test_the_polynomial_is_the_books():
    shown = lab("kernel=polynomial")
    shown.send(("settings-gamma", "scale"), ("settings-coef0", "0"), ("settings-degree", "10"))
    X, y, *_ = rows(
        shown.send(("settings-kernel", "gaussian")).send(("settings-kernel", "polynomial"))
    )
    assert (
        shown.stat("Train accuracy") == f"{SVC(kernel='poly', degree=10).fit(X, y).score(X, y):.1%}"
    )
    assert from_query("kernel=poly&degree=10") == shown.experiment


@pytest.mark.parametrize("typed", ["0.001", "100,000", "inf", "∞"])
def test_C_may_be_typed_beyond_its_slider(typed):
    shown = lab("source=blobs&kernel=linear&trainer=descent").send(("settings-C", typed))
    C = float(typed.replace(",", "").replace("∞", "inf"))
    assert (shown.experiment.settings.C, shown.state.notice) == (C, "")
    assert "Separator" in shown.layers()
    assert lab(shown.reply["address"]).words == shown.words


def test_the_end_of_the_C_slider_is_the_hard_margin_and_says_when_there_is_none():
    shown = lab("source=blobs&kernel=linear").send(("settings-C", 10**6))
    assert shown.blocks["settings-C"]["text"] == "∞"
    assert shown.blocks["settings-learning_rate"]["disabled"]
    assert "needs the hinge and the exact trainer" in shown.send(("view-panel", "descent")).words
    assert "not separable" in shown.send(("data-source", "xor")).words
    assert "Separator" in shown.send(("settings-C", "1")).layers()


def test_w_and_b_have_no_rounding_noise_and_name_the_positive_class():
    shown = lab("source=blank&kernel=linear&C=inf&scale=none&added=-1_0.3_0~-1_2_0~1_0.3_1~1_2_1")
    assert "x₁ = 0\nw = (1, 0), b = 0\nf is positive for B." in shown.words
    assert "b = 0\n" in shown.send(("settings-kernel", "gaussian")).words


def test_a_width_says_when_it_is_in_scaled_units():
    assert "Margin width\nin scaled units" in lab("kernel=linear&scale=standard").words
    assert "units" not in lab("kernel=linear").words


def own(rows):
    return Experiment(
        DataChoice(source="file", file=Upload.of("own.txt", "\n".join(rows).encode()))
    )


def test_a_map_that_never_beats_guessing_says_so_and_names_no_extreme_cell():
    noise = np.random.default_rng(0).normal(size=(120, 2))
    rare = own(f"{a:.3f},{b:.3f},{'ab'[n < 6]}" for n, (a, b) in enumerate(noise))
    shown = Headless("map", experiment=rare.changed("view", grid="ng"), patient=True)
    assert "No cell beats always guessing a, which scores 50.0%." in shown.words
    assert "balanced accuracy is 50.0%, at C = 1 with" in shown.words
    assert "try balanced class weights" in shown.words


def test_ideas_take_sparse_rows_and_name_a_category_that_is_in_the_way():
    wide = own(f"{n % 2} {n % 2 + 1}:1 {n + 3}:0.5 9000:1" for n in range(40))
    shown = Headless("ideas", experiment=wide.changed("view", idea="sparse"), patient=True)
    assert "the full SVM, with" in shown.words
    mixed = own(
        ["kind,a,y", *(f"{'xyz'[n % 3]},{n * n % 17 / 3:.2f},{'ab'[n % 2]}" for n in range(40))]
    )
    shown = Headless("ideas", experiment=mixed.changed("view", idea="margin"))
    assert "needs two numeric features, and 'kind' is a category" in shown.words


def test_a_score_that_cannot_be_measured_is_left_out():
    words = lab("source=blank&kernel=linear&added=3_3_1~4_3_1~1_1_0").words
    assert "2.83\nMargin width" in words
    assert "Test accuracy" not in words
