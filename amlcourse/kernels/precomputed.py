"""A Gram matrix that the user has computed, seen as a kernel on row numbers."""

import numpy as np

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.kernels.precomputed import ROUNDING
from amlcourse.kernels.base import Kernel


class Precomputed(Kernel):
    """k(n, m) = K[n, m]. The points are the integers that index K."""

    def __init__(self, K: np.ndarray) -> None:
        self.K = K

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        return self.K[np.ix_(X, Z)].astype(float, copy=False)

    def diagonal(self, X: Data) -> np.ndarray:
        return self.K[X, X].astype(float)


def gram_factor(K: np.ndarray) -> np.ndarray:
    """Feature vectors Phi, one a row, with Phi Phi^T = K. They exist only for a valid kernel."""
    eigenvalues, eigenvectors = np.linalg.eigh(K)
    largest = np.abs(eigenvalues).max()
    if eigenvalues[0] < -ROUNDING * largest:
        raise ValueError(
            f"The Gram matrix has the negative eigenvalue {eigenvalues[0]:.3g}, so the kernel "
            "breaks Mercer's condition and the problem is not convex. Use a valid kernel."
        )
    keep = eigenvalues > 4 * np.finfo(float).eps * largest
    keep[-1] = True
    return eigenvectors[:, keep] * np.sqrt(eigenvalues[keep])
