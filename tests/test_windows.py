"""A smoke test on Windows' Python, under Wine. `.ci/windows` installs it."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.browser import harness
from tests.server.test_renderers import LARGE
from tests.server.visitors import start, visitor

HOME = Path(os.environ.get("SVMVIZ_WINDOWS") or harness.ROOT / ".venv/windows")
PYTHON = ["wine", str(HOME / "python/python.exe")]
WINE = {
    "WINEPREFIX": str(HOME / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=",
}
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)  # Wine fails on a file
OPTIONS = {"cwd": harness.ROOT, "env": os.environ | WINE, **PIPES}

pytestmark = pytest.mark.skipif(
    not (shutil.which("wine") and (HOME / "requirements.txt").exists()),
    reason="Wine or Windows' Python is not installed; .ci/windows installs them",
)


def output_of(command):
    finished = subprocess.run(command, timeout=300, **OPTIONS)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def test_the_command_line_gives_the_same_model():
    arguments = ["-m", "svmviz", "train", "penguins", "--json"]
    there, here = (
        json.loads(output_of([*python, *arguments])) for python in (PYTHON, [sys.executable])
    )
    assert there["objective"] == pytest.approx(here["objective"], rel=1e-6)
    assert there["confusion"] == here["confusion"]


def test_sockets_send_at_once_and_addresses_are_found():
    code = """if True:
        import socket, sys
        from svmviz.server import machine
        assert sys.platform == "win32"
        machine.allow_many_visitors()
        assert "127.0.0.1" not in machine.network_addresses()
        listening = socket.create_server(("127.0.0.1", 0))
        machine.send_at_once_from(listening.getsockname()[1])
        with socket.create_connection(listening.getsockname()):
            print(listening.accept()[0].getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
    """
    assert int(output_of([*PYTHON, "-c", code]))


def test_run_py_serves_the_lab_the_map_and_an_upload_and_ends_quietly_at_ctrl_c():
    async def use():
        async with visitor(server.url, 0, "size=40", "map") as guest:
            await guest.settle()
            assert "Click a cell" in guest.words
        async with visitor(server.url, 0, "size=40") as guest:
            await guest.ask(("settings-C", "7"))
            await guest.upload(LARGE)
            assert guest.blocks["data-source"]["value"] == "file"
            assert "Support vectors" in guest.words

    code = """if True:
        import run, sys
        run.install, run.PYTHON = lambda extras: None, sys.executable
        sys.exit(run.main(sys.argv[1:]))
    """
    port = harness.free_port()
    command = [*PYTHON, "-c", code, "--no-browser", "--port", str(port)]
    with harness.server(command, port, process_group=0, **OPTIONS) as server:
        try:
            start(use()).result()
        finally:
            os.killpg(server.pid, signal.SIGINT)  # a console tells all of its processes
        _, errors = server.communicate(timeout=60)
    assert server.returncode == 0
    assert b"Traceback" not in errors
