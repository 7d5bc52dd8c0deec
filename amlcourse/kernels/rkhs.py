"""Functions in the reproducing kernel Hilbert space of a kernel (lecture 5)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from amlcourse._engine.limits import require_positive
from amlcourse.kernels.base import Kernel


@dataclass(frozen=True, eq=False)
class KernelSum:
    """f = sum_n coef_n k(centres_n, .) (lecture 5)"""

    kernel: Kernel
    centres: Any
    coef: np.ndarray

    def __call__(self, X: Any) -> np.ndarray:
        return self.kernel(X, self.centres) @ self.coef

    def inner(self, other: "KernelSum") -> float:
        """<f, g> = sum_n sum_m alpha_n beta_m k(x_n, z_m), with f's coef alpha and g's beta."""
        return float(self.coef @ self.kernel(self.centres, other.centres) @ other.coef)

    def projected(self, X: Any) -> "KernelSum":
        """The part of f in the span of the k(x_n, .): the same values at X, and no longer."""
        return self.fitted(self.kernel, X, self(X), penalty=0.0)

    @classmethod
    def fitted(cls, kernel: Kernel, X: Any, y: Any, penalty: float) -> "KernelSum":
        """Of all f in the space, the one with the least sum_n (f(x_n) - y_n)^2 + penalty |f|^2."""
        require_positive("penalty", penalty, or_zero=True)
        K = kernel(X)
        alpha = np.linalg.lstsq(K + penalty * np.eye(len(K)), y)[0]  # by the representer theorem
        return cls(kernel, X, alpha)
