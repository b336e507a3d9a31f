"""A first guess for a wide kernel, whose matrix is close to one of low rank."""

from dataclasses import replace

import numpy as np

from svmviz.model.exact.certificate import Solution, Start, evaluate
from svmviz.model.exact.newton import Newton, Stop
from svmviz.model.exact.program import Program
from svmviz.model.spaces import Features, solve_positive

MAX_RANK = 400


def sketch(program: Program, start: Start | None, stop: Stop) -> Solution | None:
    """The best f that a few rows' bumps can add up to, or None if the kernel is too narrow.

    Pivoted Cholesky on a sample picks the rows, and turns their bumps into orthonormal features.
    """
    space, rows = program.space, program.rows
    most = int(min(5 * np.sqrt(rows), MAX_RANK))
    sample = np.random.default_rng(0).permutation(rows)[: 2 * most]
    K = space.block(sample, sample)
    variance = K.diagonal().mean() - K.mean()
    tolerance = max(1e-3 * variance / np.sqrt(max(program.c * variance, 1)), 1e-12 * K.max())
    order, factor, residual = pivoted_cholesky(K, tolerance, most)
    if not len(order) or residual > max(0.01 * variance, tolerance):
        return None
    pivots, whiten = sample[order], np.linalg.inv(factor[:, order])
    X = space.block(pivots, slice(None)).T @ whiten

    w, b, beta = np.zeros(len(pivots)), 0.0, np.zeros(rows)
    if start is not None:
        centre = X[sample].mean(axis=0)
        seen, beta = X[sample] - centre, start.beta
        w = solve_positive(seen.T @ seen, tolerance, start.f[sample] @ seen)
        b = start.f[sample].mean() - centre @ w
    search = Newton(replace(program, space=Features(X)), w, b, X @ w + b, stop)
    beta = search.minimise(beta, 1e-3)
    coefficients = np.zeros(rows)
    coefficients[pivots] = whiten @ search.w
    return evaluate(program, coefficients, search.b, search.f - search.b, beta)


def pivoted_cholesky(
    K: np.ndarray, tolerance: float, most: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """Pivots, and a factor with K ≈ factorᵀ factor but for the largest error, also returned."""
    errors, factor = K.diagonal().copy(), np.empty((most, len(K)))
    pivots: list[int] = []
    for rank in range(most):
        pivot = int(errors.argmax())
        if errors[pivot] <= tolerance:
            break
        row = factor[rank] = (K[pivot] - factor[:rank, pivot] @ factor[:rank]) / errors[
            pivot
        ] ** 0.5
        errors -= row * row
        pivots.append(pivot)
    return np.array(pivots, dtype=np.intp), factor[: len(pivots)], errors.max()
