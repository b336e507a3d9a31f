"""Mini-batch subgradient descent on J/m, or on J itself when the loss is a mean."""

from collections.abc import Iterator

import numpy as np

from svmviz.model.objective import LOSSES
from svmviz.model.settings import Settings
from svmviz.model.spaces import Space

MOMENTUM = 0.9


def descend(
    space: Space, labels: np.ndarray, settings: Settings
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield (w, b) at the start and after each step. `labels` is ±1, (rows,) or (rows, k)."""
    rng = np.random.default_rng(settings.random_state)
    rows, size = len(labels), min(settings.batch_size, len(labels))
    C, delta, pull = settings.C, settings.delta, LOSSES[settings.loss].pull
    lam = settings.lam / rows if settings.reduction == "sum" else settings.lam
    order = np.tile(rng.permutation(rows), 2)  # batches go round and round one shuffle
    draw = rng.standard_normal if settings.start == "normal" else np.zeros
    w, b = draw((space.size, *labels.shape[1:])), draw(labels.shape[1:])[()]
    yield w, b
    rates = _rates(space, order[: min(rows, 64)], lam, settings)
    last_w, last_b = w, b
    for step, (rate, b_rate) in enumerate(rates):
        if settings.schedule == "decay":  # coast on a little before looking downhill
            w, last_w = w + MOMENTUM * (w - last_w), w
            b, last_b = b + MOMENTUM * (b - last_b), b
        first = step * size % rows
        batch = order[first : first + size]
        y = labels[batch]
        f = space.scores_at(batch, w) + b
        pulls = y * pull(y * f, delta)  # for the hinge: y where y f < δ, else 0

        # w ← w − η (λ w − C · mean(pull · φ(x)))
        w = w * (1 - rate * lam)
        space.add(w, batch, rate * C / size * pulls)
        # b ← b + η C · mean(pull)
        b = b + b_rate * C / size * np.add.reduce(pulls)
        yield w, b


def _rates(
    space: Space, sample: np.ndarray, lam: float, settings: Settings
) -> Iterator[tuple[float, float]]:
    """η for w and for b at each step."""
    rates = np.full(settings.steps, float(settings.learning_rate))
    if settings.schedule == "constant":
        return zip(rates.tolist(), rates.tolist(), strict=True)
    rates *= np.linspace(1, 0, settings.steps, endpoint=False) ** 2
    # The score over which a row's pull fades; the logistic pull has slope 1/4 at most.
    reach = settings.delta if settings.loss == "hinge" else 4.0
    # A step at η = 1 shrinks w by the share `lam`, and moves f by about `push` reaches. The rate
    # must be small against both. The constants were fitted on the built-in sets.
    push = settings.C * np.sqrt(np.mean(space.block(sample, sample) ** 2)) / reach
    w_rates = rates / (2 * lam + 0.3 * push**0.75 * lam**0.25 + 0.0008 * push)
    w_rates /= 1 + w_rates * lam  # so that shrinking never overshoots zero
    b_rates = 2 * rates * reach / settings.C
    return zip(w_rates.tolist(), b_rates.tolist(), strict=True)
