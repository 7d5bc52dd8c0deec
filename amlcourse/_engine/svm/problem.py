"""The dual problem as the two solvers receive it, and the KKT gap at which they stop."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from amlcourse._engine.kernels.precomputed import require_symmetric
from amlcourse._engine.limits import require_positive
from amlcourse._engine.svm.gram import Gram

MAX_CVXPY_SIZE = 5000  # time grows with the cube of this


@dataclass
class DualProblem:
    """The arguments of `amlcourse.svm.dual.solve_qp`."""

    K: Gram
    t: np.ndarray
    p: np.ndarray
    C: np.ndarray
    s: float
    start: np.ndarray
    tol: float
    scale: float

    def __post_init__(self) -> None:
        require_positive("tol", self.tol)
        if self.s > 0 and (self.t > 0).all():
            self.C = np.minimum(self.C, 2 * self.s)  # a bound out of reach may as well be near

    @property
    def hard_margin(self) -> bool:
        """C is infinite for all points or for none."""
        return bool(self.C[0] == np.inf)

    def box(self) -> tuple[np.ndarray, np.ndarray]:
        """The lower and upper limits of the signed multipliers, beta_n = a_n t_n."""
        far_end = self.t * self.C
        return np.minimum(far_end, 0.0), np.maximum(far_end, 0.0)

    @property
    def allowed_gap(self) -> float:
        """The KKT gap at which the problem counts as solved."""
        return self.tol * self.scale

    def signed(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """q, a new start, lower and upper: maximise q . beta - 1/2 beta K beta within that box."""
        return self.t * self.p, self.t * self.start, *self.box()

    @cached_property
    def whole_gram(self) -> np.ndarray:
        """K as an array, which only cvxpy needs."""
        if len(self.t) > MAX_CVXPY_SIZE:
            raise ValueError(
                f"This dual has {len(self.t):,} multipliers, and the limit for cvxpy is "
                f"{MAX_CVXPY_SIZE:,}. Use solver='smo', which never holds the whole Gram matrix."
            )
        K = self.K.toarray()
        require_symmetric(K)
        return K


def by_point(beta: Any, N: int) -> Any:
    """Each of N points' weight in y(x): its beta_n, or in regression the sum of its two."""
    return beta if beta.shape[0] == N else beta[:N] + beta[N:]


def kkt_interval(
    beta: np.ndarray, g: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> tuple[float, float]:
    """The least and the greatest b that the KKT conditions allow.

    The gradient g_n is the b that would put point n exactly on its margin. A beta_n that could
    still rise needs b >= g_n, and one that could fall needs b <= g_n. So beta is optimal when
    least <= greatest, and least - greatest is the KKT gap that solvers drive below `tol`.
    """
    least = np.where(beta < upper, g, -np.inf).max()
    greatest = np.where(beta > lower, g, np.inf).min()
    return float(least), float(greatest)
