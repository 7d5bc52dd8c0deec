"""Lecture 12: kernel ridge regression, or kernel least squares."""

from typing import Any, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length

from amlcourse._engine.kernelized.matrices import Identity, Matrix, solve
from amlcourse._engine.limits import require_positive
from amlcourse.kernelized.base import GramEstimator
from amlcourse.kernels.estimator import KernelLike


def kernel_ridge(K: Matrix, t: np.ndarray, alpha: float) -> np.ndarray:
    """Lecture 12: a = (K + alpha I)^-1 t, for targets (N,) or (N, P)."""
    return solve(K + alpha * Identity(), t)


class KernelRidge(MultiOutputMixin, RegressorMixin, GramEstimator):
    """Minimises sum_n (w . phi(x_n) - t_n)^2 + alpha |w|^2 (lecture 12).

    The prediction is also the mean of a Gaussian process with noise variance alpha. There is no
    bias. Targets are (N,) or (N, P), and `dual_coef_` is a.

    >>> from amlcourse.kernels import Linear
    >>> KernelRidge(1.0, Linear()).fit([[1], [2]], [2, 4]).predict([[3]]).round(6)
    array([5.])
    """

    _ignores_origin = False

    def __init__(self, alpha: float = 1.0, kernel: KernelLike = None) -> None:
        self.alpha = alpha
        self.kernel = kernel

    def fit(self, X: Any, y: Any) -> Self:
        require_positive("alpha", self.alpha, or_zero=True)
        if y is None:
            raise ValueError("KernelRidge requires y to be passed, but the target y is None.")
        with self._unchanged_on_failure():
            K = self._gram(X)
            t = check_array(y, ensure_2d=False, dtype=float, input_name="y")
            check_consistent_length(K, t)
            self.dual_coef_ = kernel_ridge(K, t, self.alpha)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """y(x) = sum_n a_n k(x, x_n)."""
        return self._kernel_sum(X)
