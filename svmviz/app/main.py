"""What Streamlit runs for each visitor: navigation, the toolbar and the live view."""

from functools import partial
from pathlib import Path

import streamlit as st

from svmviz.app.live.component import live_view
from svmviz.app.pages.table import PAGES
from svmviz.app.toolbar.bar import toolbar
from svmviz.app.visit import Visit
from svmviz.errors import UserError
from svmviz.experiment.link import from_fields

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
    visit = Visit()
    visit.state["arrival"] = fields = st.query_params.to_dict()
    try:
        visit.open(from_fields(fields))
    except UserError as error:
        visit.notice = f"This link cannot be opened, so these are the defaults. {error}"
    return visit


def _show(name: str) -> None:
    visit: Visit = st.session_state.visit
    visit.page = name
    if PAGES[name].shares_data:
        toolbar(visit)
    live_view(visit, name)
