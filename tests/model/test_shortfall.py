from dataclasses import replace

import pytest

from svmviz.experiment.definition import TUTORIAL, DataChoice
from svmviz.experiment.prepare import prepare
from svmviz.model.settings import Settings
from svmviz.model.shortfall import CLOSE, Steps, find_shortfall, trouble
from svmviz.model.train import train

DESCENT = Settings(trainer="descent")


def diagnosed(data, settings):
    """The shortfall, and the excess of its cure when it is run afresh."""
    problem = prepare(data, settings.kernel)
    X, y = problem.Z[problem.is_train], problem.y[problem.is_train]
    optimum = train(X, y, replace(settings, trainer="exact")).objective
    found = find_shortfall(X, y, settings, optimum)
    cured = train(X, y, found.cure if found else settings)
    assert cured.converged
    return found, cured.objective / optimum - 1


def test_the_default_run_is_not_short():
    assert diagnosed(DataChoice(), DESCENT)[0] is None


@pytest.mark.parametrize(
    ("data", "settings", "steps_are", "changed"),
    [
        (DataChoice(), replace(DESCENT, learning_rate=1e-4), Steps.TOO_SMALL, "learning_rate"),
        (DataChoice(), replace(DESCENT, learning_rate=1000), Steps.TOO_LARGE, "learning_rate"),
        (DataChoice(), replace(DESCENT, steps=3), Steps.TOO_FEW, "steps"),
        *(
            (TUTORIAL.data, replace(TUTORIAL.settings, learning_rate=rate), steps, "learning_rate")
            for rate, steps in [(1e-4, "too small"), (1.8, "too large"), (10, "too large")]
        ),
    ],
)
def test_the_reason_and_a_cure_that_changes_one_thing(data, settings, steps_are, changed):
    found, cured = diagnosed(data, settings)
    assert found.steps_are == steps_are
    assert list(found.changes(settings)) == [changed]
    assert cured == pytest.approx(found.cured_excess)
    assert cured <= CLOSE < found.excess


def test_circles_at_a_large_C_and_a_wide_kernel():
    found, cured = diagnosed(DataChoice(source="circles"), replace(DESCENT, C=3000, sigma=10))
    assert found.steps_are == Steps.TOO_SMALL
    assert cured <= CLOSE


@pytest.mark.parametrize("schedule", ["decay", "constant"])
@pytest.mark.parametrize(
    ("source", "kernel", "C", "rate"),
    [
        ("moons", "gaussian", 100, 1e-4),
        ("moons", "chi2", 1, 1000),
        ("circles", "polynomial", 1, 100),
        ("xor", "landmarks", 10, 1e-3),
        ("overlap", "linear", 10_000, 10),
        ("spirals", "gaussian", 0.01, 1000),
        ("iris", "linear", 1, 1e-4),
        ("wine", "gaussian", 1, 300),
        ("dna", "string", 1, 1e-4),
        ("blobs", "linear", 10_000, 1000),
    ],
)
def test_every_cure_works(source, kernel, C, rate, schedule):
    settings = replace(DESCENT, kernel=kernel, C=C, learning_rate=rate, schedule=schedule)
    found, cured = diagnosed(DataChoice(source=source, size=150), settings)
    assert cured <= CLOSE
    if found and found.cure.trainer == "descent":
        assert cured == pytest.approx(found.cured_excess)
        if found.steps_are != Steps.TOO_FEW and found.cure.schedule == schedule:
            assert (found.cure.learning_rate > rate) == (found.steps_are == Steps.TOO_SMALL)


def test_without_time_to_try_any_other_descent_the_cure_is_the_exact_trainer(moons):
    X, y = moons()
    found = find_shortfall(X, y, DESCENT, train(X, y, Settings()).objective, time_limit=0)
    assert found.changes(DESCENT) == {"trainer": "exact"}


def test_each_failure_has_its_words(moons):
    X, y = moons()
    unstable = replace(DESCENT, schedule="constant", learning_rate=1000)
    assert trouble(train(X, y, DESCENT)) is None
    assert "diverged" in trouble(train(X, y, unstable))
    assert "out of time" in trouble(train(X, y, DESCENT, time_limit=0))
    assert "in time" in trouble(train(X, y, Settings(), time_limit=0))
