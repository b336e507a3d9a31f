"""Why a short w means a large margin."""

from dataclasses import replace
from functools import partial

import numpy as np

from svmviz.app.controls import settings_in_use
from svmviz.app.ideas.parts import as_seen, choose_nearest, chosen_row, suitable
from svmviz.app.live.blocks import Block, box, stat, text
from svmviz.app.pages import lab
from svmviz.app.plots import style_of, window_of, zoomable_plot
from svmviz.app.readouts import warning
from svmviz.app.stage import Panel
from svmviz.app.training import result_for
from svmviz.app.visit import Visit
from svmviz.errors import UserError
from svmviz.experiment.problem import Array
from svmviz.experiment.result import Result
from svmviz.experiment.words import number
from svmviz.figures.decision import caption
from svmviz.figures.ideas.margin import Projection, margin_home, margin_labels, margin_scene

SHORTEST_W = 1e-6  # in units of δ


def panel(visit: Visit) -> Panel:
    suitable(visit)
    settings = replace(settings_in_use(visit), kernel="linear", loss="hinge")
    trained = result_for(visit, settings, "margin")
    result = replace(trained, problem=as_seen(trained.problem))
    problem, model = result.problem, result.model
    if model.norms[0] < SHORTEST_W * settings.delta:
        raise UserError("The best w here is zero, since no line helps. Choose other data.")
    row = chosen_row(visit, problem, partial(_clearest, result))
    projection = Projection(model.parameters[0], float(model.intercepts[0]), problem.X[row])
    words = (
        "With the linear kernel, w is at right angles to the separator, and a point x scores "
        "p‖w‖ + b, where p is how far x lies along w. Scores should reach ±δ, yet J wants w short, "
        "and both are possible only if the points lie far from the separator. "
        f"Here the street is 2δ/‖w‖ = {number(result.margin_width, 3)} wide."
    )
    main = [
        _sum(projection, settings.delta, problem.y[row] == result.positive),
        _picture(visit, result, projection, caption(trained)),
        warning(result),
    ]
    return Panel(main, below=[text(words)], facts=lab.facts(result))


def _clearest(result: Result, rows: Array) -> int:
    """A point far both along w and from it. The class means stand in for w, which moves."""
    X, is_positive = result.problem.X[rows], result.problem.y[rows] == result.positive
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


def _picture(visit: Visit, result: Result, projection: Projection, note: str) -> Block:
    problem = result.problem
    revision = f"{problem.view_key} {problem.feature_names}"
    home = partial(margin_home, result, projection)
    window = window_of(visit, "margin", revision, home)
    plot = zoomable_plot(
        visit,
        "margin",
        "The projection on w",
        margin_scene(result, projection, window),
        window,
        home(window.pixels),
        revision,
        on_pointer=lambda pointer: choose_nearest(visit, problem, pointer, window),
        labels=margin_labels(projection, window, style_of(visit)),
    )
    return box("picture", plot, text(f"Click a training point to project it. {note}", "caption"))
