"""One step on screen: its words and controls beside its picture."""

from dataclasses import replace
from functools import partial
from typing import Any

from svmviz.app.controls import control
from svmviz.app.live.blocks import Block, box, button, message, stat, text
from svmviz.app.readouts import NOT_YET
from svmviz.app.stage import Panel
from svmviz.app.teaching.pictures import PANELS, runs_of
from svmviz.app.teaching.student import Student
from svmviz.app.visit import Visit
from svmviz.errors import UserError
from svmviz.experiment.prepare import prepare
from svmviz.lessons.facts import FACTS, Runs, fill
from svmviz.lessons.lesson import Step
from svmviz.model.settings import Settings
from svmviz.model.spec import specs

MOVED_ON = "You have changed things since. Reset shows what the answer describes."


def step_view(student: Student) -> Block:
    step, bench = student.step, student.bench
    try:
        _hold_the_view(bench, step)
        panel = PANELS[step.show](bench)
    except UserError as error:
        panel = Panel([message(str(error))])
    try:
        runs = runs_of(bench, step)
        story = _story(student, runs)
    except UserError as error:
        runs, story = None, [message(f"This step of {student.name}.toml cannot run. {error}")]
    watched = [_watched(name, panel.facts, runs) for name in step.watch]
    stage = box("stage", box("stats watched", *watched) if watched else None, *panel.main)
    return box(
        "desk",
        box("story", text(step.title, "title", "h2"), box("telling", *story), _buttons(student)),
        # With an id of its own, one kind of picture's plots are not reused for the next kind's.
        replace(box("board", stage, box("side", *panel.side)), id=f"board-{step.show}"),
    )


def _hold_the_view(bench: Visit, step: Step) -> None:
    """If the view closed in as points were erased, a street that stays put would seem to move."""
    if step.tool != "explore" and "framed" not in bench.state:
        bench.state["framed"] = prepare(step.before.data)


def _story(student: Student, runs: Runs | None) -> list[Block | None]:
    step = student.step

    def part(label: str, words: str, look: str) -> Block | None:
        return box(f"part {look}", text(label, "label"), text(fill(words, runs))) if words else None

    controls = [_control(student.bench, name) for name in step.controls]
    false = [claim.text for claim in step.claims if runs and not claim.holds(runs)]
    answer = part("Answer", step.answer, "answer")
    return [
        text(fill(step.text, runs), "setting") if step.text else None,
        part("Predict", step.predict, "predict"),
        None if student.answered else part("Try it", step.task, "task"),
        answer if student.answered else None,
        replace(box("controls", *controls), id="step-controls") if controls else None,
        text(MOVED_ON, "caption") if student.answered and student.has_changes else None,
        message(f"The run does not bear out the text: {'; '.join(false)}.") if false else None,
    ]


def _control(bench: Visit, name: str) -> Block:
    if name in specs(Settings):
        return control(bench, name, bench.experiment.settings, menu=name == "kernel")
    return control(bench, name, part="data")


def _watched(name: str, live: dict[str, Any], runs: Runs | None) -> Block:
    """The value on screen now, and what it was when the step opened if that is different."""
    label, show = FACTS[name]

    def shown(facts: Any) -> str:
        return NOT_YET if facts.get(name) is None else show(facts[name])

    now, was = shown(live), shown(runs["before"] if runs else {})
    return stat(label if was in (now, NOT_YET) else f"{label}, was {was}", now)


def _buttons(student: Student) -> Block:
    forward = "Show the answer"
    if student.answered and student.index + 1 < len(student.lesson.steps):
        forward = "Next step"
    elif student.answered:
        forward = "Finish" if student.name == list(student.lessons)[-1] else "Next lesson"
    help = "Go back to the settings that the text is about."
    return box(
        "buttons",
        button(
            "back", "Back", partial(student.move, -1), keys=turning_keys(student, forward=False)
        ),
        button(
            "reset", "Reset", student.reset, disabled=not student.has_changes, help=help, keys=["r"]
        ),
        forward_button(student, forward),
    )


def forward_button(student: Student, label: str) -> Block:
    keys = turning_keys(student, forward=True)
    return button("forward", label, partial(student.move, 1), look="primary", keys=keys)


def turning_keys(student: Student, *, forward: bool) -> list[str]:
    """A clicker sends the page keys. Outside presenter mode they are left to scroll."""
    arrow, page = ("ArrowRight", "PageDown") if forward else ("ArrowLeft", "PageUp")
    return [arrow, page] if student.bench.presenting else [arrow]
