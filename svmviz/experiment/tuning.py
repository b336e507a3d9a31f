"""The C × σ map of a problem, as the app and the command line both make it and put it in words."""

from collections.abc import Sequence
from typing import Any

from svmviz.analysis.metrics import is_lopsided, resolve_scoring
from svmviz.analysis.tuning import GRIDS, Search, Tuning, suited_sigmas
from svmviz.analysis.validation import FOLDS, folds
from svmviz.experiment.judgement import examples_of, score_in_words, score_name
from svmviz.experiment.problem import Problem
from svmviz.model.settings import Settings

TIES_NAMED = 2


def search_of(
    problem: Problem,
    settings: Settings,
    grid: str,
    scoring: str,
    seed: int,
    Cs: Sequence[float] | None = None,
    sigmas: Sequence[float] | None = None,
    cv: int | None = None,
) -> Search:
    """On the training rows and any validation set of their own. `Cs` and `sigmas` beat `grid`."""
    problem.require_labels()
    examples, settings = examples_of(problem), problem.posed(settings)
    sigmas = sigmas or GRIDS[grid].sigmas or sigmas_of(problem, settings)
    sigmas = sorted(set(sigmas))[: None if settings.kernel_entry.has_width else 1]
    scoring = resolve_scoring(scoring, examples.y)
    if problem.validation:
        examples, cuts = examples.with_validation(*problem.validation)
    else:
        cuts = folds(examples.y, FOLDS if cv is None else cv, seed=seed)
    return Search(examples, cuts, settings, sorted(set(Cs or GRIDS[grid].Cs)), sigmas, scoring)


def sigmas_of(problem: Problem, settings: Settings) -> Sequence[float]:
    return suited_sigmas(problem.Z[problem.is_train], settings)


def cell_settings(C: float, sigma: float, settings: Settings) -> dict[str, Any]:
    """What loading a cell changes."""
    return {"C": C, "sigma": sigma} if settings.kernel_entry.has_width else {"C": C}


def measure_name(problem: Problem, scoring: str) -> str:
    return f"{'Validation' if problem.validation else 'Cross-validated'} {score_name(scoring)}"


def cell_name(C: float, sigma: float, settings: Settings) -> str:
    return f"C = {C:,g}" + (f" with σ = {sigma:,g}" if settings.kernel_entry.has_width else "")


def choice_in_words(tuning: Tuning, problem: Problem, settings: Settings) -> str:
    """Names the chosen cell, and says how it stands to the highest score."""

    def scored(cell: tuple[float, float]) -> str:
        return score_in_words(tuning.scoring, tuning.scores[tuning.place(*cell)])

    chosen, measure = tuning.chosen, measure_name(problem, tuning.scoring)
    others = [cell for cell in tuning.best if cell != chosen]
    measure = measure[0].lower() + measure[1:]
    words = f"Best choice: {cell_name(*chosen, settings)}, at a {measure} of {scored(chosen)}."
    is_one_class = tuning.predicts_one_class[tuning.place(*chosen)]
    if is_one_class and tuning.scoring != "auc":
        words = (
            f"No cell beats guessing. The top {measure} of {scored(chosen)} is reached at "
            f"{cell_name(*chosen, settings)}."
        )
    elif chosen not in tuning.best:
        words += (
            f" {cell_name(*others[0], settings)} scores {scored(others[0])}, which is within "
            "the noise of that, but it is less robust."
        )
    elif len(others) > TIES_NAMED:
        words += f" It is the most robust of {len(tuning.best)} tied cells."
    elif others:
        words += f" It ties with {' and '.join(cell_name(*cell, settings) for cell in others)}."
    if is_one_class:
        words += " This model predicts one class for everything."
    if is_lopsided(problem.y[problem.is_train]) and settings.class_weight == "none":
        words += " For the rare rows, try balanced class weights."
    return words
