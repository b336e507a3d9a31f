"""Lifting the plane into 3-D, where a flat cut is a curve."""

from dataclasses import replace

from svmviz.analysis.lifting import SeenFromAbove, lift
from svmviz.app.controls import settings_in_use
from svmviz.app.ideas.parts import as_seen, model_picture, space_picture, suitable
from svmviz.app.live.blocks import box, text
from svmviz.app.pages import lab
from svmviz.app.plots import style_of
from svmviz.app.readouts import warning
from svmviz.app.stage import Panel
from svmviz.app.training import result_for
from svmviz.app.visit import Visit
from svmviz.data.scaling import Scaler
from svmviz.experiment.problem import Problem
from svmviz.experiment.words import percent
from svmviz.figures.ideas.lift import lift_figure


def panel(visit: Visit) -> Panel:
    problem = suitable(visit)
    settings = replace(settings_in_use(visit), kernel="linear", loss="hinge")
    lifted = visit.work.now(("lifted", problem.key), _lifted, problem)
    result = result_for(visit, settings, "lift", lifted)
    line = result_for(visit, settings, "line")
    model = SeenFromAbove(**vars(result.model))
    from_above = replace(
        result,
        problem=problem if len(result.problem.y) == len(problem.y) else problem.thinned,
        fit=replace(result.fit, model=model, optimum=model),
    )
    words = (
        "Give each point a third feature, the height x₁² + x₂², and the points rise onto a bowl. "
        "A linear SVM cuts the bowl with a plane, and from above that cut is a circle. It gets "
        f"{percent(result.accuracy(train=True))} of the training points right, where a linear SVM "
        f"without the height gets {percent(line.accuracy(train=True))}."
    )
    bowl = space_picture("lift", "The lifted points", lift_figure(result, style_of(visit)))
    main = [box("sides", bowl, model_picture(visit, from_above)), warning(result)]
    facts = lab.facts(result) | {"flat_accuracy": line.accuracy(train=True)}
    return Panel(
        main, below=[text(words)], facts={} if result.provisional or line.provisional else facts
    )


def _lifted(problem: Problem) -> Problem:
    seen, X = as_seen(problem), lift(problem.Z)
    names = [*seen.feature_names, "x₁² + x₂²"]
    unscaled = Scaler.fit(X, "none")
    return replace(seen, key=f"{problem.key} lifted", X=X, feature_names=names, scaler=unscaled)
