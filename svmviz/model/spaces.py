"""Where w lives while it is trained.

With few features, w is a weight for each. Otherwise w = Σ βᵢ φ(xᵢ) is held as its coefficients β,
one a row, and only the kernel matrix K is needed. Every space offers

    scores(w)            w·φ(x) for each training row
    scores_at(rows, w)   the same for a few rows
    combine(β)           Σ βᵢ φ(xᵢ)
    add(w, rows, β)      w += Σ βᵢ φ(xᵢ) over a few distinct rows
    block(rows, rows)    part of K
    dual(w, scores)      the vector whose dot product with any v is the inner product of v and w
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg.lapack import dposv

from svmviz.model.kernels import expand, gram
from svmviz.model.settings import Settings

SMALL = 450  # rows, up to which K is stored and solved in one piece

Rows = np.ndarray | slice


class Features:
    """w is a weight for each column of X."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X
        self.size = X.shape[1]

    @cached_property
    def variance(self) -> float:
        """The mean squared distance of φ(x) from its mean. X is expected to be centred."""
        return float(np.vdot(self.X, self.X)) / len(self.X)

    def scores(self, w: np.ndarray) -> np.ndarray:
        return self.X @ w

    def combine(self, beta: np.ndarray) -> np.ndarray:
        return beta @ self.X

    def scores_at(self, rows: np.ndarray, w: np.ndarray) -> np.ndarray:
        return self.X.take(rows, axis=0).dot(w)

    def add(self, w: np.ndarray, rows: np.ndarray, beta: np.ndarray) -> None:
        w += self.X.take(rows, axis=0).T.dot(beta)

    def block(self, rows: np.ndarray, columns: Rows) -> np.ndarray:
        return self.X[rows] @ self.X[columns].T

    def dual(self, w: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return w

    def newton_step(
        self, w: np.ndarray, beta: np.ndarray, bent: np.ndarray, curvature: np.ndarray, total: float
    ) -> tuple[np.ndarray, float]:
        """Steps in w and b after which w = Σ βᵢ φ(xᵢ) and Σ β = total, were β linear in f.

        Row `bent[j]` loses `curvature[j]` of β for each unit that its f gains; the rest keep β.
        """
        weight = curvature.sum()
        X = self.X.take(bent, axis=0)
        centre = curvature @ X / weight
        X -= centre  # which separates the step in b from the step in w
        scale = curvature[0]
        if (curvature != scale).any():  # the hinge bends all its rows alike
            X, scale = X * np.sqrt(curvature)[:, None], 1.0
        excess = beta.sum() - total
        step = solve_positive(scale * (X.T @ X), 1.0, beta @ self.X - w - excess * centre)
        return step, excess / weight - centre @ step


class Coefficients(ABC):
    """w is held as β. Subclasses differ in how they come by K."""

    size: int

    @abstractmethod
    def scores(self, w: np.ndarray) -> np.ndarray:
        """K w, where w may have several columns."""

    @abstractmethod
    def block(self, rows: np.ndarray, columns: Rows) -> np.ndarray:
        """Part of K."""

    def combine(self, beta: np.ndarray) -> np.ndarray:
        return beta

    def scores_at(self, rows: np.ndarray, w: np.ndarray) -> np.ndarray:
        return self.block(rows, slice(None)).dot(w)

    def add(self, w: np.ndarray, rows: np.ndarray, beta: np.ndarray) -> None:
        w[rows] += beta

    def dual(self, w: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return scores


class Stored(Coefficients):
    """K is in memory."""

    def __init__(self, K: np.ndarray) -> None:
        self.K = K
        self.size = len(K)

    @cached_property
    def variance(self) -> float:
        sample = self.K[:: self.size // 16 + 1]
        return float(self.K.trace() / self.size - sample.sum() / sample.size)

    def scores(self, w: np.ndarray) -> np.ndarray:
        if self.size > SMALL and w.ndim == 1 and 4 * len(used := w.nonzero()[0]) < self.size:
            return w[used] @ self.K.take(used, axis=0)
        return self.K @ w

    def scores_at(self, rows: np.ndarray, w: np.ndarray) -> np.ndarray:
        return self.K.take(rows, axis=0).dot(w)

    def block(self, rows: np.ndarray, columns: Rows) -> np.ndarray:
        part = self.K.take(rows, axis=0)
        return part[:, columns] if isinstance(columns, slice) else part.take(columns, axis=1)

    def newton_step(
        self, w: np.ndarray, beta: np.ndarray, bent: np.ndarray, curvature: np.ndarray, total: float
    ) -> tuple[np.ndarray, float]:
        """As `Features.newton_step`. Only the bent rows' coefficients are unknown."""
        K = self.K.take(bent, axis=0)
        step = beta - w
        wanted = step[bent] / curvature
        step[bent] = 0
        right = np.ones((2, len(bent)))
        right[0] = wanted - K @ step
        at_fixed_b, per_unit_b = solve_positive(K.take(bent, axis=1), 1 / curvature, right.T).T
        shift = (at_fixed_b.sum() + (w + step).sum() - total) / per_unit_b.sum()
        step[bent] = at_fixed_b - shift * per_unit_b
        return step, shift


class Computed(Coefficients):
    """K is too large to store, so its parts are computed when needed."""

    def __init__(self, X: np.ndarray, settings: Settings) -> None:
        self.X, self.settings = X, settings
        self.size = len(X)

    def scores(self, w: np.ndarray) -> np.ndarray:
        used = np.flatnonzero(w.reshape(self.size, -1).any(axis=1))
        return expand(self.X, self.X[used], w[used], self.settings)

    def block(self, rows: np.ndarray, columns: Rows) -> np.ndarray:
        return gram(self.X[rows], self.X[columns], self.settings)


class Factored(Coefficients):
    """K = X Xᵀ for an X, dense or sparse, of many columns."""

    def __init__(self, X: Any) -> None:
        self.X = X
        self.size = X.shape[0]

    def scores(self, w: np.ndarray) -> np.ndarray:
        return self.X @ (self.X.T @ w)

    def block(self, rows: np.ndarray, columns: Rows) -> np.ndarray:
        left = self.X[rows]
        K = left @ (left if columns is rows else self.X[columns]).T
        return K if isinstance(K, np.ndarray) else K.toarray()


Space = Features | Coefficients


def solve_positive(matrix: np.ndarray, ridge: np.ndarray | float, right: np.ndarray) -> np.ndarray:
    """Solve (matrix + diag(ridge)) x = right for a symmetric matrix, which is overwritten."""
    diagonal = matrix.diagonal() + ridge
    for extra in (0, 1e-15, 1e-14, 1e-13, 1e-11, 1e-8, 1):  # in case rounding swallows the ridge
        matrix.ravel()[:: len(matrix) + 1] = diagonal * (1 + extra) if extra else diagonal
        _, solution, failed = dposv(matrix.T, right, lower=True, overwrite_a=True)
        if not failed:
            break
        matrix = np.tril(matrix) + np.tril(matrix, -1).T  # the half that LAPACK leaves alone
    return solution
