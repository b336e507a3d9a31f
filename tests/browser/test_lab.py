import json
import re
from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from svmviz import SVM
from svmviz.experiment.prepare import prepare
from svmviz.figures.palette import DARK
from tests.browser.harness import LAPTOP, PHONE, Relay

SLIDERS = {"C": "C", "λ": "lam", "δ": "delta", "Learning rate": "learning_rate", "σ": "sigma"}


def trained(app):
    """The model that the address describes, trained afresh."""
    experiment = app.experiment
    return SVM(**experiment.settings.in_effect()).fit(*prepare(experiment.data).training)


def assert_on_level(app, name, f, level):
    """Each vertex is within a pixel of where |f| equals `level`."""
    vertices = np.concatenate(app.drawn(name))
    pixel = np.ptp(app.view()[:2]) / app.area()["width"]
    around = [f(vertices + pixel * np.array(step)) for step in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    wanted = np.sign(f(vertices)) * level
    slack = 0.002 * max(level, 0.1)  # where f is flat, a pixel hardly changes it
    assert np.all(np.min(around, axis=0) <= wanted + slack)
    assert np.all(np.max(around, axis=0) >= wanted - slack)


def test_every_slider_redraws_the_right_model_while_it_is_held(app):
    for (label, name), share in zip(SLIDERS.items(), (0.5, 0.5, 0.65, 0.5, 0.55), strict=True):
        before, value = app.drawn("Separator"), getattr(app.experiment.settings, name)
        app.mouse.move(*app.along(label, 0.3))
        app.mouse.down()
        app.mouse.move(*app.along(label, share), steps=8)
        app.settle()
        settings, model = app.experiment.settings, trained(app)
        assert (settings.trainer == "descent") == (name in ("learning_rate", "sigma"))
        assert getattr(settings, name) != value
        assert float(app.box(label).input_value()) == getattr(settings, name)
        assert not np.array_equal(np.concatenate(before), np.concatenate(app.drawn("Separator")))
        assert_on_level(app, "Separator", model.decision_function, 0)
        assert_on_level(app, "Margins", model.decision_function, settings.delta)
        app.mouse.up()


def test_a_drag_over_a_slow_network_does_not_wait_and_hover_values_follow(visitor, server):
    with Relay(server.url, round_trip=0.3) as network:
        app, unanswered = visitor(), [0]
        app.base, numbers = network.url, {"framesent": 0, "framereceived": 0}

        def note(direction, message):
            if isinstance(said := json.loads(message), dict):  # the greetings have no number
                numbers[direction] = max(numbers[direction], said.get("seq", 0))
                unanswered.append(numbers["framesent"] - numbers["framereceived"])

        def listen(socket):
            for direction in numbers if "_live" in socket.url else ():
                socket.on(direction, partial(note, direction))

        app.on("websocket", listen)
        app.open().drag(app.along("σ", 0.7), app.along("σ", 0.45), steps=25)
        assert 1 < max(unanswered) <= 6
        model, problem = trained(app), prepare(app.experiment.data)
        assert float(app.box("σ").input_value()) == app.experiment.settings.sigma < 0.4
        assert_on_level(app, "Separator", model.decision_function, 0)
        point = problem.points[[problem.points[:, 0].argmin()]]
        app.mouse.move(*app.on_screen(*point[0]))
        words = app.locator("#plot-lab .hovertext").text_content().replace("−", "-")
        shown = re.search(r"f (-?[\d.]+)", words)
        assert shown, words
        assert float(shown[1]) == pytest.approx(model.decision_function(point)[0], abs=0.002)
        app.close()


def test_the_exact_picture_and_readouts_are_scikit_learns(visitor):
    app = visitor().open("?trainer=exact&C=6&lam=0.5&delta=2&sigma=0.4")
    problem = prepare(app.experiment.data)
    X, y = problem.training
    svc = SVC(C=6, gamma=3.125, tol=1e-9).fit(X, y)
    assert "SVC(C=6, gamma=3.125, tol=1e-6)" in app.words
    assert_on_level(app, "Separator", svc.decision_function, 0)
    assert_on_level(app, "Margins", svc.decision_function, 1)
    rings = app.marked("Support vector")
    assert len(rings) == len(svc.support_) == int(app.stat("Support vectors"))
    assert cdist(svc.support_vectors_, rings).min(axis=1).max() < 0.01
    wrong = problem.X[svc.predict(problem.X) != problem.y]
    assert len(app.marked("Mistake")) == 2 * len(wrong)  # two strokes a cross
    assert cdist(wrong, app.marked("Mistake")).min(axis=1).max() < 0.01
    assert app.stat("Train accuracy") == f"{svc.score(X, y):.1%}"

    outermost = svc.support_vectors_[:, 0].argmin()
    app.mouse.move(*app.on_screen(*svc.support_vectors_[outermost]))
    hover = app.locator("#plot-lab .hovertext").text_content().replace("−", "-")
    f, slack, alpha = map(float, re.search(r"f (\S+)slack (\S+)α (\S+)", hover).groups())
    assert (f, slack) == (-2, 0)
    assert alpha == pytest.approx(abs(svc.dual_coef_[0, outermost]), rel=1e-3)


def test_values_are_typed_stepped_and_refused(app):
    app.type("C", "0,37")
    assert app.experiment.settings.C == 0.37
    app.type("C", "1,000")
    app.slider("C").press("ArrowRight")
    assert app.settle().box("C").input_value() == "1,100"
    app.type("C", "-3")
    assert "C must be a number above 0" in app.words
    assert app.box("C").input_value() == "1,100"
    app.press("Reset")
    assert (app.box("C").input_value(), app.experiment.settings.C) == ("1", 1)


def test_a_control_without_effect_is_disabled_and_says_why(app):
    app.get_by_label("Kernel").select_option("linear")
    app.settle()
    assert app.slider("σ").is_disabled()
    assert "The linear kernel has no σ." in app.words


def test_the_zoom_stays_and_no_frame_is_blank_until_the_data_changes(app):
    home = app.view()
    app.drag(app.on_screen(-0.5, 0.8), app.on_screen(1, -0.2))
    zoomed = app.view()
    assert np.ptp(zoomed[:2]) < np.ptp(home[:2]) / 2
    app.evaluate("""() => {
      window.blank = 0;
      const look = () => {
        if (!document.querySelector('#plot-lab .point')) blank++;
        requestAnimationFrame(look);
      };
      look();
    }""")
    app.drag(app.along("σ", 0.5), app.along("σ", 0.42)).press("Scores")
    assert app.view() == pytest.approx(zoomed)
    assert app.evaluate("blank") == 0
    assert_on_level(app, "Separator", trained(app).decision_function, 0)
    app.pick("Data", "Circles")
    assert np.ptp(app.view()[:2]) > np.ptp(zoomed[:2]) * 1.5


def test_the_replay_shows_the_model_of_each_step(app):
    player = app.get_by_role("group", name="Replay")
    app.press("Descent").locator(".in-front").get_by_role("button", name="Descent").click()
    final, run = app.settle().stat("Margin width"), trained(app).model_
    app.press("Exact")
    app.slider("Training step").fill("3")
    app.settle().press("Step back")
    assert f"Step {run.run.steps[2]} of" in player.inner_text()
    assert_on_level(app, "Separator", lambda X: run.at(2).scores(X)[:, 0], 0)
    cursor = app.locator("#plot-objective").evaluate("(el) => el.layout.shapes[0].x0")
    assert cursor == run.run.steps[2]
    app.get_by_role("button", name="Play", exact=True).click()
    app.wait_for_function("document.querySelector('.player input').valueAsNumber > 5")
    app.press("Pause")
    paused = player.inner_text()
    assert app.settle().get_by_role("group", name="Replay").inner_text() == paused
    app.type("C", 2).type("C", 1)
    assert app.stat("Margin width") == final


def test_the_tutorial_underfits_and_its_sliders_can_diverge(app):
    app.pick("Example", "Underfitting: the TensorFlow tutorial")
    assert app.stat("Test accuracy") == "66.7%"
    assert app.get_by_role("combobox", name="Data").input_value() == "iris"
    app.type("Learning rate", 10).type("λ", 100)
    assert "diverged" in app.words
    assert "Lower the learning rate or λ" in app.words
    assert not re.search(r"\b(nan|inf)\b", app.words, re.IGNORECASE)


def test_the_first_screen_fits_a_laptop_in_both_themes(visitor):
    backgrounds = set()
    for scheme in ("light", "dark"):
        app = visitor(color_scheme=scheme).open()
        for part in [*map(app.slider, SLIDERS), app.locator("#plot-lab"), app.locator(".side")]:
            box = part.bounding_box()
            assert box["y"] + box["height"] <= LAPTOP["height"]
        assert not re.search(r"Deploy|trace \d", app.locator("body").inner_text())
        (left, right, bottom, top), area = app.view(), app.area()
        across, up = (right - left) / area["width"], (top - bottom) / area["height"]
        assert across == pytest.approx(up, rel=0.01)
        backgrounds.add(app.locator("#plot-lab").evaluate("(el) => el.layout.paper_bgcolor"))
    assert len(backgrounds) == 2


COUNT = """() => {
  const shown = (el) => el.checkVisibility({ visibilityProperty: true }) && !el.closest(".plot");
  const controls = [...document.querySelectorAll("a, button, input, select, summary")];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  let words = 0;
  while (walker.nextNode()) {
    const { parentElement: el, data } = walker.currentNode;
    if (!shown(el) || el.closest("option, .unseen")) continue;
    words += data.match(/\\S*[\\p{L}\\d]\\S*/gu)?.length ?? 0;
  }
  return [controls.filter((el) => shown(el) && el.offsetWidth > 1).length, words];
}"""


def test_the_first_screen_is_calm_and_every_tab_fits_a_projector(visitor):
    app = visitor(viewport={"width": 1024, "height": 768}).open()
    controls, words = app.evaluate(COUNT)
    assert controls <= 38
    assert words <= 170
    for tab in app.locator(".tabs button").all():
        tab.click()
        for part in (
            app.settle().locator(".page-columns > :is(.controls, .plot-column, .side)").all()
        ):
            box = part.bounding_box()
            assert box["y"] + box["height"] <= 768, tab.inner_text()
            assert box["x"] + box["width"] <= 1024


def test_long_tables_leave_room_on_a_projector_for_what_follows(visitor):
    app = visitor(viewport={"width": 1024, "height": 768}).open()

    def bottom(part):
        box = part.bounding_box()
        return box["y"] + box["height"]

    assert bottom(app.pick("Data", "DNA strings").locator(".side")) <= 768
    app.pick("Data", "Digits").press("Scores")
    assert bottom(app.slider("Threshold")) <= 768
    app.locator("summary", has_text="Recall and precision").click()
    recalls = app.locator(".tab details .table")
    before = recalls.inner_text()
    app.type("C", 0.05)
    assert recalls.is_visible()
    assert recalls.inner_text() != before
    assert recalls.evaluate("(el) => el.scrollHeight <= el.clientHeight")


def test_a_phone_shows_descents_cure_and_loses_a_taps_tooltip(visitor):
    app = visitor(viewport=PHONE, has_touch=True, is_mobile=True).open("?size=40")
    problem = prepare(app.experiment.data)
    app.touchscreen.tap(*app.on_screen(*problem.points[0]))
    app.locator("#plot-lab .hovertext").wait_for(state="detached", timeout=10_000)
    cure = app.type("Learning rate", 1000).locator(".diagnosis .button").bounding_box()
    assert 0 < cure["y"] < PHONE["height"] - cure["height"]


def test_a_phone_shows_the_plot_and_slides_by_touch(visitor):
    app = visitor(viewport=PHONE, has_touch=True, is_mobile=True).open()
    assert app.locator(".live").evaluate("(el) => el.scrollWidth") <= PHONE["width"]
    top_row = app.locator(".top").bounding_box()["height"]
    app.touch_drag(app.along("C", 1 / 3), app.along("C", 0.7))
    assert app.locator(".top").bounding_box()["height"] == top_row
    assert app.experiment.settings.C > 50
    assert app.area()["y"] > 0
    assert_on_level(app, "Separator", trained(app).decision_function, 0)


def test_nothing_of_the_last_model_stays_in_the_picture(visitor):
    app = visitor().open("?source=iris&features=0_1").pick("Data", "Moons")
    shapes = app.locator("#plot-lab").evaluate("(el) => el.layout.shapes.length")
    assert app.locator("#plot-lab .shapelayer path").count() <= shapes


def test_the_theme_can_be_switched_from_the_menu(app):
    app.get_by_test_id("stMainMenuButton").click()
    app.get_by_role("menuitemradio", name="Dark").click()
    paper = "(paper) => document.querySelector('#plot-lab').layout.paper_bgcolor === paper"
    app.wait_for_function(paper, arg=DARK.paper)


def test_noise_redraws_the_points_while_it_is_held(app):
    app.menu("Data options").mouse.move(*app.along("Noise", 0.2))
    app.mouse.down()
    app.mouse.move(*app.along("Noise", 0.6), steps=6)
    problem = prepare(app.settle().experiment.data)
    assert app.experiment.data.noise > 0.5
    shown = app.locator("#plot-lab").evaluate("(el) => el.data[0].x")
    assert shown == pytest.approx(problem.X[problem.is_train & (problem.y == 0), 0])
    assert_on_level(app, "Separator", trained(app).decision_function, 0)
    app.mouse.up()
    menu = app.locator(".menu .controls:visible").bounding_box()
    assert menu["x"] + menu["width"] < app.area()["x"]


def test_more_settings_leave_the_plot_in_view(visitor):
    app = visitor(viewport={"width": 1280, "height": 800}).open()
    app.get_by_text("More settings").click()
    app.slider("Batch size").scroll_into_view_if_needed()
    area = app.settle().area()
    assert area["y"] > 50
    assert area["y"] + area["height"] < 800
