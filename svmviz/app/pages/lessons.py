"""The lessons: their list, and each step's words beside the named parts of a page's panel."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any
from urllib.parse import parse_qsl

from svmviz.app.blocks import (
    Block,
    box,
    button,
    choice,
    element,
    heading,
    message,
    nested,
    stat,
    text,
)
from svmviz.app.data_menu import any_control, top_menu
from svmviz.app.embedding import frame_fields
from svmviz.app.frame import Frame
from svmviz.app.ideas import IDEAS, onward_from, sources_for
from svmviz.app.layout import Panel, built
from svmviz.app.lesson_place import (
    address,
    arrive_in_lesson,
    go,
    in_exercise,
    is_outdated,
    present,
    reset,
    stated,
    step_of,
    turn,
    within_exercise,
)
from svmviz.app.pages import advice, bias_variance, comparison, lab, tuning
from svmviz.app.state import Embedding, LessonPlace, State
from svmviz.errors import UserError
from svmviz.experiment.definition import Experiment
from svmviz.experiment.prepare import prepare
from svmviz.experiment.report import NOT_YET
from svmviz.figures.regression import least_squares_line
from svmviz.lessons.facts import FACTS, Runs, fill
from svmviz.lessons.lesson import Lesson, Step
from svmviz.lessons.loader import catalogue

MOVED_ON = "You have changed things since. Reset shows what the answer describes."

PANELS: dict[str, Callable[[Frame], Panel]] = {
    "model": lab.picture_panel,
    "descent": partial(lab.picture_panel, with_descent=True),
    "compare": partial(comparison.panel, in_lesson=True),
    "bias": bias_variance.brief_panel,
    "map": partial(tuning.panel, with_numbers=False),
    "advice": partial(advice.panel, can_load=False),
    **{name: idea.panel for name, idea in IDEAS.items()},
}


def page(frame: Frame) -> Block:
    place = frame.state.lesson
    frame.address, frame.presenting = address(frame.state), place.presenting
    frame.slide = f"{place.name} {place.index} "
    if is_outdated(place):
        frame.follow_up = reset
    look = "presenting" if place.presenting else ""
    if not (step := step_of(place)):
        content = box(f"overview {look}", *_overview(place))
    elif frame.state.embedding:
        content = box("lesson embedded", _step_view(frame, step))
    else:
        content = box(f"lesson {look}", _bar(frame.state), _step_view(frame, step))
    return replace(content, handlers={":returned": _returned})


def _returned(state: State, query: str) -> State:
    """The browser's Back or Forward has led to this address."""
    fields = dict(parse_qsl(query, keep_blank_values=True))
    is_step = fields.get("lesson") in catalogue().lessons  # which keeps the plots' sizes
    return arrive_in_lesson(state if is_step else go("", 0, state), fields)


def _overview(place: LessonPlace) -> list[Block]:
    found = catalogue()
    sections: list[Block] = []
    numbered = enumerate(found.lessons.items(), 1)
    for section, members in groupby(numbered, lambda member: member[1][1].section):
        cards = [_card(number, *named) for number, named in members]
        sections += [heading(section), box("cards", *cards)]
    title = text("Support vector machines, step by step", "title", "h2")
    return [
        box("bar", title, _forward_button(place, "Start"), _present(place)),
        text("Each step asks you to predict what will happen, and then lets you try it.", "lead"),
        *map(message, found.faults),
        *sections,
    ]


def _card(number: int, name: str, lesson: Lesson) -> Block:
    return box(
        "card",
        text(str(number), "number"),
        button(f"open-{name}", lesson.title, partial(go, name, 0)),
        text(lesson.about),
        text(f"{len(lesson.steps)} step{'s' * (len(lesson.steps) != 1)}", "caption"),
    )


def _bar(state: State) -> Block:
    place = state.lesson
    assert place.exercise
    lessons, name = catalogue().lessons, place.name
    numbers = [(str(index), str(index + 1), "") for index in range(len(lessons[name].steps))]
    onward = onward_from(lessons[name].steps[place.index].show, place.exercise.experiment)
    onwards = element(
        "a",
        text=onward.label,
        look="button",
        href=onward.address,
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
        None if place.presenting else onwards,
        None if place.presenting else _embed_menu(state),
        _present(place),
    )


def _embed_menu(state: State) -> Block:
    fields = frame_fields(state, address(State(lesson=state.lesson)), Embedding("step"))
    about = text("Paste this into a web page to show just this step there.", "caption")
    return top_menu(state, "Embed", lambda: [about, *fields])


def _present(place: LessonPlace) -> Block:
    if place.presenting:
        leave = partial(present, False)
        return button("present", "Exit", leave, help="Leave presenter mode (Esc).", keys=["Escape"])
    help = "Large type for a projector (P). Arrow keys or a clicker turn the steps."
    return button("present", "Present", partial(present, True), help=help, keys=["p"])


def _step_view(frame: Frame, step: Step) -> Block:
    place = frame.state.lesson
    assert place.exercise
    exercise = replace(place.exercise, dark=frame.state.dark, embedding=frame.state.embedding)
    inner = replace(frame, state=exercise)
    inner.hidden_signs = step.hide
    if "least_squares_slope" in step.watch:
        inner.overlay = least_squares_line
    panel = built(partial(_panel, inner, step))
    try:
        runs = runs_of(frame, step)
        story = _story(inner, place, step, runs)
    except UserError as error:
        runs, story = None, [message(f"This step of {place.name}.toml cannot run. {error}")]
    if (follow_up := inner.follow_up) and not frame.follow_up:
        frame.follow_up = partial(within_exercise, follow_up)
    watched = [_watched(frame, name, panel, runs) for name in step.watch]
    column = box(
        "plot-column",
        box("stats watched", *watched) if watched else None,
        None if watched or step.show in ("model", "descent") else panel.headline,
        panel.tools if step.tool == "add" else None,  # only adding needs it, to choose a class
        *([panel.in_space] if panel.in_space else panel.main),
        panel.player,
        None if "warnings" in step.hide else panel.warning,
        _unmeasured(step, runs),
    )
    # With an id of its own, one kind of picture's plots are not reused for the next kind's.
    pictures = replace(
        box("step-pictures", column, box("side", panel.curves)), id=f"step-pictures-{step.show}"
    )
    words = nested(box("step-words", *story), in_exercise)
    is_wide = not panel.in_space and any(_is_wide(frame, block) for block in panel.main)
    return box(
        "step-columns wide" if is_wide else "step-columns",
        box("story", text(step.title, "title", "h2"), words, _buttons(frame.state, step)),
        nested(pictures, in_exercise),
    )


def _is_wide(frame: Frame, block: Block | None) -> bool:
    """Pictures side by side need width more than height, unless there is room to stack some."""
    parts = block.children if block and "sides" in block.looks else ()
    return len(parts) > 1 and (frame.is_embedded or all("stack" not in p.looks for p in parts))


def _panel(frame: Frame, step: Step) -> Panel:
    if step.tool != "explore":
        # If the view closed in as points were erased, a street that stays put would seem to move.
        frame.framed_on = frame.work.now(prepare, step.before.data)
    return PANELS[step.show](frame)


def runs_of(frame: Frame, step: Step) -> Runs | None:
    """The facts of the step's own two experiments, wherever the student has moved the sliders."""
    before, after = (
        frame.work.attempt(_measure, step.show, run, frame=frame)
        for run in (step.before, step.after)
    )
    return {"before": before, "after": after} if before and after else None


def _measure(show: str, experiment: Experiment, *, frame: Frame) -> dict[str, Any] | None:
    return PANELS[show](Frame(State(experiment), frame.work, frame.clock, {})).facts or None


def _has_changes(place: LessonPlace, step: Step) -> bool:
    return bool(place.exercise and place.exercise.experiment != stated(place, step))


def _story(frame: Frame, place: LessonPlace, step: Step, runs: Runs | None) -> list[Block | None]:
    def part(label: str, words: str, look: str) -> Block | None:
        return box(f"part {look}", text(label, "label"), text(fill(words, runs))) if words else None

    controls = [any_control(frame, name, sources_for(step)) for name in step.controls]
    false = [claim.text for claim in step.claims if runs and not claim.holds(runs)]
    answer = part("Answer", step.answer, "answer")
    return [
        text(fill(step.text, runs), "setting") if step.text else None,
        part("Predict", step.predict, "predict"),
        None if place.answered else part("Try it", step.task, "task"),
        answer if place.answered else None,
        replace(box("controls", *controls), id="step-controls") if controls else None,
        text(MOVED_ON, "caption") if place.answered and _has_changes(place, step) else None,
        message(f"The run does not bear out the text: {'; '.join(false)}.") if false else None,
    ]


def _watched(frame: Frame, name: str, panel: Panel, runs: Runs | None) -> Block:
    """The value on screen now, and what it was when the step opened if that is different."""
    fact, missing = FACTS[name], NOT_YET if frame.work.is_waiting else "–"
    label, report = fact.label, panel.report
    if report and name in report.facts:
        label = report.label(name)

    def shown(facts: Any) -> str:
        return missing if facts.get(name) is None else fact.written(facts[name])

    now, was = shown(panel.facts), shown(runs["before"] if runs else {})
    return stat(label if was in (now, missing) else f"{label}, was\N{NO-BREAK SPACE}{was}", now)


def _unmeasured(step: Step, runs: Runs | None) -> Block | None:
    """For the teacher, who would otherwise see only a dash."""
    measured = {
        name for facts in (runs or {}).values() for name in facts if facts[name] is not None
    }
    missing = [name for name in step.watch if name not in measured]
    if not missing or measured <= {"train_rows"}:  # a blank canvas has no model yet
        return None
    return message(
        f"This step watches {', '.join(missing)}, which its picture does not measure here. "
        f"Choose from {', '.join(sorted(measured & set(FACTS)))}.",
        "hint",
    )


def _buttons(state: State, step: Step) -> Block:
    place, lessons, forward = state.lesson, catalogue().lessons, "Show the answer"
    if place.answered and place.index + 1 < len(lessons[place.name].steps):
        forward = "Next step"
    elif place.answered:
        forward = "Finish" if place.name == list(lessons)[-1] else "Next lesson"
    help = "Go back to the settings that the text is about."
    unchanged = not _has_changes(place, step)
    back = button("back", "Back", partial(turn, -1), keys=_turning_keys(place, forward=False))
    return box(  # an embedded step leads to no other
        "buttons",
        back if place.answered or not state.embedding else None,
        button("reset", "Reset", reset, disabled=unchanged, help=help, keys=["r"]),
        None if place.answered and state.embedding else _forward_button(place, forward),
    )


def _forward_button(place: LessonPlace, label: str) -> Block:
    keys = _turning_keys(place, forward=True)
    return button("forward", label, partial(turn, 1), look="primary", keys=keys)


def _turning_keys(place: LessonPlace, *, forward: bool) -> list[str]:
    """A clicker sends the page keys. Outside presenter mode they are left to scroll."""
    arrow, page = ("ArrowRight", "PageDown") if forward else ("ArrowLeft", "PageUp")
    return [arrow, page] if place.presenting else [arrow]
