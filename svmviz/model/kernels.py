"""The table of kernels. Everything that svmviz knows of a kernel is in its entry.

A kernel's function takes two sets of rows and its parameters by name, and returns k(a, b) for every
row a of A and b of B.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from svmviz.data.dataset import Matrix, Sparse, dense, is_sparse
from svmviz.errors import UserError
from svmviz.model.spec import AUTO, Spec
from svmviz.model.strings import SparseRows, Substrings, shared_features, substring_features

Pairs = Callable[..., np.ndarray]  # (rows, columns, out=None) → that part of K
Factors = list[tuple[np.ndarray, np.ndarray]]

MAX_KERNEL_ROWS = 20_000
BLOCK_ENTRIES = 2**18  # small enough to stay in the processor's cache
DENSE_ENTRIES = 2**22  # the most that sparse rows are written out to at a time
LEAST_EXPONENT = -50.0  # smaller values change no sum, and their products underflow slowly
FAR = 1e6  # a ‖a‖²/2σ² beyond which a·b − ‖a‖²/2 − ‖b‖²/2 loses its digits


def linear(A: Matrix, B: Matrix) -> np.ndarray:
    if not is_sparse(B):
        return A @ B.T
    if is_sparse(A) and math.prod(B.shape) <= DENSE_ENTRIES:  # quicker than two sparse factors
        return A @ B.toarray(order="F").T
    return dense(A @ B.T)


def polynomial(A: Matrix, B: Matrix, degree: int, gamma: float, coef0: float) -> np.ndarray:
    return _power(gamma * linear(A, B) + coef0, degree)


def gaussian(A: Matrix, B: Matrix, sigma: float) -> np.ndarray:
    if is_sparse(A) or is_sparse(B):
        half_a, half_b = (row_squares(X) / (2 * sigma**2) for X in (A, B))
        exponents = linear(A, B)
        exponents /= sigma**2
        exponents -= half_a[:, None]
        exponents -= half_b
    else:
        left, right = _exponent_factor(A, B[0], sigma), _exponent_factor(B, B[0], sigma)
        half_a, half_b = -left[:, -1], -right[:, -1]
        exponents = _swap_last_columns(left) @ right.T
    largest = half_a.max() + half_b.max()
    if half_b.max() > FAR:  # only close pairs matter, and their differences keep the digits
        i, j = np.nonzero(exponents > LEAST_EXPONENT - 1e-12 * largest)
        for pairs in blocks(len(i), A.shape[1]):
            differences = (A[i[pairs]] - B[j[pairs]]) / sigma
            exponents[i[pairs], j[pairs]] = -row_squares(differences) / 2
    return _exp(exponents, least=-2 * largest)


def _gaussian_pairs(X: Matrix, sigma: float) -> Pairs | None:
    if is_sparse(X):
        return None
    factor = _exponent_factor(X, X[:: len(X) // 64 + 1].mean(axis=0), sigma)
    largest = -factor[:, -1].min()
    if largest > FAR:
        return None
    factor = np.asarray(factor, order="C" if X.shape[1] >= 32 else "F")
    swapped = _swap_last_columns(factor.copy()) if X.shape[1] < 100 else None

    def pairs(rows: Any, columns: Any, out: np.ndarray | None = None) -> np.ndarray:
        right = factor[columns]
        if swapped is not None:
            exponents = np.matmul(swapped[rows], right.T, out)
        else:  # a copy of X would cost more than two more passes
            left = factor[rows]
            exponents = np.matmul(left[:, :-2], right[:, :-2].T, out)
            exponents += left[:, -1:]
            exponents += right[:, -1].copy()
        return _exp(exponents, least=-4 * largest)

    return pairs


def _exponent_factor(X: np.ndarray, origin: np.ndarray, sigma: float) -> np.ndarray:
    """Rows (a, 1, −‖a‖²/2), so that one matrix product gives a·b − ‖a‖²/2 − ‖b‖²/2."""
    factor = np.empty((len(X), X.shape[1] + 2))
    a = np.subtract(X, origin, out=factor[:, :-2])
    a *= 1 / sigma
    factor[:, -2], factor[:, -1] = 1, row_squares(a) / -2
    return factor


def _swap_last_columns(factor: np.ndarray) -> np.ndarray:
    factor[:, -2], factor[:, -1] = factor[:, -1], 1
    return factor


def chi2(A: Matrix, B: Matrix, sigma: float) -> np.ndarray:
    # (a − b)² / (a + b) = a + b − 4 / (1/a + 1/b), whose last term is 0 where a or b is.
    overlaps = np.zeros((A.shape[0], B.shape[0]))
    with np.errstate(divide="ignore", over="ignore"):
        if is_sparse(A) and is_sparse(B):
            for (i, a), (j, b) in zip(_columns(A), _columns(B), strict=True):
                if len(i) and len(j):
                    overlaps[i[:, None], j] += 4 / (1 / a[:, None] + 1 / b)
        else:
            over_B = np.ascontiguousarray(1 / np.abs(dense(B).T))
            for rows in blocks(*overlaps.shape):
                block = overlaps[rows]
                for a, b in zip(1 / np.abs(dense(A[rows]).T), over_B, strict=True):
                    used = np.flatnonzero(a < np.inf)
                    some = used if 2 * len(used) < len(a) else slice(None)
                    block[some] += 4 / (a[some, None] + b)
    distances = A.sum(axis=1)[:, None] + B.sum(axis=1) - overlaps
    return _exp(distances.clip(min=0) / (-2 * sigma**2))


def string(A: np.ndarray, B: np.ndarray, degree: int) -> np.ndarray:
    a, b = shared_features(A, B, degree)
    return a @ b.T


def total_variance(X: Matrix, shares: np.ndarray) -> float:
    """Features × the variance of all values: the 1/γ that SVC's gamma="scale" takes."""
    features = X.shape[1]
    mean = (shares @ X).sum() / features
    if is_sparse(X):
        return shares @ row_squares(X) - features * mean**2
    return sum(shares[rows] @ row_squares(X[rows] - mean) for rows in blocks(*X.shape))


def chi2_variance(X: Matrix, shares: np.ndarray) -> float:
    """The mean chi-square distance of a row from the mean row, doubled.

    So a typical pair of rows has a kernel value well inside (0, 1), as under the Gaussian's σ.
    """
    mean = shares @ X
    rows, columns = X.nonzero()
    x, centre = np.abs(X[rows, columns]), np.abs(mean[columns])
    # A zero lies its column's mean away from that mean.
    return 2 * (mean.sum() + shares[rows] @ ((x - centre) ** 2 / (x + centre) - centre))


def _product_of_axes(function: Callable[..., np.ndarray]) -> Callable[..., Factors]:
    """For the exponential of a sum over the features, which is a product over them."""

    def factors(centres: np.ndarray, xs: np.ndarray, ys: np.ndarray, sigma: float) -> Factors:
        u, v = centres[:, :1], centres[:, 1:]
        return [(function(u, xs[:, None], sigma), function(v, ys[:, None], sigma))]

    return factors


def _binomial_terms(
    centres: np.ndarray, xs: np.ndarray, ys: np.ndarray, degree: int, gamma: float, coef0: float
) -> Factors:
    across, up = gamma * centres[:, :1] * xs + coef0, gamma * centres[:, 1:] * ys
    return [
        (math.comb(degree, j) * _power(across, degree - j), _power(up, j))
        for j in range(degree + 1)
    ]


def _check_power(X: Matrix, degree: int, gamma: float, coef0: float) -> None:
    if degree * math.log10(X.shape[1] + max(coef0, 1)) > 40:
        raise UserError(f"Degree {degree} overflows the kernel: lower it.")


def _largest_base(degree: int, gamma: float | str, coef0: float) -> float:
    """A γ that is still to be worked out will shrink large features."""
    return 1e50 if isinstance(gamma, str) else 1e50 ** (1 / degree) / math.sqrt(gamma)


def _check_lengths(X: np.ndarray, degree: int) -> None:
    if max(map(len, X)) < degree:
        raise UserError(f"No text has a substring of {degree} letters: lower the degree.")


def gamma_of(sigma: float) -> float:
    return 1 / (2 * sigma**2)


def sigma_of(gamma: float) -> float:
    return math.sqrt(1 / (2 * gamma))


@dataclass(frozen=True)
class Kernel:
    """Only a title, a function and its parameters are needed: every default is right, if slower.

    The optional functions take the same parameters by name, after the arguments shown.
    """

    title: str
    function: Callable[..., np.ndarray]
    parameters: Mapping[str, Spec] = field(default_factory=dict)  # each becomes a setting
    input: Literal["numbers", "non-negative", "text", "any"] = "numbers"
    takes_sparse: bool = False  # otherwise it is handed dense rows, a block at a time

    is_linear: bool = False  # the model is a weight for each feature
    on_landmarks: bool = False  # the model is linear in a row's similarities to a few landmarks
    # (texts) → sparse rows whose products are the kernel, and the names of their columns
    text_features: Callable[..., tuple[SparseRows, Substrings]] | None = None

    unit_diagonal: bool = False  # k(x, x) = 1

    max_rows: int | None = MAX_KERNEL_ROWS
    largest_value: Callable[..., float] = lambda **_: 1e50  # of a feature
    check: Callable[..., None] = lambda X, **_: None  # (training rows) raises UserError
    # (rows, each row's share) → the automatic 2σ²
    variance: Callable[[Matrix, np.ndarray], float] = total_variance

    # () → the arguments that name it to scikit-learn's `pairwise_kernels`, and with `in_libsvm`
    # to `SVC`. Without them, an exported script imports `function` from svmviz.
    sklearn: Callable[..., dict[str, Any]] | None = None
    in_libsvm: bool = False
    # (centres, xs, ys) → pairs such that k(centre c, (x, y)) = Σ across[c, x] · up[c, y]. With
    # them a whole grid costs a matrix product, and not a kernel value a node and centre.
    axis_factors: Callable[..., Factors] | None = None
    # (training rows) → a quicker way to many parts of their K, if there is one
    pairs: Callable[..., Pairs | None] = lambda X, **_: None

    @property
    def has_width(self) -> bool:
        return "sigma" in self.parameters

    @property
    def has_weights(self) -> bool:
        """Whether w is a short list of weights, and not a coefficient for each training row."""
        return self.is_linear or self.on_landmarks

    @property
    def is_gaussian(self) -> bool:
        return self.function is gaussian

    @property
    def reads_text(self) -> bool:
        return self.input == "text"

    @property
    def non_negative(self) -> bool:
        return self.input == "non-negative"


def _gamma_by_variance(kernel: Kernel, X: Matrix, row_weights: np.ndarray | None) -> float:
    """The γ that suits these rows, each counted by its weight."""
    variance = 0.0
    # Rounding can leave equal values a tiny variance.
    if X.ndim == 2 and min(X.shape) > 0 and X.max() > X.min():
        weights = np.ones(X.shape[0]) if row_weights is None else row_weights
        variance = kernel.variance(X, weights / weights.sum())
    return 1 / variance if variance > 1e-28 else 1.0


def _as_sigma(rule: Callable[..., float], *rows: Any) -> float:
    return sigma_of(rule(*rows))


# scikit-learn's two words for γ. Each rule takes the kernel, the training rows and their weights.
GAMMA_RULES: dict[str, Callable[..., float]] = {
    "scale": lambda kernel, X, _: _gamma_by_variance(kernel, X, None),
    "auto": lambda _, X, __: 1 / math.prod(X.shape[1:]),
}
SIGMA = Spec(
    "σ",
    "How far each point's influence reaches.",
    AUTO,
    low=0.01,
    high=30,
    rules={AUTO: partial(_as_sigma, _gamma_by_variance)}
    | {f"gamma={word}": partial(_as_sigma, rule) for word, rule in GAMMA_RULES.items()},
)
DEGREE = Spec("Degree", "Power of the polynomial, or substring length.", 3, int, low=1, high=10)
GAMMA = Spec("γ", "Multiplies x·x′ in the polynomial.", 1.0, low=0.001, high=100, rules=GAMMA_RULES)
COEF0 = Spec("coef0", "Added to γ x·x′: the weight of the lower powers.", 1.0, high=5)

GAUSSIAN = Kernel(
    "Gaussian",
    gaussian,
    {"sigma": SIGMA},
    takes_sparse=True,
    sklearn=lambda sigma: {"kernel": "rbf", "gamma": gamma_of(sigma)},
    in_libsvm=True,
    axis_factors=_product_of_axes(gaussian),
    pairs=_gaussian_pairs,
    unit_diagonal=True,
)
KERNELS = {
    "linear": Kernel(
        "Linear",
        linear,
        takes_sparse=True,
        is_linear=True,
        max_rows=None,
        sklearn=lambda: {"kernel": "linear"},
        in_libsvm=True,
    ),
    "gaussian": GAUSSIAN,
    "polynomial": Kernel(
        "Polynomial",
        polynomial,
        {"degree": DEGREE, "gamma": GAMMA, "coef0": COEF0},
        takes_sparse=True,
        largest_value=_largest_base,
        check=_check_power,
        sklearn=lambda **own: {"kernel": "poly", **own},
        in_libsvm=True,
        axis_factors=_binomial_terms,
    ),
    "chi2": Kernel(
        "Chi-square",
        chi2,
        {"sigma": SIGMA},
        input="non-negative",
        takes_sparse=True,
        unit_diagonal=True,
        variance=chi2_variance,
        sklearn=lambda sigma: {"kernel": "chi2", "gamma": gamma_of(sigma)},
        axis_factors=_product_of_axes(chi2),
    ),
    "string": Kernel(
        "String",
        string,
        {"degree": DEGREE},
        input="text",
        text_features=lambda texts, degree: substring_features(texts, degree),
        check=_check_lengths,
    ),
    "landmarks": replace(GAUSSIAN, title="Landmarks", on_landmarks=True, max_rows=None),
}
# The first choices: for a straight separator, for a curved one, and for text.
STRAIGHT, CURVED, FOR_TEXT = "linear", "gaussian", "string"


def entry_for(kernel: str | Callable[[Matrix, Matrix], Any]) -> Kernel:
    """The table's entry, or one made for a user's function of (A, B)."""
    if isinstance(kernel, str):
        return KERNELS[kernel]

    def checked(A: Matrix, B: Matrix) -> np.ndarray:
        # A copy, because the trainers write into the matrix, which the function may have kept.
        values, shape = np.array(dense(kernel(A, B)), dtype=float), (A.shape[0], B.shape[0])
        if values.shape != shape:
            raise UserError(f"The kernel must return a matrix of {shape}, not {values.shape}.")
        if not np.isfinite(values).all():
            raise UserError("The kernel returned NaN or infinite values.")
        return values

    return Kernel("Custom", checked, input="any", takes_sparse=True)


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices of `rows`, each few enough to hold `width` numbers a row."""
    height = max(256, BLOCK_ENTRIES // max(width, 1))
    return (slice(start, start + height) for start in range(0, max(rows, 1), height))


def row_squares(X: Matrix) -> np.ndarray:
    """‖x‖² of each row."""
    if not is_sparse(X):
        return np.einsum("ij,ij->i", X, X)
    return type(X)((X.data**2, X.indices, X.indptr), X.shape) @ np.ones(X.shape[1])


def _columns(X: Sparse) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Of each column of sparse rows, the rows that have a value, and those values."""
    X = X.tocsc()
    cuts = X.indptr[1:-1]
    return zip(np.split(X.indices, cuts), np.split(np.abs(X.data), cuts), strict=True)


def _power(base: np.ndarray, exponent: int) -> np.ndarray:
    """By multiplying, which is many times quicker than `**`."""
    return math.prod([base] * exponent, start=np.ones_like(base))


def _exp(exponents: np.ndarray, least: float = -np.inf) -> np.ndarray:
    """In place, of exponents that are known to be at least `least`."""
    if least < LEAST_EXPONENT:
        exponents.clip(LEAST_EXPONENT, np.inf, out=exponents)  # thrice as quick as `maximum`
    return np.exp(exponents, out=exponents)
