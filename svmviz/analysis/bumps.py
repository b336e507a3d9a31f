"""A Gaussian SVM taken apart: f(x) = b + one bump for each support vector."""

from dataclasses import replace

import numpy as np

from svmviz.model.fitted import Model


def first_bumps(model: Model, count: int) -> Model:
    """A two-class model with only `count` bumps: the tallest, hills and hollows in turn."""
    assert model.alpha is not None
    assert model.centre_rows is not None
    heights = model.parameters[0]
    turn = np.full(len(heights), np.inf)
    for sign in (1, -1):
        members = np.flatnonzero(sign * heights > 0)
        tallest_first = members[np.argsort(-sign * heights[members], kind="stable")]
        turn[tallest_first] = np.arange(len(members)) + (sign < 0) / 2
    left_out = np.argsort(turn)[count:]
    parameters, alpha = model.parameters.copy(), model.alpha.copy()
    parameters[:, left_out] = alpha[:, model.centre_rows[left_out]] = 0
    return replace(model, parameters=parameters, alpha=alpha)
