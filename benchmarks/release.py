"""The first release, served from this repository's history, as the peer of today's server."""

import os
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from tests.browser import harness

COMMIT = "cfed1d3"
NAME = "the first release"


@contextmanager
def server() -> Iterator[subprocess.Popen]:
    """As `harness.server`. It reads links of format 1, and each request must say `dark`."""
    archive = subprocess.check_output(["git", "archive", "--format=zip", COMMIT], cwd=harness.ROOT)
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(BytesIO(archive)).extractall(folder)
        port = harness.free_port()
        command = harness.streamlit_command(port, Path(folder, "streamlit_app.py"))
        environment = os.environ | {"PYTHONPATH": folder}
        with harness.server(command, port, cwd=folder, env=environment) as process:
            process.folder = Path(folder)
            yield process
