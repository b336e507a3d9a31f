"""Two-class data of several shapes, each with any number of rows and features."""

from collections.abc import Callable

import numpy as np
from sklearn.datasets import make_classification, make_moons

Data = tuple[np.ndarray, np.ndarray]


def moons(rows: int, features: int, rng: np.random.Generator) -> Data:
    """A curved boundary in one plane, seen through many noisy features."""
    plane, y = make_moons(rows, noise=0.3, random_state=1)
    if features == 2:
        return plane, y
    return plane @ rng.normal(size=(2, features)) + 0.5 * rng.normal(size=(rows, features)), y


def clusters(rows: int, features: int, rng: np.random.Generator) -> Data:
    """Two clusters a class in a few of the features, and 3% of the labels drawn by chance."""
    informative = min(features, 10)
    return make_classification(
        rows, features, n_informative=informative, n_redundant=0, flip_y=0.03, random_state=1
    )


def shell(rows: int, features: int, rng: np.random.Generator) -> Data:
    """A ball inside a shell, which no plane separates."""
    X = rng.normal(size=(rows, features))
    radius = np.linalg.norm(X[:, :10], axis=1) + 0.15 * rng.normal(size=rows)
    return X, radius > np.median(radius)


def blobs(rows: int, features: int, rng: np.random.Generator) -> Data:
    """Two round clouds that barely touch, so that few rows are support vectors."""
    y = np.arange(rows) % 2
    return rng.normal(size=(rows, features)) + y[:, None] * 4.5 / np.sqrt(features), y


def skewed(rows: int, features: int, rng: np.random.Generator) -> Data:
    """Correlated, long-tailed features, and a fifth positive."""
    hidden = rng.normal(size=(rows, 5))
    X = np.exp(
        0.25 * hidden @ rng.normal(size=(5, features)) + 0.3 * rng.normal(size=(rows, features))
    )
    risk = hidden[:, 0] + hidden[:, 1] * hidden[:, 2] + 0.3 * rng.normal(size=rows)
    return X, risk > np.quantile(risk, 0.8)


def mixture(rows: int, features: int, rng: np.random.Generator) -> Data:
    """Ten overlapping clouds a class, as in ESL's second chapter."""
    y = np.arange(rows) % 2
    centres = rng.normal(size=(2, 10, features))
    centres[0, :, 0] += 1
    centres[1, :, 1] += 1
    spread = 0.45 * (features / 2) ** 0.4
    return centres[y, rng.integers(10, size=rows)] + spread * rng.normal(size=(rows, features)), y


def patients(rows: int, features: int, rng: np.random.Generator) -> Data:
    """Heavy-tailed measures, a third of them yes or no."""
    X = rng.standard_t(4, size=(rows, features)) + 0.6 * rng.normal(size=(rows, 1))
    X[:, 2::3] = X[:, 2::3] > 0.5
    few = X[:, :8]
    risk = few.mean(axis=1) + 0.5 * np.abs(few[:, 0] - few[:, 1]) + 0.4 * rng.logistic(size=rows)
    return X, risk > np.quantile(risk, 0.65)


def sensors(rows: int, features: int, rng: np.random.Generator) -> Data:
    """Noisy waves, told apart by their frequency and height."""
    frequency, height = rng.uniform(1, 3, (rows, 1)), rng.uniform(0.5, 1.5, (rows, 1))
    waves = height * np.sin(frequency * np.linspace(1, 2.5, features))
    y = (frequency * height).ravel() + 0.2 * rng.normal(size=rows) > 2
    return waves + 0.25 * rng.normal(size=(rows, features)), y


def pixels(rows: int, features: int, rng: np.random.Generator) -> Data:
    """Brightnesses that saturate, from six hidden causes. No constant was fitted to it."""
    causes = rng.normal(size=(rows, 6))
    X = np.tanh(
        0.6 * causes @ rng.normal(size=(6, features)) + 0.5 * rng.normal(size=(rows, features))
    )
    return X, causes[:, 0] + np.sin(2 * causes[:, 1]) + 0.3 * rng.normal(size=rows) > 0.3


SHAPES: dict[str, Callable[[int, int, np.random.Generator], Data]] = {
    shape.__name__: shape
    for shape in (moons, clusters, shell, blobs, skewed, mixture, patients, sensors, pixels)
}


def standardised(shape: str, rows: int, features: int) -> Data:
    X, y = SHAPES[shape](rows, features, np.random.default_rng(1))
    return (X - X.mean(axis=0)) / X.std(axis=0), y.astype(int)
