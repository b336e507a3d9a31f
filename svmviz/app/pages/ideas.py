"""Pictures of the ideas behind the model, on the visitor's own data and settings."""

from dataclasses import replace
from functools import partial

from svmviz.app.controls import control, kernel_sliders, settings_in_use
from svmviz.app.ideas.table import IDEAS, Idea
from svmviz.app.live.blocks import Block, box, button, message
from svmviz.app.stage import Panel, lay_out
from svmviz.app.toolbar.data_options import choose_source
from svmviz.app.visit import Visit
from svmviz.errors import UserError
from svmviz.experiment.value import SOURCES


def page(visit: Visit) -> Block:
    name = visit.experiment.view.idea
    idea = IDEAS[name]
    # An idea that offers no choice of kernel has its own, and all its sliders act on that.
    settings = settings_in_use(visit) if "kernel" in idea.settings else None
    names = [*idea.settings, *(kernel_sliders(settings) if settings else ())]
    controls = [control(visit, name, settings, menu=name == "kernel") for name in names]
    bench = lay_out(
        box("controls", *controls, _best_data(visit, idea)), partial(_panel, visit, idea)
    )
    # With an id of its own, one idea's plots are not reused for the next one's.
    bench = replace(bench, id=f"idea-{name}")
    return box("ideas", control(visit, "idea", part="view", menu=False), bench)


def _panel(visit: Visit, idea: Idea) -> Panel:
    try:
        panel = idea.panel(visit)
    except UserError as error:
        return Panel([message(str(error), "hint")])
    return Panel([box("explanation", *panel.below), *panel.main])


def _best_data(visit: Visit, idea: Idea) -> Block | None:
    if visit.experiment.data.source == idea.best_on:
        return None
    load = partial(choose_source, visit, idea.best_on)
    help = "The data that shows this idea most clearly. Undo, in the Lab, brings yours back."
    return button("best-data", f"See it on {SOURCES[idea.best_on]}", load, help=help)
