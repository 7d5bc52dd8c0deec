"""Sparse matrices as the three arrays of the CSR format, which compiled loops can take."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from amlcourse._engine.jit import jit
from amlcourse._engine.kernels.data import Data

# The rows' starts, the columns and the values, in fixed types so that one compilation serves all.
Entries: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray]


def compressed(X: Data) -> Entries:
    X = X.tocsr() if sparse.issparse(X) else sparse.csr_array(X)
    return X.indptr.astype(np.uint64), X.indices.astype(np.uint32), X.data.astype(float)


@jit()
def transposed(entries: Entries, width: int) -> Entries:
    starts, columns, values = entries
    ends = np.zeros(width + 2, np.uint64)
    for column in columns:
        ends[column + 2] += 1
    for d in range(1, len(ends)):
        ends[d] += ends[d - 1]
    rows, moved = np.empty_like(columns), np.empty_like(values)
    for n in range(len(starts) - 1):
        for i in range(starts[n], starts[n + 1]):
            place = ends[columns[i] + 1]
            rows[place], moved[place] = n, values[i]
            ends[columns[i] + 1] += 1
    return ends[:-1], rows, moved


@jit(fastmath={"contract"})
def add_product(out: np.ndarray, factor: float, A: Entries, B: Entries) -> None:
    """out += factor A B. scipy would build a sparse result first, at several times the cost."""
    (a_starts, a_columns, a_values), (b_starts, b_columns, b_values) = A, B
    for n in range(len(out)):
        row = out[n]
        for i in range(a_starts[n], a_starts[n + 1]):
            feature, value = a_columns[i], factor * a_values[i]
            for j in range(b_starts[feature], b_starts[feature + 1]):
                row[b_columns[j]] += value * b_values[j]
