"""How a problem is resampled to measure bias and variance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from svmviz.analysis.resampling import Bootstrap, Draws, Source
from svmviz.data.builtin import BUILT_IN
from svmviz.data.split import split
from svmviz.experiment.problem import Array, Problem
from svmviz.experiment.value import DataChoice

MOST_ROWS = 2000  # a model; a larger set is sampled
ROUNDS, ROUNDS_IF_LARGE = 30, 10
LARGE = 1000  # rows times scores


@dataclass(frozen=True, eq=False)
class Study:
    source: Source
    classes: Array  # the problem's class for each of the source's codes
    rounds: int
    scale: str
    knows_noise: bool

    @classmethod
    def of(cls, problem: Problem, choice: DataChoice) -> Self:
        """Fresh draws where the rows come from a generator untouched, else the bootstrap."""
        X, y = problem.training
        if len(y) > MOST_ROWS:
            kept, _ = split(y, 1 - MOST_ROWS / len(y), choice.seed)
            X, y = X[kept], y[kept]
        classes = np.unique(y)
        generator = BUILT_IN[choice.source].generator if choice.source in BUILT_IN else None
        source: Source
        if generator and not (choice.edits or choice.features or choice.classes):
            # One spare row would tip every very stiff or very narrow model to the same class.
            source = Draws(generator, (len(y) // 2,) * 2, choice.noise, choice.seed)
        else:
            source = Bootstrap(X, y, choice.seed)
        large = len(y) * (1 if len(classes) == 2 else len(classes)) > LARGE
        rounds = ROUNDS_IF_LARGE if large else ROUNDS
        knows_noise = source.evaluation().bayes is not None
        return cls(source, classes, rounds, problem.scaler.method, knows_noise)

    @property
    def rows(self) -> int:
        return sum(self.source.counts)

    def describe(self, models: int, rows: int) -> str:
        drawn = "a fresh draw" if isinstance(self.source, Draws) else "a bootstrap sample"
        return f"{models} model{'s' * (models != 1)}, each trained on {drawn} of {rows:,} rows."
