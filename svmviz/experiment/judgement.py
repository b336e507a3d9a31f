"""The fairest rows to judge a model on, and how it does there."""

from dataclasses import dataclass

from svmviz.analysis import metrics
from svmviz.analysis.validation import HeldOut
from svmviz.experiment.problem import Array
from svmviz.experiment.result import Result

CROSS_VALIDATION, TRAINING = "cross-validation", "training"


@dataclass(frozen=True, eq=False)
class Judgement:
    result: Result
    kind: str  # "test", "validation", CROSS_VALIDATION or TRAINING
    y: Array
    scores: Array | None  # None while the folds are worked out
    folds: HeldOut | None = None

    def score(self, scoring: str) -> float:
        assert self.scores is not None
        if self.folds:
            return self.folds.score(scoring)
        return metrics.score(scoring, self.y, self.scores, self.result.model.classes)

    @property
    def confusion(self) -> Array | None:
        """Counts by true class (rows) and predicted class (columns)."""
        if self.scores is None:
            return None
        predicted = self.result.model.predictions(self.scores)
        return metrics.confusion(self.y, predicted, len(self.result.problem.classes))

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the training rows' largest class."""
        problem = self.result.problem
        return metrics.baseline(problem.y[problem.is_train], self.y)

    @property
    def rows(self) -> str:
        problem = self.result.problem
        is_sample = self.kind != CROSS_VALIDATION and len(problem.y) < problem.total_rows
        return rows_in_words(self.kind) + " drawn" * is_sample


def rows_in_words(kind: str) -> str:
    return f"in {kind}" if kind == CROSS_VALIDATION else f"on the {kind} rows"


def needs_folds(result: Result) -> bool:
    """Whether cross-validation should stand in for held-out rows. Folds are not replayed."""
    problem = result.problem
    return problem.task_entry.has_labels and bool(problem.is_train.all()) and result.record is None


def judge(result: Result, folds: HeldOut | None = None) -> Judgement:
    """On the held-out rows, or else on the `folds`, or else on the training rows."""
    problem = result.problem
    if (held_out := ~problem.is_train).any():
        return Judgement(result, problem.held_out, problem.y[held_out], result.scores[held_out])
    if folds:
        return Judgement(result, CROSS_VALIDATION, folds.y, folds.scores, folds)
    return Judgement(result, TRAINING, problem.y, result.scores)
