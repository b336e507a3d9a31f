"""Pictures of the ideas behind the model, on the visitor's own data and settings."""

from dataclasses import replace
from functools import partial

from svmviz.app.blocks import Block, box, button
from svmviz.app.controls import control, kernel_sliders
from svmviz.app.data_menu import with_source
from svmviz.app.frame import Frame
from svmviz.app.ideas import IDEAS, Idea
from svmviz.app.layout import built, lay_out
from svmviz.experiment.value import SOURCES


def page(frame: Frame) -> Block:
    name, settings = frame.experiment.view.idea, frame.experiment.settings
    idea = IDEAS[name]
    in_effect = replace(settings, trainer="exact", **idea.fixed)
    names = [*idea.settings, *(kernel_sliders(settings) if "kernel" in idea.settings else ())]
    controls = [control(frame, name, in_effect=in_effect, menu=name == "kernel") for name in names]
    workbench = lay_out(
        box("controls", *controls, _best_data(frame, idea)),
        built(partial(idea.panel, frame), "hint"),
    )
    # With an id of its own, one idea's plots are not reused for the next one's.
    workbench = replace(workbench, id=f"idea-{name}")
    return box("ideas", control(frame, "idea", "view", menu=False), workbench)


def _best_data(frame: Frame, idea: Idea) -> Block | None:
    if frame.experiment.data.source == idea.best_on:
        return None
    load = partial(with_source, source=idea.best_on)
    help = "The data that shows this idea most clearly. Undo, in the Lab, brings yours back."
    return button("best-data", f"See it on {SOURCES[idea.best_on]}", load, help=help)
