"""The example in a real kernel, and the widget in a real JupyterLab."""

import json

import pytest

from svmviz.experiment.formatting import percent
from svmviz.figures.palette import DARK, LIGHT
from tests.browser.harness import ROOT
from tests.notebook.jupyter import Notebook, jupyterlab

EXAMPLE = ROOT / "examples/tour.ipynb"
WIDGET, PLOTLY = "application/vnd.jupyter.widget-view+json", "application/vnd.plotly.v1+json"


def test_the_example_is_stored_without_outputs():
    cells = json.loads(EXAMPLE.read_text("utf-8"))["cells"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


def test_the_example_runs_and_shows_its_pictures(needs, jupyter_environment, monkeypatch, tmp_path):
    needs("anywidget", "nbclient", "ipykernel")
    import nbclient
    import nbformat

    for variable in jupyter_environment.items():
        monkeypatch.setenv(*variable)
    notebook = nbclient.execute(nbformat.read(EXAMPLE, 4), cwd=str(tmp_path), timeout=120)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    kinds = [kind for output in outputs for kind in output.get("data", ())]
    assert [kinds.count(kind) for kind in (WIDGET, PLOTLY, "image/svg+xml")] == [2, 4, 2]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert len(json.dumps(notebook.metadata)) < 50_000  # the widgets' state, which holds no plotly


@pytest.fixture(scope="module")
def opened(needs, browser, jupyter_environment, tmp_path_factory):
    needs("anywidget", "jupyterlab")
    folder = tmp_path_factory.mktemp("notebooks")
    empty = json.loads(EXAMPLE.read_text("utf-8")) | {"cells": []}
    (folder / "test.ipynb").write_text(json.dumps(empty))
    with jupyterlab(folder, jupyter_environment) as address:
        context = browser.new_context(viewport={"width": 1366, "height": 1000})
        notebook = Notebook(context.new_page(), address("test.ipynb")).open()
        notebook.run(
            "import numpy as np, svmviz\n"
            "rng = np.random.default_rng(0)\n"
            "X = rng.normal(size=(120, 2))\n"
            "y = np.where(np.hypot(*X.T) + rng.normal(0, 0.3, 120) > 1.1, 'out', 'in')\n"
            "X = X * [1, 500] + [0, 4000]"
        )
        notebook.problems.clear()  # JupyterLab asks for optional files of its own as it starts
        notebook.own = notebook.lab("w = svmviz.lab(X, y, C=10, test_size=0); w")
        yield notebook
        context.close()


@pytest.fixture
def notebook(opened):
    """A test fails on a console error, or on a request to another host."""
    yield opened
    problems, opened.problems = opened.problems, []
    assert problems == []


def test_the_plot_follows_a_drag_and_the_next_cell_gets_its_model(notebook):
    widget, mouse = notebook.own, notebook.mouse
    address, separators = notebook.url, set()
    mouse.move(*widget.place(widget.slider("C"), 0.5))
    mouse.down()
    for share in (0.4, 0.3, 0.75):
        mouse.move(*widget.place(widget.slider("C"), share), steps=3)
        separators.add(widget.settle().separator)
    mouse.up()
    assert len(separators) == 3
    C, support, accuracy = notebook.value("[w.model.C, len(w.model.support_), w.model.score(X, y)]")
    assert C == widget.number("C") > 100
    assert widget.stat("Support vectors") == str(support)
    assert widget.stat("Train accuracy") == percent(accuracy)
    assert notebook.url == address


def test_two_widgets_keep_their_own_ids_zoom_and_undo(notebook):
    first, second = notebook.own, notebook.lab("other = svmviz.lab('moons'); other")
    ids = notebook.evaluate("[...document.querySelectorAll('.svmviz [id]')].map(({ id }) => id)")
    assert len(ids) == len(set(ids))

    views = first.view, second.view
    notebook.mouse.move(*second.in_plot(0.3, 0.3))
    notebook.mouse.down()
    notebook.mouse.move(*second.in_plot(0.7, 0.7), steps=3)
    notebook.mouse.up()
    assert second.settle().view != views[1]
    assert first.view == views[0]

    for widget in (first, second):
        notebook.mouse.click(*widget.press("Add").in_plot(0.5, 0.5))
        widget.settle()
    notebook.keyboard.press("Control+z")
    second.settle()
    assert notebook.value("[len(w.train[1]), len(other.train[1])]") == [121, 210]
    notebook.keyboard.press("Control+z")  # in a cell's editor
    assert first.settle().element.get_by_role("button", name="Undo").is_enabled()
    first.press("Undo")


def test_a_control_keeps_its_own_keys_and_leaves_the_rest_to_the_notebook(notebook):
    widget, cells = notebook.own, notebook.locator(".jp-Notebook .jp-Cell")
    count = cells.count()
    widget.slider("C").click()
    before = widget.settle().number("C")
    notebook.keyboard.press("ArrowUp")
    assert widget.settle().number("C") > before
    widget.element.get_by_role("combobox", name="Kernel").focus()
    notebook.keyboard.type("ddx")  # which would delete and cut cells
    assert cells.count() == count
    widget.slider("C").focus()
    notebook.keyboard.press("b")
    cells.nth(count).wait_for()


def test_the_theme_and_the_cells_width_are_followed(notebook):
    widget, paper = notebook.own, "(el) => el.layout.paper_bgcolor"
    assert widget.on_plot(paper) == LIGHT.paper
    notebook.command("apputils:change-theme", theme="JupyterLab Dark")
    notebook.locator(".svmviz[data-theme=dark]").first.wait_for()
    assert widget.settle().on_plot(paper) == DARK.paper
    for width in (900, 1920, 1250, 1366):
        notebook.set_viewport_size({"width": width, "height": 1000})
        widget.element.scroll_into_view_if_needed()
        box = widget.settle().element.bounding_box()
        assert box["x"] + box["width"] <= width
        assert widget.element.evaluate("(el) => el.scrollWidth <= el.clientWidth")
        assert widget.on_plot("(el) => el.layout.width === el.clientWidth && el.clientWidth > 380")
        sliders = widget.element.locator(".page-columns > .controls")
        assert width == 900 or sliders.evaluate("(el) => el.scrollHeight <= el.clientHeight")
    assert box["height"] < 850


def test_set_moves_the_sliders_on_screen(notebook):
    notebook.run("w.set(C=3)")
    assert notebook.own.settle().number("C") == 3


def test_long_work_finishes_while_the_kernel_is_idle(notebook):
    large = notebook.lab("large = svmviz.lab('moons', size=5000); large")
    assert "Provisional" not in large.element.inner_text()
    assert large.stat("Support vectors") == f"{notebook.value('len(large.model.support_)'):,}"


def test_the_cell_after_a_busy_one_gets_the_model_at_which_a_drag_ended(notebook):
    widget, mouse = notebook.own, notebook.mouse
    # As a kernel without subshells does: the widget's messages wait in line with the cells.
    notebook.run("held = []; w._hear = held.append")
    mouse.move(*widget.place(widget.slider("C"), 0.2))
    mouse.down()
    mouse.move(*widget.place(widget.slider("C"), 0.9), steps=20)
    mouse.up()
    C = notebook.value("[delattr(w, '_hear'), [*map(w._hear, held)], w.model.C][-1]")
    assert C == widget.settle().number("C") > 100
