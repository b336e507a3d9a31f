"""`SVR` and `OneClassSVM` against scikit-learn's, on the shapes that `SVM` is timed on."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from sklearn import svm

from benchmarks.peers import BUDGET, LINEAR_SVC_PASSES, time_fit
from benchmarks.report import Row, fastest
from benchmarks.shapes import SHAPES, standardised
from benchmarks.training import FEATURES, KERNELS, mean_of
from svmviz import SVR, OneClassSVM

SIZES = (300, 2_000, 10_000)
PATIENCE = 4  # times our own time, and within these seconds, a peer is waited for
LEAST_WAIT, LONGEST_WAIT = 1.0, 5.0


def measure() -> Iterator[Row]:
    for name in ("SVR", "OneClassSVM"):
        means = []
        for size in SIZES:
            rows = list(cold_rows(name, size))
            yield from rows
            means.append(mean_of(f"{name}, {size:,} rows: geometric mean", rows))
        yield from means
        yield replace(mean_of(f"{name}: geometric mean of the three sizes", means), target=2)


def cold_rows(name: str, size: int) -> Iterator[Row]:
    """Each width and kernel, with the shapes and two prices in turn. The largest size has two."""
    kernels = (
        KERNELS if name == "SVR" else KERNELS[1:]
    )  # a plane through the origin holds no region
    for case, (features, kernel) in enumerate(product(FEATURES, kernels)):
        if size == SIZES[-1] and (features, kernel) not in ((2, "σ / 3"), (20, "usual σ")):
            continue
        shape = list(SHAPES)[(case + SIZES.index(size)) % len(SHAPES)]
        X = standardised(shape, size, features)[0]
        sigma = (features / 2) ** 0.5 / (3 if kernel == "σ / 3" else 1)
        gamma, is_odd = 1 / (2 * sigma**2), (case + SIZES.index(size)) % 2
        if name == "OneClassSVM":
            nu = 0.5 if is_odd else 0.1
            ours, price = OneClassSVM(nu=nu, sigma=sigma), f"ν = {nu}"
            peers = [svm.OneClassSVM(nu=nu, gamma=gamma)]
        else:
            C = 100 if is_odd else 1
            ours, price = SVR(C=C, sigma=sigma), f"C = {C}"
            peers = [svm.SVR(C=C, gamma=gamma)]
            if kernel == "linear":
                ours.set_params(kernel="linear")
                linear = svm.LinearSVR(C=C, epsilon=0.1, max_iter=LINEAR_SVC_PASSES, random_state=0)
                peers = [linear, svm.SVR(kernel="linear", C=C)]
        yield race(f"{name}: {shape}, {size:,} × {features}, {kernel}, {price}", X, ours, peers)


def labels(X: np.ndarray) -> np.ndarray:
    y = np.sin(2 * X[:, 0]) + X[:, 1] / 2 + 0.2 * np.random.default_rng(0).standard_normal(len(X))
    return (y - y.mean()) / y.std()


def race(task: str, X: np.ndarray, model: Any, peers: list[Any]) -> Row:
    """Against the fastest peer, whether or not that comes as near to the optimum."""
    y = labels(X)
    ours = fastest(partial(model.fit, X, y), 2 * BUDGET)
    theirs = max(min(PATIENCE * ours, LONGEST_WAIT), 1.5 * ours, LEAST_WAIT)
    name, notes = "every peer", ["peers were stopped, so the ratio is a lower bound"]
    for peer in peers:
        if (seconds := time_fit(peer, X, y, theirs)) < theirs:
            theirs, name, notes = seconds, type(peer).__name__, []
    if not model.model_.converged:
        notes.append("svmviz did not converge")
    return Row(task, name, ours, theirs, note="; ".join(notes))
