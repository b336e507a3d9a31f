import re

import numpy as np
import pytest
from sklearn.svm import SVC, SVR, OneClassSVM

from svmviz.app import point_table
from svmviz.data.builtin import BUILT_IN
from svmviz.experiment.link import from_query, to_query
from tests.app.screens import Headless

THREE = "3, 3, +\n4, 3, +\n1, 1, -"


def opened(query=""):
    return Headless(query=f"panel=points&{query}", patient=True)


def exercise(rows, query=""):
    return opened(query).send(("exercise", None)).send(("entry", rows))


def lines(screen):
    return [row["cells"] for row in screen.blocks["points"]["rows"]]


def columns(screen):
    keys = [column["key"] for column in screen.blocks["points"]["columns"]]
    return dict(zip(keys, map(list, zip(*lines(screen), strict=True)), strict=True))


def numbers(cells):
    return np.array([float(cell.replace("−", "-") or "nan") for cell in cells])


def edit(screen, point, place, words):
    return screen.send(("points", {"edit": point, "place": place, "words": words}))


def press(screen, x, y):
    screen.send(("lab", {"phase": "down", "x": x, "y": y, "touch": False}))
    return screen.send(("lab:release", None))


def result_of(screen):
    return screen.visit.on_screen.models["The model"]


def test_a_paper_exercise_gives_its_key_and_its_link_gives_it_again():
    screen = exercise(THREE)
    assert lines(screen) == [
        ["1", "3", "3", "+", "1", "0", "0.25", "free"],
        ["2", "4", "3", "+", "1.5", "0", "0", "idle"],
        ["3", "1", "1", "−", "−1", "0", "0.25", "free"],
    ]
    assert "w = (0.5, 0.5), b = −2" in screen.words
    assert screen.stat("Margin width") == "2.83"
    assert lines(Headless(query=to_query(screen.experiment))) == lines(screen)
    assert screen.send(("undo", None), ("undo", None)).experiment == from_query("panel=points")


@pytest.mark.parametrize(
    ("first", "second", "classes"),
    [
        ("+", "-", ["−", "+"]),
        ("-", "+", ["−", "+"]),
        ("1", "-1", ["-1", "1"]),
        ("10", "9", ["9", "10"]),
        ("yes", "no", ["no", "yes"]),
        ("B", "A", ["A", "B"]),
        ("R", "B", ["B", "R"]),
        ("b", "a", ["a", "b"]),
    ],
)
def test_the_positive_class_does_not_depend_on_the_order_of_typing(first, second, classes):
    screen = exercise(f"3, 3, {first}").send(("entry", f"1, 1, {second}"))
    assert screen.state.problem().classes == classes
    assert [classes[code].replace("−", "-") for code in result_of(screen).predicted] == [
        first,
        second,
    ]


def test_the_table_of_one_pair_comes_with_that_pairs_separator():
    screen = exercise("0, 0, a\n2, 0, b\n0, 7, c")
    assert "Separator: a against b" in screen.words
    assert "w = (−1, 0), b = 1" in screen.words


def test_a_feature_far_from_zero_does_not_make_noise_of_the_others():
    assert "w = (−1, −1)" in exercise("10000000, 0, +\n10000001, 1, -").words


def test_an_empty_exercise_takes_the_click_that_it_asks_for_and_a_typed_one_does_not():
    screen = opened("").send(("exercise", None))
    assert "Click on it to add points" in screen.words
    assert screen.blocks["tool"]["value"] == "add"
    assert screen.send(("entry", THREE)).blocks["tool"]["value"] == "explore"


def test_an_exercise_has_no_empty_test_score():
    assert "Test accuracy" not in exercise(THREE).words


def test_a_mistyped_class_leaves_no_trace_once_it_is_mended():
    screen = exercise(f"{THREE}\n0, 0, =")
    assert len(screen.state.problem().classes) == 3
    assert edit(screen, -4, 2, "-").state.problem().classes == ["−", "+"]


def test_the_table_and_the_drawing_share_their_points_and_one_undo():
    screen = exercise(THREE).send(("snap", "grid"), ("tool", "add"))
    typed = screen.experiment
    assert lines(press(screen, 0.42, -0.1))[3][:4] == ["4", "0.5", "0", "−"]
    assert "Grid" in screen.layers()
    assert edit(screen, -3, 0, "3/2").layers()["−"].xy.tolist() == [[1.5, 1], [0.5, 0]]
    assert columns(screen.send(("points", {"erase": -1})))["x0"] == ["4", "1.5", "0.5"]
    assert screen.send(*[("undo", None)] * 3).experiment == typed


def test_rows_that_cannot_be_read_come_back_whole_with_the_cause():
    screen = exercise(THREE).send(("entry", "2, 2, +\n5, five, -"))
    assert screen.blocks["entry"]["refused"] == "2, 2, +\n5, five, -"
    assert "'five' is not a number" in screen.words
    assert "not a number" in edit(screen, -1, 0, "x").state.notice
    assert len(lines(screen)) == 3


def test_a_row_of_other_data_is_edited_in_its_place():
    screen = opened("size=12")
    other = "AB"[lines(screen)[2][3] == "A"]
    held_out = columns(screen)["case"].count("test")
    assert lines(edit(edit(screen, 2, 1, "7"), 2, 2, other.lower()))[2][2:4] == ["7", other]
    assert columns(screen)["case"].count("test") == held_out
    assert "press “Type in an exercise”" in screen.send(("entry", "1, 1, +")).words


@pytest.mark.parametrize(
    ("rows", "w"),
    [
        ("1 -\n2 -\n4 +\n5 +", "w = (1), b = −3"),
        ("0 0 0 a\n2 0 0 b\n3 1 1 b", "w = (1, 0, 0), b = −1"),
    ],
)
def test_an_exercise_may_have_one_feature_or_three(rows, w):
    first, rest = rows.split("\n", 1)
    screen = exercise(first)
    assert len(lines(screen)) == 1
    assert w in screen.send(("entry", rest)).words


def test_inseparable_points_stay_in_the_table():
    screen = exercise("0 0 +\n1 1 +\n0 1 -\n1 0 -")
    assert (len(lines(screen)), "f" in columns(screen)) == (4, False)
    assert columns(screen.send(("settings-C", "1")))["case"] == ["bound"] * 4


@pytest.mark.parametrize(
    ("query", "key", "bound"),
    [
        ("source=overlap&C=2", SVC(gamma=0.5, C=2, tol=1e-9), 2),
        ("source=sine&epsilon=0.2", SVR(gamma=0.5, epsilon=0.2, tol=1e-9), 1),
        ("source=clusters&nu=0.33", OneClassSVM(gamma=0.5, nu=0.33, tol=1e-9), 1),
    ],
)
def test_every_tasks_columns_are_libsvms(query, key, bound):
    screen = opened(f"{query}&size=20&sigma=1&test_size=0&scale=none")
    problem, shown = screen.state.problem(), columns(screen)
    key.fit(problem.X, problem.y)
    f = getattr(key, "decision_function", key.predict)(problem.X)
    alpha = np.zeros(20)
    alpha[key.support_] = np.abs(key.dual_coef_[0])
    short = {SVC: 1 - (2 * problem.y - 1) * f, SVR: abs(problem.y - f) - 0.2, OneClassSVM: -f}
    for name, expected in {"f": f, "alpha": alpha, "slack": short[type(key)].clip(0)}.items():
        assert numbers(shown[name]) == pytest.approx(expected, rel=6e-3, abs=5e-4)
        assert [cell == "0" for cell in shown[name]] == (abs(expected) < 1e-5).tolist()
    cases = np.select([alpha == 0, alpha < bound], ["idle", "free"], "bound")
    assert shown["case"] == cases.tolist()
    assert len(set(cases)) == 3


def test_among_many_classes_the_columns_are_the_chosen_pairs():
    screen = opened("source=iris&features=2_3&kernel=linear&test_size=0&focus=1&against=2")
    X, y = screen.state.problem().training
    key = SVC(kernel="linear", tol=1e-9).fit(X[y > 0], y[y > 0])
    shown = columns(screen.send(("points", {"sort": "slack"})))
    rows = numbers(shown["row"]).astype(int) - 1
    assert numbers(shown["f"]) == pytest.approx(-key.decision_function(X[rows]), abs=5e-3)
    assert set(shown["case"]) == {"bound"}
    assert "versicolor against virginica" in screen.words
    assert lines(screen.send(("points", {"sort": "row"})))[0][5:] == ["", "", ""]


def test_large_data_is_sorted_and_paged_and_a_click_on_the_plot_finds_its_row():
    screen = opened("size=3000&kernel=linear").send(("points", {"sort": "f"}))
    result = result_of(screen)
    assert numbers(columns(screen)["row"]).tolist() == (np.argsort(result.f)[:10] + 1).tolist()
    assert "2,991–3,000 of 3,000" in screen.send(("previous-rows", None)).words
    row = int(result.problem.drawn[500])
    place = result.problem.X[row].tolist()
    screen.send(("points", {"pick": place, "pixel": [0.01, 0.01], "touch": False}))
    assert str(row + 1) in columns(screen)["row"]
    hidden = min(set(range(3000)) - set(result.problem.drawn))
    screen.send(("points", {"choose": hidden}))
    assert screen.layers()["Chosen"].xy.tolist() == [result.problem.X[hidden].tolist()]


@pytest.mark.parametrize(
    ("words", "answer"),
    [("(5, 2)", "f = 1.5: class +"), ("2 2", "f = 0: on the separator"), ("5", "Give 2 values")],
)
def test_a_new_point_gets_its_f_and_class_and_does_not_train(words, answer):
    screen = exercise(THREE).send(("probe", words))
    assert answer in screen.words
    assert ("New point" in screen.layers(), len(lines(screen))) == (answer[0] == "f", 3)


def test_a_new_point_is_scaled_like_the_rest():
    screen = opened("source=penguins")
    result = result_of(screen)
    screen.send(("probe", "\t".join(result.problem.cells([200])[0])))
    assert f"class {result.problem.classes[result.predicted[200]]}" in screen.words


@pytest.mark.parametrize("source", BUILT_IN)
def test_every_data_set_has_a_table_that_sorts_and_deletes(source):
    screen = opened(f"source={source}&size=30")
    for column in screen.blocks["points"]["columns"]:
        screen.send(("points", {"sort": column["key"]}))
    count = len(screen.state.problem().y)
    assert re.search(r"Row 2\b.*: .*f\s=", screen.send(("points", {"choose": 1})).words)
    screen.send(("points", {"erase": 1}), ("probe", "1, 2"))
    assert (len(result_of(screen).problem.y), screen.state.notice) == (count - 1, "")


@pytest.mark.parametrize(
    ("query", "last"), [("trainer=descent&replay=3&size=1200", "slack"), ("loss=logistic", "f")]
)
def test_a_model_without_α_has_no_column_for_it(query, last):
    assert list(columns(opened(query)))[-1] == last


def test_a_closed_table_does_no_work(monkeypatch):
    screen = opened().send(("points", {"choose": 1}), ("probe", "1, 2"))
    for name in ("Conditions", "data_columns", "probed_place", "row_of"):
        monkeypatch.delattr(point_table, name)
    assert "Chosen" not in screen.send(("view-panel", "model")).layers()
    assert "points" not in screen.blocks
