"""`svmviz train`."""

from argparse import Namespace

from svmviz.analysis.validation import HeldOut
from svmviz.cli.console import UsageError, log, note, progress, say_json
from svmviz.cli.data_report import data_facts, data_lines
from svmviz.cli.files import OutputFile
from svmviz.cli.lines import Facts, plain, show
from svmviz.cli.report import model_lines
from svmviz.cli.request import requested
from svmviz.errors import UserError
from svmviz.experiment.definition import Experiment, View
from svmviz.experiment.formatting import task_score
from svmviz.experiment.judgement import cross_validate, needs_folds
from svmviz.experiment.problem import Problem
from svmviz.experiment.report import Report
from svmviz.experiment.result import Result, run
from svmviz.export.model_file import save_model
from svmviz.export.pictures import MEDIA_TYPES, picture
from svmviz.model.settings import Settings
from svmviz.model.shortfall import trouble
from svmviz.model.spec import AUTO

LOG_EVERY = 100  # steps


def train(flags: Namespace) -> None:
    plot = OutputFile.named(flags, "plot", [*MEDIA_TYPES, "gif"])
    save = OutputFile.named(flags, "save", ["json"])
    experiment, problem = requested(flags)
    if plot and plot.kind == "gif" and experiment.settings.trainer != "descent":
        raise UsageError("A .gif replays the steps of descent: add --trainer descent.")
    facts = data_facts(experiment.data, problem)
    result = trained(problem, experiment.settings, experiment.view)
    if save:
        save.write(save_model(result, experiment.view.threshold))
    folds = None if flags.no_cv else _cross_validated(result, experiment)
    report = Report.of(result, folds)
    facts |= report.values() | {"log": _accuracy_log(result)}
    if plot:
        plot.write(_drawn(result, experiment.view, plot.kind))
    steps = [_log_line(entry, problem) for entry in facts["log"]]
    if flags.json:
        for line in steps:
            log(line)
        return say_json(facts)
    between = plain("", *steps, "") if steps else plain("")
    show(data_lines(facts), between, model_lines(report, experiment.view.scoring))


def trained(problem: Problem, settings: Settings, view: View | None = None) -> Result:
    with progress(f"Training on {problem.train_rows:,} rows"):
        result = run(problem, settings, view)
    if warning := trouble(result.fit.model):
        note(f"warning: {warning}")
    return result


def _cross_validated(result: Result, experiment: Experiment) -> HeldOut | None:
    problem, cv = result.problem, experiment.view.cv
    if not needs_folds(result, cv):
        return None
    try:
        with progress("Cross-validating"):
            folds = cross_validate(problem, result.settings, experiment.data.seed, cv)
    except UserError as error:
        if cv != AUTO:  # it was asked for
            raise
        note(f"There is no cross-validated {problem.task_entry.scoring.noun}. {error}")
        return None
    if result.model.converged and not folds.converged:
        note("warning: Not every fold of the cross-validation converged.")
    return folds


def _accuracy_log(result: Result) -> list[Facts]:
    run, path = result.model.run, result.fit.score_path
    if not run or path is None:
        return []
    last, key = result.step or 0, result.problem.task_entry.score_key
    records = zip(run.steps.tolist(), run.objectives.tolist(), path.tolist(), strict=True)
    return [
        {"step": step, "objective": J, f"train_{key}": train, f"test_{key}": test}
        for step, J, (train, test) in records
        if step == last or (0 < step < last and step % LOG_EVERY == 0)
    ]


def _log_line(entry: Facts, problem: Problem) -> str:
    task = problem.task_entry
    train, test = (
        task_score(task, entry[f"{rows}_{task.score_key}"]) for rows in ("train", "test")
    )
    line = f"Step {entry['step']:>6}   train {task.scoring.noun} {train:>6}"
    if problem.train_rows < len(problem.y):
        line += f"   {problem.held_out} {task.scoring.noun} {test:>6}"
    return f"{line}   J {entry['objective']:.6g}"


def _drawn(result: Result, view: View, kind: str) -> bytes:
    from svmviz.export.pictures import replay_gif
    from svmviz.figures.decision import decision_scene
    from svmviz.model.probability import calibrate

    with progress("Drawing"):
        if kind == "gif":
            return replay_gif(result)
        problem, temperature = result.problem, None
        if view.shading == "probability" and problem.classes:
            Z, y = problem.Z[problem.is_train], problem.y[problem.is_train]
            temperature = calibrate(Z, y, result.settings, problem.training_weights)
        return picture(decision_scene(result, None, temperature, view.threshold), kind)
