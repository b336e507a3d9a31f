"""Applying a model, on screen or saved, to a file of rows without labels."""

import csv
import io
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import PurePath

import streamlit as st

from svmviz.app.exports import model_titles
from svmviz.data.dataset import Schema
from svmviz.data.limits import MAX_FILE_BYTES, MEGABYTE
from svmviz.errors import UserError
from svmviz.experiment.result import Result
from svmviz.export.model_file import Predictions, SavedModel, load_model, predict_file, save_model
from svmviz.export.predictions import ENCODING
from svmviz.server.downloads import download_button, finished_model
from svmviz.server.pool import file_work
from svmviz.server.share_menu import chosen, heading
from svmviz.server.visits import Download, HostedVisit
from svmviz.server.widgets import file_drop, say

SAVED = "saved"  # among the names of the models on screen
COLUMNS_NAMED, ROWS_SHOWN, COLUMNS_SHOWN = 12, 4, 6


@dataclass
class Files:
    """What the visitor has given this menu. It lives in their Streamlit session."""

    model_name: str = ""
    model: SavedModel | None = None
    model_refusal: str = ""
    rows: tuple[str, bytes] | None = None
    outcome: tuple[object, Predictions | str] | None = None  # and what it was worked out for


def predict_menu(visit: HostedVisit) -> None:
    files = st.session_state.setdefault("predict files", Files())
    titles = ({SAVED: files.model_name} if files.model else {}) | model_titles(visit)
    with st.container(width=480, gap="xsmall", key="predict"):
        name = chosen("Model", titles) if titles else None
        if name is None:
            heading("Model")
            st.caption("There is no model on screen yet. A saved one can be used instead.")
        elif name == SAVED:
            say(f"{files.model.description} {_needs(files.model.schema)}")
        else:
            shown = visit.on_screen.models.get(name)
            say(_needs((shown.problem if shown else visit.state.problem()).schema))
        rows_label = "Rows to predict, without labels"
        file_drop(rows_label, MAX_FILE_BYTES // MEGABYTE, partial(_take_rows, visit, files))
        if name and files.rows:
            _outcome(visit, files, name)
        megabytes = st.get_option("server.maxUploadSize")
        file_drop("Use a saved model (optional)", megabytes, partial(_take_model, visit, files))
        if files.model_refusal:
            say(files.model_refusal, "warning")


def _needs(schema: Schema) -> str:
    if schema.is_text:
        return "It needs a column of text."
    more = len(schema.names) - COLUMNS_NAMED
    names = ", ".join(schema.names[:COLUMNS_NAMED]) + (f" and {more:,} more" if more > 0 else "")
    return f"It needs these columns, by name or else in this order: {names}."


def _take_rows(visit: HostedVisit, files: Files, name: str, content: bytes) -> None:
    visit.had_files, files.rows, files.outcome = True, (name, content), None


def _take_model(visit: HostedVisit, files: Files, name: str, content: bytes) -> None:
    visit.had_files, files.model_refusal = True, ""
    try:
        files.model, files.model_name = file_work.run(load_model, content), name
    except UserError as error:
        files.model_refusal = f"{name} cannot be used. {error}"


def _outcome(visit: HostedVisit, files: Files, name: str) -> None:
    assert files.rows
    if name != SAVED and not visit.on_screen.is_final:
        return say("The rows will be predicted when the page has finished its work.")
    predict = partial(_predictions, visit, replace(files, outcome=None), name)
    inputs = files.model if name == SAVED else (name, visit.state.experiment)
    if not files.outcome or files.outcome[0] != inputs:
        try:
            with st.spinner("Predicting…"):
                files.outcome = inputs, predict()
        except UserError as error:
            files.outcome = inputs, f"{files.rows[0]} cannot be predicted. {error}"
    if isinstance(outcome := files.outcome[1], str):
        return say(outcome, "warning")
    count = f"{outcome.rows:,} row{'s' * (outcome.rows != 1)}"
    say(" ".join([f"{files.rows[0]}: {count} predicted.", *outcome.notes]))
    st.dataframe(_first_rows(outcome.csv), hide_index=True, row_height=26)
    file_name = f"{PurePath(files.rows[0]).stem}-predicted.csv"
    download_button(
        visit,
        "Download the predictions",
        "predicted",
        lambda: Download(file_name, predict().csv),  # again, since a slider may just have moved
        icon=":material/download:",
        type="primary",
    )


def _predictions(visit: HostedVisit, files: Files, name: str) -> Predictions:
    assert files.rows
    if files.model and name == SAVED:
        return file_work.run(predict_file, files.model, *files.rows)
    return file_work.run(_predict_with, finished_model(visit, name), *files.rows)


def _predict_with(result: Result, name: str, content: bytes) -> Predictions:
    """By way of the saved form, so that the app and `svmviz predict` cannot differ."""
    return predict_file(load_model(save_model(result)), name, content)


def _first_rows(content: bytes) -> dict[str, tuple[str, ...]]:
    """The file's first columns, and the prediction, which follows however many it has."""
    lines = io.TextIOWrapper(io.BytesIO(content), ENCODING, newline="")
    start = islice(csv.reader(lines), ROWS_SHOWN + 1)
    columns = {name: tuple(cells) for name, *cells in zip(*start, strict=True)}
    names = list(columns)
    last = max(place for place, name in enumerate(names) if name.startswith("predicted"))
    return {name: columns[name] for name in [*names[:last][:COLUMNS_SHOWN], names[last]]}
