"""`svmviz tune`: the app's C × σ map, and then the model of its best cell."""

from argparse import Namespace
from dataclasses import replace

from svmviz.analysis.tuning import GRIDS, Tuning
from svmviz.analysis.validation import FoldScores
from svmviz.cli.console import note, progress, say, say_json
from svmviz.cli.plot import PlotFile
from svmviz.cli.report import Facts, data_facts, data_lines, model_facts, model_lines, show
from svmviz.cli.request import requested
from svmviz.cli.train import trained
from svmviz.experiment.problem import Problem
from svmviz.experiment.search import best_in_words, map_row, measure_name
from svmviz.experiment.value import Experiment
from svmviz.export.pictures import MEDIA_TYPES, picture
from svmviz.figures.tuning_map import map_scene


def tune(flags: Namespace) -> None:
    plot = None if flags.plot is None else PlotFile.checked(flags.plot, MEDIA_TYPES)
    experiment, problem = requested(flags)
    facts = data_facts(experiment.data, problem)
    if flags.cv is not None:  # folds that are asked for take the place of a validation set
        problem = replace(problem, validation=None)
    tuning = _measure(experiment, problem, flags)
    if uncertified := int((~tuning.converged).sum()):
        note(f"warning: Not converged in {uncertified} cells. Lower C, or scale the features.")
    C, sigma = tuning.best[0]
    settings = replace(experiment.settings, C=C, sigma=sigma)
    result = trained(problem, settings)
    has_sigma = settings.why_unused("sigma") is None
    facts |= model_facts(result) | _map_facts(tuning, problem, has_sigma)
    if plot:
        scene = map_scene(tuning, settings, measure_name(problem), finished=True)
        plot.write(picture(scene, plot.kind))
    if flags.json:
        return say_json(facts)
    show(data_lines(facts))
    for line in ["", *_table(facts), "", best_in_words(tuning, problem, settings), ""]:
        say(line)
    show(model_lines(result, facts))


def _measure(experiment: Experiment, problem: Problem, flags: Namespace) -> Tuning:
    settings, grid = experiment.settings, GRIDS[experiment.view.grid]
    Cs, sigmas = sorted(set(flags.Cs or grid.Cs)), sorted(set(flags.sigmas or grid.sigmas))
    if settings.why_unused("sigma"):
        sigmas = sigmas[:1]
    folds = {} if flags.cv is None else {"cv": flags.cv}
    rows: dict[float, FoldScores] = {}
    with progress(lambda: f"Measuring row {len(rows) + 1} of {len(sigmas)} of the map"):
        for sigma in sigmas:
            at_sigma = replace(settings, sigma=sigma)
            rows[sigma] = map_row(problem, at_sigma, Cs, experiment.data.seed, **folds)
    return Tuning.from_rows(Cs, sigmas, rows)


def _map_facts(tuning: Tuning, problem: Problem, has_sigma: bool) -> Facts:
    return {
        "measure": measure_name(problem),
        "folds": None if problem.validation else tuning.fold_scores.shape[1],
        "Cs": tuning.Cs.tolist(),
        "sigmas": tuning.sigmas.tolist() if has_sigma else [None],
        "scores": tuning.scores.tolist(),
        "cells_converged": tuning.converged.tolist(),
        "best": [{"C": C, "sigma": sigma if has_sigma else None} for C, sigma in tuning.best],
        "best_accuracy": float(tuning.scores.max()),
    }


def _table(facts: Facts) -> list[str]:
    def line(first: str, cells: list[str]) -> str:
        return f"{first:>7}" + "".join(f" {cell:>6}" for cell in cells).rstrip()

    def cell(C: float, sigma: float | None, score: float) -> str:
        return f"{100 * score:.1f}{'*' if {'C': C, 'sigma': sigma} in facts['best'] else ' '}"

    folds = f" over {facts['folds']} folds" if facts["folds"] else ""
    lines = [
        f"{facts['measure']} in %{folds}; * marks the best",
        line("σ \\ C", [f"{C:g} " for C in facts["Cs"]]),
    ]
    for sigma, scores in zip(facts["sigmas"], facts["scores"], strict=True):
        cells = [cell(C, sigma, score) for C, score in zip(facts["Cs"], scores, strict=True)]
        lines.append(line("no σ" if sigma is None else f"{sigma:g}", cells))
    return lines
