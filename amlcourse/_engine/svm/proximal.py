"""A linear SVM on many dense points, by Newton steps on w and b.

Subtracting sum_n (beta_n - centre_n)^2 / (2 rate_n) from the dual rounds off the hinge's corner.
Then beta_n = clip(centre_n + rate_n r_n), for the residual r_n = q_n - w . x_n - b, and the primal
is piecewise quadratic in (w, b). Each stage moves the centre to the last solution and makes the
corner sharper: this is the proximal point method, with a semismooth Newton method inside.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from amlcourse._engine.jit import jit
from amlcourse._engine.parallel import slices
from amlcourse._engine.svm.problem import DualProblem, by_point, kkt_interval

STAGES, NEWTON_STEPS = 12, 50
SHARPER = 8  # from one stage to the next
SETTLED = 0.1  # a stage ends once no residual moves by more than this fraction of the corner
BLOCK_ENTRIES = 2**17


def proximal_newton(problem: DualProblem, report: Callable[[float], None]) -> np.ndarray:
    X = np.asarray(problem.K.X, dtype=float)
    q, beta, lower, upper = problem.signed()
    (N, D), total = X.shape, beta.sum()
    w, r = np.zeros(D), q.copy()
    pull = by_point(beta, N) @ X  # X^T beta, which at the optimum is w
    width = 2 * max(problem.scale, np.abs(q).mean())  # of the rounded corner
    change, curvature = np.empty(len(q)), np.empty(len(q))

    def is_optimal(g: np.ndarray) -> bool:
        least, greatest = kkt_interval(beta, g, lower, upper)
        return not least - greatest > problem.allowed_gap / 2

    for stage in range(STAGES):
        report(stage / STAGES)
        model = beta.copy(), (upper - lower) / width, lower, upper
        along, step, least = np.zeros(N), 0.0, 1e-6 * model[1].mean()
        for _ in range(NEWTON_STEPS):
            _move(r, along, step, *model, beta, change, curvature)
            pull += _weighted_sum(X, by_point(change, N))
            if step and abs(step) * np.abs(along).max() < SETTLED * width:
                break
            descent = np.append(pull - w, beta.sum() - total)
            hessian = _hessian(X, by_point(curvature, N), least)
            _, direction, failed = lapack.dposv(hessian, descent)
            if failed:
                return beta
            dw, db = direction[:-1], direction[-1]
            along = X @ dw + db
            step = _best_step(r, along, *model, w @ dw + total * db, dw @ dw, descent @ direction)
            w += step * dw
            if not step:
                break
        # r is only the gradient once w has reached X^T beta.
        if is_optimal(r) and is_optimal(q - np.resize(X @ pull, len(q))):
            break
        width /= SHARPER
    return beta


def _weighted_sum(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(weights != 0)
    return weights @ X if 4 * len(rows) > len(X) else weights[rows] @ X[rows]


def _hessian(X: np.ndarray, curvature: np.ndarray, least: float) -> np.ndarray:
    """Of the primal in (w, b). Only the points in the rounded corner count."""
    D, points = X.shape[1], np.flatnonzero(curvature != 0)
    hessian = np.diag(np.append(np.ones(D), least))
    for some in slices(len(points), max(256, BLOCK_ENTRIES // D)):
        rows = _scaled_rows(X, points[some], curvature)
        hessian += rows.T @ rows
    return hessian


@jit()
def _scaled_rows(X: np.ndarray, points: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    rows = np.empty((len(points), X.shape[1] + 1))
    for i, n in enumerate(points):
        x, row, root = X[n], rows[i], np.sqrt(curvature[n])
        for d in range(len(x)):
            row[d] = root * x[d]
        row[-1] = root
    return rows


@jit(fastmath={"contract"})
def _move(
    r: np.ndarray,
    along: np.ndarray,
    step: float,
    centre: np.ndarray,
    rate: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    beta: np.ndarray,
    change: np.ndarray,
    curvature: np.ndarray,
) -> None:
    """Take the step in r, and bring beta up to date. In regression, `along` serves twice."""
    for half in r.reshape(-1, len(along)):
        for n in range(len(along)):
            half[n] -= step * along[n]
    for n in range(len(r)):
        wanted = centre[n] + rate[n] * r[n]
        clipped = min(max(wanted, lower[n]), upper[n])
        change[n], beta[n] = clipped - beta[n], clipped
        curvature[n] = rate[n] if clipped == wanted else 0.0


@jit(fastmath={"contract", "reassoc"}, error_model="numpy")
def _best_step(
    r: np.ndarray,
    along: np.ndarray,
    centre: np.ndarray,
    rate: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    linear: float,
    quadratic: float,
    first_fall: float,
) -> float:
    """Where the primal's slope along the direction is nearly zero: Newton's method in a bracket."""
    if not first_fall > 0:
        return 0.0
    N, step, short, long = len(along), 1.0, 0.0, np.inf
    for _ in range(60):
        slope, bend = linear + step * quadratic, quadratic
        for start in range(0, len(r), N):
            own = slice(start, start + N)
            rs, centres, rates, lows, highs = r[own], centre[own], rate[own], lower[own], upper[own]
            for n in range(N):
                wanted = centres[n] + rates[n] * (rs[n] - step * along[n])
                clipped = min(max(wanted, lows[n]), highs[n])
                slope -= clipped * along[n]
                bend += rates[n] * along[n] ** 2 if clipped == wanted else 0.0
        if abs(slope) <= 0.01 * first_fall:
            break
        short, long = (step, long) if slope < 0 else (short, step)
        step -= slope / bend
        if not short < step < long:
            step = (short + long) / 2 if long < np.inf else 4 * short
    return step
