"""An optional first guess for small programs, where a compiled loop beats any call to NumPy.

Importing it takes a second, so only callers that have scikit-learn loaded anyway hand it in.
"""

from collections.abc import Callable

import numpy as np

from svmviz.model.exact.program import Program

CLASSES, ONE_CLASS, REGRESSION = 0, 2, 3  # libsvm's numbers
TOLERANCE = 2e-6  # of the KKT conditions, as a share of f's resolution
MOST_STEPS = 5_000  # beyond which Newton's method is the quicker

FirstGuess = Callable[[Program, np.ndarray], np.ndarray | None]  # β, given the whole K


def by_libsvm(program: Program, K: np.ndarray) -> np.ndarray | None:
    """β, or None if libsvm has no such problem."""
    low, high, lift = program.low, program.high, 1.0
    tolerance = TOLERANCE * program.resolution
    if not program.width.all():  # it would drop such rows, and misnumber the rest
        return None
    if program.total:
        kind, weights = ONE_CLASS, high
    elif (low == -high).all():
        kind, weights = REGRESSION, high
    else:  # scaled up by the tolerance, no support vector falls short of its margin
        kind, lift = CLASSES, 1 + tolerance
        weights = program.width / lift
    try:
        # The function behind `SVC.fit`, whose checks take several times as long as this fit.
        from sklearn.svm import _libsvm

        _libsvm.set_verbosity_wrap(0)
        support, _, _, coefficients, *_ = _libsvm.fit(
            np.ascontiguousarray(K),
            np.ascontiguousarray(program.target, dtype=float),
            svm_type=kind,
            kernel="precomputed",
            tol=tolerance,
            nu=min(program.total / high.sum(), 1.0) if program.total else 0.5,
            epsilon=max(program.epsilon - tolerance, 0.0),
            sample_weight=np.ascontiguousarray(weights),
            max_iter=MOST_STEPS,
        )
    except (ImportError, AttributeError, TypeError):  # it is private, and may change
        return None
    beta = np.zeros(program.rows)
    beta[support] = coefficients[0] * (-1 if kind == CLASSES else 1)
    return np.where(np.abs(beta) >= weights, np.where(beta > 0, high, low), lift * beta)
