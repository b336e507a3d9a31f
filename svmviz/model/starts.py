"""First guesses for a large kernel problem. They save time and never change the answer."""

import sys
import warnings
from dataclasses import dataclass
from time import perf_counter

import numpy as np
from scipy.linalg.lapack import dpstrf, dtrtri

from svmviz.model.certificate import Problem, Solution, evaluate
from svmviz.model.newton import Newton
from svmviz.model.spaces import Coefficients, Computed, Features, Stored, solve_positive

MAX_RANK = 400
LIBSVM_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Start:
    """What an earlier solution suggests."""

    w: np.ndarray
    beta: np.ndarray  # within the present box
    f: np.ndarray


def low_rank(
    problem: Problem, space: Coefficients, start: Start | None, deadline: float
) -> Solution | None:
    """The best f that a few rows' bumps can add up to, or None if the kernel is too narrow.

    Pivoted Cholesky on a sample picks the rows, and turns their bumps into orthonormal features.
    """
    rows = space.size
    affordable = np.sqrt(1e9 * max(deadline - perf_counter(), 0) / rows)
    most = int(max(16, min(5 * np.sqrt(rows), MAX_RANK, affordable)))
    sample = np.random.default_rng(0).permutation(rows)[: 2 * most]
    K = space.block(sample, sample)
    variance = K.diagonal().mean() - K.mean()
    tolerance = max(1e-3 * variance / np.sqrt(max(problem.c * variance, 1)), 1e-12 * K.max())
    factor, order, rank, _ = dpstrf(K, tol=tolerance, lower=True)
    if rank == 0 or (rank > most and factor[most, most] ** 2 > 0.01 * variance):
        return None
    rank = min(rank, most)
    pivots = sample[order[:rank] - 1]
    whiten = np.tril(dtrtri(factor[:rank, :rank], lower=True)[0])
    X = space.block(pivots, slice(None)).T @ whiten.T
    centre = X.mean(axis=0)
    X -= centre

    w, b, beta = np.zeros(rank), 0.0, np.zeros(rows)
    if start is not None:
        b, beta, seen = start.f.mean(), start.beta, X[sample]
        w = solve_positive(seen.T @ seen, tolerance, (start.f[sample] - b) @ seen)
    search = Newton(Features(X), problem.y, problem.c, w, b, X @ w + b, 0.0, deadline, 1e-3)
    beta = search.minimise(problem.loss, beta).beta
    coefficients = np.zeros(rows)
    coefficients[pivots] = search.w @ whiten
    b = search.b - centre @ search.w
    return evaluate(problem, coefficients, b, search.f - b, beta)


def libsvm(problem: Problem, space: Coefficients, deadline: float) -> np.ndarray | None:
    """libsvm's β, or None if it does not apply or has too little time.

    Under a narrow kernel most support vectors are off their bounds and barely interact. That makes
    Newton's systems large, and libsvm's steps on two rows at a time effective.
    """
    rows, seconds = space.size, deadline - perf_counter()
    needed = 1e-8 * rows**2 + (0 if "sklearn.svm" in sys.modules else 1)
    if problem.loss != "hinge" or seconds < needed:
        return None
    kernel: dict[str, object]
    if isinstance(space, Stored):
        X, kernel, effort = space.K, {"kernel": "precomputed"}, 3
    elif isinstance(space, Computed) and space.settings.kernel == "gaussian":
        X, kernel = space.X - space.X.mean(axis=0), {"gamma": space.settings.gamma}
        effort = 10 + X.shape[1]
    else:
        return None
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVC

    # Scaling the answer up by its tolerance lifts the support vectors clear of the hinge.
    lift = 1 + LIBSVM_TOLERANCE / 2
    # libsvm has no clock: an iteration takes at most about `effort` nanoseconds a row. Where it
    # needs very many, Newton's method finishes sooner.
    iterations = int(min(15 * rows, seconds / (1e-9 * effort * rows)))
    svc = SVC(C=problem.c / lift, tol=LIBSVM_TOLERANCE, max_iter=iterations, **kernel)
    with warnings.catch_warnings(), config_context(assume_finite=True):
        # Filters are shared by all threads, so this one must hide libsvm's warning and no other.
        warnings.filterwarnings("ignore", "Solver terminated early", ConvergenceWarning)
        svc.fit(X, problem.y)
    beta = np.zeros(rows)
    beta[svc.support_] = svc.dual_coef_[0]
    return np.where(np.abs(beta) >= svc.C, problem.c * problem.y, lift * beta)
