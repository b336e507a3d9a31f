"""The Lab: five sliders, one model, and everything about it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from svmviz.app import descent, judgement, outliers, readouts
from svmviz.app.blocks import Block, as_before, box, details, message, text
from svmviz.app.controls import (
    control,
    focus_control,
    has_lopsided_classes,
    kernel_sliders,
    lab_control,
    main_sliders,
    of_the_task,
    scoring_control,
)
from svmviz.app.drawing import drawing_tools, tool_of, use_tool
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel, built, lay_out
from svmviz.app.plots import picture, space_picture, style_of
from svmviz.app.training import result_for, temperature_for, with_last_beside
from svmviz.errors import UserError
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result
from svmviz.figures.decision import decision_scene, empty_scene, home
from svmviz.figures.regression import relief_figure
from svmviz.lessons.facts import facts_of
from svmviz.model.tasks import CLASSES, DESCENT_SETTINGS, OUTLIERS, REGRESSION

RARER_SETTINGS = ("loss", "reduction", "random_state", *DESCENT_SETTINGS[1:])
THRESHOLD_CONTROLS = ("threshold", "roc")


def page(frame: Frame) -> Block:
    settings = frame.experiment.settings
    logistic = "Logistic loss always shades by probability." if settings.loss == "logistic" else ""
    is_lopsided = has_lopsided_classes(frame)
    problem = frame.problem()
    has_classes = problem.task_entry.has_classes
    first = of_the_task(frame, "kernel", "trainer")
    controls = box(
        "controls",
        box("pair", *(lab_control(frame, name, menu=name == "kernel") for name in first)),
        *(lab_control(frame, name) for name in (*main_sliders(frame), *kernel_sliders(settings))),
        lab_control(frame, "class_weight") if is_lopsided else None,
        focus_control(frame),
        control(frame, "surface", "view", menu=False) if _has_surface(problem) else None,
        details(
            "More settings",
            control(frame, "shading", "view", reason=logistic) if has_classes else None,
            lab_control(frame, "class_weight") if has_classes and not is_lopsided else None,
            scoring_control(frame),
            *(lab_control(frame, name) for name in of_the_task(frame, *RARER_SETTINGS)),
        ),
    )
    primer = text(READOUTS[problem.task].primer, "caption")
    return lay_out(box("column", controls, primer), built(partial(panel, frame)))


def _has_surface(problem: Problem) -> bool:
    return problem.is_plane and problem.task_entry.predicts_numbers


def panel(frame: Frame, *, with_descent: bool = True, with_readouts: bool = True) -> Panel:
    state, problem = frame.state, frame.problem()
    with_descent = with_descent and bool(of_the_task(frame, "trainer"))
    on_pointer = None if tool_of(state) == "explore" else use_tool
    show = partial(picture, frame, "lab", "The model", problem, on_pointer=on_pointer)
    try:
        settings = frame.settings(trainer=frame.experiment.settings.trainer)
        lags = with_readouts and _descent_lags(frame)
        both = (with_descent and not lags) or settings.trainer == "descent"
        finished = result_for(frame, settings, both_trainers=both)
    except UserError as error:
        if not problem.can_draw:
            raise
        hint = message(problem.hint, "hint") if problem.hint else message(str(error))
        empty = show(None, partial(empty_scene, problem))
        return Panel(
            [empty],
            headline=box("stats", hint),
            tools=drawing_tools(state),
            warning=None if with_readouts else hint,
            side=[box("readout")],
            facts={"train_rows": problem.train_rows},
        )
    result = descent.replayed(frame, finished)
    temperature = temperature_for(frame, finished) if result is finished else None
    threshold = frame.experiment.view.threshold
    # After a single step the pale line stays for a moment, rather than blink.
    drawn = with_last_beside(frame, result) if lags and not frame.is_mid_drag else result
    plot = show(result, lambda window: decision_scene(drawn, window, temperature, threshold))
    if _has_surface(problem) and frame.experiment.view.surface == "relief" and not on_pointer:
        window = replace(home(result.problem), is_rough=frame.is_mid_drag)
        relief = relief_figure(result, window, style_of(frame))
        plot = space_picture("relief", f"The model in 3-D. {readouts.summary(result)}", relief)
    frame.models["The model"] = finished.at_step(frame.experiment.view.replay)  # with every row
    curves = player = None
    if with_descent:
        curves = None if lags else descent.curves(frame, result)
        player = as_before("replay") if lags else descent.replay_controls(result)
    bare = Panel(
        [plot],
        tools=drawing_tools(state),
        player=player,
        warning=readouts.warning(result),
        curves=curves,
        facts={} if with_readouts else facts_of(result),
    )
    return READOUTS[problem.task].add(frame, result, bare) if with_readouts else bare


def _descent_lags(frame: Frame) -> bool:
    """Behind the optimum, descent waits until the hand rests: it would halve the frame rate."""
    moves_the_model = frame.drag is not None and frame.drag.control not in THRESHOLD_CONTROLS
    return moves_the_model and frame.experiment.settings.trainer == "exact"


def _lagging(frame: Frame, id: str, build: Callable[[], Block | None]) -> Block | None:
    """A readout that waits along with descent, and is dimmed once it is well behind."""
    if _descent_lags(frame):
        return as_before(id, dimmed=frame.is_mid_drag)
    return replace(block, id=id) if (block := build()) else None


def _of_descent(frame: Frame, result: Result, bare: Panel) -> list[Block | None]:
    """The verdict, the curves and the update rule."""
    curves = _lagging(frame, "history", lambda: bare.curves)
    return [
        _lagging(frame, "verdict", partial(descent.progress_note, frame, result)),
        curves or as_before("history", dimmed=True),  # while descent trains, so that nothing jumps
        _lagging(frame, "update-rule", partial(descent.update_rule, result)),
    ]


def _of_classes(frame: Frame, result: Result, bare: Panel) -> Panel:
    judged = judgement.judged(frame, result)
    of_descent, objective = _of_descent(frame, result, bare), readouts.objective(result)
    by_class, roc = judgement.by_class(judged), partial(judgement.roc_readout, frame, judged)
    # What matters most about this model comes first.
    if judgement.leading_scoring(frame, result) != "accuracy" and not result.is_descent:
        side = [by_class, roc(), objective, *of_descent]
    else:
        side = [*of_descent, objective, by_class, _lagging(frame, "roc-readout", roc)]
    side.insert(int(result.is_descent), readouts.heaviest(result))
    return replace(
        bare,
        headline=readouts.headline(result, judgement.held_out_stats(frame, judged)),
        warning=readouts.warning(result, of_descent=False) or judgement.one_class_warning(result),
        side=side,
    )


def _of_regression(frame: Frame, result: Result, bare: Panel) -> Panel:
    judged = judgement.judged(frame, result)
    of_descent = _of_descent(frame, result, bare)
    own = [judgement.errors_readout(judged), readouts.heaviest(result), readouts.objective(result)]
    side = [*of_descent, *own] if result.is_descent else [*own, *of_descent]
    return replace(
        bare,
        headline=readouts.headline(result, judgement.held_out_stats(frame, judged)),
        warning=readouts.warning(result, of_descent=False),
        side=side,
    )


def _of_outliers(frame: Frame, result: Result, bare: Panel) -> Panel:
    side = [outliers.nu_readout(frame, result), readouts.objective(result)]
    return replace(bare, headline=readouts.headline(result), side=side)


class Readouts(NamedTuple):
    add: Callable[[Frame, Result, Panel], Panel]
    primer: str


READOUTS = {
    CLASSES: Readouts(
        _of_classes,
        "Each point gets a score f. The separator, or decision boundary, is where f = 0, and the "
        "margins are where f = ±δ. Training looks for the model with the lowest cost J.",
    ),
    REGRESSION: Readouts(
        _of_regression,
        "The model f predicts a number. A point within ε of it, inside the tube, costs nothing; "
        "any other pays for its distance from the tube. Training looks for the lowest cost J.",
    ),
    OUTLIERS: Readouts(
        _of_outliers,
        "With no labels, the model draws a region, f ≥ 0, that holds all but a share ν of the "
        "points. The rest are outliers. As σ shrinks, the region breaks into clusters.",
    ),
}
