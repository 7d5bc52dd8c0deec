"""Dot products between rows, whether they are dense or sparse."""

import numpy as np
from numba import njit
from scipy import sparse
from sklearn.utils.extmath import row_norms

from amlcourse._engine.kernels.blocks import Filler
from amlcourse._engine.kernels.data import Data


def dense(X: Data) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X


def dense_if_filled(X: Data, share: float) -> Data:
    """X as a dense array, if at least this share of its entries is stored anyway."""
    return X.toarray() if sparse.issparse(X) and X.nnz >= share * X.shape[0] * X.shape[1] else X


def squared_lengths(X: Data) -> np.ndarray:
    if sparse.issparse(X):
        return row_norms(X.astype(float, copy=False), squared=True)
    return np.einsum("nd,nd->n", X, X, dtype=float)


def dot_products(Z: Data, dtype: type) -> Filler:
    """A function that writes X Z^T into a dense array."""
    if not sparse.issparse(Z):
        transposed = Z.T.astype(dtype, copy=False)

        def fill(X: Data, out: np.ndarray) -> None:
            if sparse.issparse(X):
                out[:] = X @ transposed
            elif X is Z:
                np.matmul(transposed.T, transposed, out=out)
            else:
                np.matmul(X.astype(dtype, copy=False), transposed, out=out)

        return fill
    columns = _parts(Z.T)
    return lambda X, out: _sparse_product(*_parts(X), *columns, out)


def _parts(X: Data) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The three arrays of the CSR format, in fixed types so that one compilation serves all."""
    X = X.tocsr() if sparse.issparse(X) else sparse.csr_array(X)
    return X.indptr.astype(np.uint64), X.indices.astype(np.uint32), X.data.astype(float)


@njit(cache=True, nogil=True, fastmath=True)
def _sparse_product(
    a_starts: np.ndarray,
    a_columns: np.ndarray,
    a_values: np.ndarray,
    b_starts: np.ndarray,
    b_columns: np.ndarray,
    b_values: np.ndarray,
    out: np.ndarray,
) -> None:
    """out = A B. scipy would build a sparse result first, which takes several times as long."""
    for n in range(len(out)):
        row = out[n]
        row[:] = 0
        for i in range(a_starts[n], a_starts[n + 1]):
            feature, value = a_columns[i], a_values[i]
            for j in range(b_starts[feature], b_starts[feature + 1]):
                row[b_columns[j]] += value * b_values[j]
