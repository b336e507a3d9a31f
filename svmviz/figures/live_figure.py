"""A scene as a plotly figure that is cheap to send and to redraw.

Plotly redraws every trace when one changes, but redraws shapes alone. So whatever moves with a
slider becomes a shape, the points stay traces, and their hover values travel apart. A matrix is an
image, under a trace that is there only for hovering.

A shape's path travels as whole numbers, which `static/paths.js` spells out for plotly. Its `pieces`
each hold a point and then the steps to the next ones, in units of ten to the `powers`. With a
`sign`, that outline is drawn about each point, in place of a line through them. A shape with no
pieces keeps its place, since the browser moves shapes much faster than it adds or removes one.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from svmviz.data.dataset import Array
from svmviz.figures import scene as layer
from svmviz.figures.bitmap import bitmap
from svmviz.figures.legend import MARKER_CORNERS
from svmviz.figures.palette import marker
from svmviz.figures.plotly_figure import Json, Style, layout, on_hover, rule, trace
from svmviz.figures.scene import Scene
from svmviz.figures.window import Window

Shaped = layer.Area | layer.Line | layer.Marks | layer.Points
Outline = tuple[str, Array]  # SVG commands, and their points on a sign of radius 1

LINE_TOLERANCE, AREA_TOLERANCE = 0.15, 0.4  # pixels
THINNING_PASSES = 3
UNITS_IN_A_PIXEL = 3  # at least
MOST_UNITS = 2**51  # so that JavaScript adds the steps exactly
UNSEEN_CELLS = {"type": "heatmap", "opacity": 0, "showscale": False, "hoverinfo": "z"}


def _closed(corners: Sequence[Sequence[float]] | Array) -> Outline:
    return "M%s" + "L%s" * (len(corners) - 1) + "Z", np.array(corners)


# Two Bézier curves with handles of this length stay within 2% of a circle.
_CIRCLE = np.array([(1, 0), (1, 1.32), (-1, 1.32), (-1, 0), (1, -1.32), (1, 0)])
SIGNS: dict[str, Outline] = {
    "ring": ("M%sC%s,%s,%sS%s,%s", _CIRCLE),
    "cross": ("M%sL%s" * 2, np.array([(-1, -1), (1, 1), (-1, 1), (1, -1)])),
    "square": _closed([(1, 1), (-1, 1), (-1, -1), (1, -1)]),
    "diamond": _closed([(1, 0), (0, 1), (-1, 0), (0, -1)]),
}
MARKERS = {name: _closed(corners) for name, corners in MARKER_CORNERS.items()}
MARKERS["circle"] = SIGNS["ring"]
NO_HOVER_YET = {"hovertemplate": "<b>%{fullData.name}</b><extra></extra>"}


def live_figure(
    scene: Scene,
    style: Style,
    window: Window | None = None,
    *,
    with_hover: bool = True,
    points_move: bool = False,
) -> Json:
    """With no window, only rules become shapes. Points that move are shapes, with no hover."""
    data: list[Json] = []
    shapes: list[Json] = []
    images: list[Json] = []
    hover: list[Json | None] = []
    outlined: list[tuple[Json, Shaped]] = []
    for item in scene.layers:
        is_still = getattr(item, "still", isinstance(item, layer.Points) and not points_move)
        if isinstance(item, layer.Rule):
            shapes.append(rule(item, style))
        elif window and isinstance(item, Shaped) and not is_still:
            shapes.append(_look(item, style) | {"layer": "above" if data else "between"})
            outlined.append((shapes[-1], item))
        elif isinstance(item, layer.Points):
            data.append(trace(item, style) | NO_HOVER_YET)
            hover.append(on_hover(item, scene) if with_hover else None)
        elif isinstance(item, layer.Cells) and item.scale:  # the legend has its colours
            images.append(_image(item, style, scene))
            data.append(UNSEEN_CELLS | {"z": np.zeros(item.values.shape, int)})
            hover.append({"z": item.values})
        else:
            data.append(trace(item, style))
            hover.append(None)
    if window and outlined:
        paths = _paths([item for _, item in outlined], style, window.pixel)
        for (shape, _), path in zip(outlined, paths, strict=True):
            shape |= path
    return {
        "data": data,
        "layout": layout(scene, style) | {"showlegend": False},
        "shapes": shapes,
        "images": images,
        "hover": hover if with_hover else None,
    }


def with_point_lifted(scene: Scene, xy: tuple[float, float]) -> Scene:
    """The point at `xy` as a shape on top, so that dragging it leaves the traces alone."""
    layers, lifted = list(scene.layers), []
    for place, item in enumerate(layers):
        if isinstance(item, layer.Points) and (found := (item.xy == xy).all(axis=1)).any():
            details = None if item.details is None else item.details[~found]
            layers[place] = replace(item, xy=item.xy[~found], details=details)
            size = item.size + 4
            lifted.append(
                layer.Marks("Dragged point", item.xy[found], "ring", size, item.group, 0, False)
            )
    return replace(scene, layers=[*layers, *lifted])


def _image(item: layer.Cells, style: Style, scene: Scene) -> Json:
    assert item.scale
    (low, high), (rows, columns) = item.scale, item.values.shape
    shares = (item.values - low) / (high - low)
    runs_down = scene.y.range is not None and scene.y.range[0] > scene.y.range[1]
    return {
        "source": bitmap(
            shares[:: 1 if runs_down else -1], layer.matrix_colours(item, style.palette)
        ),
        "x": -0.5,
        "y": -0.5 if runs_down else rows - 0.5,
        "sizex": columns,
        "sizey": rows,
    } | {"xref": "x", "yref": "y", "sizing": "stretch", "layer": "below"}


def _look(item: Shaped, style: Style) -> Json:
    shape: Json = {"type": "path", "name": item.name}
    if isinstance(item, layer.Points):
        edge = dict(zip(("color", "width"), item.edge(style.palette), strict=True))
        return shape | {
            "fillrule": "nonzero",
            "fillcolor": item.colour(style.palette),
            "line": edge,
        }
    # A see-through colour is painted directly, where a see-through shape needs a layer of its own.
    colour = style.palette[item.colour] + f"{round(255 * getattr(item, 'opacity', 1)):02x}"
    if isinstance(item, layer.Area):
        return shape | {"fillcolor": colour, "line": {"width": 0}}
    if isinstance(item, layer.Line):
        return shape | {"line": style.line(item) | {"color": colour}}
    return shape | {
        "fillrule": "nonzero",
        "line": {"color": colour, "width": item.width * style.scale},
        "fillcolor": "rgba(0,0,0,0)" if item.width else colour,
    }


def _paths(items: Sequence[Shaped], style: Style, pixel: Array) -> list[Json]:
    """All at once, since NumPy's calls cost more than the arithmetic on one path."""
    powers = np.floor(np.log10(pixel / UNITS_IN_A_PIXEL)).astype(int)
    unit = 10.0**powers
    pieces, tolerances = zip(*map(_pieces_and_tolerance, items), strict=True)
    counts = [len(own) for own in pieces]
    every_piece = [piece for own in pieces for piece in own]
    points = np.concatenate([*every_piece, np.empty((0, 2))])
    piece_of = np.repeat(np.arange(len(every_piece)), [len(piece) for piece in every_piece])
    if not (is_finite := np.isfinite(points)).all():
        points, piece_of = (part[is_finite.all(axis=1)] for part in (points, piece_of))
    kept = _needed(points / pixel, piece_of, np.repeat(tolerances, counts))
    places = np.rint(points[kept] / unit).clip(-MOST_UNITS, MOST_UNITS).astype(np.int64)
    starts = piece_of[kept].searchsorted(np.arange(len(every_piece) + 1))
    steps, firsts = places.copy(), starts[starts < len(places)]
    steps[1:] -= places[:-1]
    steps[firsts] = places[firsts]
    numbers = steps.ravel().tolist()
    walks = [numbers[start:end] for start, end in pairwise((2 * starts).tolist())]
    paths: list[Json] = []
    for item, (first, last) in zip(items, pairwise(np.cumsum([0, *counts]).tolist()), strict=True):
        paths.append({"powers": powers, "pieces": list(filter(None, walks[first:last]))})
        if isinstance(item, layer.Marks | layer.Points):
            commands, corners = _outline(item)
            radius = item.size * style.scale / 2 * pixel / unit
            paths[-1]["sign"] = commands.split("%s"), np.rint(corners * radius).astype(int)
    return paths


def _outline(item: layer.Marks | layer.Points) -> Outline:
    return SIGNS[item.symbol] if isinstance(item, layer.Marks) else MARKERS[marker(item.group)]


def _pieces_and_tolerance(item: Shaped) -> tuple[Sequence[Array], float]:
    if isinstance(item, layer.Area):
        return item.rings, AREA_TOLERANCE
    return (item.paths, LINE_TOLERANCE) if isinstance(item, layer.Line) else ([item.xy], 0)


def _needed(points: Array, piece_of: Array, tolerances: Array) -> Array:
    """The vertices worth sending. Each pass drops every other one that is nearly in line."""
    z, kept = points[:, 0] + 1j * points[:, 1], np.arange(len(points))
    is_inner = piece_of[:-2] == piece_of[2:]
    allowed = np.zeros(len(points))
    allowed[1:-1] = is_inner * tolerances[piece_of[1:-1]]
    for _ in range(THINNING_PASSES):
        before, middle, after = z[kept[:-2:2]], kept[1:-1:2], z[kept[2::2]]
        chord = after - before
        off_line = np.abs(((z[middle] - before) * chord.conj()).imag)
        stays = np.ones(len(kept), dtype=bool)
        stays[1:-1:2] = off_line >= allowed[middle] * np.abs(chord)
        kept = kept[stays]
    return kept
