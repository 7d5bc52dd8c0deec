"""Novelty detection: a half-space or a ball in feature space that holds most of the data.

Both duals have multipliers 0 <= a_n <= 1 that sum to nu N. Only a point with a_n = 1 may lie
outside, so at most a share nu does, and at least that share are support vectors.
"""

from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin

from amlcourse._engine.kernels.data import Data
from amlcourse.kernels import Kernel
from amlcourse.kernels.estimator import KernelLike
from amlcourse.svm.machine import SupportVectorMachine
from amlcourse.svm.problem import DualProblem

SAMPLE = 64  # points from which the solver's start and unit are estimated


def novelty_problem(
    kernel: Kernel, X: Data, diagonal: np.ndarray, p: np.ndarray, nu: float
) -> DualProblem:
    """Maximise p . a - 1/2 a K a, with 0 <= a_n <= 1 and sum_n a_n = nu N."""
    size, total = len(p), nu * len(p)
    sample = np.random.default_rng(0).choice(size, min(size, SAMPLE), replace=False)
    K = kernel.gram(X, X[sample])
    # Start with all the weight on the points that equal weights would leave furthest outside.
    start = np.empty(size)
    start[np.argsort(total * K.mean(axis=1) - p)] = (total - np.arange(size)).clip(0, 1)
    C = min(1.0, 2 * total)  # a bound out of reach may as well be near the multipliers
    unit = _unit(K[sample], nu, size)
    rounding = 1e-10 * total * _middle(np.abs(diagonal))
    return DualProblem(kernel, X, np.ones(size), p, C, start, max(unit, rounding) or 1.0)


def _unit(K: np.ndarray, nu: float, size: int) -> float:
    """The data's variance in feature space, and less where a small nu makes all scores small."""
    own = (K.diagonal()[1:] + K.diagonal()[:-1]) / 2
    spreads = own - K.diagonal(1)  # half the squared distances of some pairs
    spreads = spreads[spreads > 1e-12 * np.abs(own)]
    if not len(spreads):
        return nu * float(np.abs(K).max())
    others = np.abs(K).sum() / np.abs(K.diagonal()).sum() - 1  # near each point, in the sample
    return float(_middle(spreads) * min(1, nu * (1 + others * size / len(K))))


def _middle(values: np.ndarray) -> float:
    """A median. np.median's overhead would be a tenth of a small fit."""
    return np.partition(values, len(values) // 2)[len(values) // 2]


class NoveltyDetector(OutlierMixin, SupportVectorMachine):
    """Accepts x where score_samples(x) >= offset_."""

    def __init__(
        self, nu: float = 0.5, kernel: KernelLike = None, solver: str = "smo", tol: float = 1e-3
    ) -> None:
        self.nu = nu
        self.kernel = kernel
        self.solver = solver
        self.tol = tol

    def _checked_nu(self) -> float:
        if not (isinstance(self.nu, Real) and 0 < self.nu <= 1):
            raise ValueError(
                "nu is the share of points that may be rejected, so above 0 and at most 1, "
                f"not {self.nu!r}."
            )
        return float(self.nu)

    def _enclose(
        self, kernel: Kernel, X: Data, diagonal: np.ndarray, p: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """The multipliers, and the level rho that (K a)_n - p_n reaches for a point inside."""
        problem = novelty_problem(kernel, X, diagonal, p, self._checked_nu())
        (solution,) = self._solve(lambda _: problem)
        a, rho = solution.a, -solution.b
        # Points on the boundary scatter about it by tol. Move it out to hold them all.
        near = (a < problem.C) & (solution.gradient > solution.b - 10 * self.tol * problem.unit)
        edge, support = np.flatnonzero(near), np.flatnonzero(a)
        if len(edge):
            rho = min(rho, (kernel.expand(X[edge], X[support], a[support]) - p[edge]).min())
        rounding = 1e-8 * problem.unit + 1e-14 * a @ np.abs(diagonal)
        return a, float(rho - rounding)


class OneClassSVM(NoveltyDetector):
    """Separate the data from the origin of feature space: accept x if w . phi(x) >= rho.

    Minimises 1/2 |w|^2 - nu N rho + sum_n xi_n with w . phi(x_n) >= rho - xi_n, which is
    Schoelkopf et al.'s problem in LIBSVM's scale. The boundary counts as inside.

    Parameters
    ----------
    nu : at most this share of the training points is rejected.
    kernel, solver : as in SVC.
    tol : the KKT gap at which SMO stops, relative to the data's spread in feature space.

    Attributes
    ----------
    support_, dual_coef_ : (S,) rows of X, and (1, S) their a_n, which sum to nu N.
    offset_, intercept_ : rho, and (1,) b = -rho.

    >>> from amlcourse.kernels import RBF
    >>> OneClassSVM(0.1, RBF(3.0)).fit([[0.0], [1.0], [3.0]]).predict([[1.5], [3.0], [9.0]])
    array([ 1,  1, -1])
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the region that holds the points X. y is ignored."""
        with self._unchanged_on_failure():
            X, kernel, points = self._training_points(X, centre=False)
            p = np.zeros(X.shape[0])
            a, self.offset_ = self._enclose(kernel, points, kernel.diagonal(points), p)
            self._keep_support(X, a[None])
            self.intercept_ = np.array([-self.offset_])
        return self

    @property
    def coef_(self) -> np.ndarray:
        """(1, D): w = sum_n a_n x_n, for the linear kernel."""
        return self._weights("coef_")

    def score_samples(self, X: Any) -> np.ndarray:
        """(N,) values of w . phi(x) = sum_n a_n k(x_n, x). The lower, the more unusual."""
        return self._kernel_sums(self._new_data(X))[:, 0]

    def decision_function(self, X: Any) -> np.ndarray:
        """(N,) values of w . phi(x) - rho, negative outside."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> np.ndarray:
        """(N,) +1 for a point inside or on the boundary, and -1 for a novel one."""
        return np.where(self.decision_function(X) >= 0, 1, -1)


class SVDD(NoveltyDetector):
    """Support vector data description: the smallest ball in feature space around the data.

    Minimises R^2 + 1 / (nu N) sum_n xi_n with |phi(x_n) - c|^2 <= R^2 + xi_n. The parameters
    are those of OneClassSVM, which draws the same boundary if k(x, x) is constant.

    With kernel="precomputed", a distance needs k(x, x) of the new points too. Pass it as
    `diagonal`, unless it is one constant, as for an RBF or a normalised kernel.

    Attributes
    ----------
    support_, dual_coef_ : (S,) rows of X, and (1, S) their weights in c, which sum to 1.
    radius_, offset_ : R and -R^2.
    center_ : (D,) c itself, for the linear kernel.

    >>> from amlcourse.kernels import Linear
    >>> ball = SVDD(nu=0.1, kernel=Linear()).fit([[0.0, 0.0], [6.0, 8.0], [3.0, 3.0]])
    >>> ball.center_, round(ball.radius_, 6)
    (array([3., 4.]), 5.0)
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the ball that holds the points X. y is ignored."""
        with self._unchanged_on_failure():
            X, kernel, points = self._training_points(X)
            total, diagonal = self._checked_nu() * X.shape[0], kernel.diagonal(points)
            a, rho = self._enclose(kernel, points, diagonal, total * diagonal / 2)
            self._keep_support(X, a[None] / total)

            vectors, weights = points[self.support_], self.dual_coef_[0]
            self._centre_squared = float(weights @ kernel.expand(vectors, vectors, weights))
            self.offset_ = min(2 * rho / total - self._centre_squared, 0.0)
            self.radius_ = float(np.sqrt(abs(self.offset_)))
            constant = np.ptp(diagonal) <= 1e-6 * diagonal.max()
            self._constant_diagonal = diagonal.min() if constant else None
        return self

    @property
    def center_(self) -> np.ndarray:
        """(D,): c = sum_n dual_coef_n x_n, for the linear kernel."""
        return self._weights("center_")[0] + (0 if self._origin is None else self._origin)

    def score_samples(self, X: Any, diagonal: Any = None) -> np.ndarray:
        """(N,) values of -|phi(x) - c|^2 = -k(x, x) + 2 c . phi(x) - |c|^2."""
        X = self._new_data(X)
        return 2 * self._kernel_sums(X)[:, 0] - self._diagonal(X, diagonal) - self._centre_squared

    def _diagonal(self, X: Data, given: Any) -> np.ndarray:
        if self.kernel_ is not None:
            return self.kernel_.diagonal(self._centred(X))
        if given is None and self._constant_diagonal is not None:
            return self._constant_diagonal
        if np.shape(given) != X.shape[:1] or not np.isfinite(given).all():
            raise ValueError(
                f"The distance to the centre needs k(x, x) for each of the {X.shape[0]} new "
                "points. Pass these finite numbers as diagonal=..., or use a kernel object."
            )
        return np.asarray(given)

    def decision_function(self, X: Any, diagonal: Any = None) -> np.ndarray:
        """(N,) values of R^2 - |phi(x) - c|^2, negative outside."""
        return self.score_samples(X, diagonal) - self.offset_

    def predict(self, X: Any, diagonal: Any = None) -> np.ndarray:
        """(N,) +1 for a point inside or on the sphere, and -1 for a novel one."""
        return np.where(self.decision_function(X, diagonal) >= 0, 1, -1)

    def fit_predict(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and label the training points."""
        self.fit(X)
        return self.predict(X, self._new_data(X).diagonal() if self._precomputed else None)
