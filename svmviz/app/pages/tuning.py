"""The C × σ map: a held-out score over a grid, and a click to load any cell."""

from dataclasses import replace
from functools import partial

from svmviz.analysis.tuning import Tuning, measure_map
from svmviz.app.blocks import Block, box, button, message, progress, text
from svmviz.app.controls import control, focus_control, model_controls
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel, built, lay_out
from svmviz.app.plots import Pointer, chart, picture
from svmviz.app.readouts import headline, warning
from svmviz.app.state import State
from svmviz.app.training import result_for
from svmviz.experiment.result import for_trainer
from svmviz.experiment.tuning import cell_settings, choice_in_words, measure_name, search_of
from svmviz.figures.decision import decision_scene
from svmviz.figures.tuning import map_scene
from svmviz.lessons.facts import facts_of
from svmviz.model.settings import Settings
from svmviz.model.spec import AUTO


def page(frame: Frame) -> Block:
    more = (control(frame, name, part="view") for name in ("scoring", "grid"))
    controls = model_controls(frame, box("pair", *more), focus_control(frame))
    return lay_out(controls, built(partial(panel, frame)))


def panel(frame: Frame, *, with_numbers: bool = True) -> Panel:
    settings = frame.settings()
    result, problem = result_for(frame, settings), frame.problem(settings)
    tuning = _map_so_far(frame, settings)
    verdict, facts = [message("Measuring…", "verdict")], {}
    if tuning.finished_rows == len(tuning.sigmas):
        verdict = [message(choice_in_words(tuning, problem, settings), "verdict")]
        verdict += [_use_button(tuning, settings)] * with_numbers
        (C, sigma), score = tuning.chosen, float(tuning.scores[tuning.place(*tuning.chosen)])
        if not result.provisional:
            facts = {"best_accuracy": score, "best_C": C, "best_sigma": sigma} | facts_of(result)
    scene = map_scene(tuning, settings, measure_name(problem, tuning.scoring))
    advice = "Click a cell to load its model."
    if problem.held_out == "test":
        advice += " The test rows take no part in the map."
    load = partial(_load, tuning, settings)
    the_map = box(
        "half",
        box("choice", *verdict),
        chart(frame, "map", "The C × σ map", scene, look="map", on_pointer=load),
        progress(tuning.finished_rows, len(tuning.sigmas)),
        text(advice, "caption"),
    )
    draw = partial(decision_scene, result)
    model = picture(frame, "tuned", "The model", result.problem, result, draw, look="map")
    beside = box("half", headline(result) if with_numbers else None, model, warning(result))
    return Panel([box("sides", the_map, beside)], facts=facts)


def _map_so_far(frame: Frame, settings: Settings) -> Tuning:
    view, seed = frame.experiment.view, frame.experiment.data.seed
    others = replace(
        for_trainer(settings, "exact"), C=1, sigma=AUTO
    )  # so that a drag keeps the map
    search = frame.work.now(
        search_of, frame.problem(settings), others, view.grid, view.scoring, seed
    )
    return measure_map(search, lambda task, jobs: [frame.work.later(task, *job) for job in jobs])


def _use_button(tuning: Tuning, settings: Settings) -> Block:
    chosen = cell_settings(*tuning.chosen, settings)
    in_use = replace(settings, **chosen) == settings
    label = "In use" if in_use else "Use it"
    return button("use-best", label, partial(State.load, **chosen), look="primary" * in_use)


def _load(tuning: Tuning, settings: Settings, state: State, pointer: Pointer) -> State:
    def nearest(values: list[float], place: float) -> float:
        return values[max(0, min(round(place), len(values) - 1))]

    C, sigma = nearest(tuning.Cs.tolist(), pointer.x), nearest(tuning.sigmas.tolist(), pointer.y)
    return state.load(**cell_settings(C, sigma, settings))
