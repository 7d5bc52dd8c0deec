"""The closure rules, which build new kernels from old (lecture 5)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from amlcourse._engine.kernels.base import Composite, require_kernels
from amlcourse._engine.kernels.checks import images, require_finite_exp
from amlcourse._engine.kernels.data import Data
from amlcourse._engine.kernels.products import diagonals, root
from amlcourse._engine.limits import require_positive
from amlcourse.kernels.base import Kernel


class Sum(Composite, Kernel):
    """k1(x, z) + k2(x, z), written `k1 + k2`: the two feature vectors, concatenated (lecture 5)."""

    def __init__(self, k1: Kernel, k2: Kernel) -> None:
        self.k1 = k1
        self.k2 = k2

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        return self.k1.gram(X, Z) + self.k2.gram(X, Z)


class Product(Composite, Kernel):
    """k1(x, z) k2(x, z), written `k1 * k2`: every product of a feature of each (lecture 5)."""

    def __init__(self, k1: Kernel, k2: Kernel) -> None:
        self.k1 = k1
        self.k2 = k2

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        return self.k1.gram(X, Z) * self.k2.gram(X, Z)


class Scaled(Composite, Kernel):
    """factor k(x, z), written `factor * k`. A negative factor gives no kernel (lecture 5)."""

    def __init__(self, kernel: Kernel, factor: float) -> None:
        self.kernel = kernel
        self.factor = factor

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        return self.factor * self.kernel.gram(X, Z)

    def check_parameters(self) -> None:
        require_positive("A kernel's factor", self.factor, or_zero=True)


class Normalized(Composite, Kernel):
    """k(x, z) / sqrt(k(x, x) k(z, z)): the cosine of the angle in feature space (lecture 5).

    A point whose feature vector is zero has no direction, and gets 0 against every point.

    >>> from amlcourse.kernels import Linear
    >>> Normalized(Linear())([[3.0, 4.0]], [[6.0, 8.0], [1.0, 0.0], [0.0, 0.0]])
    array([[1. , 0.6, 0. ]])
    """

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        K = self.kernel.gram(X, Z)
        k_xx, k_zz = diagonals(self.kernel, X, Z, K)
        return K / root(k_xx)[:, None] / root(k_zz)

    def diagonal(self, X: Data) -> np.ndarray:
        return np.where(np.isfinite(root(self.kernel.diagonal(X))), 1.0, 0.0)


class Exponential(Composite, Kernel):
    """exp(k(x, z)): a limit of sums of powers of k, all with positive coefficients (lecture 5)."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        K = self.kernel.gram(X, Z)
        require_finite_exp(K)
        return np.exp(K)


class Warped(Kernel):
    """k(f(x), f(z)) for any f (lecture 5). `function` maps N items to what `kernel` takes.

    >>> from amlcourse.kernels import Linear
    >>> Warped(Linear(), lambda words: [[len(word)] for word in words])(["to", "three"])
    array([[ 4., 10.],
           [10., 25.]])
    """

    takes = "either"

    def __init__(self, kernel: Kernel, function: Callable[[Data], Any]) -> None:
        self.kernel = kernel
        self.function = function

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        f_X, f_Z = images(self.function, X, Z)
        return self.kernel(f_X, f_Z)

    def check_parameters(self) -> None:
        require_kernels(self, [self.kernel])
