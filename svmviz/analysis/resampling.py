"""One setting, trained on many training sets.

Every set keeps each class's count: otherwise a stiff model would follow whichever class happened
to be larger, and seem to have high variance. Round i depends on the seed and i alone, so rounds
can be fitted in any order or process, and a few rounds are the beginning of many.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from svmviz.analysis.surface import Grid, surface
from svmviz.analysis.validation import Array, fit_along, predictions_of
from svmviz.data.generators import Generator
from svmviz.data.scaling import Scaler, resolve
from svmviz.data.split import Rows, rows_by_class
from svmviz.model.fitted import decide
from svmviz.model.settings import Settings
from svmviz.model.train import TIME_LIMIT, train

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


def fit_rounds(
    source: Source,
    settings: Settings,
    Cs: Sequence[float],
    rounds: int,
    scale: str = "none",
    size: int | None = None,
) -> list[Rounds]:
    """The first `rounds` at each C, each on `size` rows (by default the source's own count)."""
    X_judged = source.evaluation().X
    method = resolve(scale, source.sample(0).X, settings.kernel)
    at_each_C: list[list[tuple]] = [[] for _ in Cs]
    for number in range(rounds):
        X, y, unseen = source.sample(number, size)
        scaler, models = fit_along(settings, Cs, X, y, method)
        judged = predictions_of(models, scaler.apply(X_judged)).astype(np.int16)
        for records, model, predicted in zip(at_each_C, models, judged, strict=True):
            train_error = np.mean(decide(model.train_scores) != y)
            records.append((predicted, unseen, train_error, model.converged))
    return [Rounds(*map(np.array, zip(*records, strict=True))) for records in at_each_C]


def round_surface(
    sample: Sample, settings: Settings, method: str, grid: Grid, time_limit: float = TIME_LIMIT
) -> Array:
    """One round's f over `grid`, in the user's units. `method` is a resolved scaling."""
    scaler = Scaler.fit(sample.X, method)
    exact = replace(settings, trainer="exact")
    model = train(scaler.apply(sample.X), sample.y, exact, time_limit=time_limit)
    return surface(model, scaler, grid).astype(np.float32)


def vote_shares(surfaces: Array) -> Array:
    """The share of the models that choose each class, shape (classes, len(ys), len(xs))."""
    chosen = decide(np.moveaxis(surfaces, 1, -1))
    return np.array([(chosen == code).mean(axis=0) for code in range(max(2, surfaces.shape[1]))])
