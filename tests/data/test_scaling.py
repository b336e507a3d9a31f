import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from svmviz.data.scaling import Scaler, resolve

X = np.random.default_rng(0).normal([40, 70_000], [10, 30_000], (50, 2))


@pytest.mark.parametrize(
    ("method", "peer"),
    [("standard", StandardScaler()), ("minmax", MinMaxScaler((-1, 1))), ("unit", MinMaxScaler())],
)
def test_scaling_matches_scikit_learn_and_inverts(method, peer):
    scaler = Scaler.fit(X, method)
    assert scaler.apply(X) == pytest.approx(peer.fit_transform(X))
    assert scaler.apply(X[:, 1], 1) == pytest.approx(scaler.apply(X)[:, 1])
    assert scaler.invert(scaler.apply(X)) == pytest.approx(X)


@pytest.mark.parametrize("method", ["standard", "minmax", "unit"])
def test_a_constant_feature_is_not_blown_up(method):
    scaler = Scaler.fit(np.full((30, 1), 0.1), method)
    assert scaler.apply(np.array([[0.1], [1.1]])).ravel() == pytest.approx([0, 1])


def test_unit_scaling_never_goes_negative():
    assert Scaler.fit(X, "unit").apply(np.array([[-1e9, -1e9]])).tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("top", "expected"),
    [([0.3, 20.2], "none"), ([0.2, 5], "none"), ([0.25, 5], "standard"), ([5, 21], "standard")],
)
def test_auto_leaves_textbook_ranges_alone(top, expected):
    assert resolve("auto", np.array([[0.2, 0.2], top])) == expected


def test_the_kernel_and_text_overrule_the_choice():
    text = np.array(["ACG", "TTA"])
    assert resolve("standard", X, non_negative=True) == "unit"
    assert resolve("standard", text) == "none"
    assert Scaler.fit(text, "none").apply(text) is text


def test_an_unknown_method_is_named():
    with pytest.raises(ValueError, match="'zscore'"):
        resolve("zscore", X)
