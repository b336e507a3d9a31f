"""Why a short w means a large margin: one point's projection on w."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from svmviz.app.blocks import Block, box, stat, text
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import (
    Label,
    as_seen,
    choose_nearest,
    chosen_row,
    explained,
    label_shapes,
    suitable,
)
from svmviz.app.layout import Panel
from svmviz.app.plots import style_of, window_of, zoomable_plot
from svmviz.app.readouts import warning
from svmviz.app.training import result_for
from svmviz.data.dataset import Array
from svmviz.errors import UserError
from svmviz.experiment.formatting import number
from svmviz.experiment.result import Result
from svmviz.figures.caption import caption
from svmviz.figures.decision import decision_scene
from svmviz.figures.plotly_figure import Json, Style
from svmviz.figures.scene import Area, Layer, Line, Marks, Scene
from svmviz.figures.window import Window
from svmviz.lessons.facts import facts_of

ORIGIN = np.zeros(2)
HEAD, CORNER, LABEL_GAP = 17, 12, 19  # pixels
SHORTEST_W = 1e-6  # in units of δ
FIXED: dict[str, Any] = {"kernel": "linear", "loss": "hinge"}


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
    xy = result.problem.points[result.problem.drawn]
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
    calm = scene.without(("rings", "crosses", "test points")).layers
    return replace(scene, layers=[*calm, *drawing])


def margin_labels(projection: Projection, window: Window, style: Style) -> list[Json]:
    """The letters of the formula, as plotly shapes beside what they name."""
    gap = LABEL_GAP * style.scale * window.pixel[0]
    along, step = projection.along, gap * projection.aside
    letters = [
        ("w", _arrow_length(projection, window) * along - step - gap * along / 3, "accent"),
        ("p", projection.foot / 2 + step, "variance"),
        ("x", projection.x - 1.4 * gap * np.sign(projection.p or 1) * along, "variance"),  # inwards
        ("0", ORIGIN - step, "ink"),
    ]
    return label_shapes(
        [Label(name, xy.tolist(), colour, size=21) for name, xy, colour in letters], style
    )


def _arrow_length(projection: Projection, window: Window) -> float:
    """‖w‖, or as much of it as stays in view."""
    edges = np.where(projection.along > 0, window.bounds[1::2], window.bounds[::2])
    slanted = projection.along != 0
    room = 0.9 * float((edges[slanted] / projection.along[slanted]).min())
    return room if 0 < room < projection.norm else projection.norm


def _corner(at: Array, one: Array, other: Array, pixel: float) -> Array:
    return at + CORNER * pixel * np.array([one, one + other, other])


def panel(frame: Frame) -> Panel:
    suitable(frame)
    settings = frame.settings(**FIXED)
    trained = result_for(frame, settings, "margin")
    result = replace(trained, problem=as_seen(trained.problem))
    problem, model = result.problem, result.model
    if model.norms[0] < SHORTEST_W * settings.delta:
        raise UserError(
            "The best w is as good as zero: no line saves what it would cost. "
            "Choose other data, or raise C if it is tiny."
        )
    frame.models["The model"] = trained
    row = chosen_row(frame, problem, partial(_clearest, result))
    projection = Projection(model.parameters[0], float(model.intercepts[0]), problem.points[row])
    words = (
        "With the linear kernel, w is at right angles to the separator, and a point x scores "
        "p‖w‖ + b, where p is how far x lies along w. Scores should reach ±δ, yet J wants w short, "
        "and both are possible only if the points lie far from the separator. "
        f"Here the street is 2δ/‖w‖ = {number(result.margin_width, 3)} wide."
    )
    return Panel(
        [_picture(frame, result, projection, caption(trained))],
        explanation=explained(words),
        headline=_sum(projection, settings.delta, problem.y[row] == result.positive),
        warning=warning(result),
        facts=facts_of(result),
    )


def _clearest(result: Result, rows: Array) -> int:
    """A point far both along w and from it. The class means stand in for w, which moves."""
    X, is_positive = result.problem.points[rows], result.problem.y[rows] == result.positive
    across, up = X[is_positive].mean(axis=0) - X[~is_positive].mean(axis=0)
    return rows[np.argmax(is_positive * np.abs((X @ (across, up)) * (X @ (-up, across))))]


def _sum(projection: Projection, delta: float, is_positive: bool) -> Block:
    """p × ‖w‖ + b = f, held against the score that the point's class should reach."""
    f = projection.p * projection.norm + projection.b
    goal = delta if is_positive else -delta
    relation = "=" if number(f, 3) == number(goal, 3) else ">" if f > goal else "<"
    outcome = "met" if relation == "=" or f / goal > 1 else "missed"
    return box(
        "stats sum",
        stat("Projection p", number(projection.p, 3), look="projection"),
        text("×", "sign"),
        stat("‖w‖", number(projection.norm, 3), look="normal"),
        text("+", "sign"),
        stat("b", number(projection.b, 3)),
        text("=", "sign"),
        stat("Score f", number(f, 3)),
        text(relation, "sign"),
        stat(f"Goal {'δ' if is_positive else '−δ'}: {outcome}", number(goal, 3)),
    )


def _picture(frame: Frame, result: Result, projection: Projection, note: str) -> Block:
    problem = result.problem
    revision = f"{problem.view_key} {problem.feature_names}"
    home = partial(margin_home, result, projection)
    window = window_of(frame, "margin", revision, home)
    plot = zoomable_plot(
        frame,
        "margin",
        "The projection on w",
        margin_scene(result, projection, window),
        window,
        home(window.pixels),
        revision,
        on_pointer=partial(choose_nearest, problem, window),
        labels=margin_labels(projection, window, style_of(frame)),
    )
    return box("picture", plot, text(f"Click a training point to project it. {note}", "caption"))
