"""The verdicts that have no remedy. The page's tests cover the others."""

import pytest

from svmviz.analysis.bias_variance.classes import Curves, Decomposition, Errors, OwnModel, diagnose
from svmviz.experiment.bias_variance import diagnosis_in_words
from svmviz.model.settings import Settings

FLAT = Curves({"C": {}}, {}, {}, [], 0, 0, can_diagnose=True)


@pytest.mark.parametrize(
    ("bias", "variance", "train_error", "own_error", "verdict", "advice"),
    [
        (0.30, 0.02, 0.33, 0.35, "Too much bias", "better features"),
        (0.02, 0.30, 0.33, 0.35, "Too much bias", "better features"),
        (0.02, 0.30, 0.01, 0.35, "Too much variance", "more rows"),
        (0.00, 0.01, 0.03, 0.45, "Too much variance", "but yours does not"),
        (0.00, 0.01, 0.03, 0.08, "About right", "no move of C"),
    ],
)
def test_rows_are_prescribed_for_variance_alone(
    bias, variance, train_error, own_error, verdict, advice
):
    terms = Decomposition(0.03 + bias + variance, bias, variance, 0, noise=0.03, rows=1000)
    current = Errors(terms, train_error, 2 * terms.error, guessing_error=0.5, converged=True)
    own = OwnModel(own_error, 90, False, False, classes=2, only_class=None)
    words = diagnosis_in_words(diagnose(Settings(), current, FLAT, own), Settings(), current, FLAT)
    assert words.startswith(verdict)
    assert advice in words
    assert ("more rows" in words) == (verdict == "Too much variance")
