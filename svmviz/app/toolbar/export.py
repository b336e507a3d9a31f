"""Downloads. Each is made when it is clicked, by the pool, from a finished model."""

import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from svmviz.app import pool
from svmviz.app.controls import settings_in_use
from svmviz.app.toolbar.widgets import say
from svmviz.app.visit import Visit
from svmviz.app.work import Failure, outcome_of
from svmviz.errors import UserError
from svmviz.experiment.result import Result, fit
from svmviz.experiment.words import trouble
from svmviz.export.animation import NO_STEPS, replay_gif
from svmviz.export.pictures import MEDIA_TYPES, picture
from svmviz.export.predictions import FILE_NAME, predictions_csv
from svmviz.export.script import holds_data, sklearn_script
from svmviz.model.settings import Settings

MESSAGE = "download message"
PATIENCE, POLL = 30.0, 0.05  # seconds, in waiting for a page to finish its work


def export_menu(visit: Visit) -> None:
    visit.state.pop(MESSAGE, None)
    scenes, _ = visit.last_frame
    if scenes:
        _figure_downloads(visit, list(scenes))
    try:
        _model_downloads(visit, settings_in_use(visit, exact=visit.page != "lab"))
    except UserError:
        st.caption("There is no model to export yet.")
    _message(visit)


def download(
    visit: Visit, label: str, make: Callable[[], bytes | str], name: str, mime: str, **options: Any
) -> None:
    def explained() -> bytes | str:
        visit.state.pop(MESSAGE, None)
        try:
            return make()
        except UserError as error:
            visit.state[MESSAGE] = str(error)
            raise

    st.download_button(label, explained, name, mime, on_click="ignore", width="stretch", **options)


@st.fragment(run_every=1)
def _message(visit: Visit) -> None:
    """A download is made outside any run, and Streamlit says only that it failed, not why."""
    if words := visit.state.get(MESSAGE):
        say(words, "warning")


def _figure_downloads(visit: Visit, names: list[str]) -> None:
    name = names[0]
    if len(names) > 1:
        name = st.selectbox("Figure", names, filter_mode=None)
    else:
        st.caption("Figure")
    stem = "-".join(re.findall(r"\w+", name.lower()))
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        for kind, mime in MEDIA_TYPES.items():
            download(
                visit, kind.upper(), partial(_figure, visit, name, kind), f"{stem}.{kind}", mime
            )


def _model_downloads(visit: Visit, settings: Settings) -> None:
    problem = visit.problem(settings.kernel)
    problem.require_two_classes()
    has_steps = settings.trainer == "descent"
    about_script = "Reproduces the exact model in scikit-learn."
    if not holds_data(problem):
        about_script += f" It reads {FILE_NAME}, so download that too."

    def of_model(export: Callable[[Result], bytes]) -> bytes:
        fitted = _in_pool(fit, problem, settings)
        result = Result(problem, settings, fitted, focus=visit.experiment.view.focus)
        visit.state[MESSAGE] = trouble(result)
        return _in_pool(export, result)

    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        csv = partial(of_model, predictions_csv)
        about_csv = "Every row with its split, prediction, f and α."
        download(visit, "Predictions CSV", csv, FILE_NAME, "text/csv", help=about_csv)
        script = partial(sklearn_script, problem, settings)
        download(visit, "Python script", script, "model.py", "text/x-python", help=about_script)
        gif = partial(of_model, replay_gif)
        why = None if has_steps else f"{NO_STEPS} Choose it in the Lab."
        download(visit, "Replay GIF", gif, "replay.gif", "image/gif", help=why, disabled=bool(why))


def _figure(visit: Visit, name: str, kind: str) -> bytes:
    deadline = time.monotonic() + PATIENCE
    while True:
        scenes, are_final = visit.last_frame
        if are_final:
            break
        if time.monotonic() > deadline:
            raise UserError("The page is still being worked out. Try again when it has finished.")
        time.sleep(POLL)
    if name not in scenes:
        raise UserError("That figure has left the page. Close this menu and open it again.")
    return _in_pool(picture, scenes[name], kind)


def _in_pool(task: Callable[..., Any], *args: Any) -> Any:
    value = outcome_of(pool.submit(task, args))
    if isinstance(value, Failure):
        raise UserError(value)
    return value
