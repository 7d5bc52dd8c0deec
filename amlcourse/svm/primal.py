"""The primal problems of classification and regression in cvxpy, term by term as on the slides."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from amlcourse._engine.kernels.data import as_vectors
from amlcourse._engine.kernels.products import dense
from amlcourse._engine.limits import require_positive
from amlcourse.svm.convex import solved
from amlcourse.svm.errors import NotConvergedError, NotSeparableError
from amlcourse.svm.linear import as_training_set
from amlcourse.svm.problem import as_penalty, as_real_targets


@dataclass(frozen=True)
class PrimalSolution:
    """The weights w (D,), the bias b, the slacks (N,) and the minimised objective."""

    w: np.ndarray
    b: float
    slack: np.ndarray
    objective: float


def solve_primal(X: Any, t: Any, C: float = np.inf) -> PrimalSolution:
    """Minimise 1/2 |w|^2 + C sum_n xi_n  subject to  t_n (w . x_n + b) >= 1 - xi_n, xi_n >= 0.

    X is (N, D) and t holds -1 and +1. With C infinite, the hard margin, every xi_n is 0.

    >>> solution = solve_primal([[0.0], [2.0]], [-1, 1])
    >>> solution.w.round(6), round(solution.b, 6)
    (array([1.]), -1.0)
    """
    import cvxpy as cp

    X, t = as_training_set(X, t)
    C = as_penalty(C)
    # The solver's tolerances suit numbers near 1. Moving the origin changes only b, and a
    # change of unit only w and C.
    origin = X.mean(axis=0)
    unit = float(np.sqrt(X.var(axis=0).mean())) or 1.0
    x, penalty = (X - origin) / unit, C * unit**2

    w: Any = cp.Variable(X.shape[1])
    if np.isinf(C):  # however small a feature is, a hard margin may have to use it
        beyond_rounding = np.ptp(X, axis=0) > 1e-12 * np.abs(origin)
        w = w / np.where(beyond_rounding, x.std(axis=0), 1)
    b = cp.Variable()
    y = x @ w + b
    if np.isinf(C):
        objective = cp.sum_squares(w) / 2
        constraints = [cp.multiply(t, y) >= 1]
    else:
        xi = cp.Variable(len(t))
        objective = cp.sum_squares(w) / 2 + penalty * cp.sum(xi)
        constraints = [cp.multiply(t, y) >= 1 - xi, xi >= 0]
    _minimise(objective, constraints, penalty)

    weights = np.asarray(w.value) / unit
    scores = (X - origin) @ weights
    bias = float(np.asarray(b.value)) if np.isinf(C) else _middle_bias(scores, t)
    slack = np.zeros(len(t)) if np.isinf(C) else np.maximum(0, 1 - t * (scores + bias))
    value = weights @ weights / 2 + (0 if np.isinf(C) else C * slack.sum())
    return PrimalSolution(weights, float(bias - origin @ weights), slack, float(value))


def _middle_bias(scores: np.ndarray, t: np.ndarray) -> float:
    """The middle of the interval of b that minimises the total slack, which may be one point.

    The total slack's slope starts at minus the number of positives, and rises by 1 at each b
    that puts a point on its margin.
    """
    kinks, positives = np.sort(t - scores), int((t > 0).sum())
    return float(kinks[positives - 1 : positives + 1].mean())


@dataclass(frozen=True)
class TubeSolution:
    """The weights w (D,), the bias b, the slacks (N,) above and below the tube, the objective."""

    w: np.ndarray
    b: float
    slack_above: np.ndarray
    slack_below: np.ndarray
    objective: float


def solve_svr_primal(X: Any, y: Any, C: float = 1.0, epsilon: float = 0.1) -> TubeSolution:
    """Minimise C sum_n (xi_n + xi~_n) + 1/2 |w|^2, with f(x) = w . x + b and xi, xi~ >= 0,

    subject to  y_n <= f(x_n) + epsilon + xi_n  and  y_n >= f(x_n) - epsilon - xi~_n.

    >>> solution = solve_svr_primal([[0.0], [2.0]], [0.0, 3.0], C=10.0, epsilon=0.5)
    >>> solution.w.round(6), round(solution.b, 6)
    (array([1.]), 0.5)
    """
    import cvxpy as cp

    X = dense(as_vectors(X)).astype(float)
    y = as_real_targets(y, len(X))
    require_positive("C", C)
    require_positive("epsilon", epsilon, or_zero=True)
    # As in solve_primal, and likewise for the targets.
    origin, level = X.mean(axis=0), np.median(y)
    x_unit = float(np.sqrt(X.var(axis=0).mean())) or 1.0
    y_unit = max(np.abs(y - level).mean(), epsilon) or 1.0
    x, target = (X - origin) / x_unit, (y - level) / y_unit
    tube, penalty = epsilon / y_unit, C * x_unit**2 / y_unit

    w, b = cp.Variable(X.shape[1]), cp.Variable()
    xi, xi_tilde = cp.Variable(len(y), nonneg=True), cp.Variable(len(y), nonneg=True)
    f = x @ w + b
    objective = penalty * cp.sum(xi + xi_tilde) + cp.sum_squares(w) / 2
    constraints = [target <= f + tube + xi, target >= f - tube - xi_tilde]
    _minimise(objective, constraints, penalty)

    weights = np.asarray(w.value) * y_unit / x_unit
    residuals = y - level - (X - origin) @ weights
    # The total slack has a kink wherever a point meets an edge, and is least at their median.
    bias = np.median([residuals - epsilon, residuals + epsilon])
    above, below = (np.maximum(0, side * (residuals - bias) - epsilon) for side in (1, -1))
    value = C * (above + below).sum() + weights @ weights / 2
    return TubeSolution(weights, float(level + bias - origin @ weights), above, below, float(value))


def _minimise(objective: Any, constraints: list[Any], penalty: float) -> None:
    """Solve, and again in a larger unit if the objective proves huge: cvxpy is then unreliable."""
    import cvxpy as cp

    unit = min(penalty, 1.0)
    for _ in range(8):
        problem: Any = cp.Problem(cp.Minimize(objective / unit), constraints)
        if solved(problem):
            if problem.value < 1e7:
                return
            unit *= problem.value
        elif np.isinf(penalty) and not solved(cp.Problem(cp.Minimize(0), constraints)):
            raise NotSeparableError.tried("by a hyperplane")
        else:
            unit *= 1e4
    raise NotConvergedError.with_gap(np.inf, 1e-3)
