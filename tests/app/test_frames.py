import asyncio
import json
import logging
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from svmviz import SVM
from svmviz.app.conversation import converse
from svmviz.app.pages import PAGES
from svmviz.app.work import Host
from svmviz.experiment.definition import DataChoice, Experiment
from svmviz.experiment.prepare import prepare
from svmviz.experiment.upload import Upload
from tests.app.screens import ByHand, Clock, Headless
from tests.experiment.strategies import experiments
from tests.server.visitors import start


@pytest.mark.parametrize("page", [name for name, page in PAGES.items() if page.plot])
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
    assert "these are 21,000, so it uses 1,000 landmarks" in shown.words
    assert shown.blocks["reset"]["disabled"]
    shown.send(("settings-kernel", "gaussian"))
    assert "use the landmarks or linear kernel" in shown.words
    assert "Drawing 1,000 of 30,000 rows" in shown.words
    assert not shown.screen.work.is_waiting
    assert "Train accuracy" in shown.send(("settings-kernel", "linear")).words
    assert shown.send(("reset", None)).experiment.settings.kernel == "landmarks"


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


def test_a_drag_of_the_optimum_trains_no_descent_until_the_frame_is_completed():
    shown = Headless(query="panel=descent", host=Host(ByHand(), Clock()))
    before = shown.blocks["update-rule"]["attributes"]["class"], shown.layers()["Descent"].paths
    shown.drag("settings-sigma", 30)
    assert shown.reply["working"]
    assert not shown.visit.on_screen.is_final
    assert not shown.screen.work.is_waiting
    assert set(shown.reply["changes"]["lab"]) == {"shapes", "hover"}
    assert shown.blocks["lab"]["hover"] is None
    # One step leaves what belongs to descent as it was, so that nothing blinks.
    assert shown.blocks["update-rule"]["attributes"]["class"] == before[0]
    np.testing.assert_array_equal(shown.layers()["Descent"].paths[0], before[1][0])
    shown.drag("settings-sigma", 31)
    assert "Descent" not in shown.layers()
    assert "out-of-date" in shown.blocks["update-rule"]["attributes"]["class"]
    assert not shown.reply["gone"]
    shown.send()
    fresh = Headless(experiment=shown.experiment)
    assert not shown.reply["working"]
    assert shown.words == fresh.words
    assert shown.blocks["update-rule"] == fresh.blocks["update-rule"]
    assert shown.blocks["objective"]["data"][0] == fresh.blocks["objective"]["data"][0]


@pytest.mark.parametrize(
    ("slider", "chart"), [("settings-learning_rate", "objective"), ("threshold", "roc")]
)
def test_the_chart_that_a_slider_is_about_keeps_up_with_it(slider, chart):
    shown = Headless(query="panel=scores").drag(slider, 30).drag(slider, 50)
    assert "data" in shown.reply["changes"][chart]
    assert "out-of-date" not in str(shown.blocks)


def test_points_that_move_with_a_drag_are_shapes_until_it_ends():
    shown = Headless(query="source=five").drag("settings-sigma", 40)
    plot, points = shown.blocks["lab"], shown.layers()["Train"].xy
    assert plot["data"] == []
    (shape,) = (shape for shape in plot["shapes"] if shape["name"] == "Train")
    places = np.reshape(shape["pieces"], (-1, 2)).cumsum(axis=0) * 10.0 ** np.array(shape["powers"])
    np.testing.assert_allclose(places, points, atol=np.ptp(points) / 1000)
    assert shown.send().blocks["lab"]["data"][0]["y"] == points[:, 1].tolist()


def test_one_frame_answers_all_waiting_requests_and_is_completed_after_a_rest():
    frames, seen = [], []

    class Transport:
        requests = asyncio.Queue()
        receive = requests.get

        async def reply(self, build):
            frames.append(json.loads(build()))
            if not frames[-1]["working"]:
                raise EOFError

    shown = Headless()
    apply = shown.visit.apply
    shown.visit.apply = lambda event: seen.append(apply(event).experiment.settings.C)
    for seq, stop in enumerate((0, 20, 60), 1):
        request = {"seq": seq, "events": [["settings-C", stop]], "supersedes": seq > 1}
        Transport.requests.put_nowait(request)
    with pytest.raises(EOFError):
        start(converse(shown.screen, Transport())).result()
    assert seen == [10]
    assert [(frame["seq"], frame["working"]) for frame in frames] == [(3, True), (0, False)]
