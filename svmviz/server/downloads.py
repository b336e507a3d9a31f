"""Downloads. Each is made when it is clicked, by the pool, from a finished model."""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from svmviz.app.visit import Visit
from svmviz.errors import UserError
from svmviz.experiment.result import Result, run
from svmviz.experiment.words import trouble
from svmviz.export.animation import NO_STEPS, replay_gif
from svmviz.export.pictures import MEDIA_TYPES, picture
from svmviz.export.predictions import FILE_NAME, predictions_csv
from svmviz.export.script import holds_data, sklearn_script
from svmviz.server import pool

PATIENCE, POLL = 30.0, 0.05  # seconds, in waiting for a page to finish its work


def export_menu(visit: Visit) -> None:
    if scenes := visit.on_screen.scenes:
        _figure_downloads(visit, list(scenes))
    try:
        _model_downloads(visit, next(iter(visit.on_screen.models.values()), None))
    except UserError:
        st.caption("There is no model to export yet.")


def download(
    visit: Visit, label: str, make: Callable[[], bytes | str], name: str, mime: str, **options: Any
) -> None:
    def explained() -> bytes | str:
        try:
            return make()
        except UserError as error:
            visit.apply(partial(replace, notice=str(error)))
            raise

    st.download_button(label, explained, name, mime, on_click="ignore", width="stretch", **options)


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


def _model_downloads(visit: Visit, shown: Result | None) -> None:
    experiment = visit.state.experiment
    settings = shown.settings if shown else replace(experiment.settings, trainer="exact")
    problem = visit.state.problem(settings.kernel)
    settings = problem.resolved(settings)
    problem.require_two_classes()
    has_steps = settings.trainer == "descent"
    about_script = "Reproduces the exact model in scikit-learn."
    if not holds_data(problem):
        about_script += f" It reads {FILE_NAME}, so download that too."

    def of_model(export: Callable[[Result], bytes]) -> bytes:
        result = _in_pool(run, problem, settings, experiment.view)
        visit.apply(partial(replace, notice=trouble(result) or ""))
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
        scenes, are_final = visit.on_screen.scenes, visit.on_screen.is_final
        if are_final:
            break
        if time.monotonic() > deadline:
            raise UserError("The page is still being worked out. Try again when it has finished.")
        time.sleep(POLL)
    if name not in scenes:
        raise UserError("That figure has left the page. Close this menu and open it again.")
    return _in_pool(picture, scenes[name], kind)


def _in_pool(task: Callable[..., Any], *args: Any) -> Any:
    return pool.errands.run(task, *args)
