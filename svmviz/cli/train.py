"""`svmviz train`."""

from argparse import Namespace

from svmviz.cli.console import UsageError, log, note, progress, say, say_json
from svmviz.cli.plot import PlotFile
from svmviz.cli.report import Facts, data_facts, data_lines, model_facts, model_lines, show
from svmviz.cli.request import requested
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result, run
from svmviz.experiment.value import View
from svmviz.experiment.words import percent, trouble
from svmviz.export.pictures import MEDIA_TYPES, picture
from svmviz.model.settings import Settings

LOG_EVERY = 100  # steps


def train(flags: Namespace) -> None:
    plot = None if flags.plot is None else PlotFile.checked(flags.plot, [*MEDIA_TYPES, "gif"])
    experiment, problem = requested(flags)
    if plot and plot.kind == "gif" and experiment.settings.trainer != "descent":
        raise UsageError("A .gif replays the steps of descent: add --trainer descent.")
    facts = data_facts(experiment.data, problem)
    result = trained(problem, experiment.settings, experiment.view.focus)
    facts |= model_facts(result) | {"log": _accuracy_log(result)}
    if plot:
        plot.write(_drawn(result, experiment.view, plot.kind))
    steps = [_log_line(entry, problem) for entry in facts["log"]]
    if flags.json:
        for line in steps:
            log(line)
        return say_json(facts)
    show(data_lines(facts))
    for line in ["", *steps, ""] if steps else [""]:
        say(line)
    show(model_lines(result, facts))


def trained(problem: Problem, settings: Settings, focus: int = 0) -> Result:
    with progress(lambda: f"Training on {problem.train_rows:,} rows"):
        result = run(problem, settings, View(focus=focus))
    if warning := trouble(result):
        note(f"warning: {warning}")
    return result


def _accuracy_log(result: Result) -> list[Facts]:
    run, path = result.model.run, result.fit.accuracy_path
    if not run or path is None:
        return []
    records = zip(run.steps.tolist(), run.objectives.tolist(), path.tolist(), strict=True)
    return [
        {"step": step, "objective": J, "train_accuracy": train, "test_accuracy": test}
        for step, J, (train, test) in records
        if (step and step % LOG_EVERY == 0) or step == run.steps[-1]
    ]


def _log_line(entry: Facts, problem: Problem) -> str:
    line = f"Step {entry['step']:>6}   train accuracy {percent(entry['train_accuracy']):>6}"
    if problem.train_rows < len(problem.y):
        line += f"   {problem.held_out} accuracy {percent(entry['test_accuracy']):>6}"
    return f"{line}   J {entry['objective']:.6g}"


def _drawn(result: Result, view: View, kind: str) -> bytes:
    from svmviz.export.animation import replay_gif
    from svmviz.figures.decision import decision_scene
    from svmviz.model.probability import calibrate

    with progress(lambda: "Drawing"):
        if kind == "gif":
            return replay_gif(result)
        problem, temperature = result.problem, None
        if view.shading == "probability":
            rows = problem.is_train
            temperature = calibrate(problem.Z[rows], problem.y[rows], result.settings)
        return picture(decision_scene(result, temperature=temperature), kind)
