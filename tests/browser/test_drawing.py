import numpy as np
import pytest

from svmviz.experiment.prepare import prepare
from tests.browser.harness import PHONE


def click(app, x, y):
    app.mouse.click(*app.on_screen(x, y))
    return app.settle()


def test_from_a_blank_canvas_to_a_separator_that_follows_a_dragged_point(visitor):
    app = visitor().open("?kernel=linear&trainer=exact&C=100").press("Add").press("Clear")
    assert "The canvas is empty" in app.words
    assert "Add a second class" in click(app, -1, 0).words
    app.get_by_label("Class", exact=True).select_option("1")
    click(app.settle(), 1, 0)
    assert np.concatenate(app.drawn("Separator"))[:, 0].mean() == pytest.approx(0, abs=0.03)

    app.press("Move")
    app.mouse.move(*app.on_screen(1, 0))
    app.mouse.down()
    app.mouse.move(*app.on_screen(2, 0), steps=5)
    app.settle()
    assert np.concatenate(app.drawn("Separator"))[:, 0].mean() == pytest.approx(0.5, abs=0.03)
    app.mouse.up()

    moved = app.experiment
    assert app.press("Undo").experiment.data.edits.added[1][0] == pytest.approx(1, abs=0.02)
    assert app.press("Redo").experiment == moved
    assert len(click(app.press("Erase"), -1, 0).experiment.data.edits.added) == 1
    app.keyboard.press("Control+z")
    picture = app.settle().drawn("Separator")
    app.reload()
    assert app.settle().experiment == moved
    assert app.drawn("Separator")[0] == pytest.approx(picture[0], abs=0.02)


def test_drawing_while_zoomed_lands_under_the_pointer_and_undo_returns_the_data(app):
    app.drag(app.on_screen(0, 0.6), app.on_screen(0.8, 0.1))
    zoomed = app.view()
    app.press("Add").get_by_label("Class", exact=True).select_option(label="C (new)")
    click(app.settle(), 0.4, 0.3)
    assert app.experiment.data.edits.added[0] == pytest.approx((0.4, 0.3, 2), abs=0.005)
    assert app.view() == pytest.approx(zoomed, abs=0.05)  # the legend has grown a row
    app.press("Clear").press("Undo")
    assert app.get_by_role("combobox", name="Data").input_value() == "moons"
    assert len(app.experiment.data.edits) == 1


def test_a_point_is_dragged_by_touch(visitor):
    app = visitor(viewport=PHONE, has_touch=True, is_mobile=True).open("?size=10&test_size=0")
    first = prepare(app.experiment.data).X[0]
    app.press("Move").touch_drag(app.on_screen(*first), app.on_screen(0.5, 0.25))
    assert app.experiment.data.edits.moved[0] == pytest.approx((0, 0.5, 0.25), abs=0.04)


def test_ctrl_z_takes_back_the_point_wherever_the_focus_is(visitor):
    app = visitor().open("?source=blank")
    pen = app.get_by_label("Class", exact=True)
    for leave_the_focus in (pen.focus, lambda: app.type("C", 5)):
        leave_the_focus()
        assert len(click(app, 1, 0).experiment.data.edits) == 1
        app.keyboard.press("Control+z")
        assert not app.settle().experiment.data.edits
    assert (app.box("C").input_value(), app.experiment.settings.C) == ("5", 5)


def test_data_options_closes_when_the_keyboard_leaves_it_and_on_escape(app):
    opener = app.get_by_role("button", name="Data options")
    app.menu("Data options").get_by_label("Seed", exact=True).focus()
    app.keyboard.press("Tab")
    app.settle()
    assert opener.get_attribute("aria-expanded") == "false"
    app.menu("Data options").evaluate("document.activeElement.blur()")
    app.keyboard.press("Escape")
    app.settle()
    assert opener.get_attribute("aria-expanded") == "false"


def test_every_tool_fits_a_narrow_phone(visitor):
    app = visitor(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    click(app.open("?source=blank"), 1, 0)
    assert app.locator(".tools").evaluate("(el) => el.scrollWidth - el.clientWidth") == 0
