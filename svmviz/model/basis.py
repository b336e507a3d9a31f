"""The training rows as a trainer sees them, and the way back from its w to a model's numbers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from svmviz.model.fitted import Model
from svmviz.model.inputs import check_domain, checked_rows, choose_landmarks, encode
from svmviz.model.kernels import gram, with_sigma
from svmviz.model.settings import Settings
from svmviz.model.spaces import SMALL, Computed, Factored, Features, Space, Stored
from svmviz.model.strings import substring_features

MAX_NEWTON_FEATURES = 256
MAX_STORED_ROWS = 4_000


class Basis:
    """Checked data, and the space that suits it. `solves` problems a class will share it."""

    def __init__(
        self, X: ArrayLike, y: ArrayLike, settings: Settings, time_limit: float, solves: int = 1
    ) -> None:
        self.X = checked_rows(X, settings)
        self.classes, self.Y = encode(y, len(self.X))
        settings = with_sigma(settings, self.X)
        check_domain(self.X, settings)
        self.settings = settings
        self.rows = len(self.X)
        self.landmarks = None
        if settings.kernel == "landmarks":
            self.landmarks = choose_landmarks(self.X, settings)
        self.explicit = settings.kernel in ("linear", "landmarks")  # a weight for each feature
        self.space = (
            self._feature_space()
            if self.explicit
            else self._kernel_space(solves * len(self.Y) > 1, time_limit)
        )

    def _feature_space(self) -> Space:
        X, settings = self.X, self.settings
        if self.landmarks is not None:
            X = gram(X, X[self.landmarks], settings)
        # Moving the origin changes only b, and spares the trainers a lopsided problem.
        textbook = settings.trainer == "descent" and settings.schedule == "constant"
        self.origin = np.zeros(X.shape[1]) if textbook else np.ones(len(X)) @ X / len(X)
        self.features = np.subtract(X, self.origin, out=None if X is self.X else X)
        if settings.trainer == "descent" or X.shape[1] <= MAX_NEWTON_FEATURES:
            return Features(self.features)
        if self.rows <= SMALL:
            return Stored(self.features @ self.features.T)
        return Factored(self.features)

    def _kernel_space(self, shared: bool, time_limit: float) -> Space:
        X, settings = self.X, self.settings
        cheap = settings.kernel == "gaussian" and X.shape[1] <= 8  # about as quick as reading K
        affordable = min(MAX_STORED_ROWS, np.sqrt(3e7 * time_limit))
        if self.rows <= SMALL or (self.rows <= affordable and (shared or not cheap)):
            return Stored(gram(X, X, settings))
        if settings.kernel == "string":
            return Factored(substring_features(X, settings.degree)[0])
        return Computed(X, settings)

    def export(self, w: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray, Any]:
        """Parameters, intercepts and the centres' rows, from w (…, k, size) and b (…, k)."""
        if not self.explicit:
            used = np.flatnonzero(w.reshape(-1, self.rows).any(axis=0))
            return w[..., used], b, used
        weights = w if isinstance(self.space, Features) else w @ self.features
        return weights, b - weights @ self.origin, self.landmarks

    def restore(self, model: Model, beta: np.ndarray) -> np.ndarray | None:
        """An earlier model's w in this space, given its β. None if it cannot be one."""
        if not isinstance(self.space, Features):
            return beta
        return model.parameters if model.parameters.shape[1] == self.space.size else None

    def model(self, settings: Settings, centre_rows: np.ndarray | None, **fields: Any) -> Model:
        centres = None if centre_rows is None else self.X[centre_rows]
        return Model(settings, self.classes, centres=centres, centre_rows=centre_rows, **fields)
