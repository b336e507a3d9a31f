"""The trainers against scikit-learn's and scikit-learn-intelex's, with default threads."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from scipy.io import loadmat
from scipy.sparse import csr_array
from sklearn.datasets import load_digits
from sklearn.multiclass import OneVsRestClassifier

from benchmarks.peers import BUDGET, fastest_peer, svc
from benchmarks.report import Row, fastest
from benchmarks.shapes import SHAPES, standardised
from svmviz import SVM
from svmviz.model.settings import Settings
from svmviz.model.train import train, train_along

SIZES = (300, 2_000, 20_000)
FEATURES = (2, 20, 300)
KERNELS = ("linear", "usual σ", "σ / 3")
PATIENCE = 10  # times our own time, and within these seconds, a peer is waited for
LEAST_WAIT, LONGEST_WAIT = 1.0, 12.0


def measure() -> Iterator[Row]:
    yield from cold_table()
    yield from past_256_features()
    yield from repeated_rows()
    yield from warm_starts()
    yield from along_C()
    yield from lab()
    yield from digits()
    if folder := os.environ.get("SVMVIZ_REAL_DATA"):
        yield from spam(Path(folder))
        yield from banana(Path(folder))


def cold_table() -> Iterator[Row]:
    means = []
    for size in SIZES:
        rows = []
        for row in cold_rows(size):
            rows.append(row)
            yield row if row.ours < 0.005 else replace(row, target=0.8)
        means.append(mean_of(f"Cold, {size:,} rows: geometric mean of {len(rows)} cases", rows))
    yield from means
    yield replace(mean_of("Cold: geometric mean of the three sizes", means), target=2.5)


def cold_rows(size: int) -> Iterator[Row]:
    """Each shape, width and kernel, with C = 1 and 100 in turn. The largest size has a third."""
    for (i, shape), (j, features) in product(enumerate(SHAPES), enumerate(FEATURES)):
        X, y = standardised(shape, size, features)
        for k, kernel in enumerate(KERNELS):
            if size == SIZES[-1] and k != (i + j) % 3:
                continue
            C = 100 if (i + j + k + (size == SIZES[1]) + (size == SIZES[2]) * i) % 2 else 1
            usual = (features / 2) ** 0.5  # what gamma="scale" gives on standardised rows
            settings = Settings(C=C, sigma=usual / 3 if kernel == "σ / 3" else usual)
            if kernel == "linear":
                settings = replace(settings, kernel="linear")
            yield race(f"{shape}, {size:,} × {features}, {kernel}, C = {C}", X, y, settings)


def mean_of(task: str, rows: list[Row]) -> Row:
    ours = geometric_mean(row.ours for row in rows)
    return Row(task, "the fastest peer", ours, geometric_mean(row.theirs for row in rows))


def past_256_features() -> Iterator[Row]:
    for features in (250, 300):
        X, y = standardised("clusters", 5_000, features)
        yield race(f"clusters, 5,000 × {features}, linear, C = 1", X, y, Settings("linear"))


def repeated_rows() -> Iterator[Row]:
    X, y = standardised("moons", 3_000, 6)
    yield race(
        "moons rounded to whole numbers, 3,000 × 6, C = 100", X.round(), y, Settings(C=100, sigma=1)
    )


def warm_starts() -> Iterator[Row]:
    for size, kernel in product((300, 2_000), ("linear", "gaussian")):
        X, y = standardised("moons", size, 2)
        settings = Settings(kernel, sigma=1)
        warm = train(X, y, replace(settings, C=0.85))
        ours = fastest(partial(train, X, y, settings, warm=warm), BUDGET)
        peer = fastest_peer(X, y, settings, LEAST_WAIT)
        yield Row(
            f"Warm from C = 0.85 to 1: moons, {size:,} × 2, {kernel}", peer.name, ours, peer.seconds
        )


def along_C() -> Iterator[Row]:
    Cs = np.geomspace(0.01, 10_000, 12).tolist()
    widths = [Settings(sigma=sigma) for sigma in np.geomspace(0.01, 30, 12)]
    for size in (240, 1_000):
        X, y = standardised("moons", size, 2)
        ours = sum(fastest(partial(train_along, X, y, width, Cs), BUDGET) for width in widths)
        peers = (svc(replace(width, C=C)) for width in widths for C in Cs)
        theirs = sum(fastest(partial(peer.fit, X, y), 0.01) for peer in peers)
        yield Row(f"12 C × 12 σ, {size:,} rows", "SVC", ours, theirs, target=2)


def lab() -> Iterator[Row]:
    X, y = standardised("moons", 300, 2)
    settings, axis = Settings(sigma=1), np.linspace(-3, 3, 200)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    yield Row(
        "Exact fit and 200 × 200 surface, 300 rows",
        "SVC",
        fastest(lambda: train(X, y, settings).surface(axis, axis), BUDGET),
        fastest(lambda: svc(settings).fit(X, y).decision_function(grid), BUDGET),
        target=10,
    )
    X, y = standardised("moons", 210, 2)
    yield Row(
        f"Descent, {settings.steps} recorded steps, 210 rows",
        "SVC",
        fastest(partial(train, X, y, replace(settings, trainer="descent")), BUDGET),
        fastest(partial(svc(settings).fit, X, y), BUDGET),
        note="for scale: SVC records no path",
    )


def digits() -> Iterator[Row]:
    X, y = load_digits(return_X_y=True)
    for kernel in ("linear", "gaussian"):
        settings = Settings(kernel, sigma=2)
        ours = fastest(partial(train, X / 16, y, settings), 5 * BUDGET)
        theirs = fastest(partial(OneVsRestClassifier(svc(settings)).fit, X / 16, y), 5 * BUDGET)
        yield Row(f"Ten digits, 1,797 × 64, {kernel}", "one-vs-rest SVC", ours, theirs)


def spam(folder: Path) -> Iterator[Row]:
    data = loadmat(folder / "spamTrain.mat")
    X, y = csr_array(data["X"], dtype=float), data["y"].ravel()
    row = race("spamTrain, 4,000 × 1,899, sparse, linear, C = 0.1", X, y, Settings("linear", C=0.1))
    yield replace(row, target=0.5)


def banana(folder: Path) -> Iterator[Row]:
    table = np.loadtxt(folder / "banana.csv", delimiter=",", encoding="utf-8-sig")
    learn, test = np.split(np.random.default_rng(0).permutation(table), [len(table) * 7 // 10])
    sparse = train(
        learn[:, :2], learn[:, 2], Settings(kernel="landmarks", n_landmarks=50, sigma=0.5)
    )
    full = svc(Settings(sigma=0.5)).fit(learn[:, :2], learn[:, 2])
    ours, theirs = (partial(model.predict, test[:, :2]) for model in (sparse, full))
    accuracies = (f"{np.mean(predict() == test[:, 2]):.1%}" for predict in (ours, theirs))
    yield Row(
        f"Predict {len(test):,} banana rows with 50 landmarks",
        "SVC",
        fastest(ours, BUDGET),
        fastest(theirs, BUDGET),
        target=10,
        note="test accuracy " + " against ".join(accuracies),
    )


def race(task: str, X: Any, y: np.ndarray, settings: Settings) -> Row:
    """`SVM.fit` against the fastest peer, whether or not that comes as near to the optimum."""
    svm = SVM(settings.kernel, C=settings.C, sigma=settings.sigma)
    ours = fastest(partial(svm.fit, X, y), 2 * BUDGET)
    wait = max(min(PATIENCE * ours, LONGEST_WAIT), 1.5 * ours, LEAST_WAIT)
    peer = fastest_peer(X, y, settings, wait)
    notes = [] if peer.finished else ["peers were stopped, so the ratio is a lower bound"]
    if not svm.model_.converged:
        notes.append("svmviz did not converge")
    return Row(task, peer.name, ours, peer.seconds, note="; ".join(notes))
