"""The dual problem in cvxpy, term by term as on the slides.

cvxpy takes a second to import, so each function imports it when called.
"""

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from amlcourse._engine.kernels.precomputed import require_symmetric
from amlcourse.kernels.precomputed import gram_factor
from amlcourse.svm.problem import DualProblem, DualSolution, bias_interval
from amlcourse.svm.working_set import solve_with_smo

MAX_DUAL_SIZE = 5000  # time grows with the cube of this


def solve_with_cvxpy(problem: DualProblem, tol: float) -> DualSolution:
    """Solve the dual problem with an interior-point method, which holds the whole Gram matrix."""
    t, p = problem.t, problem.p
    if len(t) > MAX_DUAL_SIZE:
        raise ValueError(
            f"This dual has {len(t):,} multipliers, and the limit for cvxpy is "
            f"{MAX_DUAL_SIZE:,}. Use solver='smo', which never holds the whole Gram matrix."
        )
    K = problem.kernel.gram(problem.X, problem.X)
    require_symmetric(K)
    copies = len(t) // len(K)
    Phi, K = gram_factor(K), np.tile(K, (copies, copies))

    def gap(a: np.ndarray) -> float:
        least, greatest = bias_interval(a * t, t * p - K @ (a * t), *problem.box())
        return least - greatest

    # The start is optimal for a tube that holds every point, or nu = 1.
    a = problem.start if gap(problem.start) <= 0 else _interior_point(problem, K, Phi)
    if gap(a) > max(tol, 1e-3):  # too ill-conditioned for cvxpy: SMO goes on from here
        return solve_with_smo(replace(problem, start=a), tol)
    return problem.solution(a * t, t * p - K @ (a * t))


def _interior_point(problem: DualProblem, K: np.ndarray, Phi: np.ndarray) -> np.ndarray:
    """The multipliers that cvxpy finds for K = Phi Phi^T, or the start if it finds none."""
    import cvxpy as cp

    t, p, C = problem.t, problem.p, problem.C
    # Measure a in a unit that brings the solver's numbers near 1.
    spread = float(Phi.var(axis=0).sum()) or 1.0
    height = max(1.0, float(np.median(np.abs(p))))
    unit = min(C, problem.start.max() or height / spread)
    if len(t) > len(Phi):  # noisy targets put many multipliers at C, however large it is
        unit = np.sqrt(unit * C)

    a = cp.Variable(len(t))
    signed: Any = cp.multiply(a, t)
    constraints = [a @ t == problem.start @ t / unit, a >= 0]
    if len(t) > len(Phi):  # with a variable for each point's sum, the quadratic is not singular
        pairs, signed = signed, cp.Variable(len(Phi))
        constraints.append(signed == pairs[: len(Phi)] + pairs[len(Phi) :])
    if Phi.shape[1] < len(Phi) / 2:  # the same term, in the form that is faster at low rank
        quadratic = cp.sum_squares(np.sqrt(unit) * Phi.T @ signed)
    else:
        quadratic = cp.quad_form(signed, cp.psd_wrap(unit * Phi @ Phi.T))
    L_d = p @ a - quadratic / 2
    if np.isfinite(C):
        constraints.append(a <= C / unit)
    if not solved(cp.Problem(cp.Maximize(L_d / height), constraints)):
        return problem.start  # SMO can tell an unbounded problem from a hard one
    b = height * float(constraints[0].dual_value)
    return _snap_to_bounds(problem, K, unit * np.asarray(a.value), b, spread)


def _snap_to_bounds(
    problem: DualProblem, K: np.ndarray, a: np.ndarray, b: float, spread: float
) -> np.ndarray:
    """An interior-point method leaves 1e-10 where it means 0, and support vectors need the 0.

    Of a multiplier's distance from a bound and its point's distance from the margin, KKT makes
    one zero: take it to be the smaller.
    """
    t, C = problem.t, problem.C
    beyond_margin = t * (K @ (a * t) + b) - problem.p
    weight = max(spread, 1 / C)
    snapped = np.where(a * weight < beyond_margin, 0.0, a.clip(0, C))
    snapped[(C - a) * weight < -beyond_margin] = C
    # The equality must hold again. The free multipliers take up the change, if they have room.
    excess = (snapped - problem.start) @ t
    room = np.minimum(snapped, C - snapped)
    if room.sum() < abs(excess) - 1e-12 * snapped.sum():
        room = np.where(t * excess > 0, snapped, 0 if np.isinf(C) else C - snapped)
    return (snapped - t * excess * room / (room.sum() or 1)).clip(0, C)


def solved(problem: Any) -> bool:
    """Solve a cvxpy problem tightly, and say whether that worked."""
    import cvxpy as cp

    with warnings.catch_warnings(), suppress(cp.SolverError):
        # "Inaccurate" means short of these tolerances, yet within the reduced ones.
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        problem.solve(cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-12, tol_feas=1e-12)
    return problem.status in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE)
