"""LIBSVM's guess is for the very program that is solved, and changes no answer."""

import sys
from dataclasses import replace
from unittest.mock import Mock, patch

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from svmviz.model.exact import Program, by_libsvm, search
from svmviz.model.exact.certificate import certify
from svmviz.model.settings import Settings
from svmviz.model.spaces import Stored
from svmviz.model.train import train


def test_the_guess_is_close_to_optimal_for_each_task(moons):
    X, y = moons(200)
    K, weights = rbf_kernel(X), np.random.default_rng(0).uniform(0.5, 2, len(X))
    space = Stored(K)
    for program in (
        Program.for_classes(space, np.where(y > 0, 1.0, -1.0), 3 * weights),
        Program(space, np.sin(3 * X[:, 0]), -weights, weights, epsilon=0.1),
        Program(space, 0 * weights, 0 * weights, weights, total=0.2 * weights.sum()),
    ):
        beta = by_libsvm(program, K)
        assert ((program.low <= beta) & (beta <= program.high)).all()
        assert certify(program, beta, 0.0, K @ beta, beta).gap < 1e-4


@pytest.mark.parametrize("rows", [60, 300, 800])
@pytest.mark.parametrize("task", ["classes", "regression", "outliers"])
@pytest.mark.parametrize("C", [1e-3, 1, 1e3])
def test_the_model_is_the_same_without_it(moons, rows, task, C):
    X, y = moons(rows)
    y = {"classes": y, "regression": np.sin(3 * X[:, 0]) + y, "outliers": None}[task]
    settings, guess = Settings(task=task, sigma=0.5, C=C), Mock(wraps=by_libsvm)
    guessed, alone = train(X, y, settings, first_guess=guess), train(X, y, settings)
    assert guess.called
    assert guessed.objective == pytest.approx(alone.objective, rel=guessed.gap + alone.gap + 1e-9)
    assert guessed.train_scores == pytest.approx(alone.train_scores, abs=1e-3)


def test_rows_without_weight_and_a_missing_libsvm_only_cost_time(moons, monkeypatch):
    X, y = moons(200)
    weights, settings = np.arange(200) % 3, Settings(sigma=0.5)
    alone = train(X, y, settings, sample_weight=weights).objective
    assert train(X, y, settings, sample_weight=weights, first_guess=by_libsvm).objective == alone
    monkeypatch.setitem(sys.modules, "sklearn.svm", None)
    assert train(X, y, settings, first_guess=by_libsvm).objective == train(X, y, settings).objective


def test_a_hard_margin_starts_in_the_box_of_the_last_one(moons):
    X, y = moons(100)
    settings = Settings(sigma=0.5, C=np.inf)
    warm, cold = train(X, y, replace(settings, sigma=0.48)), train(X, y, settings)
    with patch.object(search, "_whole", wraps=search._whole) as boxes:
        model = train(X, y, settings, warm=warm)
    assert boxes.call_count == 1
    assert model.objective == pytest.approx(cold.objective, rel=1e-5)
