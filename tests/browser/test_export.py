import csv
import json
import runpy
import subprocess
import sys

import pytest
from PIL import Image

from svmviz.experiment.prepare import prepare
from svmviz.experiment.result import Result, fit
from tests.browser import harness

HOSTILE = "</script><script>window.ran=1</script>"


@pytest.fixture
def download(tmp_path):
    def click(app, label):
        with app.expect_download(timeout=90_000) as started:
            app.get_by_role("button", name=label).first.click()
        path = tmp_path / started.value.suggested_filename
        started.value.save_as(path)
        return path

    return click


def opened(visitor, path):
    """A visitor fails its test if the file makes a request or logs an error."""
    page = visitor().page
    page.goto(path.as_uri())
    page.wait_for_selector("#plot .main-svg")
    return page


def test_every_download_follows_the_sliders(app, download):
    app.type("C", 30).menu("Share")
    problem, settings = prepare(app.experiment.data), app.experiment.settings
    result = Result(problem, settings, fit(problem, settings))
    for label, start in (("PNG", b"\x89PNG"), ("SVG", b"<?xml"), ("PDF", b"%PDF")):
        assert download(app, label).read_bytes().startswith(start)
    with download(app, "Predictions CSV").open(encoding="utf-8-sig") as file:
        assert [float(row["f"]) for row in csv.DictReader(file)] == pytest.approx(result.f)
    f = runpy.run_path(download(app, "Python script"))["f"]
    assert f == pytest.approx(result.fit.optimum.scores(problem.Z)[:, 0], abs=0.02)
    with Image.open(download(app, "Replay GIF")) as gif:
        assert gif.n_frames > 10
    assert json.loads(download(app, "Save the experiment").read_text())["fields"]["C"] == "30"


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


def test_other_pages_export_the_exact_model_and_any_figure(visitor, download):
    app = visitor().open("map?size=60&grid=ng").menu("Share")
    assert app.get_by_role("button", name="Replay GIF").first.is_disabled()
    assert "at the optimum" not in download(app, "Predictions CSV").read_text("utf-8")
    assert b'"heatmap"' in download(app, "HTML").read_bytes()[-50_000:]
    assert download(app.pick("Figure", "The model"), "PNG").name == "the-model.png"


def test_a_download_waits_for_the_finished_model(visitor, download):
    app = visitor().open("?size=5000&trainer=exact")
    app.menu("Share").box("σ").evaluate(
        "(box) => { box.value = '0.03'; box.dispatchEvent(new Event('change')); }"
    )
    app.locator(".stats.provisional").wait_for()
    caption = download(app, "HTML").read_text("utf-8").split("<figcaption>")[-1]
    assert "Drawing 1,000 of 5,000 rows" in caption
    assert "Provisional" not in caption


def test_a_diverged_model_is_not_exported_silently(visitor, download):
    app = visitor().open("?schedule=constant&reduction=mean&learning_rate=10&lam=100")
    download(app.menu("Share"), "Predictions CSV")
    assert "diverged" in app.locator(".said.warning").inner_text()


def test_a_failed_download_says_why(visitor, download):
    # On a server of its own, since Streamlit logs the failure with a traceback.
    port = harness.free_port()
    command = [sys.executable, "-m", "svmviz", "--no-browser", f"--port={port}", "--base-path=svm"]
    with harness.server(command, port, "svm/", stderr=subprocess.DEVNULL) as server:
        app = visitor(server.url).open("compare?size=30").menu("Share")
        assert download(app, "SVG").name == "linear.svg"
        app.locator(".live select").first.select_option("polynomial")
        app.settle().get_by_role("button", name="SVG").click()
        assert "has left the page" in app.locator(".said.warning").inner_text()
        app.page.close()


def test_a_blank_canvas_has_no_model_to_export(visitor):
    app = visitor().open("?source=blank").menu("Share")
    assert app.get_by_text("There is no model to export yet.").is_visible()
