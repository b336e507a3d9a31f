"""The Lab: five sliders, one model, and everything about it."""

from dataclasses import replace
from functools import partial

from svmviz.app import descent, judgement, readouts
from svmviz.app.blocks import Block, box, details, message, text
from svmviz.app.controls import (
    MAIN_SLIDERS,
    control,
    focus_control,
    has_lopsided_classes,
    kernel_sliders,
    lab_control,
)
from svmviz.app.drawing import drawing_tools, tool_of, use_tool
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel, built, lay_out
from svmviz.app.plots import picture
from svmviz.app.training import result_for, temperature_for
from svmviz.errors import UserError
from svmviz.experiment.result import DESCENT_SETTINGS, Result
from svmviz.figures.decision import decision_scene, empty_scene
from svmviz.lessons.facts import facts_of

PRIMER = (
    "Each point gets a score f. The separator, or decision boundary, is where f = 0, and the "
    "margins are where f = ±δ. Training looks for the model with the lowest cost J."
)
RARER_SETTINGS = ("loss", "reduction", "random_state", *DESCENT_SETTINGS[1:])


def page(frame: Frame) -> Block:
    settings = frame.experiment.settings
    logistic = "Logistic loss always shades by probability." if settings.loss == "logistic" else ""
    is_lopsided = has_lopsided_classes(frame)
    controls = box(
        "controls",
        box("pair", lab_control(frame, "kernel"), lab_control(frame, "trainer", menu=False)),
        *(lab_control(frame, name) for name in (*MAIN_SLIDERS, *kernel_sliders(settings))),
        lab_control(frame, "class_weight") if is_lopsided else None,
        focus_control(frame),
        details(
            "More settings",
            control(frame, "shading", "view", reason=logistic),
            None if is_lopsided else lab_control(frame, "class_weight"),
            control(frame, "scoring", "view"),
            *(lab_control(frame, name) for name in RARER_SETTINGS),
        ),
    )
    return lay_out(box("column", controls, text(PRIMER, "caption")), built(partial(panel, frame)))


def panel(frame: Frame, *, with_descent: bool = True, with_readouts: bool = True) -> Panel:
    state, problem = frame.state, frame.problem()
    on_pointer = None if tool_of(state) == "explore" else use_tool
    show = partial(picture, frame, "lab", "The model", problem, on_pointer=on_pointer)
    try:
        settings = frame.settings(trainer=frame.experiment.settings.trainer)
        both = with_descent or settings.trainer == "descent"
        finished = result_for(frame, settings, both_trainers=both)
    except UserError as error:
        if not problem.is_plane:
            raise
        hint = message(problem.hint, "hint") if problem.hint else message(str(error))
        empty = show(None, partial(empty_scene, problem))
        return Panel(
            [empty],
            headline=box("stats", hint),
            tools=drawing_tools(state),
            warning=None if with_readouts else hint,
            side=[box("readout")],
        )
    result = descent.replayed(frame, finished)
    temperature = temperature_for(frame, finished) if result is finished else None
    threshold = frame.experiment.view.threshold
    plot = show(result, lambda window: decision_scene(result, window, temperature, threshold))
    frame.models["The model"] = finished.at_step(frame.experiment.view.replay)  # with every row
    curves = descent.curves(frame, result) if with_descent else None
    bare = Panel(
        [plot],
        tools=drawing_tools(state),
        player=descent.replay_controls(result) if with_descent else None,
        warning=readouts.warning(result),
        curves=curves,
        facts=facts_of(result),
    )
    return _with_readouts(frame, result, bare) if with_readouts else bare


def _with_readouts(frame: Frame, result: Result, bare: Panel) -> Panel:
    judged = judgement.judged(frame, result)
    note = descent.progress_note(frame, result)
    of_descent = [bare.curves, descent.update_rule(result)]
    by_class = [judgement.by_class(judged), judgement.roc_readout(frame, judged)]
    # What matters most about this model comes first.
    side = [note, *of_descent, readouts.objective(result), *by_class]
    if judgement.leading_scoring(frame, result) != "accuracy" and not result.is_descent:
        side = [*by_class, readouts.objective(result), note, *of_descent]
    side.insert(int(result.is_descent), readouts.heaviest(result))
    return replace(
        bare,
        headline=readouts.headline(result, judgement.held_out_stats(frame, judged)),
        warning=readouts.warning(result, of_descent=False) or judgement.one_class_warning(result),
        side=side,
    )
