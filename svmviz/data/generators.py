"""Sets drawn at random. The same seed at another noise moves the same rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from svmviz.data.dataset import Array

MOTIF = "TATAATGC"
STRAND_LENGTH = 24
VOCABULARY = 600
WILD = 3.0
OUTLIER_ROW = 0
OUTLIER_GAP = 0.2  # between the outlier and the other class
OUTLIER_SWING = np.radians(28)

ACROSS = np.array([1, 1]) / np.sqrt(2)  # the two directions of the blobs' diagonal street
ALONG = np.array([1, -1]) / np.sqrt(2)


class Generator:
    """A distribution of rows for each of the classes 0 and 1."""

    task = "classes"
    share = 0.5  # of the rows, that are of class 1

    def counts(self, size: int) -> tuple[int, int]:
        """How many of `size` rows are of each class."""
        ones = max(min(2, size // 2), int(size * self.share))
        return size - ones, ones

    def draw(
        self, counts: Sequence[int], noise: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """X and y: `counts[0]` rows of class 0, then `counts[1]` of class 1."""
        y = np.repeat([0, 1], counts)
        return self.rows(y, noise, rng), y

    def rows(self, y: Array, noise: float, rng: np.random.Generator) -> Array:
        raise NotImplementedError

    def posterior(self, X: Array, noise: float) -> Array | None:
        """P(class 1 | x), or None if it is not known."""
        return None


@dataclass(frozen=True)
class Blurred(Generator):
    """Points spread evenly along one curve a class, then blurred by Gaussian noise."""

    curve: Callable[[Array, Array], Array]  # (class, position from 0 to 1) → points
    least_blur: float = 0.0
    blur_per_noise: float = 1.0
    nodes: int = 64  # how many points stand for a curve when integrating along it
    share: float = 0.5

    def blur(self, noise: float) -> float:
        return self.least_blur + self.blur_per_noise * noise

    def rows(self, y: Array, noise: float, rng: np.random.Generator) -> Array:
        on_curve = self.curve(y, rng.random(len(y)))
        return on_curve + self.blur(noise) * rng.standard_normal(on_curve.shape)

    def posterior(self, X: Array, noise: float) -> Array:
        # With no blur at all, the limit is that the nearer curve wins.
        blur = max(self.blur(noise), 1e-4)
        log_odds = self._log_density(X, 1, blur) - self._log_density(X, 0, blur)
        log_odds += np.log(self.share / (1 - self.share))
        return (1 + np.tanh(log_odds / 2)) / 2

    def _log_density(self, X: Array, label: int, blur: float) -> Array:
        """log p(x | class), but for terms that both classes share."""
        centres = self.curve(np.full(self.nodes, label), (np.arange(self.nodes) + 0.5) / self.nodes)
        exponents = (centres / blur**2) @ X.T
        exponents -= (centres**2).sum(axis=1, keepdims=True) / (2 * blur**2)
        largest = exponents.max(axis=0)
        exponents -= largest
        np.maximum(exponents, -50, out=exponents)  # exp is slow where it underflows
        return largest + np.log(np.exp(exponents, out=exponents).sum(axis=0))


def _direction(angle: Array) -> Array:
    return np.column_stack([np.cos(angle), np.sin(angle)])


def _side(y: Array) -> Array:
    return 2.0 * y[:, None] - 1


def moons(y: Array, t: Array) -> Array:
    """The half circles of scikit-learn's `make_moons`."""
    return y[:, None] * np.array([1, 0.5]) - _side(y) * _direction(np.pi * t)


def circles(y: Array, t: Array) -> Array:
    return np.where(y, 0.6, 1.5)[:, None] * _direction(2 * np.pi * t)


def blobs(y: Array, t: Array) -> Array:
    return 1.4 * _side(y) * ACROSS + 1.6 * (t[:, None] - 0.5) * ALONG


def overlap(y: Array, t: Array) -> Array:
    return _side(y) * np.array([0.55, 0.35])


def xor(y: Array, t: Array) -> Array:
    return 1.3 * _direction(np.pi * (0.25 + y / 2 + (t < 0.5)))


def spirals(y: Array, t: Array) -> Array:
    reach = np.sqrt(0.02 + 0.98 * t)  # the root keeps the long outer turn from thinning out
    return 2.2 * reach[:, None] * _direction(np.pi * (2.5 * reach + y))


class WithOutlier(Blurred):
    """Blobs in which one point of class 0 has strayed up to a corner of class 1."""

    def rows(self, y: Array, noise: float, rng: np.random.Generator) -> Array:
        X = super().rows(y, noise, rng)
        # Just beyond class 1's last point in a slanting direction: only a line that has
        # swung round to that slant can pass between the two.
        slant = np.cos(OUTLIER_SWING) * ACROSS + np.sin(OUTLIER_SWING) * ALONG
        others = X[y == 1]
        X[OUTLIER_ROW] = others[np.argmin(others @ slant)] - OUTLIER_GAP * slant
        return X


class Strands(Generator):
    """Random DNA. Class 1 carries the motif somewhere, and noise mutates its letters."""

    def rows(self, y: Array, noise: float, rng: np.random.Generator) -> Array:
        letters = rng.choice(list("ACGT"), (len(y), STRAND_LENGTH))
        starts = rng.integers(STRAND_LENGTH - len(MOTIF) + 1, size=len(y))
        survives = rng.random((len(y), len(MOTIF))) >= noise / 2
        row, place = np.nonzero(survives & (y[:, None] == 1))
        letters[row, starts[row] + place] = np.array(list(MOTIF))[place]
        return np.array(["".join(strand) for strand in letters])


class Documents(Generator):
    """Which words a document uses, scaled to length 1. Noise makes the two topics alike."""

    def rows(self, y: Array, noise: float, rng: np.random.Generator) -> Array:
        rank = np.arange(VOCABULARY)
        frequency = 16 / (rank + 60)  # Zipf's law; about 40 different words a document
        leaning = np.resize([1, -1, 0], VOCABULARY)  # a third of the words suit neither topic
        chance = frequency * (1 + (0.45 - 0.35 * noise) * _side(y) * leaning)
        used = rng.random(chance.shape) < chance
        return used / np.sqrt(used.sum(axis=1, keepdims=True).clip(min=1))


GENERATORS: dict[str, Generator] = {
    "moons": Blurred(moons),
    "circles": Blurred(circles, nodes=96),
    "blobs": Blurred(blobs, least_blur=0.1, blur_per_noise=0.75),
    "outlier": WithOutlier(blobs, least_blur=0.1, blur_per_noise=0.75),
    "overlap": Blurred(overlap, least_blur=0.5, blur_per_noise=0.5, nodes=1),
    "lopsided": Blurred(overlap, least_blur=0.6, blur_per_noise=0.5, nodes=1, share=0.05),
    "xor": Blurred(xor, least_blur=0.25, blur_per_noise=0.75, nodes=2),
    "spirals": Blurred(spirals, blur_per_noise=0.6, nodes=128),
    "dna": Strands(),
    "wide": Documents(),
}


@dataclass(frozen=True)
class NoisyFunction(Generator):
    """Rows spread evenly from −3 to 3, whose label is a function of them plus noise."""

    function: Callable[[Array], Array]
    features: int = 1
    wild_share: float = 0.0  # of the rows, whose label is thrown WILD above or below
    task = "regression"

    def draw(
        self, counts: Sequence[int], noise: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        X = rng.uniform(-3, 3, (sum(counts), self.features))
        errors = noise * rng.standard_normal(len(X))
        errors += WILD * (rng.random(len(X)) < self.wild_share) * rng.choice([-1, 1], len(X))
        return X, self.function(X) + errors

    def noise_variance(self, noise: float) -> float:
        return noise**2 + self.wild_share * WILD**2


def sine(X: Array) -> Array:
    return np.sin(1.5 * X[:, 0])


def step(X: Array) -> Array:
    return np.sign(X[:, 0])


def slope(X: Array) -> Array:
    return X[:, 0] / 2


def hills(X: Array) -> Array:
    """A hill and a hollow."""
    hill, hollow = (((X - centre) ** 2).sum(axis=1) for centre in ((-1.2, 0.8), (1.3, -0.9)))
    return 2.5 * np.exp(-hill / 2.5) - 2 * np.exp(-hollow / 2)


def five_features(X: Array) -> Array:
    """A wave, a product and a slope. The last feature has no effect."""
    return np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 4 + X[:, 3] / 3


FUNCTIONS = {
    "sine": NoisyFunction(sine),
    "step": NoisyFunction(step),
    "spikes": NoisyFunction(slope, wild_share=0.08),
    "hills": NoisyFunction(hills, features=2),
    "five": NoisyFunction(five_features, features=5),
}


class Clusters(Generator):
    """Three clouds without labels, and a few rows strewn around them."""

    task = "outliers"

    def draw(
        self, counts: Sequence[int], noise: float, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        rows = sum(counts)
        centres = np.array([(-1.7, -0.7), (1.6, -1.0), (0.2, 1.4)])[np.arange(rows) % 3]
        clouds = centres + (0.2 + 0.6 * noise) * rng.standard_normal((rows, 2))
        strewn = rng.uniform((-3.4, -2.5), (3.4, 2.7), (rows, 2))
        return np.where(rng.random((rows, 1)) < 0.06, strewn, clouds), np.zeros(rows, int)
