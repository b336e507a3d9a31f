"""Where w lives while it is trained.

With few features, w is a weight for each. Otherwise w = Σ βᵢ φ(xᵢ) is held as its coefficients β,
one a row, and only the kernel matrix K is needed.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from svmviz.model.kernels import expand, gram
from svmviz.model.settings import Settings

SMALL = 450  # rows, up to which K is stored and solved in one piece

Rows = np.ndarray | slice
Curvature = np.ndarray | float  # of the loss at each free row


class Space(ABC):
    """The training rows φ(xᵢ), and what a trainer does with them."""

    size: int  # of w
    rows: int

    @abstractmethod
    def scores(self, w: np.ndarray) -> np.ndarray:
        """w·φ(x) for each row. w may have several columns."""

    @abstractmethod
    def scores_at(self, rows: np.ndarray, w: np.ndarray) -> np.ndarray:
        """The same for a few rows."""

    @abstractmethod
    def combine(self, beta: np.ndarray) -> np.ndarray:
        """Σ βᵢ φ(xᵢ)."""

    @abstractmethod
    def add(self, w: np.ndarray, rows: np.ndarray, beta: np.ndarray) -> None:
        """w += Σ βᵢ φ(xᵢ) over a few distinct rows."""

    @abstractmethod
    def block(self, rows: np.ndarray, columns: Rows) -> np.ndarray:
        """Part of K."""

    def dual(self, w: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The vector whose dot product with any v is the inner product of v and w."""
        return w

    @cached_property
    def variance(self) -> float:
        """About the mean squared distance of φ(x) from its mean."""
        sample = np.arange(0, self.rows, self.rows // 64 + 1)
        K = self.block(sample, sample)
        return max(float(K.trace() / len(K) - K.mean()), 0.0)


class Features(Space):
    """w is a weight for each column of X."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X
        self.rows, self.size = X.shape

    @cached_property
    def variance(self) -> float:
        mean = np.full(len(self.X), 1 / len(self.X)) @ self.X
        return max(float(np.vdot(self.X, self.X) / len(self.X) - mean @ mean), 0.0)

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

    def newton_step(
        self, w: np.ndarray, beta: np.ndarray, free: np.ndarray, curvature: Curvature, total: float
    ) -> tuple[np.ndarray, float]:
        """Steps in w and b after which w = Σ βᵢ φ(xᵢ) and Σ β = total, were β linear in f.

        Row `free[j]` loses `curvature[j]` of β for each unit that its f gains; the rest keep β.
        """
        X, each = self.X.take(free, axis=0), np.full(len(free), curvature)
        weight = each.sum()
        centre = each @ X / weight
        X -= centre  # which separates the step in b from the step in w
        if isinstance(curvature, np.ndarray):
            X, curvature = X * np.sqrt(curvature)[:, None], 1.0
        excess = beta.sum() - total
        step = solve_positive(curvature * (X.T @ X), 1.0, beta @ self.X - w - excess * centre)
        return step, excess / weight - centre @ step


class SparseFeatures(Space):
    """As `Features`, for descent. `origin` is taken off each row, yet the rows stay sparse."""

    def __init__(self, X: Any, origin: np.ndarray) -> None:
        self.X, self.origin = X, origin
        self.rows, self.size = X.shape

    def scores(self, w: np.ndarray) -> np.ndarray:
        return self.X @ w - self.origin @ w

    def combine(self, beta: np.ndarray) -> np.ndarray:
        return beta @ self.X - beta.sum() * self.origin

    def scores_at(self, rows: np.ndarray, w: np.ndarray) -> np.ndarray:
        return self.X[rows] @ w - self.origin @ w

    def add(self, w: np.ndarray, rows: np.ndarray, beta: np.ndarray) -> None:
        w += self.X[rows].T @ beta - np.multiply.outer(self.origin, beta.sum(axis=0))

    def block(self, rows: np.ndarray, columns: Rows) -> np.ndarray:
        left, right, origin = self.X[rows], self.X[columns], self.origin
        shifts = (left @ origin)[:, None] + right @ origin - origin @ origin
        return (left @ right.T).toarray() - shifts


class Coefficients(Space):
    """w is held as β. Subclasses differ in how they come by K."""

    def stored(self) -> "Stored":
        every = np.arange(self.size)
        return Stored(self.block(every, every))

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
        self.rows = self.size = len(K)

    @cached_property
    def variance(self) -> float:
        sample = self.K[:: self.size // 16 + 1]
        return max(float(self.K.trace() / self.size - sample.sum() / sample.size), 0.0)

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
        self, w: np.ndarray, beta: np.ndarray, free: np.ndarray, curvature: Curvature, total: float
    ) -> tuple[np.ndarray, float]:
        """As `Features.newton_step`. Only the free rows' coefficients are unknown."""
        K = self.K.take(free, axis=0)
        step = beta - w
        wanted = step[free] / curvature
        step[free] = 0
        right = np.ones((2, len(free)))
        right[0] = wanted - K @ step
        at_fixed_b, per_unit_b = solve_positive(K.take(free, axis=1), 1 / curvature, right.T).T
        shift = (at_fixed_b.sum() + (w + step).sum() - total) / per_unit_b.sum()
        step[free] = at_fixed_b - shift * per_unit_b
        return step, shift


class Computed(Coefficients):
    """K is too large to store, so its parts are computed when needed."""

    def __init__(self, X: np.ndarray, settings: Settings) -> None:
        self.X, self.settings = X, settings
        self.rows = self.size = X.shape[0]

    def scores(self, w: np.ndarray) -> np.ndarray:
        used = np.flatnonzero(w.reshape(self.size, -1).any(axis=1))
        return expand(self.X, self.X[used], w[used], self.settings)

    def block(self, rows: np.ndarray, columns: Rows) -> np.ndarray:
        return gram(self.X[rows], self.X[columns], self.settings)


class Factored(Coefficients):
    """K = X Xᵀ for an X, dense or sparse, of many columns."""

    def __init__(self, X: Any) -> None:
        self.X = X
        self.rows = self.size = X.shape[0]

    def scores(self, w: np.ndarray) -> np.ndarray:
        return self.X @ (self.X.T @ w)

    def block(self, rows: np.ndarray, columns: Rows) -> np.ndarray:
        left = self.X[rows]
        K = left @ (left if columns is rows else self.X[columns]).T
        return K if isinstance(K, np.ndarray) else K.toarray()


def solve_positive(matrix: np.ndarray, ridge: np.ndarray | float, right: np.ndarray) -> np.ndarray:
    """Solve (matrix + diag(ridge)) x = right for a symmetric matrix, which is overwritten."""
    diagonal = matrix.ravel()[:: len(matrix) + 1]
    diagonal *= 1 + 1e-15  # in case rounding swallows the ridge
    diagonal += ridge
    try:
        return np.linalg.solve(matrix, right)
    except np.linalg.LinAlgError:
        return np.linalg.lstsq(matrix, right)[0]
