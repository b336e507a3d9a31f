"""One setting, trained on many training sets.

Every set keeps each class's count: otherwise a stiff model would follow whichever class happened
to be larger, and seem to have high variance. Round i depends on the seed and i alone, so rounds
can be fitted in any order or process, and a few rounds are the beginning of many.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from svmviz.analysis.surface import Grid, surface
from svmviz.analysis.validation import Array, fit_along, predictions_of
from svmviz.data.generators import Generator
from svmviz.data.scaling import resolve
from svmviz.data.split import Rows, rows_by_class
from svmviz.model.fitted import decide
from svmviz.model.settings import Settings

JUDGED_ROWS = 1000


class Evaluation(NamedTuple):
    X: Array
    y: Array  # class codes
    bayes: Array | None  # P(class 1 | x), where it is known


class Sample(NamedTuple):
    X: Array
    y: Array  # class codes
    unseen: Array  # which evaluation rows are not in this sample


@dataclass(frozen=True)
class Draws:
    """Fresh draws from a generator, judged on one further draw."""

    generator: Generator
    counts: tuple[int, int]
    noise: float
    seed: int = 0

    def evaluation(self) -> Evaluation:
        X, y = self.generator.draw([JUDGED_ROWS // 2] * 2, self.noise, _stream(self.seed))
        return Evaluation(X, y, self.generator.posterior(X, self.noise))

    def sample(self, number: int, size: int | None = None) -> Sample:
        counts = _resized(self.counts, size)
        X, y = self.generator.draw(counts, self.noise, _stream(self.seed, number))
        return Sample(X, y, np.ones(JUDGED_ROWS, dtype=bool))


class Bootstrap:
    """Draws with replacement from the training rows, each judged on the rows that it left out."""

    def __init__(self, X: Array, y: Array, seed: int = 0) -> None:
        self.X, self.seed = X, seed
        self.y = np.unique(y, return_inverse=True)[1]
        self.counts = tuple(np.bincount(self.y).tolist())
        self._classes = rows_by_class(self.y)
        self._judged = np.sort(_stream(seed).permutation(len(y))[:JUDGED_ROWS])

    def evaluation(self) -> Evaluation:
        return Evaluation(self.X[self._judged], self.y[self._judged], None)

    def rows(self, number: int, size: int | None = None) -> Rows:
        rng = _stream(self.seed, number)
        return np.concatenate(list(map(rng.choice, self._classes, _resized(self.counts, size))))

    def sample(self, number: int, size: int | None = None) -> Sample:
        rows = self.rows(number, size)
        return Sample(self.X[rows], self.y[rows], ~np.isin(self._judged, rows))


Source = Draws | Bootstrap


def _stream(seed: int, *number: int) -> np.random.Generator:
    """Random numbers independent of other rounds', and of those that drew the data."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(0, *number)))


def _resized(counts: Sequence[int], size: int | None) -> list[int]:
    """Counts in the same proportions that add up to about `size`, with no class left out."""
    share = 1 if size is None else size / sum(counts)
    return [max(1, round(count * share)) for count in counts]


@dataclass(frozen=True, eq=False)
class Rounds:
    """What the models of several rounds did. Every array has one entry a round."""

    predictions: Array  # class codes on the evaluation rows
    unseen: Array  # the same shape: True where the model had not trained on the row
    train_errors: Array
    converged: Array
    surfaces: Array  # f, shape (rounds, k, len(ys), len(xs)); empty if there was no grid

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))


def fit_rounds(
    source: Source,
    settings: Settings,
    numbers: Iterable[int],
    scale: str = "none",
    *,
    grid: Grid | None = None,
    size: int | None = None,
) -> Rounds:
    """Train the rounds `numbers`, each on `size` rows (by default the source's own count)."""
    return fit_rounds_along(source, settings, [settings.C], numbers, scale, grid=grid, size=size)[0]


def fit_rounds_along(
    source: Source,
    settings: Settings,
    Cs: Sequence[float],
    numbers: Iterable[int],
    scale: str = "none",
    *,
    grid: Grid | None = None,
    size: int | None = None,
) -> list[Rounds]:
    """`fit_rounds` at each C. A round's models share its kernel and start from each other."""
    X_judged = source.evaluation().X
    method = resolve(scale, source.sample(0).X, settings.kernel)
    at_each_C: list[list[Rounds]] = [[] for _ in Cs]
    for number in numbers:
        X, y, unseen = source.sample(number, size)
        scaler, models = fit_along(settings, Cs, X, y, method)
        judged = predictions_of(models, scaler.apply(X_judged)).astype(np.int16)
        for parts, model, predicted in zip(at_each_C, models, judged, strict=True):
            train_error = np.mean(decide(model.train_scores) != y)
            f = surface(model, scaler, grid).astype(np.float32) if grid else np.empty(0)
            results = (predicted, unseen, train_error, model.converged, f)
            parts.append(Rounds(*(np.asarray(result)[None] for result in results)))
    return [Rounds.join(parts) for parts in at_each_C]


def vote_shares(surfaces: Array) -> Array:
    """The share of the models that choose each class, shape (classes, len(ys), len(xs))."""
    chosen = decide(np.moveaxis(surfaces, 1, -1))
    return np.array([(chosen == code).mean(axis=0) for code in range(max(2, surfaces.shape[1]))])
