"""The scikit-learn face of the trainers."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from svmviz.errors import UserError
from svmviz.model.fitted import Model
from svmviz.model.inputs import check_labels, check_signs, checked_rows, encode, is_text
from svmviz.model.probability import calibrate, probabilities
from svmviz.model.settings import Settings
from svmviz.model.spec import specs
from svmviz.model.train import remedy, train


class SVM(ClassifierMixin, BaseEstimator):
    """A classifier that minimises J = C · Σ max(0, δ − y f(x)) + (λ/2) ‖w‖², one-vs-rest.

    The parameters are those of `Settings`, and `probability`, which makes `fit` calibrate
    `predict_proba` on held-out folds. The input is never scaled.

    Learned: `classes_`, `objective_` (J), `support_` (row indices), `intercept_` (k,), `coef_`
    (k, features) when linear, and `model_`, the whole `Model`. k is 1 for two classes. Descent has
    no α, so its `support_` is the rows on or inside their margin.
    """

    def __init__(
        self,
        kernel: str = Settings.kernel,
        *,
        C: float = Settings.C,
        lam: float = Settings.lam,
        delta: float = Settings.delta,
        sigma: float | str = Settings.sigma,
        degree: int = Settings.degree,
        n_landmarks: int | None = Settings.n_landmarks,
        trainer: str = Settings.trainer,
        loss: str = Settings.loss,
        reduction: str = Settings.reduction,
        learning_rate: float = Settings.learning_rate,
        steps: int = Settings.steps,
        batch_size: int = Settings.batch_size,
        schedule: str = Settings.schedule,
        start: str = Settings.start,
        class_weight: str = Settings.class_weight,
        random_state: int | None = Settings.random_state,
        probability: bool = False,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.lam = lam
        self.delta = delta
        self.sigma = sigma
        self.degree = degree
        self.n_landmarks = n_landmarks
        self.trainer = trainer
        self.loss = loss
        self.reduction = reduction
        self.learning_rate = learning_rate
        self.steps = steps
        self.batch_size = batch_size
        self.schedule = schedule
        self.start = start
        self.class_weight = class_weight
        self.random_state = random_state
        self.probability = probability

    def settings(self) -> Settings:
        """The checked parameters. A `random_state` of None draws a fresh seed."""
        values = {name: getattr(self, name) for name in specs(Settings)}
        if self.random_state is None:
            values["random_state"] = int(np.random.default_rng().integers(2**32))
        # NumPy's scalars, as a parameter grid gives them, would compute in their own narrow types.
        plain = {name: v.item() for name, v in values.items() if isinstance(v, np.generic)}
        return Settings(**values | plain)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        settings = self.settings()
        X = self._validated(X, settings, reset=True)
        y = np.asarray(column_or_1d(y, warn=True))
        check_labels(y)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        self.model_ = model = train(X, y, settings)
        self.classes_ = model.classes
        self.sigma_ = model.settings.width
        self.objective_ = model.objective
        self.support_ = model.support if model.run is None else _inside_margin(model, y)
        self.intercept_ = model.intercepts
        self.temperature_ = calibrate(X, y, model.settings) if self._has_probabilities() else None
        if not model.converged:
            warnings.warn(str(remedy(model)), ConvergenceWarning, stacklevel=2)
        return self

    @property
    def coef_(self) -> np.ndarray:
        check_is_fitted(self)
        if self.model_.weights is None:
            raise AttributeError("coef_ exists only with the linear kernel.")
        return self.model_.weights

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """f, shape (rows,) for two classes, else (rows, classes)."""
        X = self._new_rows(X)
        scores = self.model_.scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        X = self._new_rows(X)
        return self.model_.predict(X)

    def _has_probabilities(self) -> bool:
        return self.probability or self.loss == "logistic"

    @available_if(_has_probabilities)
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Shape (rows, classes). Needs `probability=True` or logistic loss."""
        X = self._new_rows(X)
        if self.temperature_ is None:
            raise UserError("The model was fitted without probability=True: fit it again.")
        return probabilities(self.model_.scores(X), self.temperature_)

    def surface(self, xs: ArrayLike, ys: ArrayLike) -> np.ndarray:
        """f on a grid, shape (len(ys), len(xs)), after a class axis if there are over two."""
        check_is_fitted(self)
        surface = self.model_.surface(xs, ys)
        return surface[0] if len(self.classes_) == 2 else surface

    def _new_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = self._validated(X, self.model_.settings, reset=False)
        check_signs(rows, self.model_.settings)
        return rows

    def _validated(self, X: Any, settings: Settings, *, reset: bool) -> np.ndarray:
        if settings.kernel == "string" or is_text(np.asarray(X)):
            return checked_rows(X, settings)
        return validate_data(self, X, reset=reset, dtype=np.float64)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.kernel == "chi2"
        tags.input_tags.string = self.kernel == "string"
        return tags


def _inside_margin(model: Model, y: np.ndarray) -> np.ndarray:
    if model.settings.loss != "hinge":
        return model.support
    margins = encode(y, len(y))[1] * model.train_scores.T
    return np.flatnonzero((margins <= model.settings.delta).any(axis=0))
