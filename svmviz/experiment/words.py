"""How a result is put into words, in the app and on the command line alike."""

import math

from svmviz.experiment.result import Result
from svmviz.model.settings import Settings


def number(value: float, digits: int = 4) -> str:
    if math.isinf(value):
        return "∞"
    whole = 10 ** (digits - 1) <= abs(value) < 1e7
    return (f"{value:,.0f}" if whole else f"{value + 0.0:.{digits}g}").replace("-", "−")


def percent(share: float | None) -> str:
    """100% and 0% are never the work of rounding."""
    if share is None:
        return "–"
    decimals = 3 if 0.9995 <= share < 1 else 1
    return f"{share:.{decimals}%}"


def duration(seconds: float) -> str:
    return f"{number(seconds, 2)} s" if seconds >= 1 else f"{number(seconds * 1000, 2)} ms"


def equivalent_call(settings: Settings, rows: int, classes: int) -> str:
    C = f"C={settings.equivalent_C(rows):.4g}"
    gamma = f"gamma={settings.gamma:.4g}"
    kernel = {
        "linear": "kernel='linear'",
        "gaussian": gamma,
        "polynomial": f"kernel='poly', degree={settings.degree}, gamma=1, coef0=1",
        "landmarks": "kernel='linear'",
    }.get(settings.kernel, "kernel='precomputed'")
    call = f"SVC({C}, {kernel})" if settings.loss == "hinge" else f"LogisticRegression({C})"
    if classes > 2:
        call = f"OneVsRestClassifier({call})"
    if settings.kernel == "landmarks":
        return f"{call} on rbf_kernel(X, landmarks, {gamma})"
    if settings.loss == "logistic" and settings.kernel != "linear":
        return f"{call} on the kernel's features"
    return f"{call} on chi2_kernel(X, {gamma})" if settings.kernel == "chi2" else call


def trouble(result: Result) -> str | None:
    """What went wrong in training, and what to do about it."""
    model, settings = result.fit.model, result.settings
    if model.run and model.run.diverged_at is not None:
        sliders = (
            "the learning rate" if settings.schedule != "constant" else "the learning rate or λ"
        )
        return (
            f"Descent diverged by step {model.run.diverged_at:,}: each step overshot by more than "
            f"the last. This is the run up to then. Lower {sliders}."
        )
    if model.run and model.timed_out:
        return "Descent ran out of time before its last step. Take fewer steps or smaller batches."
    if result.optimum and not result.optimum.model.converged:
        return (
            "Not converged: the optimum could not be certified, so this is the best model found. "
            "Lower C, raise λ, or scale the features."
        )
    return None
