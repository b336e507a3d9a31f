"""Moved to losses.py."""

from svmviz.model.losses import LOSSES, best_intercept, loss_sum, objective, sigmoid

__all__ = ["LOSSES", "best_intercept", "loss_sum", "objective", "sigmoid"]
