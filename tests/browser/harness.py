"""A server on loopback and a real browser, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return os.environ.get("SVMVIZ_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def streamlit_command(port, script=ROOT / "streamlit_app.py"):
    return [sys.executable, "-m", "streamlit", "run", str(script), "--server.port", str(port)]


@contextmanager
def server(command=None, port=None, path="", **options):
    """Yields the process, with its address as `.url`, once it answers."""
    port = port or free_port()
    options = {"cwd": ROOT, "stdout": subprocess.DEVNULL} | options
    process = subprocess.Popen(command or streamlit_command(port), **options)
    process.url = f"http://127.0.0.1:{port}/{path}"
    try:
        wait_until_up(process)
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()


def wait_until_up(process, seconds=60):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + seconds
    while True:
        try:
            return direct.open(f"{process.url}_stcore/health", timeout=seconds).close()
        except OSError:
            if time.monotonic() > deadline or process.poll() is not None:
                raise
            time.sleep(0.02)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser
        browser.close()


def settle(page, timeout=90_000):
    """Wait until every input has been answered, long work included, and drawn."""
    page.wait_for_function(
        """() => new Promise((resolve) => {
          const idle = () => document.querySelector('.live[data-state=idle] .page')
            && document.querySelector('[data-test-script-state=notRunning]');
          let calm = 0;
          const watch = setInterval(() => {
            calm = idle() ? calm + 1 : 0;
            if (calm > 7) resolve(clearInterval(watch) ?? true);
          }, 25);
        })""",
        timeout=timeout,
    )
