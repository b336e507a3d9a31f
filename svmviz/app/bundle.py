"""The bundle of separators: a few models within the frame, and all of them once the hand stops."""

import time

import numpy as np

from svmviz.analysis.resampling import Draws, round_surface
from svmviz.analysis.surface import Grid, grid_over, nodes_for
from svmviz.app.blocks import Block
from svmviz.app.frame import Frame
from svmviz.app.plots import picture
from svmviz.app.training import PREVIEW_ROWS
from svmviz.experiment.study import Study
from svmviz.figures.scene import Array, Layer, Scene
from svmviz.figures.variance import bayes_layer, bundle_layers, bundle_scene
from svmviz.figures.window import Window
from svmviz.model.settings import Settings

QUICK_ROUNDS, QUICK_SECONDS = 15, 0.04
QUICK_NODES, MOST_NODES = 64, 200


def bundle(frame: Frame, study: Study, settings: Settings) -> Block:
    problem = frame.problem(settings)

    def draw(window: Window) -> Scene:
        nodes = nodes_for(settings, problem.scaler, window.bounds, study.rows)
        grid = grid_over(window.bounds, (min(nodes[0], MOST_NODES), min(nodes[1], MOST_NODES)))
        layers = frame.work.later(_every_round, study, settings, grid)
        title = study.describe(study.rounds, study.rows)
        if layers is None:
            coarse = grid_over(window.bounds, (min(nodes[0], QUICK_NODES),) * 2)
            layers, title = frame.work.now(_first_rounds, study, settings, coarse)
        if isinstance(study.source, Draws):
            layers = layers + frame.work.now(_bayes, study.source, grid_over(window.bounds))
        return bundle_scene(problem, window, layers, title)

    return picture(frame, "bundle", "The bundle of separators", problem, None, draw)


def _every_round(study: Study, settings: Settings, grid: Grid) -> list[Layer]:
    samples = map(study.source.sample, range(study.rounds))
    surfaces = [round_surface(sample, settings, study.scale, grid) for sample in samples]
    return bundle_layers(grid, np.array(surfaces), study.classes)


def _first_rounds(study: Study, settings: Settings, grid: Grid) -> tuple[list[Layer], str]:
    deadline, size = time.perf_counter() + QUICK_SECONDS, min(study.rows, PREVIEW_ROWS)
    surfaces: list[Array] = []
    while not surfaces or (len(surfaces) < QUICK_ROUNDS and time.perf_counter() < deadline):
        sample = study.source.sample(len(surfaces), size)
        surfaces.append(round_surface(sample, settings, study.scale, grid, QUICK_SECONDS))
    layers = bundle_layers(grid, np.array(surfaces), study.classes)
    return layers, f"Provisional: {study.describe(len(surfaces), size)}"


def _bayes(source: Draws, grid: Grid) -> list[Layer]:
    posterior = source.generator.posterior(grid.points, source.noise)
    return [] if posterior is None else [bayes_layer(grid, posterior)]
