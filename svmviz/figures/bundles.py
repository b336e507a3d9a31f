"""The resampled models in one picture: separators in a plane, or curves along one feature."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from svmviz.analysis.bias_variance.decompositions import posterior
from svmviz.analysis.bias_variance.resampling import Resampler
from svmviz.analysis.surface import Grid, grid_over, nodes_for, surface
from svmviz.analysis.training_set import TrainingSet
from svmviz.data.dataset import Array
from svmviz.experiment.bias_variance import MOST_ROWS
from svmviz.experiment.problem import Problem
from svmviz.figures.contours import Contours, boundaries, leads
from svmviz.figures.points import plain_points, point_layers
from svmviz.figures.regression import path
from svmviz.figures.scene import Area, Layer, Line, Scene
from svmviz.figures.window import Window
from svmviz.model.multiclass import decide
from svmviz.model.settings import Settings

VOTE_OPACITY = 0.1
QUICK_NODES, MOST_NODES, CURVE_NODES = 64, 200, 240
LARGEST_F = 1e37  # for single precision, with room for the difference of two


class Bundle(ABC):
    subject: str
    needs: str  # to be drawn
    quick_seconds: float  # for the first few models, within a frame

    @abstractmethod
    def can_draw(self, problem: Problem) -> bool: ...

    @abstractmethod
    def grid(
        self, problem: Problem, settings: Settings, window: Window, *, quick: bool
    ) -> Grid: ...

    @abstractmethod
    def one(self, rows: TrainingSet, settings: Settings, grid: Grid, **options: Any) -> Array:
        """One round's model over the grid, in the user's units. `options` are the trainer's."""

    @abstractmethod
    def layers(self, resampler: Resampler, grid: Grid, rounds: Array) -> list[Layer]:
        """Each model, and their consensus."""

    @abstractmethod
    def truth(self, resampler: Resampler, grid: Grid) -> list[Layer]:
        """The best possible model, which the resampler's generator may know."""

    @abstractmethod
    def scene(self, problem: Problem, window: Window, layers: list[Layer], title: str) -> Scene: ...


class Separators(Bundle):
    subject, needs, quick_seconds = "separators", "two features", 0.04

    def can_draw(self, problem: Problem) -> bool:
        return problem.is_plane

    def grid(self, problem: Problem, settings: Settings, window: Window, *, quick: bool) -> Grid:
        nodes = nodes_for(
            settings, problem.scaler, window.bounds, min(problem.train_rows, MOST_ROWS)
        )
        most = QUICK_NODES if quick else MOST_NODES
        return grid_over(window.bounds, (min(nodes[0], most), min(nodes[1], most)))

    def one(self, rows: TrainingSet, settings: Settings, grid: Grid, **options: Any) -> Array:
        preparation, (model,) = rows.fit(settings, [settings.C], **options)
        scores = surface(model, preparation.scaler, grid)
        return scores.clip(-LARGEST_F, LARGEST_F).astype(np.float32)

    def layers(self, resampler: Resampler, grid: Grid, rounds: Array) -> list[Layer]:
        vote, classes = majority(rounds), np.unique(resampler.training.y).tolist()
        regions = [
            Area(f"Vote for {group}", Contours(grid, lead).between(0), group, VOTE_OPACITY)
            for group, lead in zip(classes, leads(vote), strict=True)
        ]
        separators = [line for scores in rounds for line in boundaries(grid, scores)]
        return [
            *regions,
            Line("One model each", separators, "muted", width=1, opacity=0.55),
            Line("Majority vote", boundaries(grid, vote), width=3),
        ]

    def truth(self, resampler: Resampler, grid: Grid) -> list[Layer]:
        chance = posterior(resampler.generator, grid.points, resampler.noise, resampler.balanced)
        if chance is None:
            return []
        sure = np.clip(chance, 1e-15, 1 - 1e-15).reshape(len(grid.ys), len(grid.xs))
        log_odds = np.log(sure / (1 - sure))  # nearly linear between nodes, which a step is not
        return [Line("Bayes-optimal", Contours(grid, log_odds).at(0), "accent", 2.5, "dash")]

    def scene(self, problem: Problem, window: Window, layers: list[Layer], title: str) -> Scene:
        points = point_layers(problem, problem.points[problem.drawn], training_only=True)
        axes = window.axes(*problem.feature_names, moments=problem.moments)
        return Scene(title, *axes, [*layers, *points], problem.shared_unit)


def majority(surfaces: Array) -> Array:
    """Scores whose winner is the majority's, from (models, k, ys, xs)."""
    if surfaces.shape[1] == 1:
        # The median score has the majority's sign, and is smoother than a count of votes.
        return np.sort(surfaces, axis=0)[(len(surfaces) - 1) // 2]
    chosen = decide(np.moveaxis(surfaces, 1, -1))
    return np.array([(chosen == code).mean(axis=0) for code in range(surfaces.shape[1])])


class Functions(Bundle):
    subject, needs, quick_seconds = "curves", "one feature", 0.015

    def can_draw(self, problem: Problem) -> bool:
        return problem.is_curve

    def grid(self, problem: Problem, settings: Settings, window: Window, *, quick: bool) -> Grid:
        return grid_over(window.bounds, (CURVE_NODES, 2))

    def one(self, rows: TrainingSet, settings: Settings, grid: Grid, **options: Any) -> Array:
        preparation, (model,) = rows.fit(settings, [settings.C], **options)
        return model.predict(preparation.apply(grid.xs[:, None]))

    def layers(self, resampler: Resampler, grid: Grid, rounds: Array) -> list[Layer]:
        mean, each = _path(grid, rounds.mean(axis=0)), [_path(grid, curve) for curve in rounds]
        layers: list[Layer] = [
            Line("One model each", each, "variance", width=1, opacity=0.45),
            Line("Their mean", [mean], width=3),
        ]
        if not resampler.generator:
            return layers
        gap = np.vstack([mean, _true_path(resampler, grid)[::-1], mean[:1]])
        return [Area("Bias", [gap], "bias", 0.25, legend=True), *layers]

    def truth(self, resampler: Resampler, grid: Grid) -> list[Layer]:
        return [Line("True function", [_true_path(resampler, grid)], "accent", 2.5, "dash")]

    def scene(self, problem: Problem, window: Window, layers: list[Layer], title: str) -> Scene:
        points = plain_points(problem, problem.places[problem.drawn], None, train=True)
        sample = replace(points, name="Your sample", tint="muted", size=points.size - 2)
        return Scene(
            title, *window.axes(*problem.axis_names, moments=problem.moments), [sample, *layers]
        )


def _path(grid: Grid, heights: Array) -> Array:
    return path(grid.xs, heights, Window((grid.xs[0], grid.xs[-1], grid.ys[0], grid.ys[-1])))


def _true_path(resampler: Resampler, grid: Grid) -> Array:
    generator: Any = resampler.generator
    return _path(grid, generator.function(grid.xs[:, None]))


BUNDLES = {"votes": Separators(), "squares": Functions()}  # by the task's decomposition
