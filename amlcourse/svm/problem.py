"""The one dual problem behind every support vector method, and its optimality conditions."""

from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import assert_all_finite, column_or_1d

from amlcourse._engine.kernels.data import Data
from amlcourse.kernels import Kernel


@dataclass(frozen=True)
class DualProblem:
    """Maximise  sum_n p_n a_n - 1/2 sum_nm a_n a_m t_n t_m k(x_n, x_m)

    subject to 0 <= a_n <= C, with sum_n a_n t_n held at the value that it has at `start`.
    Classification has p_n = 1 and sum_n a_n t_n = 0. Regression has two multipliers a point:
    t is then twice as long as X, and multiplier N + n belongs to point n again.
    """

    kernel: Kernel
    X: Data
    t: np.ndarray
    p: np.ndarray
    C: float
    start: np.ndarray
    """Multipliers that meet the constraints. The nearer the optimum, the faster SMO ends."""
    unit: float = 1.0
    """What `tol` is a share of, in the units of p. In classification, the margin of 1."""

    def box(self) -> tuple[np.ndarray, np.ndarray]:
        """The lower and upper limits of the signed multipliers, beta_n = a_n t_n."""
        return np.where(self.t > 0, 0.0, -self.C), np.where(self.t > 0, self.C, 0.0)

    def solution(self, beta: np.ndarray, gradient: np.ndarray) -> "DualSolution":
        """Read the answer from beta and the objective's gradient there, t p - K beta."""
        lower, upper = self.box()
        free = (lower < beta) & (beta < upper)
        if free.any():
            b = gradient[free].mean()
        else:
            ends = np.array(bias_interval(beta, gradient, lower, upper))
            b = ends[np.isfinite(ends)].mean()
        objective = beta @ (self.t * self.p + gradient) / 2
        return DualSolution(np.abs(beta), float(b), float(objective), gradient)


@dataclass(frozen=True)
class DualSolution:
    """The multipliers a (N,), the bias b and the maximised objective L_d."""

    a: np.ndarray
    b: float
    objective: float
    gradient: np.ndarray = field(repr=False)
    """For each multiplier, the b that would put its point exactly on the margin."""


def by_point(beta: np.ndarray, X: Data) -> np.ndarray:
    """The sum of each point's signed multipliers: its weight in y(x)."""
    return beta.reshape(-1, X.shape[0]).sum(axis=0)


def bias_interval(
    beta: np.ndarray, gradient: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> tuple[float, float]:
    """The least and the greatest b that the KKT conditions allow.

    gradient_n is the b that would put point n exactly on its margin. A beta_n that could still
    rise needs b >= gradient_n, and one that could fall needs b <= gradient_n. So beta is optimal
    when least <= greatest, and least - greatest is the KKT gap that solvers drive below `tol`.
    """
    least = np.where(beta < upper, gradient, -np.inf).max()
    greatest = np.where(beta > lower, gradient, np.inf).min()
    return float(least), float(greatest)


def classification_problem(
    kernel: Kernel, X: Data, t: np.ndarray, C: float, guess: np.ndarray | None = None
) -> DualProblem:
    """The SVM's dual. `guess` holds the multipliers of a similar problem, for a warm start."""
    start = np.zeros(len(t))
    if guess is not None and guess.any():
        start = np.minimum(guess, C)
        totals = start[t < 0].sum(), start[t > 0].sum()
        if abs(totals[0] - totals[1]) > 1e-13 * max(totals):
            start[t == (-1 if totals[0] > totals[1] else 1)] *= min(totals) / max(totals)
    return DualProblem(kernel, X, t, np.ones(len(t)), C, start)


def as_targets(t: Any, n_points: int) -> np.ndarray:
    """Check that t holds one target for each point, and both of -1 and +1."""
    t = np.asarray(t)
    if t.shape not in ((n_points,), (n_points, 1)):
        raise ValueError(f"{n_points} points need {n_points} targets, but t has shape {t.shape}.")
    found = set(t.ravel().tolist())
    if t.dtype == bool or not found <= {-1, 1}:
        raise ValueError(
            f"The targets must be -1 and +1, but t holds {sorted(found, key=str)[:5]}. Convert "
            "them with np.where(y == positive_class, 1, -1), or use SVC, which takes any labels."
        )
    if len(found) < 2:
        raise ValueError("t holds only one class. A margin needs points with both -1 and +1.")
    return t.ravel().astype(float)


def as_real_targets(y: Any, n_points: int) -> np.ndarray:
    """Check that y holds one finite number for each point."""
    if y is None:
        raise ValueError("Regression requires y to be passed, but the target y is None.")
    try:
        y = column_or_1d(y, dtype=float, warn=True)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Regression needs one number a point as its target: {error}") from None
    assert_all_finite(y, input_name="y")
    if len(y) != n_points:
        raise ValueError(f"X has {n_points} points, but y has {len(y)} targets.")
    return y


def as_penalty(C: Any) -> float:
    """Check C, which is infinite for a hard margin."""
    if not (isinstance(C, Real) and float(C) > 0):
        raise ValueError(f"C must be above zero (np.inf gives a hard margin), not {C!r}.")
    return float(C)
