"""Test Mercer's condition on a sample, and Schoenberg's condition on a distance (lecture 5)."""

from typing import Any

import numpy as np

from amlcourse._engine.kernels.mercer import MercerReport, eigenpairs, matrix_to_test
from amlcourse.kernels.custom import as_kernel


def check_mercer(kernel: Any, X: Any = None, tol: float | None = None) -> MercerReport:
    """Test a kernel object or function f(X, Z) on the points X, or a Gram matrix (lecture 5).

    The report has `valid`, `symmetric`, `eigenvalues` and a `witness` v with v^T K v < 0. `tol` is
    the fraction of the largest eigenvalue that counts as rounding: 1e-11, or 1e-6 for float32.

    >>> check_mercer([[1.0, 2.0], [2.0, 1.0]])
    Not a kernel: the witness v has v K v = -1 < 0.
    """
    K, tol = matrix_to_test(kernel, X, as_kernel, tol)
    return mercer_test(K, tol)


def mercer_test(K: np.ndarray, tol: float, scale: float = 0.0) -> MercerReport:
    """Is K symmetric and positive semidefinite, up to tol times its size or `scale` (lecture 5)?"""
    eigenvalues, U, rounding = eigenpairs((K + K.T) / 2, tol, scale)  # eigh, in rising order
    symmetric = bool(np.abs(K - K.T).max() <= rounding)
    witness = U[:, 0] if eigenvalues[0] < 0 else None  # v^T K v is that eigenvalue
    return MercerReport(K, symmetric, eigenvalues[::-1], witness)


def check_schoenberg(dissimilarity: Any, X: Any = None) -> MercerReport:
    """Test whether exp(-gamma D) is a Gram matrix for every gamma > 0. See lecture 5.

    It is if v^T D v <= 0 whenever v sums to zero, so this is the Mercer test of -H D H / 2, where
    H subtracts the mean. A witness sums to zero and has v^T D v > 0. D is given as K is
    to `check_mercer`.

    >>> x = np.array([0.0, 1.0, 2.0])
    >>> [check_schoenberg(abs(x[:, None] - x) ** power).valid for power in (1, 2, 3)]
    [True, True, False]
    """
    D, tol = matrix_to_test(dissimilarity, X, as_kernel)
    size = np.abs(D).max()
    if np.abs(D - D.T).max() > tol * size:
        return mercer_test(D, tol=0.0)  # centring could hide the asymmetry
    D = (D + D.T) / 2
    HDH = D - D.mean(axis=0) - D.mean(axis=1)[:, None] + D.mean()
    return mercer_test(-HDH / 2, tol, scale=size)
