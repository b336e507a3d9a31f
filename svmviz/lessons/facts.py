"""The measured values that a lesson can quote, watch and make claims about."""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from svmviz.errors import UserError
from svmviz.experiment.formatting import duration, number, percent, three_places
from svmviz.experiment.result import Result

Runs = Mapping[str, Mapping[str, Any]]  # the facts of the runs "before" and "after"


class Fact(NamedTuple):
    label: str
    show: Callable[[Any], str] = partial(number, digits=3)


def _count(label: str) -> Fact:
    return Fact(label, "{:,}".format)


def _similarity(value: float) -> str:
    """Three digits, without the exponent of a value that is as good as 0."""
    return number(round(value, 4), 3)


def _share_above(share: float) -> str:
    return percent(share) if share < 1 else f"{share:,.0%}"


FACTS = {
    "train_rows": _count("Training rows"),
    "features": _count("Features"),
    # One model
    "train_accuracy": Fact("Train accuracy", percent),
    "test_accuracy": Fact("Test accuracy", percent),
    "mistakes": _count("Training mistakes"),
    "margin_width": Fact("Street width"),
    "support_vectors": _count("Support vectors"),
    "norm": Fact("‖w‖"),
    "angle": Fact("Direction of w", lambda degrees: f"{number(degrees, 3)}°"),
    "offset": Fact("Distance from the origin"),
    "objective": Fact("Objective J"),
    "excess": Fact("J above optimum", _share_above),
    "equivalent_C": Fact("Equivalent C"),
    # Regression
    "train_r2": Fact("Train R²", three_places),
    "test_r2": Fact("Test R²", three_places),
    "tube": Fact("Tube", lambda width: f"±{number(width, 2)}"),
    "slope": Fact("Slope"),
    "least_squares_slope": Fact("Least squares' slope"),
    "squared_error": Fact("Error"),
    "noise_variance": Fact("Noise"),
    "bias_squared": Fact("Bias²", partial(number, digits=2)),
    "variance": Fact("Variance", partial(number, digits=2)),
    "train_squared_error": Fact("Train error"),
    # Outliers
    "train_outliers": Fact("Outliers", percent),
    "test_outliers": Fact("Test outliers", percent),
    "support_share": Fact("Support vectors", percent),
    "pieces": _count("Pieces"),
    # The ideas
    "paying": _count("Points that pay"),
    "flat_accuracy": Fact("Without the lift", percent),
    "within_sigma": _count("Points within one σ"),
    "bumps": _count("Landmarks"),
    "full_bumps": _count("Full SVM's bumps"),
    "full_accuracy": Fact("Full SVM's accuracy", percent),
    "own_objective": Fact("Your J"),
    "own_width": Fact("Your street"),
    "hard_width": Fact("Hard street", lambda width: number(width, 3) if width else "none"),
    "within_class": Fact("Mean K within a class", _similarity),
    "between_classes": Fact("Mean K between classes", _similarity),
    "kernel_features": Fact("Features of φ", lambda n: f"{n:,.0f}" if n < 1e12 else number(n, 2)),
    "recall": Fact("Recall", percent),
    "false_alarms": _count("False alarms"),
    "balanced_accuracy": Fact("Balanced accuracy", percent),
    "auc": Fact("AUC", "{:.3f}".format),
    # The dual
    "clear": _count("Clear, α = 0"),
    "on_margin": _count("On the margin"),
    "at_bound": _count("At the bound"),
    "slack": Fact("Total slack"),
    "largest_alpha": Fact("Largest α"),
    "dual": Fact("Dual D"),
    "gap": Fact("Duality gap", percent),
    "smo_steps": _count("SMO steps"),
    "optimum": Fact("Exact trainer's J"),
    # Bias and variance
    "error": Fact("Error on new points", percent),
    "noise": Fact("Noise", percent),
    "bias": Fact("Bias", percent),
    "unbiased_variance": Fact("Unbiased variance", percent),
    "train_error": Fact("Train error", percent),
    # The map
    "best_accuracy": Fact("Best accuracy", percent),
    "best_C": Fact("Best C"),
    "best_sigma": Fact("Best σ"),
    # Which model?
    "linear_accuracy": Fact("Linear", percent),
    "gaussian_accuracy": Fact("Gaussian", percent),
    # Two models
    **{
        f"{side}_{name}": Fact(f"{side.capitalize()}: {label}", show)
        for side in ("left", "right")
        for name, label, show in (
            ("test_accuracy", "test accuracy", percent),
            ("cv_accuracy", "cross-validated", percent),
            ("support_vectors", "support vectors", "{:,}".format),
            ("prediction_seconds", "predicting", duration),
        )
    },
}
# Two words and a dot. Other braces, such as a set's, are just text.
PLACEHOLDER = re.compile(r"\{([A-Za-z]\w*\.[A-Za-z][\w.]*)\}")
UNKNOWN_YET = "…"


def facts_of(result: Result) -> dict[str, Any]:
    """Those of one model; none while it is provisional."""
    if result.provisional or not result.optimum:
        return {}
    problem, weights = result.problem, result.model.weights
    norm, line = float(result.model.norms[result.column]), {}
    if problem.is_plane and weights is not None and norm > 0:
        across, up = weights[result.column]
        offset = abs(result.model.intercepts[result.column]) / norm
        line = {"angle": math.degrees(math.atan2(up, across)), "offset": offset}
    task = problem.task_entry
    if task.has_classes:
        mistakes = int((result.predicted != problem.y)[problem.is_train].sum())
        own = line | {"mistakes": mistakes, "margin_width": result.margin_width}
    elif task.predicts_numbers:
        own = {"tube": result.model.tube} | _slopes(result)
    else:
        own = {"pieces": result.pieces.count} if result.pieces else {}
    return own | {
        "norm": norm,
        f"train_{task.score_key}": result.score(train=True),
        f"test_{task.score_key}": result.score(train=False),
        "support_share": len(result.optimum.model.support) / problem.train_rows,
        "support_vectors": len(result.optimum.model.support),
        "objective": result.model.objective,
        "excess": result.excess,
        "equivalent_C": result.settings.equivalent_C(problem.train_rows),
        "train_rows": problem.train_rows,
    }


def _slopes(result: Result) -> dict[str, float]:
    problem = result.problem
    if not (problem.is_curve and result.hyperplanes):
        return {}
    x, y = (values - values.mean() for values in problem.places[problem.is_train].T)
    return {"slope": result.hyperplanes[0].item(), "least_squares_slope": x @ y / (x @ x or 1)}


def check_reference(reference: str) -> None:
    run, _, name = reference.partition(".")
    if run not in ("before", "after") or name not in FACTS:
        raise UserError(f"{reference!r} must be before.FACT or after.FACT, with a known fact.")


def look_up(reference: str, runs: Runs) -> Any:
    run, name = reference.split(".")
    if runs[run].get(name) is None:
        raise UserError(f"This step's picture does not measure {name}.")
    return runs[run][name]


def fill(words: str, runs: Runs | None) -> str:
    """`words` with each {before.fact} and {after.fact} replaced. None means "still running"."""

    def value(match: re.Match[str]) -> str:
        name = match[1].split(".")[1]
        return FACTS[name].show(look_up(match[1], runs)) if runs else UNKNOWN_YET

    return PLACEHOLDER.sub(value, words)
