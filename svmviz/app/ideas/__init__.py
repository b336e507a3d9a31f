"""The ideas, by their name in a link. Each module holds one whole: maths, figure and panel."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from svmviz.app.frame import Frame
from svmviz.app.ideas import bump, bump_sum, cost, lift, margin, sparse
from svmviz.app.layout import Panel


@dataclass(frozen=True)
class Idea:
    panel: Callable[[Frame], Panel]
    settings: tuple[str, ...]  # those that act on the picture
    best_on: str  # the built-in set that shows it most clearly
    fixed: Mapping[str, Any] = field(default_factory=dict)  # settings that it has its own way


IDEAS = {
    "cost": Idea(cost.panel, ("kernel", "loss", "C", "lam", "delta", "sigma"), "overlap"),
    "margin": Idea(margin.panel, ("C", "lam", "delta"), "blobs", margin.FIXED),
    "lift": Idea(lift.panel, ("C", "lam", "delta"), "circles", lift.FIXED),
    "bump": Idea(bump.panel, ("sigma",), "moons", bump.FIXED),
    "sum": Idea(bump_sum.panel, ("C", "lam", "delta", "sigma"), "moons", bump_sum.FIXED),
    "sparse": Idea(sparse.panel, ("C", "sigma", "random_state"), "overlap", sparse.FIXED),
}
