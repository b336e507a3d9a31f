"""The lessons: their list, one step at a time, and presenter mode."""

from functools import partial

from svmviz.app.live.blocks import Block, box, button, choice, element, message, text
from svmviz.app.teaching.step import forward_button, step_view
from svmviz.app.teaching.student import Student
from svmviz.app.visit import Visit
from svmviz.errors import UserError
from svmviz.experiment.link import to_query


def page(visit: Visit) -> Block:
    student = _student(visit)
    bench = student.bench
    bench.work, bench.dark, visit.presenting = visit.work, visit.dark, bench.presenting
    bench.begin_frame()
    visit.address = student.address(visit.experiment)
    look = "presenting" if bench.presenting else ""
    if not student.name:
        return box(f"overview {look}", *_overview(student))
    return box(f"lesson {look}", _bar(student), step_view(student))


def _student(visit: Visit) -> Student:
    if "student" not in visit.state:
        student = visit.state["student"] = Student()
        try:
            student.arrive(visit.state.get("arrival", {}))
        except UserError as error:
            visit.notice = str(error)
    return visit.state["student"]


def _overview(student: Student) -> list[Block]:
    cards = [
        box(
            "card",
            text(str(number), "number"),
            button(f"open-{name}", lesson.title, partial(student.go, name)),
            text(lesson.about),
            text(f"{len(lesson.steps)} step{'s' * (len(lesson.steps) != 1)}", "caption"),
        )
        for number, (name, lesson) in enumerate(student.lessons.items(), 1)
    ]
    title = text("Support vector machines, step by step", "title", "h2")
    return [
        box("bar", title, forward_button(student, "Start"), _present(student)),
        text("Each step asks you to predict what will happen, and then lets you try it.", "lead"),
        *map(message, student.faults),
        box("cards", *cards),
    ]


def _bar(student: Student) -> Block:
    name, lesson = student.name, student.lesson
    number = list(student.lessons).index(name) + 1
    numbers = [(str(index), str(index + 1), "") for index in range(len(lesson.steps))]
    lab = element(
        "a",
        text="Continue in the Lab",
        look="button",
        href=f"./?{to_query(student.bench.experiment)}",
        target="_blank",
        title="Opens these points and settings in a new tab.",
    )
    in_class = student.bench.presenting
    return box(
        "bar",
        None if in_class else button("overview", "All lessons", partial(student.go, "")),
        text(f"{number}. {lesson.title}", "name", "h2"),
        choice("step", "Step", str(student.index), numbers, lambda at: student.go(name, int(at))),
        None if in_class else lab,
        _present(student),
    )


def _present(student: Student) -> Block:
    if student.bench.presenting:
        leave = partial(student.present, False)
        return button("present", "Exit", leave, help="Leave presenter mode (Esc).", keys=["Escape"])
    help = "Large type for a projector (P). Arrow keys or a clicker turn the steps."
    return button("present", "Present", partial(student.present, True), help=help, keys=["p"])
