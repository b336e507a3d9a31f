"""Accuracy on rows that a model has not seen."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from svmviz.analysis.metrics import SCORINGS
from svmviz.data.dataset import DataError
from svmviz.data.scaling import Scaler
from svmviz.data.split import Rows, fold_numbers
from svmviz.errors import UserError
from svmviz.model.fitted import Model, decide, scores_of
from svmviz.model.inputs import check_labels, checked_rows
from svmviz.model.settings import Settings
from svmviz.model.train import train, train_along

Array = NDArray[Any]
Fold = tuple[Rows, Rows]  # the rows to train on, and the rows held out


def folds(y: Array, cv: Any = 5, *, seed: int | None = None, X: Array | None = None) -> list[Fold]:
    """`cv` stratified folds, or those of a scikit-learn splitter or a list of index pairs.

    A seed shuffles the rows first. A count is lowered until two classes can reach every fold.
    """
    if hasattr(cv, "split") and not isinstance(cv, str):
        cv = cv.split(y if X is None else X, y)
    if isinstance(cv, str) or not np.iterable(cv):
        return _stratified(y, cv, seed)
    if not (pairs := list(cv)):
        raise UserError("cv holds no folds.")
    if not all(len(y[held_out]) for _, held_out in pairs):
        raise UserError("cv has a fold that holds out no rows.")
    return pairs


def _stratified(y: Array, wanted: Any, seed: int | None) -> list[Fold]:
    if not isinstance(wanted, Integral) or wanted < 2:
        raise UserError(f"cv must be a splitter or a whole number of 2 or more, not {wanted!r}.")
    sizes = np.sort(np.unique(y, return_counts=True)[1])
    if len(sizes) < 2 or sizes[-2] < 2:
        raise DataError("Cross-validation needs two classes with at least two rows each.")
    count = min(int(wanted), sizes[-2])
    numbers = fold_numbers(y, count, seed)
    return [(np.flatnonzero(numbers != k), np.flatnonzero(numbers == k)) for k in range(count)]


def fit_along(
    settings: Settings, Cs: Sequence[float], X: Array, y: Array, method: str
) -> tuple[Scaler, list[Model]]:
    """The exact model at each C, with a resolved scaling `method` fitted to these rows alone."""
    scaler = Scaler.fit(X, method)
    return scaler, train_along(scaler.apply(X), y, replace(settings, trainer="exact"), Cs)


def predictions_of(models: Sequence[Model], X: Array) -> Array:
    """Labels (models, rows) from the models of one `fit_along`, which share the kernel's work."""
    return models[0].classes[decide(scores_of(models, X))]


class FoldScores(NamedTuple):
    hits: list[Array]  # for each fold, (len(Cs), held-out rows): True where the row was got right
    converged: Array  # (len(Cs),) False where some fold's model was not certified optimal

    @property
    def accuracies(self) -> Array:
        """Shape (folds, len(Cs))."""
        return np.array([fold.mean(axis=1) for fold in self.hits])


def score_folds(
    settings: Settings, Cs: Sequence[float], X: Array, y: Array, cuts: Sequence[Fold], method: str
) -> FoldScores:
    """The resolved scaling `method` is fitted inside each fold."""
    hits, converged = [], []
    for kept, held_out in cuts:
        scaler, models = fit_along(settings, Cs, X[kept], y[kept], method)
        hits.append(predictions_of(models, scaler.apply(X[held_out])) == y[held_out])
        converged.append([model.converged for model in models])
    return FoldScores(hits, np.all(converged, axis=0))


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What cross-validation's models said of the rows that each had not seen, fold after fold."""

    y: Array  # class codes
    scores: Array  # (rows, k)
    classes: Array  # the code behind each class of `scores`
    fold_sizes: tuple[int, ...]
    converged: bool

    @property
    def fold_count(self) -> int:
        return len(self.fold_sizes)

    @property
    def predicted(self) -> Array:
        return self.classes[decide(self.scores)]

    def fold_scores(self, scoring: str) -> Array:
        entry, ends = SCORINGS[scoring], np.cumsum(self.fold_sizes)[:-1]
        parts = zip(np.split(self.y, ends), np.split(self.scores, ends), strict=True)
        return np.array([entry.mean(y, entry.credits(y, f, self.classes)) for y, f in parts])

    def score(self, scoring: str) -> float:
        return float(self.fold_scores(scoring).mean())

    def spread(self, scoring: str) -> float:
        """The standard deviation over the folds."""
        return float(self.fold_scores(scoring).std())


def held_out(settings: Settings, X: Array, y: Array, cuts: Sequence[Fold], method: str) -> HeldOut:
    classes, scores, converged = np.unique(y), [], True
    for kept, rows in cuts:
        scaler = Scaler.fit(X[kept], method)
        model = train(scaler.apply(X[kept]), y[kept], settings)
        scores.append(_for_all(classes, model.classes, model.scores(scaler.apply(X[rows]))))
        converged &= model.converged
    truth = np.concatenate([y[rows] for _, rows in cuts])
    return HeldOut(truth, np.concatenate(scores), classes, tuple(map(len, scores)), converged)


def _for_all(classes: Array, known: Array, scores: Array) -> Array:
    """Scores for all `classes`, from a model that met only the `known` ones."""
    if len(known) == len(classes):
        return scores
    every = np.full((*scores.shape[:-1], len(classes)), -np.inf)
    every[..., classes.searchsorted(known)] = scores * [-1, 1] if len(known) == 2 else scores
    return every


def checked_data(X: ArrayLike, y: ArrayLike, settings: Settings) -> tuple[Array, Array]:
    """A caller's rows and labels as arrays, or a UserError that says what is wrong."""
    rows, labels = checked_rows(X, settings), np.ravel(y)
    if len(labels) != len(rows) or not len(rows):
        raise DataError(f"Every row needs one label: got {len(rows):,} and {len(labels):,}.")
    check_labels(labels)
    if labels.dtype.kind == "f" and not np.array_equal(labels, labels.round()):
        raise DataError("The labels hold fractions, so they are not classes.")
    return rows, labels


def checked_held_out(
    held_out: tuple[ArrayLike, ArrayLike], X: Array, y: Array, settings: Settings
) -> tuple[Array, Array]:
    """`checked_data` for rows that will judge a model of (X, y)."""
    rows, labels = checked_data(*held_out, settings)
    if rows.shape[1:] != X.shape[1:]:
        raise DataError(f"The held-out rows have {rows.shape[1]} features, not {X.shape[1]}.")
    check_shared_classes(y, labels)
    return rows, labels


def check_same_columns(X: Any, X_held_out: Any) -> None:
    """Arrays forget the names that show two data frames' columns to be in different orders."""
    names, others = (list(getattr(rows, "columns", ())) for rows in (X, X_held_out))
    if names and others and names != others:
        raise DataError("The held-out rows must have the columns of X, in the same order.")


def check_shared_classes(y: Array, y_held_out: Array) -> None:
    if set(y.tolist()).isdisjoint(y_held_out.tolist()):
        raise DataError("None of the held-out labels is a class of the training rows.")


def warn_not_converged() -> None:
    from sklearn.exceptions import ConvergenceWarning

    message = "Some models were not certified optimal: scale the features or lower C."
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
