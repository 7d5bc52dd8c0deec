"""Support vector regression (lecture 8): the flattest function whose tube holds most targets."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from amlcourse._engine.limits import require_positive
from amlcourse._engine.svm.checks import as_real_targets
from amlcourse._engine.svm.estimator import SupportVectors
from amlcourse._engine.svm.units import target_scale
from amlcourse.kernels.estimator import KernelEstimator, KernelLike
from amlcourse.svm.dual import solve_qp


class SVR(RegressorMixin, SupportVectors, KernelEstimator):
    """Predict f(x) = sum_n (a_n - a~_n) k(x_n, x) + b, which minimises

    1/2 |w|^2 + C sum_n max(0, |y_n - f(x_n)| - epsilon), as in lecture 8.

    Parameters
    ----------
    C : the penalty on distance outside the tube.
    epsilon : half the height of the tube. Both C and epsilon scale with the targets.
    kernel, solver : as in SVC.
    tol : the KKT gap at which SMO stops, as a fraction of the spread of the targets.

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
        """Train on X and real targets y (N,). `dual.solve_qp` maximises p . a - 1/2 beta K beta."""
        with self._unchanged_on_failure():
            C, epsilon = self.C, self.epsilon
            require_positive("C", C)
            require_positive("epsilon", epsilon, or_zero=True)
            X, K = self._training_gram(X)
            y = as_real_targets(y, len(K))
            median = np.median(y)  # an offset changes only b, and would use up the digits
            y = y - median

            # Each point comes twice: a_n pulls f(x_n) up, and a~_n pulls it down. beta = a - a~.
            t = np.repeat([1.0, -1.0], len(y))
            p = np.concatenate([y - epsilon, -y - epsilon])  # beta . y - epsilon sum(a + a~)
            scale = target_scale(y, C, epsilon)
            solution = solve_qp(K, t, p, C, s=0.0, solver=self.solver, tol=self.tol, scale=scale)
            a, a_tilde = solution.a.reshape(2, -1)

            self._store_support(X, np.array([a - a_tilde]))
            self._store_bias([median + solution.b])
            self.objective_ = np.array([solution.objective])
        return self

    def predict(self, X: Any) -> np.ndarray:
        """(M,) values of f(x) = sum_n (a_n - a~_n) k(x_n, x) + b."""
        return self._gram_with_support(X) @ self.dual_coef_[0] + self._b[0]

    @property
    def coef_(self) -> np.ndarray:
        """(1, D): w = sum_n (a_n - a~_n) x_n, for the linear kernel."""
        return (self._support_columns("coef_") @ self.dual_coef_.T).T
