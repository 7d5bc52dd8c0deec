"""The feature vectors of kernels that cut an item into parts and count them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count

import numpy as np
from scipy import sparse

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.kernels.fixed import prepared
from amlcourse._engine.kernels.products import dense_if_filled

DENSE_FROM = 0.25  # with this fraction of non-zero counts, a dense product is the faster one


def count_vectors(
    parts: Callable[..., Iterable], X: Data, Z: Data, numbered: bool = False
) -> tuple[Data, Data]:
    """phi(X) and phi(Z), where phi_u(x) counts how often u is among parts(x).

    Only the parts that occur in Z get a column, since no other adds to a product. Column 0 takes
    the rest. If `numbered`, then parts(x, number) itself gives number(u) for each part u.
    """
    Phi_z, columns = prepared(_counts, Z, parts, numbered)
    return Phi_z if X is Z else _counts(X, parts, numbered, columns)[0], Phi_z


def _counts(
    X: Data, parts: Callable[..., Iterable], numbered: bool, known: dict | None = None
) -> tuple[Data, dict]:
    index = defaultdict(count(1).__next__) if known is None else known
    number = index.__getitem__ if known is None else lambda part: index.get(part, 0)
    columns: list[int] = []
    starts = [0]
    for item in X:
        columns += parts(item, number) if numbered else map(number, parts(item))
        starts.append(len(columns))
    entries = np.ones(len(columns)), np.array(columns, dtype=int), starts
    Phi = sparse.csr_array(entries, shape=(len(X), len(index) + 1))
    Phi.sum_duplicates()
    return dense_if_filled(Phi, DENSE_FROM) if known is None else Phi, index
