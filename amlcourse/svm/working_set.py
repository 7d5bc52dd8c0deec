"""The default solver: SMO on a few hundred multipliers at a time.

Each round picks the points that break the KKT conditions most, solves for their multipliers with
the others fixed (see smo.py), and brings every point's gradient up to date with one matrix
product. The whole Gram matrix is never formed. Names are those of smo.py.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.parallel import own_cores
from amlcourse.kernels import Kernel, Linear
from amlcourse.svm.cache import RowCache
from amlcourse.svm.errors import NotConvergedError, NotSeparableError
from amlcourse.svm.problem import DualProblem, DualSolution, bias_interval, by_point
from amlcourse.svm.smo import FAR, newton_steps, smo_steps

CACHE_BYTES = 800 * 10**6
WORKING_SET = 320
PATIENCE = 50  # rounds, after which a problem with many free multipliers gets sets twice as large
WHOLE_UP_TO = 512  # so small a problem is one working set
FIRST_BURST, LONGEST_BURST = 1000, 100_000  # SMO steps between Newton steps
SHRINK_TO = 0.4  # leave settled points out once fewer than this share is unsettled


@own_cores()
def solve_with_smo(
    problem: DualProblem,
    tol: float,
    report: Callable[[float], None] = lambda share: None,
    cache_bytes: int = CACHE_BYTES,
) -> DualSolution:
    """Solve the dual until its KKT gap is at most tol, as LIBSVM does."""
    kernel, X, q = problem.kernel, problem.X, problem.t * problem.p
    beta = problem.t * problem.start
    lower, upper = (limit.clip(-FAR, FAR) for limit in problem.box())
    lengths = np.concatenate([np.sqrt(np.abs(kernel.diagonal(X)))] * (len(beta) // X.shape[0]))
    state = State(kernel, X, lengths, beta, q.copy(), lower, upper)
    watch = Watch(state, tol, np.isinf(problem.C), report)

    def recompute_gradient(points: np.ndarray) -> None:
        coef = by_point(beta, X)
        support = np.flatnonzero(coef)
        state.g[points] = q[points] - kernel.expand(state.rows(points), X[support], coef[support])

    if beta.any():
        recompute_gradient(np.arange(len(beta)))
    if len(beta) > WHOLE_UP_TO and not isinstance(kernel, Linear) and 1e-9 < lengths.max() < 1e9:
        # float32 rows take half the time and room. Where their error could matter, float64 has
        # the last word.
        with np.errstate(over="ignore", invalid="ignore"):
            error = _rounds(state, 0.9 * tol, watch, np.float32, cache_bytes)
        if not np.isfinite(error + state.g.sum()):  # a wild value has overflowed
            recompute_gradient(np.arange(len(beta)))
            error = _rounds(state, tol, watch, np.float64, cache_bytes)
        while state.gap() + 3 * error > tol:
            recompute_gradient(np.flatnonzero(state.unsettled(within=tol + 10 * error)))
            if state.gap() <= tol:
                break
            _rounds(state, 0.9 * tol, watch, np.float64, cache_bytes)
    else:
        _rounds(state, tol, watch, np.float64, cache_bytes)
    watch.require_precision(state)
    return problem.solution(beta, state.g)


@dataclass(frozen=True)
class State:
    """Some points of a problem, with the beta and the gradient g that the solver is changing."""

    kernel: Kernel
    X: Data
    lengths: np.ndarray
    """sqrt(k(x, x))"""
    beta: np.ndarray
    g: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def rows(self, points: np.ndarray) -> Data:
        """The rows of X behind these multipliers. In regression, two share each row."""
        return self.X[points if len(self.beta) == self.X.shape[0] else points % self.X.shape[0]]

    def part(self, points: np.ndarray) -> "State":
        """The smaller problem in which only these points' multipliers may move."""
        arrays = self.lengths, self.beta, self.g, self.lower, self.upper
        return State(self.kernel, self.rows(points), *(array[points] for array in arrays))

    def free(self) -> np.ndarray:
        return (self.lower < self.beta) & (self.beta < self.upper)

    def gap(self) -> float:
        least, greatest = bias_interval(self.beta, self.g, self.lower, self.upper)
        return least - greatest

    def unsettled(self, within: float = 0.0) -> np.ndarray:
        """Which points are in a pair that breaks the KKT conditions, or comes `within` of it."""
        least, greatest = bias_interval(self.beta, self.g, self.lower, self.upper)
        rising = (self.beta < self.upper) & (self.g >= greatest - within)
        return rising | (self.beta > self.lower) & (self.g <= least + within)

    def worst_violators(self, count: int, besides: np.ndarray) -> np.ndarray:
        """Up to `count` points: half most eager to rise, half most eager to fall."""
        chosen = []
        for can_move, pull in (self.beta < self.upper, self.g), (self.beta > self.lower, -self.g):
            can_move[besides] = False
            points = np.flatnonzero(can_move)
            if len(points) > count // 2:
                points = points[np.argpartition(-pull[points], count // 2)[: count // 2]]
            chosen.append(points)
        return np.union1d(*chosen)


class Watch:
    """Reports progress, and ends a fit that cannot succeed."""

    def __init__(
        self, state: State, tol: float, hard_margin: bool, report: Callable[[float], None]
    ) -> None:
        self._state, self._tol, self._hard_margin, self._report = state, tol, hard_margin, report
        self._steps_left = 10_000_000 + 2000 * len(state.beta)
        self._first_gap = 0.0
        self.rounds = 0

    def show(self, gap: float) -> None:
        """Progress is the share of the way from the first gap to tol, on a log scale."""
        self._first_gap = max(self._first_gap, gap, 2 * self._tol)
        way = np.log(self._first_gap / max(gap, self._tol))
        self._report(float(way / np.log(self._first_gap / self._tol)))

    def spend(self, steps: int) -> None:
        self._report(0.0)
        self._steps_left -= steps
        if self._steps_left < 0:
            raise NotConvergedError.with_gap(self._state.gap(), self._tol)

    def require_precision(self, state: State) -> None:
        """Stop once the multipliers are so large that rounding alone would exceed tol."""
        rounding = 2.0**-52 * state.lengths.max() * np.linalg.norm(state.beta * state.lengths)
        if self._hard_margin and not (rounding < 1e-6 and np.abs(state.beta).max() < 1e90):
            raise NotSeparableError.tried()
        if not rounding < max(self._tol, 1e-6) or np.isnan(state.g).any():
            raise NotConvergedError.with_gap(max(self._state.gap(), rounding), self._tol)


def _solve_whole(state: State, tol: float, watch: Watch) -> None:
    """Solve a problem that is small enough for its Gram matrix."""
    K = np.ascontiguousarray(state.kernel.gram(state.X, state.X))
    if len(K) < len(state.beta):
        K = np.tile(K, (2, 2))
    variables = state.beta, state.g, state.lower, state.upper
    burst = FIRST_BURST
    while smo_steps(K, *variables, float(tol), burst) == burst:
        watch.require_precision(state)
        watch.spend(2 * burst)
        newton_steps(K, *variables, work=burst)
        watch.require_precision(state)
        burst = min(2 * burst, LONGEST_BURST)


def _rounds(
    state: State, tol: float, watch: Watch, dtype: type, cache_bytes: int, outermost: bool = True
) -> float:
    """Improve the state in place until its gap is tol. Return the error that rows added to g."""
    size = len(state.beta)
    if size <= WHOLE_UP_TO:
        _solve_whole(state, tol, watch)
        return 0.0
    kernel, X = state.kernel, state.X
    # The linear kernel needs no rows: K beta = X (X^T beta).
    cache = None if isinstance(kernel, Linear) else RowCache(kernel, X, dtype, cache_bytes * 3 // 4)
    error, recent, longest = 0.0, np.array([], dtype=int), state.lengths.max() or 1.0
    while (gap := state.gap()) > tol and (dtype is np.float64 or error < 0.02):
        if outermost:
            watch.show(gap)
        watch.spend(WORKING_SET)
        watch.rounds += 1
        unsettled = state.unsettled()
        if unsettled.sum() < SHRINK_TO * size:
            # Most points are far from the margin: leave them out for a while ("shrinking").
            points = np.flatnonzero(unsettled)
            part = state.part(points)
            error += _rounds(part, max(tol, gap / 100), watch, dtype, cache_bytes // 4, False)
        else:
            crawling = watch.rounds > PATIENCE and state.free().sum() > WORKING_SET
            count = 2 * WORKING_SET if crawling else WORKING_SET
            # Keeping half of the last set stops the solver from undoing its own work.
            new = state.worst_violators(max(count - len(recent), count // 2), besides=recent)
            points = np.concatenate([new, recent])
            part = state.part(points)
            _solve_whole(part, max(tol, gap / 10), watch)
            recent = points[np.argsort(~part.free(), kind="stable")[: count // 2]]

        moved, change = points, part.beta - state.beta[points]
        if size > X.shape[0]:  # a point's two multipliers share one row
            moved, owner = np.unique(points % X.shape[0], return_inverse=True)
            change = np.bincount(owner, change)
        moved, change = moved[change != 0], change[change != 0]
        g_by_point = state.g.reshape(-1, X.shape[0])
        g_by_point -= cache.dot(moved, change) if cache else kernel.expand(X, X[moved], change)
        # The part's own gradient shows the rows' error, which grows with a point's length.
        drift = np.abs(state.g[points] - part.g) / (part.lengths + 1e-9 * longest)
        error += longest * drift.max()
        state.beta[points], state.g[points] = part.beta, part.g
    return error
