"""What Streamlit runs for each visitor: navigation, the toolbar and the live view."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from svmviz.app.pages import PAGES, arrive
from svmviz.server.assets import component
from svmviz.server.predict_menu import predict_menu
from svmviz.server.share_menu import share_menu
from svmviz.server.upload_menu import upload_menu
from svmviz.server.visits import HostedVisit, visit_of

HERE = Path(__file__).parent
ABOUT = "**svmviz** shows how a support vector machine works."
MENUS = (
    ("Your data", ":material/upload:", upload_menu),
    ("Predict", ":material/label:", predict_menu),
    ("Share", ":material/share:", share_menu),
)


def main() -> None:
    icon = (HERE / "icon.svg").read_text("utf-8")
    # Without an item of our own, Streamlit hides its menu, and the choice of theme with it.
    st.set_page_config("svmviz", icon, layout="wide", menu_items={"About": ABOUT})
    st.logo((HERE / "logo.svg").read_text("utf-8"), size="large")
    context = get_script_run_ctx()
    assert context
    visit = visit_of(context.session_id, partial(arrive, urlencode(st.query_params.to_dict())))
    pages = [
        st.Page(partial(_show, visit, name), title=page.title, url_path=name, default=not place)
        for place, (name, page) in enumerate(PAGES.items())
    ]
    st.navigation(pages, position="top").run()


def _show(visit: HostedVisit, page: str) -> None:
    if visit.state.embedding:  # at once, rather than when the scripts have loaded
        st.html('<style>[data-testid="stHeader"] { display: none; }</style>')
    elif PAGES[page].shares_data:
        _toolbar(visit)
    # New data is how the component hears of a run, which may have rewritten the address.
    st.session_state.runs = st.session_state.get("runs", 0) + 1
    data = {"token": visit.token, "page": page, "run": st.session_state.runs}
    component("liveView")(key=f"live_{page}", data=data, on_rerun_change=lambda: None)


def _toolbar(visit: HostedVisit) -> None:
    """Streamlit's own menus, at the end of the live view's top row. Only an open one is built."""
    with st.container(horizontal=True, horizontal_alignment="right", gap="xsmall", key="toolbar"):
        for label, icon, menu in MENUS:
            popover = st.popover(label, icon=icon, key=f"{label} menu", on_change="rerun")
            if popover.open:
                with popover:
                    menu(visit)
            elif menu is upload_menu and visit.state.refusal:  # next time, it shows the file in use
                visit.apply(lambda state: replace(state, refusal=None))
