from svmviz.app.pages import lessons
from svmviz.experiment.link import from_query
from tests.teaching.visits import arriving


def exercise(screen):
    return screen.state.lesson.exercise.experiment


def test_forward_answers_then_moves_on_and_back_retraces_it():
    screen, addresses = arriving("lesson=2-outlier&step=3"), []
    for id in ("forward", "forward", "back", "back"):
        addresses.append(screen.send((id, None)).reply["address"])
    assert addresses == [
        "lesson=2-outlier&step=3&answer=1",
        "lesson=3-one-knob&step=1",
        "lesson=2-outlier&step=3&answer=1",
        "lesson=2-outlier&step=3",
    ]


def test_two_presses_in_one_frame_both_count():
    screen = arriving("lesson=1-street").send(("forward", None), ("forward", None))
    assert screen.reply["address"] == "lesson=1-street&step=2"


def test_the_overview_comes_before_the_first_step_and_after_the_last():
    assert arriving("lesson=1-street").send(("back", None)).reply["address"] == ""
    screen = arriving("lesson=15-outliers&step=3&answer=1").send(("forward", None))
    assert "step by step" in screen.words
    assert screen.send(("open-5-hinge", None)).reply["address"] == "lesson=5-hinge&step=1"


def test_the_address_brings_back_the_step_its_changes_and_the_visitors_own_work():
    screen = arriving("lesson=3-one-knob&step=1&present=1&source=xor&sigma=2")
    own = screen.experiment
    screen.send(("settings-C", "1"), ("settings-lam", "7"))  # C = 1 is a default, so links omit it
    assert (exercise(screen).settings.C, exercise(screen).settings.lam) == (1, 7)
    assert screen.experiment == own == from_query("source=xor&sigma=2")
    reloaded = arriving(screen.reply["address"])
    assert (exercise(reloaded), reloaded.experiment) == (exercise(screen), own)
    assert reloaded.reply["address"] == screen.reply["address"]
    assert reloaded.blocks["present"]["label"] == "Exit"


def test_the_answer_keeps_its_own_numbers_while_the_live_ones_move():
    screen = arriving("lesson=2-outlier&answer=1")
    answer = next(line for line in screen.words.splitlines() if "swings" in line)
    assert "0.2" in screen.words.splitlines()
    lines = screen.send(("settings-C", "0.01")).words.splitlines()
    assert answer in lines
    assert "0.2" not in lines
    assert "You have changed things" in screen.words
    assert "0.2" in screen.send(("reset", None)).words.splitlines()


def test_a_pictures_follow_up_acts_on_the_step_and_not_on_the_lab(monkeypatch):
    model = lessons.PANELS["model"]

    def panel(frame):
        if frame.experiment.settings.C == 7:
            frame.follow_up = lambda state: state.set("settings", C=8)
        return model(frame)

    monkeypatch.setitem(lessons.PANELS, "model", panel)
    screen = arriving("lesson=2-outlier").send(("settings-C", "7"))
    assert (exercise(screen).settings.C, screen.experiment.settings.C) == (8, 1)


def test_continuing_in_the_lab_takes_the_students_changes():
    screen = arriving("lesson=2-outlier").send(("settings-C", "42"))
    (link,) = (block for block in screen.blocks.values() if block.get("tag") == "a")
    assert from_query(link["attributes"]["href"].removeprefix("./?")) == exercise(screen)


def test_bad_addresses_and_input_are_explained():
    assert "no lesson called 'nope'" in arriving("lesson=nope").words
    assert "no step '9', so here is its first" in arriving("lesson=1-street&step=9").words
    screen = arriving("lesson=2-outlier&step=3&try.C=-1")
    assert "changes to this step were left out. C must be" in screen.words
    assert screen.reply["address"] == "lesson=2-outlier&step=3"
    assert "C must be a number" in screen.send(("settings-C", "lots")).words


def test_the_view_stays_when_the_answer_erases_points():
    screen = arriving("lesson=1-street")
    before = screen.blocks["lab"]["layout"]
    assert screen.send(("forward", None)).blocks["lab"]["layout"] == before


def test_a_step_hides_only_the_signs_that_it_names():
    legend = [entry["name"] for entry in arriving("lesson=3-one-knob").blocks["lab"]["legend"]]
    assert "Support vector" in legend
    assert "Mistake" not in legend


def test_erasing_a_whole_class_leaves_the_step_usable():
    screen = arriving("lesson=1-street&try.erased=" + "_".join(map(str, range(12))))
    assert "Every training point is B" in screen.words
    assert "Every training point" not in screen.send(("reset", None)).words


def test_the_list_sets_the_two_lectures_apart():
    lines = arriving("").words.splitlines()
    starts = [lines[at + 1] for at, line in enumerate(lines) if " lecture: " in line]
    assert starts == ["1", "9"]


def test_a_caption_speaks_only_of_what_the_step_draws():
    assert "Shading steps" not in arriving("lesson=5-hinge&step=3").words
    assert "Too many" not in arriving("lesson=8-choosing").words
