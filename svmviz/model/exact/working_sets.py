"""Large kernel programs, a working set of rows at a time.

Most rows lie well clear of the margin and keep their β. So each round solves for the undecided
rows only, and then looks at all rows again. The constants were fitted on benchmarks/shapes.py.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmviz.model.computed import Computed, Packed
from svmviz.model.exact import low_rank, pairs
from svmviz.model.exact.certificate import (
    CERTIFIED,
    GOAL,
    MANY_FREE,
    Solution,
    Start,
    allowing_for,
    certify,
    goal,
    is_settled,
    untrained,
    violation_of,
)
from svmviz.model.exact.gradient import Ascent
from svmviz.model.exact.newton import PRECISION, Newton, step_cost
from svmviz.model.exact.program import Program, Stop
from svmviz.model.spaces import Coefficients, Stored

WELL_CONDITIONED = 10  # times the cube root of the rows: up to there, gradient steps come first
DIAGONAL = 5  # a condition at which nearly every row is a support vector
NEARLY_DIAGONAL = 20  # a condition at which every row may well be a support vector
LOW_RANK = 4_000_000  # condition × rows, from which a factor of low rank is looked for
MAX_NEWTON_ROWS, MAX_NEWTON_FREE = 3_000, 2_400
MAX_LOGISTIC_ROWS = 800  # under which all rows are free
MAX_GRADIENT_ROWS = 5_000
NEWTON_BLOCK = 600  # rows, when the free ones do not fit
SINGLE_ERROR = 2e-5  # in f, as a share of its scale
ON_MARGIN = 1e-3  # a distance from it, as a share of f's resolution
PATIENCE = 3  # rounds without progress


def search(program: Program, start: Start | None, stop: Stop) -> Iterator[Solution]:
    """A first guess that suits K, and then rounds until the optimum is certified."""
    space, best = program.space, untrained(program)
    assert isinstance(space, Coefficients)
    by_pairs = _suits_pairs(space)
    by_gradient = not by_pairs and not program.logistic
    if may_have_low_rank(space) and (guess := low_rank.guess(program, start, stop)):
        best, start = best.improved_by(guess), guess.start
        by_gradient = by_pairs = False
    yield best
    if program.logistic and space.has_quick_products:
        yield from _all_rows(program, start, best, stop)
        return
    guide = scores = None
    if by_pairs and not program.logistic:
        beta, scores = pairs.guess(program, start, stop)
    else:
        # A start's own f is a better guide than the f of its β, which is only nearly right.
        beta, guide = (best.beta, best.scores) if start is None else (start.beta, start.f)
    if (
        by_gradient
        and isinstance(space, Computed)
        and space.single
        and program.fits_single_precision
    ):
        rough = _Rounds(replace(program, space=space.single), by_gradient, stop)
        for point in rough.run(beta, guide, best):
            yield replace(point, bound=best.bound)  # single precision proves nothing unchecked
        error = space.error_of(point.scores, point.w)
        proved = allowing_for(program, point, 2 * error)
        scale = max(program.resolution, point.scores.std() if program.total else 0.0)
        if error <= SINGLE_ERROR * scale and proved.gap <= CERTIFIED:
            yield proved
            return
        beta, guide = point.beta, None
    yield from _Rounds(program, by_gradient, stop).run(beta, guide, best, scores)


def finish(program: Program, point: Solution, stop: Stop) -> Iterator[Solution]:
    """Rounds alone, from a point that is nearly optimal."""
    by_gradient = np.count_nonzero(program.free(point.beta)) > MANY_FREE
    return _Rounds(program, bool(by_gradient), stop).run(point.beta, None, point, point.scores)


def _all_rows(
    program: Program, start: Start | None, best: Solution, stop: Stop
) -> Iterator[Solution]:
    """For logistic loss, under which every row is free, and working sets converge slowly."""
    point = untrained(program)
    if start is not None:
        scores = program.space.scores(start.w)
        warm = certify(program, start.w, float(np.mean(start.f - scores)), scores, start.beta)
        point = point.improved_by(warm)
    for precision in 1e-3, 1e-5, PRECISION:
        yield (best := best.improved_by(point))
        if best.gap <= GOAL:
            return
        newton = Newton(program, point.w, point.b, point.f, stop)
        beta = newton.minimise(point.beta, precision)
        point = certify(program, newton.w, newton.b, program.space.scores(newton.w), beta)
    yield best.improved_by(point)


def may_have_low_rank(space: Coefficients) -> bool:
    return space.condition * space.rows >= LOW_RANK


def _suits_pairs(space: Coefficients) -> bool:
    if not isinstance(space, Computed) or not space.has_quick_rows:
        return False
    # With few features, the closest rows of all are much closer than those of a sample.
    most = WELL_CONDITIONED * (1 if space.X.shape[1] <= 4 else 3)
    return bool(space.condition > most * np.cbrt(space.rows))


class _Rounds:
    def __init__(self, program: Program, by_gradient: bool, stop: Stop) -> None:
        assert isinstance(program.space, Coefficients)
        self.program, self.space, self.stop = program, program.space, stop
        self.by_gradient = by_gradient  # until gradient steps prove slower than Newton's
        self.most_for_newton = float(MAX_NEWTON_FREE)  # free rows
        self.all_support = self.space.condition <= DIAGONAL  # or nearly every row tried is one
        self.strictness = 1.5  # how far within the goal a round aims
        self.packed: Packed | None = None  # the K of the last round, if it was that large
        self.ascent = Ascent()
        self.rng = np.random.default_rng(0)

    def run(
        self,
        given: np.ndarray,
        guide: np.ndarray | None,
        best: Solution,
        scores: np.ndarray | None = None,
    ) -> Iterator[Solution]:
        """From a given β, whose scores may be known. An f may guide the first working set."""
        program, idle, bound = self.program, 0, -np.inf
        beta = program.feasible(given)
        scores = (
            self.space.scores(beta) if scores is None else scores + self.space.scores(beta - given)
        )
        point = certify(program, beta, best.b, scores, beta)
        while not self._is_optimal(point):
            # A certificate's bound is never below 0, so it can hide progress.
            value = program.linear_term(point.beta) - point.square / 2
            idle, bound = 0 if value > bound else idle + 1, max(bound, value)
            yield (best := best.improved_by(point))
            # Logistic loss has no α to show, so any w that this β certifies will do.
            if idle > PATIENCE or (program.logistic and best.gap <= GOAL):
                return
            (beta, b), guide = self._round(point, point.f if guide is None else guide), None
            scores = point.scores + self._scores_of(beta - point.w)
            point = certify(program, beta, b, scores, beta)
        yield point

    def _scores_of(self, change: np.ndarray) -> np.ndarray:
        """From the packed K, where that is as good as the single precision that it was made of."""
        packed, self.packed = self.packed, None  # so that each class does not keep its own
        if packed and packed.rows == len(change) and packed.space.dtype is np.float32:
            error = packed.ridge * np.sqrt(np.mean(change**2))
            if error <= SINGLE_ERROR / 3 * self.program.resolution:
                return packed.scores(change.astype(np.float32)) - packed.ridge * change
        return self.space.scores(change)

    def _is_optimal(self, point: Solution) -> bool:
        program, wanted = self.program, goal(self.program, point.beta)
        if point.gap > CERTIFIED or wanted > GOAL:
            return point.gap <= wanted
        if is_settled(program, point):
            return True
        # Where f runs along the margin, the rows there cost as much to settle as free ones.
        is_near = not program.logistic and violation_of(program, point) <= 2 * ON_MARGIN
        return is_near and program.rows_on_margin(point.f, ON_MARGIN) > MANY_FREE

    def _round(self, point: Solution, guide: np.ndarray) -> tuple[np.ndarray, float]:
        """β and b, after solving for one working set."""
        program, beta, b = self.program, point.beta.copy(), point.b
        free, wanted = program.free(beta), goal(program, point.beta)
        if self.by_gradient and point.gap > CERTIFIED:  # it may yet turn out that many are free
            wanted = CERTIFIED
        tolerance = wanted / self.strictness
        up, down = (side / (program.resolution or 1) for side in program.violations(beta, guide))
        free_count = int(np.count_nonzero(free))
        entering = int(np.count_nonzero(np.maximum(up, down)[~free] > tolerance))
        if not entering and point.gap > wanted:  # all that is left is precision
            self.strictness = min(3 * self.strictness, 200)
            tolerance = wanted / self.strictness
        if free_count > self.most_for_newton and not program.logistic:
            self.by_gradient = True
        rows = self._working_set(beta, free, entering, (up, down), tolerance)
        if len(rows) > MAX_GRADIENT_ROWS and isinstance(self.space, Computed):
            self.packed = self.space.packed(rows)
            rows = self.packed.chosen
        total = program.total - beta.sum() + beta[rows].sum()
        # Precision is wasted while many rows are still to enter.
        unsettled = min(1, entering / (free_count + 30)) * (len(rows) < program.rows)
        loose = min(up.max() + down.max(), 2) * unsettled if unsettled > 0.02 else 0.0
        old, f = beta[rows], point.f[rows]
        if not self.by_gradient:
            part = program.part(rows, Stored(self.space.square(rows)), total)
            newton = Newton(part.with_clearance(PRECISION), old, b, f, self.stop)
            precision = loose / 100 if loose > 1000 * tolerance else PRECISION
            beta[rows] = part.feasible(newton.minimise(old, precision))
            return beta, newton.b
        if self.all_support and len(rows) == program.rows:  # so many are about to be free
            tolerance = CERTIFIED / self.strictness
        dtype = np.float32 if program.fits_single_precision else np.float64
        space = self.packed or self.space.for_products(rows, dtype)
        space.variance = self.space.variance
        part = program.with_clearance(tolerance / 2).part(rows, space, total)
        precision = loose / 3 if loose > 10 * tolerance else tolerance
        if self.packed and not old.any():  # its rounding will call for a second round anyway
            precision = max(precision, min(10 * self.packed.ridge, 0.03))
        gap = wanted / self.strictness / 2 * point.bound if wanted > GOAL else 0.0
        steps = _steps_worth_taking(len(rows), (len(rows) + free_count) / 2)
        new, self.by_gradient = self.ascent.run(part, old, f, precision, steps, self.stop, gap)
        if not self.by_gradient:  # but Newton's steps will grow dearer much sooner than these
            self.most_for_newton = min(1.3 * max(free_count, len(rows) / 2), MAX_NEWTON_FREE)
        beta[rows] = part.feasible(new)  # within the set, so that no other row of K is needed
        entered = np.count_nonzero(beta[rows][old == 0]) > 0.9 * np.count_nonzero(old == 0)
        self.all_support = bool(entered and (self.all_support or not old.any()))
        self.all_support &= self.space.condition <= NEARLY_DIAGONAL
        return beta, b

    def _working_set(
        self,
        beta: np.ndarray,
        free: np.ndarray,
        entering: int,
        violations: tuple[np.ndarray, np.ndarray],
        tolerance: float,
    ) -> np.ndarray:
        """The free rows if they fit, and as many violators of each direction as is worthwhile."""
        rows, chosen = len(beta), free.copy()
        free_count, support = int(np.count_nonzero(free)), int(np.count_nonzero(beta))
        if not self.by_gradient:
            most = MAX_LOGISTIC_ROWS if self.program.logistic else MAX_NEWTON_ROWS
            extra = 60 + free_count // 3 + rows // 200
        else:
            can_pack = isinstance(self.space, Computed) and self.program.fits_single_precision
            most = rows if can_pack else MAX_GRADIENT_ROWS
            extra = rows if self.all_support else min(max(support, 300), 600 + free_count // 2)
            if 0 < support < rows / 20:  # so small a sample is nearly all support vectors anyway
                extra = min(extra, MAX_GRADIENT_ROWS // 2)
        spare = free_count // 10 + (25 if self.by_gradient else 60)  # rows that may yet violate
        if support:
            extra = min(extra, 3 * entering // 2 + spare)
        elif not (self.all_support and self.by_gradient):
            extra = min(300, rows)
        elif rows <= most:
            return np.arange(rows)
        if most - free_count < min(extra, most // 5):
            chosen[:], extra, free_count = False, most if self.by_gradient else NEWTON_BLOCK, 0
        count = min(min(extra, most - free_count) // 2, rows - 1)
        for violation in violations:
            # The worst violators are outliers, or neighbours that say the same: so draw lots.
            odds = violation.clip(min=0) ** (0.25 if self.by_gradient else 0.5)
            lots = odds * self.rng.random(rows)
            priority = np.where(violation > tolerance, tolerance + lots, violation)
            priority[chosen] = -np.inf
            first = np.argpartition(-priority, count)[:count]
            chosen[first[priority[first] > -np.inf]] = True
        share = 0.75 if rows <= MAX_GRADIENT_ROWS else 0.9
        nearly_all = rows <= most and np.count_nonzero(chosen) > share * rows
        return np.arange(rows) if nearly_all else chosen.nonzero()[0]


def _steps_worth_taking(rows: int, free: float) -> int:
    """As many gradient steps as cost what a round of about ten Newton steps would."""
    return max(60, int(10 * step_cost(free) / (30 + 5e-5 * rows**2)))
