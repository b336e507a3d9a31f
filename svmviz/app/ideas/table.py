"""The ideas, by their name in a link."""

from collections.abc import Callable
from dataclasses import dataclass

from svmviz.app.ideas import bump, bump_sum, cost, lift, margin, sparse
from svmviz.app.stage import Panel
from svmviz.app.visit import Visit


@dataclass(frozen=True)
class Idea:
    panel: Callable[[Visit], Panel]
    settings: tuple[str, ...]  # those that act on the picture
    best_on: str  # the built-in set that shows it most clearly


IDEAS = {
    "cost": Idea(cost.panel, ("kernel", "loss", "C", "lam", "delta", "sigma"), "overlap"),
    "margin": Idea(margin.panel, ("C", "lam", "delta"), "blobs"),
    "lift": Idea(lift.panel, ("C", "lam", "delta"), "circles"),
    "bump": Idea(bump.panel, ("sigma",), "moons"),
    "sum": Idea(bump_sum.panel, ("C", "lam", "delta", "sigma"), "moons"),
    "sparse": Idea(sparse.panel, ("C", "sigma", "random_state"), "overlap"),
}
