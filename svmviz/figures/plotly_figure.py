"""A scene as a plotly figure, in plain dictionaries: plotly's validation would cost a frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import msgspec
import numpy as np

from svmviz.data.dataset import Array
from svmviz.figures import scene as layer
from svmviz.figures.palette import LIGHT, Palette, marker
from svmviz.figures.scene import Axis, Layer, Scene

Json = dict[str, Any]

FONT = '"Source Sans", "Source Sans Pro", system-ui, sans-serif'
SYMBOLS = {
    "ring": "circle-open",
    "square": "square-open",
    "cross": "x-thin-open",
    "diamond": "diamond-open",
    "star": "star",
}
DASHES = {"solid": "solid", "dash": "7px,5px", "dot": "2px,3px"}
LONGEST_NAME = 48

# It takes NumPy's arrays and numbers, and writes NaN as null, which plotly draws as a gap.
to_json = msgspec.json.Encoder(enc_hook=lambda array: array.tolist()).encode


@dataclass(frozen=True)
class Style:
    palette: Palette = LIGHT
    scale: float = 1.0  # of type, lines and markers
    small: bool = False  # a chart beside the main picture
    tight: bool = False  # in an embedding frame, where the axes must leave room for the picture

    def line(self, item: layer.Line) -> Json:
        colour = self.palette[item.colour]
        return {"color": colour, "width": item.width * self.scale, "dash": DASHES[item.dash]}


def plotly_figure(scene: Scene, style: Style = Style()) -> Json:
    """A figure that stands alone."""
    shapes = [rule(item, style) for item in scene.layers if isinstance(item, layer.Rule)]
    data = [
        trace(item, style) | (on_hover(item, scene) if isinstance(item, layer.Points) else {})
        for item in scene.layers
        if not isinstance(item, layer.Rule)
    ]
    built: Json = layout(scene, style) | {"shapes": shapes}
    for axis in ("xaxis", "yaxis"):  # equal scales must not widen the view beyond the contours
        built[axis]["constrain"] = "domain"
    return {"data": data, "layout": built}


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"


def plain(text: str) -> str:
    return escaped(shortened(text))


def escaped(text: str) -> str:
    """Users' text, which plotly would otherwise read as HTML or as a template."""
    return escape(text, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def layout(scene: Scene, style: Style) -> Json:
    palette, scale = style.palette, style.scale
    size, left, bottom = (
        (11, 34, 32) if style.tight else (12, 56, 36) if style.small else (13, 50, 54)
    )
    font = {"family": FONT, "size": size * scale, "color": palette.muted}
    gridded = style.small or any(isinstance(item, layer.Curve) for item in scene.layers)
    has_room = style.tight or not style.small or bool(scene.y.ticks)
    up = _axis(scene.y, style, gridded) | {"automargin": has_room}
    return {
        "font": font,
        "paper_bgcolor": palette.paper,
        "plot_bgcolor": palette.paper,
        "margin": {"l": left * scale, "r": 6 if style.tight else 12, "t": 6, "b": bottom * scale},
        # Given labels are all shown, so on a phone they stand on end and need room.
        "xaxis": _axis(scene.x, style, gridded) | {"automargin": bool(scene.x.ticks)},
        "yaxis": up | {"scaleanchor": "x"} if scene.equal else up,
        "showlegend": True,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "font": {"color": palette.ink},
            "bgcolor": "rgba(0,0,0,0)",
            "itemclick": False,
            "itemdoubleclick": False,
            "traceorder": "normal",
        },
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": palette.paper, "font": font | {"color": palette.ink}},
        "modebar": {"bgcolor": palette.paper, "color": palette.muted, "orientation": "v"},
    }


def _axis(axis: Axis, style: Style, gridded: bool) -> Json:
    built: Json = {
        "title": {"text": plain(axis.title), "standoff": 2 if style.tight or style.small else 7},
        "type": "log" if axis.log else "linear",
        "showgrid": gridded,
        "gridcolor": style.palette.grid,
        "zeroline": False,
        "showline": True,
        "mirror": not gridded,
        "linecolor": style.palette.grid,
        "exponentformat": "power",
        "minexponent": 5,
    }
    if style.tight:
        built["title"]["font"] = {"size": 12}
    if axis.range:
        built["range"] = (np.log10(axis.range) if axis.log else np.array(axis.range)).tolist()
    if axis.percent:
        built |= {"tickformat": ".1~%", "hoverformat": ".1%"}
    else:
        built["hoverformat"] = ",.5~g"
    if ticks := axis.labelled_ticks():
        built["tickvals"], built["ticktext"] = zip(*ticks, strict=True)
    return built


def rule(item: layer.Rule, style: Style) -> Json:
    line = {"color": style.palette.muted, "width": 1.5 * style.scale}
    ends = {"x0": float(item.x), "x1": float(item.x), "y0": 0, "y1": 1, "yref": "paper"}
    return {"type": "line", "name": item.name, "line": line, **ends}


def trace(item: Layer, style: Style) -> Json:
    palette, scale = style.palette, style.scale
    built: Json = {"name": plain(item.name), "showlegend": item.legend, "hoverinfo": "skip"}
    match item:
        case layer.Area():
            fill = {"fill": "toself", "fillcolor": palette[item.colour], "opacity": item.opacity}
            return built | _joined(item.rings) | fill | {"mode": "none", "legendrank": 3}
        case layer.Line():
            line = {"mode": "lines", "line": style.line(item), "opacity": item.opacity}
            return built | _joined(item.paths) | line | {"legendrank": 3}
        case layer.Marks():
            sign = {
                "symbol": SYMBOLS[item.symbol].removesuffix("" if item.width else "-open"),
                "size": item.size * scale * (1 if item.symbol in ("ring", "square") else 0.75),
                "color": palette[item.colour],
                "line": {"width": item.width * scale},
            }
            return built | _joined([item.xy]) | {"mode": "markers", "marker": sign, "legendrank": 2}
        case layer.Points():
            return built | _points(item, style)
        case layer.Curve():
            line = {"color": palette[item.colour], "width": 2 * scale, "dash": DASHES[item.dash]}
            return built | {
                "x": item.x.tolist(),
                "y": item.y.tolist(),
                "mode": "lines+markers" if item.dots else "lines",
                "line": line,
                "marker": {"size": 5 * scale},
                "hoverinfo": "all",
                "hovertemplate": "%{fullData.name}: %{y} at %{x}<extra></extra>",
                "legendrank": 1,
            }
        case layer.Cells():
            return built | (_matrix if item.scale else _cells)(item, palette)
    raise TypeError(f"{type(item).__name__} is not a trace")


def _joined(paths: Sequence[Array]) -> Json:
    return dict(zip("xy", layer.joined(paths).T.tolist(), strict=True))


def _points(item: layer.Points, style: Style) -> Json:
    colour, (edge, width) = item.colour(style.palette), item.edge(style.palette)
    symbol = marker(item.group)
    return {
        "x": item.xy[:, 0].tolist(),
        "y": item.xy[:, 1].tolist(),
        "mode": "markers",
        "marker": {
            "symbol": symbol,
            "size": item.size * style.scale * (0.87 if symbol == "square" else 1),
            "color": colour,
            "line": {"color": edge, "width": width},
        },
        "hoverinfo": "all",
        "legendrank": 1,
    }


def on_hover(item: layer.Points, scene: Scene) -> Json:
    lines = [
        f"{name} %{{customdata[{column}]:{',d' if name == 'row' else '.4~g'}}}"
        for column, name in enumerate(item.detail_names)
    ]
    hover, place = {"customdata": _details(item)}, "%{x}, %{y}"
    if scene.x.moment or scene.y.moment:
        hover["text"] = [f"{scene.x.written(x)}, {scene.y.written(y)}" for x, y in item.xy.tolist()]
        place = "%{text}"
    words = "<br>".join([f"<b>%{{fullData.name}}</b> ({place})", *lines])
    return hover | {"hovertemplate": f"{words}<extra></extra>"}


def _details(item: layer.Points) -> Any:
    if item.details is None:
        return None
    # Rounding noise would show the slack of a point on its margin as 3e-12.
    details: Array = np.where(np.abs(item.details) < 1e-9, 0, item.details)
    return details.tolist()


def _matrix(item: layer.Cells, palette: Palette) -> Json:
    assert item.scale
    low, high = item.scale
    return {
        "type": "heatmap",
        "z": item.values.tolist(),
        "zmin": low,
        "zmax": high,
        "hoverinfo": "z",
        "colorscale": layer.matrix_colours(item, palette),
        "colorbar": {"thickness": 12, "outlinewidth": 0, "nticks": 6, "xpad": 4},
    }


def _cells(item: layer.Cells, palette: Palette) -> Json:
    steps = len(palette.ramp) - 1
    return {
        "type": "heatmap",
        "z": item.values.tolist(),
        "text": item.hover,
        "hoverinfo": "text",
        "hoverongaps": False,
        "xgap": 2,
        "ygap": 2,
        "colorscale": [[layer.ramp_position(i / steps), c] for i, c in enumerate(palette.ramp)],
        "colorbar": {
            "tickformat": ".1~%" if item.percent else ".3~f",
            "thickness": 12,
            "outlinewidth": 0,
        },
    }
