from dataclasses import replace

import pytest

from svmviz.analysis.curves import curve_along_C, curve_point
from svmviz.analysis.diagnosis import ABOUT_RIGHT, BIAS, VARIANCE, diagnose
from svmviz.analysis.resampling import Bootstrap, Draws
from svmviz.data.generators import GENERATORS
from svmviz.model.settings import Settings

CS, SIGMAS, ROUNDS = (0.01, 1, 100), (0.03, 0.5, 3), 8
LINEAR = Settings(kernel="linear")


def diagnosis_of(source, settings, scale="none", try_gaussian=True):
    along_sigma = {
        sigma: curve_point(source, replace(settings, kernel="gaussian", sigma=sigma), ROUNDS, scale)
        for sigma in SIGMAS
    }
    along_C = dict(zip(CS, curve_along_C(source, settings, CS, ROUNDS, scale), strict=True))
    current = curve_point(source, settings, ROUNDS, scale)
    if settings.kernel == "gaussian":
        return diagnose(settings, current, {"C": along_C, "sigma": along_sigma})
    return diagnose(settings, current, {"C": along_C}, along_sigma if try_gaussian else None)


def advice(diagnosis):
    return diagnosis.verdict, diagnosis.slider, diagnosis.direction, diagnosis.kernel


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("moons", LINEAR, (BIAS, None, None, "gaussian")),
        ("moons", Settings(sigma=0.03), (VARIANCE, "sigma", "up", None)),
        ("moons", Settings(sigma=0.5), (ABOUT_RIGHT, None, None, None)),
        ("moons", Settings(sigma=10), (BIAS, "sigma", "down", None)),
        ("overlap", LINEAR, (ABOUT_RIGHT, None, None, None)),  # many errors, but all noise
        ("blobs", Settings(C=0.01), (ABOUT_RIGHT, None, None, None)),  # a small C costs nothing
        ("xor", replace(LINEAR, C=0.01), (BIAS, None, None, "gaussian")),
    ],
)
def test_generated_sets(name, settings, expected):
    assert advice(diagnosis_of(Draws(GENERATORS[name], (50, 50), 0.3), settings)) == expected


def test_either_slider_can_cure_a_huge_C():
    source = Draws(GENERATORS["moons"], (50, 50), 0.3)
    verdict, *move, _ = advice(diagnosis_of(source, Settings(sigma=0.3, C=10_000)))
    assert verdict == VARIANCE
    assert move in (["C", "down"], ["sigma", "up"])


def test_known_noise_exposes_a_stiff_kernel_without_trying_another():
    source = Draws(GENERATORS["moons"], (50, 50), 0.3)
    diagnosis = diagnosis_of(source, LINEAR, try_gaussian=False)
    assert advice(diagnosis) == (BIAS, None, None, "gaussian")
    assert f"{curve_point(source, LINEAR, ROUNDS).terms.noise:.1%}" in diagnosis.sentence


@pytest.mark.parametrize(
    ("settings", "expected", "words"),
    [
        (Settings(sigma=0.5), (VARIANCE, "sigma", "up", None), "memorises"),
        (Settings(sigma=3), (ABOUT_RIGHT, None, None, None), "no move of σ or C"),
        (Settings(sigma=3, C=0.01), (BIAS, "C", "up", None), "Raising C"),
        (Settings(sigma=0.03, C=0.01), (BIAS, None, None, None), "map"),
    ],
)
def test_fixed_data_with_unequal_classes(load, settings, expected, words):
    X, y = load("cancer")
    diagnosis = diagnosis_of(Bootstrap(X[::5], y[::5]), settings, "standard")
    assert advice(diagnosis) == expected
    assert words in diagnosis.sentence
