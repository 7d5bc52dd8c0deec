"""A linear SVM on sparse points, by dual coordinate ascent (Hsieh et al. 2008).

That method has no bias. An augmented Lagrangian keeps sum(beta) fixed, and its multiplier is b.
"""

from collections.abc import Callable

import numpy as np

from amlcourse._engine.jit import jit
from amlcourse._engine.kernels.compressed import compressed
from amlcourse._engine.kernels.products import squared_lengths
from amlcourse._engine.svm.problem import DualProblem, by_point

BURSTS, EPOCHS = 50, 20  # between two bursts, Ctrl-C is heard and every point is looked at again
PENALTY = 0.05  # on the equality's error, as a fraction of the mean |x|^2


def coordinate_ascent(problem: DualProblem, report: Callable[[float], None]) -> np.ndarray:
    X = problem.K.X
    q, beta, lower, upper = problem.signed()
    w, lengths = by_point(beta, X.shape[0]) @ X, squared_lengths(X)
    rows, penalty = compressed(X), PENALTY * lengths.mean() or 1.0
    b_and_excess, enough = np.zeros(2), problem.allowed_gap / 2
    for burst in range(BURSTS):
        report(burst / BURSTS)
        if _ascend(*rows, lengths, q, lower, upper, penalty, enough, burst, beta, w, b_and_excess):
            break
    return beta


@jit(fastmath={"contract", "reassoc"}, error_model="numpy")
def _ascend(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    lengths: np.ndarray,
    q: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    penalty: float,
    enough: float,
    seed: int,
    beta: np.ndarray,
    w: np.ndarray,
    b_and_excess: np.ndarray,
) -> bool:
    """Whether the KKT conditions hold. It stops after the work of EPOCHS passes over all points."""
    b, excess = b_and_excess
    order, size, worst, work = np.arange(len(q)), len(q), np.inf, 0
    random = np.uint64(seed)
    is_solved = False
    while work < EPOCHS * len(q) and not is_solved:
        for i in range(size - 1, 0, -1):  # a shuffle that leaves numba's own generator alone
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            j = ((random >> np.uint64(32)) * np.uint64(i + 1)) >> np.uint64(32)
            order[i], order[j] = order[j], order[i]
        was_whole, limit, worst, kept = size == len(q), worst, 0.0, 0
        for i in range(size):
            n = order[i]
            point = n if n < len(lengths) else n - len(lengths)
            r = q[n] - b - penalty * excess
            for k in range(starts[point], starts[point + 1]):
                r -= w[columns[k]] * values[k]
            change = min(max(beta[n] + r / (lengths[point] + penalty), lower[n]), upper[n])
            change, beta[n] = change - beta[n], change
            if change != 0:
                worst, excess = max(worst, abs(r)), excess + change
                for k in range(starts[point], starts[point + 1]):
                    w[columns[k]] += change * values[k]
            if change != 0 or abs(r) <= limit:  # else it rests at a bound: leave it out for now
                order[kept], order[i] = n, order[kept]
                kept += 1
        b, work, size = b + penalty * excess, work + size + 1, kept
        if max(worst, penalty * abs(excess)) <= enough:
            is_solved, size, worst = was_whole, len(q), np.inf
    b_and_excess[0], b_and_excess[1] = b, excess
    return is_solved
