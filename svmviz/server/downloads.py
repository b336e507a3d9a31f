"""Download buttons, whose files are made at the click, from what is then on screen.

They are fetched from a route of ours. Streamlit's own wait in a store that anybody's rerun sweeps,
so in a busy room they were often gone before their browser asked for them.
"""

import asyncio
import logging
import mimetypes
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response

from svmviz.app.exports import LABS_MODEL, labs_model, model_named
from svmviz.app.visit import OnScreen, Visit
from svmviz.errors import UserError
from svmviz.experiment.result import Result, run
from svmviz.server.pool import file_work
from svmviz.server.visits import Download, HostedVisit, visit_with

PATIENCE, POLL = 70.0, 0.02  # seconds, in waiting for a page to finish its work

log = logging.getLogger(__name__)
_waiters = ThreadPoolExecutor(32, "downloads")


def download_button(
    visit: HostedVisit, label: str, key: str, make: Callable[[], Download], **options: Any
) -> None:
    """streamlit.js takes the click, and finds `key` among the button's classes."""
    visit.downloads[key] = make
    st.button(label, key=f"download-{key}", width="stretch", **options)


def finished_screen(visit: Visit) -> OnScreen:
    """What is on screen once it shows the present state, with nothing provisional."""
    deadline = time.monotonic() + PATIENCE
    while not ((shown := visit.on_screen).is_final and shown.state is visit.state):
        if time.monotonic() > deadline:
            raise UserError("The page is still being worked out. Try again when it has finished.")
        time.sleep(POLL)
    return shown


def finished_model(visit: Visit, name: str) -> Result:
    if name == LABS_MODEL:
        return file_work.run(run, *labs_model(visit.state))
    return model_named(finished_screen(visit), name)


async def serve_download(request: Request) -> Response:
    """The file, or no content when the live view has been told why not."""
    visit = visit_with(request.headers.get("x-svmviz-token"))
    make = visit.downloads.get(request.query_params.get("key", "")) if visit else None
    if not visit or not make:
        return Response(status_code=404)
    file = await asyncio.get_running_loop().run_in_executor(_waiters, _explained, visit, make)
    if file is None:
        return Response(status_code=204)
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{quote(file.name)}",
        "Content-Encoding": "identity",  # compressing would hold up the event loop
        "Cache-Control": "no-store",
    }
    return Response(file.content, headers=headers, media_type=mimetypes.guess_type(file.name)[0])


def _explained(visit: Visit, make: Callable[[], Download]) -> Download | None:
    file = None
    try:
        file = make()
        notice = file.warning
    except UserError as error:
        notice = f"Nothing was downloaded. {error}"
    except Exception:
        log.exception("Could not make a download")
        notice = "Nothing was downloaded, through a fault of svmviz. The server's log says why."
    if notice != visit.state.notice:
        visit.apply(lambda state: replace(state, notice=notice))
    return file
