from functools import partial

import pytest

from svmviz.app.blocks import unbroken
from tests.app import screens

Headless = partial(screens.Headless, patient=True)


def marked_cases(screen):
    current = [
        b for b in screen.blocks.values() if b.get("attributes", {}).get("aria-current") == "true"
    ]
    return [screen.blocks[case["children"][0]]["text"] for case in current]


@pytest.mark.parametrize(
    ("data", "cases"),
    [
        ("source=circles&size=100", ["n is small, m is moderate"]),
        ("source=wide&size=60", ["n is large against m"]),
        ("source=dna&size=60", []),
    ],
)
def test_the_case_is_marked_and_then_measured(data, cases):
    screen = Headless("which-model", data)
    assert marked_cases(screen) == cases
    assert "The measurement " in screen.words
    assert "…" not in screen.words


def test_a_candidate_loads_with_the_settings_shown():
    screen = Headless("which-model", "source=circles&size=100&kernel=linear&lam=5")
    settings = screen.send(("use-Gaussian SVM", None)).experiment.settings
    assert (settings.kernel, settings.lam) == ("gaussian", 1)
    assert unbroken(f"C = {settings.C:g}, σ = {settings.sigma:g}") in screen.words
    assert screen.blocks["use-Gaussian SVM"]["label"] == "In use"


def test_too_few_rows_are_explained():
    assert "Draw some in the Lab" in Headless("which-model", "source=blank").words
    assert "at least two rows" in Headless("which-model", "source=blank&added=0_0_0~1_1_1").words


def test_a_loaded_candidate_scores_the_same_on_another_page():
    screen = Headless("which-model", "v=2&size=100&trainer=descent&steps=1")
    lines = screen.words.splitlines()
    measured = lines[lines.index("Gaussian SVM") + 2]
    loaded = screen.send(("use-Gaussian SVM", None)).experiment
    assert loaded.settings.trainer == "exact"
    assert measured in Headless("compare", experiment=loaded).words


def test_judging_on_some_of_the_features_is_said_and_can_be_undone():
    screen = Headless("which-model", "v=2&source=cancer&features=0_1&test_size=0.8")
    assert "only 2 of the data's 30 features" in screen.words
    screen.send(("all-features", None))
    assert (screen.stat("n: features"), "all-features" in screen.blocks) == ("30", False)


def test_a_rare_class_gets_balanced_candidates_and_a_guesser_is_named():
    screen = Headless("which-model", "v=2&source=lopsided&size=100&noise=1")
    assert "Balanced accuracy" in screen.words
    assert "with balanced weights (" in screen.words
    assert "predicts one class for everything" in screen.send(("view-scoring", "accuracy")).words
