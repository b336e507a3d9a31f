"""Streamlit's own menus, at the end of the live view's top row."""

from dataclasses import replace

import streamlit as st

from svmviz.app.visit import Visit
from svmviz.server.share_menu import share_menu
from svmviz.server.upload_menu import upload_menu


def toolbar(visit: Visit) -> None:
    with st.container(horizontal=True, horizontal_alignment="right", gap="xsmall", key="toolbar"):
        # Each menu is built only while it is open.
        for label, icon, menu in (
            ("Your data", ":material/upload:", upload_menu),
            ("Share", ":material/share:", share_menu),
        ):
            popover = st.popover(label, icon=icon, key=f"{label} menu", on_change="rerun")
            if popover.open:
                with popover:
                    menu(visit)
            elif menu is upload_menu and visit.state.refusal:  # next time, it shows the file in use
                visit.apply(lambda state: replace(state, refusal=None))
