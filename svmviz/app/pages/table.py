"""The pages, by the last part of their address. The app opens on the first."""

from collections.abc import Callable
from dataclasses import dataclass

from svmviz.app.live.blocks import Block
from svmviz.app.pages import advice, bias, compare, ideas, lab, lessons, tune
from svmviz.app.visit import Visit


@dataclass(frozen=True)
class Page:
    title: str
    build: Callable[[Visit], Block]
    shares_data: bool = True  # it shows the visitor's own experiment, under the toolbar


PAGES = {
    "lab": Page("Lab", lab.page),
    "compare": Page("Compare", compare.page),
    "bias-variance": Page("Bias and variance", bias.page),
    "map": Page("C × σ map", tune.page),
    "which-model": Page("Which model?", advice.page),
    "ideas": Page("Ideas", ideas.page),
    "lessons": Page("Lessons", lessons.page, shares_data=False),
}
