"""The host in a web worker: one visit, whose frames go to the page that started the worker."""

import asyncio
import logging
import textwrap
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape
from typing import Any
from urllib.parse import parse_qsl, urlencode

import msgspec

from svmviz.app.conversation import converse
from svmviz.app.exports import LABS_MODEL, figure_named, file_stem, labs_model, model_named
from svmviz.app.pages import PAGES, arrive
from svmviz.app.screen import FAULT, Screen
from svmviz.app.state import State
from svmviz.app.visit import Visit
from svmviz.app.work import Executor, Host
from svmviz.data.builtin import BUILT_IN
from svmviz.errors import UserError
from svmviz.experiment.course_data import with_course_data
from svmviz.experiment.link import from_query, to_fields
from svmviz.experiment.result import run
from svmviz.experiment.upload import MissingFile
from svmviz.export.predictions import FILE_NAME, predictions_csv
from svmviz.export.script import sklearn_script
from svmviz.figures.plotly_figure import Json, plotly_figure, to_json
from svmviz.figures.scene import Scene
from svmviz.model.shortfall import trouble
from svmviz.site.menus import with_menus

NEEDS_UPLOAD = (
    "This link needs an upload, which this site cannot take, so these are the defaults. "
    "Your data says how to get the full app."
)
PICTURE_PIXELS = {"width": 900, "height": 680}
CAPTION_LETTERS, CAPTION_LINE_PIXELS = 125, 18

log = logging.getLogger(__name__)


class Tab:
    def __init__(self, executor: Executor) -> None:
        self.visit, self.host = Visit(), Host(executor)
        self._conversation: asyncio.Future[None] | None = None
        self.requests: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        self._send: Callable[[str], None] = print

    def open(self, page: str, query: str | None, send: Callable[[str], None]) -> None:
        """Leave the last page for this one. Without a `query`, the visit goes on as it stands."""
        if query is not None:
            self.visit.apply(partial(arrive_at_site, query))
        if self._conversation:
            self._conversation.cancel()
        elif page == next(iter(PAGES)) and self.visit.state == State():
            # Python's first fits are slow, and would put a provisional picture over the opening.
            opening_screen(Visit(), self.host).frame()
        self.visit.apply(lambda state: replace(state, open_menu=""))
        self.requests, self._send = asyncio.Queue(), send
        screen = Screen(self.visit, partial(with_menus, PAGES[page]), self.host)
        self._conversation = asyncio.ensure_future(converse(screen, self))

    def hear(self, request: str) -> None:
        self.requests.put_nowait(msgspec.json.decode(request))

    async def receive(self) -> dict[str, Any]:
        return await self.requests.get()

    async def reply(self, build: Callable[[], str]) -> None:
        self._send(build())

    async def download(self, kind: str, name: str) -> str:
        """As JSON: the file's `name`, and its `text` or its `figure`. Or null, with a notice."""
        try:
            file, notice = await self._file(kind, name)
        except UserError as error:
            file, notice = None, str(error)
        except Exception:
            log.exception("Could not export %s", kind)
            file, notice = None, FAULT.format("make that file")
        if notice:
            self.visit.apply(lambda state: replace(state, notice=notice))
            self.requests.put_nowait({"events": [], "seq": 0})
        return to_json(file).decode()

    async def _file(self, kind: str, name: str) -> tuple[Json, str]:
        shown = self.visit.on_screen
        if kind in ("png", "svg"):
            figure = _captioned(figure_named(shown, name))
            return {"name": f"{file_stem(name)}.{kind}", "figure": figure}, ""
        if name == LABS_MODEL:
            state = self.visit.state
            training = self.host.executor.submit(run, (*labs_model(state), state.experiment.view))
            result = await asyncio.wrap_future(training)
        else:
            result = model_named(shown, name)
        warning = trouble(result.fit.model) or ""
        if kind == "script":
            return {"name": "model.py", "text": sklearn_script(result)}, warning
        return {"name": FILE_NAME, "text": predictions_csv(result).decode()}, warning


def opening_screen(visit: Visit, host: Host | None = None) -> Screen:
    """The first page, on a clock that stands still, so that no fit is cut short."""
    unhurried = replace(host or Host(None), clock=lambda: 0.0)  # type: ignore[arg-type]
    return Screen(visit, partial(with_menus, next(iter(PAGES.values()))), unhurried)


def arrive_at_site(query: str, state: State) -> State:
    """A link to an upload opens if that very file was baked in."""
    try:
        experiment = from_query(query)
        if experiment.data.source == "file":
            fields = dict(parse_qsl(query, keep_blank_values=True))
            others = {name: fields[name] for name in fields.keys() & {"only", "sliders"}}
            baked = with_course_data(experiment)
            if BUILT_IN[baked.data.source].was_sparse:  # the link's numbers could differ
                return replace(state, notice=NEEDS_UPLOAD)
            query = urlencode(to_fields(baked) | others)
    except MissingFile:
        return replace(state, notice=NEEDS_UPLOAD)
    except UserError:
        pass  # `arrive` says what is wrong with it
    return arrive(query, state)


def _captioned(scene: Scene) -> Json:
    """For the browser's plotly to draw, since matplotlib is not here."""
    figure = plotly_figure(scene)
    layout, lines = figure["layout"], textwrap.wrap(scene.title, CAPTION_LETTERS)
    caption = "<br>".join(escape(line, quote=False) for line in lines)
    place = {"x": 0.5, "y": (len(lines) * CAPTION_LINE_PIXELS) / PICTURE_PIXELS["height"]}
    layout["title"] = {"text": caption, "font": {"size": 13}, "yanchor": "top", **place}
    layout["margin"] |= {"t": 48, "r": 24, "b": 60 + CAPTION_LINE_PIXELS * len(lines)}
    layout["font"]["family"] = "Arial, sans-serif"  # an image cannot use the page's typeface
    layout |= PICTURE_PIXELS
    return figure
