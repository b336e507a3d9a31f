"""The pages, by the last part of their address. The app opens on the first."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl

from svmviz.app.blocks import Block, box
from svmviz.app.data_menu import top_row
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel, built
from svmviz.app.lesson_place import arrive_in_lesson
from svmviz.app.pages import advice, bias_variance, comparison, ideas, lab, lessons, tuning
from svmviz.app.state import State
from svmviz.errors import UserError
from svmviz.experiment.link import from_fields


@dataclass(frozen=True)
class Page:
    title: str
    content: Callable[[Frame], Block]
    shares_data: bool = True  # it shows the visitor's own experiment, under the choice of data

    def build(self, frame: Frame) -> Block:
        if not self.shares_data:
            return self.content(frame)
        panel = built(lambda: Panel([self.content(frame)]))
        return box("content", top_row(frame.state), *panel.main)


PAGES = {
    "lab": Page("Lab", lab.page),
    "compare": Page("Compare", comparison.page),
    "bias-variance": Page("Bias and variance", bias_variance.page),
    "map": Page("C × σ map", tuning.page),
    "which-model": Page("Which model?", advice.page),
    "ideas": Page("Ideas", ideas.page),
    "lessons": Page("Lessons", lessons.page, shares_data=False),
}


def arrive(query: str, state: State) -> State:
    """The event of opening an address."""
    fields = dict(parse_qsl(query, keep_blank_values=True))
    try:
        state = state.open(from_fields(fields))
    except UserError as error:
        notice = f"This link cannot be opened, so these are the defaults. {error}"
        state = replace(state, notice=notice)
    return arrive_in_lesson(state, fields)
