"""The Streamlit component that hosts the live view."""

from functools import cache

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from svmviz.server.assets import FOLDER, fingerprint

# Inline source travels with every Streamlit run, so it only fetches the rest.
LOADER = """
const url = (name) => new URL(`%s/${name}`, document.baseURI).href;
const load = (tag, source) => new Promise((onload, onerror) =>
  document.head.append(Object.assign(document.createElement(tag), source, { onload, onerror })));
window.svmvizAssets ??= Promise.all([
  import(url("live.js")),
  load("script", { src: url("plotly.js") }),
  load("link", { rel: "stylesheet", href: url("live.css") }),
]);
export default (await window.svmvizAssets)[0].default;
"""


@cache
def _component() -> ComponentRenderer:
    source = LOADER % f"{FOLDER}/{fingerprint()}"
    # Plotly puts its styles in the document's head, out of reach of a shadow root.
    return st.components.v2.component("svmviz_live", js=source, isolate_styles=False)


def live_view(token: str, page: str) -> None:
    # New data makes the component ask for a new frame.
    st.session_state.runs = st.session_state.get("runs", 0) + 1
    data = {"token": token, "page": page, "run": st.session_state.runs}
    _component()(key=f"live_{page}", data=data, on_rerun_change=lambda: None)
