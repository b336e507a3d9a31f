"""w and b as a person checks them: in the data's own units, with no rounding noise."""

import numpy as np

from svmviz.data.dataset import Array, dense
from svmviz.experiment.formatting import number
from svmviz.experiment.result import Result
from svmviz.model.fitted import NOISE

DIGITS = 5


def weights(result: Result) -> list[list[float]] | None:
    """For each program, if the model is linear."""
    return None if result.model.weights is None else _in_data_units(result)[0].tolist()


def intercepts(result: Result) -> list[float]:
    model = result.model
    if model.weights is not None:
        return _in_data_units(result)[1].tolist()
    return _without_noise(model.intercepts, np.abs(model.train_scores).max(initial=0)).tolist()


def _in_data_units(result: Result) -> tuple[Array, Array]:
    problem, model = result.problem, result.model
    assert model.weights is not None
    Z = problem.thinned.Z
    low, high = dense(Z.min(axis=0)).ravel(), dense(Z.max(axis=0)).ravel()
    terms = np.abs(model.weights) * np.maximum(-low, high)
    largest = (np.abs(model.weights) * (high - low)).max(axis=1)  # b cancels a feature's offset
    is_noise = (terms > 0) & (terms < NOISE * largest[:, None])
    w, b = problem.preparation.in_data_units(model.weights, model.intercepts)
    return np.where(is_noise, 0.0, w), _without_noise(b, largest)


def _without_noise(values: Array, largest: Array | float) -> Array:
    return np.where(np.abs(values) < NOISE * largest, 0.0, values)


def spelled_out(weights: list[list[float]] | None, program: int, most: int) -> list[float] | None:
    """One program's w, if there is one and it is short enough to write."""
    return weights[program] if weights and len(weights[program]) <= most else None


def meaning(result: Result, program: int) -> str:
    """What f says, and in which units."""
    problem = result.problem
    positive = problem.classes[result.sides(program)[0]] if problem.classes else ""
    words = problem.task_entry.meaning.format(label=problem.label_name, positive=positive)
    is_unscaled = result.model.weights is not None and problem.scaler.method != "none"
    return f"{words}, in the data's units" if is_unscaled else words


def equation(result: Result, w: list[float], b: float) -> tuple[str, str]:
    """What the hyperplane is called, and its equation."""
    problem = result.problem
    names = [f"[{name}]" if " " in name else name for name in problem.encoded_names]
    name, form = problem.task_entry.hyperplane
    return name, form.format(f=_expression(w, b, names), label=problem.label_name)


def written(w: list[float] | None, b: float) -> str:
    """Such as "w = (0.5, 0.5), b = −2"."""
    intercept = f"b = {number(b, DIGITS)}"
    if w is None:
        return intercept
    return f"w = ({', '.join(number(weight, DIGITS) for weight in w)}), {intercept}"


def _expression(w: list[float], b: float, names: list[str]) -> str:
    """w·x + b written out, such as "0.5 x₁ + 0.5 x₂ − 2"."""
    words = ""
    for value, name in zip([*w, b], [*names, ""], strict=True):
        if value:
            size = number(abs(value), DIGITS)
            term = name if size == "1" and name else f"{size} {name}".rstrip()
            words += f" {'−' if value < 0 else '+'} {term}"
    if words.startswith(" − "):
        return "−" + words.removeprefix(" − ")
    return words.removeprefix(" + ") or "0"
