"""The C × σ map and the resampled bundle, against the same work in scikit-learn, on one core."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.report import Row, fastest
from svmviz.analysis.resampling import Bootstrap, round_surface
from svmviz.analysis.surface import Grid
from svmviz.analysis.tuning import GRIDS, tune
from svmviz.data.builtin import BUILT_IN
from svmviz.data.dataset import Dataset
from svmviz.model.settings import Settings

ROUNDS = 100
MESH = 200


def measure() -> Iterator[Row]:
    with threadpool_limits(1):
        for rows in (300, 2000):
            data = BUILT_IN["moons"].load(rows, 0.2, 0)
            yield tuning_map(data)
            yield bundle(data)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The time and the answer, so that slow work is not run again to be compared."""
    answers = []
    return fastest(lambda: answers.append(work()), budget=3), answers[0]


def tuning_map(data: Dataset) -> Row:
    _, Cs, sigmas = GRIDS["wide"]
    grid = {"C": Cs, "gamma": [Settings(sigma=sigma).gamma for sigma in sigmas]}
    ours, tuning = timed(lambda: tune(data.X, data.y, Cs, sigmas))
    theirs, search = timed(lambda: GridSearchCV(SVC(), grid, refit=False).fit(data.X, data.y))
    gaps = np.abs(tuning.scores.T.ravel() - search.cv_results_["mean_test_score"])
    note = f"{np.sum(gaps < 1e-9)} of {gaps.size} cells equal; largest gap {gaps.max():.2%}"
    return Row(f"12 × 12 map, 5 folds, {len(data.y):,} rows", "GridSearchCV", ours, theirs, 2, note)


def bundle(data: Dataset) -> Row:
    source, settings = Bootstrap(data.X, data.y), Settings()
    xs, ys = np.linspace(data.X.min(axis=0), data.X.max(axis=0), MESH).T
    mesh = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)

    def loop() -> list[np.ndarray]:
        samples = map(source.sample, range(ROUNDS))
        return [SVC(gamma=settings.gamma).fit(X, y).decision_function(mesh) for X, y, _ in samples]

    def bundled() -> list[np.ndarray]:
        samples = map(source.sample, range(ROUNDS))
        return [round_surface(sample, settings, "none", Grid(xs, ys)) for sample in samples]

    ours, drawn = timed(bundled)
    theirs, surfaces = timed(loop)
    gap = np.abs(np.reshape(drawn, (ROUNDS, -1)) - surfaces).max()
    task = f"{ROUNDS} resampled models with {MESH} × {MESH} surfaces, {len(data.y):,} rows"
    return Row(task, "SVC loop", ours, theirs, 10, f"f differs by at most {gap:.2g}")
