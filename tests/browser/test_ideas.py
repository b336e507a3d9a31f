import numpy as np
import pytest

LINE = "ideas?idea=line&source=overlap&size=40"


@pytest.mark.parametrize("touch", [False, True])
def test_a_line_is_moved_and_turned_by_mouse_or_finger(visitor, touch):
    app = visitor(has_touch=touch).open(LINE)
    drag, before = app.touch_drag if touch else app.drag, app.stat("Your J")
    drag(app.on_screen(*app.marked("Middle", "own")[0], "own"), app.on_screen(0.3, -0.4, "own"))
    assert app.marked("Middle", "own")[0] == pytest.approx([0.3, -0.4], abs=0.05)
    drag(app.on_screen(*app.marked("Knobs", "own")[0], "own"), app.on_screen(-0.7, 0.6, "own"))
    across, up = np.diff(app.marked("Knobs", "own"), axis=0)[0]
    assert up / across == pytest.approx(-1, abs=0.1)
    assert app.stat("Your J") != before


def test_a_surface_follows_a_drag_and_is_whole_again_after_it(visitor):
    app = visitor().open("ideas?idea=sum&size=60&sigma=0.5")
    plot = app.locator("#plot-sum")
    drawn = """(el) => {
      const { glplot } = el._fullLayout.scene._scene;
      const heights = glplot.objects[0].positions.map(([, , z]) => z / glplot.bounds[1][2]);
      const finish = [glplot.pixelRatio, ...glplot.objects.map((object) => object.lineWidth)];
      return [heights.length, Math.max(...heights.map(Math.abs)), finish];
    }"""
    nodes, _, finish = plot.evaluate(drawn)
    plot.evaluate(f"(el) => setInterval(() => (window.seen ??= []).push(({drawn})(el)), 10)")
    app.drag(app.along("C", 0.35), app.along("C", 0.9), steps=20).wait_for_timeout(300)
    assert len({height for count, height, _ in app.evaluate("seen") if count < nodes}) > 1
    nodes_after, height, finish_after = plot.evaluate(drawn)
    assert (nodes_after, finish_after) == (nodes, finish)
    assert 0.5 < height <= 1


def test_a_line_is_turned_by_keyboard(visitor):
    app = visitor().open(LINE)
    before = app.marked("Knobs", "own")
    app.slider("Turn").press("PageUp")
    assert np.abs(app.settle().marked("Knobs", "own") - before).max() > 0.1


def test_the_topic_with_the_most_ideas_fits_a_small_screen(visitor):
    app = visitor(viewport={"width": 1024, "height": 768}).open(LINE)
    column = app.locator(".plot-column").bounding_box()
    assert column["y"] + column["height"] <= 768
