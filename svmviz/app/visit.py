"""One visitor's state, which Streamlit's widgets and the live view share."""

import secrets
from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from svmviz.app.work import Work
from svmviz.experiment.edits import Edits
from svmviz.experiment.link import to_query
from svmviz.experiment.prepare import prepare
from svmviz.experiment.problem import Problem
from svmviz.experiment.upload import MissingFile
from svmviz.experiment.value import DataChoice, Experiment
from svmviz.figures.scene import Scene

UNDO_STEPS = 100

# A visit lives as long as its Streamlit session. Only that session's browser knows the token.
_visits: WeakValueDictionary[str, "Visit"] = WeakValueDictionary()


def find_visit(token: str) -> "Visit | None":
    return _visits.get(token)


class Visit:
    def __init__(self, experiment: Experiment | None = None) -> None:
        self.token = secrets.token_urlsafe(18)
        _visits[self.token] = self
        self.experiment = experiment or Experiment()
        self.work = Work()
        self.notice = ""  # why the last input was refused
        self.dark = False
        self.presenting = False
        self.runs = 0
        self.page = ""
        self.last_frame: tuple[dict[str, Scene], bool] = {}, False  # its scenes; are they final?
        self.state: dict[str, Any] = {}  # what is not worth a link: the tool, the zoom, the replay
        self.undo: deque[DataChoice] = deque(maxlen=UNDO_STEPS)
        self.redo: list[DataChoice] = []
        self._problems: dict[tuple[DataChoice, bool], Problem] = {}
        self.begin_frame()

    def begin_frame(self) -> None:
        self.scenes: dict[str, Scene] = {}  # those on screen, by name, for export
        self.address = to_query(self.experiment)

    def problem(self, kernel: str = "", data: DataChoice | None = None) -> Problem:
        data = data or self.experiment.data
        key = data, kernel == "chi2"
        if (problem := self._problems.get(key)) is None:
            problem = prepare(data, kernel)
            same_data = {known: kept for known, kept in self._problems.items() if known[0] == data}
            self._problems = same_data | {key: problem}
        return problem

    def open(self, experiment: Experiment) -> None:
        """Raises UserError, and changes nothing, if the experiment's data cannot be used."""
        with suppress(MissingFile):  # the page asks for it
            problem = self.problem(data=experiment.data)
            experiment = replace(
                experiment,
                settings=problem.suited(experiment.settings),
                rival=problem.suited(experiment.rival, for_numbers="linear"),
            )
        if (experiment.data, experiment.settings) != (
            self.experiment.data,
            self.experiment.settings,
        ):
            self.state.pop("record", None)  # a change shows the finished run
        self.experiment = experiment

    def set(self, part: str, **values: Any) -> None:
        self.open(self.experiment.changed(part, **values))

    def open_undoably(self, experiment: Experiment) -> None:
        before = self.experiment.data
        self.open(experiment)
        if experiment.data != before:
            # An old upload is not worth its memory: its owner still has the file.
            kept = [data for data in self.undo if data.file in (None, before.file)]
            self.undo = deque([*kept, before], maxlen=UNDO_STEPS)
            self.redo.clear()

    def data_outline(self) -> DataChoice:
        return replace(self.experiment.data, edits=Edits())
