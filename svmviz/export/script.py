"""A scikit-learn script that finds the same optimum. Users' text enters it only through repr."""

import re
import textwrap

import numpy as np

from svmviz.experiment.problem import Problem
from svmviz.export.predictions import ENCODING, FILE_NAME, data_rows
from svmviz.model.inputs import choose_landmarks
from svmviz.model.settings import KERNELS, Settings
from svmviz.model.spec import specs

MOST_BYTES_HELD = 50_000  # of data in the script itself
HOMES = {
    "LogisticRegression": "sklearn.linear_model",
    "MinMaxScaler": "sklearn.preprocessing",
    "Nystroem": "sklearn.kernel_approximation",
    "OneVsRestClassifier": "sklearn.multiclass",
    "StandardScaler": "sklearn.preprocessing",
    "SVC": "sklearn.svm",
    "TfidfVectorizer": "sklearn.feature_extraction.text",
    "chi2_kernel": "sklearn.metrics.pairwise",
    "rbf_kernel": "sklearn.metrics.pairwise",
}
SCALING = {
    "none": [],
    "standard": ["X = StandardScaler().fit(X[train]).transform(X)"],
    # MinMaxScaler would put a constant feature at -1, not at 0.
    "minmax": [
        "low, half = X[train].min(axis=0), np.ptp(X[train], axis=0) / 2",
        "X = (X - low - half) / np.where(half > 0, half, 1)  # to [-1, 1]",
    ],
    "unit": ["X = MinMaxScaler().fit(X[train]).transform(X).clip(min=0)"],
}

SCRIPT = '''\
"""The exact model of an svmviz experiment, in scikit-learn.

{summary}
"""

{imports}

{names}


def reproduce(rows):
    """Each row holds its features, its label and its split. Returns f and the predicted labels."""
    X = np.array({features})
    y = np.array([CLASSES.index(row[-2]) for row in rows])
    train = np.array([row[-1] == "train" for row in rows])

{steps}

    predicted = model.predict(X)
    for name, part in (("Train", train), ("{held_out}", ~train)):
        if part.any():
            print(f"{{name}} accuracy: {{np.mean(predicted[part] == y[part]):.2%}}")
    return f, np.array(CLASSES)[predicted]


{data}

f, predicted = reproduce(ROWS)
'''
READ_ROWS = """\
# The export puts an apostrophe before text that a spreadsheet would run as a formula.
with Path(__file__).with_name("{name}").open(encoding="{encoding}", newline="") as file:
    ROWS = [[cell.removeprefix("'") for cell in row[1:{end}]] for row in csv.reader(file)][1:]"""


def holds_data(problem: Problem) -> bool:
    return problem.X.nbytes <= MOST_BYTES_HELD


def sklearn_script(problem: Problem, settings: Settings) -> str:
    steps = "\n".join(
        [*SCALING[problem.scaler.method], *_features(problem, settings), *_model(problem, settings)]
    )
    names = {"FEATURES": problem.feature_names, "CLASSES": problem.classes}
    return SCRIPT.format(
        summary=_summary(problem, settings),
        imports=_imports(steps, reads_file=not holds_data(problem)),
        names="\n".join(f"{name} = {list(map(str, texts))!r}" for name, texts in names.items()),
        features="[row[0] for row in rows]"
        if problem.is_text
        else "[row[:-2] for row in rows], dtype=float",
        steps=textwrap.indent(steps, "    "),
        held_out=problem.held_out.capitalize(),
        data=_data(problem),
    )


def _summary(problem: Problem, settings: Settings) -> str:
    names = [name for name in ("C", "lam", "delta", "sigma") if not settings.why_unused(name)]
    values = (f"{specs(Settings)[name].label} = {getattr(settings, name):g}" for name in names)
    model = f"{KERNELS[settings.kernel]} kernel, {settings.reduction} of the {settings.loss} loss"
    summary = f"{model}, {', '.join(values)}."
    if holds_data(problem):
        return summary
    return f"{summary}\nIts data is read from the exported {FILE_NAME} beside this file."


def _imports(steps: str, *, reads_file: bool) -> str:
    used = sorted((home, name) for name, home in HOMES.items() if re.search(rf"\b{name}\(", steps))
    lines = ["import csv", "from pathlib import Path", ""] if reads_file else []
    lines += ["import numpy as np", *(f"from {home} import {name}" for home, name in used)]
    return "\n".join(lines)


def _data(problem: Problem) -> str:
    if holds_data(problem):
        return "\n".join(["ROWS = [", *(f"    {row!r}," for row in data_rows(problem)), "]"])
    return READ_ROWS.format(name=FILE_NAME, encoding=ENCODING, end=len(problem.feature_names) + 3)


def _features(problem: Problem, settings: Settings) -> list[str]:
    """Steps that turn X into features on which the model is linear, where it takes any."""
    if settings.kernel == "string":
        n = settings.degree
        return [
            f"# How often each substring of {n} letters occurs, scaled to unit length.",
            f"substrings = [[text[i : i + {n}] for i in range(len(text) - {n - 1})] for text in X]",
            "X = TfidfVectorizer(analyzer=list, use_idf=False).fit_transform(substrings)",
        ]
    if settings.kernel == "landmarks":
        rows = choose_landmarks(problem.Z[problem.is_train], settings).tolist()
        chosen = "" if len(rows) == problem.train_rows else f"[{rows}]"
        return [
            *textwrap.wrap(f"landmarks = X[train]{chosen}", 92, subsequent_indent="    "),
            f"X = rbf_kernel(X, landmarks, gamma={settings.gamma!r})",
        ]
    if settings.loss == "logistic" and settings.kernel != "linear":
        return [
            "# With every training row as a component, these features give the kernel exactly.",
            f"basis = Nystroem({_kernel(settings)}, n_components=train.sum(), random_state=0)",
            "X = basis.fit(X[train]).transform(X)",
        ]
    return []


def _kernel(settings: Settings) -> str:
    gamma = f"gamma={settings.gamma!r}"
    if settings.kernel == "chi2" and settings.loss == "hinge":
        return f"kernel=lambda A, B: chi2_kernel(A, B, {gamma})"
    return {
        "gaussian": f'kernel="rbf", {gamma}',
        "polynomial": f'kernel="poly", degree={settings.degree}, gamma=1, coef0=1',
        "chi2": f'kernel="chi2", {gamma}',
    }.get(settings.kernel, 'kernel="linear"')


def _model(problem: Problem, settings: Settings) -> list[str]:
    is_hinge, is_mean = settings.loss == "hinge", settings.reduction == "mean"
    divisor = "λ" + " δ" * is_hinge + " m" * is_mean
    C = f"C={settings.equivalent_C(problem.train_rows)!r}"
    call = f'LogisticRegression({C}, solver="newton-cg", tol=1e-9, max_iter=1000)'
    if is_hinge:
        call = f"SVC({C}, {_kernel(settings)}, tol=1e-6)"
    lines = [
        f"# scikit-learn's C is C / ({divisor}){', for m training rows' * is_mean}.",
        f"model = {call}",
    ]
    if len(np.unique(problem.y[problem.is_train])) > 2:
        lines.append("model = OneVsRestClassifier(model)")
    scale = f"{settings.delta!r} * " if is_hinge and settings.delta != 1 else ""
    why = "  # SVC's margins are at ±1, not ±δ" if scale else ""
    return [*lines, "model.fit(X[train], y[train])", f"f = {scale}model.decision_function(X){why}"]
