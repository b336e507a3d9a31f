"""The Lab: five sliders, one model, and a panel that says one thing about it at a time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from svmviz.app import descent, judgement, outliers, readouts
from svmviz.app.blocks import Block, as_before, box, choice, details, message, text, unbroken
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
from svmviz.app.drawing import drawing_tools, tool_of, use_tool, with_grid
from svmviz.app.frame import Frame
from svmviz.app.layout import Blocks, Panel, built, lay_out
from svmviz.app.plots import picture, space_picture, style_of
from svmviz.app.point_table import point_table, with_marks
from svmviz.app.training import result_for, temperature_for, with_last_beside
from svmviz.errors import UserError
from svmviz.experiment.definition import View
from svmviz.experiment.problem import Problem
from svmviz.experiment.report import Report
from svmviz.experiment.result import Result
from svmviz.figures.decision import decision_scene, empty_scene, home
from svmviz.figures.regression import relief_figure
from svmviz.figures.scene import Scene
from svmviz.figures.window import Window
from svmviz.lessons.facts import facts_of
from svmviz.model.spec import specs
from svmviz.model.tasks import DESCENT_SETTINGS

RARER_SETTINGS = ("multiclass", "loss", "reduction", "random_state", *DESCENT_SETTINGS[1:])
READOUTS: dict[str, Callable[[Frame, Report], Block | None]] = {  # a task names its own
    "confusion": judgement.by_class,
    "roc": judgement.lagging_roc,
    "errors": judgement.errors_readout,
    "shares": outliers.nu_readout,
}


def page(frame: Frame) -> Block:
    page = lay_out(_controls(frame), built(partial(panel, frame)))
    return box(" ".join([*page.looks, "lab"]), *page.children)


def _controls(frame: Frame) -> Block:
    settings, problem = frame.experiment.settings, frame.problem()
    logistic = "Logistic loss always shades by probability." if settings.loss == "logistic" else ""
    weights = [lab_control(frame, name) for name in of_the_task(frame, "class_weight")]
    is_lopsided = has_lopsided_classes(frame)
    return box(
        "controls",
        *(
            lab_control(frame, name)
            for name in ("kernel", *main_sliders(frame), *kernel_sliders(settings))
        ),
        *(weights if is_lopsided else ()),
        focus_control(frame),
        control(frame, "surface", "view", menu=False) if _has_surface(problem) else None,
        details(
            "More settings",
            control(frame, "shading", "view", reason=logistic) if problem.classes else None,
            *(() if is_lopsided else weights),
            *(lab_control(frame, name) for name in of_the_task(frame, *RARER_SETTINGS)),
        ),
    )


def _has_surface(problem: Problem) -> bool:
    return problem.is_plane and problem.task_entry.picture == "numbers"


def panel(frame: Frame) -> Panel:
    """The picture, the headline above it, and the open tab beside it."""
    name = _open_tab(frame)
    is_asked_for = name == "descent" and not descent.obstacle(frame)
    lags = is_asked_for and frame.moves_the_optimum
    in_front = frame.experiment.settings.trainer == "descent"
    whole = _drawn(frame, with_descent=is_asked_for or in_front, lags=lags)
    report, tab = None, TABS[name]
    if whole.report:
        report = Report(judgement.judged(frame, whole.report.result))
        headline = readouts.headline(report, frame.experiment.view.scoring)
        warning = readouts.warning_with_cure(report, of_descent=name != "descent")
        whole = replace(whole, headline=headline, warning=warning)
    contents = tab.contents(frame, report) if report or not tab.needs_model else ()
    return replace(
        whole, side=[_tab_bar(frame, name), replace(box("tab", *contents), id=f"tab-{name}")]
    )


def picture_panel(frame: Frame, *, with_descent: bool = False) -> Panel:
    """The picture alone, for a lesson or another site's page."""
    with_descent = with_descent and bool(of_the_task(frame, "trainer"))
    alone = _drawn(frame, with_descent=with_descent)
    if not alone.report:
        return replace(alone, warning=alone.headline and alone.headline.children[0])
    result = alone.report.result
    curves = descent.curves(frame, result) if with_descent else None
    return replace(alone, warning=readouts.warning(result), curves=curves, facts=facts_of(result))


def _drawn(frame: Frame, *, with_descent: bool, lags: bool = False) -> Panel:
    """With no model, the headline says why. Descent that `lags` stays as it was last shown."""
    state, problem, view = frame.state, frame.problem(), frame.experiment.view
    on_pointer = None if tool_of(state) == "explore" else use_tool

    def show(result: Result | None, draw: Callable[[Window], Scene]) -> Block:
        def marked(window: Window) -> Scene:
            return with_marks(frame, result, with_grid(state, window, draw(window)))

        return picture(frame, "lab", "The model", problem, result, marked, on_pointer=on_pointer)

    try:
        settings = frame.settings(trainer=frame.experiment.settings.trainer)
        both = (with_descent and not lags) or settings.trainer == "descent"
        finished = result_for(frame, settings, both_trainers=both)
    except UserError as error:
        why = message(problem.hint, "hint") if problem.hint else message(str(error))
        return Panel(
            [show(None, partial(empty_scene, problem))] if problem.can_draw else [],
            headline=box("stats", why),
            tools=drawing_tools(state),
            facts={"train_rows": problem.train_rows},
        )
    result = descent.replayed(frame, finished)
    temperature = temperature_for(frame, finished) if result is finished else None
    # After a single step the pale line stays for a moment, rather than blink.
    drawn = with_last_beside(frame, result) if lags and not frame.is_mid_drag else result
    plot = show(result, lambda window: decision_scene(drawn, window, temperature, view.threshold))
    if _has_surface(problem) and view.surface == "relief" and not on_pointer:
        window = replace(home(result.problem), is_rough=frame.is_mid_drag)
        relief = relief_figure(result, window, style_of(frame))
        plot = space_picture(
            frame, "relief", f"The model in 3-D. {readouts.summary(result)}", relief
        )
    frame.models["The model"] = finished.at_step(view.replay)  # with every row
    player = None
    if with_descent:
        player = as_before("replay") if lags else descent.replay_controls(result)
    return Panel([plot], tools=drawing_tools(state), player=player, report=Report.of(result))


def _model_tab(frame: Frame, report: Report | None) -> Blocks:
    primer = text(unbroken(frame.problem().task_entry.primer), "primer")
    if not report:
        return [primer]
    return [
        primer,
        readouts.hyperplane(report),
        readouts.support_by_class(report),
        readouts.heaviest(report),
        readouts.objective(report),
        readouts.in_python(report.result),
    ]


def _scores_tab(frame: Frame, report: Report) -> Blocks:
    own = [READOUTS[name](frame, report) for name in report.result.problem.task_entry.readouts]
    choices = box("choices", judgement.split_button(frame.state), scoring_control(frame))
    return [*own, choices, *judgement.folds_choice(frame, report.result)]


class SideTab(NamedTuple):
    contents: Callable[..., Blocks]  # of the frame and the report
    needs_model: bool = True  # otherwise the report may be None
    needs: tuple[str, ...] = ()  # settings that the task must have


TABS = {  # by their names in `View.panel`
    "model": SideTab(_model_tab, needs_model=False),
    "points": SideTab(point_table, needs_model=False),
    "scores": SideTab(_scores_tab),
    "descent": SideTab(descent.tab, needs=("trainer",)),
}


def _tabs(frame: Frame) -> list[str]:
    return [name for name, tab in TABS.items() if of_the_task(frame, *tab.needs) == [*tab.needs]]


def _open_tab(frame: Frame) -> str:
    """Unless one was chosen, it is the one that matters most about this model."""
    chosen, offered = frame.experiment.view.panel, _tabs(frame)
    if chosen in offered:
        return chosen
    if frame.experiment.settings.trainer == "descent" and "descent" in offered:
        return "descent"
    return "scores" if has_lopsided_classes(frame) else "model"


def _tab_bar(frame: Frame, name: str) -> Block:
    spec = specs(View)["panel"]
    options = [(tab, spec.choices[tab], "") for tab in _tabs(frame)]
    bar = choice(
        "view-panel", spec.label, name, options, lambda state, tab: state.set("view", panel=tab)
    )
    return box("tabs", bar)
