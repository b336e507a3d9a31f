"""Parts of a 3-D figure, as plain plotly dictionaries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmviz.analysis.surface import Grid
from svmviz.data.dataset import Array
from svmviz.experiment.problem import Problem
from svmviz.figures.legend import legend
from svmviz.figures.palette import Colour, marker
from svmviz.figures.plotly_figure import FONT, Json, Style, plain
from svmviz.figures.points import point_size
from svmviz.figures.scene import Axis, Layer, Points, Scene, joined

HOVER = 0.015  # of the axis: markers exactly on a surface would be half buried in it
ROUGH_NODES = 24  # along each axis of a surface in a drag: each triangle costs the browser time
MATT = {"ambient": 0.74, "diffuse": 0.42, "specular": 0.03}


class Viewpoint(NamedTuple):
    eye: tuple[float, float, float]
    centre: tuple[float, float, float]  # off the middle, which leaves room for the axes' titles
    height: float  # of the box, whose longer side is 1


FROM_THE_SIDE = Viewpoint((0.32, -1.84, 0.7), (-0.07, 0, -0.13), 0.72)
FROM_ABOVE = Viewpoint((0.15, -1.13, 1.24), (0, 0, -0.12), 0.42)  # low hills hide fewer hollows


def figure(
    traces: list[Json],
    axes: Sequence[Axis],
    explained: Sequence[Layer],
    style: Style,
    *,
    equal: bool,
    viewpoint: Viewpoint = FROM_THE_SIDE,
) -> Json:
    """`explained` are flat stand-ins for the traces, from which the legend is drawn.

    With `equal`, a unit is as long in both directions of the floor.
    """
    palette = style.palette
    scene = {
        f"{name}axis": {
            "title": {"text": plain(axis.title), "font": {"size": 14 * style.scale}},
            "range": axis.range,
            "nticks": 5,
            "tickangle": 0,
            "gridcolor": palette.grid,
            "zeroline": False,
            "showspikes": False,
        }
        for name, axis in zip("xyz", axes, strict=True)
    }
    floor = np.ptp([axis.range or (0, 1) for axis in axes[:2]], axis=1) if equal else np.ones(2)
    across, deep = (floor / floor.max()).tolist()
    shape = {"aspectmode": "manual", "aspectratio": {"x": across, "y": deep, "z": viewpoint.height}}
    camera = {
        "eye": dict(zip("xyz", viewpoint.eye, strict=True)),
        "center": dict(zip("xyz", viewpoint.centre, strict=True)),
    }
    layout = {
        "font": {"family": FONT, "size": 11 * style.scale, "color": palette.muted},
        "paper_bgcolor": palette.paper,
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "showlegend": False,
        "scene": scene | shape | {"camera": camera, "dragmode": "turntable", "hovermode": False},
    }
    entries = legend(Scene("", axes[0], axes[1], explained), palette)
    return {"data": traces, "layout": layout, "legend": entries}


def dots(problem: Problem, rows: Array, xyz: Array, style: Style) -> tuple[list[Json], list[Layer]]:
    """The `rows` of a problem at the places `xyz`: traces, and their stand-ins for the legend."""
    traces: list[Json] = []
    explained: list[Layer] = []
    for group in np.unique(problem.y[rows]).tolist():
        symbol = marker(group) if marker(group) in ("square", "diamond") else "circle"
        size = point_size(problem) * style.scale * (0.42 if symbol == "square" else 0.5)
        look = {"symbol": symbol, "size": size, "color": style.palette[group]}
        look["line"] = {"color": style.palette.paper, "width": 1}
        own = xyz[problem.y[rows] == group]
        traces.append({"type": "scatter3d", "mode": "markers", "marker": look, **_columns(own)})
        explained.append(Points(problem.classes[group], own[:, :2], group))
    return traces, explained


def plain_dots(
    xyz: Array, colour: Colour, size: float, style: Style, symbol: str = "circle"
) -> Json:
    look = {"symbol": symbol, "size": size * style.scale, "color": style.palette[colour]}
    return {"type": "scatter3d", "mode": "markers", "marker": look, **_columns(xyz)}


def wires(paths: Sequence[Array], colour: Colour, width: float, style: Style) -> Json:
    line = {"color": style.palette[colour], "width": width * style.scale}
    return {"type": "scatter3d", "mode": "lines", "line": line, **_columns(joined(paths, 3))}


def sheet(corners: Array, colour: Colour, opacity: float, style: Style) -> Json:
    """A flat convex polygon, as a fan of triangles."""
    fan = list(range(1, len(corners) - 1))
    triangles = {"i": [0] * len(fan), "j": fan, "k": [corner + 1 for corner in fan]}
    look = {"color": style.palette[colour], "opacity": opacity, "lighting": {"ambient": 1}}
    return {"type": "mesh3d", **_columns(corners), **triangles, **look}


def relief(grid: Grid, heights: Array, colours: dict[float, Colour], style: Style) -> Json:
    """A surface, coloured by height. `colours` runs from the lowest height to the highest."""
    low, high = min(colours), max(colours)
    scale = [[(at - low) / (high - low), style.palette[colour]] for at, colour in colours.items()]
    z = np.ascontiguousarray(heights.round(4 - int(np.log10(high - low))))
    look = {"colorscale": scale, "cmin": low, "cmax": high, "showscale": False, "lighting": MATT}
    return {"type": "surface", "x": grid.xs, "y": grid.ys, "z": z} | look


def _columns(xyz: Array) -> Json:
    return dict(zip("xyz", xyz.T.tolist(), strict=True))
