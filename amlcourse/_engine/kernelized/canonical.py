"""Small bases for kernel CCA, which spare it the eigenvectors of a Gram matrix.

With K_x and K_y centred, a pair of directions has dual coefficients a and b that satisfy

    K_y b = rho (K_x + alpha I) a,    K_x a = rho (K_y + alpha I) b.
"""

from contextlib import suppress

import numpy as np
from scipy.linalg import cho_solve
from scipy.linalg.blas import dtrsv
from scipy.sparse.linalg import ArpackError, LinearOperator, eigs

from amlcourse._engine.kernelized.matrices import Matrix, Symmetric, cholesky_factor, symmetric
from amlcourse._engine.kernelized.memory import suits_lanczos
from amlcourse._engine.kernelized.spectrum import (
    TOLERANCE,
    fixed_vector,
    seems_low_rank,
    tie_breaker,
    typical_entry,
)


def small_bases(Kx: Matrix, Ky: Matrix, r: int, alpha: float) -> tuple | None:
    """A and B (N, r) that span the r best pairs, or None if the whole bases must serve."""
    Kx, Ky = symmetric(Kx), symmetric(Ky)
    if seems_low_rank(Kx) and seems_low_rank(Ky):
        return None  # then all eigenvectors are cheap
    least = sum(K.lower.trace() * K.rounding**0.5 / 10 for K in (Kx, Ky))  # or alpha drowns
    if suits_lanczos(len(Kx), r) and alpha > least:
        with suppress(ValueError, ArpackError):  # an indefinite matrix, or no convergence
            return _arnoldi(Kx, Ky, r, alpha)
    return None


def _arnoldi(Kx: Symmetric, Ky: Symmetric, r: int, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """The best a and b, from one Cholesky factor and a few products.

    With M = K_x + K_y + alpha I, eliminating b leaves K_y K_x a = mu M a, and M b is a multiple of
    K_x K_y b. As mu = alpha rho^2 / (1 - rho^2) pulls apart the rho near 1, few steps are needed.
    """
    U = cholesky_factor(Symmetric(Kx.lower + Ky.lower, disposable=True, centred=True), alpha)
    N, d = len(Kx), tie_breaker(len(Kx))

    def multiply(a: np.ndarray) -> np.ndarray:
        return dtrsv(U, dtrsv(U, Ky @ (d * (Kx @ a)), trans=1))

    start = fixed_vector(N)
    unit = np.linalg.norm(multiply(start)) / N or 1.0  # ARPACK takes tiny values for zero
    operator = LinearOperator((N, N), lambda a: multiply(a) / unit, dtype=float)
    _, a = eigs(operator, r, which="LR", v0=start, tol=TOLERANCE, maxiter=100)
    a = a.real + a.imag  # rounding can turn a repeated mu into a complex pair
    b = cho_solve((U, False), Kx @ (Kx @ a + alpha * a), check_finite=False)
    return _whitened(Kx, a, alpha), _whitened(Ky, b, alpha)


def _whitened(K: Symmetric, A: np.ndarray, alpha: float) -> np.ndarray:
    """A basis for the span of A's columns, in which A^T (K^2 + alpha K) A = I."""
    Q = np.linalg.qr(A - A.mean(axis=0)).Q
    scores, lengths, turn = np.linalg.svd(K @ Q, full_matrices=False)
    kept = lengths > len(K) * typical_entry(K) * K.rounding  # the others lie beyond K's rank
    A = (Q - Q.mean(axis=0)) @ turn[kept].T / lengths[kept]
    L = np.linalg.cholesky(np.eye(kept.sum()) + alpha * scores[:, kept].T @ A)
    return np.pad(np.linalg.solve(L, A.T).T, ((0, 0), (0, len(kept) - kept.sum())))
