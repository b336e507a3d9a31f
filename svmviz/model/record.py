"""Run descent and keep its path, so that it can be replayed."""

import math
from time import perf_counter

import numpy as np

from svmviz.model.basis import Basis
from svmviz.model.descent import descend
from svmviz.model.fitted import Model, Run
from svmviz.model.objective import best_intercept, loss_sum, objective
from svmviz.model.spaces import Computed

BLOWN_UP = 1_000  # times the J of the start
HUGE = 1e100  # a weight beyond which J could overflow
USUAL_SCORES = 5_000_000  # recorded in a run: beyond it, only every 100th step is kept
MOST_SCORES = 12_000_000  # and beyond this, only every 200th, 300th…


def train_by_descent(basis: Basis, deadline: float) -> Model:
    settings = basis.settings
    if isinstance(basis.space, Computed):  # scoring the records takes as long as the steps did
        deadline = (perf_counter() + deadline) / 2
    with np.errstate(over="ignore", invalid="ignore"):
        steps, w, b = _path(basis, deadline)
        scores, b, norms = _measure(basis, w, b)
        parts = np.array_split(scores, 1 + scores.size // USUAL_SCORES * 4)
        losses = np.concatenate([loss_sum(basis.Y * part, settings) for part in parts])
        objectives = objective(losses, norms, basis.rows, settings)
        blown = np.flatnonzero(~(objectives <= BLOWN_UP * max(objectives[0], _untrained(basis))))
    diverged_at = int(steps[blown[0]]) if len(blown) else None
    timed_out = bool(diverged_at is None and steps[-1] < settings.steps)
    last = len(steps) - 1
    if len(blown):
        last = blown[0] if objectives[blown[0]] < HUGE**2 else max(blown[0] - 1, 0)
    elif timed_out:
        last = int(objectives.argmin())
    kept = slice(last + 1)
    parameters, intercepts, centre_rows = basis.export(w[kept], b[kept])
    run = Run(
        steps=steps[kept],
        objectives=objectives[kept],
        loss_sums=losses[kept],
        norms=norms[kept],
        parameters=parameters,
        intercepts=intercepts,
        train_scores=scores[kept].swapaxes(1, 2),
        diverged_at=diverged_at,
    )
    finished = diverged_at is None and not timed_out
    return basis.model(
        settings, centre_rows, converged=finished, timed_out=timed_out, run=run, **run.state(-1)
    )


def _path(basis: Basis, deadline: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The recorded steps (r,), with w (r, k, size) and b (r, k) at each."""
    k, total = len(basis.Y), basis.settings.steps
    most = min(100, USUAL_SCORES // basis.Y.size)
    widest = 100 * math.ceil(total / 100 * k * max(basis.rows, basis.space.size) / MOST_SCORES)
    stride = next((gap for gap in (1, 2, 5, 10, 20, 50) if total <= gap * most), widest)
    wanted = {1, 2, 5, 10, total}  # a blow-up is over within a few steps
    labels = basis.Y[0] if k == 1 else basis.Y.T
    records = []
    for step, (w, b) in enumerate(descend(basis.space, labels, basis.settings)):
        late = step > 0 and perf_counter() > deadline
        if late or step % stride == 0 or step in wanted:
            records.append((step, w.T, b))
            if late or not np.vdot(w, w) < HUGE**2:
                break
    steps, ws, bs = map(np.array, zip(*records, strict=True))
    return steps, ws.reshape(len(steps), k, -1), bs.reshape(len(steps), k)


def _measure(
    basis: Basis, w: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scores (r, k, rows), intercepts and ‖w‖ (r, k)."""
    settings = basis.settings
    columns = basis.space.scores(w.reshape(b.size, -1).T)
    scores = np.ascontiguousarray(columns.T).reshape(*b.shape, -1)
    squares = np.einsum("rkp,rkp->rk", w, basis.space.dual(w, scores))
    if settings.schedule == "decay" and settings.loss == "hinge":
        # At small C, J is flat in b over an interval whose ends predict opposite classes.
        best = [best_intercept(scores[1:, j], y, settings.delta) for j, y in enumerate(basis.Y)]
        b = np.vstack([b[0], np.transpose(best)])
    scores += b[..., None]
    return scores, b, np.sqrt(np.maximum(squares, 0))


def _untrained(basis: Basis) -> float:
    """About J at w = 0. A lucky random start can lie far below it."""
    return basis.settings.loss_weight(basis.rows) * basis.Y.size * basis.settings.delta
