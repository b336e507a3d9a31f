"""A warm start with many free rows goes on in pairs, where Newton's steps would be costly."""

from unittest.mock import patch

import pytest
from sklearn.datasets import make_moons

from svmviz.model.exact import pairs
from svmviz.model.settings import Settings
from svmviz.model.train import train


def test_a_narrow_kernel_goes_on_in_pairs_and_reaches_the_cold_optimum():
    X, y = make_moons(1600, noise=0.2, random_state=0)
    warm, settings = train(X, y, Settings(sigma=0.05, C=3)), Settings(sigma=0.05, C=10)
    with patch.object(pairs, "guess", wraps=pairs.guess) as guess:
        model = train(X, y, settings, warm=warm)
    assert guess.call_args.args[1] is not None
    assert model.converged
    assert model.objective == pytest.approx(train(X, y, settings).objective, rel=1e-3)
