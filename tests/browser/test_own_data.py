import re
from dataclasses import replace

import numpy as np
import pytest

from svmviz.experiment.definition import DataChoice, Experiment
from svmviz.experiment.edits import Edits
from svmviz.experiment.link import to_query
from svmviz.experiment.upload import Upload
from tests.experiment.test_files import COLUMNS, PASSENGERS, csv
from tests.reader.test_formats import ROWS, workbook
from tests.reader.test_nothing_lost import FILES

HOSTILE = "<img src=x onerror=alert(1)> **b** %{x} $a$"


def table(header="age;salary;bought", labels=("no", "yes")):
    rng = np.random.default_rng(0)
    ages, salaries = rng.integers(18, 61, 60), rng.integers(15_000, 150_001, 60)
    rows = [f"{a};{s};{labels[int(a > 40)]}" for a, s in zip(ages, salaries, strict=True)]
    return "\n".join([header, *rows]).encode()


def close_menu(app):
    app.keyboard.press("Escape")
    return app.settle()


def test_an_upload_is_drawn_in_its_own_units_and_survives_sliders_and_pages(app):
    app.menu("Your data").upload("ads.csv", table())
    assert app.get_by_text("60 rows, 2 features, 2 classes").is_visible()
    close_menu(app).type("C", 30).go_to("Compare").go_to("Lab")
    assert app.box("C").input_value() == "30"
    assert app.view() / [42, 42, 135_000, 135_000] == pytest.approx(
        [0.36, 1.5, 0.05, 1.18], abs=0.08
    )
    assert "Features standardised" in app.words
    assert app.locator("#plot-lab .point").count() == 60


def test_a_link_asks_for_its_file_and_then_shows_the_same_picture(app, visitor):
    close_menu(app.menu("Your data").upload("ads.csv", table())).type("σ", 1.2)
    link = app.evaluate("location.search")
    assert not any(word in link for word in ("salary", "ads", "yes"))
    other = visitor().open(link)
    assert "This link needs a file" in other.words
    assert other.locator(".point").count() == 0
    close_menu(other.menu("Your data").upload("copy.csv", table()))
    assert other.stat("Margin width") == app.stat("Margin width")


def test_a_bad_file_is_explained_and_the_work_stays(app):
    app.type("C", 7).menu("Your data").upload("one.csv", table(labels=("same", "same")))
    assert "one class" in app.locator(".said.warning").inner_text()
    assert app.upload("empty.csv", b"\n").locator(".said.warning").is_visible()
    assert (app.experiment.data.source, app.experiment.settings.C) == ("moons", 7)
    assert app.locator("#plot-lab .point").count() == 300


def test_a_refused_file_does_not_hide_the_options_of_the_one_in_use(app):
    app.menu("Your data").upload("ads.csv", table()).upload("empty.csv", b"\n")
    close_menu(app).menu("Your data")
    assert app.get_by_text("ads.csv: semicolon-separated text").is_visible()


def test_each_column_is_shown_and_one_choice_keeps_the_others(app):
    app.menu("Your data").upload("ship.csv", PASSENGERS)
    assert app.get_by_text("60 rows, 3 features, 2 classes").is_visible()
    grid = app.get_by_test_id("stDataFrame").locator("td")
    grid.nth(15).wait_for(state="attached")
    cells = grid.all_text_contents()
    assert cells[:4] == ["id", "Set aside: id", "0", "0, 1, 2, 3"]
    assert cells[12:16] == ["port", "Category", "12", "Cobh, Cherbourg, 07"]
    app.get_by_role("radio", name="Drop their rows").click()
    assert app.settle().get_by_text("Dropped 18 rows").is_visible()
    app.pick("Features", "id").keyboard.press("Tab")
    app.pick("Label", "alive").pick("Decimal mark", "Point: 1.5")
    file = app.experiment.data.file
    assert (file.label, file.columns, file.gaps, file.decimal) == (4, (2, 3, 6, 0), "drop", ".")


def test_the_pickers_outlast_a_second_upload_and_a_refused_label(app):
    ship = csv(COLUMNS | {"ship": ["Titanic"] * 60})
    app.menu("Your data").upload("ship.csv", ship).pick("Label", "port")
    app.upload("ship.csv", ship)
    assert app.get_by_text("3 classes").is_visible()
    assert app.pick("Label", "age").get_by_text("a continuous label, for regression").is_visible()
    assert "one class" in app.pick("Label", "ship").locator(".said.warning").inner_text()
    assert app.pick("Label", "survived").get_by_text("2 classes").is_visible()
    assert app.locator(".said.warning").count() == 0
    assert app.get_by_test_id("stMultiSelect").is_visible()


def test_a_link_outlasts_the_wrong_file(visitor):
    file = replace(Upload.of("ship.csv", PASSENGERS), label=4, columns=(2, 3, 6))
    data = DataChoice("file", file=file, features=(2, 0), edits=Edits().add(5, 30, 1))
    app = visitor().open(f"?{to_query(Experiment(data))}").menu("Your data")
    app.upload("other.csv", table())
    assert app.get_by_text("other.csv is not the file that the link was made with").is_visible()
    app.upload("ship.csv", PASSENGERS)
    assert to_query(app.experiment) == to_query(Experiment(data))
    assert app.locator("#plot-lab .point").count() == 61
    app.open(f"?{to_query(Experiment(data))}").menu("Your data").upload("other.csv", table())
    assert app.press("Use it instead").get_by_text("other.csv: semicolon").is_visible()


def test_a_doubtful_decimal_mark_and_a_sheet_can_be_chosen(app):
    app.menu("Your data").upload("q.csv", (FILES / "quoted-decimal-commas.csv").read_bytes())
    assert "could be 3040 or 3.04" in app.locator(".said.warning").inner_text()
    assert app.pick("Decimal mark", "Comma: 1,5").view()[1] < 10
    app.upload("book.xlsx", workbook(ROWS, [["A note"]]))
    assert (
        "In the sheet 'Sheet2'" in app.pick("Sheet", "Sheet2").locator(".said.warning").inner_text()
    )
    assert app.pick("Sheet", "Sheet1").get_by_text("4 rows, 2 features").is_visible()


def test_a_test_file_and_a_vocabulary(app):
    app.menu("Your data").upload("ads.csv", table())
    for title in ("Test file", "Vocabulary"):
        app.locator("summary").filter(has_text=title).click()
    app.upload("words.txt", b"years\npounds\n", uploader=2)
    assert app.locator("#plot-lab .xtitle").text_content() == "years"
    app.upload("bad.csv", b"age;bought\n20;no\n", uploader=1)
    assert "no column 'salary'" in app.locator(".said.warning").inner_text()
    app.upload("new.csv", b"age;salary;bought\n20;1;no\n50;2;\n55;3;yes\n", uploader=1)
    assert app.get_by_text("new.csv: 2 rows. Dropped 1 row for gaps in the label").is_visible()
    assert app.press("Stop using the test file").experiment.data.test_file is None


def test_an_oversized_file_gets_a_sentence(app, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(60 * 2**20)
    app.menu("Your data").locator("input[type=file]").first.set_input_files(file.name)
    sentence = app.get_by_test_id("stFileUploader").get_by_role("alert")
    assert "MB or smaller" in sentence.text_content()
    assert sentence.bounding_box()["width"] > 150


def test_names_and_labels_stay_text(app):
    app.on("dialog", lambda dialog: app.problems.append("A label ran as a script"))
    app.menu("Your data").upload(f"{HOSTILE}.csv", table(f"{HOSTILE};年龄;y", (HOSTILE, "好")))
    assert app.locator("#plot-lab .xtitle").text_content() == HOSTILE
    assert app.locator("#plot-lab .ytitle").text_content() == "年龄"
    assert HOSTILE in app.locator(".plot figcaption").first.inner_text()
    assert HOSTILE in app.locator(".confusion").text_content()
    assert app.locator("img[src=x]").count() == 0


def test_a_saved_experiment_opens_with_its_data(app, visitor):
    close_menu(app.menu("Your data").upload("ads.csv", table())).type("C", 3).menu("Share")
    with app.expect_download() as download:
        app.get_by_role("button", name="Save the experiment").click()
    saved = download.value.path().read_bytes()
    other = visitor().open().menu("Share").upload("cut.json", saved[:-40])
    assert "cannot be opened" in other.words
    assert other.upload("saved.json", saved).stat("Margin width") == app.stat("Margin width")


def test_the_course_exercise_gives_the_course_answer(visitor, real_data):
    app = visitor().open("?kernel=linear&trainer=exact&test_size=0&C=100").menu("Your data")
    app.upload("ex6data1.mat", (real_data / "ex6data1.mat").read_bytes())
    assert (app.stat("Train accuracy"), app.stat("Support vectors")) == ("100.0%", "3")
    assert "w = (4.68" in app.words
    app.upload("ex6data3.mat", (real_data / "ex6data3.mat").read_bytes())
    close_menu(app).get_by_label("Kernel").select_option("gaussian")
    app.settle().go_to("C × σ map").get_by_label("Grid").select_option("ng")
    best = re.search(r"Best choice: .*validation accuracy of 96\.5%.*", app.settle().words)
    assert best
    assert all(
        f"C = {C} with σ = {sigma}" in best[0] for C, sigma in ((1, 0.1), (1, 0.3), (3, 0.1))
    )
