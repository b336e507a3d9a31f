"""Streamlit widgets that show the visit's values, and hold none of their own."""

from collections.abc import Callable
from dataclasses import replace
from html import escape
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from svmviz.app.state import State
from svmviz.app.visit import Visit

# Streamlit says why it refused a file only to screen readers, and shows just a red chip.
SHOW_REFUSAL = """<style>
[data-testid="stFileChip"] { flex-wrap: wrap; }
[data-testid="stFileChip"] [role="alert"] {
  position: static; width: 100%; height: auto; margin: 0; clip: auto; clip-path: none;
  white-space: normal; font-size: 0.9rem;
}
[data-testid="stFileChip"] [role="alert"]::after { content: " Keep fewer rows or columns."; }
</style>"""


def act(visit: Visit, change: Callable[..., State], *args: Any) -> None:
    """The event `change(state, *args)`, as something that the user did."""
    visit.apply(lambda state: change(replace(state, notice=""), *args))


def file_drop(
    label: str, megabytes: int, receive: Callable[[str, bytes], object], **options: Any
) -> None:
    """An uploader that hands its file over once and empties itself, keeping no copy."""
    turn = st.session_state.setdefault(f"{label} turn", 0)
    key = f"{label} {turn}"

    def take() -> None:
        # A rerun that was already under way reports the file again, as one that has been deleted.
        if isinstance(file := st.session_state[key], UploadedFile):
            st.session_state[f"{label} turn"] += 1
            context = get_script_run_ctx()
            assert context
            files: Any = context.uploaded_file_mgr
            files.remove_file(context.session_id, file.file_id)
            receive(file.name, file.getvalue())

    st.html(SHOW_REFUSAL)
    st.file_uploader(label, key=key, on_change=take, max_upload_size=megabytes, **options)


def say(words: str, look: str = "note") -> None:
    """Text that may hold the user's words, which `st.write` would read as Markdown."""
    st.html(f'<p class="said {look}">{escape(words)}</p>')
