"""The kernels: k(a, b) for every row a of A and b of B."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from svmviz.model.settings import Settings
from svmviz.model.spec import AUTO
from svmviz.model.strings import shared_features

BLOCK_ENTRIES = 2**18  # small enough to stay in the processor's cache
LEAST_EXPONENT = -100.0  # smaller values change no sum, and their products underflow slowly


def linear(A: np.ndarray, B: np.ndarray, settings: Settings) -> np.ndarray:
    return A @ B.T


def polynomial(A: np.ndarray, B: np.ndarray, settings: Settings) -> np.ndarray:
    return power(A @ B.T + 1, settings.degree)


def gaussian(A: np.ndarray, B: np.ndarray, settings: Settings) -> np.ndarray:
    a, b = (A - B[0]) / settings.width, (B - B[0]) / settings.width
    half_a, half_b = np.einsum("ij,ij->i", a, a) / 2, np.einsum("ij,ij->i", b, b) / 2
    if half_b.max() > 1e6:  # a·b − a²/2 − b²/2 would lose its digits
        from scipy.spatial.distance import cdist

        return decay(-settings.gamma * cdist(A, B, "sqeuclidean"))
    left, right = np.ones((len(a), a.shape[1] + 2)), np.ones((a.shape[1] + 2, len(b)))
    left[:, :-2], left[:, -2], right[:-2], right[-1] = a, -half_a, b.T, -half_b
    exponents = left @ right
    if 2 * (half_a.max() + half_b.max()) < -LEAST_EXPONENT:  # all too close to need clipping
        return np.exp(exponents, out=exponents)
    return decay(exponents)


def chi2(A: np.ndarray, B: np.ndarray, settings: Settings) -> np.ndarray:
    # (a − b)² / (a + b) = a + b − 4 / (1/a + 1/b), whose last term is 0 where a or b is.
    with np.errstate(divide="ignore", over="ignore"):
        over_A, over_B = 1 / np.abs(A), np.ascontiguousarray(1 / np.abs(B.T))
        overlaps = np.zeros((len(A), len(B)))
        for rows in blocks(len(A), len(B)):
            block = overlaps[rows]
            for a, b in zip(over_A[rows].T, over_B, strict=True):
                used = np.flatnonzero(a < np.inf)
                some = used if 2 * len(used) < len(a) else slice(None)
                block[some] += 4 / (a[some, None] + b)
    return decay(-settings.gamma * (A.sum(axis=1)[:, None] + B.sum(axis=1) - overlaps))


def string(A: np.ndarray, B: np.ndarray, settings: Settings) -> np.ndarray:
    a, b = shared_features(A, B, settings.degree)
    return (a @ b.T).toarray()


GRAMS: dict[str, Callable[[np.ndarray, np.ndarray, Settings], np.ndarray]] = {
    "linear": linear,
    "gaussian": gaussian,
    "polynomial": polynomial,
    "chi2": chi2,
    "string": string,
    "landmarks": gaussian,  # a point's similarity to a landmark
}


def gram(A: np.ndarray, B: np.ndarray, settings: Settings) -> np.ndarray:
    """The kernel's values, shape (len(A), len(B))."""
    if not len(A) or not len(B):
        return np.zeros((len(A), len(B)))
    return GRAMS[settings.kernel](A, B, settings)


def with_sigma(settings: Settings, X: np.ndarray) -> Settings:
    """An automatic σ becomes the width that SVC's gamma="scale" gives on these rows."""
    if settings.sigma != AUTO:
        return settings
    variance = X.shape[1] * X.var() if X.ndim == 2 and len(X) else 0
    return replace(settings, sigma=math.sqrt((variance or 1) / 2))


def axis_factors(
    xs: np.ndarray, ys: np.ndarray, centres: np.ndarray, settings: Settings
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pairs (across, up) such that k(centre c, (x, y)) = Σ across[c, x] · up[c, y].

    With them a whole grid costs a matrix product, and not a kernel value a node and centre.
    """
    u, v, xs, ys = centres[:, :1], centres[:, 1:], xs[:, None], ys[:, None]
    if settings.kernel == "polynomial":  # the binomial theorem
        degree, across, up = settings.degree, u * xs.T + 1, v * ys.T
        return [
            (math.comb(degree, j) * power(across, degree - j), power(up, j))
            for j in range(degree + 1)
        ]
    if settings.kernel == "chi2":  # as for rows, a plot's edge may fall below 0
        xs, ys = xs.clip(min=0), ys.clip(min=0)
    # The exponential of a sum over the features is a product over them.
    return [(gram(u, xs, settings), gram(v, ys, settings))]


def power(base: np.ndarray, exponent: int) -> np.ndarray:
    """By multiplying, which is many times quicker than `**`."""
    return math.prod([base] * exponent, start=np.ones_like(base))


def decay(exponents: np.ndarray) -> np.ndarray:
    """exp, in place."""
    return np.exp(exponents.clip(LEAST_EXPONENT, 0.0, out=exponents), out=exponents)


def blocks(rows: int, width: int) -> Iterator[slice]:
    """Slices of `rows`, each few enough to hold `width` numbers a row."""
    height = max(256, BLOCK_ENTRIES // max(width, 1))
    return (slice(start, start + height) for start in range(0, max(rows, 1), height))


def expand(
    X: np.ndarray, centres: np.ndarray, coefficients: np.ndarray, settings: Settings
) -> np.ndarray:
    """Σ coefficient · k(x, centre) for each row x, without holding the whole kernel matrix."""
    if settings.kernel == "string":
        x, c = shared_features(X, centres, settings.degree)
        return x @ (c.T @ coefficients)
    return np.concatenate(
        [gram(X[rows], centres, settings) @ coefficients for rows in blocks(len(X), len(centres))]
    )
