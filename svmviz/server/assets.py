"""The live view's scripts and styles, with plotly.js from the installed package."""

import gzip
import zlib
from functools import cache
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import Response

FOLDER = "_live"
MEDIA_TYPES = {"js": "text/javascript", "css": "text/css"}


@cache
def _contents() -> dict[str, bytes]:
    own = files("svmviz.app").joinpath("static").iterdir()
    plotly = files("plotly").joinpath("package_data", "plotly.min.js")
    return {file.name: file.read_bytes() for file in own} | {"plotly.js": plotly.read_bytes()}


@cache
def fingerprint() -> str:
    """Part of each address, so that browsers may keep the files for ever."""
    return f"{zlib.crc32(b''.join(content for _, content in sorted(_contents().items()))):x}"


@cache
def compressed(name: str) -> bytes:
    """Once, rather than once a visitor on the event loop, as Streamlit's middleware would."""
    return gzip.compress(_contents()[name], compresslevel=3)


def asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _contents():
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "gzip"}
    return Response(compressed(name), headers=headers, media_type=MEDIA_TYPES[name.split(".")[-1]])
