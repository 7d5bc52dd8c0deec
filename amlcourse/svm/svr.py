"""Support vector regression: the flattest function whose tube holds most of the targets."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.limits import require_positive
from amlcourse.kernels import Kernel
from amlcourse.kernels.estimator import KernelLike
from amlcourse.svm.machine import SupportVectorMachine
from amlcourse.svm.problem import DualProblem, as_real_targets, by_point


def regression_problem(
    kernel: Kernel, X: Data, y: np.ndarray, C: float, epsilon: float
) -> DualProblem:
    """The dual as a classification of 2N points: a_n pulls f(x_n) up, and a~_n pulls it down."""
    t = np.repeat([1.0, -1.0], len(y))
    p = np.concatenate([y - epsilon, -y - epsilon])
    return DualProblem(kernel, X, t, p, C, np.zeros(len(t)), _unit(np.abs(y), C, epsilon))


def _unit(deviations: np.ndarray, C: float, epsilon: float) -> float:
    """The targets' spread about their median, so that `tol` suits targets of any scale."""
    spread = 1.5 * np.median(deviations)  # a standard deviation that ignores wild values
    within_tube = np.clip(100 * epsilon, spread / 100, spread)  # a thin tube needs more digits
    # Where most targets are equal, the spread says nothing of the rest.
    return float(max(within_tube, epsilon, 1e-5 * min(deviations.max(), C))) or 1.0


class SVR(RegressorMixin, SupportVectorMachine):
    """Predict f(x) = sum_n (a_n - a~_n) k(x_n, x) + b, which minimises

    1/2 |w|^2 + C sum_n max(0, |y_n - f(x_n)| - epsilon).

    Parameters
    ----------
    C : the price of a unit of distance outside the tube.
    epsilon : half the height of the tube. Both C and epsilon scale with the targets.
    kernel, solver : as in SVC.
    tol : the KKT gap at which SMO stops, as a share of the spread of the targets.

    Attributes
    ----------
    support_ : (S,) the rows of X that are support vectors, on the tube's edge or outside it.
    dual_coef_ : (1, S) their a_n - a~_n.
    intercept_, objective_ : (1,) b and the maximised L_d.

    >>> from amlcourse.kernels import Linear
    >>> model = SVR(C=10.0, epsilon=0.5, kernel=Linear()).fit([[0], [1], [2]], [0.0, 1.5, 3.0])
    >>> model.support_, model.predict([[4]])
    (array([0, 2]), array([4.5]))
    """

    def __init__(
        self,
        C: float = 1.0,
        epsilon: float = 0.1,
        kernel: KernelLike = None,
        solver: str = "smo",
        tol: float = 1e-3,
    ) -> None:
        self.C = C
        self.epsilon = epsilon
        self.kernel = kernel
        self.solver = solver
        self.tol = tol

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the points X and their real targets y (N,)."""
        with self._unchanged_on_failure():
            require_positive("C", self.C)
            require_positive("epsilon", self.epsilon, or_zero=True)
            X, kernel, points = self._training_points(X)
            y = as_real_targets(y, X.shape[0])
            level = np.median(y)  # an offset changes only b, and would use up the digits
            problem = regression_problem(kernel, points, y - level, self.C, self.epsilon)
            (solution,) = self._solve(lambda _: problem)

            self._keep_support(X, by_point(solution.a * problem.t, X)[None])
            self.objective_ = np.array([solution.objective])
            self._keep_bias([level + solution.b])
        return self

    @property
    def coef_(self) -> np.ndarray:
        """(1, D): w = sum_n (a_n - a~_n) x_n, for the linear kernel."""
        return self._weights("coef_")

    def predict(self, X: Any) -> np.ndarray:
        """(N,) values of f(x)."""
        return self._kernel_sums(self._new_data(X))[:, 0] + self._bias
