"""Large kernel programs, a working set of rows at a time, as in Joachims' SVMlight (1999).

Most rows lie well clear of the margin and keep their β. So each round solves for the free rows and
some that violate the KKT conditions, and then looks at all rows again.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmviz.model.exact import gradient
from svmviz.model.exact.certificate import (
    CERTIFIED,
    GOAL,
    MANY_FREE,
    Solution,
    certify,
    goal,
    violation_of,
)
from svmviz.model.exact.finish import rises_in_b
from svmviz.model.exact.newton import ENOUGH, Newton
from svmviz.model.exact.program import Program, Stop
from svmviz.model.spaces import WELL_CONDITIONED, Coefficients, Stored

# The size of a working set.
MAX_ROWS = 5_000
MAX_LOGISTIC_ROWS = 800  # under which all rows are free
FIRST_ROWS = 300
SPARE_ROWS = 60  # that do not violate yet, but soon may
NEWTON_GROWTH, GRADIENT_GROWTH = 1 / 3, 2  # times the free rows, and times the support vectors
ROWS_AN_EXTRA = 200  # since looking at all rows again costs more, the more there are
LEAST_ROOM = 1 / 4  # of a full set, beside the free rows
NEARLY_ALL = 0.75  # of the rows, when a working set might as well be all

# Its method.
MAX_NEWTON_FREE = 2_400
GRADIENT_STEPS = 200  # in a round, after which Newton's method takes over
SINGLE_RANGE = 1e-6, 1e8  # of K and f, in which single precision can guide gradient steps

# Its precision. Violations and distances are shares of f's resolution.
SETTLED = 1e-4
ON_MARGIN = 1e-3
AT_FIRST = 2  # the violation at w = 0
ROUGH = 1 / 3  # of the violation, which a round may leave while many rows are still to enter
FEW_ENTERING = 0.02  # of the free rows
FIRST_STRICTNESS, TIGHTENING, STRICTEST = 2, 3, 10_000  # how far within the goal a round aims
PATIENCE = 3  # rounds without progress


def search(
    program: Program,
    beta: np.ndarray,
    best: Solution,
    stop: Stop,
    *,
    by_gradient: bool,
    guide: np.ndarray | None = None,
) -> Iterator[Solution]:
    """Improve on `best` from β until the optimum is certified. An f may guide the first round."""
    rounds, beta = _Rounds(program, by_gradient, stop), program.feasible(beta)
    point = certify(program, beta, best.b, program.space.scores(beta), beta)
    idle, highest, lowest = 0, -np.inf, np.inf
    while not _is_optimal(program, point):
        # A certificate's bound is never below 0, so it can hide progress.
        dual = program.linear_term(point.beta) - point.square / 2
        has_gained = dual > highest or point.value + GOAL * abs(point.value) < lowest
        idle = 0 if has_gained else idle + 1
        highest, lowest = max(highest, dual), min(lowest, point.value)
        yield (best := best.improved_by(point))
        # Logistic loss has no α to show, so any w that this β certifies will do.
        if idle > PATIENCE or (program.logistic and best.gap <= GOAL):
            return
        (beta, b), guide = rounds.next(point, point.f if guide is None else guide), None
        scores = point.scores + program.space.scores(beta - point.w)
        point = certify(program, beta, b, scores, beta)
    yield point


def _is_optimal(program: Program, point: Solution) -> bool:
    """At small c any w has a small gap, so the KKT conditions are checked too."""
    if point.gap > CERTIFIED:
        return False
    if program.total and point.gap > GOAL:  # rows on the edge must not be left as outliers
        needed, affordable = rises_in_b(program, point)
        if needed > affordable:
            return False
    if goal(program, point.beta) == CERTIFIED:
        return True
    violation = violation_of(program, point)
    if point.gap <= GOAL and violation <= SETTLED:
        return True
    # Where f runs along the margin, the rows there cost as much to settle as free ones.
    on_margin = np.count_nonzero(program.distances(point.f) < ON_MARGIN * program.resolution)
    return not program.logistic and violation <= 2 * ON_MARGIN and int(on_margin) > MANY_FREE


class _Violations(NamedTuple):
    """Of the KKT conditions, as shares of f's resolution."""

    up: np.ndarray
    down: np.ndarray
    tolerated: float
    is_free: np.ndarray

    @property
    def free(self) -> int:
        return int(self.is_free.sum())

    @property
    def entering(self) -> int:
        """How many rows would leave a bound."""
        return int((np.maximum(self.up, self.down)[~self.is_free] > self.tolerated).sum())

    def may_remain(self, rows: np.ndarray) -> float:
        """After a round on `rows`. Precision is wasted while many others are still to move."""
        left_out = self.free - int(self.is_free[rows].sum())
        unsettled = min(1, (self.entering + left_out) / (self.free + SPARE_ROWS))
        steepest = min(float(self.up.max() + self.down.max()), AT_FIRST)
        return ROUGH * steepest * unsettled if unsettled > FEW_ENTERING else 0.0


class _Rounds:
    def __init__(self, program: Program, by_gradient: bool, stop: Stop) -> None:
        assert isinstance(program.space, Coefficients)
        self.program, self.space, self.stop = program, program.space, stop
        self.by_gradient = by_gradient  # until its steps prove slow
        self.most_rows = MAX_LOGISTIC_ROWS if program.logistic else MAX_ROWS
        self.strictness = FIRST_STRICTNESS
        self.rng = np.random.default_rng(0)

    def next(self, point: Solution, guide: np.ndarray) -> tuple[np.ndarray, float]:
        """β and b, after solving for one working set."""
        program, beta, b = self.program, point.beta.copy(), point.b
        is_free = program.free(beta)
        if is_free.sum() > MAX_NEWTON_FREE and not program.logistic:
            self.by_gradient = True
        is_early = self.by_gradient and point.gap > CERTIFIED  # many may yet turn out to be free
        precision = (CERTIFIED if is_early else goal(program, beta)) / self.strictness
        up, down = (side / (program.resolution or 1) for side in program.violations(beta, guide))
        violations = _Violations(up, down, precision, is_free)
        rows = self._working_set(violations, int(np.count_nonzero(beta)))
        is_exact = len(rows) == program.rows or program.logistic
        rough = 0.0 if is_exact else violations.may_remain(rows)
        if rough <= precision:  # so if there is another round, this precision was too low
            self.strictness = min(TIGHTENING * self.strictness, STRICTEST)
        if self.by_gradient:
            beta[rows] = self._by_gradient(point, rows, precision, max(rough, precision))
        else:
            beta[rows], b = self._by_newton(point, rows, max((ROUGH * rough) ** 2, ENOUGH))
        return beta, b

    def _by_newton(
        self, point: Solution, rows: np.ndarray, precision: float
    ) -> tuple[np.ndarray, float]:
        part = self.program.part(rows, Stored(self.space.square(rows)), point.beta)
        old = point.beta[rows]
        newton = Newton(part.with_clearance(ENOUGH), old, point.b, point.f[rows], self.stop)
        return part.feasible(newton.minimise(old, precision)), newton.b

    def _by_gradient(
        self, point: Solution, rows: np.ndarray, clearance: float, precision: float
    ) -> np.ndarray:
        program, (least, most) = self.program, SINGLE_RANGE
        fits = least < program.resolution and max(program.reach, self.space.largest) < most
        space = self.space.for_products(rows, np.float32 if fits else np.float64)
        space.variance = self.space.variance
        part = program.part(rows, space, point.beta).with_clearance(clearance / 2)
        beta, self.by_gradient = gradient.ascend(
            part, point.beta[rows], point.f[rows], precision, GRADIENT_STEPS, self.stop
        )
        return part.feasible(beta)

    def _working_set(self, violations: _Violations, support: int) -> np.ndarray:
        """The free rows if they fit, and as many violators of each direction as is worthwhile."""
        rows, most = self.program.rows, self.most_rows
        if self.by_gradient and rows <= most and self.space.condition <= WELL_CONDITIONED:
            return np.arange(rows)  # since most rows will be support vectors
        chosen, room = violations.is_free.copy(), most - violations.free
        extra = self._extra_rows(violations, support)
        if room < min(extra, LEAST_ROOM * most):
            chosen[:], extra, room = False, most, most
        for side in violations.up, violations.down:
            self._add(chosen, side, violations.tolerated, min(extra, room, 2 * rows - 2) // 2)
        is_nearly_all = rows <= most and np.count_nonzero(chosen) > NEARLY_ALL * rows
        return np.arange(rows) if is_nearly_all else chosen.nonzero()[0]

    def _extra_rows(self, violations: _Violations, support: int) -> int:
        """Newton's steps grow dear far sooner than gradient steps, so its sets grow more slowly."""
        if not support:
            return FIRST_ROWS
        if self.by_gradient:
            worthwhile = max(GRADIENT_GROWTH * support, FIRST_ROWS)
        else:
            worthwhile = int(NEWTON_GROWTH * violations.free) + self.program.rows // ROWS_AN_EXTRA
        return min(worthwhile, 2 * violations.entering) + SPARE_ROWS

    def _add(self, chosen: np.ndarray, violation: np.ndarray, tolerated: float, count: int) -> None:
        """The worst violators are outliers, or neighbours that say the same: so draw lots."""
        lots = np.cbrt(violation.clip(min=0)) * self.rng.random(len(chosen))
        priority = np.where(violation > tolerated, tolerated + lots, violation)
        priority[chosen] = -np.inf
        first = np.argpartition(-priority, count)[:count]
        chosen[first[priority[first] > -np.inf]] = True
