"""`svmviz tune`: the app's C × σ map, and then the model of its chosen cell."""

import signal
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from svmviz.analysis.grids import DEGREES
from svmviz.analysis.jobs import Runner, one_by_one, workers
from svmviz.analysis.tuning import Tuning, measure_map
from svmviz.cli.console import note, progress, say_json
from svmviz.cli.data_report import data_facts, data_lines
from svmviz.cli.files import OutputFile
from svmviz.cli.lines import Facts, plain, show
from svmviz.cli.report import model_lines
from svmviz.cli.request import requested
from svmviz.cli.signals import handled, stopping_tidily
from svmviz.cli.train import trained
from svmviz.experiment.formatting import setting_text
from svmviz.experiment.problem import Problem
from svmviz.experiment.report import Report
from svmviz.experiment.tuning import (
    choice_in_words,
    gamma_in_words,
    measure_name,
    search_of,
)
from svmviz.export.model_file import save_model
from svmviz.export.pictures import MEDIA_TYPES, picture
from svmviz.figures.tuning import map_scene

EVERY_CORE = -1


def tune(flags: Namespace) -> None:
    plot = OutputFile.named(flags, "plot", MEDIA_TYPES)
    save = OutputFile.named(flags, "save", ["json"])
    experiment, problem = requested(flags)
    facts = data_facts(experiment.data, problem)
    degrees = DEGREES if flags.degree is None else [flags.degree]
    search = search_of(problem, experiment.settings, experiment.view, experiment.data.seed, degrees)
    with every_core(search.trained_rows) as run:
        with progress("Measuring the map", len(search.trained_values)) as bar:
            tuning = measure_map(search, run, lambda done, total: bar.update())
        if uncertified := int((~tuning.converged).sum()):
            note(f"warning: Not converged in {uncertified} cells. Lower C, or scale the features.")
        settings = experiment.settings.changed(**tuning.changes(*tuning.chosen))
        result = trained(problem, settings)
        if save:
            save.write(save_model(result))
        report = Report.of(result)
        facts |= report.values() | _map_facts(tuning, problem)
        if plot:
            plot.write(picture(map_scene(tuning), plot.kind))
    if flags.json:
        return say_json(facts)
    between = plain("", *_table(tuning), "", choice_in_words(tuning, problem, settings), "")
    show(data_lines(facts), between, model_lines(report, experiment.view.scoring))


def _map_facts(tuning: Tuning, problem: Problem) -> Facts:
    def cell(C: float, value: float) -> Facts:
        return {"C": C, "sigma": None} | tuning.changes(C, value)

    values, folds = tuning.values.tolist(), len(tuning.fold_weights)
    has_sigmas = tuning.parameter == "sigma"
    return {
        "measure": measure_name(tuning),
        "scoring": tuning.scoring,
        "folds": folds if folds > 1 else None,
        "Cs": tuning.Cs.tolist(),
        "sigmas": values if has_sigmas else [None] * len(values),
        "gammas": tuning.gammas.tolist() if has_sigmas else None,
        "degrees": values if tuning.parameter == "degree" else None,
        "scores": tuning.scores.tolist(),
        "cells_converged": tuning.converged.tolist(),
        "best": [cell(*tie) for tie in tuning.best],
        "chosen": cell(*tuning.chosen),
        f"best_{problem.task_entry.score_key}": float(tuning.scores.max()),
    }


def _table(tuning: Tuning) -> list[str]:
    in_percent, best, Cs = tuning.scoring_entry.is_share, tuning.best, tuning.Cs.tolist()

    def cell(C: float, value: float) -> str:
        score = tuning.scores[tuning.place(C, value)]
        written = f"{100 * score:.1f}" if in_percent else f"{max(score, -9.99):.3f}"[:5]
        return f"{written}{'*' if (C, value) in best else ' '}"

    def name(value: float) -> str:
        if tuning.parameter == "sigma":
            return f"{setting_text(value)} ({gamma_in_words(value)})"
        return str(value) if tuning.parameter else "no σ"

    corner = {"sigma": "σ (γ) \\ C", "degree": "degree \\ C", None: "C"}[tuning.parameter]
    rows = [[corner, *(f"{C:g} " for C in Cs)]]
    rows += [[name(value), *(cell(C, value) for C in Cs)] for value in tuning.values.tolist()]
    width, folds = max(len(row[0]) for row in rows), len(tuning.fold_weights)
    title = f"{measure_name(tuning)}{' in %' if in_percent else ''}"
    if folds > 1:
        title += f" over {folds} folds"
    lines = (row[0].rjust(width) + "".join(f" {cell:>6}" for cell in row[1:]) for row in rows)
    return [f"{title}; * marks the highest", *map(str.rstrip, lines)]


@contextmanager
def every_core(rows: int) -> Iterator[Runner]:
    """A runner for fits of `rows` rows in all, whose processes never outlive the command."""
    run = workers(EVERY_CORE, rows)
    if run is one_by_one:
        yield run
        return
    from joblib.externals.loky import get_reusable_executor

    def start(job: Callable[..., Any], calls: list[tuple[Any, ...]]) -> Iterable[Any]:
        # The workers inherit this, and so leave a terminal's Ctrl+C to the command.
        with handled(signal.SIG_IGN, signal.SIGINT):
            return run(job, calls)

    with stopping_tidily():
        try:
            yield start
        finally:
            get_reusable_executor(reuse=True).shutdown(kill_workers=True)
