"""What bias and variance have in common for classes and for regression: the plan of the curves."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from svmviz.errors import UserError
from svmviz.model.settings import Settings

JUDGED_ROWS = 1000
DEGREES = (1, 2, 3, 4, 5, 6)
LANDMARK_COUNTS = (2, 5, 10, 20, 50, 100, 300)
CS_A_JOB = 5
NONE_LEFT_OUT = "There are too few rows: every resample uses them all, so none is left."


class CurveJob(NamedTuple):
    """It changes some settings, and measures at some C."""

    slider: str  # whose curve it adds to, if any
    changes: dict[str, Any]
    Cs: Sequence[float]


def slider_values(
    settings: Settings, rows: int, sigmas: Sequence[float], Cs: Sequence[float]
) -> dict[str, Sequence[float]]:
    """Where each slider that has an effect is measured."""
    landmarks = [count for count in LANDMARK_COUNTS if count <= rows]
    values = {"sigma": sigmas, "degree": DEGREES, "n_landmarks": landmarks, "C": Cs}
    return {name: each for name, each in values.items() if not settings.why_unused(name)}


def slider_jobs(settings: Settings, values: Mapping[str, Sequence[float]]) -> list[CurveJob]:
    """Models that differ only in C share their kernel, so one job measures several."""
    others, Cs = (name for name in values if name != "C"), values["C"]
    jobs = [CurveJob(name, {name: at}, [settings.C]) for name in others for at in values[name]]
    return jobs + [CurveJob("C", {}, Cs[at : at + CS_A_JOB]) for at in range(0, len(Cs), CS_A_JOB)]


def if_trainable(measure: Callable[..., list[Any]], *arguments: Any) -> list[Any]:
    """A curve may run into settings that these rows cannot take, such as a high degree."""
    try:
        return measure(*arguments)
    except UserError:
        return []
