"""A scene as a plotly figure that is cheap to redraw.

Plotly redraws every trace when one changes, but redraws shapes alone. So whatever moves with a
slider becomes a shape, the points stay traces, and their hover values travel apart.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svmviz.figures import scene as layer
from svmviz.figures.legend import legend
from svmviz.figures.plotly_figure import (
    Json,
    Style,
    hover_data,
    layout,
    rule,
    to_json,
    trace,
)
from svmviz.figures.scene import Array, Scene
from svmviz.figures.window import Window

LINE_TOLERANCE, AREA_TOLERANCE = 0.15, 0.4  # pixels
THINNING_PASSES = 3

_K = 0.5523  # Bézier handles of this length make a quarter circle
# Each sign as SVG commands, and their points on a sign of radius 1.
_SIGNS = {
    "ring": (
        "M%s,%sC%s,%s,%s,%s,%s,%s" + "S%s,%s,%s,%s" * 3,
        [(1, 0), (1, _K), (_K, 1), (0, 1), (-1, _K), (-1, 0), (-_K, -1), (0, -1), (1, -_K), (1, 0)],
    ),
    "cross": ("M%s,%sL%s,%s" * 2, [(-1, -1), (1, 1), (-1, 1), (1, -1)]),
    "square": ("M%s,%s" + "L%s,%s" * 3 + "Z", [(1, 1), (-1, 1), (-1, -1), (1, -1)]),
    "diamond": ("M%s,%s" + "L%s,%s" * 3 + "Z", [(1, 0), (0, 1), (-1, 0), (0, -1)]),
}


def live_figure(scene: Scene, style: Style, window: Window | None = None) -> Json:
    """With no window, only rules become shapes."""
    data: list[Json] = []
    shapes, hover = [], []
    for item in scene.layers:
        moves = not getattr(item, "still", False)
        if isinstance(item, layer.Rule):
            shapes.append(rule(item, style))
        elif window and isinstance(item, layer.Area | layer.Line | layer.Marks) and moves:
            shapes.append(_shape(item, style, window) | {"layer": "above" if data else "between"})
        elif isinstance(item, layer.Points):
            data.append(trace(replace(item, details=None), style))
            hover.append(hover_data(item))
        else:
            data.append(trace(item, style))
            hover.append(None)
    return {
        "data": data,
        "layout": layout(scene, style) | {"showlegend": False},
        "shapes": shapes,
        "hover": hover,
        "legend": legend(scene, style.palette),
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
                layer.Marks("In hand", item.xy[found], "ring", size, item.group, 0, False)
            )
    return replace(scene, layers=[*layers, *lifted])


def _shape(item: layer.Area | layer.Line | layer.Marks, style: Style, window: Window) -> Json:
    shape: Json = {"type": "path", "name": item.name}
    # A see-through colour is painted directly, where a see-through shape needs a layer of its own.
    colour = style.palette[item.colour] + f"{round(255 * getattr(item, 'opacity', 1)):02x}"
    decimals = int(np.ceil(-np.log10(window.pixel.min() / 3)))
    if isinstance(item, layer.Area):
        path = _path(item.rings, window.pixel, decimals, AREA_TOLERANCE)
        return shape | {"path": path, "fillcolor": colour, "line": {"width": 0}}
    if isinstance(item, layer.Line):
        path = _path(item.paths, window.pixel, decimals, LINE_TOLERANCE)
        return shape | {"path": path, "line": style.line(item) | {"color": colour}}
    commands, outline = _SIGNS[item.symbol]
    radius = item.size * style.scale / 2 * window.pixel
    points = (item.xy[:, None] + np.array(outline) * radius).round(decimals)
    return shape | {
        "fillrule": "nonzero",
        "path": commands * len(item.xy) % tuple(_numbers(points.ravel()).split(","))[: points.size],
        "line": {"color": colour, "width": item.width * style.scale},
        "fillcolor": "rgba(0,0,0,0)" if item.width else colour,
    }


def _path(paths: Sequence[Array], pixel: Array, decimals: int, tolerance: float) -> str:
    if not paths:
        return ""
    points = np.concatenate(paths)
    is_first = np.zeros(len(points), dtype=bool)
    is_first[np.cumsum([0, *map(len, paths[:-1])])] = True
    kept = _needed(points / pixel, is_first, tolerance)
    pieces = np.split(points[kept].round(decimals), np.flatnonzero(is_first[kept])[1:])
    return "M" + _numbers(pieces)[2:-2].replace("]],[[", "M").replace("],[", "L")


def _needed(points: Array, is_first: Array, tolerance: float) -> Array:
    """The vertices worth sending. Each pass drops every other one that is nearly in line."""
    z, kept = points[:, 0] + 1j * points[:, 1], np.arange(len(points))
    is_end = is_first | np.append(is_first[1:], True)
    for _ in range(THINNING_PASSES):
        before, middle, after = z[kept[:-2:2]], kept[1:-1:2], z[kept[2::2]]
        chord = after - before
        in_line = np.abs(((z[middle] - before) * chord.conj()).imag) < tolerance * np.abs(chord)
        kept = np.delete(kept, 1 + 2 * np.flatnonzero(in_line & ~is_end[middle]))
    return kept


def _numbers(values: object) -> str:
    """The JSON encoder prints floats many times faster than str does."""
    return to_json(values).decode()[1:-1]
