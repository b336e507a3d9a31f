"""A page cut down to fit in a frame on somebody else's: one plot and its sliders, or one step."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlencode

from svmviz.app.blocks import Block, box, element, stat
from svmviz.app.controls import kernel_sliders
from svmviz.app.data_menu import any_control
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel
from svmviz.app.state import Embedding, State
from svmviz.errors import UserError
from svmviz.experiment.link import to_query
from svmviz.lessons.facts import FACTS
from svmviz.lessons.lesson import CONTROLS

# The browser puts the whole address in place of {link}.
IFRAME = '<iframe src="{link}" title="svmviz" width="760" height="560" style="border:0"></iframe>'
FACTS_SHOWN = (
    "train_accuracy",
    "test_accuracy",
    "error",
    "test_r2",
    "squared_error",
    "train_outliers",
)


def arrive_embedded(state: State, fields: Mapping[str, str]) -> State:
    if fields.get("only") not in ("plot", "step"):
        return state
    names = dict.fromkeys(filter(None, map(str.strip, fields.get("sliders", "").split(","))))
    known = tuple(name for name in names if name in CONTROLS)
    state = replace(state, embedding=Embedding(fields["only"], known))
    for name in names.keys() - known:
        return replace(state, notice=f"There is no slider {name[:40]!r}. Try C, lam or sigma.")
    return state


def embedding_query(embedding: Embedding) -> str:
    """The fields that an address gains."""
    sliders = {"sliders": ",".join(embedding.sliders)} if embedding.sliders else {}
    return urlencode({"only": embedding.only, **sliders}, safe=",")


def suggested(state: State) -> Embedding:
    """What Share offers: the plot, with the sliders that most change it."""
    settings = state.experiment.settings
    with suppress(UserError):  # a link's file may be still to come
        settings = state.problem().posed(settings)
    names = ["C", "epsilon", "nu", "sigma", *kernel_sliders(settings), "learning_rate"]
    return Embedding("plot", tuple(name for name in names if not settings.why_unused(name)))


def embedded_plot(frame: Frame, panel: Panel) -> Block:
    assert frame.state.embedding
    controls = [any_control(frame, name) for name in frame.state.embedding.sliders]
    numbers = [
        stat(FACTS[name].label, FACTS[name].show(panel.facts[name]))
        for name in FACTS_SHOWN
        if panel.facts.get(name) is not None and not panel.headline
    ]
    whole = f"?{to_query(frame.experiment)}"
    pictures = [panel.in_space] if panel.in_space else panel.main
    return box(
        "embedded",
        box("plot-column", panel.headline, *pictures, panel.player),
        panel.warning,
        box("controls", *controls) if controls else None,
        box("stats", *numbers, element("a", text="Open in svmviz", href=whole, target="_blank")),
    )
