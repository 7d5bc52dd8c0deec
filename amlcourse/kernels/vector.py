"""The linear, polynomial and RBF kernels. Each is one matrix product, then a function of it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from amlcourse._engine.kernels.blocks import Filler, is_wide
from amlcourse._engine.kernels.data import Data
from amlcourse._engine.kernels.products import dense, dot_products, squared_lengths
from amlcourse._engine.limits import require_positive, require_whole
from amlcourse.kernels.base import BlockKernel


class Linear(BlockKernel):
    """k(x, z) = x . z

    >>> Linear()([[1.0, 2.0]], [[3.0, 4.0]])
    array([[11.]])
    """

    def against(self, Z: Data, dtype: type = np.float64) -> Filler:
        return dot_products(Z, dtype)

    def diagonal(self, X: Data) -> np.ndarray:
        return squared_lengths(X)

    def expand(self, X: Data, centres: Data, coef: np.ndarray) -> np.ndarray:
        w = centres.T @ coef
        return X @ w


class Explicit(BlockKernel):
    """The linear kernel on feature vectors phi(x) that can be written out."""

    def embed(self, Z: Data) -> tuple[Data, Callable[[Data], Data]]:
        """phi(z) of each item as a row, and a function that gives others' in the same columns."""
        raise NotImplementedError

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        if Z is not X:
            return super().gram(X, Z)
        Phi, _ = self.embed(X)
        return Linear().gram(Phi, Phi)

    def against(self, Z: Data, dtype: type = np.float64) -> Filler:
        Phi, phi = self.embed(Z)
        products = dot_products(Phi, dtype)
        return lambda X, out: products(phi(X), out)

    def diagonal(self, X: Data) -> np.ndarray:
        return squared_lengths(self.embed(X)[0])


class Polynomial(BlockKernel):
    """k(x, z) = (c + x . z)^degree

    >>> Polynomial(degree=2, c=1.0)([[1.0, 2.0]], [[3.0, 4.0]])
    array([[144.]])
    """

    def __init__(self, degree: int = 2, c: float = 1.0) -> None:
        self.degree = degree
        self.c = c

    def check_parameters(self) -> None:
        require_whole("degree", self.degree)
        require_positive("c", self.c, or_zero=True)

    def validate(self, X: Any) -> Data:
        X = super().validate(X)
        if self.c + squared_lengths(X).max() > 1e300 ** (1 / self.degree):
            raise ValueError(
                f"A polynomial kernel of degree {self.degree} overflows on these data. "
                "Scale the features, for instance with StandardScaler, or lower the degree."
            )
        return X

    def against(self, Z: Data, dtype: type = np.float64) -> Filler:
        products, bits = dot_products(Z, dtype), f"{self.degree:b}"[1:]

        def fill(X: Data, out: np.ndarray) -> None:
            products(X, out)
            out += self.c
            base = out.copy() if "1" in bits else out
            for bit in bits:  # repeated squaring: np.power is far slower
                out *= out
                if bit == "1":
                    out *= base

        return fill

    def diagonal(self, X: Data) -> np.ndarray:
        return (self.c + squared_lengths(X)) ** self.degree


class RBF(BlockKernel):
    """k(x, z) = exp(-|x - z|^2 / sigma^2). scikit-learn's gamma is 1 / sigma^2.

    >>> RBF(sigma=2.0)([[0.0, 0.0], [2.0, 0.0]]).round(3)
    array([[1.   , 0.368],
           [0.368, 1.   ]])
    """

    def __init__(self, sigma: float = 1.0) -> None:
        self.sigma = sigma

    @classmethod
    def scaled_to(cls, X: Data) -> "RBF":
        """The RBF whose sigma^2 is the mean squared distance of the points from their mean."""
        if sparse.issparse(X):
            variance = mean_variance_axis(X.astype(float), axis=0)[1].sum()
        else:
            variance = (X - X[0]).var(axis=0, dtype=float).sum()
        return cls(float(np.sqrt(variance)) or 1.0)

    def check_parameters(self) -> None:
        require_positive("sigma", self.sigma)

    def against(self, Z: Data, dtype: type = np.float64) -> Filler:
        prepare = _sparse_exponents if sparse.issparse(Z) else _dense_exponents
        exponents, largest_term = prepare(Z, self.sigma, dtype)
        # exp takes ten times as long where it underflows, so it stops at a floor.
        floor = -60.0 if dtype is np.float32 else -700.0 if largest_term > 100 else -np.inf

        def fill(X: Data, out: np.ndarray) -> None:
            exponents(X, out)
            if largest_term > 1e5:
                self._recompute_near_pairs(X, Z, out, 8 * np.finfo(dtype).eps * largest_term)
            np.exp(out.clip(floor, 0.0, out=out), out=out)
            if floor == -700:
                out *= out > 1e-300

        return fill

    def _recompute_near_pairs(self, X: Data, Z: Data, exponent: np.ndarray, error: float) -> None:
        """Subtract the points themselves, where sigma is tiny beside the spread of the data."""
        for n, row in enumerate(exponent):
            near = np.flatnonzero(row > -40 - error)
            differences = Z[near].astype(float) - X[np.full(len(near), n)]
            row[near] = -squared_lengths(differences / self.sigma)

    def diagonal(self, X: Data) -> np.ndarray:
        return np.ones(X.shape[0])

    def on_grid(self, X: Any, coef: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        # The kernel is a product of one factor for each axis.
        X = self.validate(X)
        across = np.exp(-((np.subtract.outer(X[:, 0], xs) / self.sigma) ** 2))
        up = np.exp(-((np.subtract.outer(ys, X[:, 1]) / self.sigma) ** 2))
        return (up * coef) @ across


def _dense_exponents(Z: np.ndarray, sigma: float, dtype: type) -> tuple[Filler, float]:
    """-|x - z|^2 / sigma^2 as one product, and the largest term that must cancel in it.

    With u = sqrt(2) x / sigma and v likewise for z, it is [u, -|u|^2/2, 1] . [v, 1, -|v|^2/2].
    Far from the origin the terms would swamp their sum, so the origin moves into the data.
    """
    origin = Z.mean(axis=0)

    def lift(X: Data, length_column: int) -> np.ndarray:
        lifted: np.ndarray = np.empty((X.shape[0], X.shape[1] + 2), dtype)
        u = lifted[:, :-2]
        np.subtract(dense(X), origin, out=u, dtype=np.result_type(X.dtype, dtype))
        u *= 2**0.5 / sigma
        lifted[:, -2:] = 1
        lifted[:, length_column] = -np.einsum("nd,nd->n", u, u) / 2
        return lifted

    right = lift(Z, -1)

    def fill(X: Data, out: np.ndarray) -> None:
        if X is Z and is_wide(X):  # BLAS computes only half of v v^T
            v, half_lengths = right[:, :-2], right[:, -1].copy()
            np.matmul(v, v.T, out=out)
            out += half_lengths
            out += half_lengths[:, None]
        else:
            np.matmul(lift(X, -2), right.T, out=out)

    return fill, float(-right[:, -1].min())


def _sparse_exponents(Z: Data, sigma: float, dtype: type) -> tuple[Filler, float]:
    """The same for sparse data, which would stop being sparse if the origin moved."""
    cross_terms = dot_products(Z.astype(float) * (2 / sigma**2), dtype)
    z_terms = (squared_lengths(Z) / sigma**2).astype(dtype)

    def fill(X: Data, out: np.ndarray) -> None:
        cross_terms(X, out)
        out -= z_terms
        out -= (squared_lengths(X) / sigma**2).astype(dtype)[:, None]

    return fill, float(z_terms.max())
