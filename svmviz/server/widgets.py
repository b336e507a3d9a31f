"""Streamlit widgets that show the visit's values, and hold none of their own."""

from collections.abc import Callable
from dataclasses import replace
from html import escape
from typing import Any

import streamlit as st

from svmviz.app.blocks import Handler
from svmviz.app.state import State
from svmviz.app.visit import Visit


def bound(
    visit: Visit,
    widget: Callable[..., Any],
    label: str,
    value: Any,
    change: Handler,
    **options: Any,
) -> None:
    """A widget that shows `value` and hands a new one to `change`, which may refuse it."""
    key = options.pop("key", label)
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: act(visit, change, st.session_state[key]), **options)


def act(visit: Visit, change: Callable[..., State], *args: Any) -> None:
    """The event `change(state, *args)`, as something that the user did."""
    visit.apply(lambda state: change(replace(state, notice=""), *args))


def file_drop(
    label: str, megabytes: int, receive: Callable[[str, bytes], object], **options: Any
) -> None:
    """An uploader that hands its file over once and empties itself."""
    turn = st.session_state.setdefault(f"{label} turn", 0)
    key = f"{label} {turn}"

    def take() -> None:
        if file := st.session_state[key]:
            st.session_state[f"{label} turn"] += 1
            receive(file.name, file.getvalue())

    st.file_uploader(label, key=key, on_change=take, max_upload_size=megabytes, **options)


def say(words: str, look: str = "note") -> None:
    """Text that may hold the user's words, which `st.write` would read as Markdown."""
    st.html(f'<p class="said {look}">{escape(words)}</p>')
