"""Every step of the built-in lessons, held against the trainer."""

import numpy as np
import pytest

from svmviz.app.frame import Frame
from svmviz.app.ideas import IDEAS
from svmviz.app.lesson_place import step_of
from svmviz.app.pages.lessons import runs_of
from svmviz.app.state import State
from svmviz.lessons.facts import fill
from svmviz.lessons.lesson import changes_between
from svmviz.lessons.loader import COURSE, catalogue, lesson_files, parse_lesson
from tests.app.screens import Headless
from tests.teaching.visits import arriving

STEPS = [
    pytest.param(path.stem, number, step, id=f"{path.stem}-{number}")
    for path in lesson_files(COURSE)
    for number, step in enumerate(parse_lesson(path.read_text("utf-8")).steps, 1)
]
IN_THE_PICTURE = {
    "map": {"C", "sigma"},
    "line": {"line_angle", "line_x", "line_y", "optimum"},
    "smo": {"smo_step"},
    "roc": {"threshold"},
}
each_step = pytest.mark.parametrize(("name", "number", "step"), STEPS)


def test_the_course_is_whole():
    found = catalogue()
    assert [int(name.split("-")[0]) for name in found.lessons] == list(range(1, 16))
    assert found.faults == []


@each_step
def test_each_step_makes_claims_and_they_hold(name, number, step):
    screen = arriving(f"lesson={name}&step={number}").screen
    runs = runs_of(Frame(State(), screen.work, screen.host.clock, {}), step)
    assert step.claims
    assert [claim.text for claim in step.claims if not claim.holds(runs)] == [], runs


@each_step
def test_the_student_can_reach_the_answer_with_the_controls_given(name, number, step):
    by_hand = {"erase": {"erased"}, "move": {"moved", "added"}, "add": {"added"}}.get(
        step.tool, set()
    )
    by_click = IN_THE_PICTURE.get(step.show, set())
    changed = set(changes_between(step.before, step.after))
    assert changed
    assert changed <= {*step.controls, *by_hand, *by_click}


@each_step
def test_each_step_shows_its_numbers_and_only_its_controls(name, number, step):
    screen = arriving(f"lesson={name}&step={number}")
    question = screen.words
    assert "Answer" not in question
    for words in (question, screen.send(("forward", None)).words):
        assert step.title in words
        assert not {"…", "{"} & set(words)
        assert "cannot run" not in words
        assert "does not measure" not in words
    controls = screen.blocks["step-controls"]["children"] if step.controls else []
    assert [id.split("-")[1] for id in controls] == list(step.controls)


@pytest.mark.parametrize("term", ["dual", "slack", "KKT", "kernel trick", "SMO", "ROC", "RBF"])
def test_the_second_class_uses_the_textbooks_words(term):
    steps = [step for lesson in list(catalogue().lessons.values())[8:] for step in lesson.steps]
    assert any(term in f"{step.text} {step.answer}" for step in steps)


def test_the_hinge_keeps_the_look_that_the_text_gives_it():
    screen = arriving("lesson=5-hinge&step=2")
    for loss in ("logistic", "hinge"):
        curves = screen.send(("settings-loss", loss)).layers("cost₁")
        assert "The solid line is the hinge" in screen.words
        assert (curves["Hinge"].dash, curves["Logistic"].dash) == ("solid", "dash")


def test_only_the_slider_of_the_answer_brings_the_optimum_between_the_classes():
    screen = arriving("lesson=4-learning-rate&step=4")
    assert "the optimum, lies between the classes" in screen.words
    for rate in ("0.001", "1", "1.8", "30"):
        assert not screen.send(("settings-learning_rate", rate)).layers()["Optimum"].paths
    assert screen.send(("settings-lam", "0.01")).layers()["Optimum"].paths


def test_one_vs_rest_loses_the_middle_class_and_one_vs_one_does_not():
    screen = arriving("lesson=8-choosing&step=6&answer=1")
    models = screen.visit.on_screen.models
    assert list(models) == ["Linear (one-vs-rest)", "Linear (one-vs-one)"]
    rest, pairs = ((m.predicted[m.problem.y == 1] == 1).mean() for m in models.values())
    assert rest < 0.7 < 0.9 < pairs


def test_no_warning_gives_the_answer_away():
    assert "No hyperplane" not in arriving("lesson=8-choosing&step=6").words
    assert "one class for everything" not in arriving("lesson=13-rare-classes").words


def test_the_box_shrinks_while_the_peak_and_the_axes_stay():
    screen, seen = arriving("lesson=11-smo&step=2"), []
    for _ in ("question", "answer"):
        drawn = screen.layers("The pair")
        seen.append(
            (drawn["Box"].rings[0].max(), drawn["Peak"].xy, screen.blocks["pair"]["layout"])
        )
        screen.send(("forward", None))
    (large, small), peaks, layouts = zip(*seen, strict=True)
    assert small < peaks[0].max() < large
    assert peaks[0] == pytest.approx(peaks[1])
    assert layouts[0] == layouts[1]


@pytest.mark.parametrize("answer", [0, 1])
def test_the_step_on_wild_labels_draws_least_squares(answer):
    drawn = arriving(f"lesson=14-regression&step=2&answer={answer}").layers()
    (line,) = drawn["Least squares"].paths
    assert np.polyfit(*line.T, 1) == pytest.approx(np.polyfit(*drawn["Train"].xy.T, 1))


def test_the_roc_curves_axes_use_the_steps_words():
    screen = arriving("lesson=13-rare-classes&step=3")
    chart, step = screen.visit.on_screen.scenes["ROC curve"], step_of(screen.state.lesson)
    assert chart.x.title.lower() in step.text
    assert chart.y.title.lower() in step.text


def test_the_landmark_is_marked_on_top_of_its_bump():
    bump = arriving("lesson=6-landmarks&step=3").blocks["bump"]
    surface, marker = bump["data"][0], bump["data"][-1]
    up, across = np.unravel_index(np.argmax(surface["z"]), np.shape(surface["z"]))
    assert marker["x"] + marker["y"] == pytest.approx([surface["x"][across], surface["y"][up]])
    assert "Landmark" in [entry["name"] for entry in bump["legend"]]


def test_the_numbers_follow_the_bumps_added_so_far():
    screen = arriving("lesson=6-landmarks&step=5")
    whole = screen.stat("Support vectors"), screen.stat("Train accuracy")
    screen.send(("bumps", 0))
    assert screen.stat(f"Support vectors, was\xa0{whole[0]}") == "0"
    assert screen.stat(f"Train accuracy, was\xa0{whole[1]}") == "50.0%"


def test_the_lift_offers_only_data_that_it_can_draw():
    screen = arriving("lesson=6-landmarks&step=2")
    sources = [source for source, _, _ in screen.blocks["data-source"]["options"]]
    assert {"circles", "moons", "xor"} < set(sources)
    for source in sources:
        assert "lift" in screen.send(("data-source", source)).blocks, source


@pytest.mark.parametrize("picture", IDEAS)
def test_a_step_continues_with_the_model_that_it_shows(picture, tmp_path, monkeypatch):
    step = f'title="A"\npredict="B"\nanswer="C"\nshow="{picture}"\nbefore="v=1&size=40"'
    (tmp_path / "mine.toml").write_text(f'title="Mine"\n[[steps]]\n{step}')
    monkeypatch.setenv("SVMVIZ_LESSONS", str(tmp_path))
    screen = arriving("lesson=mine")
    (link,) = (block for block in screen.blocks.values() if block.get("tag") == "a")
    page, query = link["attributes"]["href"].removeprefix("./").split("?")
    onward = Headless(page or "lab", query, patient=True)
    here, there = (
        [(result.model.settings.kernel, result.model.objective) for result in models.values()]
        for models in (screen.visit.on_screen.models, onward.visit.on_screen.models)
    )
    assert link["text"] == ("Continue in Ideas" if page else "Continue in the Lab")
    assert here == there


def test_a_formula_is_kept_on_one_line():
    text = 'title = "T"\n[[steps]]\ntitle = "S"\nbefore = "C=1"\npredict = "?"\nanswer = "{}"'
    (step,) = parse_lesson(text.format("So a w = Σ α y x is a sum.")).steps
    assert step.answer.split(" ") == ["So", "a", "w\xa0=\xa0Σ\xa0α\xa0y\xa0x", "is", "a", "sum."]


def test_braces_that_name_no_fact_are_just_text():
    words = "y is in {-1, +1}, {}, {x} or {0.5, 1.5}, and ‖w‖ is {after.norm}."
    source = f'title="A"\n[[steps]]\ntitle="A"\npredict="B"\nbefore="v=2"\nanswer="{words}"'
    (step,) = parse_lesson(source).steps
    assert fill(step.answer, {"after": {"norm": 2}}) == words.replace("{after.norm}", "2")
