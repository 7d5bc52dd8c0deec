"""A given Gram matrix: as a kernel on row numbers, and as feature vectors (lecture 5)."""

import numpy as np

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.kernels.precomputed import positive_eigenpairs, submatrix
from amlcourse.kernels.base import Kernel


class Precomputed(Kernel):
    """k(n, m) = K[n, m]. The points are the integers that index K."""

    def __init__(self, K: np.ndarray) -> None:
        self.K = K

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        return submatrix(self.K, X, Z)

    def diagonal(self, X: Data) -> np.ndarray:
        return self.K[X, X].astype(float)


def gram_factor(K: np.ndarray) -> np.ndarray:
    """Feature vectors Phi, one a row, with Phi Phi^T = K. They exist only for a valid kernel."""
    eigenvalues, U = positive_eigenpairs(K)
    return U * np.sqrt(eigenvalues)
