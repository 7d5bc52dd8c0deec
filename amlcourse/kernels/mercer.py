"""Test Mercer's condition on a sample, and Schoenberg's condition on a distance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from amlcourse._engine.kernels.data import as_vectors
from amlcourse._engine.kernels.products import dense
from amlcourse._engine.limits import require_positive
from amlcourse.kernels.custom import as_kernel

MAX_POINTS = 5000  # the eigenvalues take N^3 steps


@dataclass(frozen=True, eq=False, repr=False)
class MercerReport:
    """True if the sample passes. One failure disproves a kernel; passes never prove one."""

    K: np.ndarray
    symmetric: bool
    eigenvalues: np.ndarray
    """Of (K + K^T) / 2, largest first. Those that are only rounding error are 0."""
    witness: np.ndarray | None
    """A unit vector v with v^T K v < 0, if there is one."""

    @property
    def valid(self) -> bool:
        return self.symmetric and self.witness is None

    def __bool__(self) -> bool:
        return self.valid

    def __repr__(self) -> str:
        if not self.symmetric:
            n, m = np.unravel_index(np.abs(self.K - self.K.T).argmax(), self.K.shape)
            values = f"K[{n}, {m}] = {self.K[n, m]:.6g}, but K[{m}, {n}] = {self.K[m, n]:.6g}"
            return f"Not a kernel: it is not symmetric. {values}."
        if self.witness is not None:
            return f"Not a kernel: the witness v has v K v = {self.eigenvalues[-1]:.3g} < 0."
        return f"Passes on these {len(self.K)} points: symmetric, with no negative eigenvalue."


def check_mercer(kernel: Any, X: Any = None, tol: float | None = None) -> MercerReport:
    """Test a kernel object or function f(X, Z) on the points X, or test a Gram matrix alone.

    `tol` is the share of the largest eigenvalue that counts as rounding: by default 1e-11, or
    1e-6 for a matrix in float32.

    >>> check_mercer([[1.0, 2.0], [2.0, 1.0]])
    Not a kernel: the witness v has v K v = -1 < 0.
    """
    K = _square_matrix(kernel, X)
    tol = _tolerance(K) if tol is None else tol
    require_positive("tol", tol, or_zero=True)
    return _report(K.astype(float), tol)


def _report(K: np.ndarray, tol: float, made_from: float = 0.0) -> MercerReport:
    """`made_from` is the size of the numbers that were subtracted to give K, if any were."""
    eigenvalues, vectors = np.linalg.eigh(K / 2 + K.T / 2)
    rounding = tol * max(np.abs(eigenvalues).max(), made_from)
    eigenvalues[np.abs(eigenvalues) <= rounding] = 0
    v = vectors[:, 0]
    v = v * np.sign(v[np.argmax(np.abs(v) > 0.5 * np.abs(v).max())])  # the same sign everywhere
    symmetric = bool(np.abs(K - K.T).max() <= rounding)
    return MercerReport(K, symmetric, eigenvalues[::-1], v if eigenvalues[0] < 0 else None)


def check_schoenberg(dissimilarity: Any, X: Any = None) -> MercerReport:
    """Test whether exp(-gamma D) is a Gram matrix for every gamma > 0. D is given as K is above.

    It is if v^T D v <= 0 whenever v sums to zero, so this is the Mercer test of -H D H / 2, where
    H subtracts the mean. A witness sums to zero and has v^T D v > 0.

    >>> x = np.array([0.0, 1.0, 2.0])
    >>> [check_schoenberg(abs(x[:, None] - x) ** power).valid for power in (1, 2, 3)]
    [True, True, False]
    """
    D = _square_matrix(dissimilarity, X)
    tol, D = _tolerance(D), D.astype(float)
    if np.abs(D - D.T).max() > tol * np.abs(D).max():
        return _report(D, tol=0.0)  # centring could hide it
    centred = D - D.mean(axis=0) - D.mean(axis=1)[:, None] + D.mean()
    return _report(-(centred + centred.T) / 4, tol, made_from=np.abs(D).max())


def _tolerance(K: np.ndarray) -> float:
    return 1e-6 if K.dtype == np.float32 else 1e-11


def _square_matrix(source: Any, X: Any) -> np.ndarray:
    if X is None and callable(source):
        raise ValueError("A function is tested on points: pass them as the second argument.")
    if X is None:
        K = as_vectors(source)
        if K.shape[0] != K.shape[1]:
            raise ValueError(f"The matrix must be square, but it has shape {K.shape}.")
        _require_few(K.shape[0])
        return dense(K)
    kernel = as_kernel(source)
    X = kernel.validate(X)
    _require_few(X.shape[0])
    if sparse.issparse(X) or X.dtype == np.float32:
        X = X.astype(float)
    K = kernel.gram(X, X)
    # A function may have worked in float32, and its rounding must not pass for a witness.
    rounded = K.clip(-1e38, 1e38).astype(np.float32)
    return rounded if np.array_equal(rounded, K) and (K % 1).any() else K


def _require_few(n_points: int) -> None:
    if n_points > MAX_POINTS:
        raise ValueError(f"The test takes up to {MAX_POINTS:,} points, not {n_points:,}. Sample.")
