"""Controls made from the table of settings."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

from svmviz.analysis.validation import FOLDS, LEAVE_ONE_OUT
from svmviz.app import blocks
from svmviz.app.blocks import Block, Handler, Option, box, details
from svmviz.app.frame import Frame
from svmviz.app.state import State
from svmviz.experiment.definition import View
from svmviz.experiment.formatting import SUPERSCRIPTS, number, setting_text
from svmviz.experiment.link import parse_setting
from svmviz.model.kernels import GAMMA, KERNELS, gamma_of
from svmviz.model.losses import HINGE
from svmviz.model.settings import LARGEST, Settings
from svmviz.model.spec import AUTO, Spec, specs
from svmviz.model.spellings import respelled
from svmviz.model.tasks import DESCENT_SETTINGS, TASKS

# About evenly spaced on a log scale, and all of them easy to say.
STOPS_IN_A_DECADE = "1 1.1 1.2 1.4 1.6 1.8 2 2.2 2.5 2.7 3 3.5 4 4.5 5 5.5 6 7 8 9"
EVERYTHING = "all"
FOLD_STOPS = (*range(2, 11), 15, 20, 50)
PLAIN_DIGITS = {shown: chr(plain) for plain, shown in SUPERSCRIPTS.items()}
NARROWEST, WIDEST = 1 / 30, 10  # the σ slider reaches at least these multiples of the data's σ


def model_controls(frame: Frame, *more: Block | None) -> Block:
    """The column of controls for a page that trains exactly."""
    shown = [name for name in main_sliders(frame) if name != "learning_rate"]
    shown += kernel_sliders(frame.experiment.settings)
    return box(
        "controls",
        *(control(frame, name) for name in ("kernel", *shown)),
        *more,
        details("More settings", *rarer_controls(frame)),
    )


def main_sliders(frame: Frame) -> tuple[str, ...]:
    return frame.problem().task_entry.sliders


def of_the_task(frame: Frame, *names: str) -> list[str]:
    """Those of the settings `names` that the task has."""
    problem = frame.problem()
    task = problem.task_entry
    lacking = {name for other in TASKS.values() for name in other.parameters} - {*task.parameters}
    lacking |= {*task.unused} if len(problem.classes) > 2 else {*task.unused, "multiclass"}
    return [name for name in names if name not in lacking]


def scoring_control(frame: Frame) -> Block | None:
    """Only classes have a choice of scores."""
    return (
        control(frame, "scoring", "view") if len(frame.problem().task_entry.scorings) > 1 else None
    )


def folds_control(frame: Frame) -> Block:
    """Its last stop is leave-one-out."""
    spec, cv = specs(View)["cv"], frame.experiment.view.cv
    change = partial(_with_value, "view", "cv")
    count = FOLDS if isinstance(cv, str) else cv
    shown, stop = str(count), _nearest(FOLD_STOPS, count)
    if cv == LEAVE_ONE_OUT:
        shown, stop = "LOO", len(FOLD_STOPS)
    return blocks.slider(
        "view-cv",
        spec.label,
        shown,
        (*FOLD_STOPS, LEAVE_ONE_OUT),
        stop,
        change,
        typed=lambda state, words: change(state, _parse(spec, words)),
        help="The last stop is leave-one-out.",
        follows=cv == AUTO,
    )


def has_lopsided_classes(frame: Frame) -> bool:
    problem = frame.problem()
    return problem.task_entry.is_lopsided(problem.y[problem.is_train]) and not problem.edited.all()


def kernel_sliders(settings: Settings) -> list[str]:
    """Those that are shown only with a kernel that has them."""
    kernel = settings.kernel_entry
    names = [name for name in kernel.parameters if name != "sigma"]
    return [*names, "n_landmarks"] if kernel.on_landmarks else names


def rarer_controls(frame: Frame, part: str = "settings") -> list[Block]:
    names = of_the_task(frame, "multiclass", "class_weight", "loss", "reduction", "random_state")
    return [control(frame, name, part) for name in names]


def control(
    frame: Frame,
    name: str,
    part: str = "settings",
    *,
    in_effect: Settings | None = None,
    menu: bool = True,
    reason: str = "",
) -> Block:
    """The control for `name` in one part of the experiment.

    It is disabled if it has no effect on the exact model of that part, or on `in_effect`.
    """
    values = getattr(frame.experiment, part)
    spec, value, id = specs(values)[name], getattr(values, name), f"{part}-{name}"
    change = partial(_with_value, part, name)
    if isinstance(values, Settings):
        in_effect = frame.problem().posed(in_effect or _trained_by(values, "exact"))
        reason = reason or in_effect.why_unused(name) or ""
        if help := in_effect.task_entry.helps.get(name):
            spec = replace(spec, help=help)
    if spec.choices:
        options = _kernels(frame) if name == "kernel" else options_of(spec)
        if name == "scoring":
            usable = (AUTO, *frame.problem().task_entry.scorings)
            options = [option for option in options if option[0] in usable]
            value = value if value in usable else AUTO
        return blocks.choice(
            id, spec.label, value, options, change, menu=menu, help=spec.help, reason=reason
        )
    if name == "C" and in_effect and (frame.needs_finite_C or in_effect.loss_entry is not HINGE):
        spec = replace(spec, may_be_infinite=False)
    if not (spec.rules and in_effect):
        return number_slider(id, spec, value, change, reason)
    settled = getattr(frame.problem(in_effect).resolved(in_effect), name)
    if name != "sigma":
        return number_slider(id, spec, value, change, reason, settled=settled)
    usual = frame.problem(in_effect).usual_sigma(in_effect)
    low, high = 10.0 ** math.floor(math.log10(NARROWEST * usual)), float(f"{WIDEST * usual:.0e}")
    stops = _stops(min(spec.low, low), max(spec.high, high), float)
    slider = number_slider(id, spec, value, change, reason, stops=stops, settled=settled)
    both = box("with-gamma", slider, None if reason else _gamma_field(part, settled))
    return replace(both, id=f"{id}-and-gamma")


def _gamma_field(part: str, sigma: float) -> Block:
    """σ as scikit-learn and LIBSVM state it."""

    def typed(state: State, words: str) -> State:
        gamma = _parse(GAMMA, words or "scale")
        return state.set(part, **respelled({"gamma": gamma}))

    help, shown = "The same width as scikit-learn states it.", number(gamma_of(sigma))
    return blocks.slider(
        f"{part}-rbf-gamma", "γ = 1/(2σ²)", shown, (), 0, typed, typed=typed, help=help
    )


def lab_control(frame: Frame, name: str, *, menu: bool = True) -> Block:
    """For where descent is at hand, so that its settings always have an effect."""
    return control(
        frame, name, in_effect=_trained_by(frame.experiment.settings, "descent"), menu=menu
    )


@lru_cache(8)  # every control of a frame asks, and settings are checked whenever they are made
def _trained_by(settings: Settings, trainer: str) -> Settings:
    return replace(settings, trainer=trainer)


def _with_value(part: str, name: str, state: State, value: Any) -> State:
    if name in DESCENT_SETTINGS:  # which is there to be watched, so descent comes to the front
        return state.set(part, **{name: value}, trainer="descent").set("view", panel=AUTO)
    if name == "C" and value > LARGEST:  # only the exact trainer has a hard margin
        return state.set(part, C=value, trainer="exact")
    return state.set(part, **{name: value})


def options_of(spec: Spec) -> list[Option]:
    return [(value, label, "") for value, label in spec.choices.items()]


def _kernels(frame: Frame) -> list[Option]:
    is_text = frame.problem().is_text
    why_not = "needs numbers" if is_text else "needs text data"
    return [
        (name, kernel.title, "" if is_text == kernel.reads_text else why_not)
        for name, kernel in KERNELS.items()
    ]


def focus_control(frame: Frame) -> Block | None:
    """With more than two classes, the program whose margins and support vectors are shown."""
    names, view = dict(enumerate(frame.problem().classes)), frame.experiment.view
    if len(names) <= 2:
        return None

    def picker(name: str, titles: dict[Any, str]) -> Block:
        value = getattr(view, name) if getattr(view, name) in titles else next(iter(titles))
        change = partial(_with_value, "view", name)
        return blocks.picker(f"view-{name}", specs(View)[name].label, value, titles, change)

    against = None
    if view.focus in names and frame.experiment.settings.multiclass == "ovo":
        others = {code: name for code, name in names.items() if code != view.focus}
        against = picker("against", others)
    return box("pair", picker("focus", {None: "No class"} | names), against)


def number_slider(
    id: str,
    spec: Spec,
    value: Any,
    change: Handler,
    reason: str = "",
    *,
    stops: Sequence[Any] | None = None,
    settled: float | None = None,
) -> Block:
    """`settled` is the number that a word stands for. The stops are by default on a log scale."""
    if not stops:
        ends = [None] if spec.optional else [math.inf] if spec.may_be_infinite else []
        stops = (*_stops(spec.low, spec.high, spec.kind), *ends)
    follows = isinstance(value, str)
    if follows and settled is not None:
        value, shown = settled, number(settled)
    else:
        shown = EVERYTHING if value is None else setting_text(value)
    return blocks.slider(
        id,
        spec.label,
        shown,
        stops,
        _nearest(stops, value),
        change,
        typed=lambda state, words: change(state, _parse(spec, words)),
        help=spec.help,
        reason=reason,
        follows=follows if spec.default == AUTO else None,
    )


@cache
def _stops(low: float, high: float, kind: type) -> tuple[Any, ...]:
    if low == 0 and kind is float:
        return tuple(step / 100 for step in range(round(100 * high) + 1))
    if low <= 0:  # a seed has no scale to slide along
        return ()
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    values = {float(f"{stop}e{power}") for power in decades for stop in STOPS_IN_A_DECADE.split()}
    return tuple(sorted({kind(value) for value in (*values, high) if low <= value <= high}))


def _nearest(stops: Sequence[Any], value: float | None) -> int:
    if value in stops:
        return stops.index(value)
    distances = [abs(stop - value) for stop in stops if stop is not None]
    return distances.index(min(distances)) if distances else 0


def _parse(spec: Spec, words: str) -> Any:
    """Numbers as people type them: 1,000 is a thousand, as shown, and 0,5 is a half."""
    words = words.strip().lower().translate(PLAIN_DIGITS).replace(" × 10", "e")
    if spec.optional and words in ("", EVERYTHING):
        return None
    if spec.default == AUTO and not words:
        return AUTO
    grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", words)
    return parse_setting(spec.label, spec, words.replace(",", "" if grouped else "."))
