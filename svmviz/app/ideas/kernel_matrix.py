"""The kernel matrix, sorted by class: all that the dual ever sees of the points."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from svmviz.analysis.projection import principal_component
from svmviz.app.blocks import Block, box, stat, text
from svmviz.app.frame import Frame
from svmviz.app.ideas.common import (
    choose_among,
    chosen_row,
    explained,
    sample_of,
    side_by_side,
    suitable,
)
from svmviz.app.ideas.duality import with_under_points
from svmviz.app.layout import Panel
from svmviz.app.plots import Pointer, chart, picture
from svmviz.app.readouts import warning
from svmviz.app.state import State
from svmviz.app.training import result_for
from svmviz.data.dataset import Array
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.figures.decision import decision_scene, places
from svmviz.figures.plotly_figure import plain
from svmviz.figures.points import point_size
from svmviz.figures.scene import Axis, Cells, Layer, Line, Marks, Scene
from svmviz.figures.window import Window
from svmviz.lessons.facts import FACTS, facts_of
from svmviz.model.gram import gram
from svmviz.model.inputs import choose_landmarks
from svmviz.model.kernels import polynomial
from svmviz.model.settings import Settings

MOST_ROWS = 60
HALOS = (0.1, 0.3, 0.5, 0.7, 0.9)  # shares of the largest entry, each of which widens a disc


def panel(frame: Frame) -> Panel:
    suitable(frame, plane=False, pair=False, strings=True)
    settings = frame.settings()
    problem, sampling = sample_of(frame, settings, MOST_ROWS)
    result = result_for(frame, settings, "matrix", problem)
    order, K = frame.work.now(sorted_rows, problem), kernel_matrix(problem, settings)
    row = chosen_row(frame, problem, lambda rows: order[len(order) // 4])

    def choose_row(state: State, pointer: Pointer) -> State:
        place = int(np.clip(round(pointer.y), 0, len(order) - 1))
        return state.set("view", point=int(problem.row_numbers[order[place]]))

    scene = matrix_scene(problem, K, order, row)
    name = "The kernel matrix"
    cells = Window((-0.5, len(K) - 0.5) * 2)
    matrix = chart(
        frame, "matrix", name, scene, look="main", lazy=False, window=cells, on_pointer=choose_row
    )
    draw = partial(_with_halos, result, K[row] / (np.abs(K).max() or 1), row)
    choose = partial(choose_among, problem, problem.drawn, places(problem, result))
    plane = picture(frame, "idea", "The model", problem, result, draw, on_pointer=choose)
    words = (
        "The dual sees the points only through K, where Kᵢⱼ = φ(xᵢ)·φ(xⱼ) says how alike two are. "
        "The kernel trick is to work that out directly, without ever making the features φ. A good "
        f"kernel shows a block for each class. Click a row or a point to see what is like it. "
        f"{sampling}"
    )
    measured = likeness(problem, K) | {"kernel_features": feature_count(problem, settings)}
    return Panel(
        [
            side_by_side(
                frame,
                {"matrix": box("picture", matrix, text(scene.title, "caption")), "plane": plane},
            )
        ],
        explanation=explained(words),
        headline=_numbers(measured),
        warning=warning(result),
        facts={} if result.provisional else facts_of(result) | measured,
    )


def kernel_matrix(problem: Problem, settings: Settings) -> Array:
    Z = problem.Z
    if not settings.kernel_entry.on_landmarks:
        return gram(Z, Z, settings)
    features = gram(Z, Z[choose_landmarks(Z, settings)], settings)
    return features @ features.T


def sorted_rows(problem: Problem) -> Array:
    """By class, and then along the direction in which the rows differ most."""
    return np.lexsort([principal_component(problem.Z), problem.y])


def likeness(problem: Problem, K: Array) -> dict[str, float | None]:
    """The mean entry for two different rows of one class, and for rows of different classes."""
    same = problem.y[:, None] == problem.y
    pairs = {"within_class": same & ~np.eye(len(K), dtype=bool), "between_classes": ~same}
    return {name: float(K[cells].mean()) if cells.any() else None for name, cells in pairs.items()}


def feature_count(problem: Problem, settings: Settings) -> float | None:
    """How long φ(x) would be, where that is known."""
    kernel = settings.kernel_entry
    if kernel.on_landmarks:
        return len(choose_landmarks(problem.Z, settings))
    if kernel.is_linear:
        return problem.Z.shape[1]
    if kernel.function is polynomial:
        terms = problem.Z.shape[1] + (settings.coef0 > 0)  # in the base of the power
        return float(math.comb(terms - 1 + settings.degree, settings.degree))
    return math.inf if kernel.is_gaussian else None


def matrix_scene(problem: Problem, K: Array, order: Array, chosen: int) -> Scene:
    """Row 0 is at the top, as a matrix is written."""
    groups, counts = np.unique(problem.y, return_counts=True)
    edges, end = np.cumsum(counts) - 0.5, len(K) - 0.5
    ticks = [
        (edge - count / 2, plain(problem.classes[group]))
        for group, count, edge in zip(groups, counts, edges, strict=True)
    ]
    borders = [np.array([(at, -0.5), (at, end)])[:, ::way] for at in edges[:-1] for way in (1, -1)]
    top = int(np.flatnonzero(order == chosen)[0]) - 0.5
    outline = np.array([(-0.5, top), (end, top), (end, top + 1), (-0.5, top + 1), (-0.5, top)])
    largest = float(np.abs(K).max()) or 1.0
    values = K[np.ix_(order, order)].round(3 - math.floor(math.log10(largest)))
    layers: list[Layer] = [
        Cells("Kᵢⱼ", values, (), scale=(-largest if values.min() < 0 else 0, largest)),
        Line("Between classes", borders, "ink", 1.5, legend=False),
        Line("The chosen point's row", [outline], "highlight", 2),
    ]
    title = f"K for {len(K):,} training rows, sorted by class."
    across, down = (
        Axis("Point j", (-0.5, end), ticks=ticks),
        Axis("Point i", (end, -0.5), ticks=ticks),
    )
    return Scene(title, across, down, layers)


def _with_halos(result: Result, shares: Array, row: int, window: Window) -> Scene:
    """The model, with a disc behind each point that grows with its likeness to the chosen one."""
    scene = decision_scene(result, window).without(["rings", "crosses"])
    xy, size = places(result.problem, result), point_size(result.problem)
    widths = np.searchsorted(HALOS, shares)
    halos = [
        Marks("Like the chosen point", xy[widths == n], "ring", size + 4 * n, "violated", 0, n == 3)
        for n in range(1, len(HALOS) + 1)
    ]
    chosen = Marks("Chosen", xy[[row]], "ring", size + 22, "variance", 3, legend=False)
    return replace(scene, layers=[*with_under_points(scene, halos), chosen])


def _numbers(measured: dict[str, float | None]) -> Block:
    stats = [
        stat(FACTS[name].label, FACTS[name].written(value)) for name, value in measured.items()
    ]
    return box("stats centred", *stats)
