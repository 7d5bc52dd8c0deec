"""Fast exponentials and powers. `exp` and `power` overwrite their argument, a temporary array."""

import numpy as np


def exp(A: np.ndarray) -> np.ndarray:
    """np.exp(A), but what is too near to underflow is zero: there exp takes ten times as long."""
    if A.dtype == np.float32:  # only the SVM's solver asks for it, and cannot tell e^-60 from 0
        return np.exp(A.clip(-60, np.inf, out=A), out=A)
    if A.min() >= -700:
        return np.exp(A, out=A)
    kept = A >= -700
    np.exp(A.clip(-700, np.inf, out=A), out=A)
    return np.multiply(A, kept, out=A)


def power(A: np.ndarray, degree: int) -> np.ndarray:
    """A**degree by repeated squaring: np.power is far slower."""
    bits = f"{degree:b}"[1:]
    base = A.copy() if "1" in bits else A
    for bit in bits:
        A *= A
        if bit == "1":
            A *= base
    return A


def gaussians_on_grid(
    X: np.ndarray, coef: np.ndarray, sigma: float, xs: np.ndarray, ys: np.ndarray
) -> np.ndarray:
    """An RBF expansion on a grid, where the kernel is a product of one factor for each axis."""
    across = np.exp(-((np.subtract.outer(X[:, 0], xs) / sigma) ** 2))
    up = np.exp(-((np.subtract.outer(ys, X[:, 1]) / sigma) ** 2))
    return (up * coef) @ across
