"""How a problem is resampled to measure bias and variance, and the findings in words."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from svmviz.analysis.bias_variance.decompositions import Decomposition, Term
from svmviz.analysis.bias_variance.diagnosis import (
    ABOUT_RIGHT,
    BIAS,
    UNFINISHED,
    Curves,
    Diagnosis,
    OwnModel,
)
from svmviz.analysis.bias_variance.resampling import Errors, Resampler
from svmviz.data.builtin import BUILT_IN
from svmviz.experiment.definition import DataChoice
from svmviz.experiment.formatting import number, setting_in_words, setting_text
from svmviz.experiment.judgement import training_set
from svmviz.experiment.problem import Problem
from svmviz.experiment.result import Result, fit
from svmviz.model.settings import Settings
from svmviz.model.spec import specs
from svmviz.model.tasks import TASKS

MOST_ROWS = 2000  # a model; a larger set is sampled
ROUNDS, ROUNDS_IF_LARGE = 30, 10
LARGE = 1000  # rows times scores


def resampler_of(problem: Problem, choice: DataChoice, scoring: str) -> Resampler:
    """Fresh draws where the rows come from a generator untouched, else the bootstrap."""
    everything, task = training_set(problem), problem.task_entry
    training = everything.take(everything.sampled_rows(MOST_ROWS, choice.seed))
    generator = BUILT_IN[choice.source].generator if choice.source in BUILT_IN else None
    is_untouched = not (choice.edits or choice.features or choice.classes)
    if not (generator and is_untouched and TASKS[generator.task].label == task.label):
        generator = None
    rows, scores = len(training.y), len(problem.classes) if len(problem.classes) > 2 else 1
    return Resampler(
        training,
        ROUNDS_IF_LARGE if rows * scores > LARGE else ROUNDS,
        choice.seed,
        generator,
        choice.noise,
        balanced=task.scorings[task.leading_score(scoring, everything.y)].by_class,
        row_weight=problem.train_rows / rows,
    )


def own_model(
    problem: Problem, settings: Settings, replay: int | None, resampler: Resampler
) -> OwnModel:
    """The Lab's model, by the rows that the Lab judges it on."""
    result = Result(problem, settings, fit(problem, settings)).at_step(replay)
    is_train, y = problem.is_train, problem.y
    judged = is_train if is_train.all() else ~is_train
    weights = resampler.weights(y[judged])
    errors = resampler.decomposition.errors(result.predicted, y)[judged]
    return OwnModel(
        error=float(errors @ weights),
        spread=float(errors.std()),
        rows=round(1 / (weights @ weights)),
        on_training_rows=bool(is_train.all()),
        by_descent=result.is_descent,
        classes=len(result.model.classes),
        only_class=problem.task_entry.only_class(result.predicted),
    )


def models_in_words(resampler: Resampler, models: int, rows: int) -> str:
    drawn = "a fresh draw" if resampler.generator else "a bootstrap sample"
    each = "1 model," if models == 1 else f"{models} models, each"
    return f"{each} trained on {drawn} of {rows:,} rows."


def summands(decomposition: type[Decomposition], *, knows_noise: bool) -> list[Term]:
    """What the error is the sum of."""
    bias, *variances = decomposition.terms
    if knows_noise:
        return [decomposition.floor, bias, *variances]
    meaning = f"The error of {decomposition.consensus}. The noise is unknown, so it is included."
    return [bias._replace(label=f"{bias.label}, with noise", meaning=meaning), *variances]


def terms_that_add_up(terms: Decomposition) -> list[str]:
    """The error and then its summands, rounded so that the sum holds as it is written."""
    places = 3 if terms.is_share else 2 - math.floor(math.log10(terms.error or 1))
    parts = summands(type(terms), knows_noise=terms.noise is not None)
    exact = [term.sign * getattr(terms, term.field) * 10.0**places for term in parts]
    shown, total = [round(term) for term in exact], round(terms.error * 10.0**places)
    while shortfall := total - sum(shown):  # the term that was rounded the furthest gives way
        step = 1 if shortfall > 0 else -1
        shown[max(range(len(shown)), key=lambda i: step * (exact[i] - shown[i]))] += step
    form = f",.{max(places, 0)}f" if -7 < places < 8 else ".3g"
    values = (abs(term) / 10.0**places for term in (total, *shown))
    return [format(value, ".1%" if terms.is_share else form) for value in values]


def _noise_as_shown(terms: Decomposition) -> str | None:
    """As in the sum, where its last digit may have given way."""
    return None if terms.noise is None else terms_that_add_up(terms)[1]


def _written(error: float, like: Errors) -> str:
    """To three digits however large, as in the sum."""
    return f"{error:.1%}" if like.terms.is_share else number(float(f"{error:.3g}"), 3)


def diagnosis_in_words(
    found: Diagnosis, settings: Settings, current: Errors, curves: Curves
) -> str:
    error = _written(current.error, current)
    if found.verdict == UNFINISHED:
        return (
            f"Not fully trained: descent stops short of the optimum, whose error is {error}. That "
            "is neither bias nor variance."
        )
    sliders = _listed([specs(Settings)[name].label for name in curves.along], "or")
    if found.reason == "one class":
        return (
            f"Too much bias: the error of {error} is that of always naming one class. "
            f"No move of {sliders} lowers it, so it may take class weights or better features."
        )
    if found.reason == "fragile":
        return (
            f"About right, but fragile: the error is {error}, yet every score f is "
            "close to 0, so one more row of either class can tip most answers its way."
        )
    if found.verdict == ABOUT_RIGHT:
        noise = _noise_as_shown(current.terms)
        floor = f", of which {noise} is noise" if noise else ""
        return (
            f"About right: the error is {error}{floor}, and no move of {sliders} "
            f"lowers it by more than {_written(current.tolerance, current)}."
        )
    finding = f"{found.verdict.capitalize()}: {_reason(found, current)}."
    if not found.remedy:
        cure = "better features" if found.verdict == BIAS else "more rows"
        return f"{finding} No move of {sliders} helps, so it may take {cure}."
    gain = f"takes the error from {error} to {_written(found.remedy.errors.error, current)}"
    (name, value), *more = found.remedy.changes.items()
    if more or name not in curves.along:
        return f"{finding} Using {_move_in_words(found.remedy.changes, settings)} {gain}."
    old = getattr(settings, name)
    verb = "Raising" if value > (np.inf if old is None else old) else "Lowering"
    return f"{finding} {verb} {specs(Settings)[name].label} to {setting_text(value)} {gain}."


def _reason(found: Diagnosis, current: Errors) -> str:
    terms, in_training = current.terms, _written(current.train_error, current)
    error = _written(terms.error, current)
    both = f"error is {in_training} on its training rows, but {error} on new ones"
    if found.reason == "own model":
        return f"most samples give an error near {error}, but yours does not"
    if found.reason == "memorises":
        return (
            f"the model memorises its training rows (an error of {in_training}) and can only guess "
            "elsewhere. The models mostly guess alike, so the terms count that as bias"
        )
    if found.reason == "fails in training":
        return (
            f"the error is {in_training} even on the model's own training rows. The variance term "
            "is larger only because no model of this kind fits, so each lands somewhere new"
        )
    if found.reason == "fits in training":
        noise = " holds the noise, and" if terms.noise is None else ""
        return (
            f"the model's {both}. The bias term is larger because it{noise} counts mistakes that "
            "the overfitted models share"
        )
    if found.verdict != BIAS:
        return f"the model changes with its sample. Its {both}"
    unavoidable = _noise_as_shown(terms)
    floor = f"where {unavoidable} is unavoidable" if unavoidable else "noise included"
    shared = _written(terms.values()[0] + (terms.noise or 0), current)
    return f"even {terms.consensus} has an error of {shared}, {floor}"


def remedy_label(changes: Mapping[str, Any], settings: Settings) -> str:
    (name, value), *more = changes.items()
    if more or isinstance(value, str):
        return f"Use {_move_in_words(changes, settings)}"
    return f"Set {specs(Settings)[name].label} to {setting_text(value)}"


def _move_in_words(changes: Mapping[str, Any], settings: Settings) -> str:
    def change(name: str, value: object) -> str:
        if name == "kernel":
            return f"the {specs(Settings)[name].choices[str(value)]} kernel"
        words = setting_in_words(name, value)
        return f"the {words}" if name == "trainer" else words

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
    error = _written(own.error, current)
    return f"{model} in the Lab{guess} has an error of {error} on its {rows} rows.{remark}"


def _listed(words: list[str], joint: str) -> str:
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
