"""The measurements behind the bias and variance page, as far as they have got."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from svmviz.analysis.curves import (
    CURVE_CS,
    CURVE_SIGMAS,
    Point,
    curve_along_C,
    curve_point,
    learning_sizes,
)
from svmviz.analysis.diagnosis import Diagnosis, diagnose
from svmviz.app.frame import Frame
from svmviz.experiment.study import Study
from svmviz.model.settings import Settings

CS_A_TASK = 5


class Curves:
    """Asks for the current setting first, then the curves, in the order that they are read."""

    def __init__(self, frame: Frame, study: Study, settings: Settings) -> None:
        self._frame, self._study, self._settings = frame, study, settings
        self.asked = self.answered = 0
        self.current = self._point(settings)
        self.has_sigma = settings.why_unused("sigma") is None
        self.by_sigma = self._along_sigma(settings) if self.has_sigma else {}
        self.by_C = self._along_C()
        # Only a flexible kernel can tell a stiff model from classes that overlap.
        is_stiff = settings.kernel in ("linear", "polynomial")
        self._gaussian = self._along_sigma(replace(settings, kernel="gaussian")) if is_stiff else {}
        self._can_diagnose = self.asked == self.answered
        sizes = {size: self._point(settings, size) for size in learning_sizes(study.source)}
        self.by_rows = {float(size): point for size, point in sizes.items() if point}

    def diagnosis(self) -> Diagnosis | None:
        if not (self._can_diagnose and self.current):
            return None
        curves = {"sigma": self.by_sigma, "C": self.by_C}
        return diagnose(self._settings, self.current, curves, self._gaussian)

    def _along_sigma(self, settings: Settings) -> dict[float, Point]:
        points = {sigma: self._point(replace(settings, sigma=sigma)) for sigma in CURVE_SIGMAS}
        return {sigma: point for sigma, point in points.items() if point}

    def _along_C(self) -> dict[float, Point]:
        points: dict[float, Point] = {}
        for start in range(0, len(CURVE_CS), CS_A_TASK):
            Cs, study = CURVE_CS[start : start + CS_A_TASK], self._study
            found = self._ask(
                curve_along_C, replace(self._settings, C=1), Cs, study.rounds, study.scale
            )
            points |= zip(Cs, found or (), strict=False)
        return points

    def _point(self, settings: Settings, size: int | None = None) -> Point | None:
        study = self._study
        size = None if size == study.rows else size
        return self._ask(curve_point, settings, study.rounds, study.scale, size)

    def _ask(self, task: Callable[..., Any], *args: Any) -> Any:
        found = self._frame.work.later(task, self._study.source, *args)
        self.asked += 1
        self.answered += found is not None
        return found
