"""One landmark, and the feature that it makes."""

from functools import partial

import numpy as np

from svmviz.app.controls import settings_in_use
from svmviz.app.ideas.parts import choose_nearest, chosen_row, space_picture, suitable
from svmviz.app.live.blocks import box, text
from svmviz.app.plots import style_of
from svmviz.app.stage import Panel, picture
from svmviz.app.visit import Visit
from svmviz.experiment.problem import Array, Problem
from svmviz.figures.ideas.bumps import bump_figure, bump_scene, similarity

AT_ONE_SIGMA = np.exp(-1 / 2)


def panel(visit: Visit) -> Panel:
    problem, sigma = suitable(visit, pair=False), settings_in_use(visit).width
    landmark = problem.X[chosen_row(visit, problem, partial(_most_central, problem))]
    others = problem.train_rows - 1
    near = (
        int((similarity(problem, problem.training[0], landmark, sigma) >= AT_ONE_SIGMA).sum()) - 1
    )
    words = (
        "A landmark ℓ gives every point x a new feature, its similarity exp(−‖x − ℓ‖² / (2σ²)). "
        f"That is 1 at the landmark, {AT_ONE_SIGMA:.2f} one σ away and almost 0 beyond 3σ. "
        f"With σ = {sigma:g}, {near:,} of the other {others:,} training points lie within one σ."
    )
    draw, choose = (
        partial(bump_scene, problem, landmark, sigma),
        partial(choose_nearest, visit, problem),
    )
    plane = picture(visit, "landmark", "The landmark", problem, None, draw, on_pointer=choose)
    bump = space_picture("bump", "Its bump", bump_figure(problem, landmark, sigma, style_of(visit)))
    facts = {"within_sigma": near, "train_rows": problem.train_rows}
    return Panel([box("sides", bump, plane)], below=[text(words)], facts=facts)


def _most_central(problem: Problem, rows: Array) -> int:
    Z = problem.Z[rows]
    return rows[((Z - Z.mean(axis=0)) ** 2).sum(axis=1).argmin()]
