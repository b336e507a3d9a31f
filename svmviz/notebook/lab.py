"""`svmviz.lab`: from a call's arguments to an experiment, and to the widget that shows it."""

from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from svmviz.app.data_menu import with_source
from svmviz.app.state import State
from svmviz.data.builtin import BUILT_IN
from svmviz.data.names import quoted
from svmviz.errors import UserError
from svmviz.experiment.definition import DataChoice, Experiment
from svmviz.experiment.source import account
from svmviz.model.spec import AUTO
from svmviz.notebook.keywords import with_keywords
from svmviz.notebook.rows import OwnRows

if TYPE_CHECKING:
    from svmviz.notebook.widget import LabWidget

MISSING = "svmviz.lab needs anywidget. Run `pip install anywidget`, then restart Jupyter."


def lab(X: Any = None, y: Any = None, **settings: Any) -> "LabWidget":
    """The live Lab, for a notebook's cell. Its `.model` is the estimator as the sliders stand.

    X is an array, a data frame, a sparse matrix, a list of strings, or the name of a built-in data
    set. y holds the labels, or names a data frame's label column. The keywords set the sliders:
    they are the estimators' parameters, and `task`, `test_size`, `scale`, `seed`, `features`,
    `classes`, `size`, `noise`, `shading`, `scoring`, `cv`, `surface`, `focus`, `against` and
    `replay`. With task="outliers", no y is needed.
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
        is_unlabelled = y is None and not DataChoice(task=task).reads_labels
        own = OwnRows.unlabelled(X) if is_unlabelled else OwnRows.of(X, y)
        state = State().open(Experiment(DataChoice(source="file", task=task, file=own.upload)))
    state = with_keywords(settings, state)
    if own and y is None and state.problem().task_entry.label:
        print(f"The label is taken to be {quoted(own.upload.table().label_name)}.")
    for sentence in account(state.experiment.data):
        print(sentence)
    return LabWidget(replace(state, undo=()), own)
