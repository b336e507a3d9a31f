"""The Lab: five sliders, one model, and everything about it."""

import math
from functools import partial
from typing import Any

from svmviz.app import readouts
from svmviz.app.controls import (
    DESCENT_SETTINGS,
    MAIN_SLIDERS,
    control,
    kernel_sliders,
    rarer_controls,
    settings_in_use,
)
from svmviz.app.drawing import drawing_tools, pointer_handler
from svmviz.app.live.blocks import Block, box, details, message
from svmviz.app.replay import history, replay_controls, replayed
from svmviz.app.stage import Panel, focus_control, lay_out, picture
from svmviz.app.training import result_for, temperature_for
from svmviz.app.visit import Visit
from svmviz.errors import UserError
from svmviz.experiment.result import Result
from svmviz.figures.decision import decision_scene, empty_scene


def page(visit: Visit) -> Block:
    settings = visit.experiment.settings
    logistic = "Logistic loss always shades by probability." if settings.loss == "logistic" else ""
    controls = box(
        "controls",
        box("pair", control(visit, "kernel"), control(visit, "trainer", menu=False)),
        *(control(visit, name, settings) for name in (*MAIN_SLIDERS, *kernel_sliders(settings))),
        focus_control(visit),
        details(
            "More settings",
            control(visit, "shading", part="view", reason=logistic),
            *rarer_controls(visit, settings),
            *(control(visit, name, settings) for name in DESCENT_SETTINGS),
        ),
    )
    return lay_out(controls, partial(panel, visit))


def panel(visit: Visit, *, tools: bool = True) -> Panel:
    problem = visit.problem()
    toolbar = drawing_tools(visit) if tools else None
    show = partial(picture, visit, "lab", "The model", problem, on_pointer=pointer_handler(visit))
    try:
        finished = result_for(visit, settings_in_use(visit, exact=False))
    except UserError as error:
        if not problem.is_plane:
            raise
        hint = box("stats", message(problem.hint, "hint") if problem.hint else message(str(error)))
        return Panel([hint, toolbar, show(None, partial(empty_scene, problem))], [box("readout")])
    result = replayed(visit, finished)
    temperature = temperature_for(visit, finished) if result is finished else None
    plot = show(result, lambda window: decision_scene(result, window, temperature))
    main = [readouts.headline(result), toolbar, plot, replay_controls(visit, result)]
    side = [
        readouts.warning(result),
        history(visit, result),
        readouts.substrings(result),
        readouts.confusion(result),
        readouts.objective(result),
    ]
    return Panel(main, side, facts=facts(result))


def facts(result: Result) -> dict[str, Any]:
    if result.provisional:
        return {}
    problem, weights = result.problem, result.model.weights
    norm, line = float(result.model.norms[result.column]), {}
    if problem.is_plane and weights is not None and norm > 0:
        across, up = weights[result.column]
        offset = abs(result.model.intercepts[result.column]) / norm
        line = {"angle": math.degrees(math.atan2(up, across)), "offset": offset}
    return line | {
        "norm": norm,
        "mistakes": int((result.predicted != problem.y)[problem.is_train].sum()),
        "train_accuracy": result.accuracy(train=True),
        "test_accuracy": result.accuracy(train=False),
        "margin_width": result.margin_width,
        "support_vectors": len(result.fit.optimum.support),
        "objective": result.model.objective,
        "excess": result.excess,
        "equivalent_C": result.settings.equivalent_C(result.problem.train_rows),
        "train_rows": result.problem.train_rows,
    }
