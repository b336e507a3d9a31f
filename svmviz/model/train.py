"""From rows, labels and settings to a `Model`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from svmviz.model.fitted import Model, Run, scores_of
from svmviz.model.inputs import check_domain, checked_rows, choose_landmarks, encode
from svmviz.model.kernels import gram
from svmviz.model.objective import LOSSES, best_intercept, loss_sum, objective
from svmviz.model.settings import Settings

__all__ = ["scores_of", "train", "train_along"]

TIME_LIMIT = 60.0


def train(
    X: ArrayLike,
    y: ArrayLike,
    settings: Settings,
    *,
    warm: Model | None = None,
    time_limit: float = TIME_LIMIT,
) -> Model:
    X = checked_rows(X, settings)
    classes, Y = encode(y, len(X))
    check_domain(X, settings)
    m, s = len(X), settings
    rows = (
        None
        if s.kernel == "linear"
        else choose_landmarks(m, s)
        if s.kernel == "landmarks"
        else np.arange(m)
    )
    centres = None if rows is None else X[rows]
    P = X if centres is None else gram(X, centres, s)
    explicit = s.kernel in ("linear", "landmarks")
    K = P @ P.T if explicit else P
    exact = s.trainer == "exact"
    if exact and s.loss == "hinge":
        from sklearn.svm import SVC

        A = np.zeros((1, *Y.shape))
        for a, t in zip(A[0], Y, strict=True):
            svc = SVC(kernel="precomputed", C=s.equivalent_C(m), max_iter=200_000).fit(K, t)
            a[svc.support_] = svc.dual_coef_[0] * s.delta
    else:
        a, path, c = np.zeros(Y.shape), [], s.loss_weight(m) / s.lam
        for step in range(s.steps + 1):
            if step % 10 == 0 or step == s.steps:
                path.append(a)
            rate = min(1, s.learning_rate * (1 - step / s.steps) / (1 + c * K.trace() / 10))
            a = a + rate * (c * Y * LOSSES[s.loss].pull(Y * (a @ K), s.delta) - a)
        A = np.array(path)
    F = A @ K
    b = np.stack([best_intercept(F[:, j], Y[j], s.delta) for j in range(len(Y))], axis=1)
    norms = np.sqrt(np.abs((A * F).sum(axis=-1)))
    F = F + b[..., None]
    losses = loss_sum(F * Y, s)
    steps = np.minimum(10 * np.arange(len(A)), s.steps)
    run = Run(
        steps,
        objective(losses, norms, m, s),
        losses,
        norms,
        A @ P if explicit else A,
        b,
        F.swapaxes(1, 2),
        None,
    )
    alpha = np.abs(A[0]) * s.lam if exact and s.loss == "hinge" else None
    return Model(
        s,
        classes,
        centres=centres,
        centre_rows=rows,
        converged=True,
        timed_out=False,
        alpha=alpha,
        gap=np.nan if exact else None,
        run=None if exact else run,
        **run.state(-1),
    )


def train_along(X: ArrayLike, y: ArrayLike, settings: Settings, Cs: Sequence[float]) -> list[Model]:
    return [train(X, y, replace(settings, C=C, trainer="exact")) for C in Cs]
