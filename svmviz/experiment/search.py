"""The C × σ map of a problem, as the app and the command line both make it."""

from collections.abc import Sequence

from svmviz.analysis.tuning import Tuning, tune_row, with_validation
from svmviz.analysis.validation import FoldScores, folds
from svmviz.experiment.problem import Problem
from svmviz.model.settings import Settings

TIES_NAMED = 3


def map_row(
    problem: Problem, settings: Settings, Cs: Sequence[float], seed: int, cv: int = 5
) -> FoldScores:
    """The row at the settings' σ, from the training rows and any validation set of their own."""
    X, y = problem.training
    if problem.validation:
        X, y, cuts = with_validation(X, y, *problem.validation)
    else:
        cuts = folds(y, cv, seed=seed)
    return tune_row(settings, settings.width, Cs, X, y, cuts, problem.scaler.method)


def measure_name(problem: Problem) -> str:
    return "Validation accuracy" if problem.validation else "Cross-validated accuracy"


def best_in_words(tuning: Tuning, problem: Problem, settings: Settings) -> str:
    def cell(C: float, sigma: float) -> str:
        return f"C = {C:,g}" + ("" if settings.why_unused("sigma") else f" with σ = {sigma:g}")

    cells = [cell(*best) for best in tuning.best]
    where = (
        "at " + " and at ".join(cells)
        if len(cells) <= TIES_NAMED
        else f"in {len(cells)} tied cells"
    )
    return f"Best {measure_name(problem).lower()}: {tuning.scores.max():.1%}, {where}."
