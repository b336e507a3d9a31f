"""A picture as plain layers, which plotly and matplotlib both draw."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from svmviz.data.dataset import Array
from svmviz.data.moments import moment_text
from svmviz.experiment.formatting import number
from svmviz.figures.palette import Colour, Palette

Dash = Literal["solid", "dash", "dot"]

CROWD = 100  # signs of one kind, beyond which they are drawn lighter
COVERED = 0.6  # of a sign's size


@dataclass(frozen=True, eq=False)
class Area:
    name: str
    rings: Sequence[Array]  # closed (n, 2) outlines; a hole winds the other way
    colour: Colour
    opacity: float
    legend: bool = False


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    paths: Sequence[Array]  # each (n, 2)
    colour: Colour = "ink"
    width: float = 1.5  # pixels
    dash: Dash = "solid"
    opacity: float = 1.0
    legend: bool = True
    still: bool = False  # it stays as it is through a drag, so it need not be redrawn


@dataclass(frozen=True, eq=False)
class Points:
    name: str
    xy: Array
    group: int  # the class, which picks colour and marker
    pale: bool = False
    size: float = 8.0
    details: Array | None = None  # (n, len(detail_names)), shown on hover
    detail_names: Sequence[str] = ()
    legend: bool = True
    tint: Colour | None = None  # in place of the class's colour

    def colour(self, palette: Palette) -> str:
        """Held-out points are pale, since hollow ones would look like rings."""
        colour = self.group if self.tint is None else self.tint
        return palette.pale(colour) if self.pale else palette[colour]

    def edge(self, palette: Palette) -> tuple[str, float]:
        """Its colour and width. The paper's parts crowded points; a pale one needs its own."""
        if not self.pale:
            return palette.paper, 0.6
        return palette[self.group if self.tint is None else self.tint], 1.2


@dataclass(frozen=True, eq=False)
class Marks:
    """Signs laid over points."""

    name: str
    xy: Array
    symbol: Literal["ring", "square", "cross", "diamond", "star"]
    size: float
    colour: Colour = "ink"
    width: float = 1.8  # of the outline; with none, the sign is filled
    legend: bool = True
    left_out: int = 0  # further signs, which these would cover


@dataclass(frozen=True, eq=False)
class Curve:
    """Measurements joined by a line; hovering gives their values."""

    name: str
    x: Array
    y: Array
    colour: Colour = "ink"
    dash: Dash = "solid"
    dots: bool = False
    legend: bool = True


@dataclass(frozen=True, eq=False)
class Rule:
    """A vertical line across the whole plot."""

    name: str
    x: float
    legend: bool = False


@dataclass(frozen=True, eq=False)
class Cells:
    """A map whose cell (i, j) is centred on x = j, y = i."""

    name: str
    values: Array  # shares from 0 to 1; NaN is blank
    hover: Sequence[Sequence[str]]
    legend: bool = False
    scale: tuple[float, float] | None = None  # for a matrix of plain numbers: its colours' range
    percent: bool = True  # how a map's values are written


Layer = Area | Line | Points | Marks | Curve | Rule | Cells


@dataclass(frozen=True)
class Axis:
    title: str
    range: tuple[float, float] | None = None  # in data units, on a log axis too
    log: bool = False
    percent: bool = False
    ticks: Sequence[tuple[float, str]] = ()
    moment: str = ""  # "date" or "time", if its values are days or hours

    def written(self, value: float) -> str:
        return moment_text(value, self.moment) if self.moment else number(value, 5)

    def labelled_ticks(self) -> Sequence[tuple[float, str]]:
        """A log axis gets a few round values, where the libraries would crowd it with labels."""
        if self.ticks or not (self.log and self.range):
            return self.ticks
        low, high = self.range
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for multiples in ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7), range(1, 10)):
            values = [m * 10.0**d for d in decades for m in multiples if low <= m * 10.0**d <= high]
            if len(values) >= 3:
                break
        return [(value, number(value)) for value in values[:: len(values) // 8 + 1]]


@dataclass(frozen=True, eq=False)
class Scene:
    title: str  # what the picture shows, in a sentence
    x: Axis
    y: Axis
    layers: Sequence[Layer]  # bottom first
    equal: bool = False  # a unit is as long across as up

    def without(self, signs: Collection[str]) -> "Scene":
        """Leaves out what would distract: any of "rings", "crosses" and "test points"."""
        return replace(self, layers=[layer for layer in self.layers if _sign(layer) not in signs])

    def with_signs_scaled(self, by: float) -> "Scene":
        """Points, and the marks on them."""

        def scaled(layer: Layer) -> Layer:
            if isinstance(layer, Marks):
                return replace(layer, size=by * layer.size, width=by * layer.width)
            return replace(layer, size=by * layer.size) if isinstance(layer, Points) else layer

        return self if by == 1 else replace(self, layers=[*map(scaled, self.layers)])

    def with_crowds_thinned(self, pixel: Array) -> "Scene":
        """Of many rings or crosses, one stands for all that it would cover: more make a blot."""

        def thinned(layer: Layer) -> Layer:
            if not (isinstance(layer, Marks) and layer.width and len(layer.xy) > CROWD):
                return layer
            cells = (layer.xy / pixel // (COVERED * layer.size)) @ (1, 1j)
            kept = np.sort(np.unique(cells, return_index=True)[1])
            return replace(
                layer, xy=layer.xy[kept], left_out=layer.left_out + len(cells) - len(kept)
            )

        return replace(self, layers=[*map(thinned, self.layers)])


def _sign(layer: Layer) -> str | None:
    if isinstance(layer, Marks) and layer.width:
        return {"ring": "rings", "cross": "crosses"}.get(layer.symbol)
    return "test points" if isinstance(layer, Points) and layer.pale else None


def joined(paths: Sequence[Array], columns: int = 2) -> Array:
    """As one path, with gaps between them. With none, a lone gap still earns a legend entry."""
    gap = np.full((1, columns), np.nan)
    return np.concatenate([part for path in paths for part in (path, gap)] or [gap])


def ramp_position(share: float) -> float:
    """Where on a map's range a share of its colours lies: most go to the best cells."""
    return share**0.4


def matrix_colours(item: Cells, palette: Palette) -> list[tuple[float, str]]:
    """Places from 0 to 1 and their colours: the ramp above zero, and another hue below it."""
    assert item.scale
    low, high = item.scale
    zero, steps = -low / (high - low), len(palette.ramp) - 1
    above = [(zero + (1 - zero) * i / steps, colour) for i, colour in enumerate(palette.ramp)]
    return [(0.0, palette.bias), *above] if low < 0 else above
