"""Points lifted onto a bowl, and the plane that cuts it."""

import numpy as np

from svmviz.analysis.lifting import SeenFromAbove, lift, plane_in_box
from svmviz.analysis.surface import Grid
from svmviz.experiment.result import Result
from svmviz.figures.contours import Contours
from svmviz.figures.ideas import space
from svmviz.figures.plotly_figure import Json, Style
from svmviz.figures.scene import Area, Array, Axis, Line
from svmviz.figures.window import Window

NODES = 80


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
    points, explained = space.dots(problem, rows, xyz, style)
    traces = [
        space.wires(_bowl(height), "muted", 1, style) | {"opacity": 0.4},
        space.wires([lift(path) for path in separator], "ink", 6, style),
        space.sheet(plane, "accent", 0.25, style),
        *points,
    ]
    explained += [Line("Separator", [], width=2.4), Area("Plane f = 0", [], "accent", 0.3, True)]
    ranges = zip(low.tolist(), high.tolist(), strict=True)
    axes = [Axis(name, span) for name, span in zip(problem.feature_names, ranges, strict=True)]
    return space.figure(traces, axes, explained, style, equal=True)


def _bowl(height: float) -> list[Array]:
    """Hoops and ribs."""
    radii, angles = np.linspace(0, np.sqrt(height), 19), np.linspace(0, 2 * np.pi, 49)
    net = radii[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return [lift(path).round(4) for path in (*net[3::3], *net.swapaxes(0, 1)[4::4])]
