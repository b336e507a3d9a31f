import csv
import json
import runpy
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image

from svmviz.experiment.prepare import prepare
from svmviz.experiment.result import run
from tests.browser import harness

HOSTILE = "</script><script>window.ran=1</script>"


def opened(visitor, path):
    """A visitor fails its test if the file makes a request or logs an error."""
    page = visitor().page
    page.goto(path.as_uri())
    page.wait_for_selector("#plot .main-svg")
    return page


def column(path, name):
    with path.open(encoding="utf-8-sig") as file:
        return [row[name] for row in csv.DictReader(file)]


def scores_in(path):
    return np.array(column(path, "f"), float)


def result_of(experiment, part="settings"):
    return run(prepare(experiment.data), getattr(experiment, part), experiment.view)


def test_every_download_follows_the_sliders(app, download):
    app.type("C", 30).menu("Share")
    result = result_of(app.experiment)
    for label, start in (("PNG", b"\x89PNG"), ("SVG", b"<?xml"), ("PDF", b"%PDF")):
        assert download(app, label).read_bytes().startswith(start)
    assert scores_in(download(app, "Predictions CSV")) == pytest.approx(result.f, abs=0.01)
    assert runpy.run_path(download(app, "Python script"))["f"] == pytest.approx(result.f, abs=0.02)
    with Image.open(download(app, "Replay GIF")) as gif:  # descent is only beside the optimum
        assert gif.n_frames > 10
    assert json.loads(download(app, "Save the experiment").read_text())["fields"]["C"] == "30"


def test_exports_describe_the_model_on_screen(visitor, download):
    app = visitor().open("?v=2&trainer=descent&replay=5").menu("Share")
    early = result_of(app.experiment)
    assert early.step == 5
    assert app.get_by_text("at step 5 of descent").is_visible()
    assert scores_in(download(app, "Predictions CSV")) == pytest.approx(early.f, abs=1e-5)

    app.open("compare?v=2&size=60").menu("Share")
    assert app.get_by_role("button", name="Replay GIF").first.is_disabled()
    for name, part in (("Gaussian", "settings"), ("Linear", "rival")):
        f = scores_in(download(app.pick("Model", f"{name}, at its optimum"), "Predictions CSV"))
        assert f == pytest.approx(result_of(app.experiment, part).f, abs=0.01)
    assert download(app.pick("Figure", "Gaussian"), "SVG").name == "gaussian.svg"


def test_the_html_keeps_the_zoom_and_users_text(app, visitor, download):
    rows = [f"{n},{n % 5},{HOSTILE if n > 5 else '好 $x$'}" for n in range(12)]
    app.menu("Your data").upload("t.csv", "\n".join(["<b>a</b>,b,label", *rows]).encode())
    app.keyboard.press("Escape")
    home = app.settle().view()
    app.drag(app.on_screen(3, 1), app.on_screen(8, 3))
    zoomed = app.view()
    assert zoomed != pytest.approx(home)
    page = opened(visitor, download(app.menu("Share"), "HTML"))
    assert {HOSTILE, "好 $x$"} <= set(page.locator(".legendtext").all_text_contents())
    assert page.locator(".xtitle").text_content() == "<b>a</b>"
    assert page.evaluate("window.ran") is None
    assert page.evaluate("plot.layout.xaxis.range") == pytest.approx(zoomed[:2], rel=1e-3)


def test_a_download_waits_for_the_finished_model(visitor, download):
    app = visitor().open("?v=2&size=5000&C=1000")  # a fit that takes about a second
    app.menu("Share").box("σ").evaluate(
        "(box) => { box.value = '0.08'; box.dispatchEvent(new Event('change')); }"
    )
    app.locator(".stats.provisional").wait_for()
    caption = download(app, "HTML").read_text("utf-8").split("<figcaption>")[-1]
    assert "of 5,000 rows" in caption
    assert "Provisional" not in caption


def test_six_visitors_on_a_slow_network_all_get_their_downloads(visitor, server):
    with harness.Relay(server.url, round_trip=0.3) as network, ExitStack() as waiting:
        apps = [visitor(network.url) for _ in range(6)]
        for number, app in enumerate(apps):
            app.goto(f"{app.base}?v=2&size=20&C={number + 2}", wait_until="commit")
        for app in apps:
            app.settle().menu("Share")
        started = [waiting.enter_context(app.expect_download(timeout=90_000)) for app in apps]
        for app in apps:
            app.get_by_role("button", name="Save the experiment").click()
            app.keyboard.press("Escape")  # a rerun, which sweeps Streamlit's store of downloads
        waiting.close()
        for number, (app, event) in enumerate(zip(apps, started, strict=True)):
            assert json.loads(event.value.path().read_text())["fields"]["C"] == str(number + 2)
            app.page.close()


def test_a_failed_or_doubtful_download_says_why(visitor, download):
    app = visitor().open("?v=1&schedule=constant&reduction=mean&learning_rate=10&lam=100")
    download(app.menu("Share"), "Predictions CSV")
    app.locator(".notice", has_text="diverged").wait_for()
    app.get_by_role("button", name="Predictions CSV").first.evaluate("""(button) => {
      const list = document.querySelector(".live .top option[value=blank]").closest("select");
      list.value = "blank";
      list.dispatchEvent(new Event("change"));
      button.click();
    }""")
    app.locator(".notice", has_text="Nothing was downloaded. That model has left").wait_for()
    app.get_by_text("There is no model to export yet.").wait_for()  # the open menu keeps up


def test_a_link_that_awaits_its_file_cannot_be_saved_without_it(visitor):
    app = visitor().open("?v=2&source=file&file=0123456789ab").menu("Share")
    save = app.get_by_role("button", name="Save the experiment").first
    assert save.is_disabled()
    save.evaluate("(button) => button.firstChild.dispatchEvent(new Event('click'))")
    app.locator(".notice", has_text="file has not been added yet").wait_for()


def test_the_link_is_fresh_and_copies_by_keyboard_in_a_frame_on_plain_http(
    browser, visitor, server
):
    # To the server this is a proxy on port 8080; no other name resolves at all.
    rules = f"MAP hall.test:8080 {server.url.split('/')[2]}, MAP * ~NOTFOUND"
    flags = [f"--host-resolver-rules={rules}", "--no-proxy-server"]
    with browser.browser_type.launch(executable_path=harness.find_chromium(), args=flags) as own:
        page = own.new_page(viewport=harness.LAPTOP)
        page.goto("http://hall.test:8080/_stcore/health")
        page.set_content('<textarea></textarea><iframe src="/?v=2&C=3" width=1300 height=700>')
        assert not page.evaluate("isSecureContext")
        frame = page.locator("iframe").element_handle().content_frame()
        harness.settle(frame)
        frame.get_by_test_id("stPopoverButton").filter(has_text="Share").press("Enter")
        frame.get_by_role("button", name="Copy link").wait_for()
        frame.get_by_label("C value", exact=True).evaluate(
            "(box) => { box.value = '8'; box.dispatchEvent(new Event('change')); }"
        )
        harness.settle(frame)
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        assert frame.get_by_role("button", name="Copied").is_visible()
        assert "C=8&amp;only=plot" in frame.get_by_label("iframe", exact=True).input_value()
        page.locator("textarea").press("ControlOrMeta+V")
        assert page.locator("textarea").input_value() == "http://hall.test:8080/?v=2&C=8"


def test_a_model_predicts_new_rows_now_and_after_it_is_saved(app, download):
    rows = [f"{n},{'red' if n % 3 else 'blue'},{'tall' if n > 20 else 'short'}" for n in range(40)]
    new = b"id,colour,height\n007,green,1\n008,red,39\n009,blue,2\n"
    app.menu("Your data").upload("t.csv", "\n".join(["height,colour,size", *rows * 2]).encode())
    app.keyboard.press("Escape")
    model = download(app.settle().menu("Share"), "Save the model").read_bytes()
    app.keyboard.press("Escape")
    menu = app.settle().menu("Predict").get_by_role("dialog")
    app.upload("few.csv", b"id,colour\n1,red\n2,blue\n")
    assert "height" in menu.locator(".said.warning").inner_text()
    first = download(app.upload("new.csv", new), "Download the predictions")
    assert first.name == "new-predicted.csv"
    assert column(first, "predicted") == ["short", "tall", "short"]
    assert column(first, "id") == ["007", "008", "009"]
    expected = first.read_bytes()

    app.open().menu("Predict").upload("t.json", new, uploader=1)
    assert "t.json cannot be used" in menu.inner_text()
    app.upload("mine.json", model, uploader=1).upload("new.csv", new)
    assert download(app, "Download the predictions").read_bytes() == expected
