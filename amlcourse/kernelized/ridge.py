"""Kernel least squares."""

from typing import Any, Self

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length

from amlcourse._engine.limits import require_positive
from amlcourse.kernelized.base import GramEstimator
from amlcourse.kernels.estimator import KernelLike


class KernelRidge(MultiOutputMixin, RegressorMixin, GramEstimator):
    """Minimises sum_n (w . phi(x_n) - t_n)^2 + alpha |w|^2, by a = (K + alpha I)^-1 t.

    The prediction sum_n a_n k(x, x_n) is also the mean of a Gaussian process with noise variance
    alpha. There is no bias. Targets are (N,) or (N, P), and `dual_coef_` is a.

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
            K = self._fit_gram(X, writable=True, half=True)
            t = check_array(y, ensure_2d=False, dtype=float, input_name="y")
            check_consistent_length(K, t)
            self.dual_coef_ = solve_ridge(K, t, self.alpha)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._f(X)


def solve_ridge(K: np.ndarray, targets: np.ndarray, alpha: float) -> np.ndarray:
    """(K + alpha I)^-1 targets. Reads the lower triangle of K, and overwrites it."""
    K.flat[:: len(K) + 1] += alpha
    largest = K.diagonal().max()
    try:
        factor = cho_factor(K.T, overwrite_a=True, check_finite=False)
        if factor[0].diagonal().min() ** 2 > 1e-13 * largest:
            return cho_solve(factor, targets, check_finite=False)
    except LinAlgError:
        pass
    raise ValueError(
        f"K + alpha I is not positive definite, to within rounding. Either alpha = {alpha:g} is "
        f"lost beside kernel values of {largest:.3g}, so raise it or scale the features, or the "
        "kernel breaks Mercer's condition."
    )
