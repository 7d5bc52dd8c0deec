"""Check a Gram matrix that the user has computed."""

from typing import Any

import numpy as np

from amlcourse._engine.kernels.data import as_vectors
from amlcourse._engine.kernels.products import dense

# Relative to the largest value. Loose enough for a matrix that was computed in float32.
ROUNDING = 1e-6


def as_gram(K: Any) -> np.ndarray:
    """Check that K is a finite, square, symmetric matrix."""
    K = dense(as_vectors(K))
    if K.shape[0] != K.shape[1]:
        raise ValueError(
            f"A Gram matrix of training points is square, but this one has shape {K.shape}. "
            "Pass kernel(X), not X."
        )
    require_symmetric(K)
    return K


def require_symmetric(K: np.ndarray) -> None:
    """Refuse a square matrix that no kernel can have made, because k(x, z) != k(z, x)."""
    allowed = 10 * ROUNDING * max(K.max(), -K.min())
    for start in range(0, len(K), 512):
        rows = slice(start, start + 512)
        if np.abs(K[rows] - K[:, rows].T).max() > allowed:
            raise ValueError(
                "The Gram matrix is not symmetric, which breaks Mercer's condition: "
                "a kernel has k(x, z) = k(z, x)."
            )
