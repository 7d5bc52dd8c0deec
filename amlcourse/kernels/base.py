"""The kernel interface (lecture 4), and the operators that combine kernels (lecture 5)."""

from numbers import Real
from typing import Any

import numpy as np

from amlcourse._engine.kernels.base import CheckedKernel
from amlcourse._engine.kernels.blocks import gram_matrix, gram_times
from amlcourse._engine.kernels.data import Data


class Kernel(CheckedKernel):
    """A function k(x, z) = phi(x) . phi(z), evaluated on whole sets of points (lecture 4).

    A new kernel needs only `gram`. Its constructor stores its arguments unchanged, as
    scikit-learn asks, and `check_parameters` judges them.
    """

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        """The (N, M) matrix of k(x_n, z_m), for data that `validate` has passed."""
        raise NotImplementedError

    def __call__(self, X: Any, Z: Any = None) -> np.ndarray:
        """The (N, M) Gram matrix K[n, m] = k(x_n, z_m). Z defaults to X."""
        symmetric = Z is None or Z is X
        X = self.validate(X)
        Z = X if symmetric else self.validate(Z)
        return gram_matrix(self, X, Z)  # self.gram(X, Z), a block of rows at a time

    def expand(self, X: Data, centres: Data, coef: np.ndarray) -> np.ndarray:
        """The kernel expansion sum_m coef_m k(x, centre_m) at each x. coef is (M,) or (M, P)."""
        return gram_times(self, X, centres, coef)  # self.gram(X, centres) @ coef

    def __add__(self, other: "Kernel") -> "Kernel":
        from amlcourse.kernels.closure import Sum  # which is itself a Kernel

        return Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        from amlcourse.kernels.closure import Product, Scaled

        if isinstance(other, Kernel):
            return Product(self, other)
        if not isinstance(other, Real):
            return NotImplemented
        scaled = Scaled(self, other)
        scaled.check_parameters()
        return scaled

    __rmul__ = __mul__
