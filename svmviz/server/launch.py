"""Starting the app from the `svmviz` command."""

import socket
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path
from threading import Thread
from typing import Any

import streamlit as st

from svmviz.server.main import main
from svmviz.server.routes import ROUTES, lifespan

EVERY_INTERFACE = ("0.0.0.0", "::")


def launch(host: str, port: int | None, base_path: str = "", open_browser: bool = True) -> None:
    """With no `port`, the first free one from Streamlit's usual 8501."""
    config = dict(_flattened(tomllib.loads(Path(__file__).with_name("config.toml").read_text())))
    config |= {"server.address": host, "server.baseUrlPath": base_path.strip("/")}
    # Streamlit's own welcome would ask a web service for this machine's public address.
    config["logger.hideWelcomeMessage"] = True
    if port is not None:
        config["server.port"] = port

    @asynccontextmanager
    async def announced(app: object) -> AsyncIterator[None]:
        async with lifespan(app):
            _announce(host, open_browser)
            yield

    st.App(main, routes=ROUTES, lifespan=announced).run(config=config)


def _announce(host: str, open_browser: bool) -> None:
    def address(name: str) -> str:
        shown = f"[{name}]" if ":" in name else name
        path = st.get_option("server.baseUrlPath")
        return f"http://{shown}:{st.get_option('server.port')}/{path}{'/' if path else ''}"

    own = address("localhost" if host in EVERY_INTERFACE else host)
    print(f"svmviz is running at {own} (Ctrl+C stops it)", flush=True)
    if host in EVERY_INTERFACE:
        print(f"Anyone on your network can open {address(socket.gethostname())}", flush=True)
    if open_browser:
        Thread(target=webbrowser.open, args=[own], daemon=True).start()


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
