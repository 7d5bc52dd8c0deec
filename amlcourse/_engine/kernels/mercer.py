"""The matrix that Mercer's test looks at, what counts as rounding in it, and the report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from amlcourse._engine.kernels.data import as_vectors
from amlcourse._engine.kernels.products import dense
from amlcourse._engine.limits import require_positive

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


def matrix_to_test(
    source: Any, X: Any, as_kernel: Callable[[Any], Any], tol: float | None = None
) -> tuple[np.ndarray, float]:
    """The matrix `source`, or that of the function `source` on X; and its relative error."""
    K = _square_matrix(source, X, as_kernel)
    if tol is None:
        tol = 1e-6 if K.dtype == np.float32 else 1e-11
    require_positive("tol", tol, or_zero=True)
    return K.astype(float), tol


def eigenpairs(K: np.ndarray, tol: float, scale: float) -> tuple[np.ndarray, np.ndarray, float]:
    """`eigh`, with the eigenvalues set to 0 that are within the rounding error, and that error.

    `scale` is the size of the numbers that were subtracted to give K, if any were.
    """
    eigenvalues, U = np.linalg.eigh(K)
    rounding = tol * max(np.abs(eigenvalues).max(), scale)
    eigenvalues[np.abs(eigenvalues) <= rounding] = 0
    v = U[:, 0]
    v *= np.sign(v[np.argmax(np.abs(v) > 0.5 * np.abs(v).max())])  # the same on every machine
    return eigenvalues, U, rounding


def _square_matrix(source: Any, X: Any, as_kernel: Callable[[Any], Any]) -> np.ndarray:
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
