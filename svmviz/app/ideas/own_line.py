"""Beat the machine: a line of the student's own, judged by the SVM's objective."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from svmviz.app.blocks import Block, box, stat
from svmviz.app.controls import control, number_slider
from svmviz.app.drawing import TOUCH_REACH
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import as_seen, explained, suitable
from svmviz.app.ideas.duality import Duality, slack_lines, with_under_points
from svmviz.app.layout import Panel
from svmviz.app.plots import Pointer, picture
from svmviz.app.readouts import warning
from svmviz.app.state import State, Stroke
from svmviz.app.training import result_for
from svmviz.data.dataset import Array
from svmviz.experiment.definition import View
from svmviz.experiment.formatting import number, share_above
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.figures.decision import decision_scene
from svmviz.figures.scene import Layer, Line, Marks, Scene
from svmviz.figures.window import Window
from svmviz.lessons.facts import facts_of
from svmviz.model.spec import specs

FIXED: dict[str, Any] = {"kernel": "linear", "loss": "hinge"}
ARM = 0.33  # from the middle of the line to a knob, as a share of the data's extent
TURNING, MOVING = 0, 1  # what a stroke is doing
TIE = 0.01  # a J within this share of the optimum's is as good as a hand can do
HOPELESS = 0.9  # of the J with no line at all, above which the best line is hardly a help
SLIDERS = ("line_angle", "line_x", "line_y")


@dataclass(frozen=True, eq=False)
class OwnLine:
    """A link holds its middle in percent of a square round the data, so it suits any data."""

    corner: Array
    side: float
    middle: Array
    along: Array

    @classmethod
    def of(cls, view: View, problem: Problem) -> Self:
        low, high = problem.points.min(axis=0), problem.points.max(axis=0)
        side = float((high - low).max()) or 1.0
        corner, angle = (low + high - side) / 2, np.radians(view.line_angle)
        middle = corner + side * np.array([view.line_x, view.line_y]) / 100
        return cls(corner, side, middle, np.array([np.cos(angle), np.sin(angle)]))

    @property
    def normal(self) -> Array:
        return self.along[::-1] * (-1, 1)

    @property
    def knobs(self) -> Array:
        return self.middle + ARM * self.side * np.outer((-1, 1), self.along)


def best_norm(distances: Array, prices: Array, lam: float, delta: float) -> float:
    """The s ≥ 0 that minimises Σ price · max(0, δ − s · distance) + (λ/2) s².

    As s grows, points on their own side stop paying, the furthest first. Between two such events
    the slope is λ s − Σ price · distance over those that still pay.
    """
    order = np.argsort(-distances)
    order = order[distances[order] > 0]
    paying = prices @ distances - np.append(0, np.cumsum((prices * distances)[order]))
    events = np.append(delta / distances[order], np.inf)
    return float(np.minimum(paying / lam, events).max(initial=0))


def as_model(optimum: Result, line: OwnLine) -> Result:
    """It faces the better way, and has the street that gives it the least J."""
    problem, settings, rows = optimum.problem, optimum.model.settings, optimum.fit.rows
    prices = Duality(optimum).bounds[rows]
    offsets = (problem.points - line.middle) @ line.normal
    distances = np.where(problem.y == optimum.positive, offsets, -offsets)[rows]
    facing = 1 if prices @ distances >= 0 else -1
    norm = best_norm(facing * distances, prices, settings.lam, settings.delta)
    w, f = facing * norm * line.normal, facing * norm * offsets[:, None]
    paid = float(prices @ np.maximum(0, settings.delta - facing * norm * distances))
    model = replace(
        optimum.model,
        parameters=w[None],
        intercepts=np.array([-w @ line.middle]),
        norms=np.array([norm]),
        train_scores=f[rows],
        objective=paid + settings.lam / 2 * norm**2,
        alpha=None,
        gap=None,
    )
    return replace(optimum, fit=replace(optimum.fit, model=model, scores=f))


def panel(frame: Frame) -> Panel:
    suitable(frame)
    view, trained = frame.experiment.view, result_for(frame, frame.settings(**FIXED), "margin")
    optimum = replace(trained, problem=frame.work.now(as_seen, trained.problem))
    line = OwnLine.of(view, optimum.problem)
    own = as_model(optimum, line)
    excess = max(own.model.objective / optimum.model.objective - 1, 0)
    verdict = _verdict(view, optimum, excess)
    words = (
        "Drag to move your line, and drag a round knob to turn it. It is given the street that "
        f"suits it best, and then pays for its slack and for a narrow street. {verdict}"
    )
    shown = replace(own, beside=optimum.fit) if view.optimum == "shown" else own
    draw, drag = partial(line_scene, shown, line), partial(_drag, optimum.problem)
    plot = picture(frame, "own", "Your line", own.problem, own, draw, on_pointer=drag)
    del frame.models["Your line"]  # what can be exported is a trained model
    frame.models["The SVM"] = trained
    reveal = control(frame, "optimum", "view", menu=False)
    sliders = box("controls", *(_slider(view, name) for name in SLIDERS), reveal)
    facts = facts_of(optimum) | {
        "own_objective": own.model.objective,
        "own_width": own.margin_width,
        "excess": excess,
    }
    return Panel(
        [box("sides own-line", plot, sliders)],
        explanation=explained(words),
        headline=_numbers(own, optimum, excess),
        warning=warning(optimum),
        facts={} if optimum.provisional else facts,
    )


def _verdict(view: View, optimum: Result, excess: float) -> str:
    # With no line, f is the goal of the dearer class, and each row of the other is 2δ short.
    is_positive = optimum.problem.y == optimum.positive
    cheaper = np.bincount(is_positive, Duality(optimum).bounds).min()
    if optimum.model.objective > HOPELESS * 2 * optimum.settings.delta * cheaper:
        return "Here even the best line is hardly better than none: no line suits, or C is too low."
    if excess > TIE:
        return "Can you get J as low as the SVM's?"
    if all(getattr(view, name) == specs(View)[name].default for name in SLIDERS):
        return "By luck, this line starts as good as the SVM's. Move it, and J rises."
    return "You have matched the SVM. Nobody can beat it: its J is the lowest there is."


def line_scene(own: Result, line: OwnLine, window: Window) -> Scene:
    scene = decision_scene(own, window).without(["rings", "crosses", "test points"])
    reach = np.abs(np.reshape(window.bounds, (2, 2)).T - line.middle).sum()
    ends = line.middle + np.outer((-reach, reach), line.along)
    layers: list[Layer] = [
        *with_under_points(scene, [slack_lines(Duality(own), scene)]),
        Line("Your line", [ends], width=3),
        Marks("Knobs", line.knobs, "ring", 22, "accent", 0, legend=False),
        Marks("Middle", line.middle[None], "diamond", 24, "accent", 0, legend=False),
        Marks("Grips", np.vstack([line.knobs, line.middle]), "ring", 7, "paper", 0, legend=False),
    ]
    return replace(scene, title=own.provisional, layers=layers)


def _drag(problem: Problem, window: Window, state: State, pointer: Pointer) -> State:
    line, place = OwnLine.of(state.experiment.view, problem), np.array([pointer.x, pointer.y])
    if pointer.phase == "down":
        nearest = np.hypot(*((line.knobs - place) / window.pixel).T).min()
        state = replace(state, stroke=Stroke(TURNING if nearest <= TOUCH_REACH else MOVING))
    if state.stroke.point == TURNING:
        across, up = place - line.middle
        return state.set(
            "view", line_angle=round(float(np.degrees(np.arctan2(up, across))) % 180, 1)
        )
    x, y = (100 * (place - line.corner) / line.side).clip(0, 100).round(1).tolist()
    return state.set("view", line_x=x, line_y=y)


def _slider(view: View, name: str) -> Block:
    spec = specs(View)[name]
    stops = [half / 2 for half in range(2 * int(spec.high) + 1)]

    def change(state: State, value: float) -> State:
        return state.set("view", **{name: value})

    return number_slider(f"view-{name}", spec, getattr(view, name), change, stops=stops)


def _numbers(own: Result, optimum: Result, excess: float) -> Block:
    return box(
        "stats centred provisional" if optimum.provisional else "stats centred",
        stat("Your margin width", number(own.margin_width, 3), "2δ/‖w‖", "normal"),
        stat("The SVM's width", number(optimum.margin_width, 3)),
        stat("Your J", number(own.model.objective), look="normal"),
        stat("The SVM's J", number(optimum.model.objective)),
        stat("Yours is above by", share_above(excess)),
    )
