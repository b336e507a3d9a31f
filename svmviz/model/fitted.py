"""A trained model, and the path that descent took to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from svmviz.data.dataset import Matrix, is_sparse
from svmviz.errors import UserError
from svmviz.model.inputs import checked_rows
from svmviz.model.kernels import blocks, expand, expand_on_grid
from svmviz.model.schedule import Schedule
from svmviz.model.settings import Settings
from svmviz.model.strings import Substrings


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
    violated: np.ndarray  # (r, batch, k): see `batch`
    labels: np.ndarray  # (m, k) ±1 or the number to predict; NaN for a row without weight
    schedule: Schedule
    diverged_at: int | None

    def record_at(self, step: int) -> int:
        """The last record that is not after `step`."""
        return int(np.searchsorted(self.steps, step, side="right")) - 1

    def batch(self, record: int) -> tuple[np.ndarray, np.ndarray]:
        """The training rows of the step that led to a record, and (rows, k) which were violated.

        That is as the step's gradient saw them: true where y f < δ or, under logistic loss, a
        share from 0 to 1. The start has no rows.
        """
        step = int(self.steps[record])
        size = self.schedule.batch_size if step else 0
        return self.schedule.batch_at(step)[:size], self.violated[record, :size]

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
    """k scoring functions: one for two classes (positive for `classes[1]`), else one a class.

    A task without classes has one. In regression f is in the label's own units, while J, ‖w‖, α and
    ε count in units of `label_spread`.
    """

    settings: Settings
    classes: np.ndarray
    parameters: np.ndarray  # (k, p): a weight for each feature, or a coefficient for each centre
    intercepts: np.ndarray  # (k,)
    norms: np.ndarray  # (k,) ‖w‖
    centres: Matrix | None  # None when linear
    centre_rows: np.ndarray | None  # the training row of each centre
    train_scores: np.ndarray  # (m, k)
    loss_sum: float
    objective: float
    converged: bool  # exact: certified. Descent: took all its steps without diverging
    timed_out: bool
    alpha: np.ndarray | None = None  # (k, m), for the exact hinge
    gap: float | None = None  # (J − a lower bound on J) / J, for the exact trainer
    run: Run | None = None
    signs: np.ndarray | None = None  # (k, m): the way that each α moves f
    label_spread: float = 1.0

    @classmethod
    def from_numbers(
        cls,
        settings: Settings,
        classes: np.ndarray,
        parameters: np.ndarray,
        intercepts: np.ndarray,
        centres: Matrix | None,
    ) -> "Model":
        """A model that scores rows, and knows nothing of how it was trained."""
        return cls(
            settings,
            classes,
            parameters,
            intercepts,
            norms=np.full(len(intercepts), np.nan),
            centres=centres,
            centre_rows=None,
            train_scores=np.empty((0, len(intercepts))),
            loss_sum=np.nan,
            objective=np.nan,
            converged=True,
            timed_out=False,
        )

    @property
    def weights(self) -> np.ndarray | None:
        return self.parameters if self.centres is None else None

    @property
    def coefficients(self) -> np.ndarray | None:
        """f(x) = Σ coefficient · k(centre, x) + b."""
        return None if self.centres is None else self.parameters

    @property
    def landmarks(self) -> np.ndarray | None:
        return self.centre_rows if self.settings.kernel_entry.on_landmarks else None

    @property
    def support(self) -> np.ndarray:
        """The training rows that are support vectors for any class."""
        return np.flatnonzero(self.is_support.any(axis=0))

    @property
    def is_support(self) -> np.ndarray:
        """(k, m): where α > 0. Descent has no α, so its are the rows on or inside their margin."""
        if self.alpha is not None:
            return self.alpha > 0
        if self.run is not None and self.settings.has_margin:
            margins = self.settings.loss_entry.measure(self.run.labels, self.train_scores).T
            if self.settings.task_entry.predicts_numbers:
                return margins >= self.tube
            return margins <= self.settings.delta
        return np.zeros(self.train_scores.T.shape, dtype=bool)

    @property
    def tube(self) -> float:
        """ε in the label's own units."""
        return self.settings.epsilon * self.label_spread

    def scores(self, X: Matrix) -> np.ndarray:
        """f for each row, shape (rows, k)."""
        return self._evaluate(self._rows(X), self.parameters[None], self.intercepts[None])[0]

    def predict(self, X: Matrix) -> np.ndarray:
        return self.predictions(self.scores(X))

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        """A class, a number, or −1 for an outlier and 1 otherwise, from scores (…, rows, k)."""
        return self.settings.task_entry.predict(scores, self.classes)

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
            sums = expand_on_grid(xs, ys, self.centres, self.parameters, self.settings)
        return sums + self.intercepts[:, None, None]

    def at(self, record: int) -> "Model":
        """The model as it was at one record of its run."""
        return replace(self, **self._recorded().state(record))

    def scores_over_time(self, X: Matrix) -> np.ndarray:
        """f at every record, shape (r, rows, k)."""
        run = self._recorded()
        return self._evaluate(self._rows(X), run.parameters, run.intercepts)

    def predictions_over_time(self, X: Matrix) -> np.ndarray:
        """Class indices, or in regression numbers, at every record: shape (r, rows)."""
        X = self._rows(X)
        chunks = blocks(X.shape[0], self._recorded().intercepts.size)
        predict, indices = self.settings.task_entry.predict, np.arange(len(self.classes))
        return np.hstack([predict(self.scores_over_time(X[rows]), indices) for rows in chunks])

    def _recorded(self) -> Run:
        if self.run is None:
            raise UserError("Only descent records its path.")
        return self.run

    def _rows(self, data: Matrix) -> Matrix:
        X = checked_rows(data, self.settings)
        known = self.parameters if self.centres is None else self.centres
        if X.shape[1:] != known.shape[1:]:
            takes, given = (f"{A.shape[1]} features" if A.ndim > 1 else "text" for A in (known, X))
            raise UserError(f"The model takes {takes}, not {given.removesuffix(' features')}.")
        if not self.settings.kernel_entry.non_negative:
            return X
        # Test rows and plot edges may fall just outside the range that training was scaled to.
        return X.maximum(0) if is_sparse(X) else np.maximum(X, 0)

    def _evaluate(self, X: Matrix, parameters: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
        """Scores (r, rows, k) under r sets of parameters (r, k, p) on this model's centres."""
        columns = parameters.reshape(intercepts.size, -1).T
        sums = (
            X @ columns if self.centres is None else expand(X, self.centres, columns, self.settings)
        )
        return (sums.reshape(X.shape[0], *intercepts.shape) + intercepts).swapaxes(0, 1)


def scores_of(models: Sequence[Model], X: Matrix) -> np.ndarray:
    """Scores (models, rows, k) of models that share their training rows and kernel."""
    first = models[0]
    intercepts = np.stack([model.intercepts for model in models])
    if first.centres is None:
        parameters = np.stack([model.parameters for model in models])
        return first._evaluate(first._rows(X), parameters, intercepts)
    # Spread each model's coefficients over the union of all the centres.
    rows = np.concatenate([np.asarray(model.centre_rows) for model in models])
    union, positions = np.unique(rows, return_index=True)
    centres = _stacked([model.centres for model in models])[positions]
    parameters = np.zeros((*intercepts.shape, len(union)))
    for spread, model in zip(parameters, models, strict=True):
        spread[:, np.searchsorted(union, np.asarray(model.centre_rows))] = model.parameters
    return replace(first, centres=centres)._evaluate(first._rows(X), parameters, intercepts)


def heaviest_weights(
    model: Model, names: Sequence[str], column: int = 0, count: int = 10
) -> list[tuple[str, float]]:
    """The largest weights by size in one score, of the named features or of a text's substrings.

    They are the weights of the features as the model sees them, after any scaling, so they can be
    compared. The list is empty for a model that weighs neither.
    """
    named: Sequence[str] | Substrings
    if model.centres is None:
        weights, named = model.parameters[column], names
    elif (text_features := model.settings.kernel_entry.text_features) is not None:
        arguments = model.settings.kernel_entry.arguments(model.settings)
        features, named = text_features(model.centres, **arguments)
        weights = features.T @ model.parameters[column]
    else:
        return []
    heaviest = np.argsort(-np.abs(weights), kind="stable")[:count]
    rounding = 1e-12 * np.abs(weights).max(initial=0)
    return [(named[at], float(weights[at])) for at in heaviest if abs(weights[at]) > rounding]


def _stacked(row_sets: list[Matrix]) -> Matrix:
    if not is_sparse(row_sets[0]):
        return np.concatenate(row_sets)
    from scipy.sparse import vstack

    return vstack(row_sets, format="csr")
