import math

import pytest

from svmviz.experiment.formatting import number, setting_in_words, setting_text
from tests.app.screens import Headless


@pytest.mark.parametrize(
    ("value", "digits", "written"),
    [
        (1.9312e9, 3, "1,930,000,000"),
        (173_572.4, 3, "173,572"),
        (999.96, 4, "1,000"),
        (1234.5678, 6, "1,234.57"),
        (32.004, 3, "32"),
        (-0.0, 3, "0"),
        (-0.16895, 3, "−0.169"),
        (2e-5, 3, "0.00002"),
        (6.7684e-18, 3, "6.77 × 10⁻¹⁸"),
        (4e15, 3, "4 × 10¹⁵"),
        (math.inf, 3, "∞"),
    ],
)
def test_numbers_read_as_a_person_writes_them(value, digits, written):
    assert number(value, digits) == written


def test_a_setting_reads_the_same_in_each_place():
    assert setting_text(0.123456) == "0.123456"
    assert setting_in_words("sigma", 1.2979512345678) == "σ = 1.298"
    assert Headless(query="sigma=1.2979512345678").blocks["settings-sigma"]["text"] == "1.298"


def test_descents_verdict_gives_its_excess_as_the_headline_does():
    screen = Headless(query="trainer=descent&learning_rate=1000", patient=True)
    assert f"ends {screen.stat('J above optimum')} above the optimum's J" in screen.words


def test_a_box_takes_back_what_it_shows():
    screen = Headless(query="lam=2e-9&size=20")
    shown = screen.blocks["settings-lam"]["text"]
    assert screen.send(("settings-lam", shown.replace("2", "3"))).experiment.settings.lam == 3e-9
