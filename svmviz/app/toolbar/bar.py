"""The row of widgets that every page shares."""

from functools import partial

import streamlit as st

from svmviz.app.toolbar.data_options import choose_source, data_options
from svmviz.app.toolbar.share import share_menu
from svmviz.app.toolbar.upload import upload_menu
from svmviz.app.toolbar.widgets import attempt, bound
from svmviz.app.visit import Visit
from svmviz.experiment.value import SOURCES, TUTORIAL, Experiment


def toolbar(visit: Visit) -> None:
    data = visit.experiment.data
    with st.container(horizontal=True, vertical_alignment="center", key="toolbar"):
        bound(
            visit,
            st.selectbox,
            "Data",
            data.source,
            partial(choose_source, visit),
            options=[source for source in SOURCES if source != "file" or data.file],
            format_func=SOURCES.get,
            label_visibility="collapsed",
            filter_mode=None,
            width=220,
        )
        # Each menu is built only while it is open.
        for label, icon, menu in (
            ("Data options", ":material/tune:", data_options),
            ("Your data", ":material/upload:", upload_menu),
            ("Share", ":material/share:", share_menu),
        ):
            popover = st.popover(label, icon=icon, key=f"{label} menu", on_change="rerun")
            if popover.open:
                with popover:
                    menu(visit)
            elif menu is upload_menu:
                visit.state.pop("refused", None)  # next time, it shows the file in use
        st.space("stretch")
        for label, action, help in (
            (
                "Tutorial settings",
                _load_tutorial,
                "The well-known TensorFlow tutorial's: high bias.",
            ),
            ("Reset", _reset, "Put the model's settings back to their defaults."),
        ):
            st.button(
                label, type="tertiary", help=help, on_click=attempt, args=(visit, action, visit)
            )


def _load_tutorial(visit: Visit) -> None:
    data = visit.experiment.data
    visit.open_undoably(TUTORIAL.changed("data", file=data.file, test_file=data.test_file))


def _reset(visit: Visit) -> None:
    idea = visit.experiment.view.idea  # a place in the app, more than a setting
    visit.open(Experiment(data=visit.experiment.data).changed("view", idea=idea))
