"""Controls made from the table of settings."""

import math
import re
from dataclasses import replace
from functools import cache
from typing import Any

from svmviz.app.live import blocks
from svmviz.app.live.blocks import Block, box, details
from svmviz.app.visit import Visit
from svmviz.experiment.link import parse_setting
from svmviz.model.settings import Settings
from svmviz.model.spec import Spec, specs

# About evenly spaced on a log scale, and all of them easy to say.
STOPS_IN_A_DECADE = (
    1,
    1.1,
    1.2,
    1.4,
    1.6,
    1.8,
    2,
    2.2,
    2.5,
    2.7,
    3,
    3.5,
    4,
    4.5,
    5,
    5.5,
    6,
    7,
    8,
    9,
)
EVERYTHING = "all"
MAIN_SLIDERS = ("C", "lam", "delta", "learning_rate", "sigma")
KERNEL_SLIDERS = ("degree", "n_landmarks")  # shown only with a kernel that has them
DESCENT_SETTINGS = ("schedule", "start", "steps", "batch_size")


def settings_in_use(visit: Visit, part: str = "settings", *, exact: bool = True) -> Settings:
    """Every page but the Lab trains exactly, since a half-trained model would hide C's effect."""
    settings: Settings = getattr(visit.experiment, part)
    settings = visit.problem(settings.kernel).resolved(settings)
    return replace(settings, trainer="exact") if exact else settings


def model_controls(visit: Visit, settings: Settings, *more: Block | None) -> Block:
    """The column of controls for a page that trains exactly."""
    shown = [name for name in MAIN_SLIDERS if name != "learning_rate"] + kernel_sliders(settings)
    return box(
        "controls",
        *(control(visit, name, settings) for name in ("kernel", *shown)),
        *more,
        details("More settings", *rarer_controls(visit, settings)),
    )


def kernel_sliders(settings: Settings) -> list[str]:
    return [name for name in KERNEL_SLIDERS if not settings.why_unused(name)]


def rarer_controls(visit: Visit, settings: Settings, part: str = "settings") -> list[Block]:
    names = ("loss", "reduction", "random_state")
    return [control(visit, name, settings, part) for name in names]


def control(
    visit: Visit,
    name: str,
    settings: Settings | None = None,
    part: str = "settings",
    *,
    menu: bool = True,
    reason: str = "",
) -> Block:
    """The control for `name` in one part of the experiment; `settings` says if it has an effect."""
    values = getattr(visit.experiment, part)
    spec, value, id = specs(values)[name], getattr(values, name), f"{part}-{name}"
    reason = reason or (settings and settings.why_unused(name)) or ""

    if value == "auto" and name == "sigma":
        value = visit.problem(values.kernel).resolved(values).width

    def change(new: Any) -> None:
        visit.set(part, **{name: new})

    if spec.choices:
        options = [(key, label, _why_not(visit, name, key)) for key, label in spec.choices.items()]
        return blocks.choice(
            id, spec.label, value, options, change, menu=menu, help=spec.help, reason=reason
        )
    return number_slider(id, spec, value, change, reason)


def number_slider(
    id: str, spec: Spec, value: float | None, change: blocks.Handler, reason: str = ""
) -> Block:
    stops = _stops(spec.low, spec.high, spec.kind, spec.optional)
    return blocks.slider(
        id,
        spec.label,
        EVERYTHING if value is None else f"{value:,.10g}",
        stops,
        _nearest(stops, value),
        change,
        typed=lambda words: change(_parse(spec, words)),
        help=spec.help,
        reason=reason,
    )


def _why_not(visit: Visit, name: str, option: str) -> str:
    if name != "kernel" or visit.problem().is_text == (option == "string"):
        return ""
    return "needs text data" if option == "string" else "needs numbers"


@cache
def _stops(low: float, high: float, kind: type, optional: bool) -> tuple[Any, ...]:
    if low <= 0:  # a seed has no scale to slide along
        return ()
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    values = {float(f"{stop}e{decade}") for decade in decades for stop in STOPS_IN_A_DECADE}
    stops = sorted({kind(value) for value in (*values, high) if low <= value <= high})
    return (*stops, None) if optional else tuple(stops)


@cache
def _logs(stops: tuple[Any, ...]) -> list[float]:
    return [math.log(stop) for stop in stops if stop is not None]


def _nearest(stops: tuple[Any, ...], value: float | None) -> int:
    if value in stops:
        return stops.index(value)
    distances = [abs(log - math.log(value or 1)) for log in _logs(stops)]
    return distances.index(min(distances)) if distances else 0


def _parse(spec: Spec, words: str) -> Any:
    """Numbers as people type them: 1,000 is a thousand, as shown, and 0,5 is a half."""
    words = words.strip().lower()
    if spec.optional and words in ("", EVERYTHING):
        return None
    grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", words)
    return parse_setting(spec.label, spec, words.replace(",", "" if grouped else "."))
