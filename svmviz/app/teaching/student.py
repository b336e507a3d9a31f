"""A visitor's place in the lessons, and the address that leads back to it."""

from collections.abc import Mapping
from urllib.parse import urlencode

from svmviz.app.visit import Visit
from svmviz.errors import UserError
from svmviz.experiment.format_1 import upgraded_changes
from svmviz.experiment.link import DEFAULT, to_fields
from svmviz.experiment.value import Experiment
from svmviz.lessons.lesson import Lesson, Step, changes_between, with_changes
from svmviz.lessons.loader import catalogue

TRIED = "try."  # marks the student's changes, apart from the fields of their own experiment


class Student:
    def __init__(self) -> None:
        found = catalogue()
        self.lessons, self.faults = found.lessons, found.faults
        self.name = ""  # of the open lesson; none is the overview
        self.index = 0
        self.answered = False
        self.bench = Visit()  # the steps' experiments live here, and leave the visitor's alone

    @property
    def lesson(self) -> Lesson:
        return self.lessons[self.name]

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def stated(self) -> Experiment:
        """The experiment that the text on screen is about."""
        return self.step.after if self.answered else self.step.before

    @property
    def has_changes(self) -> bool:
        return self.bench.experiment != self.stated

    def go(self, name: str, index: int = 0, *, answered: bool = False) -> None:
        self.name, self.index, self.answered = name, index, answered
        if name:
            self.reset()

    def reset(self) -> None:
        bench = self.bench
        # The plots' sizes and zooms stay: the browser reports only their changes.
        views = {key: value for key, value in bench.state.items() if key.endswith(" view")}
        bench.state = views | {"tool": self.step.tool, "hidden": self.step.hide}
        bench.undo.clear()
        bench.redo.clear()
        bench.experiment = self.stated

    def move(self, by: int) -> None:
        """As through slides: a question, its answer, the next question, and so on."""
        slides = [
            (name, index, answered)
            for name, lesson in self.lessons.items()
            for index in range(len(lesson.steps))
            for answered in (False, True)
        ]
        slides.append(("", 0, False))  # the overview comes before the first and after the last
        now = slides.index((self.name, self.index, self.answered))
        name, index, answered = slides[(now + by) % len(slides)]
        self.go(name, index, answered=answered)

    def present(self, on: bool) -> None:
        self.bench.presenting = on

    def address(self, own: Experiment) -> str:
        fields = {}
        if self.name:
            fields = {"lesson": self.name, "step": str(self.index + 1)}
            fields |= {"answer": "1"} if self.answered else {}
            changes = changes_between(self.stated, self.bench.experiment)
            fields |= {TRIED + name: value for name, value in changes.items()}
        fields |= {"present": "1"} if self.bench.presenting else {}
        return urlencode(fields | (to_fields(own) if own != DEFAULT else {}))

    def arrive(self, fields: Mapping[str, str]) -> None:
        """Goes as far as the address can be followed, and raises UserError for the rest."""
        self.present(fields.get("present") == "1")
        name, step = fields.get("lesson", ""), fields.get("step", "1")
        if not name:
            return
        if name not in self.lessons:
            raise UserError(f"There is no lesson called {name[:40]!r}. These are the lessons.")
        self.go(name)
        numbers = [str(number + 1) for number in range(len(self.lesson.steps))]
        if step not in numbers:
            raise UserError(f"This lesson has no step {step[:20]!r}, so here is its first.")
        self.go(name, numbers.index(step), answered=fields.get("answer") == "1")
        changes = {key.removeprefix(TRIED): fields[key] for key in fields if key.startswith(TRIED)}
        try:
            self.bench.open(with_changes(self.stated, upgraded_changes(changes)))
        except UserError as error:
            raise UserError(f"The link's changes to this step were left out. {error}") from None
