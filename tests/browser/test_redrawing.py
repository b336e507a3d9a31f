"""What is drawn past plotly, to keep up with a drag, is what plotly itself would show."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from svmviz.figures.palette import LIGHT


def test_shapes_that_are_moved_in_place_stand_where_plotly_puts_them(app):
    def lines():
        return np.concatenate([*app.drawn("Margins"), *app.drawn("Support vector")])

    plot, before = app.locator("#plot-lab"), lines()
    plot.evaluate("(el) => (window.first = el.querySelector('.shapelayer path'))")
    app.type("C", 1.2)
    moved = lines()
    assert app.evaluate("first.isConnected")
    assert not np.array_equal(moved, before)
    plot.evaluate("(el) => Plotly.redraw(el)")
    assert not app.evaluate("first.isConnected")
    np.testing.assert_allclose(moved, lines(), atol=1e-4)


def test_the_matrix_has_the_colours_of_the_values_under_the_mouse(visitor):
    app = visitor().open("ideas?idea=matrix")
    app.type("σ", 0.3)
    picture = Image.open(BytesIO(app.screenshot())).convert("RGB")
    for cell, value, colour in [((5, 5), 1, LIGHT.ramp[-1]), ((5, 54), 0, LIGHT.ramp[0])]:
        app.mouse.move(*(place := app.on_screen(*cell, "matrix")), steps=3)
        assert bytes(picture.getpixel(place)) == bytes.fromhex(colour[1:])
        app.settle()
        words = app.locator("#plot-matrix .hovertext").text_content()
        assert float(words.removeprefix("z: ")) == pytest.approx(value, abs=0.002)
