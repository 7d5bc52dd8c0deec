"""Dot products and distances between rows, whether they are dense or sparse."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms
from sklearn.utils.sparsefuncs import mean_variance_axis

from amlcourse._engine.jit import jit
from amlcourse._engine.kernels.blocks import row_blocks
from amlcourse._engine.kernels.compressed import Entries, add_product, compressed, transposed
from amlcourse._engine.kernels.data import Data, is_wide
from amlcourse._engine.kernels.fixed import precision, prepared
from amlcourse._engine.limits import require_room, room
from amlcourse._engine.parallel import map_pieces, slices

NEAR = 1e-5  # of |x|^2. Below this, |x|^2 - 2 x . z + |z|^2 has lost five digits or more.


def dense(X: Data) -> np.ndarray:
    """X with its zeros written out, if they fit in memory."""
    if not sparse.issparse(X):
        return X
    N, D = X.shape
    what = f"Writing out the zeros of a sparse matrix of {N:,} by {D:,}"
    require_room(what, N * D, "Use fewer rows or columns.")
    return X.toarray()


def dense_if_filled(X: Data, share: float) -> Data:
    """X as a dense array, if at least this share of its entries is stored anyway, and it fits."""
    if not sparse.issparse(X):
        return X
    size = X.shape[0] * X.shape[1]
    # Kernels centre a dense X, in copies.
    return X.toarray() if X.nnz >= share * size and 3 * size <= room(3 * size) else X


def squared_lengths(X: Data) -> np.ndarray:
    if sparse.issparse(X):
        return row_norms(X.astype(float, copy=False), squared=True)
    return np.einsum("nd,nd->n", X, X, dtype=float)


def total_variance(X: Data) -> float:
    """The mean squared distance of the rows from their mean."""
    return float(column_variances(X).sum())


def column_variances(X: Data) -> np.ndarray:
    if sparse.issparse(X):
        return mean_variance_axis(X.astype(float), axis=0)[1]
    blocks = [X[rows] for rows in slices(len(X), max(1, 2**22 // X.shape[1]))]  # no copy of X
    mean = sum((block - X[0]).sum(axis=0, dtype=float) for block in blocks) / len(X)
    squares = [((block - X[0] - mean) ** 2).sum(axis=0) for block in blocks]
    return np.sum(squares, axis=0) / len(X)


def dot_products(X: Data, Z: Data) -> np.ndarray:
    """X Z^T, as a dense array."""
    dtype = precision(Z)
    if not sparse.issparse(Z):
        right = prepared(np.asarray, Z, dtype)
        return (right if X is Z else X.astype(dtype, copy=False)) @ right.T
    out: np.ndarray = np.empty((X.shape[0], Z.shape[0]), dtype)
    (starts, features, values), columns = compressed(X), prepared(_by_feature, Z)

    def fill(rows: slice) -> None:
        out[rows] = 0
        add_product(out[rows], 1.0, (starts[rows.start :], features, values), columns)

    map_pieces(fill, row_blocks(X, Z.shape[0]))
    return out


def feature_products(phi: Callable[[Data], Data], X: Data, Z: Data) -> np.ndarray:
    """phi(X) phi(Z)^T"""
    Phi = prepared(phi, Z)
    return dot_products(Phi if X is Z else phi(X), Phi)


def diagonals(kernel: Any, X: Data, Z: Data, K: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """k(x, x) and k(z, z), which K = k(X, Z) already holds if X is Z."""
    if X is Z:
        return np.diag(K), np.diag(K)
    return kernel.diagonal(X), prepared(kernel.diagonal, Z)


def root(squares: np.ndarray) -> np.ndarray:
    """sqrt(k(x, x)), to divide by. Zero is given as infinity, so that the quotient is zero."""
    if squares.min() < 0:
        raise ValueError("k(x, x) is negative for some x, which breaks Mercer's condition.")
    return np.sqrt(np.where(squares > 0, squares, np.inf))


def squared_distances(X: Data, Z: Data) -> np.ndarray:
    """|x_n - z_m|^2, as |x|^2 - 2 x . z + |z|^2, but by subtraction where that would cancel."""
    if sparse.issparse(Z):
        return _sparse_distances(sparse.csr_array(X, dtype=float), Z)
    X = dense(X)
    if X.shape[1] <= 3:  # so few differences cost less than a product
        return _subtract(as_array(X), as_array(Z), np.empty((len(X), len(Z)), precision(Z)))
    origin, right = prepared(_centre_and_lift, Z, precision(Z))
    if X is Z and is_wide(X):  # BLAS computes only half of v v^T
        twice, lengths = right[:, :-2], right[:, -1].copy()
        D = twice @ twice.T
        D *= -0.5
        D += lengths
        D += lengths[:, None]
    else:
        left = _lift(X, origin, right.dtype)
        D, lengths = left @ right.T, left[:, -2]
    _subtract_near_pairs(D, NEAR * lengths, as_array(X), as_array(Z))
    return D


def scaled_distances(X: Data, Z: Data, factor: float) -> np.ndarray:
    """factor |x - z|, but at most 1,000: there exp(-r) is 0, and a power of r cannot overflow."""
    r = np.sqrt(squared_distances(X, Z), dtype=float)
    r *= factor
    return np.minimum(r, 1000, out=r)


def squared_sines(X: Data, Z: Data, period: float) -> np.ndarray:
    """sum_d sin^2(pi (x_d - z_d) / period), as squared chords, which need no sine for each pair."""
    return squared_distances(_on_circles(X, period), prepared(_on_circles, Z, period))


def _on_circles(X: Data, period: float) -> np.ndarray:
    """Each feature on a circle of diameter 1. The remainder is exact, however large X is."""
    angles = 2 * np.pi * (np.fmod(_as_array(X), period) / period)
    return np.hstack([np.cos(angles), np.sin(angles)]) / 2


@jit(fastmath={"contract"})
def _subtract(X: np.ndarray, Z: np.ndarray, out: np.ndarray) -> np.ndarray:
    columns = Z.T.copy()
    for n in range(len(X)):
        row = out[n]
        row[:] = 0
        for d in range(len(columns)):
            x, z = X[n, d], columns[d]
            for m in range(len(row)):
                row[m] += (x - z[m]) ** 2
    return out


def _centre_and_lift(Z: np.ndarray, dtype: type) -> tuple[np.ndarray, np.ndarray]:
    """The mean of Z, about which the three terms cancel least, and rows [-2 v, 1, |v|^2]."""
    origin = Z.mean(axis=0)
    lifted = _lift(Z, origin, dtype)
    lifted[:, -1] = lifted[:, -2]
    lifted[:, -2] = 1
    lifted[:, :-2] *= -2
    return origin, lifted


def _lift(X: np.ndarray, origin: np.ndarray, dtype: Any) -> np.ndarray:
    """Rows [u, |u|^2, 1] with u = x - origin. Times [-2 v, 1, |v|^2], that gives |u - v|^2."""
    lifted = np.empty((len(X), X.shape[1] + 2), dtype)
    u = np.subtract(X, origin, out=lifted[:, :-2], dtype=np.result_type(X.dtype, dtype))
    lifted[:, -2], lifted[:, -1] = np.einsum("nd,nd->n", u, u), 1
    return lifted


def as_array(X: Data) -> np.ndarray:
    """X as dense rows of float64, the one form for which the loops are compiled."""
    return prepared(_as_array, X)


def _as_array(X: Data) -> np.ndarray:
    return np.ascontiguousarray(dense(X), dtype=float)


@jit(fastmath={"reassoc"})
def _subtract_near_pairs(D: np.ndarray, limits: np.ndarray, X: np.ndarray, Z: np.ndarray) -> None:
    """Compute anew each D[n, m] that is not above limits[n], NaN included."""
    for n in range(len(D)):
        limit = limits[n]
        for start in range(0, len(Z), 128):
            run, n_far = D[n, start : start + 128], 0
            for m in range(len(run)):  # with no branch, so that many entries go at once
                n_far += run[m] > limit
            if n_far == len(run):
                continue
            for m in range(len(run)):
                if not run[m] > limit:
                    total = 0.0
                    for d in range(X.shape[1]):
                        total += (X[n, d] - Z[start + m, d]) ** 2
                    run[m] = total


def _sparse_distances(X: Data, Z: Data) -> np.ndarray:
    """The origin stays, or the data would stop being sparse."""
    D = dot_products(-2 * X, Z)
    lengths = squared_lengths(X).astype(D.dtype)[:, None]
    D += prepared(squared_lengths, Z).astype(D.dtype)
    D += lengths
    near = np.flatnonzero(NEAR * lengths > D)
    for some in slices(len(near), 4096):
        n, m = np.divmod(near[some], Z.shape[0])
        D[n, m] = squared_lengths(X[n] - Z[m])
    return D


def _by_feature(Z: Data) -> Entries:
    return transposed(compressed(Z), Z.shape[1])
