"""Each task keeps its own data, drawing and settings, and no drawing is lost without a word."""

import pickle
from dataclasses import replace

import pytest

from svmviz.app import uploads
from svmviz.app.data_menu import with_data, with_source, with_task
from svmviz.app.state import State
from svmviz.experiment.definition import Experiment
from svmviz.experiment.link import from_query
from svmviz.experiment.upload import Upload
from svmviz.model.tasks import TASKS
from tests.app.screens import Headless

DRAWN = "source=spirals&size=40&added=0.5_0.5_0~1_1_1"


def opened(query):
    return State().open(from_query(query))


def counts_file():
    rows = "".join(f"{n * 0.37:.2f},{n * n % 7},{n % 3}\n" for n in range(30))
    return Upload.of("counts.csv", rows.encode())


@pytest.mark.parametrize("other", ["regression", "outliers"])
def test_a_task_is_found_as_it_was_left(other):
    screen = Headless(query=f"{DRAWN}&C=7")
    before = screen.experiment
    assert "Your drawn points stay" in screen.send(("data-task", other)).words
    assert screen.experiment.settings == Experiment().settings
    theirs = screen.send(("settings-sigma", "0.01")).experiment
    assert screen.send(("data-task", "classes")).experiment == before
    assert screen.send(("data-task", other)).experiment == theirs
    assert pickle.loads(pickle.dumps(screen.state.shelf)) == screen.state.shelf


def test_no_setting_leaks_by_way_of_other_data_or_of_undo():
    sine = with_source(opened("C=7&size=40"), "sine")
    assert sine.experiment.settings.C == 1
    sine = sine.set("settings", sigma=0.01).set("data", test_size=0.8)
    assert with_source(sine, "moons").experiment == from_query("C=7&size=40")
    outliers = with_task(State(), "outliers").set("settings", sigma=0.01)
    assert outliers.undone().experiment == Experiment()
    assert outliers.undone().redone().experiment == outliers.experiment


def test_a_drawing_survives_other_data_other_features_and_an_example():
    start = opened("source=iris&features=0_2&added=5.5_2.4_1&moved=3_6_1.5&erased=9")
    drawn = start.experiment.data
    assert with_source(with_source(start, "xor"), "iris").experiment.data == drawn
    elsewhere = with_data("features", start, (0, 1))
    assert "Your drawn points stay" in elsewhere.notice
    assert with_data("features", elsewhere, (0, 2)).experiment.data == drawn
    assert with_data("features", elsewhere, (2, 0)).experiment.data.edits == drawn.edits.swapped()
    assert with_data("classes", with_data("classes", start, (1,)), ()).experiment.data == drawn
    screen = Headless(query=DRAWN).send(("example", "A ring"), ("data-source", "spirals"))
    assert screen.experiment == from_query(DRAWN)


def test_an_erased_drawing_stays_erased():
    back = with_source(with_source(opened("source=blank&added=1_1_0"), "xor"), "blank")
    erased = back.open_undoably(back.changed("data", edits=back.experiment.data.edits.erase(-1)))
    assert not with_source(with_source(erased, "xor"), "blank").experiment.data.edits


@pytest.mark.parametrize(
    "events",
    [
        [("example", "Spirals")],
        [("data-menu", True), ("data-size", "60")],
        [("tool", "erase"), ("clear", None)],
        [("data-source", "dna")],
    ],
)
def test_points_never_go_without_a_word_and_undo_brings_them_back(events):
    screen = Headless(query=f"{DRAWN}&erased=3")
    before = screen.experiment
    for event in events:
        screen.send(event)
    assert "drawn points" in screen.state.notice
    assert screen.state.undone().experiment == before


def test_clear_says_so_if_it_wipes_a_canvas_that_was_left():
    screen = Headless(query="source=blank&added=1_1_0").send(("data-source", "xor"))
    assert "The canvas had points on it" in screen.send(("tool", "add")).send(("clear", None)).words
    assert not screen.experiment.data.edits
    assert screen.send(("undo", None)).experiment.data.edits.added == ((1, 1, 0),)


def test_a_new_file_goes_along_to_a_task_that_had_other_data():
    state = with_task(with_task(State(), "regression"), "classes")
    state = uploads.use(state, "file", counts_file())
    as_numbers = with_task(state, "regression")
    assert (as_numbers.experiment.data.source, as_numbers.problem().task) == ("file", "regression")
    back = with_task(with_source(as_numbers, "step"), "classes")
    assert back.experiment.data.source == "file"
    assert with_task(back, "regression").experiment.data.source == "step"


def test_a_fourth_task_has_its_own_data_canvas_and_settings(monkeypatch):
    monkeypatch.setitem(TASKS, "fourth", TASKS["regression"])
    state = with_task(opened("size=30"), "fourth").set("settings", C=3)
    for source in ("step", "blank"):
        state = with_source(state, source)
        assert (state.problem().task, state.problem().is_curve) == ("fourth", True)
    regression = replace(with_task(state, "regression"), notice="")
    assert regression.experiment.settings.C == 1
    assert with_task(regression, "fourth").experiment == state.experiment
