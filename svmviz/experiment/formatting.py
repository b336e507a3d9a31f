"""How a result is put into words, in the app and on the command line alike."""

import math
from typing import Any

from svmviz.model.settings import Settings
from svmviz.model.spec import specs
from svmviz.model.tasks import Task

PLAIN_POWERS = range(-6, 12)
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
TYPED_DIGITS = 10


def number(value: float, digits: int = 4) -> str:
    """As a person writes it: 1,930,000,000 and 0.00002, and only further out 2 × 10⁻⁹."""
    if not math.isfinite(value):
        return {math.inf: "∞", -math.inf: "−∞"}.get(value, "–")
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    power = int(exponent)
    if power not in PLAIN_POWERS:
        written = f"{float(mantissa):g} × 10{str(power).translate(SUPERSCRIPTS)}"
    elif power >= digits - 1:  # whole, and rounded only once it is too long to take in
        written = f"{value if power < 7 else float(f'{mantissa}e{power}'):,.0f}"
    else:
        written = f"{value + 0.0:,.{digits - 1 - power}f}".rstrip("0").rstrip(".")
    return written.replace("-", "−")


def setting_text(value: float) -> str:
    """A setting as it was typed, or if it was worked out, to four digits."""
    return number(value, TYPED_DIGITS if float(f"{value:.{TYPED_DIGITS}g}") == value else 4)


def percent(share: float | None) -> str:
    """100% is never the work of rounding."""
    if share is None:
        return "–"
    decimals = 3 if 0.9995 <= share < 1 else 1
    return f"{share:.{decimals}%}"


def share_above(share: float) -> str:
    """How far one number is above another: as a percentage, or if far as a multiple."""
    if share >= 10:
        return f"×{number(share + 1, 2)}"
    return percent(share) if share < 1 else f"{share:.0%}"


def task_score(task: Task, score: float | None) -> str:
    """An accuracy or a share of outliers as a percentage, and R² as a plain number."""
    return percent(score) if task.score_is_share else three_places(score)


def three_places(score: float | None) -> str:
    if score is None or math.isnan(score):
        return "–"
    return (f"{round(score, 3) + 0.0:.3f}" if score > -100 else number(score, 3)).replace("-", "−")


def duration(seconds: float, digits: int = 2) -> str:
    return (
        f"{number(seconds, digits)} s" if seconds >= 1 else f"{number(seconds * 1000, digits)} ms"
    )


def setting_in_words(name: str, value: Any) -> str:
    """Such as "hinge loss" or "C = 10", as it stands inside a sentence."""
    spec = specs(Settings)[name]
    label = spec.label.lower() if len(spec.label) > 1 else spec.label
    if name == "multiclass":
        return spec.choices[value].lower()
    if spec.choices:
        return f"{'equal' if value == 'none' else spec.choices[value].lower()} {label}"
    if isinstance(value, float):
        value = setting_text(value)
    return f"{label} = {'all' if value is None else value}"


def used_settings(settings: Settings, classes: int = 2) -> dict[str, Any]:
    """Those that have an effect on a model of so many classes."""
    used = settings.in_effect().items()
    return {name: value for name, value in used if name != "multiclass" or classes > 2}


def settings_in_words(settings: Settings, classes: int = 2) -> str:
    words = ", ".join(setting_in_words(*item) for item in used_settings(settings, classes).items())
    return words[0].upper() + words[1:]
