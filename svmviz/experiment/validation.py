"""A problem's training rows, cross-validated, and how such a score is written."""

import math

from svmviz.analysis.metrics import SCORINGS
from svmviz.analysis.validation import Examples, HeldOut, folds, held_out
from svmviz.experiment.formatting import percent, three_places
from svmviz.experiment.problem import Problem
from svmviz.model.settings import Settings


def examples_of(problem: Problem) -> Examples:
    return Examples(*problem.training, problem.recipe, problem.training_weights)


def cross_validate(problem: Problem, settings: Settings, seed: int) -> HeldOut:
    """Five folds of the training rows, each judged by a model from the settings' own trainer."""
    problem.require_labels()
    examples = examples_of(problem)
    cuts = folds(examples.y, seed=seed)
    return held_out(examples, cuts, problem.resolved(settings), [settings.C])[0]


def score_name(scoring: str) -> str:
    """As it stands inside a sentence."""
    label = SCORINGS[scoring].label
    return label if label.isupper() else label.lower()


def score_in_words(scoring: str, score: float, spread: float | None = None) -> str:
    written = percent if SCORINGS[scoring].is_share else three_places
    if math.isnan(score):
        return "–"
    return written(score) + ("" if spread is None else f" ± {written(spread)}")


def held_out_in_words(scoring: str, found: HeldOut) -> str:
    return score_in_words(scoring, found.score(scoring), found.spread(scoring))
