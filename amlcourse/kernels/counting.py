"""Convolution kernels that cut an item into parts, and count the pairs of equal parts."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.kernels.products import dense_if_filled
from amlcourse.kernels.vector import Explicit

DENSE_FROM = 0.25  # with this share of non-zero counts, a dense product is the faster one


class Counting(Explicit):
    """k(x, z) = sum_u phi_u(x) phi_u(z), where phi_u(x) counts how often x has the part u.

    Of the vast number of possible parts, only those that occur get a column.
    """

    def columns(self, item: Any, column_of: Callable[[Hashable], int]) -> Iterable[int]:
        """`column_of(part)` for each part of the item, as often as it occurs."""
        raise NotImplementedError

    def reads_vectors(self, X: Any) -> bool:
        return False

    def embed(self, Z: Data) -> tuple[Data, Callable[[Data], Data]]:
        Phi, known = self._counts(Z)
        return dense_if_filled(Phi, DENSE_FROM), lambda X: self._counts(X, known)[0]

    def _counts(self, X: Data, known: dict | None = None) -> tuple[sparse.csr_array, dict]:
        """The feature vectors, and the column of each part. Column 0 takes parts not `known`."""
        index = defaultdict(count(1).__next__) if known is None else known
        column_of = index.__getitem__ if known is None else lambda part: index.get(part, 0)
        columns: list[int] = []
        starts = [0]
        for item in X:
            columns += self.columns(item, column_of)
            starts.append(len(columns))
        entries = np.ones(len(columns)), np.array(columns, dtype=int), starts
        Phi = sparse.csr_array(entries, shape=(len(X), len(index) + 1))
        Phi.sum_duplicates()
        return Phi, index
