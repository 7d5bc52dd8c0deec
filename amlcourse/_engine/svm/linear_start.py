"""Multipliers near the optimum of a large linear problem, from which SMO has little left to do.

With a linear kernel, w = X^T beta is at hand, and two methods use that. Neither decides the
result: SMO checks the KKT conditions, and goes on wherever they stopped. The problem is smo.py's:
maximise q . beta - 1/2 |w|^2 within a box, with sum(beta) fixed.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from amlcourse._engine.svm.coordinates import coordinate_ascent
from amlcourse._engine.svm.problem import DualProblem, by_point
from amlcourse._engine.svm.proximal import proximal_newton

POINTS_PER_FEATURE = 10  # with fewer, a Newton step on all features costs more than it gains


def linear_start(problem: DualProblem, report: Callable[[float], None]) -> np.ndarray:
    """Feasible signed multipliers that are at least as good as the problem's own start."""
    X = problem.K.X
    q, start, lower, upper = problem.signed()
    is_tall = X.shape[0] >= POINTS_PER_FEATURE * X.shape[1]
    if problem.hard_margin or not (is_tall or sparse.issparse(X)):
        return start
    method = coordinate_ascent if sparse.issparse(X) else proximal_newton

    def objective(beta: np.ndarray) -> float:
        w = by_point(beta, X.shape[0]) @ X
        return q @ beta - w @ w / 2

    with np.errstate(all="ignore"):  # what overflows is discarded below
        beta = method(problem, report)
        # The multipliers between their bounds take up what is left of the equality's error.
        excess, room = beta.sum() - start.sum(), np.minimum(beta - lower, upper - beta)
        if room.sum() < abs(excess) - 1e-14 * np.abs(beta).sum():
            room = beta - lower if excess > 0 else upper - beta
        beta = (beta - excess * room / (room.sum() or 1)).clip(lower, upper)
        return beta if objective(beta) > objective(start) else start
