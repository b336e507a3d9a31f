"""`svmviz.lab`: from a call's arguments to an experiment, and to the widget that shows it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from svmviz.app.blocks import Block
from svmviz.app.data_menu import with_data, with_source
from svmviz.app.frame import Frame
from svmviz.app.pages import PAGES
from svmviz.app.state import State
from svmviz.data.builtin import BUILT_IN
from svmviz.data.files.sheet import find, quoted
from svmviz.errors import UserError
from svmviz.experiment.definition import DataChoice, Experiment, View
from svmviz.experiment.source import account, whole_dataset
from svmviz.model.inputs import check_domain
from svmviz.model.settings import Settings
from svmviz.model.spec import AUTO, specs
from svmviz.model.tasks import OUTLIERS
from svmviz.notebook.rows import OwnRows

if TYPE_CHECKING:
    from svmviz.notebook.widget import LabWidget

# The part of an experiment that holds each keyword.
PARTS = {
    **{
        name: "view"
        for name in specs(View)
        if name in ("shading", "scoring", "replay", "focus", "surface")
    },
    **{name: "data" for name in (*specs(DataChoice), "features", "classes") if name != "source"},
    **dict.fromkeys(specs(Settings), "settings"),
}
MISSING = "svmviz.lab needs anywidget. Run `pip install anywidget`, then restart Jupyter."


def lab(X: Any = None, y: Any = None, **settings: Any) -> "LabWidget":
    """The live Lab, for a notebook's cell. Its `.model` is the estimator as the sliders stand.

    X is an array, a data frame, a sparse matrix, a list of strings, or the name of a built-in data
    set. y holds the labels, or names a data frame's label column. The keywords set the sliders:
    they are the estimators' parameters, and `task`, `test_size`, `scale`, `seed`, `features`,
    `classes`, `size`, `noise`, `shading`, `scoring`, `surface`, `focus` and `replay`. With
    task="outliers", no y is needed.
    """
    if not find_spec("anywidget"):
        raise ImportError(MISSING)
    from svmviz.notebook.widget import LabWidget

    own = None
    if X is None or isinstance(X, str):
        name = DataChoice.source if X is None else X
        if name not in (*BUILT_IN, "blank"):
            raise UserError(
                f"There is no built-in data {name[:40]!r}. Choose from {', '.join(BUILT_IN)} and "
                "blank, or read a file into a data frame."
            )
        if y is not None:
            raise UserError("y goes with rows of your own: built-in data has its labels.")
        state = with_source(State(), name)
    else:
        task = settings.get("task", AUTO)
        own = OwnRows.unlabelled(X) if y is None and task == OUTLIERS else OwnRows.of(X, y)
        state = State().open(Experiment(DataChoice(source="file", task=task, file=own.upload)))
    state = with_keywords(settings, state)
    if own and y is None and state.problem().task_entry.has_labels:
        print(f"The label is taken to be {quoted(own.upload.table().label_name)}.")
    for sentence in account(state.experiment.data):
        print(sentence)
    return LabWidget(replace(state, undo=()), own)


def page(frame: Frame) -> Block:
    """The app's Lab, without the links that would lead out of the notebook."""
    return _for_a_cell(PAGES["lab"].build(frame))


def _for_a_cell(block: Block) -> Block:
    props = block.props
    if block.id == "data-source":
        own = ("file", "Your rows", "")
        props = props | {"options": [own if it[0] == own[0] else it for it in props["options"]]}
    children = [_for_a_cell(child) for child in block.children if child.props.get("tag") != "a"]
    return replace(block, props=props, children=children)


def with_keywords(keywords: Mapping[str, Any], state: State) -> State:
    """Raises UserError for whatever the Lab would not follow to the letter."""
    parts: dict[str, dict[str, Any]] = {"data": {}, "settings": {}, "view": {}}
    for name, value in keywords.items():
        if name not in PARTS:
            alike = get_close_matches(name, PARTS, 1) or [name.upper()] * (name.upper() in PARTS)
            advice = f"Did you mean {alike[0]}?" if alike else f"It has {', '.join(sorted(PARTS))}."
            raise UserError(f"The Lab has no setting {name!r}. {advice}")
        parts[PARTS[name]][name] = value.item() if isinstance(value, np.generic) else value
    for name, value in sorted(parts["data"].items(), key=lambda item: item[0] != "task"):
        if name == "task":
            state = state.set("data", task=value, classes=())  # and no other data, if it is unfit
            continue
        state = with_data(name, state, _data_value(name, value, state.experiment.data))
    model = parts["settings"]
    if callable(model.get("kernel")):
        raise UserError("The Lab has only the named kernels. For a function, use SVM and plot.")
    if model.get("class_weight", "") is None:
        model["class_weight"] = "none"
    if parts["view"].get("replay") is not None:
        model.setdefault("trainer", "descent")
    for part in ("settings", "view"):
        state = state.set(part, **parts[part]) if parts[part] else state
    chosen = state.experiment.settings
    problem = state.problem(chosen.kernel)
    if chosen.kernel != model.get("kernel", chosen.kernel):
        rows = "strings" if problem.is_text else "numbers"
        raise UserError(f"The {model['kernel']} kernel cannot read {rows}. Try {chosen.kernel}.")
    if not problem.hint:
        check_domain(problem.Z[problem.is_train], problem.resolved(chosen))
    return state


def _data_value(name: str, value: Any, data: DataChoice) -> Any:
    """Features go by name or position, and classes by their labels."""
    generated = data.source in BUILT_IN and BUILT_IN[data.source].generator
    if name in ("size", "noise") and not generated:
        raise UserError(f"{name} is only for generated data, such as moons.")
    if name not in ("features", "classes"):
        return value
    wanted: Sequence[Any] = () if value is None else np.array(value, dtype=object).ravel().tolist()
    whole = whole_dataset(data)
    if name == "features":
        wanted = [each if isinstance(each, int | np.integer) else str(each) for each in wanted]
        return tuple(find(wanted, whole.feature_names, "feature"))
    names = [str(label) for label in np.unique(whole.y)]
    return tuple(find([str(each).removesuffix(".0") for each in wanted], names, "class"))
