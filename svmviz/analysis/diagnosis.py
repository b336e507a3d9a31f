"""Too much bias, too much variance, or about right?

The answer is read off the measured curves, and assumes nothing of their shape: a setting is at
fault only if some other setting was measured to do better.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from svmviz.analysis.curves import Point
from svmviz.analysis.decomposition import Decomposition
from svmviz.model.settings import Settings
from svmviz.model.spec import specs

BIAS, VARIANCE, ABOUT_RIGHT = "too much bias", "too much variance", "about right"
LEAST_GAIN = 0.02  # a smaller fall in the error is not worth moving a slider for

Curve = Mapping[float, Point]  # by the value of one slider, with the others as they are


@dataclass(frozen=True)
class Diagnosis:
    verdict: str  # BIAS, VARIANCE or ABOUT_RIGHT
    sentence: str
    slider: str | None = None  # "sigma" or "C", if moving one of them helps
    direction: str | None = None  # "up" or "down"
    value: float | None = None  # where to move it, or the σ for `kernel`
    kernel: str | None = None  # the kernel to try, if no slider helps


def diagnose(
    settings: Settings,
    current: Point,
    curves: Mapping[str, Curve],
    gaussian: Curve | None = None,
) -> Diagnosis:
    """Judge the `current` measurement by the `curves` against "C" and "sigma".

    `gaussian` is the Gaussian kernel's curve against σ, for a model that has another kernel.
    Where the noise is not known, only that can tell a stiff kernel from classes that overlap.
    """
    moves = [
        (slider, value, point)
        for slider, curve in curves.items()
        for value, point in curve.items()
        if not settings.why_unused(slider) and _is_better(point, current)
    ]
    reached = min([current, *(point for *_, point in moves)], key=lambda p: p.validation_error)
    rivals = {sigma: p for sigma, p in (gaussian or {}).items() if _is_better(p, reached)}
    if rivals:
        return _change_kernel(settings, current, rivals)
    if moves:
        return _move_slider(settings, current, moves)
    return _without_remedy(settings, current, gaussian_was_tried=bool(gaussian))


def _tolerance(terms: Decomposition) -> float:
    """The least gain worth believing: LEAST_GAIN, or on few rows the error's standard error."""
    return max(LEAST_GAIN, math.sqrt(terms.error * (1 - terms.error) / terms.rows))


def _is_better(point: Point, current: Point) -> bool:
    return current.validation_error - point.validation_error > _tolerance(current.terms)


def _move_slider(
    settings: Settings, current: Point, moves: list[tuple[str, float, Point]]
) -> Diagnosis:
    """The shortest of the moves that do nearly as well as the best."""
    good_enough = min(point.validation_error for *_, point in moves) + LEAST_GAIN / 4
    slider, value, point = min(
        (move for move in moves if move[2].validation_error <= good_enough),
        key=lambda move: abs(math.log(move[1] / getattr(settings, move[0]))),
    )
    verb, direction = (
        ("Raising", "up") if value > getattr(settings, slider) else ("Lowering", "down")
    )
    verdict, finding = _fault(settings, current, point)
    remedy = f"{verb} {specs(Settings)[slider].label} to {value:,g} {_brings(current, point)}."
    return Diagnosis(verdict, f"{finding} {remedy}", slider, direction, value)


def _change_kernel(settings: Settings, current: Point, rivals: Curve) -> Diagnosis:
    sigma = min(rivals, key=lambda sigma: rivals[sigma].validation_error)
    verdict, finding = _fault(settings, current, rivals[sigma])
    remedy = f"the Gaussian kernel with σ = {sigma:g} {_brings(current, rivals[sigma])}"
    sentence = f"{finding} No slider cures it, but {remedy}."
    return Diagnosis(verdict, sentence, value=sigma, kernel="gaussian")


def _brings(current: Point, better: Point) -> str:
    return f"takes the error from {current.validation_error:.1%} to {better.validation_error:.1%}"


def _fault(settings: Settings, current: Point, better: Point) -> tuple[str, str]:
    then = better.terms
    mostly_bias = _is_mostly_bias(current, then.error, then.bias, better.train_error)
    return _finding(settings, current, mostly_bias)


def _is_mostly_bias(current: Point, error: float, bias: float, train_error: float) -> bool:
    """Whether bias is over half of what a better model, with the figures given, would shed.

    Failing on the training rows counts too. A line through XOR lands anywhere, which the terms
    call variance, but its trouble is that no line fits.
    """
    shed = max(current.terms.bias - bias, current.train_error - train_error)
    return shed > (current.validation_error - error) / 2


def _finding(settings: Settings, current: Point, mostly_bias: bool) -> tuple[str, str]:
    terms = current.terms
    if not mostly_bias:
        return VARIANCE, (
            "Too much variance: the model changes with its training rows, which adds "
            f"{terms.net_variance:.1%} to its error."
        )
    # Far from every training row, a narrow kernel always answers with the commonest class.
    # The models then agree, so the terms call it bias, but the cause and cure are overfitting's.
    wrong = terms.bias + (terms.noise or 0)
    memorises = current.train_error < wrong / 4 and wrong > current.guessing_error / 3
    if memorises and not settings.why_unused("sigma"):
        return VARIANCE, (
            f"Too much variance: the model memorises its training rows ({current.train_error:.1%} "
            "wrong) and guesses one class everywhere else, which inflates the bias term too."
        )
    floor = "noise included" if terms.noise is None else f"where {terms.noise:.1%} is unavoidable"
    return BIAS, f"Too much bias: even the models' majority vote gets {wrong:.1%} wrong, {floor}."


def _without_remedy(settings: Settings, current: Point, gaussian_was_tried: bool) -> Diagnosis:
    """No single move helps: the model is good, or it is too far off for one move to reach."""
    terms = current.terms
    has_sigma = not settings.why_unused("sigma")
    if terms.noise is not None:
        is_poor = terms.error - terms.noise > 2 * _tolerance(terms)
    else:
        is_poor = terms.error > max(0.9 * current.guessing_error, LEAST_GAIN)
    if not is_poor:
        floor = "" if terms.noise is None else f", of which {terms.noise:.1%} is noise"
        return Diagnosis(
            ABOUT_RIGHT,
            f"About right: the error is {terms.error:.1%}{floor}, and no move of "
            f"{'σ or C' if has_sigma else 'C'} lowers it by more than {_tolerance(terms):.1%}.",
        )
    least = terms.noise or 0
    verdict, finding = _finding(settings, current, _is_mostly_bias(current, least, 0, least))
    kernel = None
    if has_sigma:
        remedy = "No slider helps alone: try the C × σ map, or more rows."
    elif verdict == BIAS and settings.kernel != "string" and not gaussian_was_tried:
        remedy, kernel = "No slider helps: try the Gaussian kernel.", "gaussian"
    else:
        remedy = "No slider helps: it may take more rows or better features."
    return Diagnosis(verdict, f"{finding} {remedy}", kernel=kernel)
