"""The Lab's host in a notebook: frames travel as a widget's messages.

Every view of a widget holds a conversation on one background thread, so frames and long work go on
between cells, whatever event loop the kernel has.
"""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from threading import Thread
from typing import TYPE_CHECKING, Any

import anywidget
import numpy as np
import traitlets

from svmviz.app.conversation import converse
from svmviz.app.screen import Screen
from svmviz.app.state import State
from svmviz.app.visit import Visit
from svmviz.app.work import Host
from svmviz.data.dataset import Array
from svmviz.errors import UserError
from svmviz.experiment.definition import Experiment
from svmviz.experiment.result import Result, run
from svmviz.experiment.source import whole_dataset
from svmviz.notebook import assets
from svmviz.notebook.lab import page, with_keywords
from svmviz.notebook.rows import OwnRows, as_given
from svmviz.server import pool

if TYPE_CHECKING:
    from svmviz.notebook.estimator import FromLab

HOST = Host(pool.background.share())


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="svmviz frames", daemon=True).start()
    return loop


class LabWidget(anywidget.AnyWidget):
    """What `svmviz.lab` returns."""

    _esm = assets.LOADER
    _fingerprint = traitlets.Unicode().tag(sync=True)

    def __init__(self, state: State, own: OwnRows | None) -> None:
        self._visit, self._own = Visit(state), own
        self._views: dict[str, WidgetTransport] = {}  # touched by the frames' thread alone
        self._trained: tuple[Experiment, Result] | None = None
        super().__init__(_fingerprint=assets.fingerprint())
        self.on_msg(lambda _, message, __: _loop().call_soon_threadsafe(self._hear, message))

    @property
    def model(self) -> "FromLab":
        """The fitted estimator as the sliders stand. It takes X as it was given to `lab`."""
        from svmviz.notebook.estimator import LAB_ESTIMATORS  # scikit-learn is slow to import

        state = self._visit.state
        result = self._result(state)
        return LAB_ESTIMATORS[result.problem.task].of(result, state.experiment, self._labels(state))

    @property
    def train(self) -> tuple[Any, Array | None]:
        """The X and y that `model` was trained on, drawn points included."""
        return self._rows(train=True)

    @property
    def test(self) -> tuple[Any, Array | None]:
        """The X and y that are held out."""
        return self._rows(train=False)

    def set(self, **settings: Any) -> None:
        """Move the sliders. The keywords are those of `lab`."""
        with_keywords(settings, self._visit.state)  # raises what `apply` would show as a notice
        self._visit.apply(partial(with_keywords, settings))
        _loop().call_soon_threadsafe(self._redraw)

    def close(self) -> None:
        for view in list(self._views):
            _loop().call_soon_threadsafe(self._hear, {"kind": "close", "view": view})
        super().close()

    def __repr__(self) -> str:
        return "The svmviz Lab. Run this cell in a notebook to see it."

    def _result(self, state: State) -> Result:
        """The one on screen. If that is provisional or out of date, it is trained here."""
        experiment, seen = state.experiment, self._visit.on_screen
        shown = next(iter(seen.models.values()), None)
        if shown and not shown.provisional and seen.state and seen.state.experiment == experiment:
            return shown
        if not self._trained or self._trained[0] != experiment:
            problem = state.problem(experiment.settings.kernel)
            if problem.hint:
                raise UserError(f"There is no model yet. {problem.hint}")
            self._trained = experiment, run(problem, experiment.settings, experiment.view)
        return self._trained[1]

    def _is_own(self, state: State) -> bool:
        return state.experiment.data.source == "file"

    def _labels(self, state: State) -> dict[str, Any]:
        if not state.problem().classes:
            return {}
        if self._own and self._is_own(state):
            return self._own.classes
        return {str(label): label for label in np.unique(whole_dataset(state.experiment.data).y)}

    def _rows(self, *, train: bool) -> tuple[Any, Array | None]:
        from svmviz.notebook.estimator import labels_of

        state = self._visit.state
        problem = state.problem()
        rows = problem.is_train == train
        is_frame = self._is_own(state) and problem.schema.header
        X = as_given(problem.X[rows], problem.schema, is_frame)
        if not problem.classes:
            return X, problem.y[rows] if problem.task_entry.has_labels else None
        return X, labels_of(problem, self._labels(state))[problem.y[rows]]

    def _hear(self, message: dict[str, Any]) -> None:
        kind, view = message.get("kind"), message.get("view", "")
        if kind == "assets":
            self.send({"assets": assets.contents()})
        elif kind == "close" and view in self._views:
            self._views.pop(view).conversation.cancel()
        elif kind == "request":
            if view not in self._views:
                send = partial(self._send_frame, view)
                self._views[view] = WidgetTransport(self._visit, send, self._redraw)
            self._views[view].requests.put_nowait(message["request"])

    def _send_frame(self, view: str, frame: str) -> None:
        self.send({"view": view, "frame": frame})

    def _redraw(self) -> None:
        """A view is told once and must ask, since one in a closed tab never said goodbye."""
        for name, view in self._views.items():
            if view.shown is not None and view.shown is not self._visit.state.experiment:
                view.shown = None
                self.send({"view": name, "stale": True})


class WidgetTransport:
    """One view of a widget. Its plots' sizes and zooms are its own; the rest is shared."""

    def __init__(self, visit: Visit, send: Callable[[str], None], redraw: Callable[[], None]):
        self._visit, self._send, self._redraw = visit, send, redraw
        self._own: dict[str, Any] = {"viewports": {}, "dark": False}
        self.shown: Experiment | None = None
        self.requests: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        screen = Screen(visit, page, HOST)
        self.conversation = asyncio.create_task(converse(screen, self))

    async def receive(self) -> dict[str, Any]:
        return await self.requests.get()

    async def reply(self, build: Callable[[], str]) -> None:
        self._visit.apply(lambda state: replace(state, **self._own))
        self._send(build())
        state = self._visit.on_screen.state
        assert state
        self._own = {name: getattr(state, name) for name in self._own}
        self.shown = state.experiment
        self._redraw()
