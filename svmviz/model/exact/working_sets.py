"""Large kernel programs, a working set of rows at a time.

Most rows lie well clear of the margin and keep their β. So each round solves for the undecided
rows only, and then looks at all rows again. The constants were fitted on benchmarks/shapes.py.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmviz.model.exact import gradient, low_rank, pairs
from svmviz.model.exact.certificate import (
    CERTIFIED,
    GOAL,
    MANY_FREE,
    Solution,
    Start,
    certify,
    goal,
    untrained,
)
from svmviz.model.exact.newton import PRECISION, Newton, step_cost
from svmviz.model.exact.program import Program, Stop
from svmviz.model.spaces import Coefficients, Computed, Stored

WELL_CONDITIONED = 10  # times the cube root of the rows: up to there, gradient steps come first
NEARLY_DIAGONAL = 20  # a condition at which every row may well be a support vector
LOW_RANK = 4_000_000  # condition × rows, from which a factor of low rank is looked for
MAX_NEWTON_ROWS = 3_000
MAX_LOGISTIC_ROWS = 800  # under which all rows are free
MAX_GRADIENT_ROWS = 5_000
NEWTON_BLOCK = 600  # rows, when the free ones do not fit
PATIENCE = 3  # rounds without progress


def search(program: Program, start: Start | None, stop: Stop) -> Iterator[Solution]:
    """A first guess that suits K, and then rounds until the optimum is certified."""
    space, best = program.space, untrained(program)
    assert isinstance(space, Coefficients)
    quick_rows = isinstance(space, Computed) and space.has_quick_rows
    by_pairs = space.condition > WELL_CONDITIONED * np.cbrt(space.rows) and quick_rows
    by_gradient = not by_pairs and not program.logistic
    # With many rows free, Newton's steps cost more than a warm start saves.
    goes_on_in_pairs = start is None or int(program.free(start.beta).sum()) > MANY_FREE
    if space.condition * space.rows >= LOW_RANK and (guess := low_rank.guess(program, start, stop)):
        best, start = best.improved_by(guess), guess.start
        by_gradient = goes_on_in_pairs = False
    yield best
    guide = scores = None
    if goes_on_in_pairs and by_pairs and not program.logistic:
        beta, scores = pairs.guess(program, start, stop)
    else:
        # A start's own f is a better guide than the f of its β, which is only nearly right.
        beta, guide = (best.beta, best.scores) if start is None else (start.beta, start.f)
    if by_gradient and isinstance(space, Computed) and space.rough and _single_will_do(program):
        rough = _Rounds(replace(program, space=space.rough), by_gradient, stop)
        for point in rough.run(beta, guide, best):
            yield replace(point, bound=best.bound)  # single precision proves nothing
        beta, guide = point.beta, None
    yield from _Rounds(program, by_gradient, stop).run(beta, guide, best, scores)


class _Rounds:
    def __init__(self, program: Program, by_gradient: bool, stop: Stop) -> None:
        assert isinstance(program.space, Coefficients)
        self.program, self.space, self.stop = program, program.space, stop
        self.by_gradient = by_gradient  # until gradient steps prove slower than Newton's
        self.all_support = False  # whether nearly every row tried has become a support vector
        self.strictness = 2.0  # how far within the goal a round aims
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
            beta, b = self._round(point, point.f if guide is None else guide)
            beta, guide = program.feasible(beta), None
            scores = point.scores + self.space.scores(beta - point.w)
            point = certify(program, beta, b, scores, beta)
        yield point

    def _is_optimal(self, point: Solution) -> bool:
        wanted = goal(self.program, point.beta)
        if point.gap > wanted or wanted > GOAL:
            return point.gap <= wanted
        # At small c any w has a small gap, so the KKT conditions are checked too.
        up, down = self.program.violations(point.beta, point.f)
        return up.max() + down.max() <= 1e-4 * self.program.resolution + 1e-12 * self.program.reach

    def _round(self, point: Solution, guide: np.ndarray) -> tuple[np.ndarray, float]:
        """β and b, after solving for one working set."""
        program, beta, b = self.program, point.beta.copy(), point.b
        free, tolerance = program.free(beta), goal(program, beta) / self.strictness
        up, down = (side / (program.resolution or 1) for side in program.violations(beta, guide))
        free_count = int(np.count_nonzero(free))
        entering = int(np.count_nonzero(np.maximum(up, down)[~free] > tolerance))
        if not entering and point.gap > goal(program, beta):  # all that is left is precision
            self.strictness = min(3 * self.strictness, 200)
            tolerance = goal(program, beta) / self.strictness
        if free_count > 0.8 * MAX_NEWTON_ROWS and not program.logistic:
            self.by_gradient = True
        rows = self._working_set(beta, free, entering, (up, down), tolerance)
        total = program.total - beta.sum() + beta[rows].sum()
        # Precision is wasted while many rows are still to enter.
        unsettled = min(1, entering / (free_count + 30)) * (len(rows) < program.rows)
        loose = min(up.max() + down.max(), 2) * unsettled if unsettled > 0.03 else 0.0
        old, f = beta[rows], point.f[rows]
        if not self.by_gradient:
            part = program.part(rows, Stored(self.space.square(rows)), total)
            newton = Newton(part.with_clearance(PRECISION), old, b, f, self.stop)
            precision = loose / 100 if loose > 1000 * tolerance else PRECISION
            beta[rows] = newton.minimise(old, precision)
            return beta, newton.b
        if self.all_support and len(rows) == program.rows:  # so many are about to be free
            tolerance = CERTIFIED / self.strictness
        K = self.space.square(rows, np.float32 if _single_will_do(program) else np.float64)
        part = program.with_clearance(tolerance / 2).part(rows, Stored(K), total)
        precision = loose / 10 if loose > 100 * tolerance else tolerance
        steps = _steps_worth_taking(len(rows), (len(rows) + free_count) / 2)
        beta[rows], self.by_gradient = gradient.ascend(part, old, f, precision, steps, self.stop)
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
            extra = 60 + free_count // 2 + rows // 200
        else:
            most = MAX_GRADIENT_ROWS
            extra = rows if self.all_support else min(max(support, 300), 1000 + free_count // 2)
        spare = free_count // 10 + (25 if self.by_gradient else 60)  # rows that may yet violate
        extra = min(extra, 3 * entering // 2 + spare) if support else min(300, rows)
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
        nearly_all = rows <= most and np.count_nonzero(chosen) > 0.75 * rows
        return np.arange(rows) if nearly_all else chosen.nonzero()[0]


def _steps_worth_taking(rows: int, free: float) -> int:
    """As many gradient steps as cost what a round of about ten Newton steps would."""
    return max(60, int(10 * step_cost(free) / (30 + 1e-4 * rows**2)))


def _single_will_do(program: Program) -> bool:
    """Whether K and β lie well within the range of single precision."""
    assert isinstance(program.space, Coefficients)
    return program.space.diagonal.max() < 1e8 and 1e-6 < program.resolution <= program.reach < 1e8
