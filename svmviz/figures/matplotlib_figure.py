"""A scene as a matplotlib figure for print. It changes no rcParams, and uses no pyplot."""

import math
import textwrap
from typing import Any

import numpy as np
from matplotlib import font_manager, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Scale
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, NullLocator
from noto_cjk_sans_jp_regular import FONT_PATH

from svmviz.figures import scene as layer
from svmviz.figures.legend import in_legend_order
from svmviz.figures.palette import LIGHT, marker
from svmviz.figures.plotly_figure import shortened
from svmviz.figures.scene import Axis, Layer, Scene

WIDTH = 6.0  # inches, of the plot alone
SHAPE, CHART_SHAPE = 0.72, 0.55  # height over width
PIXEL = 0.68  # a screen pixel in points, on a plot of that width
TYPE_SIZE, SMALL_TYPE_SIZE = 10, 8.5
CAPTION_LETTERS = 96  # a line
LARGEST_SWATCH = 11  # points
# Each of the screen's symbols, and the factor that gives it the same size here.
SYMBOLS = {
    "circle": ("o", 1),
    "square": ("s", 0.87),
    "triangle-up": ("^", 1.1),
    "triangle-down": ("v", 1.1),
    "triangle-left": ("<", 1.1),
    "triangle-right": (">", 1.1),
    "diamond": ("D", 0.85),
    "pentagon": ("p", 1.1),
    "hexagon": ("h", 1.1),
    "star": ("*", 1.4),
    "ring": ("o", 1),
    "cross": ("x", 0.9),
}
DASHES: dict[str, Any] = {"solid": "solid", "dash": (0, (4.5, 3)), "dot": (0, (1, 1.5))}
FREE_RANGE = (None, None)
# Matplotlib takes from this font what its own lacks: Chinese, Japanese and Korean.
SECOND_FONT = "Noto Sans CJK JP"
font_manager.fontManager.addfont(str(FONT_PATH))


def matplotlib_figure(scene: Scene) -> Figure:
    """The plot fills the figure and its words lie around it: save with `bbox_inches="tight"`."""
    is_chart = any(isinstance(item, layer.Curve) for item in scene.layers)
    figure = Figure((WIDTH, WIDTH * _shape(scene, is_chart)), facecolor=LIGHT.paper)
    FigureCanvasAgg(figure)
    axes = figure.add_axes((0, 0, 1, 1), facecolor=LIGHT.paper)
    artists = {item: _draw(axes, item, order) for order, item in enumerate(scene.layers, start=1)}
    _frame(axes, scene, is_chart)
    names = {item: shortened(item.name) for item in in_legend_order(scene)}
    titles = {axes.xaxis.label: scene.x.title, axes.yaxis.label: scene.y.title}
    for label, title in titles.items():
        _write(label, shortened(title), TYPE_SIZE)
    if names:
        _legend(axes, {artists[item]: name for item, name in names.items()})
    _caption(axes, scene.title)
    return figure


def _shape(scene: Scene, is_chart: bool) -> float:
    if scene.equal and scene.x.range and scene.y.range:
        return float(np.ptp(scene.y.range) / np.ptp(scene.x.range))
    return CHART_SHAPE if is_chart else SHAPE


def _draw(axes: Axes, item: Layer, order: int) -> Artist:
    match item:
        case layer.Area():
            outline = Path.make_compound_path(*(Path(ring, closed=True) for ring in item.rings))
            patch = PathPatch(outline, fc=LIGHT[item.colour], lw=0, alpha=item.opacity)
            artist: Artist = axes.add_artist(patch)
        case layer.Line():
            xy = layer.joined(item.paths)
            (artist,) = axes.plot(*xy.T, **_stroke(item, item.width), alpha=item.opacity)
        case layer.Curve():
            dots: dict[str, Any] = {"marker": "o", "markersize": 5 * PIXEL} if item.dots else {}
            (artist,) = axes.plot(item.x, item.y, **_stroke(item, 2), **dots)
        case layer.Points():
            artist = _signs(axes, item, marker(item.group), item.colour(LIGHT), *item.edge(LIGHT))
        case layer.Marks():
            colour = LIGHT[item.colour]
            fill = "none" if item.width else colour
            artist = _signs(axes, item, item.symbol, fill, colour, item.width)
        case layer.Rule():
            artist = axes.axvline(item.x, color=LIGHT.muted, linewidth=1.5 * PIXEL)
        case layer.Cells():
            artist = _cells(axes, item)
    artist.set_zorder(order)
    return artist


def _stroke(item: layer.Line | layer.Curve, width: float) -> dict[str, Any]:
    return {"color": LIGHT[item.colour], "linewidth": width * PIXEL, "linestyle": DASHES[item.dash]}


def _signs(
    axes: Axes, item: layer.Points | layer.Marks, symbol: str, fill: str, edge: str, width: float
) -> Artist:
    shape, factor = SYMBOLS[symbol]
    size = item.size * factor * PIXEL
    return axes.plot(*item.xy.T, shape, ms=size, mfc=fill, mec=edge, mew=width * PIXEL)[0]


def _cells(axes: Axes, item: layer.Cells) -> Artist:
    places = map(layer.ramp_position, np.linspace(0, 1, len(LIGHT.ramp)))
    colours = list(zip(places, LIGHT.ramp, strict=True))
    look: dict[str, Any] = {"ec": LIGHT.paper, "lw": 2 * PIXEL}
    if item.scale:
        colours, look = layer.matrix_colours(item, LIGHT), {"clim": item.scale}
    ramp = LinearSegmentedColormap.from_list("ramp", colours)
    up, across = (np.arange(count + 1) - 0.5 for count in item.values.shape)
    mesh = axes.pcolormesh(across, up, item.values, cmap=ramp, **look)
    beside = axes.inset_axes((1.02, 0, 0.025, 1))
    bar = axes.figure.colorbar(
        mesh, cax=beside, format=None if item.scale or not item.percent else FuncFormatter(_percent)
    )
    bar.set_label(item.name, color=LIGHT.ink, size=TYPE_SIZE)
    bar.ax.spines[:].set_visible(False)
    _style_ticks(bar.ax)
    return mesh


def _percent(share: float, place: float) -> str:
    return f"{round(100 * share, 6) + 0:g}%".replace("-", "−")


def _frame(axes: Axes, scene: Scene, gridded: bool) -> None:
    axes.set(xscale="log" if scene.x.log else "linear", yscale="log" if scene.y.log else "linear")
    for scale, axis in ((axes.xaxis, scene.x), (axes.yaxis, scene.y)):
        _ticks(scale, axis)
    axes.set(xlim=scene.x.range or FREE_RANGE, ylim=scene.y.range or FREE_RANGE)
    axes.spines[:].set(color=LIGHT.muted, linewidth=0.6, zorder=len(scene.layers) + 1)
    _style_ticks(axes)
    if gridded:
        axes.grid(color=LIGHT.grid, linewidth=0.6)
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)


def _ticks(scale: Scale, axis: Axis) -> None:
    if ticks := axis.labelled_ticks():
        scale.set_ticks([at for at, _ in ticks], [name for _, name in ticks], parse_math=False)
        scale.set_minor_locator(NullLocator())
    elif axis.percent:
        scale.set_major_formatter(_percent)


def _style_ticks(axes: Axes) -> None:
    axes.tick_params(color=LIGHT.muted, labelcolor=LIGHT.ink, labelsize=SMALL_TYPE_SIZE, width=0.6)


def _write(text: Text, words: str, size: float) -> None:
    """Users' words as they are: matplotlib would read $…$ as a formula."""
    fonts = [*rcParams["font.family"], SECOND_FONT]
    text.set(text=_one_line(words), fontfamily=fonts, fontsize=size)
    text.set(color=LIGHT.ink, parse_math=False, usetex=False)


def _one_line(words: str) -> str:
    """Control characters would break an SVG file."""
    return " ".join("".join(char if char.isprintable() else " " for char in words).split())


def _legend(axes: Axes, names: dict[Artist, str]) -> None:
    """Above the plot, in as few rows as fit."""
    counts = {math.ceil(len(names) / rows) for rows in range(1, len(names) + 1)}
    for columns in sorted(counts, reverse=True):
        legend = axes.legend(
            list(names),
            [""] * len(names),  # written in afterwards, or a name like "_a" would be left out
            loc="lower left",
            bbox_to_anchor=(0, 1.01),
            ncols=columns,
            fontsize=SMALL_TYPE_SIZE,
            frameon=False,
            borderaxespad=0,
            columnspacing=1.2,
            handletextpad=0.5,
        )
        for text, name in zip(legend.get_texts(), names.values(), strict=True):
            _write(text, name, SMALL_TYPE_SIZE)
        if legend.get_window_extent().width <= axes.bbox.width:
            break
    for swatch in legend.findobj(Line2D):
        swatch.set_markersize(min(swatch.get_markersize(), LARGEST_SWATCH))


def _caption(axes: Axes, words: str) -> None:
    lines = textwrap.wrap(_one_line(words), CAPTION_LETTERS)
    for place, line in enumerate(lines):
        below = 0, -38 - 1.4 * SMALL_TYPE_SIZE * place
        text = axes.annotate("", (0, 0), below, "axes fraction", "offset points", va="top")
        _write(text, line, SMALL_TYPE_SIZE)
        text.set_color(LIGHT.muted)
