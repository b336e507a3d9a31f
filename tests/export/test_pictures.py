import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import get_args
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from PIL import Image

from svmviz.experiment.definition import DataChoice
from svmviz.export import pictures
from svmviz.export.pictures import picture
from svmviz.figures import scene as layer
from svmviz.figures.decision import decision_scene
from svmviz.figures.matplotlib_figure import matplotlib_figure
from svmviz.figures.palette import LIGHT
from svmviz.figures.scene import Axis, Scene
from svmviz.model.kernels import KERNELS

# Matplotlib warns of each character that it draws as a box.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

UNIT = Axis("", (-0.5, 1.5))
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]], dtype=float)
LAYERS = [
    layer.Area("area", [SQUARE], 0, 1, legend=True),
    layer.Line("line", [SQUARE], 0, dash="dash"),
    layer.Points("points", SQUARE, 0),
    layer.Marks("marks", SQUARE, "star", 10, 0),
    layer.Curve("curve", *SQUARE.T, 0, dots=True),
    layer.Rule("rule", 0.5),
    layer.Cells("cells", np.array([[0.5, np.nan], [0.7, 0.9]]), []),
]


def words_in(figure):
    figure.draw_without_rendering()
    return [text.get_text() for text in figure.findobj(Text) if text.get_visible()]


def colour_at(scene, x, y):
    figure = matplotlib_figure(scene)
    figure.canvas.draw()
    across, up = figure.axes[0].transData.transform((x, y)).astype(int)
    return to_hex(np.asarray(figure.canvas.buffer_rgba())[-up, across] / 255)


def test_the_samples_cover_every_kind_of_layer():
    assert set(map(type, LAYERS)) == set(get_args(layer.Layer))


@pytest.mark.parametrize(
    ("item", "place", "colour"),
    [
        (LAYERS[0], (0.5, 0.5), LIGHT[0]),
        (replace(LAYERS[0], rings=[SQUARE, SQUARE[::-1] / 2 + 0.25]), (0.5, 0.5), LIGHT.paper),
        (replace(LAYERS[0], rings=[]), (0.5, 0.5), LIGHT.paper),
        (replace(LAYERS[1], dash="solid", width=6), (0.5, 1), LIGHT[0]),
        (replace(LAYERS[2], group=4), (1, 1), LIGHT[4]),
        (replace(LAYERS[2], pale=True, size=14), (1, 1), LIGHT.pale(0)),
        (replace(LAYERS[3], width=0), (1, 1), LIGHT[0]),
        (LAYERS[4], (1, 1), LIGHT[0]),
        (LAYERS[5], (0.5, 1), LIGHT.muted),
        (LAYERS[6], (0, 0), LIGHT.ramp[0]),
        (LAYERS[6], (1, 0), LIGHT.paper),
        (LAYERS[6], (1, 1), LIGHT.ramp[-1]),
    ],
)
def test_a_layer_is_drawn_in_its_place_and_colour(item, place, colour):
    assert colour_at(Scene("", UNIT, UNIT, [item]), *place) == colour


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_every_kernel_and_loss_has_its_separator_and_caption(trained, kernel, loss):
    data = DataChoice("dna" if KERNELS[kernel].reads_text else "moons", size=40)
    scene = decision_scene(trained(data, kernel=kernel, loss=loss, n_landmarks=9))
    figure = matplotlib_figure(scene)
    assert "Separator" in words_in(figure)
    assert " ".join(text.get_text() for text in figure.axes[0].texts) == scene.title
    assert figure.axes[0].get_xlim() == scene.x.range


@pytest.mark.parametrize(
    ("kind", "start"),
    [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF"), ("html", b"<!doctype")],
)
def test_each_format(kind, start):
    assert picture(Scene("Every layer.", UNIT, UNIT, LAYERS), kind).startswith(start)


def test_axes_have_round_ticks_and_percentages():
    curve = layer.Curve("error", np.array([0.01, 100]), np.array([0, 0.5]))
    scene = Scene("", Axis("C", (0.01, 100), log=True), Axis("", percent=True), [curve])
    assert {"0.01", "1", "100", "0%", "50%"} <= set(words_in(matplotlib_figure(scene)))


def test_the_legend_of_twenty_long_names_stays_off_the_data(trained, table):
    labels = [f"class {number} " + "long " * 20 for number in range(20)]
    figure = matplotlib_figure(decision_scene(trained(table("abc", labels), kernel="linear")))
    figure.draw_without_rendering()
    legend, plot = figure.axes[0].get_legend().get_window_extent(), figure.axes[0].bbox
    assert legend.y0 >= plot.y1
    assert legend.width <= plot.width


def test_users_text_stays_text(trained, table):
    names, labels = ["$\\nonsense$", "<b>a --> b", "label"], ["_first", "$1 or $2", "</script>"]
    scene = decision_scene(trained(table(names, labels)))
    assert {*names[:2], *labels} <= set(words_in(matplotlib_figure(scene)))
    assert ElementTree.fromstring(picture(scene, "svg")).tag.endswith("svg")
    page, harmless = picture(scene, "html"), picture(Scene("", UNIT, UNIT, []), "html")
    assert page.count(b"</script>") == harmless.count(b"</script>")


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_chinese_and_minus_signs_are_drawn(kind):
    scene = Scene("好瓜", Axis("密度", (-1, 1)), UNIT, [replace(LAYERS[2], name="是")])
    assert {"好瓜", "密度", "是", "−1.00"} <= set(words_in(matplotlib_figure(scene)))
    assert picture(scene, kind)


def test_chinese_needs_no_font_of_the_systems():
    code = """if True:
        import matplotlib
        from matplotlib.font_manager import fontManager as fonts
        fonts.ttflist = [font for font in fonts.ttflist if matplotlib.get_data_path() in font.fname]
        from svmviz.export.pictures import picture
        from svmviz.figures.scene import Axis, Scene
        picture(Scene("好瓜", Axis("含糖率 體 ひらがな 한글 σ₁"), Axis("密度\\x1b"), []), "png")
    """
    done = subprocess.run(
        [sys.executable, "-W", "error::UserWarning", "-c", code], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_two_exports_at_once_share_nothing():
    scenes = [Scene(item.name, UNIT, UNIT, [item]) for item in LAYERS[:2]]
    before, alone = dict(matplotlib.rcParams), [picture(scene, "png") for scene in scenes]
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(picture, scenes, ["png"] * 2)) == alone
    assert dict(matplotlib.rcParams) == before


@pytest.mark.parametrize(
    ("source", "limit", "value", "frames"),
    [("moons", "MOST_FRAMES", 4, 4), ("iris", "DRAWING_SECONDS", 0, 2)],
)
def test_the_replay_moves_within_its_bounds(trained, monkeypatch, source, limit, value, frames):
    monkeypatch.setattr(pictures, limit, value)
    gif = Image.open(
        io.BytesIO(pictures.replay_gif(trained(DataChoice(source), trainer="descent")))
    )
    assert gif.n_frames == frames
    first = np.asarray(gif.convert("RGB"))
    gif.seek(frames - 1)
    assert (np.asarray(gif.convert("RGB")) != first).mean() > 0.02


def test_the_exact_trainer_has_no_replay(trained):
    with pytest.raises(ValueError, match="Only descent"):
        pictures.replay_gif(trained(DataChoice(size=20)))
