"""The link, and saving and opening an experiment."""

from functools import partial

import streamlit as st

from svmviz.app.state import State
from svmviz.app.visit import Visit
from svmviz.data.limits import MEGABYTE
from svmviz.errors import UserError
from svmviz.experiment import saved
from svmviz.experiment.link import to_query
from svmviz.server.downloads import download, export_menu
from svmviz.server.widgets import act, file_drop


def share_menu(visit: Visit) -> None:
    experiment = visit.state.experiment
    with st.container(width=420):
        needs_file = experiment.data.source == "file"
        st.caption(
            "This link holds the settings but not your file, which its reader will be asked for."
            if needs_file
            else "This link, which is also the page's address, opens the same picture."
        )
        st.code(f"{st.context.url}?{to_query(experiment)}", language=None)
        export_menu(visit)
        download(
            visit,
            "Save the experiment, data included",
            partial(saved.save, experiment),
            "experiment.json",
            "application/json",
            icon=":material/save:",
        )
        file_drop(
            "Open a saved experiment",
            saved.MAX_SAVED_BYTES // MEGABYTE,
            lambda name, content: act(visit, _open, content),
        )


def _open(state: State, content: bytes) -> State:
    try:
        return state.open_undoably(saved.load(content))
    except UserError as error:
        raise UserError(f"That experiment cannot be opened. {error}") from None
