"""The default solver: SMO on a few hundred multipliers at a time.

Each round picks the largest KKT violators, solves for their multipliers with the others fixed,
and brings every point's gradient up to date with one matrix product. The whole Gram matrix is
never formed. Names are those of amlcourse/svm/smo.py.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from amlcourse._engine.parallel import own_cores
from amlcourse._engine.svm.cache import RowCache
from amlcourse._engine.svm.errors import NotConvergedError, NotSeparableError
from amlcourse._engine.svm.floats import HUGE, UNBOUNDED
from amlcourse._engine.svm.gram import Gram
from amlcourse._engine.svm.jobs import WHOLE_UP_TO, current_job
from amlcourse._engine.svm.linear_start import linear_start
from amlcourse._engine.svm.newton import newton_steps
from amlcourse._engine.svm.problem import DualProblem, by_point, kkt_interval

Steps: TypeAlias = Callable[..., int]  # as amlcourse.svm.smo.smo_steps

WORKING_SET = 320
PATIENCE = 50  # rounds, after which a problem with many free multipliers gets sets twice as large
FIRST_BURST, LONGEST_BURST = 1000, 100_000  # SMO steps between Newton steps
SHRINK_TO = 0.4  # leave settled points out once fewer than this fraction is unsettled


def on_working_sets(problem: DualProblem, steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """The multipliers and the gradient, once the KKT gap is at most tol, as in LIBSVM."""
    K, tol = problem.K, problem.allowed_gap
    q, beta, lower, upper = problem.signed()
    lower, upper = np.maximum(lower, -HUGE), np.minimum(upper, HUGE)

    def recompute_gradient(points: np.ndarray | None = None) -> None:
        coef = by_point(beta, len(K))
        support = np.flatnonzero(coef)
        if points is None:  # all, without a copy of the data
            sums = K @ coef if K.is_linear else K[:, support] @ coef[support]
            state.g[:] = q - np.resize(sums, len(q))
        else:
            state.g[points] = q[points] - K[state.rows(points), support] @ coef[support]

    with own_cores(), current_job() as (report, cache_bytes):
        lengths = np.concatenate([np.sqrt(np.abs(K.diagonal()))] * (len(beta) // len(K)))
        state = State(K, lengths, beta, q.copy(), lower, upper)
        run = Run(problem, state, steps, report)
        if len(beta) > WHOLE_UP_TO and K.is_linear:
            beta[:] = linear_start(problem, lambda _: report(0.0))
        if beta.any():
            recompute_gradient()
        if len(beta) > WHOLE_UP_TO and not K.is_linear and 1e-9 < lengths.max() < 1e9:
            # float32 rows take half the time and room. Where their error could matter, the gap
            # is confirmed in float64.
            with np.errstate(over="ignore", invalid="ignore"):
                error = _rounds(state, 0.9 * tol, run, np.float32, cache_bytes)
            if not np.isfinite(error + state.g.sum()):  # an outlier has overflowed
                recompute_gradient()
                error = _rounds(state, tol, run, np.float64, cache_bytes)
            while state.gap() + 3 * error > tol:
                recompute_gradient(np.flatnonzero(state.unsettled(within=tol + 10 * error)))
                if state.gap() <= tol:
                    break
                _rounds(state, 0.9 * tol, run, np.float64, cache_bytes)
        else:
            _rounds(state, tol, run, np.float64, cache_bytes)
        run.require_precision(state)
    return np.abs(beta), state.g


@dataclass(frozen=True)
class State:
    """Some points of a problem, with the beta and the gradient g that the solver is changing."""

    K: Gram
    lengths: np.ndarray
    """sqrt(k(x, x))"""
    beta: np.ndarray
    g: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def rows(self, points: np.ndarray) -> np.ndarray:
        """The rows of K behind these multipliers. In regression, two share each row."""
        return points if len(self.beta) == len(self.K) else points % len(self.K)

    def part(self, points: np.ndarray) -> "State":
        """The smaller problem in which only these points' multipliers may move."""
        arrays = self.lengths, self.beta, self.g, self.lower, self.upper
        return State(self.K.among(self.rows(points)), *(array[points] for array in arrays))

    def free(self) -> np.ndarray:
        return (self.lower < self.beta) & (self.beta < self.upper)

    def gap(self) -> float:
        least, greatest = kkt_interval(self.beta, self.g, self.lower, self.upper)
        return least - greatest

    def unsettled(self, within: float = 0.0) -> np.ndarray:
        """Which points are in a pair that breaks the KKT conditions, or comes `within` of it."""
        least, greatest = kkt_interval(self.beta, self.g, self.lower, self.upper)
        rising = (self.beta < self.upper) & (self.g >= greatest - within)
        return rising | (self.beta > self.lower) & (self.g <= least + within)

    def largest_violators(self, count: int, besides: np.ndarray) -> np.ndarray:
        """Up to `count` of the largest KKT violators: half that should rise, half fall."""
        chosen = []
        for can_move, pull in (self.beta < self.upper, self.g), (self.beta > self.lower, -self.g):
            can_move[besides] = False
            points = np.flatnonzero(can_move)
            if len(points) > count // 2:
                points = points[np.argpartition(-pull[points], count // 2)[: count // 2]]
            chosen.append(points)
        return np.union1d(*chosen)


class Run:
    """One run of the solver. It reports progress, and ends a fit that cannot succeed."""

    def __init__(
        self, problem: DualProblem, state: State, steps: Steps, report: Callable[[float], None]
    ) -> None:
        self.steps, self.scale, self.rounds = steps, problem.scale, 0
        self._tol, self._hard_margin = problem.tol, problem.hard_margin
        self._state, self._report = state, report
        self._steps_left = 10_000_000 + 2000 * len(state.beta)
        self._first_gap = 0.0

    def show(self, gap: float) -> None:
        """Progress is the fraction of the way from the first gap to tol, on a log scale."""
        gap /= self.scale
        self._first_gap = max(self._first_gap, gap, 2 * self._tol)
        way = np.log(self._first_gap / max(gap, self._tol))
        self._report(float(way / np.log(self._first_gap / self._tol)))

    def spend(self, steps: int) -> None:
        self._report(0.0)
        self._steps_left -= steps
        if self._steps_left < 0:
            raise NotConvergedError.with_gap(self._state.gap() / self.scale, self._tol)

    def require_precision(self, state: State) -> None:
        """Stop once the multipliers are so large that rounding alone would exceed tol."""
        rounding = 2.0**-52 * state.lengths.max() * np.linalg.norm(state.beta * state.lengths)
        if self._hard_margin and not (rounding < 1e-6 and np.abs(state.beta).max() < UNBOUNDED):
            raise NotSeparableError.tried()
        if not rounding < max(self._tol, 1e-6) * self.scale or np.isnan(state.g).any():
            gap = max(self._state.gap(), rounding) / self.scale
            raise NotConvergedError.with_gap(gap, self._tol)


def _solve_whole(state: State, tol: float, run: Run, dtype: type = np.float64) -> None:
    """Solve a problem that is small enough for its Gram matrix."""
    K = state.K.for_solver(dtype)
    if len(K) < len(state.beta):
        K = np.tile(K, (2, 2))
    variables = state.beta, state.g, state.lower, state.upper
    burst = FIRST_BURST
    while run.steps(K, *variables, float(tol), burst) == burst:
        run.require_precision(state)
        run.spend(2 * burst)
        newton_steps(K, *variables, work=burst)
        run.require_precision(state)
        burst = min(2 * burst, LONGEST_BURST)


def _rounds(
    state: State, tol: float, run: Run, dtype: type, cache_bytes: int, outermost: bool = True
) -> float:
    """Improve the state in place until its gap is tol. Return the error that rows added to g."""
    size = len(state.beta)
    if size <= WHOLE_UP_TO:
        _solve_whole(state, tol, run)
        return 0.0
    K = state.K
    cache = None if K.is_linear else RowCache(K, dtype, cache_bytes * 3 // 4)
    error, recent, longest = 0.0, np.array([], dtype=int), state.lengths.max() or 1.0
    while (gap := state.gap()) > tol and (dtype is np.float64 or error < 0.02 * run.scale):
        if outermost:
            run.show(gap)
        run.spend(WORKING_SET)
        run.rounds += 1
        unsettled = state.unsettled()
        if unsettled.sum() < SHRINK_TO * size:
            # Most points are far from the margin: leave them out for a while ("shrinking").
            points = np.flatnonzero(unsettled)
            part = state.part(points)
            error += _rounds(part, max(tol, gap / 100), run, dtype, cache_bytes // 4, False)
        else:
            slow = run.rounds > PATIENCE and state.free().sum() > WORKING_SET
            count = 2 * WORKING_SET if slow else WORKING_SET
            # Keeping half of the last set stops the solver from undoing its own work.
            new = state.largest_violators(max(count - len(recent), count // 2), besides=recent)
            points = np.concatenate([new, recent])
            part = state.part(points)
            _solve_whole(part, max(tol, gap / 10), run, dtype)
            recent = points[np.argsort(~part.free(), kind="stable")[: count // 2]]

        moved, change = points, part.beta - state.beta[points]
        if size > len(K):  # a point's two multipliers share one row
            moved, owner = np.unique(points % len(K), return_inverse=True)
            change = np.bincount(owner, change)
        moved, change = moved[change != 0], change[change != 0]
        g_by_point = state.g.reshape(-1, len(K))
        g_by_point -= cache.dot(moved, change) if cache else K[:, moved] @ change
        # The part's own gradient shows the rows' error, which grows with a point's length.
        drift = np.abs(state.g[points] - part.g) / (part.lengths + 1e-9 * longest)
        error += longest * drift.max()
        state.beta[points], state.g[points] = part.beta, part.g
    return error
