import numpy as np
import pytest

from svmviz.analysis.advice import SAMPLE_ROWS, candidates, check_rule, rule_of_thumb, try_candidate
from svmviz.model.settings import Settings


@pytest.mark.parametrize(
    ("rows", "features", "family"),
    [(300, 600, "linear"), (4000, 1899, "linear"), (300, 2, "gaussian"), (50_000, 10, "landmarks")],
)
def test_the_rule_of_thumb(rows, features, family):
    rule = rule_of_thumb(rows, features)
    assert rule.family == family
    assert f"m = {rows:,}" in rule.why


def test_sigma_suits_the_data_as_the_model_sees_it():
    X = np.random.default_rng(0).normal(scale=5, size=(500, 8))
    assert candidates(X)["Gaussian SVM"].sigma == 10
    assert candidates(X, "standard")["Gaussian SVM"].sigma == 2


def trials_on(X, y):
    return {name: try_candidate(settings, X, y) for name, settings in candidates(X).items()}


def test_the_measurement_can_agree_or_disagree(load):
    trials = trials_on(*load("circles", 60, noise=0.1))
    assert check_rule(rule_of_thumb(60, 2), trials).startswith("The measurement agrees")
    assert "simpler" not in check_rule(rule_of_thumb(60, 2), trials)
    assert check_rule(rule_of_thumb(60, 600), trials).startswith("The measurement disagrees")


def test_a_line_that_is_as_good_is_pointed_out(load):
    sentence = check_rule(rule_of_thumb(30, 2), trials_on(*load("blobs", 30)))
    assert "Linear SVM (100.0%) is simpler" in sentence


def test_text_is_tried_with_the_string_kernel(load):
    trials = trials_on(*load("dna", 50, noise=0))
    assert {trial.settings.kernel for trial in trials.values()} == {"string"}
    assert "agrees: nothing scores higher" in check_rule(rule_of_thumb(50, 1, text=True), trials)


def test_large_data_is_sampled_without_losing_a_rare_class():
    y = (np.arange(50_000) % 5000 == 1).astype(int)
    X = np.random.default_rng(0).normal(size=(len(y), 2)) + 9 * y[:, None]
    trial = try_candidate(Settings(kernel="linear"), X, y)
    assert trial.rows == pytest.approx(SAMPLE_ROWS, abs=5)
    assert trial.measurement.folds.tolist() == [1] * 5
