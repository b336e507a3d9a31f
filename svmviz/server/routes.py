"""The routes and start-up that the app adds to Streamlit's server."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.routing import Route, WebSocketRoute

from svmviz.server import pool
from svmviz.server.assets import FOLDER, asset, compressed
from svmviz.server.socket import serve

# Streamlit does not put its base path before these, so they accept any.
_BASE = f"/{{base:path}}{FOLDER}/{{fingerprint}}"
ROUTES = [WebSocketRoute(f"{_BASE}/socket", serve), Route(f"{_BASE}/{{name}}", asset)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    pool.use_one_thread()
    gc.freeze()  # or every full collection walks all the imported modules, and drops frames
    asyncio.get_running_loop().run_in_executor(None, compressed, "plotly.js")
    yield
    pool.background.shut_down()
    pool.errands.shut_down()
