"""The C × σ map: held-out accuracy over a grid, and a click to load any cell."""

from dataclasses import replace
from functools import partial

from svmviz.analysis.tuning import GRIDS, Tuning
from svmviz.app.controls import control, model_controls, settings_in_use
from svmviz.app.live.blocks import Block, box, message, progress, text
from svmviz.app.pages import lab
from svmviz.app.plots import Pointer, chart
from svmviz.app.readouts import headline, warning
from svmviz.app.stage import Panel, focus_control, lay_out, picture
from svmviz.app.training import result_for
from svmviz.app.visit import Visit
from svmviz.experiment.search import best_in_words, map_row, measure_name
from svmviz.figures.decision import decision_scene
from svmviz.figures.tuning_map import map_scene
from svmviz.model.settings import Settings


def page(visit: Visit) -> Block:
    more = control(visit, "grid", part="view"), focus_control(visit)
    return lay_out(model_controls(visit, settings_in_use(visit), *more), partial(panel, visit))


def panel(visit: Visit) -> Panel:
    settings = settings_in_use(visit)
    result = result_for(visit, settings)
    problem = visit.problem(settings.kernel)
    tuning, done = _map_so_far(visit, settings)
    finished = done == len(tuning.sigmas)

    def load(pointer: Pointer) -> None:
        def nearest(values: list[float], place: float) -> float:
            return values[max(0, min(round(place), len(values) - 1))]

        C, sigma = (
            nearest(tuning.Cs.tolist(), pointer.x),
            nearest(tuning.sigmas.tolist(), pointer.y),
        )
        visit.set("settings", C=C, sigma=settings.sigma if settings.why_unused("sigma") else sigma)

    scene = map_scene(tuning, settings, measure_name(problem), finished=finished)
    advice = "Click a cell to load its model."
    if problem.held_out == "test":
        advice += " The test rows take no part in the map."
    the_map = box(
        "half",
        message(best_in_words(tuning, problem, settings) if finished else "Measuring…", "verdict"),
        chart(visit, "map", "The C × σ map", scene, look="map", on_pointer=load),
        progress(done, len(tuning.sigmas)),
        text(advice, "caption"),
    )
    draw = partial(decision_scene, result)
    model = picture(visit, "tuned", "The model", result.problem, result, draw, look="map")
    facts = {}
    if finished:
        C, sigma = tuning.best[0]
        facts = {"best_accuracy": float(tuning.scores.max()), "best_C": C, "best_sigma": sigma}
        facts = {} if result.provisional else facts | lab.facts(result)
    sides = box("sides", the_map, box("half", headline(result), model, warning(result)))
    return Panel([sides], facts=facts)


def _map_so_far(visit: Visit, settings: Settings) -> tuple[Tuning, int]:
    problem, grid = visit.problem(settings.kernel), GRIDS[visit.experiment.view.grid]
    sigmas = grid.sigmas[:1] if settings.why_unused("sigma") else grid.sigmas
    seed, rows = visit.experiment.data.seed, {}
    # The middle first: that is where the best cells usually are.
    for sigma in sorted(sigmas, key=lambda sigma: max(sigma, 1 / sigma)):
        at_sigma = replace(settings, C=1, sigma=sigma)
        key = "map row", problem.key, at_sigma, grid.Cs
        if row := visit.work.later(key, map_row, problem, at_sigma, grid.Cs, seed):
            rows[sigma] = row
    return Tuning.from_rows(grid.Cs, sigmas, rows), len(rows)
