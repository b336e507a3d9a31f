import re

import numpy as np
import pytest

PROJECTOR = {"width": 1024, "height": 768}


def is_whole(part):
    """On the screen, and with nothing to scroll to."""
    return part.evaluate("""(el) => {
      const { right, bottom } = el.getBoundingClientRect();
      return right <= innerWidth && bottom <= innerHeight && el.scrollWidth <= el.clientWidth;
    }""")


def test_compare_redraws_both_sides_and_links_their_zoom(visitor):
    app = visitor(viewport=PROJECTOR).open("compare")
    assert is_whole(app.locator(".verdict"))
    assert is_whole(app.locator(".findings .table"))
    assert "Gaussian is better than Linear" in app.words
    assert app.drawn("They disagree", "rival")
    app.drag(app.on_screen(0, 0.8, "rival"), app.on_screen(1.2, 0, "rival"))
    assert app.view("settings") == pytest.approx(app.view("rival"), abs=0.02)
    assert np.ptp(app.view("settings")[:2]) < 3
    app.get_by_label("Kernel").first.select_option("gaussian")
    app.settle().type("C", 1.1)
    assert "too close to call" in app.words
    assert "Gaussian (C = 1.1)" in app.words
    app.set_viewport_size({"width": 360, "height": 740})
    assert is_whole(app.settle().locator(".findings .table"))


def test_the_bundle_fans_out_and_its_terms_add_up(visitor):
    app = visitor().open("bias-variance?size=100&noise=0.3&sigma=5")

    def terms():
        shown = app.locator(".sum strong").all_inner_texts()
        error, noise, bias, unbiased, biased = (round(10 * float(s[:-1])) for s in shown)
        assert error == noise + bias + unbiased - biased
        return bias, unbiased

    assert "Too much bias" in app.words
    assert app.drawn("Bayes-optimal", "bundle")
    (stiff_bias, stiff_variance), pieces = terms(), len(app.drawn("One model each", "bundle"))
    app.type("σ", 0.07)
    bias, variance = terms()
    assert bias < stiff_bias
    assert variance > 3 * stiff_variance
    assert len(app.drawn("One model each", "bundle")) > 3 * pieces
    assert "Too much variance" in app.words
    app.get_by_role("button", name=re.compile("^Set σ to")).click()
    assert "About right" in app.settle().words


def test_a_click_on_the_map_loads_that_cell(visitor):
    app = visitor(viewport=PROJECTOR).open("map?size=100&grid=ng")
    assert is_whole(app.locator("#plot-tuned"))
    app.mouse.click(*app.on_screen(6, 3, "map"))
    assert (app.settle().experiment.settings.C, app.experiment.settings.sigma) == (10, 0.3)
    app.mouse.move(*app.on_screen(5, 4, "map"))
    app.locator("#plot-map .hovertext", has_text="C = 3 with σ = 1").wait_for()
    assert app.go_to("Lab").box("σ").input_value() == "0.3"


def test_features_and_classes_are_chosen_and_the_plot_says_what_it_shows(app):
    app.pick("Data", "Iris").menu("Data options").pick("Up", "petal width (cm)")
    assert "A model of these two features only, out of 4" in app.words
    app.pick("Classes", "virginica").pick("Against", "versicolor")
    assert app.locator("#plot-lab .point").count() == 100
    app.get_by_text("All features", exact=True).click()
    assert "Score view of a model of all 4 features" in app.settle().words


def test_a_damaged_link_is_explained(visitor):
    app = visitor().open("?C=-1")
    assert "C must be a number above 0" in app.words
    assert app.box("C").input_value() == "1"
