"""The RBF kernel's values for the SVM's rows and for predictions, in few passes over memory.

`RBF.gram` states the formula, and the tests hold this file to it. With u = (x - origin) / sigma,
the exponent is 2 u . v - |u|^2 - |v|^2. One matrix product gives all of it but the rare columns,
such as words, indicators and the edges of images, whose few entries are added one by one.
"""

import math

import numpy as np
from scipy import sparse

from amlcourse._engine.jit import jit
from amlcourse._engine.kernels.compressed import Entries, add_product, compressed, transposed
from amlcourse._engine.kernels.data import Data, Filler
from amlcourse._engine.kernels.exponential import powers_of_two

ROOT_LOG2_E = math.sqrt(math.log2(math.e))  # exp(-d^2) = 2^-(ROOT_LOG2_E d)^2
# Up to this |u|^2, the error of the exponent is near that of the result's own rounding.
SHORT: dict[type, float] = {np.float32: 16.0, np.float64: 1000.0}
NEAR = 1e-3  # of a longer |u|^2. A smaller squared distance is computed again, by subtraction.
RARE = 0.1  # the fraction of its entries below which a column costs less outside the product
SAMPLE = 256  # rows that decide the origin and the rare columns


def gaussian_filler(Z: Data, sigma: float, dtype: type) -> Filler | None:
    """fill(X, out), which writes k(X, Z). None if only the plain formula is accurate enough."""
    scale = ROOT_LOG2_E / sigma
    if Z.shape[1] <= 3:  # so few differences cost less than a product
        columns = _three_columns(Z).T.copy()
        return lambda X, out: _by_subtraction(_three_columns(X), columns, scale**2, out)

    is_sparse = sparse.issparse(Z)
    Z = Z if is_sparse else np.ascontiguousarray(Z)
    lift = (_SparseLift if is_sparse else _DenseLift)(Z, scale, dtype)
    right, rare_by_point = lift(Z)
    if is_sparse and not right[:, -1].max() <= SHORT[dtype]:
        return None
    rare_by_column = transposed(rare_by_point, Z.shape[1])

    def fill(X: Data, out: np.ndarray) -> None:
        left, rare = lift(X)
        lengths = left[:, -1].copy()
        with np.errstate(over="ignore", invalid="ignore"):  # such entries are computed again
            left *= 2
            left[:, -2], left[:, -1] = -lengths, -1
            np.matmul(left, right.T, out=out)
        add_product(out, 2.0, rare, rare_by_column)
        if not is_sparse and not lengths.max() <= SHORT[dtype]:
            _subtract_near_pairs(out, lengths, SHORT[dtype], _as_dense(X), Z, scale)
        powers_of_two(out.reshape(-1))

    return fill


class _DenseLift:
    """From points to rows [the frequent columns of u, 1, |u|^2], and u's other entries."""

    def __init__(self, Z: np.ndarray, scale: float, dtype: type) -> None:
        sample = Z[:: len(Z) // SAMPLE + 1]
        least = sample.min(axis=0)  # the usual value of a count, a pixel or an indicator
        is_rare = np.count_nonzero(sample != least, axis=0) < RARE * len(sample)
        # About the mean, the three terms cancel least.
        self.origin = np.where(is_rare, least, sample.mean(axis=0, dtype=float))
        self.frequent = np.flatnonzero(~is_rare).astype(np.uint32)
        self.rare = np.flatnonzero(is_rare).astype(np.uint32)
        self.scale, self.dtype = scale, dtype

    def __call__(self, X: Data) -> tuple[np.ndarray, Entries]:
        lifted: np.ndarray = np.empty((X.shape[0], len(self.frequent) + 2), self.dtype)
        return lifted, _lift(
            _as_dense(X), self.frequent, self.rare, self.origin, self.scale, lifted
        )


class _SparseLift:
    """Likewise. The origin stays, or the data would stop being sparse."""

    def __init__(self, Z: Data, scale: float, dtype: type) -> None:
        is_frequent = np.bincount(Z.indices, minlength=Z.shape[1]) >= RARE * Z.shape[0]
        self.place = np.where(is_frequent, is_frequent.cumsum() - 1, -1)
        self.width, self.scale, self.dtype = is_frequent.sum() + 2, scale, dtype

    def __call__(self, X: Data) -> tuple[np.ndarray, Entries]:
        lifted: np.ndarray = np.zeros((X.shape[0], self.width), self.dtype)
        return lifted, _lift_sparse(compressed(X), self.place, self.scale, lifted)


def _as_dense(X: Data) -> np.ndarray:
    return np.ascontiguousarray(X.toarray() if sparse.issparse(X) else X)


def _three_columns(X: Data) -> np.ndarray:
    padded = np.zeros((X.shape[0], 3))
    padded[:, : X.shape[1]] = _as_dense(X)
    return padded


@jit(fastmath={"contract"})
def _by_subtraction(X: np.ndarray, columns: np.ndarray, factor: float, out: np.ndarray) -> None:
    z0, z1, z2 = columns[0], columns[1], columns[2]
    for n in range(len(X)):
        x0, x1, x2, row = X[n, 0], X[n, 1], X[n, 2], out[n]
        for m in range(len(row)):
            row[m] = -factor * ((x0 - z0[m]) ** 2 + (x1 - z1[m]) ** 2 + (x2 - z2[m]) ** 2)
        powers_of_two(row)


@jit(fastmath={"reassoc", "contract"})
def _lift(
    X: np.ndarray,
    frequent: np.ndarray,
    rare: np.ndarray,
    origin: np.ndarray,
    scale: float,
    lifted: np.ndarray,
) -> Entries:
    starts, count = np.zeros(len(X) + 1, np.uint64), np.uint64(0)
    most = len(X) * len(rare) + 1  # memory that is never written costs nothing
    columns, values, u = np.empty(most, np.uint32), np.empty(most), np.empty(X.shape[1])
    for n in range(len(X)):
        x, row, length = X[n], lifted[n], 0.0
        for d in range(len(u)):
            u[d] = (x[d] - origin[d]) * scale
            length += u[d] * u[d]
        for i in range(len(frequent)):
            row[i] = u[frequent[i]]
        row[-2], row[-1] = 1, length
        for column in rare:  # with no branch: a zero is overwritten by the next entry
            columns[count], values[count] = column, u[column]
            count += np.uint64(u[column] != 0)
        starts[n + 1] = count
    return starts, columns[:count], values[:count]


@jit(fastmath={"contract"})
def _lift_sparse(X: Entries, place: np.ndarray, scale: float, lifted: np.ndarray) -> Entries:
    """The rare entries overwrite X, which they never overtake."""
    starts, columns, values = X
    first, count = starts[0], np.uint64(0)
    for n in range(len(lifted)):
        row, length = lifted[n], 0.0
        for i in range(first, starts[n + 1]):
            column, u = columns[i], values[i] * scale
            length += u * u
            is_rare = place[column] < 0
            row[place[column]] = u  # with no branch: place -1 is overwritten below
            columns[count], values[count] = column, u
            count += np.uint64(is_rare)
        row[-2], row[-1] = 1, length
        first, starts[n + 1] = starts[n + 1], count
    return starts, columns[:count], values[:count]


@jit(fastmath={"reassoc"})
def _subtract_near_pairs(
    out: np.ndarray, lengths: np.ndarray, short: float, X: np.ndarray, Z: np.ndarray, scale: float
) -> None:
    for n in range(len(X)):
        if lengths[n] <= short:
            continue
        x, row, limit = X[n], out[n], -NEAR * lengths[n]
        for m in range(len(row)):
            if not row[m] < limit:  # also NaN
                total = 0.0
                for d in range(len(x)):
                    total += ((np.float64(x[d]) - Z[m, d]) * scale) ** 2
                row[m] = -total
