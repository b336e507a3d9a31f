"""Optional first guesses from scikit-learn's compiled loops, where those beat calls to NumPy.

Importing it takes a second, so only callers that have it loaded anyway hand them in. They call the
functions behind `SVC.fit` and `LinearSVC.fit`, whose checks take longer than these fits.
"""

from collections.abc import Callable

import numpy as np

from svmviz.model.exact.certificate import Solution, Start, certify
from svmviz.model.exact.program import Program
from svmviz.model.exact.working_sets import NEARLY_DIAGONAL
from svmviz.model.spaces import Coefficients, Factored, Stored

CLASSES, ONE_CLASS, REGRESSION = 0, 2, 3  # libsvm's numbers
HINGE = 3  # liblinear's
TOLERANCE = 2e-6  # of the KKT conditions, as a share of f's resolution
STEPS_A_ROW = 5  # beyond which Newton's method is the quicker
MOST_ROWS = 1_000  # up to which all of K costs less than libsvm saves
ROUGH, MOST_PASSES = 0.3, 30  # where liblinear stops
UNDECIDED = 0.1  # a distance from the margin that its f may be wrong by

FirstGuess = Callable[[Program], Solution | Start | None]  # nearly optimal, rough, or neither


def by_sklearn(program: Program) -> Solution | Start | None:
    space = program.space
    # Both would drop rows of no weight, and misnumber the rest.
    if not isinstance(space, Coefficients) or program.logistic or not program.width.all():
        return None
    # At ν = 1, rounding in the weights' sum makes libsvm write past the end of its α.
    if program.total > (1 - 1e-9) * program.high.sum():
        return None
    try:
        if space.rows > MOST_ROWS:
            return _by_liblinear(program)
        if not program.fits_single_precision or space.condition <= NEARLY_DIAGONAL:
            return None
        K = space.K if isinstance(space, Stored) else space.square(np.arange(space.rows))
        beta = program.feasible(_by_libsvm(program, K))
        return certify(program, beta, 0.0, K.dot(beta), beta)
    except (ImportError, AttributeError, TypeError):  # they are private, and may change
        return None


def _by_libsvm(program: Program, K: np.ndarray) -> np.ndarray:
    from sklearn.svm import _libsvm

    low, high, lift = program.low, program.high, 1.0
    tolerance = TOLERANCE * program.resolution
    if program.total:
        kind, weights = ONE_CLASS, high
    elif (low == -high).all():
        kind, weights = REGRESSION, high
    else:  # scaled up by the tolerance, no support vector falls short of its margin
        kind, lift = CLASSES, 1 + tolerance
        weights = program.width / lift
    _libsvm.set_verbosity_wrap(0)
    support, _, _, coefficients, *_ = _libsvm.fit(
        np.ascontiguousarray(K),
        np.ascontiguousarray(program.target, dtype=float),
        svm_type=kind,
        kernel="precomputed",
        tol=tolerance,
        nu=program.total / high.sum() if program.total else 0.5,
        epsilon=max(program.epsilon - tolerance, 0.0),
        sample_weight=np.ascontiguousarray(weights),
        max_iter=STEPS_A_ROW * max(program.rows, 200),
    )
    beta = np.zeros(program.rows)
    beta[support] = coefficients[0] * (-1 if kind == CLASSES else 1)
    return np.where(np.abs(beta) >= weights, np.where(beta > 0, high, low), lift * beta)


def _by_liblinear(program: Program) -> Start | None:
    """For classes of sparse rows. It gives no β, but its f shows which rows matter."""
    space, y = program.space, program.target
    if program.total or not program.is_one_sided or not isinstance(space, Factored):
        return None
    bias = 0.3 * float(space.diagonal.mean()) ** 0.5  # a feature that stands in for b
    if not (space.is_csr and bias > 0 and max(space.X.nnz, space.X.shape[1]) < 2**30):
        return None
    from sklearn.svm import _liblinear

    X = type(space.X)(space.X)  # which shares its arrays, unless liblinear needs others
    X.data = np.ascontiguousarray(X.data)
    X.indices, X.indptr = (np.ascontiguousarray(part, np.int32) for part in (X.indices, X.indptr))
    labels, each_class, seed, epsilon = (y > 0).astype(float), np.ones(2), 0, 0.0
    options = HINGE, ROUGH, bias, 1.0, each_class, MOST_PASSES, seed, epsilon
    _liblinear.set_verbosity_wrap(0)
    (w,), _ = _liblinear.train_wrap(X, labels, True, *options, program.width)
    f = X @ w[:-1] + bias * w[-1]
    margins = y * f
    share = np.where(margins < 1 - UNDECIDED, 1, np.where(margins < 1 + UNDECIDED, 1e-3, 0))
    return Start(beta := share * program.width * y, beta, f)
