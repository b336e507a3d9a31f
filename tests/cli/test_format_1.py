"""Links and saved experiments of format 1 give what version 0.1.0 printed for them."""

import json
from pathlib import Path

import pytest

HERE = Path(__file__).with_name("format_1")
ANSWERS = json.loads((HERE / "answers.json").read_text())


def assert_same(found, expected):
    assert found["settings"]["trainer"] == expected["trainer"]
    assert (found["rows"], len(found["features"])) == (expected["rows"], expected["features"])
    for name in ("train_accuracy", "test_accuracy", "objective"):
        assert found[name] == pytest.approx(expected[name], rel=0.002)


@pytest.mark.parametrize("name", ANSWERS)
def test_links_and_saved_experiments(facts, name):
    assert_same(facts("train", name if "?" in name else HERE / name), ANSWERS[name])


@pytest.mark.parametrize("name", ["heart.json", "ex6data1.json"])
def test_saved_experiments_that_hold_course_files(facts, real_data, name):
    folder = real_data.with_name("format-1")
    if not folder.is_dir():
        pytest.skip("There is no folder format-1 beside SVMVIZ_REAL_DATA")
    answers = json.loads((folder / "answers.json").read_text())
    assert_same(facts("train", folder / name), answers[name])
