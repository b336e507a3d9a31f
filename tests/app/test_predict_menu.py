import pytest

from tests.app.menus import Visitor, column
from tests.reader.test_formats import workbook

HEIGHTS = [f"{n},{'red' if n % 3 else 'blue'},{'tall' if n > 20 else 'short'}" for n in range(40)]
TRAINING = "\n".join(["height,colour,size", *HEIGHTS * 2]).encode()
NEW = b"id,colour,height\n007,green,1\n008,red,39\n009,blue,2\n"


@pytest.fixture
def trained():
    return Visitor(query="steps=10").give("t.csv", TRAINING).menu("Predict")


def test_a_model_predicts_new_rows_now_and_after_it_is_saved(trained):
    assert "no column 'height'" in trained.give("few.csv", b"id,colour\n1,red\n2,blue\n").words
    first = trained.give("new.csv", NEW).download("Download")
    assert first.name == "new-predicted.csv"
    assert column(first.content, "predicted") == ["short", "tall", "short"]
    assert column(first.content, "id") == ["007", "008", "009"]
    model = trained.menu("Share").download("Save the model").content
    later = Visitor().menu("Predict").give("new.csv", NEW).give("mine.json", model)
    assert later.download("Download").content == first.content


def test_the_preview_has_f_and_the_download_every_row(trained):
    trained.give("new.csv", b"height,colour\n" + b"3,red\n30,blue\n" * 200)
    (preview,) = (b["rows"] for b in trained.blocks.values() if b.get("look") == "preview")
    f = column(trained.download("Download all 400").content, "f")
    assert (preview[0][-2:], len(f)) == (["predicted", "f"], 400)
    shown = [float(row[-1].replace("−", "-")) for row in preview[1:]]
    assert shown == pytest.approx([float(value) for value in f[: len(shown)]], abs=1e-3)


def test_predictions_follow_the_sliders(trained):
    before = column(trained.give("new.csv", NEW).download("Download").content, "f")
    after = column(trained.send(("settings-C", "0.01")).download("Download").content, "f")
    assert before != after


def test_the_list_keeps_the_users_choice_and_a_saved_model_can_be_removed(trained):
    model = trained.menu("Share").download("Save the model").content
    visitor = Visitor("compare").give("mine.json", model)
    assert visitor.picked("Model") == "mine.json"
    visitor.pick("Model", "Gaussian, at its optimum").menu("Share").pick(
        "Model", "Linear, at its optimum"
    )
    visitor.send(("settings-C", "5")).menu("Predict").give("new.csv", b"0,0\n")
    assert visitor.picked("Model") == "Gaussian (C = 5), at its optimum"
    visitor.pick("Model", "mine.json").send(("remove-model", None), ("remove-rows", None))
    assert "mine.json" not in visitor.offered("Model")
    assert not visitor.state.holds_files


def predicted(visitor):
    return column(visitor.download("Download").content, "predicted")


def test_unnamed_columns_are_read_in_the_order_that_is_asked_for():
    visitor = Visitor(query="source=iris&features=2_0&steps=10").menu("Predict")
    (needs,) = (line for line in visitor.words.splitlines() if line.startswith("It needs"))
    setosa = {"petal length": "1.4", "sepal length": "5.1"}
    row = ",".join(setosa[name] for name in sorted(setosa, key=needs.index))
    assert predicted(visitor.give("new.csv", row.encode())) == ["setosa"]


def test_a_doubtful_decimal_mark_is_asked_for_and_can_be_changed(trained):
    trained.give("new.csv", b'height,colour\n"1,500",red\n"2,250",blue\n')
    assert predicted(trained.pick("Decimal mark", "Comma: 1,5")) == ["short", "short"]
    as_commas = column(trained.download("Download").content, "f")
    trained.pick("Decimal mark", "Point: 1.5")
    assert column(trained.download("Download").content, "f") != as_commas


def test_a_sheet_can_be_chosen(trained):
    names = ["height", "colour"]
    trained.give("new.xlsx", workbook([names, [1, "red"], [2, "red"]], [names, [39, "red"]]))
    assert predicted(trained) == ["short", "short"]
    assert predicted(trained.pick("Sheet", "Sheet2")) == ["tall"]


def test_libsvm_rows_need_no_label():
    rows = "".join(f"{int(n > 20)} 1:{n + 1} 2:{n % 3 + 1}\n" for n in range(40)).encode()
    visitor = Visitor(query="steps=10").give("t.svm", rows).menu("Predict")
    assert predicted(visitor.give("new.svm", b"1:2 2:1\n1:39 2:2\n")) == ["0", "1"]


def test_a_moved_threshold_applies_and_is_named():
    visitor = Visitor("which-model", "size=40&threshold=-5").menu("Share")
    assert "where f > −5" in visitor.words
    visitor.menu("Predict").give("new.csv", b"0,1\n1,-0.5\n")
    assert "where f > −5" in visitor.words
    assert predicted(visitor) == ["B", "B"]
