import numpy as np
import pytest

from svmviz.experiment.prepare import prepare
from svmviz.lessons.loader import catalogue
from tests.browser import harness

CAMERA = "(el) => el._fullLayout.scene._scene.getCamera().eye"  # as drawn, whatever the layout says
BADLY_FITTED = """(least) => [...document.querySelectorAll(
    ".story, .step-words, .plot-column, .stats, .table, .history .plot")]
  .filter((el) => el.scrollHeight > el.clientHeight + 2 || el.scrollWidth > el.clientWidth + 2
    || el.getBoundingClientRect().bottom > innerHeight
    || el.getBoundingClientRect().right > innerWidth
    || (el.matches(".plot") && el.clientHeight < least))
  .map((el) => el.className)"""

SMALLEST_SIDE = """() => Math.min(...[...document.querySelectorAll(".plot")]
  .filter((plot) => plot.offsetParent)
  .map((plot) => (plot.querySelector(".nsewdrag") ?? plot).getBoundingClientRect())
  .flatMap(({ width, height }) => [width, height]), innerHeight)"""
TYPE_SIZE = "(el) => parseFloat(getComputedStyle(el).fontSize)"
RETURN_TO = """(query) => {
  history.pushState(null, "", query);
  dispatchEvent(new PopStateEvent("popstate"));
}"""


def query(app):
    return app.evaluate("location.search")


def key(app, name):
    app.keyboard.press(name)
    return app.settle()


def test_a_lesson_survives_a_reload_and_leaves_the_lab_alone(app):
    own = app.type("σ", 2).experiment
    app.go_to("Lessons").press("C and the outlier").type("C", 100)
    assert app.stat("Training mistakes") == "0"
    app.reload()
    assert app.settle().box("C").input_value() == "100"
    assert "Follow it" in app.words
    with app.context.expect_page() as opened:
        app.get_by_role("link", name="Continue in the Lab").click()
    harness.settle(opened.value)
    assert opened.value.get_by_label("C value", exact=True).input_value() == "100"
    opened.value.close()
    assert app.go_to("Lab").experiment == own


def test_erasing_a_point_without_a_ring_leaves_the_street(visitor):
    app = visitor().open("lessons?lesson=1-street")
    before = np.concatenate(app.drawn("Separator"))
    problem = prepare(catalogue().lessons["1-street"].steps[0].before.data)
    app.mouse.click(*app.on_screen(*problem.X[0]))
    assert app.settle().stat("Training rows") == "23"
    after = np.concatenate(app.drawn("Separator"))
    assert after[[0, -1]] == pytest.approx(before[[0, -1]], abs=0.03)


def test_a_clicker_turns_the_steps_wherever_the_focus_is(visitor):
    app = visitor().open("lessons?lesson=2-outlier")
    header = app.get_by_test_id("stHeader")
    key(app, "p")
    assert header.is_hidden()
    app.box("C").focus()
    assert key(app, "PageDown").box("C").input_value() == "100"
    app.slider("C").focus()
    assert key(app, "PageUp").box("C").input_value() == "1"
    assert query(key(app, "ArrowRight")) == "?lesson=2-outlier&step=1&try.C=1.1&present=1"
    assert key(app.type("C", 7), "r").box("C").input_value() == "1"
    app.box("C").press_sequentially("5")
    assert query(key(app, "Escape")) == "?lesson=2-outlier&step=1"
    assert header.is_visible()


def test_a_clicker_turns_the_step_past_an_open_list(visitor):
    app = visitor().open("lessons?lesson=8-choosing&present=1")
    app.get_by_role("combobox").click()
    app.get_by_role("option", name="Polynomial").click()
    assert "try.kernel=polynomial" in query(app.settle())
    app.get_by_role("combobox").click()
    assert "present=1" in query(key(app, "Escape"))
    app.get_by_role("combobox").click()
    assert app.get_by_role("listbox").is_visible()
    assert query(key(app, "PageDown")) == "?lesson=8-choosing&step=1&answer=1&present=1"
    assert app.get_by_role("listbox").count() == 0


@pytest.mark.parametrize(("lesson", "step"), [("11-smo", 1), ("6-landmarks", 5)])
def test_turning_a_slide_stops_the_player(visitor, lesson, step):
    app = visitor().open(f"lessons?lesson={lesson}&step={step}&present=1")
    app.get_by_role("button", name="Play").click()
    # Not by the address, which waits for a pause that a smooth replay never makes.
    app.wait_for_function("document.querySelector('.player input').value >= 2")
    assert query(key(app, "PageDown")) == f"?lesson={lesson}&step={step}&answer=1&present=1"
    assert app.get_by_role("button", name="Play").is_visible()


def test_a_presenter_sees_the_numbers_of_a_clicked_point(visitor):
    app = visitor().open("lessons?lesson=10-dual&step=2&present=1")
    before = app.get_by_text("The chosen point").inner_text()
    app.mouse.click(*app.on_screen(*app.marked("On the margin", "idea")[0], "idea"))
    reading = app.settle().get_by_text("The chosen point")
    assert reading.is_visible()
    assert "y·f = 1, ξ = 0" in reading.inner_text() != before


def test_going_back_drops_a_half_typed_value(visitor):
    app = visitor().open("lessons?lesson=2-outlier").press("3")
    app.box("C").press_sequentially("55")
    app.go_back()
    app.settle().locator(".title").click()
    assert query(app.settle()) == "?lesson=2-outlier&step=1"
    assert app.box("C").input_value() == "1"


def test_a_tap_on_the_map_leaves_no_tooltip_over_it(visitor):
    app = visitor(viewport=harness.PHONE, has_touch=True, is_mobile=True)
    app.open("lessons?lesson=8-choosing&step=2").locator("#plot-map").scroll_into_view_if_needed()
    app.touchscreen.tap(*app.on_screen(3, 3, "map"))
    assert "try.sigma=0.3" in query(app.settle())
    app.settle().locator(".hovertext").wait_for(state="detached", timeout=5000)


def test_a_drag_along_the_roc_curve_leaves_no_tooltip_where_it_began(visitor):
    app = visitor().open("lessons?lesson=13-rare-classes&step=3")
    start, tooltip = app.on_screen(0.28, 0.9, "roc"), app.locator(".hovertext")
    app.mouse.move(*start)
    before = tooltip.text_content()
    app.drag(start, app.on_screen(0.03, 0.3, "roc"))
    assert before not in tooltip.all_text_contents()
    app.mouse.move(*start)
    assert tooltip.text_content()


def test_a_phone_shows_each_step_from_its_top(visitor):
    app = visitor(viewport=harness.PHONE).open("lessons").press("The dual and KKT")
    assert app.locator(".title").bounding_box()["y"] > 60
    assert (
        app.press("Show the answer").press("Next step").locator(".title").bounding_box()["y"] > 60
    )


@pytest.mark.parametrize("lecture", ["First", "Second"])
def test_every_slide_is_enlarged_and_fits_a_small_projector(visitor, lecture):
    lessons = catalogue().lessons
    names = [name for name in lessons if lessons[name].section.startswith(lecture)]
    app = visitor(viewport={"width": 1024, "height": 768})
    app.open(f"lessons?lesson={names[0]}&present=1")
    for name in names:
        assert f"lesson={name}&step=1&present" in query(app)
        assert app.locator(".predict").evaluate(TYPE_SIZE) > 19
        for _ in range(2 * len(lessons[name].steps)):
            assert app.evaluate(BADLY_FITTED, 150) == [], query(app)
            key(app, "PageDown")


def test_every_step_fits_the_smallest_frame(visitor):
    app = visitor(viewport={"width": 480, "height": 360}).open("lessons?lesson=1-street&only=step")
    for name, lesson in catalogue().lessons.items():
        for number, step in enumerate(lesson.steps, 1):
            app.evaluate(RETURN_TO, f"?lesson={name}&step={number}&only=step")  # no reload
            assert app.settle().locator(".title").inner_text() == step.title
            assert app.evaluate(BADLY_FITTED, 0) == [], query(app)
            assert app.evaluate(SMALLEST_SIDE) > 95, query(app)


@pytest.mark.parametrize("step", ["12-kernel-trick&step=3", "8-choosing&step=6&answer=1"])
def test_two_pictures_are_no_slivers_on_a_small_screen(visitor, step):
    app = visitor(viewport={"width": 1024, "height": 768}).open(f"lessons?lesson={step}")
    assert app.evaluate(BADLY_FITTED, 150) == []
    assert app.evaluate(SMALLEST_SIDE) > 280


def test_a_step_fits_an_upright_frame(visitor):
    app = visitor(viewport={"width": 480, "height": 560}).open("lessons?lesson=9-slack&only=step")
    assert app.evaluate(BADLY_FITTED, 0) == []
    assert app.evaluate(SMALLEST_SIDE) > 200
    numbers = app.locator(".stats").bounding_box()
    assert numbers["y"] + numbers["height"] <= app.locator(".plot").bounding_box()["y"]


def test_a_zoom_stays_in_its_step(visitor):
    app = visitor().open("lessons?lesson=3-one-knob")
    home = app.view()
    app.drag(app.on_screen(-0.5, 0.8), app.on_screen(0.5, -0.2))
    assert app.press("Show the answer").view() != pytest.approx(home)
    assert app.press("Next step").view() == pytest.approx(home, abs=0.05)


@pytest.mark.parametrize("touch", [False, True])
def test_a_turned_surface_stays_turned_when_the_model_changes(visitor, touch):
    app = visitor(has_touch=touch).open("ideas?idea=lift&size=20")
    plot, plane = app.locator("#plot-lift"), "(el) => el.data[2].y"
    start, box, before = plot.evaluate(CAMERA), plot.bounding_box(), plot.evaluate(plane)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    (app.touch_drag if touch else app.drag)((x, y), (x + 90, y + 20))
    turned = plot.evaluate(CAMERA)
    app.type("C", 50)
    assert plot.evaluate(plane) != before
    assert plot.evaluate(CAMERA) == pytest.approx(turned, abs=0.05)
    assert turned != pytest.approx(start, abs=0.2)


def test_a_presenter_turns_a_surface_by_keyboard(visitor):
    app = visitor().open("lessons?lesson=6-landmarks&step=3&present=1")
    plot, address = app.locator("#plot-bump"), query(app)
    start = plot.evaluate(CAMERA)
    app.get_by_role("button", name="Show the answer").focus()
    for name in ("Tab", "ArrowRight", "ArrowDown"):
        key(app, name)
    turned = plot.evaluate(CAMERA)
    assert turned["x"] < start["x"] - 0.1
    assert turned["z"] > start["z"] + 0.1
    assert query(app) == address
    assert "answer=1" in query(key(app, "PageDown"))
    assert plot.evaluate(CAMERA) == pytest.approx(turned, abs=0.05)


def test_the_right_angle_is_true_on_screen(visitor):
    app = visitor().open("ideas?idea=margin&source=penguins&features=0_3&classes=0_1")

    def direction(name):
        ends = np.array([app.on_screen(*xy, "margin") for xy in app.drawn(name, "margin")[0]])
        return (ends[-1] - ends[0]) / np.linalg.norm(ends[-1] - ends[0])

    assert direction("Separator") @ direction("Direction of w") == pytest.approx(0, abs=0.01)


def test_pictures_have_room_on_a_phone(visitor):
    app = visitor(viewport=harness.PHONE)
    for path in ("lessons?lesson=5-hinge", "ideas?idea=margin"):
        boxes = [plot.bounding_box() for plot in app.open(path).locator(".plot").all()]
        assert min(box["height"] for box in boxes) > 150
        assert max(box["x"] + box["width"] for box in boxes) <= harness.PHONE["width"]


def test_a_phone_shows_the_times_that_a_lesson_compares(visitor):
    app = visitor(viewport=harness.PHONE).open("lessons?lesson=8-choosing&step=3")
    last = app.locator(".findings td").last.bounding_box()
    assert last["x"] + last["width"] <= harness.PHONE["width"]


def test_a_candidate_reaches_the_lab(visitor):
    app = visitor().open("which-model?source=circles&size=100&kernel=polynomial")
    assert "The measurement agrees" in app.words
    app.press("Use this model").go_to("Lab")
    assert app.experiment.settings.kernel == "linear"
