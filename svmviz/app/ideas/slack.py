"""The hard margin, C = ∞, beside the soft margin and its slack."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from time import perf_counter

from svmviz.app.blocks import Block, box, heading, message, stat
from svmviz.app.frame import Drag, Frame
from svmviz.app.ideas.common import explained, side_by_side, suitable
from svmviz.app.ideas.duality import HINGE, Duality, marked_scene
from svmviz.app.layout import Panel
from svmviz.app.plots import picture
from svmviz.app.readouts import warning
from svmviz.app.training import FRAME_TIME_LIMIT, PREVIEW_ROWS, result_for
from svmviz.experiment.formatting import number, setting_text
from svmviz.experiment.problem import Problem
from svmviz.experiment.report import NOT_YET
from svmviz.experiment.result import Fit, Result, fit, for_trainer
from svmviz.figures.decision import empty_scene
from svmviz.figures.scene import Scene
from svmviz.figures.window import Window
from svmviz.model.exact import NotSeparableError, UnresolvedMarginError
from svmviz.model.fitted import Model
from svmviz.model.settings import Settings

PATIENCE = 15.0  # seconds
NARROWER = 1.5  # times
LOOKING = "Looking for a hard margin…"
NOT_SEPARABLE = "Not separable with this kernel: there is no empty street."
TOO_NARROW = (
    "No street is wide enough to compute. The classes may overlap under this kernel, or be so "
    "close that rounding cannot tell."
)
UNDECIDED = "Undecided: no hard margin was found, and none was ruled out. Try fewer rows."


@dataclass(frozen=True, eq=False)
class HardMargin:
    fit: Fit | None
    why_none: str = ""

    @property
    def timed_out(self) -> bool:
        return bool(self.fit and self.fit.timed_out)


def hard_margin(
    problem: Problem,
    settings: Settings,
    *,
    time_limit: float = PATIENCE,
    warm: Model | None = None,
    clock: Callable[[], float] = perf_counter,
) -> HardMargin:
    try:
        return HardMargin(fit(problem, settings, time_limit=time_limit, warm=warm, clock=clock))
    except NotSeparableError:
        return HardMargin(None, NOT_SEPARABLE)
    except UnresolvedMarginError:
        return HardMargin(None, TOO_NARROW)


def panel(frame: Frame) -> Panel:
    suitable(frame, plane=False, strings=True)
    settings = frame.settings(**HINGE)
    soft = Duality(result_for(frame, settings))
    problem = frame.problem(settings)
    hard, why_none = _hard_result(frame, problem, settings, soft.result.fit)
    words = (
        "The hard margin lets no point into the street, so it exists only if the classes are "
        "separable. The soft margin lets a point fall short of its margin by a slack, "
        f"ξ, and charges {soft.bound_name} for each unit of it. As C grows, the soft "
        "margin becomes the hard one, if there is one."
    )
    draw = partial(marked_scene, soft, slack=True)
    show = partial(picture, frame, group="margins" if problem.is_plane else "")
    right = show("soft", "The soft margin", soft.result.problem, soft.result, draw)
    left = None
    if hard:
        left = show("hard", "The hard margin", problem, hard, partial(marked_scene, Duality(hard)))
    elif problem.is_plane:
        left = show("hard", "The hard margin", problem, None, partial(_points_alone, problem))
    width = hard.margin_width if hard else 0.0 if why_none == NOT_SEPARABLE else None
    facts = soft.facts | {"hard_width": width} if soft.facts and why_none != LOOKING else {}
    verdict = None if hard else _verdict(why_none)
    halves = {
        "hard margin": box("half", heading("Hard margin, C = ∞"), left, verdict),
        "plane": box("half", heading(f"Soft margin, C = {setting_text(settings.C)}"), right),
    }
    return Panel(
        [side_by_side(frame, halves)],
        explanation=explained(words),
        headline=_numbers(hard, why_none, soft),
        warning=warning(soft.result),
        facts=facts,
    )


def _hard_result(
    frame: Frame, problem: Problem, settings: Settings, soft: Fit
) -> tuple[Result | None, str]:
    """The hard margin, or else why there is none to show."""
    # With no slack to put a price on, none of these can move it.
    unpriced = {"C": inf, "lam": 1.0, "reduction": "sum", "class_weight": "none"}
    settings = for_trainer(replace(settings, **unpriced), "exact")  # type: ignore[arg-type]
    if problem.train_rows <= PREVIEW_ROWS and _is_worth_a_try(frame, problem, settings):
        last_problem, last = frame.last_fits.get("hard margin", (None, None))
        warm = last.model if last and last_problem is problem else None
        tried = frame.work.attempt(
            hard_margin,
            problem,
            settings,
            time_limit=FRAME_TIME_LIMIT,
            warm=warm,
            clock=frame.clock,
        )
        frame.last_fits.pop("no hard margin", None)
        if tried.timed_out or not tried.fit:
            frame.last_fits["no hard margin"] = problem, soft
    if not (found := frame.work.later(hard_margin, problem, settings)):
        return None, LOOKING
    if not found.fit:
        return None, found.why_none
    frame.last_fits["hard margin"] = problem, found.fit
    return (
        (Result(problem, settings, found.fit), "")
        if found.fit.model.converged
        else (None, UNDECIDED)
    )


def _is_worth_a_try(frame: Frame, problem: Problem, settings: Settings) -> bool:
    """A search that finds nothing takes several frames' time. So after one, a drag of σ tries again
    only once the kernel is clearly narrower, or when the hand rests.
    """
    last_problem, failed = frame.last_fits.get("no hard margin", (None, None))
    if not (failed and last_problem is problem and frame.drag == Drag("settings-sigma", True)):
        return True
    return settings.width < failed.model.settings.width / NARROWER


def _points_alone(problem: Problem, window: Window) -> Scene:
    return empty_scene(problem, window).without(["test points"])


def _verdict(words: str) -> Block:
    return message(words, "hint" if words == LOOKING else "warning")


def _numbers(hard: Result | None, why_none: str, soft: Duality) -> Block:
    missing, is_known = NOT_YET if why_none == LOOKING else "none", not soft.result.provisional
    return box(
        "stats centred",
        stat("Hard margin width", number(hard.margin_width, 3) if hard else missing),
        stat("Its support vectors", f"{len(hard.model.support):,}" if hard else missing),
        stat("Soft margin width", number(soft.result.margin_width, 3)),
        stat("Total slack", number(soft.slack.sum(), 3) if is_known else NOT_YET, look="slack"),
    )
