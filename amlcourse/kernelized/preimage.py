"""Lecture 10: the pre-image, an input z that minimises |phi(z) - sum_n gamma_n phi(x_n)|^2.

Up to a constant, that cost is k(z, z) - 2 sum_n gamma_n k(z, x_n).
"""

from functools import partial

import numpy as np

from amlcourse._engine.kernelized.descent import fixed_point
from amlcourse._engine.kernels.data import Data
from amlcourse._engine.kernels.products import dense, squared_lengths
from amlcourse.kernels import RBF, Kernel, Linear, Polynomial


def preimages(kernel: Kernel, X: Data, gamma: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """One z for each row of gamma (M, N). A search starts at the training point `nearest`."""
    if isinstance(kernel, Linear):
        return gamma @ X
    start = dense(X[nearest])
    if isinstance(kernel, RBF):
        return fixed_point(partial(rbf_update, kernel, X), start, gamma, unit=kernel.sigma)
    if isinstance(kernel, Polynomial):
        unit = np.sqrt(squared_lengths(X).mean()) or 1.0
        update = partial(polynomial_update, kernel, X)
        return fixed_point(update, start, gamma, unit, accelerate=True)
    return start


def rbf_update(kernel: RBF, X: Data, Z: np.ndarray, gamma: np.ndarray) -> tuple:
    """Each z's cost, less k(z, z) = 1, and its next value sum_n w_n x_n / sum_n w_n."""
    w = gamma * kernel.gram(Z, X)
    return -2 * w.sum(axis=1), w @ X / w.sum(axis=1, keepdims=True)


def polynomial_update(kernel: Polynomial, X: Data, Z: np.ndarray, gamma: np.ndarray) -> tuple:
    """The same for (c + z . x)^p, whose cost is flat at z = sum_n w_n x_n / (c + z . z)^(p - 1)."""
    p, own, cross = kernel.degree, kernel.c + np.vecdot(Z, Z), kernel.c + Z @ X.T
    w = gamma * cross ** (p - 1)
    return own**p - 2 * np.vecdot(w, cross), w @ X / own[:, None] ** (p - 1)
