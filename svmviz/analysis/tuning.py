"""Held-out accuracy over a grid of C and σ."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from svmviz.analysis.validation import (
    Array,
    Fold,
    FoldScores,
    check_same_columns,
    checked_data,
    checked_held_out,
    folds,
    score_folds,
    warn_not_converged,
)
from svmviz.data.scaling import resolve
from svmviz.errors import UserError
from svmviz.model.settings import Settings

TIE = 1e-12  # equal accuracies can differ by the order in which their folds were added


class Grid(NamedTuple):
    title: str
    Cs: tuple[float, ...]
    sigmas: tuple[float, ...]


_NG = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)
GRIDS = {
    "wide": Grid(
        "12 × 12",
        Cs=(*_NG, 100, 300, 1000, 3000),
        sigmas=(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30),
    ),
    "ng": Grid("Ng's 0.01, 0.03 … 30", Cs=_NG, sigmas=_NG),
}


@dataclass(frozen=True, eq=False)
class Tuning:
    Cs: Array
    sigmas: Array
    fold_scores: Array  # (len(sigmas), folds, len(Cs)), NaN in the rows still to come
    converged: Array  # (len(sigmas), len(Cs)), False where some fold's model was not certified

    @classmethod
    def from_rows(cls, Cs: ArrayLike, sigmas: ArrayLike, rows: Mapping[float, FoldScores]) -> Self:
        """The map from the rows finished so far, by σ."""
        Cs, sigmas = np.asarray(Cs, dtype=float), np.asarray(sigmas, dtype=float)
        count = max((len(row.hits) for row in rows.values()), default=1)
        accuracies = np.full((len(sigmas), count, len(Cs)), np.nan)
        converged = np.ones((len(sigmas), len(Cs)), dtype=bool)
        for place, sigma in enumerate(sigmas):
            if row := rows.get(sigma):
                accuracies[place], converged[place] = row.accuracies, row.converged
        return cls(Cs, sigmas, accuracies, converged)

    @property
    def scores(self) -> Array:
        """Mean accuracy, shape (len(sigmas), len(Cs))."""
        return self.fold_scores.mean(axis=1)

    @property
    def spread(self) -> Array:
        """The standard deviation of the accuracy over the folds."""
        return self.fold_scores.std(axis=1)

    @property
    def best(self) -> list[tuple[float, float]]:
        """Every (C, σ) that ties for the highest score, in rising order."""
        scores = np.nan_to_num(self.scores, nan=-1)
        rows, columns = np.nonzero(scores >= scores.max(initial=0) - TIE)
        return sorted(set(zip(self.Cs[columns].tolist(), self.sigmas[rows].tolist(), strict=True)))


def with_validation(
    X: Array, y: Array, X_validation: Array, y_validation: Array
) -> tuple[Array, Array, list[Fold]]:
    """All the rows together, and the single fold that holds out the validation set."""
    rows = np.arange(len(y) + len(y_validation))
    fold = (rows[: len(y)], rows[len(y) :])
    return np.concatenate([X, X_validation]), np.concatenate([y, y_validation]), [fold]


def tune_row(
    settings: Settings,
    sigma: float,
    Cs: Sequence[float],
    X: Array,
    y: Array,
    cuts: Sequence[Fold],
    method: str = "none",
) -> FoldScores:
    """One row of the map. `cuts` comes from `folds` or `with_validation`; `method` is resolved."""
    return score_folds(replace(settings, sigma=sigma), Cs, X, y, cuts, method)


def tune(
    X: ArrayLike,
    y: ArrayLike,
    Cs: ArrayLike = GRIDS["wide"].Cs,
    sigmas: ArrayLike = GRIDS["wide"].sigmas,
    cv: Any = 5,
    *,
    model: Any = None,
    scale: str = "none",
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Tuning:
    """The exact model's accuracy at every C and σ, in the order given.

    `cv` is a number of stratified folds, the same as `GridSearchCV` would make, or a scikit-learn
    splitter; a `validation` set (X, y) takes their place. `model`, an `SVM` or `Settings`, gives
    the other settings. `scale` is fitted inside each fold. `progress(done, total)` is called
    after each σ. A kernel without σ is trained once, and that row is repeated.
    """
    settings = _settings_of(model)
    Cs, sigmas = _axis("Cs", Cs), _axis("sigmas", sigmas)
    if validation is not None:
        check_same_columns(X, validation[0])
    X, y = checked_data(X, y, settings)
    # Unasked, not even chi-square's features are scaled: `SVM` must be the model that was measured.
    method = scale if scale == "none" else resolve(scale, X, settings.kernel)
    if validation is None:
        cuts = folds(y, cv, X=X)
    else:
        X, y, cuts = with_validation(X, y, *checked_held_out(validation, X, y, settings))
    needed = sigmas[:1] if settings.why_unused("sigma") else list(dict.fromkeys(sigmas))
    rows = {}
    for done, sigma in enumerate(needed, start=1):
        rows[sigma] = tune_row(settings, sigma, Cs, X, y, cuts, method)
        if progress:
            progress(done, len(needed))
    if not all(row.converged.all() for row in rows.values()):
        warn_not_converged()
    return Tuning.from_rows(Cs, sigmas, dict.fromkeys(sigmas, rows[sigmas[0]]) | rows)


def _settings_of(model: Any) -> Settings:
    if model is None or isinstance(model, Settings):
        return model or Settings()
    if isinstance(model, type) or not hasattr(model, "settings"):
        raise UserError(f"model must be an svmviz.SVM or Settings, not {type(model).__name__}.")
    return model.settings()


def _axis(name: str, values: ArrayLike) -> list[float]:
    axis = np.atleast_1d(np.asarray(values, dtype=float))
    if axis.ndim != 1 or not axis.size or not np.all(np.isfinite(axis) & (axis > 0)):
        raise UserError(f"{name} must list finite numbers above 0, not {axis.tolist()}.")
    return axis.tolist()
