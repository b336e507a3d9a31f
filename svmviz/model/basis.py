"""The training rows as a trainer sees them, and the way back from its w to a model's numbers."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from svmviz.data.dataset import dense, is_sparse
from svmviz.errors import UserError
from svmviz.model.computed import Computed
from svmviz.model.fitted import Model
from svmviz.model.inputs import (
    check_domain,
    checked_numbers,
    checked_rows,
    checked_weights,
    choose_landmarks,
    encode,
    row_weights,
)
from svmviz.model.kernels import DENSE_ENTRIES, gram, with_sigma
from svmviz.model.repeats import Repeats, find_repeats
from svmviz.model.settings import Settings
from svmviz.model.spaces import SMALL, Factored, Features, Space, SparseFeatures

MAX_NEWTON_FEATURES = 1_500
MAX_NEWTON_LANDMARKS = 256  # more are so much alike that K has a far lower rank


class Basis:
    """Checked data, and the space that suits it."""

    def __init__(
        self, X: ArrayLike, y: ArrayLike, settings: Settings, sample_weight: ArrayLike | None = None
    ) -> None:
        settings, task = settings.for_task(settings.task), settings.task_entry
        self.X = checked_rows(X, settings)
        self.rows = self.X.shape[0]
        self._take_labels(y, settings)
        sample_weight = checked_weights(sample_weight, self.rows)
        self.weights = (
            row_weights(y, settings, sample_weight) if task.has_classes else sample_weight
        )
        self.total_weight = self.rows if self.weights is None else float(self.weights.sum())
        counted = self.Y if self.weights is None else self.Y[:, self.weights > 0]
        if task.has_classes and self.weights is not None and not np.ptp(counted, axis=1).any():
            raise UserError("Training needs at least two classes, but only one class has weight.")
        self.settings = settings = with_sigma(settings, self.X, sample_weight)
        check_domain(self.X, settings)
        kernel = settings.kernel_entry
        self.landmarks = (
            choose_landmarks(self.X, settings, self.weights) if kernel.on_landmarks else None
        )
        self.space = self._feature_space() if kernel.has_weights else self._kernel_space()

    def _take_labels(self, y: ArrayLike, settings: Settings) -> None:
        """Y has a row for each score: ±1, the numbers to predict, or zeros where there are none."""
        task, self.label_mean, self.label_spread = settings.task_entry, 0.0, 1.0
        if task.has_classes:
            self.classes, self.Y = encode(y, self.rows)
            return
        if not self.rows:
            raise UserError("Training needs at least one row.")
        self.classes, self.Y = np.empty(0, int), np.zeros((1, self.rows))
        if task.predicts_numbers:
            numbers = checked_numbers(y, self.rows)
            self.label_mean = float(numbers.mean())  # which only b has to make up for
            if settings.standardises_label and np.ptp(numbers):
                self.label_spread = float(numbers.std())
            self.Y = (numbers[None] - self.label_mean) / self.label_spread

    @cached_property
    def repeats(self) -> Repeats | None:
        return find_repeats(self.space, self.Y, self.weights)

    def in_label_units(self, f: np.ndarray) -> np.ndarray:
        is_plain = not self.settings.task_entry.predicts_numbers
        return f if is_plain else self.label_mean + self.label_spread * f

    def weigh(self, c: float) -> np.ndarray | float:
        """Each row's own price, where a row of weight 1 has the price c."""
        return c if self.weights is None else np.where(self.weights > 0, c, 0) * self.weights

    def _feature_space(self) -> Space:
        X, settings = self.X, self.settings
        if self.landmarks is not None:
            X = gram(X, X[self.landmarks], settings)
        descent, width = settings.trainer == "descent", X.shape[1]
        # Moving the origin changes only b, and spares the trainers a lopsided problem.
        textbook = descent and settings.schedule == "constant"
        shares = np.full(self.rows, self.weigh(1 / self.total_weight))
        # Without labels, though, the rows are set against the origin itself.
        is_fixed = textbook or not settings.task_entry.has_labels
        self.origin = np.zeros(width) if is_fixed else shares @ X
        # Newton's method has an unknown for each feature, or else for each free row.
        most = min(64 + self.rows / 4, MAX_NEWTON_FEATURES)
        narrow = width <= (most if self.landmarks is None else MAX_NEWTON_LANDMARKS)
        if is_sparse(X) and not (narrow and self.rows * width <= max(16 * X.nnz, DENSE_ENTRIES)):
            if descent:
                return SparseFeatures(X, self.origin)
            self.features, self.origin = X, np.zeros(width)
        else:
            self.features = np.subtract(dense(X), self.origin, order="C")
            if descent or narrow:
                return Features(self.features)
        space = Factored(self.features)
        return space.stored() if self.rows <= SMALL else space

    def _kernel_space(self) -> Space:
        X, settings = self.X, self.settings
        features = settings.kernel_entry.features(X, settings)
        space = Computed(X, settings) if features is None else Factored(features)
        return space.stored() if self.rows <= SMALL else space

    def export(self, w: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, Any]:
        """Parameters, intercepts and the centres' rows, from w (…, k, size) and b (…, k)."""
        w, b = w if self.label_spread == 1 else self.label_spread * w, self.in_label_units(b)
        if not self.settings.kernel_entry.has_weights:
            used = np.flatnonzero(w.reshape(-1, self.rows).any(axis=0))
            return w[..., used], b, used
        weights = w if isinstance(self.space, Features | SparseFeatures) else w @ self.features
        return weights, b - weights @ self.origin, self.landmarks

    def restore(self, model: Model, beta: np.ndarray) -> np.ndarray | None:
        """An earlier model's w in this space, given its β. None if it cannot be one."""
        if not isinstance(self.space, Features):
            return beta
        fits = model.parameters.shape[1] == self.space.size
        return model.parameters / model.label_spread if fits else None

    def model(self, settings: Settings, centre_rows: np.ndarray | None, **fields: Any) -> Model:
        centres = None if centre_rows is None else self.X[centre_rows]
        fields["label_spread"] = self.label_spread
        return Model(settings, self.classes, centres=centres, centre_rows=centre_rows, **fields)
