"""The kernel interface, and how a Gram matrix is cut into blocks for the cores."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from amlcourse._engine.kernels.blocks import (
    BLOCK_COLUMNS,
    TILE,
    Filler,
    is_wide,
    row_blocks,
    symmetric_gram,
)
from amlcourse._engine.kernels.data import Data, as_items, as_vectors
from amlcourse._engine.limits import require_room
from amlcourse._engine.parallel import map_pieces, slices


class Kernel(BaseEstimator):
    """A function k(x, z) = phi(x) . phi(z), evaluated on whole sets of points.

    A new kernel needs only `gram`. Its constructor stores its arguments unchanged, as
    scikit-learn asks, and `check_parameters` judges them.
    """

    __array_ufunc__ = None  # so that np.float64(2) * kernel reaches __rmul__

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        """The (N, M) matrix of k(x_n, z_m), for data that `validate` has passed."""
        raise NotImplementedError

    def check_parameters(self) -> None:
        """Raise ValueError if a parameter is outside its range."""

    def reads_vectors(self, X: Any) -> bool:
        """Whether this kernel reads X as rows of numbers, rather than as arbitrary items."""
        return True

    def validate(self, X: Any) -> Data:
        """Check the parameters and the data; return the data in the form that `gram` takes."""
        self.check_parameters()
        return as_vectors(X) if self.reads_vectors(X) else as_items(X)

    def against(self, Z: Data, dtype: type = np.float64) -> Filler:
        """Fix Z, so that a kernel can do its work on Z once for many blocks of rows."""
        return lambda X, out: np.copyto(out, self.gram(X, Z))

    def diagonal(self, X: Data) -> np.ndarray:
        """k(x_n, x_n), for data that `validate` has passed."""
        blocks = slices(X.shape[0], 64)
        return np.concatenate([np.diag(self.gram(X[rows], X[rows])) for rows in blocks])

    def diag(self, X: Any) -> np.ndarray:
        """The (N,) values k(x_n, x_n), without the rest of the Gram matrix."""
        return self.diagonal(self.validate(X))

    def __call__(self, X: Any, Z: Any = None) -> np.ndarray:
        """The (N, M) Gram matrix K[n, m] = k(x_n, z_m). Z defaults to X."""
        X = self.validate(X)
        Z = X if Z is None else self.validate(Z)
        if X.shape[1:] != Z.shape[1:]:
            raise ValueError(f"X has shape {X.shape} and Z {Z.shape}: the features must match.")
        N, M = X.shape[0], Z.shape[0]
        advice = "Use fewer points, or SVC, whose default solver never holds the whole matrix."
        require_room(f"A Gram matrix of {N:,} by {M:,}", N * M, advice)
        return self.gram(X, Z)

    def expand(self, X: Data, centres: Data, coef: np.ndarray) -> np.ndarray:
        """sum_m coef_m k(x, centre_m) at each x, block by block. coef is (M,) or (M, P)."""
        total = np.zeros((X.shape[0], *coef.shape[1:]))
        for columns in slices(centres.shape[0], BLOCK_COLUMNS):
            total += self._expand_block(X, centres[columns], coef[columns])
        return total

    def _expand_block(self, X: Data, centres: Data, coef: np.ndarray) -> np.ndarray:
        fill = self.against(centres)

        def expand_rows(rows: slice) -> np.ndarray:
            K = np.empty((rows.stop - rows.start, len(coef)))
            fill(X[rows], K)
            return K @ coef

        return np.concatenate(map_pieces(expand_rows, row_blocks(X.shape[0], len(coef))))

    def on_grid(self, X: Any, coef: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        """sum_n coef_n k(x_n, .) on a grid in the plane, with shape (len(ys), len(xs))."""
        grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
        return self.expand(grid, self.validate(X), np.asarray(coef)).reshape(len(ys), len(xs))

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


class BlockKernel(Kernel):
    """A kernel that defines `against`, and gets its Gram matrix from it on all cores."""

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        by_halves = Z is X and is_wide(X)  # a cheaper value is computed as fast as it is mirrored
        if by_halves and len(X) > TILE:
            return symmetric_gram(self, X)
        K, fill = np.empty((X.shape[0], Z.shape[0])), self.against(Z)
        if by_halves:
            fill(X, K)
        else:
            map_pieces(lambda rows: fill(X[rows], K[rows]), row_blocks(*K.shape))
        return K
