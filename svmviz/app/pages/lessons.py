"""The lessons: their list, one step at a time, and presenter mode."""

from functools import partial

from svmviz.app.blocks import Block, box, button, choice, element, message, text
from svmviz.app.frame import Frame
from svmviz.app.state import LessonPlace
from svmviz.app.teaching.place import address, go, present, step_of
from svmviz.app.teaching.step import forward_button, step_view
from svmviz.experiment.link import to_query
from svmviz.lessons.loader import catalogue


def page(frame: Frame) -> Block:
    place = frame.state.lesson
    frame.address, frame.presenting = address(frame.state), place.presenting
    look = "presenting" if place.presenting else ""
    if not (step := step_of(place)):
        return box(f"overview {look}", *_overview(place))
    return box(f"lesson {look}", _bar(place), step_view(frame, step))


def _overview(place: LessonPlace) -> list[Block]:
    found = catalogue()
    cards = [
        box(
            "card",
            text(str(number), "number"),
            button(f"open-{name}", lesson.title, partial(go, name, 0)),
            text(lesson.about),
            text(f"{len(lesson.steps)} step{'s' * (len(lesson.steps) != 1)}", "caption"),
        )
        for number, (name, lesson) in enumerate(found.lessons.items(), 1)
    ]
    title = text("Support vector machines, step by step", "title", "h2")
    return [
        box("bar", title, forward_button(place, "Start"), _present(place)),
        text("Each step asks you to predict what will happen, and then lets you try it.", "lead"),
        *map(message, found.faults),
        box("cards", *cards),
    ]


def _bar(place: LessonPlace) -> Block:
    assert place.exercise
    lessons, name = catalogue().lessons, place.name
    numbers = [(str(index), str(index + 1), "") for index in range(len(lessons[name].steps))]
    lab = element(
        "a",
        text="Continue in the Lab",
        look="button",
        href=f"./?{to_query(place.exercise.experiment)}",
        target="_blank",
        title="Opens these points and settings in a new tab.",
    )
    return box(
        "bar",
        None if place.presenting else button("overview", "All lessons", partial(go, "", 0)),
        text(f"{list(lessons).index(name) + 1}. {lessons[name].title}", "name", "h2"),
        choice(
            "step", "Step", str(place.index), numbers, lambda state, at: go(name, int(at), state)
        ),
        None if place.presenting else lab,
        _present(place),
    )


def _present(place: LessonPlace) -> Block:
    if place.presenting:
        leave = partial(present, False)
        return button("present", "Exit", leave, help="Leave presenter mode (Esc).", keys=["Escape"])
    help = "Large type for a projector (P). Arrow keys or a clicker turn the steps."
    return button("present", "Present", partial(present, True), help=help, keys=["p"])
