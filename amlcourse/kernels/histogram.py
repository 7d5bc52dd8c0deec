"""The chi-squared kernel, for histograms."""

from typing import Any

import numpy as np
from numba import njit

from amlcourse._engine.kernels.blocks import Filler
from amlcourse._engine.kernels.data import Data
from amlcourse._engine.kernels.products import dense
from amlcourse._engine.limits import require_positive
from amlcourse.kernels.base import BlockKernel


class ChiSquared(BlockKernel):
    """k(x, z) = exp(-sum_d (x_d - z_d)^2 / (x_d + z_d) / sigma^2), for entries of 0 or more.

    A bin that is empty in both adds nothing. scikit-learn's gamma is 1 / sigma^2.

    >>> ChiSquared()([[0.5, 0.5, 0.0]], [[0.5, 0.5, 0.0], [0.0, 0.0, 1.0]]).round(3)
    array([[1.   , 0.135]])
    """

    def __init__(self, sigma: float = 1.0) -> None:
        self.sigma = sigma

    def check_parameters(self) -> None:
        require_positive("sigma", self.sigma)

    def validate(self, X: Any) -> Data:
        X = super().validate(X)
        if X.min() < 0:
            raise ValueError(
                f"The chi-squared kernel compares histograms, but X has the negative entry "
                f"{X.min():g}. Pass counts or shares, without centring them, or use RBF."
            )
        return X

    def against(self, Z: Data, dtype: type = np.float64) -> Filler:
        Z = np.ascontiguousarray(dense(Z), dtype=float)

        def fill(X: Data, out: np.ndarray) -> None:
            distances = _chi_squared(np.ascontiguousarray(dense(X), dtype=float), Z)
            distances /= -(self.sigma**2)
            np.exp(distances, out=out)

        return fill

    def diagonal(self, X: Data) -> np.ndarray:
        return np.ones(X.shape[0])


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _chi_squared(X: np.ndarray, Z: np.ndarray) -> np.ndarray:
    distances = np.empty((len(X), len(Z)))
    for m in range(len(Z)):  # X is a small block, and stays in the cache
        for n in range(len(X)):
            total = 0.0
            for d in range(X.shape[1]):
                # The floor makes 0 / 0 zero with no branch, so that several bins go at once.
                total += (X[n, d] - Z[m, d]) ** 2 / max(X[n, d] + Z[m, d], 1e-300)
            distances[n, m] = total
    return distances
