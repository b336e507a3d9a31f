"""The table of tasks. Each fills in the one program that the exact trainer solves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np

if TYPE_CHECKING:
    from svmviz.model.settings import Settings

Prices = np.ndarray  # each row's c


@dataclass(frozen=True)
class Task:
    title: str
    label: Literal["class", "number", None]  # what each row comes with
    objective: str  # the loss of a row, as J is written
    # (y, prices, settings) → the terms of `exact.Program`, by name
    terms: Callable[[np.ndarray, Prices, "Settings"], dict]
    predict: Callable[[np.ndarray, np.ndarray], np.ndarray]  # from scores (…, rows, k) and classes
    score: Callable[[np.ndarray, np.ndarray], np.ndarray]  # of (y, predictions (…, rows))
    score_name: str  # as it stands inside a sentence
    score_key: str  # as JSON and lessons name it
    estimator: str  # svmviz's
    sliders: tuple[str, ...]  # the settings that matter most
    first_data: str  # the built-in set that shows it best
    loss: str | None = None  # the name in LOSSES, if there is no choice
    unused: Mapping[str, str] = field(default_factory=dict)  # settings, each with the reason
    helps: Mapping[str, str] = field(default_factory=dict)  # for settings that mean more here

    @property
    def has_classes(self) -> bool:
        return self.label == "class"

    @property
    def predicts_numbers(self) -> bool:
        return self.label == "number"

    @property
    def has_labels(self) -> bool:
        return self.label is not None


def decide(scores: np.ndarray) -> np.ndarray:
    """Class indices from scores whose last axis is k: the sign of one score, or the highest."""
    if scores.shape[-1] == 1:
        return (scores[..., 0] > 0).astype(np.intp)
    return scores.argmax(axis=-1)


def explained(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """1 − each row's squared error over the variance of y. Their mean is R²."""
    squares = (predicted - y) ** 2
    return 1 - squares / y.var() if np.ptp(y) else (squares == 0).astype(float)


def class_terms(y: np.ndarray, c: Prices | float, *, logistic: bool = False) -> dict:
    """y is ±1. `c` is infinite for the hard margin."""
    low, high = np.where(y > 0, 0.0, -c), np.where(y > 0, c, 0.0)
    return {"target": y, "low": low, "high": high, "logistic": logistic}


def _regression_terms(y: np.ndarray, c: Prices, settings: "Settings") -> dict:
    return {"target": y, "low": -c, "high": c, "epsilon": float(settings.epsilon)}


def _outlier_terms(y: np.ndarray, c: Prices, settings: "Settings") -> dict:
    return {"target": 0 * c, "low": 0 * c, "high": c, "total": settings.nu * float(c.sum())}


_NO_TUBE = {"epsilon": "Only regression has a tube."}
_NO_NU = {"nu": "Only the search for outliers has ν."}
_NO_CLASSES = {"class_weight": "There are no classes to weigh."}
DESCENT_SETTINGS = ("learning_rate", "schedule", "start", "steps", "batch_size")
_NO_DESCENT = dict.fromkeys(
    ("trainer", *DESCENT_SETTINGS),
    "Outliers are found by the exact trainer alone.",
)

TASKS = {
    "classes": Task(
        "Classes",
        "class",
        "max(0, δ − y f)",
        lambda y, c, settings: class_terms(y, c, logistic=not settings.has_margin),
        predict=lambda scores, classes: classes[decide(scores)],
        score=lambda y, predicted: (predicted == y).mean(axis=-1),
        score_name="accuracy",
        score_key="accuracy",
        estimator="SVM",
        sliders=("C", "lam", "delta", "learning_rate", "sigma"),
        first_data="moons",
        unused=_NO_TUBE | _NO_NU,
    ),
    "regression": Task(
        "Regression",
        "number",
        "max(0, |y − f| − ε)",
        _regression_terms,
        predict=lambda scores, classes: scores[..., 0],
        score=lambda y, predicted: explained(y, predicted).mean(axis=-1),
        score_name="R²",
        score_key="r2",
        estimator="SVR",
        sliders=("C", "lam", "epsilon", "learning_rate", "sigma"),
        first_data="sine",
        loss="tube",
        helps={"C": "Price of a point outside the tube."},
        unused={"delta": "In regression, ε takes δ's place.", "loss": "Regression has one loss."}
        | _NO_CLASSES
        | _NO_NU,
    ),
    "outliers": Task(
        "Outliers",
        None,
        "max(0, −f)",
        _outlier_terms,
        predict=lambda scores, classes: np.where(scores[..., 0] < 0, -1, 1),
        score=lambda y, predicted: (predicted < 0).mean(axis=-1),
        score_name="outliers",
        score_key="outliers",
        estimator="OneClassSVM",
        sliders=("nu", "sigma"),
        first_data="clusters",
        unused=dict.fromkeys(("C", "lam", "delta", "reduction"), "For outliers, ν takes its place.")
        | {"loss": "The search for outliers has one loss."}
        | _NO_CLASSES
        | _NO_TUBE
        | _NO_DESCENT,
    ),
}
CLASSES, REGRESSION, OUTLIERS = TASKS
