"""A real JupyterLab on loopback, and a notebook in it as a user handles it."""

import json
import os
import re
import secrets
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.browser import harness
from tests.browser.driver import App

SETTINGS = {
    "lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings": {
        "fetchNews": "false",
        "checkForUpdates": False,
    },
    "labconfig/page_config.json": {"buildCheck": False},
}


@contextmanager
def jupyterlab(folder, environment):
    """Yields the address of a file in `folder`, as a function of its name."""
    for name, values in SETTINGS.items():
        path = Path(environment["JUPYTER_CONFIG_DIR"], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    port, token = harness.free_port(), secrets.token_hex()
    flags = ["--ip=127.0.0.1", f"--port={port}", "--port-retries=0", "--no-browser", "--allow-root"]
    flags += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    flags += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    flags += ["--ServerApp.jpserver_extensions=jupyter_lsp=False", "--ServerApp.log_level=ERROR"]
    command = [sys.executable, "-m", "jupyterlab", *flags]
    variables = os.environ | environment | {"JUPYTER_TOKEN": token}
    with harness.server(command, port, "api?probe=", cwd=folder, env=variables):
        yield lambda name: f"http://127.0.0.1:{port}/lab/tree/{name}?token={token}"


class Notebook(App):
    def open(self):
        self.page.goto(self.base)
        self.page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
        kernel = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.status === 'idle'", timeout=60_000)
        self.page.evaluate(f"{kernel}.requestExecute({{ code: '', silent: true }}).done")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        return self

    def command(self, name, **arguments):
        self.page.evaluate(
            "([name, a]) => { jupyterapp.commands.execute(name, a) }", [name, arguments]
        )

    def run(self, code):
        """In the last cell, which is empty. Returns that cell once it has finished."""
        cells = self.page.locator(".jp-Notebook .jp-CodeCell")
        cell = cells.nth(cells.count() - 1)
        cell.locator(".cm-content").click()
        self.page.keyboard.insert_text(code)
        self.page.keyboard.press("Shift+Enter")
        cell.locator(".jp-InputPrompt", has_text=re.compile(r"\d")).wait_for()
        errors = cell.locator("[data-mime-type$=error], [data-mime-type$=stderr]")
        assert errors.all_inner_texts() == []
        return cell

    def value(self, code):
        cell = self.run(f"import json; print(json.dumps({code}))")
        return json.loads(cell.locator(".jp-OutputArea-output").inner_text())

    def lab(self, code):
        return Widget(self.page, self.run(code).locator(".svmviz")).settle()


class Widget:
    def __init__(self, page, element):
        self.page, self.element = page, element

    def settle(self):
        self.element.locator(".live[data-state=idle] .main-svg").first.wait_for(timeout=60_000)
        self.element.evaluate(
            """(el) => new Promise((resolve) => {
              let calm = 0;
              const watch = setInterval(() => {
                calm = el.querySelector(".live[data-state=idle]") ? calm + 1 : 0;
                if (calm > 7) resolve(clearInterval(watch));
              }, 25);
            })"""
        )
        return self

    def slider(self, label):
        return self.element.get_by_role("slider", name=label, exact=True)

    def number(self, label):
        return float(self.element.get_by_label(f"{label} value").input_value().replace(",", ""))

    def stat(self, label):
        return self.element.locator(".stat", has_text=label).locator("strong").first.inner_text()

    def press(self, label):
        self.element.get_by_role("button", name=label, exact=True).click()
        return self.settle()

    def on_plot(self, script):
        return self.element.locator(".plot[data-look=main] > div").evaluate(script)

    @property
    def separator(self):
        return self.on_plot(
            "(el) => el.layout.shapes.find(({ name }) => name === 'Separator').path"
        )

    @property
    def view(self):
        return self.on_plot("(el) => [...el.layout.xaxis.range, ...el.layout.yaxis.range]")

    def place(self, element, across, down=0.5):
        element.scroll_into_view_if_needed()
        box = element.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def in_plot(self, across, down):
        return self.place(self.element.locator(".plot[data-look=main] .nsewdrag"), across, down)
