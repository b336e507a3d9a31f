"""What Streamlit runs for each visitor: navigation, the toolbar and the live view."""

import secrets
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from svmviz.app.pages import PAGES, arrive
from svmviz.app.visit import Visit
from svmviz.server.component import live_view
from svmviz.server.socket import visits
from svmviz.server.toolbar import toolbar

HERE = Path(__file__).parent
ABOUT = "**svmviz** shows how a support vector machine works."


def main() -> None:
    icon = (HERE / "icon.svg").read_text("utf-8")
    # Without an item of our own, Streamlit hides its menu, and the choice of theme with it.
    st.set_page_config("svmviz", icon, layout="wide", menu_items={"About": ABOUT})
    st.logo((HERE / "logo.svg").read_text("utf-8"), size="large")
    if "visit" not in st.session_state:
        st.session_state.visit = _arrive()
    pages = [
        st.Page(partial(_show, name), title=page.title, url_path=name, default=not place)
        for place, (name, page) in enumerate(PAGES.items())
    ]
    st.navigation(pages, position="top").run()


def _arrive() -> Visit:
    st.session_state.token = secrets.token_urlsafe(18)
    visit = visits[st.session_state.token] = Visit()
    visit.apply(partial(arrive, urlencode(st.query_params.to_dict())))
    return visit


def _show(name: str) -> None:
    if PAGES[name].shares_data:
        toolbar(st.session_state.visit)
    live_view(st.session_state.token, name)
