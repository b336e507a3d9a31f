"""A trained model, and the path that descent took to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from svmviz.errors import UserError
from svmviz.model.inputs import checked_rows
from svmviz.model.kernels import axis_factors, blocks, expand
from svmviz.model.settings import Settings


def decide(scores: np.ndarray) -> np.ndarray:
    """Class indices from scores whose last axis is k: the sign of one score, or the highest."""
    if scores.shape[-1] == 1:
        return (scores[..., 0] > 0).astype(np.intp)
    return scores.argmax(axis=-1)


@dataclass(frozen=True, eq=False)
class Run:
    """The r recorded states of a descent."""

    steps: np.ndarray  # (r,)
    objectives: np.ndarray  # (r,)
    loss_sums: np.ndarray  # (r,)
    norms: np.ndarray  # (r, k)
    parameters: np.ndarray  # (r, k, p)
    intercepts: np.ndarray  # (r, k)
    train_scores: np.ndarray  # (r, m, k)
    diverged_at: int | None

    def state(self, record: int) -> dict:
        """The fields of a `Model` that change from record to record."""
        return {
            "parameters": self.parameters[record],
            "intercepts": self.intercepts[record],
            "norms": self.norms[record],
            "train_scores": self.train_scores[record],
            "loss_sum": float(self.loss_sums[record]),
            "objective": float(self.objectives[record]),
        }


@dataclass(frozen=True, eq=False)
class Model:
    """k scoring functions: one for two classes (positive for `classes[1]`), else one a class."""

    settings: Settings
    classes: np.ndarray
    parameters: np.ndarray  # (k, p): a weight for each feature, or a coefficient for each centre
    intercepts: np.ndarray  # (k,)
    norms: np.ndarray  # (k,) ‖w‖
    centres: np.ndarray | None  # None when linear
    centre_rows: np.ndarray | None  # the training row of each centre
    train_scores: np.ndarray  # (m, k)
    loss_sum: float
    objective: float
    converged: bool  # exact: certified. Descent: took all its steps without diverging
    timed_out: bool
    alpha: np.ndarray | None = None  # (k, m), for the exact hinge
    gap: float | None = None  # (J − a lower bound on J) / J, for the exact trainer
    run: Run | None = None

    @property
    def weights(self) -> np.ndarray | None:
        return self.parameters if self.centres is None else None

    @property
    def coefficients(self) -> np.ndarray | None:
        """f(x) = Σ coefficient · k(centre, x) + b."""
        return None if self.centres is None else self.parameters

    @property
    def landmarks(self) -> np.ndarray | None:
        return self.centre_rows if self.settings.kernel == "landmarks" else None

    @property
    def support(self) -> np.ndarray:
        """The training rows with α > 0 for any class."""
        return np.flatnonzero([] if self.alpha is None else self.alpha.any(axis=0))

    def scores(self, X: ArrayLike) -> np.ndarray:
        """f for each row, shape (rows, k)."""
        return self._evaluate(self._rows(X), self.parameters[None], self.intercepts[None])[0]

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes[decide(self.scores(X))]

    def surface(self, xs: ArrayLike, ys: ArrayLike) -> np.ndarray:
        """f on a regular grid, shape (k, len(ys), len(xs))."""
        known = self.parameters if self.centres is None else self.centres
        if known.shape[1:] != (2,):
            raise UserError("Only a model of two numeric features has a surface.")
        xs, ys = np.asarray(xs, dtype=float), np.asarray(ys, dtype=float)
        if xs.ndim != 1 or ys.ndim != 1:
            raise UserError("xs and ys must be the grid's two axes, each a flat list of numbers.")
        if self.centres is None:
            w = self.parameters[:, :, None, None]
            sums = w[:, 0] * xs + w[:, 1] * ys[:, None]
        else:
            factors = axis_factors(xs, ys, self.centres, self.settings)
            sums = np.array(
                [sum((up.T * row) @ across for across, up in factors) for row in self.parameters]
            )
        return sums + self.intercepts[:, None, None]

    def at(self, record: int) -> "Model":
        """The model as it was at one record of its run."""
        return replace(self, **self._recorded().state(record))

    def scores_over_time(self, X: ArrayLike) -> np.ndarray:
        """f at every record, shape (r, rows, k)."""
        run = self._recorded()
        return self._evaluate(self._rows(X), run.parameters, run.intercepts)

    def predictions_over_time(self, X: ArrayLike) -> np.ndarray:
        """Class indices at every record, shape (r, rows)."""
        X = self._rows(X)
        parts = blocks(len(X), self._recorded().intercepts.size)
        return np.hstack([decide(self.scores_over_time(X[rows])) for rows in parts])

    def _recorded(self) -> Run:
        if self.run is None:
            raise UserError("Only descent records its path.")
        return self.run

    def _rows(self, data: ArrayLike) -> np.ndarray:
        X = checked_rows(data, self.settings)
        known = self.parameters if self.centres is None else self.centres
        if X.shape[1:] != known.shape[1:]:
            raise UserError(f"The model takes {known.shape[1]} features, not {X.shape[1]}.")
        # Test rows and plot edges may fall just outside the range that training was scaled to.
        return np.maximum(X, 0) if self.settings.kernel == "chi2" else X

    def _evaluate(
        self, X: np.ndarray, parameters: np.ndarray, intercepts: np.ndarray
    ) -> np.ndarray:
        """Scores (r, rows, k) under r sets of parameters (r, k, p) on this model's centres."""
        columns = parameters.reshape(intercepts.size, -1).T
        sums = (
            X @ columns if self.centres is None else expand(X, self.centres, columns, self.settings)
        )
        return (sums.reshape(len(X), *intercepts.shape) + intercepts).swapaxes(0, 1)


def scores_of(models: Sequence[Model], X: ArrayLike) -> np.ndarray:
    """Scores (models, rows, k) of models that share their training rows and kernel."""
    first = models[0]
    intercepts = np.stack([model.intercepts for model in models])
    if first.centres is None:
        parameters = np.stack([model.parameters for model in models])
        return first._evaluate(first._rows(X), parameters, intercepts)
    # Spread each model's coefficients over the union of all the centres.
    rows = np.concatenate([np.asarray(model.centre_rows) for model in models])
    union, positions = np.unique(rows, return_index=True)
    centres = np.concatenate([np.asarray(model.centres) for model in models])[positions]
    parameters = np.zeros((*intercepts.shape, len(union)))
    for spread, model in zip(parameters, models, strict=True):
        spread[:, np.searchsorted(union, np.asarray(model.centre_rows))] = model.parameters
    return replace(first, centres=centres)._evaluate(first._rows(X), parameters, intercepts)
