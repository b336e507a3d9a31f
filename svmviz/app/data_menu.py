"""The row above every page: the choice of rows, features and classes, and starting afresh."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmviz.app.blocks import Block, box, button, choice, element, menu, message, picker, text
from svmviz.app.controls import lab_control, number_slider, options_of
from svmviz.app.frame import Frame
from svmviz.app.shelf import ground_of, task_in_effect
from svmviz.app.state import Listing, State, for_other_classes
from svmviz.data.builtin import BUILT_IN, is_shipped
from svmviz.data.dataset import Dataset, dense
from svmviz.errors import UserError
from svmviz.experiment.definition import TEST_SHARE, TUTORIAL, UPLOADS, DataChoice, Experiment
from svmviz.experiment.edits import Edits
from svmviz.experiment.link import DEFAULT, from_query
from svmviz.experiment.prepare import prepare
from svmviz.experiment.source import brings_held_out, source_dataset, task_of, whole_dataset
from svmviz.experiment.upload import Upload
from svmviz.experiment.worked_example import held_out_share
from svmviz.model.spec import AUTO, specs
from svmviz.model.tasks import TASKS

EXAMPLES = {
    "The widest street": from_query("source=blobs&size=60&noise=0.35&kernel=linear&C=100"),
    "One outlier": from_query("source=outlier&size=50&test_size=0&kernel=linear"),
    "A ring": from_query("source=circles"),
    "Spirals": from_query("source=spirals&size=500&C=10&sigma=0.5"),
    "A rare class": from_query("source=lopsided&size=1000&class_weight=balanced"),
    "A curve in its tube": from_query("source=sine&size=100&epsilon=0.35&sigma=0.8"),
    "Outliers and clusters": from_query("source=clusters&nu=0.2&sigma=0.8"),
    "Handwritten digits": from_query("source=digits"),
    "Overfitting": from_query("noise=0.3&C=1000&sigma=0.2"),
    "Underfitting: the TensorFlow tutorial": TUTORIAL,
}
FIRST_LESSON = "./lessons?lesson=1-street"
EVEN_STOPS = {
    "noise": tuple(step / 100 for step in range(101)),
    "test_size": tuple(step / 20 for step in range(19)),
}
SAMPLING = ("size", "noise", "test_size", "seed", "scale", "label_scale")  # these outlast a source
MOST_FEATURES_LISTED, MOST_ROWS_SCANNED = 2000, 1000
EVERY_CLASS, THE_REST = -1, -2
CLEARED = "The canvas had points on it, which Undo brings back."


def top_row(state: State) -> Block:
    examples = [("", "Examples…", ""), *((name, name, "") for name in EXAMPLES)]
    in_use = next((name for name, example in EXAMPLES.items() if example == state.experiment), "")
    about_reset = "Put the model's settings back to their defaults."
    is_reset = _as_reset(state) == state.experiment
    reset = button("reset", "Reset", _reset, look="reset", disabled=is_reset, help=about_reset)
    invitation = text("New here?", tag="span"), text(" Start with lesson 1", "longer", "span")
    start = element("a", *invitation, look="start", href=FIRST_LESSON)
    return box(
        "top",
        _task_control(state),
        data_control(state, "source"),
        top_menu(state, "Data options", partial(_data_options, state)),
        choice("example", "Example", in_use, examples, _with_example, menu=True),
        start if state.experiment == DEFAULT else reset,
    )


def _task_control(state: State) -> Block:
    """It shows the task in effect, chosen or not."""
    spec, data = specs(DataChoice)["task"], state.experiment.data
    task = task_in_effect(data) or next(iter(TASKS))
    options = [option for option in options_of(spec) if option[0] != AUTO]
    return choice("data-task", spec.label, task, options, with_task, menu=True, help=spec.help)


def with_task(state: State, name: str) -> State:
    """As that task was left. The first time, it takes the present data if that can serve it."""
    data, left = state.experiment.data, state.shelf.experiments.get(name)
    if name == task_in_effect(data):
        return state
    is_served = _can_serve(data, name)
    # Choosing a task is also how the guess at a file's is corrected.
    is_guess = data.task == AUTO and data.source != "blank" and not is_shipped(data.source)
    if left and not (is_guess and is_served):
        chosen = _as_left(state, left.data)
        if chosen.source != "blank" and not is_shipped(chosen.source):
            chosen = replace(chosen, task=name)
    elif is_served or data.source == "file":  # which is told why it cannot
        chosen = state.shelf.with_last_drawing(_for_task(data, name))
    else:
        chosen = _from_source(data, TASKS[name].first_data)
        chosen = replace(chosen, task=AUTO if task_of(chosen) == name else name)
    return replace(state.open_data(chosen), tool=None)


def _can_serve(data: DataChoice, name: str) -> bool:
    if is_shipped(data.source):
        return TASKS[name].label in (None, TASKS[source_dataset(data).task].label)
    try:
        prepare(_for_task(data, name))
    except UserError:
        return False
    return True


def _for_task(data: DataChoice, name: str) -> DataChoice:
    data = replace(data, task=name, classes=(), edits=Edits())
    if data.features and max(data.features) >= len(whole_dataset(data).feature_names):
        return replace(data, features=())  # the label was one of them
    return data


def _as_left(state: State, left: DataChoice) -> DataChoice:
    """Another task's data, with the present upload in its list unless it is using its own."""
    return left if left.source == "file" else replace(left, **state.uploads)


def top_menu(state: State, label: str, contents: Callable[[], Sequence[Block | None]]) -> Block:
    """One is open at a time, and only its contents are built."""

    def toggle(state: State, opened: bool) -> State:
        others = "" if state.open_menu == label else state.open_menu
        return replace(state, open_menu=label if opened else others)

    is_open = state.open_menu == label
    id = f"{label.split()[0].lower()}-menu"
    return menu(id, label, is_open, toggle, *(contents() if is_open else ()))


def _with_example(state: State, name: str) -> State:
    if not name:
        return state
    example = EXAMPLES[name].changed("data", **state.uploads)
    return replace(state.open_undoably(example), tool=None)


def _reset(state: State) -> State:
    return state.open_undoably(_as_reset(state))


def _as_reset(state: State) -> Experiment:
    """With the kernel that this data opens on, which strings or very many rows decide."""
    defaults = state.in_the_same_place(replace(DEFAULT, data=state.experiment.data))
    return state.open(defaults, afresh=True).experiment


def with_source(state: State, source: str, **uploads: Upload | None) -> State:
    """With any drawing that was left on it."""
    data = state.experiment.data
    chosen = replace(_from_source(data, source, **uploads), task=_lasting_task(data, source))
    if left := state.shelf.experiments.get(task_in_effect(chosen)):
        own = {name: getattr(left.data, name) for name in SAMPLING}
        chosen = replace(chosen, **own)
    return replace(state.open_data(state.shelf.with_last_drawing(chosen)), tool=None)


def with_empty_canvas(state: State, gesture: str = "") -> State:
    """Clearing a drawing that was left on it is a step of its own, which Undo takes back."""
    arrives = state.experiment.data.source != "blank"
    if arrives:
        state = replace(with_source(state, "blank"), gesture=gesture)
    if state.experiment.data.edits:
        emptied = state.changed("data", edits=Edits(), auto_rules=DataChoice.auto_rules)
        state = replace(state, gesture="").open_undoably(for_other_classes(emptied), gesture)
        state = replace(state, notice=CLEARED if arrives else "")
    return replace(state, tool=None, listing=Listing(), framing=state.framing + 1)


def _from_source(data: DataChoice, source: str, **uploads: Any) -> DataChoice:
    features = BUILT_IN[source].opening_features if source in BUILT_IN else ()
    kept = {name: getattr(data, name) for name in (*SAMPLING, *UPLOADS)}
    return DataChoice(source, features=features, **kept | uploads)


def _lasting_task(data: DataChoice, source: str) -> str:
    """New data brings its own task, unless the chosen one suits it as well. A canvas has none."""
    name = task_in_effect(data) if source == "blank" else data.task
    if name not in TASKS:
        return AUTO
    if source == "file":
        return AUTO if TASKS[name].label else name
    own = task_of(DataChoice(source))
    suits = source == "blank" or TASKS[own].label == (TASKS[name].label or "class")
    return name if suits and name != own else AUTO


def with_data(name: str, state: State, value: Any) -> State:
    """Edits go along as far as they still mean the same points."""
    if name == "source":
        return with_source(state, value)
    if name == "task":
        return with_task(state, value)
    data = state.experiment.data
    edits = data.edits
    if value == getattr(data, name):
        return state
    if name == "features" and len(value) == 2 and value == data.features[::-1]:
        edits = edits.swapped()
    elif name == "features":
        edits = Edits(erased=edits.erased) if len(value) == 2 else Edits()
    elif name == "classes":
        edits = replace(edits, added=(), relabelled=())
    elif name == "size":
        edits = Edits(added=edits.added)
    chosen = replace(data, edits=edits, **{name: value})
    if ground_of(chosen) != ground_of(data):
        chosen = replace(chosen, edits=state.shelf.drawing_on(chosen) or edits)
    return state.open_data(chosen, gesture=name if name in ("size", *EVEN_STOPS) else "")


def data_control(state: State, name: str, why_not: str = "", only: Collection[str] = ()) -> Block:
    """`only` shortens a list of choices."""
    data, id, change = state.experiment.data, f"data-{name}", partial(with_data, name)
    spec, value = specs(DataChoice)[name], getattr(data, name)
    if not spec.choices:
        settled = held_out_share(data) if name == "test_size" else None
        stops = EVEN_STOPS.get(name)
        return number_slider(id, spec, value, change, why_not, stops=stops, settled=settled)
    options = [option for option in options_of(spec) if option[0] != "file" or data.file]
    options = [option for option in options if not only or option[0] in only]
    return choice(id, spec.label, value, options, change, menu=True, help=spec.help, reason=why_not)


def any_control(frame: Frame, name: str, sources: Collection[str] = ()) -> Block:
    """For a lesson or an embedded plot, which may name a setting of the model or of the data."""
    if name in specs(DataChoice):
        return data_control(frame.state, name, only=sources)
    return lab_control(frame, name, menu=name == "kernel")


def _data_options(state: State) -> list[Block | None]:
    chosen = state.experiment.data
    try:
        data = whole_dataset(chosen)
    except UserError as error:
        return [message(str(error))]
    built_in = BUILT_IN.get(chosen.source)
    generated = ("size", "noise") if built_in and built_in.generator else ()
    label = TASKS[task_of(chosen)].label
    return [
        text(built_in.about, "caption") if built_in else None,
        *(() if chosen.source == "blank" else _feature_pickers(chosen.features, data)),
        _class_pickers(chosen.classes, data) if label == "class" else None,
        *(data_control(state, name) for name in generated),
        data_control(state, "test_size", why_no_split(chosen)),
        data_control(state, "scale", "Strings are not scaled." if data.is_text else ""),
        data_control(state, "label_scale") if label == "number" else None,
        data_control(state, "seed"),
    ]


def with_split_swapped(state: State) -> State:
    """From holding rows out to training on all of them, or back."""
    data = state.experiment.data
    share = 0.0 if held_out_share(data) else TEST_SHARE
    is_usual = share == held_out_share(replace(data, test_size=AUTO))
    return with_data("test_size", state, AUTO if is_usual else share)


def why_no_split(data: DataChoice) -> str:
    if brings_held_out(data):
        return "Your data brings its own held-out rows."
    return "Every drawn point is a training point." if data.source == "blank" else ""


def _feature_pickers(chosen: tuple[int, ...], data: Dataset) -> Sequence[Block]:
    if len(data.feature_names) <= 2:
        return []
    how_many = choice(
        "data-features",
        "Features",
        "two" if len(chosen) == 2 else "all",
        [("two", "Two, in their plane", ""), ("all", "All features", "")],
        lambda state, many: with_data(
            "features", state, _first_pair(data) if many == "two" else ()
        ),
    )
    if len(chosen) != 2:
        return [how_many]

    def pick(axis: int, state: State, feature: int) -> State:
        pair = (feature, chosen[1]) if axis == 0 else (chosen[0], feature)
        return with_data("features", state, chosen[::-1] if pair[0] == pair[1] else pair)

    listed = {*range(min(len(data.feature_names), MOST_FEATURES_LISTED)), *chosen}
    names = {index: data.feature_names[index] for index in sorted(listed)}
    return [
        how_many,
        picker("data-across", "Across", chosen[0], names, partial(pick, 0)),
        picker("data-up", "Up", chosen[1], names, partial(pick, 1)),
    ]


def _first_pair(data: Dataset) -> tuple[int, ...]:
    """Numbers that vary come first: the corner pixels of digits would make an empty plane."""
    X = dense(data.X[:MOST_ROWS_SCANNED, :MOST_FEATURES_LISTED])
    is_flat = ~(np.fmax.reduce(X) > np.fmin.reduce(X))
    is_flat[[place for place, names in enumerate(data.categories[: X.shape[1]]) if names]] = True
    return tuple(np.argsort(is_flat, kind="stable")[:2].tolist())


def _class_pickers(chosen: tuple[int, ...], data: Dataset) -> Block | None:
    names = dict(enumerate(map(str, data.classes)))
    if len(names) <= 2:
        return None
    # In a pair the second class is the positive one, as is a class set against the rest.
    first = chosen[-1] if chosen else EVERY_CLASS

    def pick(state: State, index: int) -> State:
        return with_data("classes", state, () if index == EVERY_CLASS else (index,))

    def oppose(state: State, other: int) -> State:
        return with_data("classes", state, (first,) if other == THE_REST else (other, first))

    others = {THE_REST: "the rest", **{i: name for i, name in names.items() if i != first}}
    against = chosen[0] if len(chosen) == 2 else THE_REST
    return box(
        "pair",
        picker("data-classes", "Classes", first, {EVERY_CLASS: f"All {len(names)}", **names}, pick),
        picker("data-against", "Against", against, others, oppose) if chosen else None,
    )
