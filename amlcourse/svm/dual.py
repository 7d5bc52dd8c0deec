"""The SVM's dual from a Gram matrix, and two certificates that a solution is optimal."""

import math
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from amlcourse._engine.kernels.precomputed import as_gram
from amlcourse._engine.limits import require_positive
from amlcourse.kernels.precomputed import Precomputed
from amlcourse.svm.convex import solve_with_cvxpy
from amlcourse.svm.problem import (
    DualProblem,
    DualSolution,
    as_penalty,
    as_targets,
    classification_problem,
)
from amlcourse.svm.working_set import CACHE_BYTES, solve_with_smo


def solve(
    problem: DualProblem,
    solver: str,
    tol: float,
    report: Callable[[float], None] = lambda fraction: None,
    cache_bytes: int = CACHE_BYTES,
) -> DualSolution:
    """Hand the dual problem to the solver of that name."""
    require_positive("tol", tol)
    if solver not in ("smo", "cvxpy"):
        raise ValueError(f"solver must be 'smo' or 'cvxpy', not {solver!r}.")
    unit = 2.0 ** round(math.log2(problem.unit))  # a power of two, so that a = C stays exact
    p, C, start = problem.p / unit, problem.C / unit, problem.start / unit
    scaled = replace(problem, p=p, C=C, start=start, unit=1.0)
    if solver == "smo":
        found = solve_with_smo(scaled, tol, report, cache_bytes)
    else:
        found = solve_with_cvxpy(scaled, tol)
    objective = found.objective * unit * unit
    return DualSolution(found.a * unit, found.b * unit, objective, found.gradient * unit)


def solve_dual(
    K: Any, t: Any, C: float = np.inf, solver: str = "cvxpy", tol: float = 1e-6
) -> DualSolution:
    """Maximise L_d(a) = sum_n a_n - 1/2 sum_nm a_n a_m t_n t_m K_nm

    subject to 0 <= a_n <= C and sum_n a_n t_n = 0. K is (N, N) and t holds -1 and +1.
    A multiplier at a bound is exactly 0 or exactly C.

    >>> X = np.array([[0.0], [2.0], [3.0]])
    >>> solution = solve_dual(X @ X.T, [-1, 1, 1])
    >>> solution.a.round(6), round(solution.b, 6), round(solution.objective, 6)
    (array([0.5, 0.5, 0. ]), -1.0, 0.5)
    """
    K = as_gram(K)
    points, t = np.arange(len(K)), as_targets(t, len(K))
    return solve(classification_problem(Precomputed(K), points, t, as_penalty(C)), solver, tol)


@dataclass(frozen=True)
class KKTResiduals:
    """How far each KKT condition is from holding, at its worst point. All are 0 at the optimum."""

    box: float
    """0 <= a_n <= C"""
    balance: float
    """sum_n a_n t_n = 0"""
    margin: float
    """t_n y(x_n) >= 1 - xi_n, where only a point with a_n = C may have slack"""
    complementarity: float
    """a_n (t_n y(x_n) - 1 + xi_n) = 0"""

    @property
    def worst(self) -> float:
        return max(astuple(self))


def kkt_residuals(K: Any, t: Any, a: Any, b: float, C: float = np.inf) -> KKTResiduals:
    """Measure the KKT conditions for multipliers a (N,) and bias b, from any solver.

    >>> kkt_residuals([[0.0, 0.0], [0.0, 4.0]], [-1, 1], a=[0.5, 0.5], b=-1.0).worst
    0.0
    """
    t, a, margins = _margins(K, t, a, b)
    may_have_slack = a >= as_penalty(C) * (1 - 1e-6)
    xi = np.where(may_have_slack, np.maximum(0, 1 - margins), 0)
    return KKTResiduals(
        box=float(max(0, -a.min(), a.max() - C)),
        balance=float(abs(a @ t)),
        margin=float(max(0, (1 - xi - margins).max())),
        complementarity=float(np.abs(a * (margins - 1 + xi)).max()),
    )


@dataclass(frozen=True)
class DualityGap:
    """For feasible multipliers, dual <= optimum <= primal."""

    primal: float
    dual: float

    @property
    def gap(self) -> float:
        return self.primal - self.dual


def duality_gap(K: Any, t: Any, a: Any, b: float, C: float = np.inf) -> DualityGap:
    """The dual objective at a, and the primal one at w = sum_n a_n t_n phi(x_n) and b.

    A hard margin allows no slack, so w and b are first stretched until every point meets its
    constraint. If a point is on the wrong side, no stretch does, and the primal is infinite.
    """
    t, a, margins = _margins(K, t, a, b)
    half_w_squared = a @ (margins - t * b) / 2
    if np.isfinite(as_penalty(C)):
        primal = half_w_squared + C * np.maximum(0, 1 - margins).sum()
    else:
        primal = half_w_squared / min(margins.min(), 1) ** 2 if margins.min() > 0 else np.inf
    return DualityGap(float(primal), float(a.sum() - half_w_squared))


def _margins(K: Any, t: Any, a: Any, b: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The checked t and a, and t_n y(x_n)."""
    K = as_gram(K)
    t, a = as_targets(t, len(K)), np.asarray(a, dtype=float).ravel()
    if a.shape != t.shape or not (np.isfinite(a).all() and np.isfinite(b)):
        raise ValueError(f"a must hold {len(t)} finite multipliers, and b must be finite.")
    return t, a, t * (K @ (a * t) + b)
