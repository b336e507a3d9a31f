"""A first guess for a wide kernel, whose matrix is close to one of low rank.

A few rows' bumps are made into orthonormal features, on which Newton's method is quick.
"""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from svmviz.model.exact.certificate import Solution, Start, evaluate
from svmviz.model.exact.newton import Newton
from svmviz.model.exact.program import Program, Stop
from svmviz.model.spaces import ALL, Coefficients, Features, solve_positive

PRECISION = 3e-3  # of K as a share of its variance at c = 1, and of f
MAX_CELLS = 2**24  # of the factor


class Cholesky:
    """K ≈ factorᵀ factor + diag(errors), by pivots drawn in proportion to their errors."""

    def __init__(self, diagonal: np.ndarray) -> None:
        rows = len(diagonal)
        self.errors, self.pivots = diagonal.copy(), np.empty(0, dtype=np.intp)
        self._first_error = diagonal.mean()
        self._worthwhile = int(min(0.2 * rows**0.8, MAX_CELLS / rows))  # a rank that saves time
        self._factor = np.empty((min(2 * self._worthwhile, MAX_CELLS // rows), rows))
        self._rng = np.random.default_rng(0)

    @property
    def factor(self) -> np.ndarray:
        return self._factor[: len(self.pivots)]

    def refine(
        self, space: Coefficients, tolerance: float, stop: Stop, *, at_any_price: bool = False
    ) -> None:
        """Add pivots, a block at a time, until the mean error is within `tolerance`."""
        most = len(self._factor) if at_any_price else self._worthwhile
        while (rank := len(self.pivots)) < most and self.errors.mean() > tolerance:
            if stop() or not (at_any_price or self._can_reach(tolerance)):
                return
            count = min(40 + rank // 3, space.rows - 1)
            keys = self._rng.exponential(size=space.rows) / (self.errors + 1e-300)
            rows = keys.argpartition(count)[:count]
            known = self.factor[:, rows]
            residual = space.block(rows, rows) - known.T @ known
            least = max(tolerance, residual.diagonal().mean() / 30)
            chosen, triangle = _pivot(residual, least, most - rank)
            if not chosen:
                return
            new = space.block(rows[chosen], ALL) - known[:, chosen].T @ self.factor
            new = np.matmul(np.linalg.inv(triangle.T), new, self._factor[rank : rank + len(chosen)])
            self.errors = np.maximum(self.errors - np.einsum("ij,ij->j", new, new), 0)
            self.pivots = np.concatenate([self.pivots, rows[chosen]])

    def _can_reach(self, tolerance: float) -> bool:
        """If the error goes on falling geometrically, which is the best that it does."""
        reached, needed = np.log(self._first_error / np.array([self.errors.mean(), tolerance]))
        return len(self.pivots) * needed <= self._worthwhile * reached


_FACTORS: WeakKeyDictionary[Coefficients, Cholesky] = WeakKeyDictionary()  # for each class and C


def guess(program: Program, start: Start | None, stop: Stop) -> Solution | None:
    """The best f that a few rows' bumps can add up to, or None if the kernel is too narrow."""
    space, variance = program.space, program.space.variance
    assert isinstance(space, Coefficients)
    if space not in _FACTORS:
        _FACTORS[space] = Cholesky(space.diagonal)
    cholesky = _FACTORS[space]
    tolerance = PRECISION * variance / np.sqrt(max(program.c * variance / program.reach, 1))
    floor = 1e-13 * space.diagonal.max()
    tolerance = max(tolerance, floor)
    cholesky.refine(space, tolerance, stop)
    if not len(cholesky.pivots) or cholesky.errors.mean() > 3 * tolerance:
        return None
    if program.logistic:  # every row is free, so later rounds would be costly
        cholesky.refine(space, max(tolerance / 1e4, floor), stop)
    point = _on_factor(program, cholesky, start, tolerance, stop, cholesky.errors)
    free = np.count_nonzero(program.free(point.beta))
    if program.logistic or free <= len(cholesky.pivots) + 100:
        return point
    # f runs along the margin over many rows, where the least error in K moves their β.
    # Solved fully, no more than the rank stay free.
    tolerance = max(tolerance / 100, floor)
    cholesky.refine(space, tolerance, stop, at_any_price=True)
    return _on_factor(program, cholesky, point.start, tolerance, stop, None)


def _on_factor(
    program: Program,
    cholesky: Cholesky,
    start: Start | None,
    tolerance: float,
    stop: Stop,
    ridge: np.ndarray | None,
) -> Solution:
    X, rows = np.ascontiguousarray(cholesky.factor.T), program.rows
    w, b, beta = np.zeros(X.shape[1]), 0.0, np.zeros(rows)
    if start is not None:  # the w that comes nearest to its f
        sample = slice(None, None, max(1, rows // (4 * len(w))))
        centre = X[sample].mean(axis=0)
        seen, beta = X[sample] - centre, start.beta
        w = solve_positive(seen.T @ seen, tolerance, start.f[sample] @ seen)
        b = start.f[sample].mean() - centre @ w
    search = Newton(replace(program, space=Features(X)), w, b, X @ w + b, stop, ridge)
    beta = search.minimise(beta, 1e-7 if program.logistic or ridge is None else PRECISION)
    coefficients = np.zeros(rows)
    coefficients[cholesky.pivots] = np.linalg.solve(X[cholesky.pivots].T, search.w)
    return evaluate(program, coefficients, search.b, search.f - search.b, beta)


def _pivot(K: np.ndarray, least: float, most: int) -> tuple[list[int], np.ndarray]:
    """Rows of K that each add at least `least` to the others, and their Cholesky factor."""
    errors, factor = K.diagonal().copy(), np.empty(K.shape)
    chosen: list[int] = []
    for rank in range(min(most, len(K))):
        pivot = int(errors.argmax())
        if errors[pivot] <= least:
            break
        row = K[pivot] - factor[:rank, pivot].dot(factor[:rank])
        row = factor[rank] = row / errors[pivot] ** 0.5
        errors -= row * row
        chosen.append(pivot)
    return chosen, factor[: len(chosen), chosen]
