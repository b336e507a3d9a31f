"""One gradient step within the box: the best move if K were a simpler matrix.

`Diagonal` takes K for a multiple of its diagonal. But a few directions of K are usually far
steeper than the rest, and keep every step short. `Deflated` treats those exactly.
"""

from weakref import WeakKeyDictionary

import numpy as np

from svmviz.model.spaces import ALL, Coefficients, RunningGram

MAX_RANK = 64


class Box:
    """The changes that β allows: from `low` to `high`, and summing to 0."""

    def __init__(self, low: np.ndarray, high: np.ndarray, dtype: np.dtype) -> None:
        self.low, self.high = low.astype(dtype), high.astype(dtype)
        self.ones = np.ones_like(self.low)  # a product with them is the quickest sum

    def nearest(self, wanted: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(wanted, self.low), self.high)

    def violation(self, change: np.ndarray, gradient: np.ndarray) -> float:
        rising, falling = gradient[change < self.high], gradient[change > self.low]
        return float(rising.max(initial=-np.inf) - falling.min(initial=np.inf))

    def most_gain(self, change: np.ndarray, gradient: np.ndarray) -> float:
        """If the objective were linear."""
        return float(gradient.dot(np.where(gradient > 0, self.high, self.low) - change))


class Diagonal:
    """K ≈ diagonal / length."""

    COST = 1  # of a step

    def __init__(self, diagonal: np.ndarray) -> None:
        self.diagonal = np.maximum(diagonal, 1e-3 * diagonal.mean() or 1)
        self.scale = 1 / self.diagonal

    def step(self, box: Box, change: np.ndarray, gradient: np.ndarray, length: float) -> np.ndarray:
        """Along the gradient, which is shifted in place, as by b, until the sum is kept."""
        lengths = length * self.scale
        below, shift, above, slope = -np.inf, 0.0, np.inf, 0.0
        for attempt in range(60):
            wanted = change + lengths * gradient
            moved = box.nearest(wanted)
            excess = float(moved.dot(box.ones))
            if not attempt:
                direction = moved - change
                negligible = 0.02 * float(direction.dot(direction)) ** 0.5
            if abs(excess) <= negligible:
                break
            last_slope, slope = slope, float(lengths.dot(moved == wanted))
            if slope and slope == last_slope:  # the same rows are free, so the last shift was exact
                break
            below, above = (shift, above) if excess > 0 else (below, shift)
            new = shift + excess / (slope or float(lengths.dot(box.ones)) / 4**attempt)
            if not below < new < above and above - below < np.inf:
                new, slope = (below + above) / 2, 0.0
            gradient -= new - shift
            shift = new
        return moved

    def curvatures(
        self, direction: np.ndarray, response: np.ndarray, curvature: float, moving: np.ndarray
    ) -> tuple[float, float, float]:
        """d·d, d·Kd and Kd·Kd on the diagonal's scale, for the part of K that it stands for."""
        square = float(direction.dot(direction * self.diagonal))
        return square, curvature, float(response.dot(moving * response))


class Deflated(Diagonal):
    """K ≈ factorᵀ factor + diagonal / length."""

    COST = 2

    def __init__(self, factor: np.ndarray, diagonal: np.ndarray) -> None:
        super().__init__(diagonal)
        # With a last row for b, as the factor's own rows are for a w.
        self.rows = np.vstack([factor, np.ones(len(diagonal))], dtype=diagonal.dtype)
        self.factor, self.ridge = self.rows[:-1], np.diag(np.r_[np.ones(len(factor)), 0.0])
        self.gram = RunningGram(
            np.multiply(self.rows.T, self.scale[:, None] ** 0.5, order="C", dtype=float)
        )

    def step(self, box: Box, change: np.ndarray, gradient: np.ndarray, length: float) -> np.ndarray:
        """By Newton's method on (w, b), where w = factor · step must hold, and the sum be kept."""
        lengths, excess = length * self.scale, float(change.dot(box.ones))

        def at(w: np.ndarray, pull: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            wanted = change + lengths * pull
            moved = box.nearest(wanted)
            downhill = self.rows.dot(moved - change) - self.ridge.dot(w)
            downhill[-1] += excess
            return moved, moved == wanted, downhill

        w, pull = np.zeros(len(self.rows)), gradient
        moved, free, downhill = at(w, pull)
        for _ in range(30):
            hessian = length * self.gram.over(free) + self.ridge
            hessian[-1, -1] = hessian[-1, -1] if free.any() else lengths.sum() / 100
            dw = np.linalg.solve(hessian, downhill)
            descent, before, share = downhill.dot(dw), free, 1.0
            df = dw.astype(gradient.dtype).dot(self.rows)
            for attempt in range(20):
                moved, free, downhill = at(w + share * dw, new_pull := pull - share * df)
                if not (ascent := -downhill.dot(dw)) > descent / 2 > 0 or attempt == 19:
                    break
                share *= max(float(descent / (descent + ascent)), 0.1)
            w, pull = w + share * dw, new_pull
            if share == 1 and free.tobytes() == before.tobytes() and free.any():
                break
        gradient -= float(w[-1])
        return moved

    def curvatures(
        self, direction: np.ndarray, response: np.ndarray, curvature: float, moving: np.ndarray
    ) -> tuple[float, float, float]:
        along = self.factor.dot(direction)
        rest = response - along.dot(self.factor)
        rest -= moving.dot(rest) / moving.sum()
        return super().curvatures(direction, rest, curvature - float(along.dot(along)), moving)


def deflation_rank(rows: int) -> int:
    return min(int(1.5 * rows**0.5), MAX_RANK)


def worth_deflating(rows: int) -> float:
    """The steepness that repays dearer steps. They cost most where a product with K costs least."""
    return 20 + 80_000 / rows


_DEFLATED: WeakKeyDictionary[Coefficients, Deflated | None] = WeakKeyDictionary()


def deflated(space: Coefficients) -> Deflated | None:
    """Once for each K, since a packed one serves several rounds."""
    if space not in _DEFLATED:
        _DEFLATED[space] = _by_nystrom(space)
    return _DEFLATED[space]


def _by_nystrom(space: Coefficients) -> Deflated | None:
    """Nyström's approximation along a few rows of K. None if K is not steep, or not positive."""
    rows, rank, dtype = space.rows, deflation_rank(space.rows), space.diagonal.dtype
    probes = space.block(np.arange(rank) * rows // rank, ALL).astype(float)
    probes -= probes.mean(axis=1, keepdims=True)  # since steps keep the sum
    try:
        probes = _whitened(probes, probes @ probes.T, 1e-12)
        both = space.scores(np.vstack([probes, np.full(rows, 1 / rows)], dtype=dtype).T).T
        images, means = both[:-1] - both[:-1].mean(axis=1, keepdims=True, dtype=float), both[-1]
        factor = _whitened(images, probes @ images.T, 1e-5)
    except np.linalg.LinAlgError:
        return None
    rest = space.diagonal - 2 * means + means.mean() - np.einsum("ij,ij->j", factor, factor)
    least = 0.3 * np.median(rest) + 1e-5 * space.diagonal.mean()
    rest = np.maximum(rest, least)
    if not np.linalg.eigvalsh(factor / rest @ factor.T)[-1] > worth_deflating(rows):
        return None
    return Deflated(factor, rest.astype(dtype))


def _whitened(rows: np.ndarray, products: np.ndarray, rounding: float) -> np.ndarray:
    """The combinations of `rows` whose `products` are the identity."""
    ridge = rounding * products.diagonal().max() * np.eye(len(rows))
    return np.linalg.inv(np.linalg.cholesky(products + ridge)) @ rows
