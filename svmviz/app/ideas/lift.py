"""The kernel trick done by hand: a third feature x₁² + x₂², where a flat cut is a curve."""

from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from svmviz.analysis.surface import Grid
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import as_seen, explained, model_picture, side_by_side, suitable
from svmviz.app.layout import Panel
from svmviz.app.plots import space_picture, style_of
from svmviz.app.readouts import summary, warning
from svmviz.app.training import result_for
from svmviz.data.dataset import Array, Schema
from svmviz.experiment.formatting import percent
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.figures import space
from svmviz.figures.contours import Contours
from svmviz.figures.plotly_figure import Json, Style
from svmviz.figures.scene import Area, Axis, Line
from svmviz.figures.window import Window
from svmviz.lessons.facts import facts_of
from svmviz.model.fitted import Model

NODES = 80
FIXED: dict[str, Any] = {"kernel": "linear", "loss": "hinge"}


def panel(frame: Frame) -> Panel:
    problem = suitable(frame)
    settings = frame.settings(**FIXED)
    lifted = frame.work.now(_lifted, problem)
    result = result_for(frame, settings, "lift", lifted)
    line = result_for(frame, settings, "line")
    model = SeenFromAbove(**vars(result.model))
    from_above = replace(
        result,
        problem=problem if len(result.problem.y) == len(problem.y) else problem.thinned,
        fit=replace(result.fit, model=model),
    )
    words = (
        "Give each point a third feature, the height x₁² + x₂², and the points rise onto a bowl. "
        "A linear SVM cuts the bowl with a plane, and from above that cut is a circle. It gets "
        f"{percent(result.score(train=True))} of the training points right, where a linear SVM "
        f"without the height gets {percent(line.score(train=True))}."
    )
    description = f"The lifted points in 3-D, and the plane that cuts them. {summary(result)}"
    bowl = space_picture(frame, "lift", description, lift_figure(result, style_of(frame)))
    main = [side_by_side(frame, {"bowl": bowl, "plane": model_picture(frame, from_above)})]
    frame.models["The model"] = result  # which is exported with the height among its features
    facts = facts_of(result) | {"flat_accuracy": line.score(train=True)}
    return Panel(
        main,
        explanation=explained(words),
        warning=warning(result),
        facts={} if result.provisional or line.provisional else facts,
    )


def _lifted(problem: Problem) -> Problem:
    seen = as_seen(problem)
    names = [*seen.feature_names, "x₁² + x₂²"]
    schema = Schema(
        names=tuple(names), places=(0, 1, 2), columns=3, label=3, label_name=problem.label_name
    )
    return replace(seen.restated(lift(seen.points), names), schema=schema)


def lift(X: Array) -> Array:
    return np.column_stack([X, (X**2).sum(axis=1)])


@dataclass(frozen=True, eq=False)
class SeenFromAbove(Model):
    """A linear model of lifted rows, as a function of the two features that they came from."""

    def surface(self, xs: ArrayLike, ys: ArrayLike) -> Array:
        grid = Grid(np.asarray(xs), np.asarray(ys))
        return self.scores(lift(grid.points)).T.reshape(-1, len(grid.ys), len(grid.xs))


def plane_in_box(w: Array, b: float, low: Array, high: Array) -> Array:
    """The corners, in order, of the part of w·x + b = 0 inside a box. It may be upright."""
    corners = np.array(list(product(*zip(low, high, strict=True))))
    f = corners @ w + b
    cuts = np.array(
        [
            corners[i] + (corners[j] - corners[i]) * f[i] / (f[i] - f[j])
            for i, j in combinations(range(len(corners)), 2)
            if (corners[i] != corners[j]).sum() == 1 and (f[i] > 0) != (f[j] > 0)
        ]
    ).reshape(-1, 3)
    if not len(cuts):
        return cuts
    # Seen along the axis that the plane faces most, its corners go round their centre.
    across, up = np.delete(cuts - cuts.mean(axis=0), np.abs(w).argmax(), axis=1).T
    return cuts[np.argsort(np.arctan2(up, across))]


def lift_figure(result: Result, style: Style) -> Json:
    """`result` is that of a linear model of three features, the last of them the height."""
    problem, model = result.problem, result.model
    rows = problem.drawn[problem.is_train[problem.drawn]]
    xyz = problem.X[rows]
    left, right, bottom, top = Window.around(xyz[:, :2]).bounds
    height = 1.05 * xyz[:, 2].max() or 1
    low, high = np.array([left, bottom, -0.07 * height]), np.array([right, top, height])
    grid = Grid(np.linspace(left, right, NODES), np.linspace(bottom, top, NODES))
    separator = Contours(grid, SeenFromAbove(**vars(model)).surface(grid.xs, grid.ys)[0]).at(0)
    plane = plane_in_box(model.parameters[0], model.intercepts[0], low, high)
    points, legend = space.dots(problem, rows, xyz, style)
    traces = [
        space.wires(_bowl(height), "muted", 1, style) | {"opacity": 0.4},
        space.wires([lift(path) for path in separator], "ink", 6, style),
        space.sheet(plane, "accent", 0.25, style),
        *points,
    ]
    legend += [Line("Separator", [], width=2.4), Area("Plane f = 0", [], "accent", 0.3, True)]
    ranges = zip(low.tolist(), high.tolist(), strict=True)
    axes = [Axis(name, span) for name, span in zip(problem.feature_names, ranges, strict=True)]
    return space.figure(traces, axes, legend, style, equal=True)


def _bowl(height: float) -> list[Array]:
    """Hoops and ribs."""
    radii, angles = np.linspace(0, np.sqrt(height), 19), np.linspace(0, 2 * np.pi, 49)
    net = radii[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return [lift(path).round(4) for path in (*net[3::3], *net.swapaxes(0, 1)[4::4])]
