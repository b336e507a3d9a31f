"""The model in front as a whole script, which scikit-learn trains or which holds its numbers."""

import textwrap
from typing import NamedTuple

import numpy as np

from svmviz.experiment.formatting import settings_in_words
from svmviz.experiment.result import Result
from svmviz.export import call, code, script_rows, transformers
from svmviz.export.predictions import FILE_NAME
from svmviz.model.tasks.sklearn_form import Form

DIGITS = 15
SCRIPT = '''\
"""The model of an svmviz experiment, in scikit-learn.

{summary}
"""

{imports}

{constants}


{helper}def reproduce(rows):
    """Each row holds {contents}. Returns f and the predicted labels."""
{steps}


{rows}

f, predicted = reproduce(ROWS)
'''
REPORT = """
for name, part in (("Train", train), ("{held_out}", ~train)):
    if part.any():
        score = {score}
        print(f"{{name}} {noun}: {{score:{digits}}}")
        if f"{{score:{digits}}}" != f"{{SHOWN[name]:{digits}}}":
            print(f"  svmviz shows {{SHOWN[name]:{digits}}}. Rounding decides where b is not")
            print("  unique or rows lie on a border, and LIBSVM rounds the kernel to seven digits.")
return f, {labels}"""


class Route(NamedTuple):
    """How the script gets from the prepared X to f."""

    lines: list[str]
    constants: dict[str, np.ndarray]
    remark: str = ""


def sklearn_script(result: Result) -> str:
    problem, task = result.problem, result.problem.task_entry
    route = _route(result)
    preparation = transformers.preparation(problem, result.settings.kernel_entry)
    lines = [
        *script_rows.reading(problem),
        "",
        *_fitted("preparation", preparation),
        *route.lines,
        *(_naming_task(result, line) for line in task.prediction_code(result.model.scheme)),
    ]
    steps = "\n".join([*lines, _report(result)])
    helper = transformers.range_scaler(problem)
    reading = "" if script_rows.holds_data(problem) else script_rows.READ_ROWS
    return SCRIPT.format(
        summary=_summary(result, route.remark),
        imports=code.imports("\n".join([helper, steps, reading]), task.imports),
        constants=_constants(result, route.constants),
        helper=helper and f"{helper}\n\n",
        contents=_contents(result),
        steps=textwrap.indent(steps, "    "),
        rows=script_rows.rows_code(problem),
    )


def _route(result: Result) -> Route:
    form, model = call.sklearn_form(result, DIGITS), result.model
    if result.is_descent:
        return _written_out(result, f"scikit-learn has no such descent of {result.step:,} steps")
    if not form:
        return _written_out(result, "scikit-learn has no such model")
    if not model.converged:
        return _written_out(result, "Training stopped short of the optimum")
    if not model.norms.all():
        return _written_out(result, "Where the best w is 0, scikit-learn leaves rounding noise")
    return _trained(result, form)


def _trained(result: Result, form: Form) -> Route:
    settings, constants = result.settings, {}
    lines = []
    if (landmarks := result.model.landmarks) is not None:
        constants["LANDMARKS"] = landmarks
        lines += [
            f"similarities = {call.kernel_function(settings, DIGITS)}",
            "X = similarities(X, X[train][LANDMARKS])",
        ]
    lines += _fitted("features", call.feature_map(result, form, DIGITS))
    if "C" not in settings.task_entry.unused:
        divisor = "λ" if settings.why_unused("delta") else "λ δ"
        rule = (
            f"({divisor} m), for m training rows"
            if settings.reduction == "mean"
            else f"({divisor})"
        )
        lines.append(f"# scikit-learn's C is C / {rule}.")
    lines += [*_fitting(result, form), *form.f]
    if settings.delta != 1 and not settings.why_unused("delta"):
        lines.append(f"f *= {settings.delta!r}  # scikit-learn's margins are at ±1, not ±δ")
    return Route(lines, constants)


def _fitting(result: Result, form: Form) -> list[str]:
    lines, is_weighted = [f"model = {form.estimator}"], result.problem.weights is not None
    if call.balances_by_weights(result, form):
        becomes = "*=" if is_weighted else "="
        lines.append(f'weights {becomes} compute_sample_weight("balanced", y[train])')
        is_weighted = True
    given = "X[train], y[train]" if result.problem.task_entry.label_code else "X[train]"
    fit = f"model.fit({given}, sample_weight=weights)" if is_weighted else f"model.fit({given})"
    if not form.wrapper:
        return [*lines, fit]
    if not is_weighted:
        return [*lines, f"model = {form.wrapper}(model)", fit]
    return [
        *lines,
        "with config_context(enable_metadata_routing=True):",
        f"    model = {form.wrapper}(model.set_fit_request(sample_weight=True))",
        f"    {fit}",
    ]


def _written_out(result: Result, reason: str) -> Route:
    model, settings, lines = result.model, result.settings, []
    if model.centre_rows is None:
        constants = {"W": model.parameters[:, transformers.encoder_order(result.problem)]}
        lines.append("f = X @ W.T + B")
    else:
        constants = {"CENTRES": model.centre_rows, "COEFFICIENTS": model.parameters}
        if not len(model.centre_rows):  # scikit-learn's kernels refuse to compare with no rows
            constants = {"CENTRES": np.array([0]), "COEFFICIENTS": np.zeros((len(model.norms), 1))}
        if settings.kernel_entry.text_features:
            lines += _fitted("features", [call.substrings(settings, is_weighed=True)])
        lines += [
            f"kernel, centres = {call.kernel_function(settings, DIGITS)}, X[train][CENTRES]",
            "blocks = (X[i : i + 1000] for i in range(0, len(rows), 1000))",
            "f = np.vstack([kernel(block, centres) @ COEFFICIENTS.T for block in blocks]) + B",
        ]
    if result.is_binary:
        lines.append("f = f[:, 0]")
    remark = f"{reason}, so the model's numbers are written out below."
    if own := call.own_estimator(result):
        remark += f" This finds them again: {own}"
    return Route(lines, constants | {"B": model.intercepts}, remark)


def _fitted(name: str, steps: list[str]) -> list[str]:
    """Lines that fit transformers on the training rows, and apply them to all."""
    if not steps:
        return []
    made = code.wrapped(f"{name} = {code.pipeline(steps)}")
    return [made, f"X = {name}.fit(X[train]).transform(X)"]


def _naming_task(result: Result, line: str) -> str:
    return line.format(task=f"TASKS[{code.written(result.problem.task, None)}]")


def _report(result: Result) -> str:
    task = result.problem.task_entry
    return REPORT.format(
        held_out=result.problem.held_out.capitalize(),
        score=_naming_task(result, task.score_code),
        noun=task.scoring.noun.replace("²", "2"),  # which some consoles cannot print
        digits=".1%" if task.score_is_share else ".3f",
        labels="np.array(CLASSES)[predicted]" if result.problem.classes else "predicted",
    )


def _summary(result: Result, remark: str) -> str:
    sentences = [f"{settings_in_words(result.settings, len(result.model.classes))}.", remark]
    if not script_rows.holds_data(result.problem):
        sentences.append(f"Its data is read from the exported {FILE_NAME} beside this file.")
    return "\n".join(textwrap.fill(sentence, code.WIDTH) for sentence in sentences if sentence)


def _constants(result: Result, numbers: dict[str, np.ndarray]) -> str:
    problem = result.problem
    lines = [f"FEATURES = {list(map(str, problem.feature_names))!r}"]
    if problem.classes:
        lines.append(f"CLASSES = {list(map(str, problem.classes))!r}")
    scores = {
        "Train": result.score(train=True),
        problem.held_out.capitalize(): result.score(train=False),
    }
    shown = {name: score for name, score in scores.items() if score is not None}
    lines.append(f"SHOWN = {code.written(shown, None)}  # the scores in svmviz")
    lines += [code.wrapped(f"{name} = np.array({own.tolist()})") for name, own in numbers.items()]
    return "\n".join(lines)


def _contents(result: Result) -> str:
    problem = result.problem
    features = "its features, its label" if problem.task_entry.label_code else "its features"
    if problem.weights is None:
        return f"{features} and its split"
    return f"{features}, its split and its weight"
