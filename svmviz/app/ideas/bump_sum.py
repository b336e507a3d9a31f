"""The support vectors' bumps, added one at a time."""

from dataclasses import replace

from svmviz.analysis.bumps import first_bumps
from svmviz.app.controls import settings_in_use
from svmviz.app.ideas.parts import model_picture, space_picture, suitable
from svmviz.app.live.blocks import box, player, text
from svmviz.app.pages import lab
from svmviz.app.plots import style_of
from svmviz.app.readouts import warning
from svmviz.app.stage import Panel
from svmviz.app.training import result_for
from svmviz.app.visit import Visit
from svmviz.experiment.result import Result
from svmviz.experiment.words import number
from svmviz.figures.ideas.bumps import sum_figure


def panel(visit: Visit) -> Panel:
    problem = suitable(visit)
    settings = replace(settings_in_use(visit), kernel="gaussian", loss="hinge")
    whole = result_for(visit, settings, "sum")
    total = len(whole.model.support)
    asked = visit.experiment.view.bumps
    count = total if asked is None else min(asked, total)
    result = whole if count == total else _so_far(whole, count)

    def add_up_to(bumps: int) -> None:
        # "All" stays all when a slider changes how many that is.
        visit.set("view", bumps=None if bumps == total else bumps)

    negative, positive = (problem.classes[group] for group in whole.model.classes)
    words = (
        "With the Gaussian kernel, each support vector carries a bump of height α/λ: a hill for "
        f"class {positive}, a hollow for {negative}. All {total:,} of them, added to "
        f"b = {number(whole.model.intercepts[0], 3)}, make the score f, and the separator is where "
        "f crosses zero. Press play, or drag the slider below, to add them one at a time."
    )
    surface = space_picture("sum", "The surface f", sum_figure(result, style_of(visit)))
    main = [
        box("sides", surface, model_picture(visit, result)),
        player(
            "bumps", f"{count:,} of {total:,} bumps", total + 1, count, add_up_to, "Bumps added"
        ),
        warning(whole),
    ]
    return Panel(main, below=[text(words)], facts=lab.facts(whole))


def _so_far(whole: Result, count: int) -> Result:
    """The first bumps as a model of their own, which the picture holds against the whole."""
    problem, model = whole.problem, first_bumps(whole.model, count)
    scores = whole.fit.scores.copy()
    scores[problem.drawn] = model.scores(problem.Z[problem.drawn])
    ringed = replace(whole.model, alpha=model.alpha)
    return replace(whole, fit=replace(whole.fit, model=model, optimum=ringed, scores=scores))
