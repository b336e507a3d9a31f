"""Bias and variance of the 0–1 loss.

After Pedro Domingos, "A Unified Bias-Variance Decomposition" (2000). Many models, each trained on
its own sample, vote on every row. Bias is the vote's error; variance is dissent from the vote.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from svmviz.analysis.resampling import Bootstrap
from svmviz.analysis.validation import (
    Array,
    check_same_columns,
    check_shared_classes,
    checked_data,
    checked_held_out,
    warn_not_converged,
)
from svmviz.data.dataset import DataError
from svmviz.data.split import Rows
from svmviz.errors import UserError
from svmviz.model.inputs import check_signs
from svmviz.model.settings import Settings
from svmviz.model.spec import specs
from svmviz.model.train import train

Predictor = Callable[[Rows], Array]  # from training rows to predictions for the test rows


@dataclass(frozen=True)
class Decomposition:
    """error = (noise or 0) + bias + unbiased_variance − biased_variance"""

    error: float  # of a single model, on average
    bias: float  # the vote's error; it includes the noise where `noise` is None
    unbiased_variance: float  # dissent from a right vote, which costs
    biased_variance: float  # right answers against a wrong vote, which help
    noise: float | None  # the Bayes error, which no model avoids
    rows: int  # how many rows were judged

    @property
    def net_variance(self) -> float:
        return self.unbiased_variance - self.biased_variance


def decompose(
    predictions: ArrayLike,
    y_test: ArrayLike,
    bayes: Array | None = None,
    counted: Array | None = None,
) -> Decomposition:
    """Split the error of `predictions`, shape (rounds, rows), into its terms.

    `bayes` is P(second class | x) at each row. With it, every term is averaged over the label
    that the row might have had, and the noise is taken out of the bias. `counted` marks the
    predictions that count, which leaves out a model's own training rows.
    """
    predictions, y_test = np.asarray(predictions), np.asarray(y_test)
    if predictions.ndim != 2 or predictions.shape[1:] != y_test.shape or not predictions.size:
        raise UserError(
            f"predictions must have shape (rounds, {y_test.size}), not {predictions.shape}."
        )
    classes = np.union1d(predictions, y_test)
    weights = True if counted is None else counted
    votes = np.array([((predictions == label) & weights).sum(axis=0) for label in classes])
    judged = votes.any(axis=0)
    if not judged.any():
        raise DataError("There are too few rows: every resample uses them all, so none is left.")
    if bayes is None:
        truth = (y_test == classes[:, None]).astype(float)
    elif len(classes) == 2:
        truth = np.array([1 - bayes, bayes])
    else:
        raise UserError(f"bayes describes two classes, but there are {len(classes)}.")
    shares = votes[:, judged] / votes[:, judged].sum(axis=0)
    return _terms(shares, truth[:, judged], separate_noise=bayes is not None)


def _terms(shares: Array, truth: Array, separate_noise: bool) -> Decomposition:
    """Both are (classes, rows): how often each class is predicted, and how likely it is true."""
    rows = shares.shape[1]
    is_vote = np.arange(len(shares))[:, None] == shares.argmax(axis=0)
    vote_is_right = (truth * is_vote).sum(axis=0)
    dissent = shares * ~is_vote
    best_possible = truth.max(axis=0)
    return Decomposition(
        error=float((shares * (1 - truth)).sum(axis=0).mean()),
        bias=float((best_possible - vote_is_right).mean()),
        unbiased_variance=float((vote_is_right * dissent.sum(axis=0)).mean()),
        biased_variance=float((truth * dissent).sum(axis=0).mean()),
        noise=float((1 - best_possible).mean()) if separate_noise else None,
        rows=rows,
    )


def bias_variance(
    model: Any,
    X: Any,
    y: Any,
    X_test: Any,
    y_test: Any,
    rounds: int = 100,
    random_state: int | None = 0,
) -> Decomposition:
    """Decompose the test error of an `SVM`, or of any scikit-learn classifier.

    Each round trains on a bootstrap sample of (X, y) that keeps every class's count. An `SVM` is
    always trained exactly. The bias includes the noise, and `model` itself is left as it was.
    """
    from svmviz.model.estimator import SVM

    if not isinstance(rounds, Integral) or rounds < 1:
        raise UserError(f"rounds must be a whole number of 1 or more, not {rounds!r}.")
    if random_state is not None:
        specs(Settings)["random_state"].check("random_state", random_state)
    check_same_columns(X, X_test)
    y, y_test = np.ravel(y), np.ravel(y_test)
    if isinstance(model, SVM):
        predict = _svm_predictor(model.settings(), X, y, X_test, y_test)
    else:
        predict = _estimator_predictor(model, X, y, X_test, y_test)
    seed = np.random.default_rng().integers(2**32) if random_state is None else random_state
    samples = Bootstrap(X, y, seed)
    return decompose([predict(samples.rows(number)) for number in range(rounds)], y_test)


def _svm_predictor(settings: Settings, X: Any, y: Array, X_test: Any, y_test: Array) -> Predictor:
    X, y = checked_data(X, y, settings)
    X_test, _ = checked_held_out((X_test, y_test), X, y, settings)
    check_signs(X_test, settings)

    def predict(rows: Rows) -> Array:
        model = train(X[rows], y[rows], replace(settings, trainer="exact"))
        if not model.converged:
            warn_not_converged()
        return model.predict(X_test)

    return predict


def _estimator_predictor(model: Any, X: Any, y: Array, X_test: Any, y_test: Array) -> Predictor:
    from sklearn.base import clone, is_regressor
    from sklearn.utils import indexable

    if is_regressor(model):
        raise UserError(f"model must be a classifier, and {type(model).__name__} is not.")
    check_shared_classes(y, y_test)
    X, _ = indexable(X if hasattr(X, "shape") else np.asarray(X), y)
    by_position = getattr(X, "iloc", X)  # a DataFrame keeps its column names
    return lambda rows: clone(model).fit(by_position[rows], y[rows]).predict(X_test)
