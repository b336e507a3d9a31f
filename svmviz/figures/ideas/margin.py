"""w at right angles to the separator, and one point's projection on it."""

from dataclasses import dataclass, replace

import numpy as np

from svmviz.experiment.result import Result
from svmviz.figures.clutter import without
from svmviz.figures.decision import decision_scene
from svmviz.figures.plotly_figure import Json, Style
from svmviz.figures.scene import Area, Array, Layer, Line, Marks, Scene
from svmviz.figures.window import Window

ORIGIN = np.zeros(2)
HEAD, CORNER, LABEL_GAP = 17, 12, 19  # pixels


@dataclass(frozen=True, eq=False)
class Projection:
    """Of the point x on w. The score is w·x + b = p‖w‖ + b."""

    w: Array
    b: float
    x: Array

    @property
    def norm(self) -> float:
        return float(np.linalg.norm(self.w))

    @property
    def along(self) -> Array:
        return self.w / self.norm

    @property
    def p(self) -> float:
        return float(self.x @ self.along)

    @property
    def foot(self) -> Array:
        return self.p * self.along

    @property
    def aside(self) -> Array:
        """The unit vector at right angles to w, on x's side of it."""
        turned = self.along[::-1] * (-1, 1)
        return turned if turned @ self.x >= 0 else -turned


def margin_home(result: Result, projection: Projection, pixels: tuple[float, float]) -> Window:
    """Shows the points, the origin and every foot."""
    xy = result.problem.X[result.problem.drawn]
    feet = np.outer(xy @ projection.along, projection.along)
    return Window.around(np.vstack([xy, feet, ORIGIN]), equal=True, pixels=pixels)


def margin_scene(result: Result, projection: Projection, window: Window) -> Scene:
    """`result` must be on unscaled axes of equal units, or the right angles would not be true."""
    scene, pixel = decision_scene(result, window), window.pixel[0]
    along, aside, foot = projection.along, projection.aside, projection.foot
    length = _arrow_length(projection, window)
    tip, far = length * along, 2 * np.abs(window.bounds).max() * along
    neck = tip - HEAD * pixel * along
    barb = 0.4 * HEAD * pixel * aside
    crossing = -projection.b / projection.norm * along
    corners = [_corner(at, -along, aside, pixel) for at in (foot, crossing)]
    name = "w" if length == projection.norm else "w, shortened to fit"
    drawing: list[Layer] = [
        Line("Direction of w", [np.array([-far, far])], "accent", 1, "dot", legend=False),
        Line("Projection p", [np.array([ORIGIN, foot])], "variance", 10, opacity=0.45),
        Line("Drop", [np.array([projection.x, foot])], "variance", 2, "dot", legend=False),
        Line("Right angles", corners, width=1.2, legend=False),
        Line(name, [np.array([ORIGIN, neck])], "accent", 3),
        Area("Arrowhead", [np.array([tip, neck + barb, neck - barb, tip])], "accent", 1),
        Marks("Origin", ORIGIN[None], "ring", 4, width=4, legend=False),
        Marks("Chosen point", projection.x[None], "ring", 24, "variance", 3, legend=False),
    ]
    calm = without(scene, ("rings", "crosses", "test points")).layers
    return replace(scene, layers=[*calm, *drawing])


def margin_labels(projection: Projection, window: Window, style: Style) -> list[Json]:
    """The letters of the formula, as plotly shapes beside what they name."""
    gap = LABEL_GAP * style.scale * window.pixel[0]
    along, step = projection.along, gap * projection.aside
    letters = [
        ("w", _arrow_length(projection, window) * along - step - gap * along / 3, "accent"),
        ("p", projection.foot / 2 + step, "variance"),
        ("x", projection.x + 1.4 * step, "variance"),
        ("0", ORIGIN - step, "ink"),
    ]
    return [
        {"type": "rect", "name": letter, "x0": x, "x1": x, "y0": y, "y1": y, "line": {"width": 0}}
        | {"label": {"text": f"<b>{letter}</b>", "font": _font(colour, style)}}
        for letter, place, colour in letters
        for x, y in [place.tolist()]
    ]


def _font(colour: str, style: Style) -> Json:
    return {"size": 21 * style.scale, "color": style.palette[colour]}


def _arrow_length(projection: Projection, window: Window) -> float:
    """‖w‖, or as much of it as stays in view."""
    edges = np.where(projection.along > 0, window.bounds[1::2], window.bounds[::2])
    slanted = projection.along != 0
    room = 0.9 * float((edges[slanted] / projection.along[slanted]).min())
    return room if 0 < room < projection.norm else projection.norm


def _corner(at: Array, one: Array, other: Array, pixel: float) -> Array:
    return at + CORNER * pixel * np.array([one, one + other, other])
