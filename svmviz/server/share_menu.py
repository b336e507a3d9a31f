"""The link, the exports of what is on screen, and saving and opening an experiment."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from svmviz.app.embedding import IFRAME, embedding_query, suggested
from svmviz.app.exports import figure_named, file_stem, model_titles
from svmviz.app.state import State
from svmviz.app.visit import Visit
from svmviz.data.limits import MEGABYTE
from svmviz.errors import UserError
from svmviz.experiment import saved
from svmviz.experiment.definition import Experiment
from svmviz.experiment.result import Result
from svmviz.export import model_file
from svmviz.export.pictures import MEDIA_TYPES, NO_STEPS, picture, replay_gif
from svmviz.export.predictions import FILE_NAME, predictions_csv
from svmviz.export.script import holds_data, sklearn_script
from svmviz.model.shortfall import trouble
from svmviz.server.assets import component
from svmviz.server.downloads import download_button, finished_model, finished_screen
from svmviz.server.pool import file_work
from svmviz.server.visits import Download, HostedVisit, awaited
from svmviz.server.widgets import act, file_drop

Export = Callable[[Result], bytes]

NO_FILE_YET = "This link's file has not been added yet. Add it under Your data."


def share_menu(visit: HostedVisit) -> None:
    needs_file = visit.state.experiment.data.source == "file"
    with st.container(width=440, gap="xsmall"):
        st.caption(
            "This link holds the settings but not your file, which its reader will be asked for."
            if needs_file
            else "The link opens this picture. The iframe puts its plot on a page of your own."
        )
        embed = {"template": IFRAME, "query": embedding_query(suggested(visit.state))}
        component("linkFields")(data=None if needs_file else embed)
        _figure_buttons(visit)
        _model_buttons(visit)
        heading("Experiment")
        is_incomplete = _lacks_data(visit.state.experiment)
        download_button(
            visit,
            "Save the experiment, data included",
            "experiment",
            partial(_experiment_file, visit),
            icon=":material/save:",
            disabled=is_incomplete,
            help=NO_FILE_YET if is_incomplete else None,
        )
        megabytes = saved.MAX_SAVED_BYTES // MEGABYTE
        file_drop("Open a saved experiment", megabytes, lambda _, content: _open(visit, content))


def heading(words: str, detail: str = "") -> None:
    st.html(f'<p class="menu-heading">{words} <span>{escape(detail)}</span></p>')


def chosen(label: str, titles: dict[str, str]) -> str:
    """One of the names in `titles`, under a heading that says which."""
    first, *others = titles
    heading(label, "" if others else titles[first])
    if not others:
        return first
    return st.selectbox(
        label,
        titles,
        format_func=titles.__getitem__,
        filter_mode=None,
        label_visibility="collapsed",
    )


def _figure_buttons(visit: HostedVisit) -> None:
    if scenes := visit.on_screen.scenes:
        name = chosen("Figure", {name: name for name in scenes})
        with st.container(horizontal=True, wrap=False, gap="xsmall"):
            for kind in MEDIA_TYPES:
                download_button(visit, kind.upper(), kind, partial(_figure_file, visit, name, kind))


def _figure_file(visit: Visit, name: str, kind: str) -> Download:
    scene = figure_named(finished_screen(visit), name)
    return Download(f"{file_stem(name)}.{kind}", file_work.run(picture, scene, kind))


def _model_buttons(visit: HostedVisit) -> None:
    if not (titles := model_titles(visit)):
        heading("Model")
        st.caption("There is no model to export yet.")
        return
    name = chosen("Model", titles)
    shown = visit.on_screen.models.get(name)

    def button(label: str, file_name: str, export: Export, about: str, usable: bool = True) -> None:
        make = partial(_model_file, visit, name, file_name, export)
        key = file_name.replace(".", "-")
        download_button(visit, label, key, make, help=about, disabled=not usable)

    about_script = "Trains this model again, and prints the numbers on screen."
    if not holds_data(shown.problem if shown else visit.state.problem()):
        about_script += f" It reads {FILE_NAME}, so download that too."
    has_steps = bool(shown and shown.descent)
    about_gif = "Descent, step by step." if has_steps else f"{NO_STEPS} The Lab shows one."
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        button("Predictions CSV", FILE_NAME, predictions_csv, "Each row's split, prediction and f.")
        button("Python script", "model.py", _script, about_script)
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        button("Replay GIF", "replay.gif", _replay, about_gif, has_steps)
        about_saved = "To use on new rows, under Predict or with `svmviz predict`."
        button("Save the model", model_file.FILE_NAME, model_file.save_model, about_saved)


def _model_file(visit: Visit, name: str, file_name: str, export: Export) -> Download:
    result = finished_model(visit, name)
    return Download(file_name, file_work.run(export, result), trouble(result.fit.model) or "")


def _script(result: Result) -> bytes:
    return sklearn_script(result).encode()


def _replay(result: Result) -> bytes:
    """The whole descent, also while it only stands beside the optimum."""
    if not result.descent:
        raise UserError(NO_STEPS)
    settings = replace(result.settings, trainer="descent")
    in_front = Result(result.problem, settings, result.descent, result.optimum, focus=result.focus)
    return replay_gif(in_front)


def _lacks_data(experiment: Experiment) -> bool:
    return experiment.data.source == "file" and bool(awaited(experiment.data))


def _experiment_file(visit: Visit) -> Download:
    experiment = visit.state.experiment
    if _lacks_data(experiment):
        raise UserError(NO_FILE_YET)
    return Download("experiment.json", file_work.run(saved.save, experiment))


def _open(visit: HostedVisit, content: bytes) -> None:
    visit.had_files = True
    try:
        experiment = file_work.run(_loaded, content)
    except UserError as error:
        notice = f"That experiment cannot be opened. {error}"
        visit.apply(lambda state: replace(state, notice=notice))
    else:
        act(visit, State.open_undoably, experiment)


def _loaded(content: bytes) -> Experiment:
    """With its files ready read."""
    return State().open(saved.load(content)).experiment
