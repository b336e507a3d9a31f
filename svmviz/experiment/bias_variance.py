"""How a problem is resampled to measure bias and variance, and the diagnosis in words."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from svmviz.analysis.bias_variance.classes import (
    ABOUT_RIGHT,
    BIAS,
    UNFINISHED,
    Bootstrap,
    Curves,
    Decomposition,
    Diagnosis,
    Errors,
    FreshDraws,
    Move,
    OwnModel,
    Study,
    tolerance,
)
from svmviz.analysis.bias_variance.regression import (
    Resampling,
    SquaredCurves,
    SquaredError,
    SquaredTerms,
)
from svmviz.analysis.metrics import SCORINGS, only_class, resolve_scoring
from svmviz.data.builtin import BUILT_IN
from svmviz.data.generators import NoisyFunction
from svmviz.experiment.definition import DataChoice
from svmviz.experiment.formatting import number, setting_in_words
from svmviz.experiment.judgement import examples_of
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result, fit
from svmviz.model.settings import Settings
from svmviz.model.spec import specs

MOST_ROWS = 2000  # a model; a larger set is sampled
ROUNDS, ROUNDS_IF_LARGE = 30, 10
LARGE = 1000  # rows times scores
LEAST_SQUARED_GAIN = 0.1  # of the error: a smaller fall is not worth moving a slider for


def study_of(problem: Problem, choice: DataChoice, scoring: str) -> Study:
    """Fresh draws where the rows come from a generator untouched, else the bootstrap."""
    everything = examples_of(problem)
    examples = everything.take(everything.sampled_rows(MOST_ROWS, choice.seed))
    generator = BUILT_IN[choice.source].generator if choice.source in BUILT_IN else None
    source: FreshDraws | Bootstrap
    if generator and not (choice.edits or choice.features or choice.classes):
        counts = tuple(np.bincount(examples.y).tolist())
        source = FreshDraws(generator, counts, choice.noise, choice.seed, problem.recipe)
    else:
        source = Bootstrap(examples, choice.seed)
    rows, classes = len(examples.y), len(source.counts)
    rounds = ROUNDS_IF_LARGE if rows * (1 if classes == 2 else classes) > LARGE else ROUNDS
    balanced = SCORINGS[resolve_scoring(scoring, everything.y)].by_class
    return Study(source, rounds, balanced, row_weight=problem.train_rows / rows)


def resampling_of(problem: Problem, choice: DataChoice) -> Resampling:
    """The same for regression."""
    everything = examples_of(problem)
    examples = everything.take(everything.sampled_rows(MOST_ROWS, choice.seed))
    generator = BUILT_IN[choice.source].generator if choice.source in BUILT_IN else None
    is_untouched = not (choice.edits or choice.features)
    truth = generator if isinstance(generator, NoisyFunction) and is_untouched else None
    rows = len(examples.y)
    rounds = ROUNDS_IF_LARGE if rows > LARGE else ROUNDS
    return Resampling(examples, rounds, choice.seed, truth, choice.noise, problem.train_rows / rows)


def own_model(problem: Problem, settings: Settings, replay: int | None, study: Study) -> OwnModel:
    """The Lab's model, by the rows that the Lab judges it on."""
    result = Result(problem, settings, fit(problem, settings)).at_step(replay)
    is_train, y = problem.is_train, problem.y
    judged = is_train if is_train.all() else ~is_train
    weights = study.weights(y[judged])
    return OwnModel(
        error=float((result.predicted != y)[judged] @ weights),
        rows=round(1 / (weights @ weights)),
        on_training_rows=bool(is_train.all()),
        by_descent=result.is_descent,
        classes=len(result.model.classes),
        only_class=only_class(result.predicted),
    )


def models_in_words(study: Study, models: int, rows: int) -> str:
    return samples_in_words(isinstance(study.source, FreshDraws), models, rows)


def samples_in_words(are_fresh: bool, models: int, rows: int) -> str:
    drawn = "a fresh draw" if are_fresh else "a bootstrap sample"
    return f"{models} model{'s' * (models != 1)}, each trained on {drawn} of {rows:,} rows."


def terms_that_add_up(terms: Decomposition) -> list[str]:
    """The error, the noise if known, the bias and the two variances, as percentages."""
    signed = [terms.bias, terms.unbiased_variance, -terms.biased_variance]
    exact = [1000 * term for term in ([] if terms.noise is None else [terms.noise]) + signed]
    return [f"{abs(term) / 10:.1f}%" for term in _rounded(1000 * terms.error, exact)]


def squares_that_add_up(terms: SquaredTerms) -> list[str]:
    """The error to three digits, and then the noise if known, the bias² and the variance."""
    places = 2 - math.floor(math.log10(terms.error or 1))
    exact = [term for term in (terms.noise, terms.bias_squared, terms.variance) if term is not None]
    shown = _rounded(terms.error * 10.0**places, [term * 10.0**places for term in exact])
    form = f",.{max(places, 0)}f" if -7 < places < 8 else ".3g"
    return [format(term / 10.0**places, form) for term in shown]


def _rounded(whole: float, exact: list[float]) -> list[int]:
    """A sum and its terms as whole numbers.

    Plain rounding could leave the sum off by a digit, so the terms that were rounded the furthest
    are rounded the other way.
    """
    shown, total = [round(term) for term in exact], round(whole)
    while shortfall := total - sum(shown):
        step = 1 if shortfall > 0 else -1
        shown[max(range(len(shown)), key=lambda i: step * (exact[i] - shown[i]))] += step
    return [total, *shown]


def diagnosis_in_words(
    found: Diagnosis, settings: Settings, current: Errors, curves: Curves
) -> str:
    if found.verdict == UNFINISHED:
        return (
            "Not fully trained: descent stops short of the optimum, whose error is "
            f"{current.error:.1%}. That is neither bias nor variance."
        )
    sliders = _listed([specs(Settings)[name].label for name in curves.along], "or")
    if found.reason == "one class":
        return (
            f"Too much bias: the error of {current.error:.1%} is that of always naming one class. "
            f"No move of {sliders} lowers it, so it may take class weights or better features."
        )
    if found.reason == "fragile":
        return (
            f"About right, but fragile: the error is {current.error:.1%}, yet every score f is "
            "close to 0, so one more row of either class can tip most answers its way."
        )
    if found.verdict == ABOUT_RIGHT:
        noise = current.terms.noise
        floor = "" if noise is None else f", of which {noise:.1%} is noise"
        return (
            f"About right: the error is {current.error:.1%}{floor}, and no move of {sliders} "
            f"lowers it by more than {tolerance(current):.1%}."
        )
    finding = f"{found.verdict.capitalize()}: {_reason(found, current)}."
    if not found.remedy:
        cure = "better features" if found.verdict == BIAS else "more rows"
        return f"{finding} No move of {sliders} helps, so it may take {cure}."
    gain = f"takes the error from {current.error:.1%} to {found.remedy.errors.error:.1%}"
    (name, value), *more = found.remedy.changes.items()
    if more or name not in curves.along:
        return f"{finding} Using {_move_in_words(found.remedy.changes, settings)} {gain}."
    verb = "Raising" if value > (getattr(settings, name) or np.inf) else "Lowering"
    return f"{finding} {verb} {specs(Settings)[name].label} to {value:,g} {gain}."


def _reason(found: Diagnosis, current: Errors) -> str:
    terms, in_training = current.terms, f"{current.train_error:.1%}"
    if found.reason == "own model":
        return f"most samples give an error near {terms.error:.1%}, but yours does not"
    if found.reason == "memorises":
        return (
            f"the model memorises its training rows ({in_training} wrong) and can only guess "
            "elsewhere. The models mostly guess alike, so the terms count that as bias"
        )
    if found.reason == "fails in training":
        return (
            f"the model gets {in_training} of its own training rows wrong. The variance term is "
            "larger only because no boundary of this kind fits, so each lands somewhere new"
        )
    if found.reason == "fits in training":
        noise = " holds the noise, and" if terms.noise is None else ""
        return (
            f"the model gets {in_training} of its training rows wrong, but {terms.error:.1%} of "
            f"new ones. The bias term is larger because it{noise} counts mistakes that the "
            "overfitted models share"
        )
    if found.verdict != BIAS:
        return (
            f"the model changes with its training rows. It gets {in_training} of those wrong, "
            f"but {terms.error:.1%} of new ones"
        )
    floor = "noise included" if terms.noise is None else f"where {terms.noise:.1%} is unavoidable"
    return f"even the majority vote gets {terms.bias + (terms.noise or 0):.1%} wrong, {floor}"


def squared_diagnosis(current: SquaredError, curves: SquaredCurves) -> tuple[str, dict[str, Any]]:
    """In words, and the remedy's changes to the settings, if there is one.

    A setting is at fault if another was measured to do better. The term that falls says why.
    """
    moves = [(name, value, at) for name, curve in curves.items() for value, at in curve.items()]
    least = min((at.error for *_, at in moves), default=math.inf)
    error, labels = number(current.error, 3), {name: specs(Settings)[name].label for name in curves}
    if least >= (1 - LEAST_SQUARED_GAIN) * current.error:
        noise = "" if current.noise is None else f", of which {number(current.noise, 3)} is noise"
        sliders = _listed(list(labels.values()), "or")
        gain = f"lowers it by more than {LEAST_SQUARED_GAIN:.0%}"
        return f"The error is {error}{noise}. No move of {sliders} {gain}.", {}
    name, value, best = min(moves, key=lambda move: move[2].error)
    # Between its rows a narrow kernel falls back on a constant, which the terms count as bias.
    memorises = current.train_error < best.train_error
    is_bias = current.bias_squared - best.bias_squared > current.variance - best.variance
    fault = "Too much variance: the model changes with its training rows."
    if is_bias and memorises:
        fault = "Overfitted: the model follows its own rows, and misses between them."
    elif is_bias:
        fault = "Too much bias: even the models' mean misses."
    gain = f"the error falls from {error} to {number(best.error, 3)}"
    return f"{fault} With {labels[name]} = {value:,g} {gain}.", {name: value}


def remedy_label(move: Move, settings: Settings) -> str:
    return changes_label(move.changes, settings)


def changes_label(changes: Mapping[str, Any], settings: Settings) -> str:
    (name, value), *more = changes.items()
    if more or isinstance(value, str):
        return f"Use {_move_in_words(changes, settings)}"
    return f"Set {specs(Settings)[name].label} to {value:,g}"


def _move_in_words(changes: Mapping[str, Any], settings: Settings) -> str:
    def change(name: str, value: object) -> str:
        if name == "kernel":
            return f"the {specs(Settings)[name].choices[str(value)]} kernel"
        return f"{'the ' * (name == 'trainer')}{setting_in_words(name, value)}"

    changed = {name: new for name, new in changes.items() if new != getattr(settings, name)}
    return _listed([change(*pair) for pair in (changed or changes).items()], "and")


def own_model_in_words(own: OwnModel, current: Errors, problem: Problem) -> str:
    """Holds the Lab's model against the resampled ones, so that the two pages never just differ."""
    rows = "training" if own.on_training_rows else problem.held_out
    model = "Descent's model" if own.by_descent else "Your model"
    guess = ""
    if own.only_class is not None:
        guess = f" predicts one class for everything ({problem.classes[own.only_class]}), and"
    remark = {
        "none": "",
        "chance": " So few rows can differ that much by chance.",
        "better": " That is better than most samples give, so do not count on it.",
        "worse": " That is worse than most samples give.",
    }[own.gap(current)]
    if own.by_descent:
        remark = " The terms and curves are the optimum's."
    return f"{model} in the Lab{guess} has an error of {own.error:.1%} on its {rows} rows.{remark}"


def _listed(words: list[str], joint: str) -> str:
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
