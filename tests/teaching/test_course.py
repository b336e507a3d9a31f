"""Every step of the built-in lessons, held against the trainer."""

import pytest

from svmviz.app.frame import Frame
from svmviz.app.pages.lessons import runs_of
from svmviz.app.state import State
from svmviz.lessons.lesson import changes_between
from svmviz.lessons.loader import COURSE, catalogue, parse_lesson
from tests.teaching.visits import arriving

STEPS = [
    pytest.param(path.stem, number, step, id=f"{path.stem}-{number}")
    for path in sorted(COURSE.glob("*.toml"))
    for number, step in enumerate(parse_lesson(path.read_text("utf-8")).steps, 1)
]
each_step = pytest.mark.parametrize(("name", "number", "step"), STEPS)


def test_the_course_is_whole():
    found = catalogue()
    assert (len(found.lessons), found.faults) == (8, [])


@each_step
def test_each_step_makes_claims_and_they_hold(name, number, step):
    screen = arriving(f"lesson={name}&step={number}").screen
    runs = runs_of(Frame(State(), screen.work, screen.host.clock, {}), step)
    assert step.claims
    assert [claim.text for claim in step.claims if not claim.holds(runs)] == [], runs


@each_step
def test_the_student_can_reach_the_answer_with_the_controls_given(name, number, step):
    by_hand = {"erase": {"erased"}, "move": {"moved"}, "add": {"added"}}.get(step.tool, set())
    by_click = {"C", "sigma"} if step.show == "map" else set()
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
    controls = screen.blocks["step-controls"]["children"] if step.controls else []
    assert [id.split("-")[1] for id in controls] == list(step.controls)
