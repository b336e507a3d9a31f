"""Which model? Andrew Ng's rule of thumb, and a measurement to check it against."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from svmviz.analysis.comparison import Measurement, is_better, measure
from svmviz.analysis.tuning import Tuning, tune_row
from svmviz.analysis.validation import Array, folds
from svmviz.data.scaling import Scaler, resolve
from svmviz.data.split import Rows, rows_by_class, split
from svmviz.model.kernels import with_sigma
from svmviz.model.settings import Settings
from svmviz.model.spec import specs

MANY_FEATURES = 1000
MANY_ROWS = 10_000
SAMPLE_ROWS = 1500  # larger sets are measured on a stratified sample
LANDMARKS = 100
SEARCHED_CS = (0.01, 0.1, 1, 10, 100)
SEARCHED_WIDTHS = (4, 2, 1, 1 / 2, 1 / 4)  # times the σ that suits the data, smoothest first

# The kernel of each family, and what a sentence calls it.
FAMILIES = {
    "linear": "a linear SVM or logistic regression",
    "gaussian": "the Gaussian kernel",
    "landmarks": "making features, then a linear SVM",
    "string": "the string kernel",
}


class Rule(NamedTuple):
    family: str  # a key of FAMILIES
    why: str


def rule_of_thumb(rows: int, features: int, *, text: bool = False) -> Rule:
    sizes = f"With m = {rows:,} rows and n = {features:,} feature{'s' * (features != 1)}"
    if text:
        family, why = "string", "The rows are strings, which have no coordinates"
    elif features >= min(rows, MANY_FEATURES):
        family, why = "linear", f"{sizes}, n is large against m, so a line is flexible enough"
    elif rows <= MANY_ROWS:
        family, why = "gaussian", f"{sizes}, there is data enough for a curve, and at little cost"
    else:
        family, why = "landmarks", f"{sizes}, a line may be too stiff, but a full kernel is slow"
    return Rule(family, f"{why}: the rule suggests {FAMILIES[family]}.")


def candidates(X: Array, scale: str = "none") -> dict[str, Settings]:
    """The models worth trying on these rows, by name, the cheapest first."""
    if X.ndim == 1:
        return {f"Substrings of {k}": Settings(kernel="string", degree=k) for k in (2, 3, 4, 5)}
    Z = Scaler.fit(X, resolve(scale, X)).apply(X)
    sigma = _on_slider(usual_sigma(Z))
    return {
        "Linear SVM": Settings(kernel="linear"),
        "Logistic regression": Settings(kernel="linear", loss="logistic"),
        "Linear SVM on landmarks": Settings(
            kernel="landmarks", sigma=sigma, n_landmarks=min(LANDMARKS, len(X))
        ),
        "Gaussian SVM": Settings(kernel="gaussian", sigma=sigma),
    }


def usual_sigma(Z: Array) -> float:
    """A width in proportion to the distances between rows, much as scikit-learn would choose."""
    return float(np.sqrt(Z.var(axis=0).sum() / 2))


def _on_slider(sigma: float) -> float:
    """A round σ that the slider can take."""
    slider = specs(Settings)["sigma"]
    return float(f"{np.clip(sigma, slider.low, slider.high):.1g}")


@dataclass(frozen=True, eq=False)
class Trial:
    settings: Settings  # with the best C and σ found
    measurement: Measurement
    rows: int  # how many it was measured on


def try_candidate(
    settings: Settings, X: Array, y: Array, scale: str = "none", seed: int = 0
) -> Trial:
    """Search a few C and σ, and measure the best. One seed gives all candidates the same folds."""
    method = resolve(scale, X, settings.kernel)
    sample = _sample(y, seed)
    X, y = X[sample], y[sample]
    cuts = folds(y, seed=seed)
    widths = (1,) if settings.why_unused("sigma") else SEARCHED_WIDTHS
    sigmas = list(
        dict.fromkeys(_on_slider(with_sigma(settings, X).width * width) for width in widths)
    )
    rows = {sigma: tune_row(settings, sigma, SEARCHED_CS, X, y, cuts, method) for sigma in sigmas}
    tied = Tuning.from_rows(SEARCHED_CS, sigmas, rows).best
    C, sigma = min(tied, key=lambda cell: (cell[0], -cell[1]))  # the smoothest of the best
    best = replace(settings, C=C, sigma=sigma)
    return Trial(best, measure(best, X, y, cuts, method), len(y))


def _sample(y: Array, seed: int) -> Rows:
    classes = rows_by_class(y)
    size = SAMPLE_ROWS * min(1, 4 / len(classes))  # each class costs a model of its own
    one_a_fold = [row for rows in classes for row in rows[:5].tolist()]  # however rare the class
    return split(y, max(0, 1 - size / len(y)), seed, always_train=one_a_fold)[0]


def check_rule(rule: Rule, trials: Mapping[str, Trial]) -> str:
    """Whether the trials of all the candidates bear the rule out."""

    def accuracy(name: str) -> float:
        return trials[name].measurement.accuracy

    def beats(first: str, second: str) -> bool:
        return is_better(trials[first].measurement, trials[second].measurement)

    def best_of(*kernels: str) -> str:
        return max((n for n in trials if trials[n].settings.kernel in kernels), key=accuracy)

    def scored(name: str) -> str:
        return f"{name} ({accuracy(name):.1%})"

    advised, leader = best_of(rule.family), best_of(*FAMILIES)
    if beats(leader, advised):
        return f"The measurement disagrees: {scored(leader)} beats {scored(advised)}."
    if rule.family in ("gaussian", "landmarks") and not beats(advised, line := best_of("linear")):
        return (
            f"The measurement agrees in part: nothing clearly beats {scored(advised)}, but "
            f"{scored(line)} is simpler, and within the noise of it."
        )
    if np.isclose(accuracy(leader), accuracy(advised)):
        return f"The measurement agrees: nothing scores higher than {scored(advised)}."
    return f"The measurement agrees: {scored(advised)} is within the noise of {scored(leader)}."
