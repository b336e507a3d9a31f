"""A visitor's place in the lessons: the events that move it, and the address that leads back."""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlencode

from svmviz.app.blocks import Handler
from svmviz.app.state import Event, LessonPlace, State
from svmviz.errors import UserError
from svmviz.experiment.definition import Experiment
from svmviz.experiment.link import DEFAULT, to_fields
from svmviz.experiment.migrations import upgraded_changes
from svmviz.lessons.lesson import Step, changes_between, with_changes
from svmviz.lessons.loader import catalogue

TRIED = "try."  # marks the student's changes, apart from the fields of their own experiment


def step_of(place: LessonPlace) -> Step | None:
    """None on the overview, which is also where a teacher's edit may have left the place."""
    lesson = catalogue().lessons.get(place.name)
    return lesson.steps[place.index] if lesson and place.index < len(lesson.steps) else None


def stated(place: LessonPlace, step: Step) -> Experiment:
    """The experiment that the text on screen is about."""
    return step.after if place.answered else step.before


def go(name: str, index: int, state: State, *, answered: bool = False) -> State:
    place = LessonPlace(name, index, answered, state.lesson.presenting)
    if step := step_of(place):
        # The plots' sizes stay: the browser reports only their changes.
        viewports = state.lesson.exercise.viewports if state.lesson.exercise else {}
        exercise = State(stated(place, step), tool=step.tool, viewports=viewports)
        place = replace(place, exercise=exercise, opened_on=exercise.experiment)
    return replace(state, lesson=place)


def reset(state: State) -> State:
    place = state.lesson
    return go(place.name, place.index, state, answered=place.answered)


def is_outdated(place: LessonPlace) -> bool:
    """Whether the teacher has edited the open step's experiment."""
    step = step_of(place)
    return bool(step and place.opened_on != stated(place, step))


def turn(by: int, state: State) -> State:
    """As through slides: a question, its answer, the next question, and so on."""
    slides = [("", 0, False)]  # the overview comes before the first and after the last
    slides += [
        (name, index, answered)
        for name, lesson in catalogue().lessons.items()
        for index in range(len(lesson.steps))
        for answered in (False, True)
    ]
    here = state.lesson.name, state.lesson.index, state.lesson.answered
    name, index, answered = slides[
        ((slides.index(here) if here in slides else 0) + by) % len(slides)
    ]
    return go(name, index, state, answered=answered)


def present(on: bool, state: State) -> State:
    return replace(state, lesson=replace(state.lesson, presenting=on))


def within_exercise(event: Event, state: State) -> State:
    """An event of the step's own state, as one of the visitor's."""
    if not state.lesson.exercise:
        return state
    exercise = event(state.lesson.exercise)
    place = replace(state.lesson, exercise=replace(exercise, notice=""))
    return replace(state, lesson=place, notice=exercise.notice or state.notice)


def in_exercise(handle: Handler) -> Handler:
    """The same for a handler."""
    return lambda state, value: within_exercise(lambda own: handle(own, value), state)


def address(state: State) -> str:
    place, fields = state.lesson, {}
    if step_of(place) and place.exercise and place.opened_on:
        fields = {"lesson": place.name, "step": str(place.index + 1)}
        fields |= {"answer": "1"} if place.answered else {}
        changes = changes_between(place.opened_on, place.exercise.experiment)
        fields |= {TRIED + name: value for name, value in changes.items()}
    fields |= {"present": "1"} if place.presenting else {}
    return urlencode(fields | (to_fields(state.experiment) if state.experiment != DEFAULT else {}))


def arrive_in_lesson(state: State, fields: Mapping[str, str]) -> State:
    """Goes as far as the address can be followed, with a notice of the rest."""
    state = present(fields.get("present") == "1", state)
    name, number = fields.get("lesson", ""), fields.get("step", "1")
    if not name:
        return state
    if not (lesson := catalogue().lessons.get(name)):
        notice = f"There is no lesson called {name[:40]!r}. These are the lessons."
        return replace(state, notice=notice)
    numbers = [str(index + 1) for index in range(len(lesson.steps))]
    if number not in numbers:
        notice = f"This lesson has no step {number[:20]!r}, so here is its first."
        return replace(go(name, 0, state), notice=notice)
    state = go(name, numbers.index(number), state, answered=fields.get("answer") == "1")
    changes = {key.removeprefix(TRIED): fields[key] for key in fields if key.startswith(TRIED)}
    try:
        return in_exercise(_with_changes)(state, upgraded_changes(changes)) if changes else state
    except UserError as error:
        return replace(state, notice=f"The link's changes to this step were left out. {error}")


def _with_changes(exercise: State, changes: Mapping[str, str]) -> State:
    return exercise.open(with_changes(exercise.experiment, changes))
