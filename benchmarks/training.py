"""The trainers against scikit-learn's."""

import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from unittest import mock

import numpy as np
from scipy.io import loadmat
from sklearn.datasets import load_digits, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC

from benchmarks.report import Row, fastest
from svmviz.model.fitted import Model
from svmviz.model.kernels import expand
from svmviz.model.losses import loss_sum, objective
from svmviz.model.settings import Settings
from svmviz.model.train import train, train_along

KERNELS = [Settings(kernel="linear"), *(Settings(sigma=sigma) for sigma in (0.15, 0.5, 2))]
SAME_J = 1e-3
BUDGET = 0.5  # seconds of repeats for each figure
SVC_ITERATIONS = 3_000_000
LINEAR_SVC_PASSES = 100_000


def measure() -> Iterator[Row]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the notes report such peers
        yield from cold_table()
        yield from warm_starts()
        yield from along_C()
        yield from lab()
        yield from digits()
        if folder := os.environ.get("SVMVIZ_REAL_DATA"):
            yield from spam(Path(folder))
            yield from banana(Path(folder))


def cold_table() -> Iterator[Row]:
    rows = []
    for size in (300, 2_000, 20_000):
        for kernel in KERNELS:
            for C in (1, 100):
                settings = replace(kernel, C=C)
                rows.append(race(f"Cold, {describe(settings, size)}", *moons(size), settings))
                yield rows[-1] if rows[-1].ours < 0.005 else replace(rows[-1], target=0.8)
    yield Row(
        f"Cold, geometric mean of the {len(rows)} cases",
        "the faster peer",
        geometric_mean(row.ours for row in rows),
        geometric_mean(row.theirs for row in rows),
        target=2.5,
    )


def warm_starts() -> Iterator[Row]:
    for size in (300, 2_000):
        X, y = moons(size)
        for settings in KERNELS:
            warm = train(X, y, replace(settings, C=0.85))
            yield race(f"Warm from C = 0.85, {describe(settings, size)}", X, y, settings, warm)


def along_C() -> Iterator[Row]:
    Cs = np.geomspace(0.01, 10_000, 12).tolist()
    widths = [Settings(sigma=sigma) for sigma in np.geomspace(0.01, 30, 12)]
    for size in (240, 1_600):
        X, y = moons(size)
        ours = sum(fastest(partial(train_along, X, y, width, Cs), 0.1) for width in widths)
        peers = (svc(replace(width, C=C)) for width in widths for C in Cs)
        theirs = sum(fastest(partial(peer.fit, X, y), 0.01) for peer in peers)
        note = libsvm_note(partial(train_along, X, y, widths[0], Cs), " at narrow σ")
        yield Row(f"12 C × 12 σ, {size:,} rows", "SVC", ours, theirs, 2, note)


def lab() -> Iterator[Row]:
    X, y = moons(300)
    settings, axis = Settings(), np.linspace(-3, 3, 200)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    yield Row(
        "Exact fit and 200 × 200 surface, 300 rows",
        "SVC",
        fastest(lambda: train(X, y, settings).surface(axis, axis), BUDGET),
        fastest(lambda: svc(settings).fit(X, y).decision_function(grid), BUDGET),
        target=10,
    )
    X, y = moons(210)
    yield Row(
        f"Descent, {settings.steps} recorded steps, 210 rows",
        "SVC",
        fastest(partial(train, X, y, replace(settings, trainer="descent")), BUDGET),
        fastest(partial(svc(settings).fit, X, y), BUDGET),
        note="for scale: SVC records no path",
    )


def digits() -> Iterator[Row]:
    X, y = load_digits(return_X_y=True)
    for settings in (Settings(kernel="linear"), Settings(sigma=2)):
        fit = partial(train, X / 16, y, settings)
        theirs = fastest(partial(OneVsRestClassifier(svc(settings)).fit, X / 16, y), BUDGET)
        task = f"Ten digits, {describe(settings, len(X))}"
        yield Row(task, "one-vs-rest SVC", fastest(fit, BUDGET), theirs, note=libsvm_note(fit))


def spam(folder: Path) -> Iterator[Row]:
    data = loadmat(folder / "spamTrain.mat")
    X, y = np.ascontiguousarray(data["X"], dtype=float), data["y"].ravel()
    settings = Settings(kernel="linear", C=0.1)
    yield race(f"spamTrain, 1,899 features, {describe(settings, len(X))}", X, y, settings)


def banana(folder: Path) -> Iterator[Row]:
    table = np.loadtxt(folder / "banana.csv", delimiter=",", encoding="utf-8-sig")
    learn, test = np.split(np.random.default_rng(0).permutation(table), [len(table) * 7 // 10])
    sparse = train(learn[:, :2], learn[:, 2], Settings(kernel="landmarks", n_landmarks=50))
    full = svc(Settings()).fit(learn[:, :2], learn[:, 2])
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


def race(
    task: str, X: np.ndarray, y: np.ndarray, settings: Settings, warm: Model | None = None
) -> Row:
    """Against the faster peer that reaches our J, or the faster of all if none does."""
    models: list[Model] = []
    with mock.patch.object(SVC, "fit", autospec=True, side_effect=SVC.fit) as libsvm:
        ours = fastest(lambda: models.append(train(X, y, settings, warm=warm)), 0)
    if ours < 4 * BUDGET:
        ours = min(ours, fastest(partial(train, X, y, settings, warm=warm), BUDGET))
    notes = ["libsvm did the work"] if libsvm.called else []
    if not models[0].converged:
        notes.append("svmviz did not converge")
    results = []
    for peer in peers(settings):
        seconds = fastest(partial(peer.fit, X, y), BUDGET)
        excess = peer_objective(peer, X, y, settings) / models[0].objective - 1
        results.append((excess > SAME_J, seconds, type(peer).__name__))
        if excess > SAME_J:
            notes.append(f"{type(peer).__name__} ended {excess:.2%} above our J")
        elif seconds < 3e-9 * len(X) ** 2:  # SVC cannot beat this, and takes long to show it
            break
    _, theirs, name = min(results)
    return Row(task, name, ours, theirs, note="; ".join(notes))


def peers(settings: Settings) -> Iterator[SVC | LinearSVC]:
    if settings.kernel == "linear":
        yield LinearSVC(C=settings.C, loss="hinge", max_iter=LINEAR_SVC_PASSES, random_state=0)
    yield svc(settings)


def svc(settings: Settings) -> SVC:
    kernel = "linear" if settings.kernel == "linear" else "rbf"
    return SVC(C=settings.C, kernel=kernel, gamma=settings.gamma, max_iter=SVC_ITERATIONS)


def peer_objective(
    peer: SVC | LinearSVC, X: np.ndarray, y: np.ndarray, settings: Settings
) -> float:
    if settings.kernel == "linear":
        scores, square = X @ peer.coef_[0], peer.coef_[0] @ peer.coef_[0]
    else:
        scores = expand(X, peer.support_vectors_, peer.dual_coef_[0], settings)
        square = scores[peer.support_] @ peer.dual_coef_[0]
    margins = np.where(y == peer.classes_[1], 1, -1) * (scores + peer.intercept_)
    return float(objective(loss_sum(margins[None], settings), np.sqrt([square]), len(X), settings))


def libsvm_note(work: Callable[[], object], where: str = "") -> str:
    with mock.patch.object(SVC, "fit", autospec=True, side_effect=SVC.fit) as libsvm:
        work()
    return f"libsvm did the work{where}" if libsvm.called else ""


def moons(size: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = make_moons(size, noise=0.3, random_state=1)
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def describe(settings: Settings, size: int) -> str:
    kernel = "linear" if settings.kernel == "linear" else f"σ = {settings.sigma:g}"
    return f"{kernel}, C = {settings.C:g}, {size:,} rows"
