"""All that a visitor has chosen, as one frozen value. An event turns one into the next."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from svmviz.app.files import Files
from svmviz.app.shelf import Shelf, ground_of, task_in_effect
from svmviz.experiment.definition import UPLOADS, DataChoice, Experiment
from svmviz.experiment.prepare import prepare
from svmviz.experiment.problem import Problem
from svmviz.experiment.upload import MissingFile, Upload
from svmviz.model.kernels import KERNELS, STRAIGHT

UNDO_STEPS = 100
PUT_ASIDE = "Your drawn points stay with the data that you drew them on, until you go back to it."
LEFT_OUT = "Some drawn points are left out by this choice. Undo brings them back."

Event = Callable[["State"], "State"]
Revision = Mapping[str, Any]  # parts of an experiment, by name, as they were before a change


class PreparedRows:
    """The rows of one choice of data, prepared once for each scaling that a kernel asks for."""

    def __init__(self, choice: DataChoice) -> None:
        self.choice = choice
        self._problems: dict[bool, Problem] = {}

    def problem(self, kernel: str) -> Problem:
        scaling = kernel in KERNELS and KERNELS[kernel].non_negative
        if scaling not in self._problems:
            self._problems[scaling] = prepare(self.choice, kernel)
        return self._problems[scaling]


@dataclass(frozen=True)
class Viewport:
    """What the browser reports of one plot."""

    pixels: tuple[float, float]
    zoom: tuple[float, float, float, float] | None
    revision: str  # the picture that was zoomed


@dataclass(frozen=True)
class Stroke:
    """A press on the plot with a drawing tool, until it is released."""

    point: int | None = None  # the one being dragged, as `Edits` knows it
    place: tuple[float, float] | None = None  # where it has been dragged to


@dataclass(frozen=True)
class Listing:
    """How the table of points stands."""

    chosen: int | None = None  # a point, as `Edits` knows it
    sort: str = ""  # a column's key; none is the data's own order
    descending: bool = False
    page: int | None = None  # None is the one with the chosen point
    refused: str = ""  # typed rows that could not be added, which go back into their box
    fault: str = ""  # why
    probe: str = ""  # a new point, as it was typed
    invites: bool = False  # typing is what the visitor has just asked for


@dataclass(frozen=True)
class LessonPlace:
    name: str = ""  # of the open lesson; none is the overview
    index: int = 0
    answered: bool = False
    presenting: bool = False
    exercise: "State | None" = None  # the step's own state, which leaves the visitor's alone
    opened_on: Experiment | None = None  # as the lesson's file then stated it


@dataclass(frozen=True)
class Embedding:
    only: str  # "plot" or "step"
    sliders: tuple[str, ...] = ()
    theme: str = ""  # "light" or "dark", or else the reader's own


@dataclass(frozen=True)
class State:
    experiment: Experiment = field(default_factory=Experiment)
    undo: tuple[Revision, ...] = ()
    redo: tuple[Revision, ...] = ()
    gesture: str = ""  # names a change still under way, all of which is one step to undo
    tool: str | None = None  # None is whichever suits the data
    pen: int = 0  # the class of added points
    snaps: bool = False  # drawn points go to the nearest node of a grid
    stroke: Stroke = Stroke()
    listing: Listing = Listing()
    shelf: Shelf = field(default_factory=Shelf)  # for events alone: no page reads it
    framing: int = 0  # changes when the plots must give up their zoom
    viewports: Mapping[str, Viewport] = field(default_factory=dict)
    open_menu: str = ""  # its label
    dark: bool = False
    notice: str = ""  # why the last input was refused
    files: Files = field(default_factory=Files)
    lesson: LessonPlace = LessonPlace()
    embedding: Embedding | None = None
    prepared: PreparedRows | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        # So no state can hold the rows of another choice than its own.
        data = self.experiment.data
        if self.prepared is None or self.prepared.choice is not data:
            object.__setattr__(self, "prepared", PreparedRows(data))

    @property
    def holds_files(self) -> bool:
        """If so, nothing that comes of this state may be shared with another visitor."""
        return bool(uploads_of(self.experiment.data) or self.files.holds_any)

    @property
    def uploads(self) -> dict[str, Any]:
        """By their roles. They stay in the list of data while other data is in use."""
        return {role: getattr(self.experiment.data, role) for role in UPLOADS}

    def with_files(self, **changes: Any) -> Self:
        return replace(self, files=replace(self.files, **changes))

    def with_chosen(self, id: str, name: str) -> Self:
        """In one of the menus' lists."""
        return self.with_files(chosen={**self.files.chosen, id: name})

    def with_listing(self, **changes: Any) -> Self:
        return replace(self, listing=replace(self.listing, **changes))

    def problem(self, kernel: str = "") -> Problem:
        assert self.prepared
        return self.prepared.problem(kernel)

    def open(self, experiment: Experiment, *, afresh: bool = False) -> Self:
        """Raises UserError if its data cannot be used. `afresh` treats that data as new."""
        opened = replace(self, experiment=experiment, gesture="")
        with suppress(MissingFile):  # the page asks for it
            problem = opened.problem()
            settings = problem.suited(experiment.settings)
            is_new = afresh or experiment.data is not self.experiment.data
            if is_new and (instead := problem.within_reach(settings)):
                settings, opened = instead[0], replace(opened, notice=instead[1])
            rival = problem.suited(experiment.rival, for_numbers=STRAIGHT)
            opened = replace(opened, experiment=replace(experiment, settings=settings, rival=rival))
        return opened

    def set(self, part: str, **values: Any) -> Self:
        return self.open(self.changed(part, **values))

    def changed(self, part: str, **values: Any) -> Experiment:
        """The experiment with new values. A new model is shown at the end of its descent."""
        experiment = self.experiment.changed(part, **values)
        return (
            experiment.changed("view", replay=None) if part in ("data", "settings") else experiment
        )

    def load(self, **settings: Any) -> Self:
        """Take up a model that another page measured, which is always an optimum."""
        return self.set("settings", **settings | {"trainer": "exact"})

    def open_data(self, data: DataChoice, gesture: str = "") -> Self:
        """Data for another task meets that task's own settings."""
        experiment, task = self.experiment, task_in_effect(data)
        if task and task_in_effect(experiment.data) not in (task, ""):
            experiment = self.in_the_same_place(self.shelf.experiments.get(task, Experiment()))
        was, now = ground_of(experiment.data), ground_of(data)
        if (was.rows, was.classes) != (now.rows, now.classes):
            experiment = for_other_classes(experiment)
        return self.open_undoably(
            replace(experiment, data=data).changed("view", replay=None), gesture
        )

    def in_the_same_place(self, experiment: Experiment) -> Experiment:
        """With those parts of the present view that are places in the app, more than settings."""
        view = self.experiment.view
        return experiment.changed("view", idea=view.idea, panel=view.panel)

    def open_undoably(self, experiment: Experiment, gesture: str = "") -> Self:
        opened = self._leaving_for(experiment)
        revision = _differing(self.experiment, opened.experiment)
        if not revision:
            return self
        if fate := _fate_of_drawing(self.experiment, opened.experiment):
            opened = replace(opened, notice=f"{opened.notice.removesuffix(fate)} {fate}".strip())
        undo = (*self.undo, revision)
        if gesture and gesture == self.gesture and self.undo:
            undo = (*self.undo[:-1], {**revision, **self.undo[-1]})
        # Older uploads are not worth their memory: their owner still has the files.
        held = uploads_of(self.experiment.data) | uploads_of(experiment.data)
        undo = tuple(old for old in undo if "data" not in old or uploads_of(old["data"]) <= held)
        return replace(opened, undo=undo[-UNDO_STEPS:], redo=(), gesture=gesture)

    def undone(self) -> Self:
        if not self.undo:
            return self
        restored, reverse = self._restored(self.undo[-1])
        return replace(restored, undo=self.undo[:-1], redo=(*self.redo, reverse))

    def redone(self) -> Self:
        if not self.redo:
            return self
        restored, reverse = self._restored(self.redo[-1])
        return replace(restored, undo=(*self.undo, reverse), redo=self.redo[:-1])

    def _restored(self, revision: Revision) -> tuple[Self, Revision]:
        reverse = {part: getattr(self.experiment, part) for part in revision}
        restored = self._leaving_for(replace(self.experiment, **revision))
        return replace(restored, stroke=Stroke()).with_listing(chosen=None), reverse

    def _leaving_for(self, experiment: Experiment) -> Self:
        opened = self.open(experiment)
        if ground_of(experiment.data) == ground_of(self.experiment.data):
            return opened
        return replace(
            opened, shelf=self.shelf.after(self.experiment, experiment), listing=Listing()
        )


def for_other_classes(experiment: Experiment) -> Experiment:
    """Without the choices that meant something only among the classes that it had."""
    return experiment.changed("view", threshold=0.0, focus=None, against=None)


def uploads_of(data: DataChoice) -> set[str]:
    return {value.digest for value in vars(data).values() if isinstance(value, Upload)}


def _differing(old: Experiment, new: Experiment) -> Revision:
    """Undo puts back just these parts, and so keeps sliders that were moved after a drawn point."""
    parts = {part.name: getattr(old, part.name) for part in fields(old)}
    if task_in_effect(old.data) != task_in_effect(new.data):
        return parts  # or sliders moved since would go back to the other task
    return {name: value for name, value in parts.items() if value != getattr(new, name)}


def _fate_of_drawing(old: Experiment, new: Experiment) -> str:
    """What to say of drawn points that go, unless erasing them is all that was done."""
    was, now = old.data.edits, new.data.edits
    if not was or was == now:
        return ""
    if ground_of(old.data) != ground_of(new.data):
        return PUT_ASIDE
    return LEFT_OUT if len(now) < len(was) and old.changed("data", edits=now) != new else ""
