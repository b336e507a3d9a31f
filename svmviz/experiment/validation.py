"""A problem's training rows, cross-validated."""

from svmviz.analysis.validation import HeldOut, folds, held_out
from svmviz.experiment.problem import Problem
from svmviz.model.settings import Settings


def cross_validate(problem: Problem, settings: Settings, seed: int) -> HeldOut:
    """Five folds of the training rows, each judged by a model from the settings' own trainer."""
    X, y = problem.training
    return held_out(problem.resolved(settings), X, y, folds(y, seed=seed), problem.scaler.method)
