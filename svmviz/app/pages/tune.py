"""The C × σ map: held-out accuracy over a grid, and a click to load any cell."""

from dataclasses import replace
from functools import partial

from svmviz.analysis.tuning import GRIDS, Tuning
from svmviz.app.blocks import Block, box, message, progress, text
from svmviz.app.controls import control, focus_control, model_controls
from svmviz.app.frame import Frame
from svmviz.app.layout import Panel, built, lay_out
from svmviz.app.plots import Pointer, chart, picture
from svmviz.app.readouts import headline, warning
from svmviz.app.state import State
from svmviz.app.training import result_for
from svmviz.experiment.search import best_in_words, map_row, measure_name
from svmviz.figures.decision import decision_scene
from svmviz.figures.tuning_map import map_scene
from svmviz.lessons.facts import facts_of
from svmviz.model.settings import Settings


def page(frame: Frame) -> Block:
    more = control(frame, "grid", part="view"), focus_control(frame)
    return lay_out(model_controls(frame, *more), built(partial(panel, frame)))


def panel(frame: Frame) -> Panel:
    settings = frame.settings()
    result = result_for(frame, settings)
    problem = frame.problem(settings)
    tuning, done = _map_so_far(frame, settings)
    finished = done == len(tuning.sigmas)

    def load(state: State, pointer: Pointer) -> State:
        def nearest(values: list[float], place: float) -> float:
            return values[max(0, min(round(place), len(values) - 1))]

        C, sigma = (
            nearest(tuning.Cs.tolist(), pointer.x),
            nearest(tuning.sigmas.tolist(), pointer.y),
        )
        return state.load(C=C, sigma=settings.sigma if settings.why_unused("sigma") else sigma)

    scene = map_scene(tuning, settings, measure_name(problem), finished=finished)
    advice = "Click a cell to load its model."
    if problem.held_out == "test":
        advice += " The test rows take no part in the map."
    the_map = box(
        "half",
        message(best_in_words(tuning, problem, settings) if finished else "Measuring…", "verdict"),
        chart(frame, "map", "The C × σ map", scene, look="map", on_pointer=load),
        progress(done, len(tuning.sigmas)),
        text(advice, "caption"),
    )
    draw = partial(decision_scene, result)
    model = picture(frame, "tuned", "The model", result.problem, result, draw, look="map")
    facts = {}
    if finished:
        C, sigma = tuning.best[0]
        facts = {"best_accuracy": float(tuning.scores.max()), "best_C": C, "best_sigma": sigma}
        facts = {} if result.provisional else facts | facts_of(result)
    sides = box("sides", the_map, box("half", headline(result), model, warning(result)))
    return Panel([sides], facts=facts)


def _map_so_far(frame: Frame, settings: Settings) -> tuple[Tuning, int]:
    problem, grid = frame.problem(settings), GRIDS[frame.experiment.view.grid]
    sigmas = grid.sigmas[:1] if settings.why_unused("sigma") else grid.sigmas
    seed, rows = frame.experiment.data.seed, {}
    # The middle first: that is where the best cells usually are.
    for sigma in sorted(sigmas, key=lambda sigma: max(sigma, 1 / sigma)):
        at_sigma = replace(settings, C=1, sigma=sigma)
        if row := frame.work.later(map_row, problem, at_sigma, grid.Cs, seed):
            rows[sigma] = row
    return Tuning.from_rows(grid.Cs, sigmas, rows), len(rows)
