import logging
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from svmviz import SVM
from svmviz.app.pages import PAGES
from svmviz.experiment.prepare import prepare
from svmviz.experiment.upload import Upload
from svmviz.experiment.value import DataChoice, Experiment
from tests.app.screens import Headless
from tests.experiment.strategies import experiments


@pytest.mark.parametrize("page", [name for name, page in PAGES.items() if page.shares_data])
@settings(suppress_health_check=list(HealthCheck))
@given(experiment=experiments(size=st.integers(10, 400)))
def test_any_experiment_gives_a_picture_or_a_message(page, experiment, caplog):
    try:
        prepare(experiment.data)
    except ValueError:
        experiment = experiment.changed("data", **vars(DataChoice(source=experiment.data.source)))
    shown = Headless(page, experiment=experiment)
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
    assert not re.search(r"\b(nan|inf)\b", shown.words)
    blocks = shown.blocks.values()
    messages = [b["text"] for b in blocks if "message" in b.get("attributes", {}).get("class", "")]
    assert all(message.endswith((".", "…")) for message in messages)
    assert messages or any(block["kind"] in ("plot", "table") for block in blocks)


def test_a_drag_sends_only_what_moved():
    shown = Headless().send(("settings-sigma", 30))
    assert set(shown.reply["changes"]["lab"]) == {"shapes", "hover", "label"}
    assert shown.send().reply["changes"] == {}


def test_a_large_set_is_provisional_at_first_and_exact_in_the_end():
    shown = Headless(query="size=4000&trainer=exact&seed=11")
    assert "Provisional: trained on 300 of 2,800 rows" in shown.words
    assert "Provisional" not in shown.finish().words
    assert "Drawing 1,000 of 4,000 rows" in shown.words
    expected = SVM().fit(*prepare(shown.experiment.data).training)
    assert f"= {expected.objective_:.4g}" in shown.words


def test_too_many_rows_for_a_full_kernel_are_refused_with_the_way_out():
    X = np.random.default_rng(0).normal(size=(30_000, 2))
    text = "".join(f"{a:.4f},{b:.4f},{int(a > b)}\n" for a, b in X)
    data = DataChoice(source="file", file=Upload.of("big.csv", text.encode()))
    shown = Headless(experiment=Experiment(data))
    assert "use the landmarks or linear kernel" in shown.words
    assert "Drawing 1,000 of 30,000 rows" in shown.words
    assert not shown.screen.work.is_waiting
    assert "Train accuracy" in shown.send(("settings-kernel", "linear")).words


def test_text_and_numbers_each_get_a_kernel_that_can_read_them():
    shown = Headless(query="source=dna&size=60&degree=5")
    assert shown.experiment.settings.kernel == "string"
    assert "Heaviest substrings" in shown.words
    assert shown.send(("settings-kernel", "linear")).experiment.settings.kernel == "string"
    shown.send(("data-source", "moons"))
    assert shown.experiment.settings.kernel == "gaussian"
    assert shown.experiment.rival.kernel == "linear"


def test_a_kernel_too_narrow_for_many_features_is_explained_with_a_width_that_works():
    shown = Headless(query="source=wine&sigma=0.5").finish()
    assert "Nearly every training row is a support vector" in shown.words
    advised = re.search(r"Try σ near (\d+)", shown.words)[1]
    assert "Try σ" not in shown.send(("settings-sigma", advised)).finish().words
    assert float(re.search(r"([\d.]+)%\nTest accuracy", shown.words)[1]) > 95
    assert "Try σ" not in Headless(query="source=penguins").finish().words


@pytest.mark.parametrize("page", ["compare", "bias-variance", "map"])
def test_a_page_without_drawing_tools_sends_an_empty_canvas_to_the_lab(page):
    assert "Draw some in the Lab" in Headless(page, "source=blank").words


@pytest.mark.parametrize("page", ["compare", "map"])
def test_too_few_rows_for_folds_are_explained(page):
    shown = Headless(page, "source=blank&added=0_0_0~1_1_1").finish()
    assert "needs two classes with at least two rows" in shown.words
