"""What the trainers and models accept, and one-line refusals of the rest."""

import numpy as np
from numpy.typing import ArrayLike

from svmviz.errors import UserError
from svmviz.model.settings import KERNELS, Settings

MAX_KERNEL_ROWS = 20_000
MAX_LANDMARKS = 1_000
LANDMARK_CELLS = 25_000_000  # rows × landmarks, unless more are asked for
MAX_STEPS = 1_000_000


def is_text(X: np.ndarray) -> bool:
    return X.dtype.kind in "UOT" and X.size > 0 and all(isinstance(x, str) for x in X.flat)


def checked_rows(data: ArrayLike, settings: Settings) -> np.ndarray:
    """`data` as the kernel needs it: floats (rows, features), or one string a row."""
    if hasattr(data, "toarray"):
        raise UserError("Sparse data is not supported: convert it with .toarray().")
    X = np.asarray(data, dtype=object if settings.kernel == "string" else None)
    if settings.kernel == "string":
        if X.size and (not is_text(X) or X.shape[1:] not in ((), (1,))):
            raise UserError("The string kernel needs one text a row: choose another kernel.")
        return X.ravel()
    if is_text(X):
        name = KERNELS[settings.kernel]
        raise UserError(f"The {name} kernel needs numbers: for text, use the string kernel.")
    try:
        X = X.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise UserError(f"The features must be numbers, with no gaps ({error}).") from None
    if X.ndim != 2 or not X.shape[1]:
        raise UserError(f"X must have the shape (rows, features), not {X.shape}.")
    largest = np.maximum(X.max(initial=0), -X.min(initial=0))
    if not np.isfinite(largest):
        raise UserError("The features hold NaN or infinite values.")
    degree = settings.degree if settings.kernel == "polynomial" else 1
    if largest > 1e50 ** (1 / degree):
        cure = "scale them, or lower the degree" if degree > 1 else "scale them"
        raise UserError(f"Features as large as {largest:.3g} overflow the kernel: {cure}.")
    return X


def check_domain(X: np.ndarray, settings: Settings) -> None:
    """Refuse to train where the kernel is undefined, or out of reach of memory or precision."""
    if settings.kernel not in ("linear", "landmarks") and len(X) > MAX_KERNEL_ROWS:
        instead = "a sample" if settings.kernel == "string" else "the landmarks or linear kernel"
        raise UserError(
            f"A full kernel takes at most {MAX_KERNEL_ROWS:,} training rows, not {len(X):,}: "
            f"use {instead}."
        )
    for name in ("C", "lam", "delta", "sigma"):
        if not 1e-15 <= (value := getattr(settings, name)) <= 1e15:
            raise UserError(f"{name} must be between 1e-15 and 1e15, not {value}.")
    if settings.trainer == "descent" and settings.steps > MAX_STEPS:
        raise UserError(f"steps must be at most {MAX_STEPS:,}, not {settings.steps:,}.")
    if settings.kernel == "polynomial" and settings.degree * np.log10(X.shape[1] + 1) > 40:
        raise UserError(f"Degree {settings.degree} overflows the kernel: lower it.")
    if settings.kernel == "string" and max(map(len, X)) < settings.degree:
        raise UserError(f"No text has a substring of {settings.degree} letters: lower the degree.")
    check_signs(X, settings)


def check_signs(X: np.ndarray, settings: Settings) -> None:
    if settings.kernel == "chi2" and X.min() < 0:
        raise UserError("Negative values in data: scale features to [0, 1] for the chi2 kernel.")


def check_labels(y: np.ndarray) -> None:
    """Gaps come as NaN, None or pandas' NA. None of them can be sorted among words."""
    try:
        complete = bool((y == y).all()) and (y.dtype != object or None not in y.tolist())
    except TypeError:
        complete = False
    if not complete:
        raise UserError("The labels hold NaN or missing values: drop those rows.")


def encode(labels: ArrayLike, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and y = ±1 for each one-vs-rest problem, shape (k, rows)."""
    y = np.asarray(labels)
    if y.shape != (rows,):
        raise UserError(f"y must hold one label for each of {rows:,} rows, not shape {y.shape}.")
    check_labels(y)
    classes, indices = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        found = "one class" if len(classes) else "no rows"
        raise UserError(f"Training needs at least two classes, but the data has {found}.")
    positives = np.arange(len(classes)) if len(classes) > 2 else np.array([1])
    return classes, np.where(indices == positives[:, None], 1.0, -1.0)


def choose_landmarks(X: np.ndarray, settings: Settings) -> np.ndarray:
    """Which training rows X serve as landmarks. A larger choice contains each smaller one."""
    count = settings.n_landmarks or min(MAX_LANDMARKS, max(LANDMARK_CELLS // len(X), 1))
    if count > MAX_LANDMARKS:
        raise UserError(f"n_landmarks must be at most {MAX_LANDMARKS:,}, not {count:,}.")
    rng = np.random.default_rng(settings.random_state)
    pool = rng.permutation(len(X))[:MAX_LANDMARKS]
    return np.sort(pool if count >= len(pool) else pool[_spread_out(X[pool], count, rng)])


def _spread_out(X: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """k-means++ seeding: the further a row is from those chosen, the likelier it is next."""
    X = X - X[0]
    squares = np.einsum("ij,ij->i", X, X)
    distances = np.full(len(X), np.inf)
    chosen, row = np.zeros(len(X), dtype=bool), 0
    for _ in range(count):
        chosen[row] = True
        distances = np.minimum(distances, squares - 2 * (X @ X[row]) + squares[row])
        row = int(np.where(chosen, -np.inf, distances / rng.exponential(size=len(X))).argmax())
    return chosen
