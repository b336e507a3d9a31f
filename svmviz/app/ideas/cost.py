"""Hinge against logistic cost."""

from svmviz.app.controls import settings_in_use
from svmviz.app.ideas.parts import model_picture, suitable
from svmviz.app.live.blocks import box, text
from svmviz.app.pages import lab
from svmviz.app.plots import chart
from svmviz.app.readouts import warning
from svmviz.app.stage import Panel
from svmviz.app.training import result_for
from svmviz.app.visit import Visit
from svmviz.experiment.words import number
from svmviz.figures.ideas.cost import cost_scenes, costs

ROUNDING = 2e-3  # in units of δ: a point that falls short by less is on its margin


def panel(visit: Visit) -> Panel:
    suitable(visit, plane=False, text=True)
    settings = settings_in_use(visit)
    result = result_for(visit, settings)
    problem = result.problem
    paid = costs(result)[problem.is_train]
    negative, positive = (problem.classes[group] for group in result.model.classes)
    words = (
        f"A point of class {positive} pays cost₁ for its score, and one of {negative} pays cost₀. "
    )
    if result.has_margin:
        paying = int((paid > ROUNDING * settings.delta).sum())
        words += (
            f"The hinge is exactly zero once the score is δ = {settings.delta:g} or more on the "
            f"right side, so {paying:,} of the {len(paid):,} training points pay, "
            f"{number(paid.sum(), 3)} in all. The logistic curve never quite reaches zero."
        )
    else:
        paying = int((paid > 0).sum())
        words += (
            f"The logistic cost never quite reaches zero, so all {len(paid):,} training points "
            f"pay, {number(paid.sum(), 3)} in all. The hinge would let off those beyond the margin."
        )
    charts = [
        chart(visit, f"cost-{place}", scene.y.title, scene, lazy=False)
        for place, scene in enumerate(cost_scenes(result))
    ]
    facts = {} if result.provisional else lab.facts(result) | {"paying": paying}
    main = [box("sides", model_picture(visit, result), box("stack", *charts)), warning(result)]
    return Panel(main, below=[text(words)], facts=facts)
