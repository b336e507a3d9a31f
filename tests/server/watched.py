"""The real server, with a short memory, no way out of the machine, and a window into it."""

import json
import subprocess
import tempfile
from contextlib import contextmanager

from tests.browser import harness
from tests.server import window

LAUNCHERS = {"svmviz": harness.svmviz_command, "streamlit": harness.streamlit_command}
SECRET = window.SECRET


@contextmanager
def server(launcher, *flags, path=""):
    """As `harness.server`, with `.ask(question)`."""
    port = harness.free_port()
    python, _, *arguments = LAUNCHERS[launcher](port)
    command = [python, "-m", window.__name__, *arguments, *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with tempfile.TemporaryFile("w+") as errors:
        with harness.server(command, port, path, stderr=errors, **pipes) as process:

            def ask(question):
                print(question, file=process.stdin, flush=True)
                return json.loads(next(line for line in process.stdout if line.startswith("[")))

            process.ask, process.port = ask, port
            yield process
        process.communicate()
        errors.seek(0)
        assert "Traceback" not in (log := errors.read()), log
