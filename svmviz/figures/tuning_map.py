"""The C × σ map."""

import numpy as np

from svmviz.analysis.tuning import Tuning
from svmviz.figures.scene import Array, Axis, Cells, Layer, Marks, Scene
from svmviz.model.settings import Settings


def map_scene(tuning: Tuning, settings: Settings, measure: str, *, finished: bool) -> Scene:
    """Cell (i, j) is at x = j, y = i. `measure` names the accuracy."""
    has_sigma = settings.why_unused("sigma") is None
    Cs, sigmas = tuning.Cs.tolist(), tuning.sigmas.tolist()

    def describe(row: int, column: int) -> str:
        words = f"C = {Cs[column]:,g}" + (f", σ = {sigmas[row]:g}" if has_sigma else "")
        words += f"<br>{measure} {tuning.scores[row, column]:.1%}"
        if tuning.fold_scores.shape[1] > 1:
            words += f" ± {tuning.spread[row, column]:.1%}"
        return words if tuning.converged[row, column] else f"{words}<br>Not converged"

    hover = [[describe(row, column) for column in range(len(Cs))] for row in range(len(sigmas))]
    best = [(Cs.index(C), sigmas.index(sigma)) for C, sigma in tuning.best if finished]
    here = _place(tuning.Cs, settings.C), _place(tuning.sigmas, settings.width) if has_sigma else 0
    layers: list[Layer] = [
        Cells(measure, tuning.scores, hover),
        Marks("Best", np.array(best, dtype=float).reshape(-1, 2), "star", 19, "highlight", 0),
        Marks("Current setting", np.array([here], dtype=float), "ring", 26, "highlight", 3),
    ]
    up = _axis("σ", sigmas) if has_sigma else Axis("", (-0.5, 0.5), ticks=[(0, "no σ")])
    return Scene(f"{measure} at each C and σ.", _axis("C", Cs), up, layers)


def _axis(title: str, values: list[float]) -> Axis:
    ticks = [(place, f"{value:,g}") for place, value in enumerate(values)]
    return Axis(title, (-0.5, len(values) - 0.5), ticks=ticks)


def _place(values: Array, value: float) -> float:
    """Between the cells, on a log scale; NaN off the map."""
    places = np.arange(len(values))
    return float(np.interp(np.log(value), np.log(values), places, left=np.nan, right=np.nan))
