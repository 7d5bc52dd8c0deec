"""Kernels from your own functions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from amlcourse._engine.kernels.data import Data, holds_numbers
from amlcourse._engine.kernels.products import dense
from amlcourse._engine.limits import require_positive
from amlcourse.kernels.base import Kernel


class Function(Kernel):
    """Your own kernel, from a function f(X, Z) that returns the (N, M) Gram matrix."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def reads_vectors(self, X: Any) -> bool:
        return holds_numbers(X)

    def evaluate(self, X: Data, Z: Data) -> Any:
        return self.function(X, Z)

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        K = np.array(dense(self.evaluate(X, Z)), float, order="C")  # a copy: callers may change it
        if K.shape != (X.shape[0], Z.shape[0]):
            raise ValueError(
                f"For {X.shape[0]} and {Z.shape[0]} points the kernel function must return a "
                f"Gram matrix of shape {X.shape[0], Z.shape[0]}, but it returned shape {K.shape}. "
                "A function of two single points goes inside Pairwise(...)."
            )
        if not np.isfinite(K).all():
            raise ValueError("The kernel function returned NaN or infinity.")
        return K


class Pairwise(Function):
    """Your own kernel, from a function f(x, z) of two single points that returns a number.

    >>> Pairwise(lambda x, z: len(set(x) & set(z)))(["cat", "car"])
    array([[3., 2.],
           [2., 3.]])
    """

    def evaluate(self, X: Data, Z: Data) -> Any:
        X, Z = dense(X), dense(Z)
        return [[self.function(x, z) for z in Z] for x in X]

    def diagonal(self, X: Data) -> np.ndarray:
        return np.array([self.function(x, x) for x in dense(X)], dtype=float)


def as_kernel(kernel: Kernel | Callable[..., Any]) -> Kernel:
    """A kernel object as it is, or a function f(X, Z) wrapped as one."""
    if isinstance(kernel, Kernel):
        return kernel
    if callable(kernel) and not isinstance(kernel, type):
        return Function(kernel)
    raise ValueError(
        "kernel must be a kernel object such as RBF(sigma=1.0), Linear() or Polynomial(degree=2), "
        f"a function f(X, Z) or 'precomputed', not {kernel!r}."
    )


class Schoenberg(Kernel):
    """exp(-gamma D(x, z)). It is a kernel for every gamma just if `check_schoenberg` always passes.

    `dissimilarity` is the name of one of scipy's `cdist`, or a function that gives D(X, Z).

    >>> Schoenberg("cityblock", gamma=0.5)([[0.0, 0.0]], [[1.0, 1.0]]).round(3)
    array([[0.368]])
    """

    def __init__(self, dissimilarity: str | Callable = "euclidean", gamma: float = 1.0) -> None:
        self.dissimilarity = dissimilarity
        self.gamma = gamma

    def check_parameters(self) -> None:
        require_positive("gamma", self.gamma)
        if self.dissimilarity in ("seuclidean", "se", "s", "mahalanobis", "mahal", "mah"):
            raise ValueError(
                f"{self.dissimilarity!r} depends on the other points too, so it gives no kernel. "
                "Scale the data first, and use 'euclidean'."
            )

    def reads_vectors(self, X: Any) -> bool:
        return isinstance(self.dissimilarity, str) or holds_numbers(X)

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        measure = self.dissimilarity
        if isinstance(measure, str):
            measure, X, Z = partial(cdist, metric=measure), dense(X), dense(Z)
        D = Function(measure).gram(X, Z)
        if self.gamma * D.min() < -1e-6 * max(1.0, self.gamma * D.max()):
            raise ValueError(f"A dissimilarity is never negative, but this one gave {D.min():.3g}.")
        return np.exp(-self.gamma * D)
