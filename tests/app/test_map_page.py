import re

from svmviz.app.work import Host
from tests.app.screens import AtOnce, Clock, Headless

MAP = "The C × σ map"


def test_the_star_is_named_and_loads_the_optimum_that_it_measured():
    screen = Headless("map", "v=2&source=circles&size=100&trainer=descent&steps=2", patient=True)
    ((x, y),) = screen.layers(MAP)["Best choice"].xy.tolist()
    screen.send(("map", {"phase": "down", "x": x, "y": y, "touch": False}))
    settings = screen.experiment.settings
    assert f"Best choice: C = {settings.C:,g} with σ = {settings.sigma:g}," in screen.words
    assert screen.blocks["use-best"]["label"] == "In use"
    lab, compare = (Headless(p, "", screen.experiment, patient=True) for p in ("lab", "compare"))
    assert lab.stat("Test accuracy") == screen.stat("Test accuracy")
    assert re.search(r"accuracy of (\S+%)", screen.words)[1] + " ±" in compare.words


def test_the_map_is_measured_once_whatever_C_and_sigma_do():
    screen = Headless("map", "v=2&size=40&grid=ng", host=Host(AtOnce(), Clock())).finish()
    screen.send(("settings-C", "7"), ("settings-sigma", "0.7"))
    assert "Best choice" in screen.words
    assert re.search(r"\n0\.3(\t[\d.]+%){8}\n", screen.words)  # the table, for screen readers


def test_the_grid_reaches_a_wide_sigma_and_the_score_can_be_chosen():
    screen = Headless("map", "v=2&source=wine&scale=none&classes=0_1", patient=True)
    assert screen.send(("use-best", None)).experiment.settings.sigma > 30
    assert re.search(r"AUC of [01]\.\d{3}", screen.send(("view-scoring", "auc")).words)
