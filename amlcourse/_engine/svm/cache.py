"""Rows of a Gram matrix too large to hold, computed when needed and kept while there is room."""

import numpy as np
from scipy import sparse

from amlcourse._engine.jit import jit
from amlcourse._engine.parallel import map_pieces, n_workers, slices
from amlcourse._engine.svm.gram import Gram

BATCH_ROWS = 256
TILE_COLUMNS = 4096, 16384  # narrower tiles cost more in Python than a second core saves


class RowCache:
    """Computes K[:, indices] @ coef. When full, it drops the oldest rows.

    The columns are cut into tiles, so that each core works on a tile of its own.
    """

    def __init__(self, K: Gram, dtype: type, max_bytes: int) -> None:
        kernel, X, size = K.kernel, K.X, len(K)
        capacity = int(np.clip(max_bytes // (size * np.dtype(dtype).itemsize), 1, size))
        self._X = X
        self._tiles = slices(size, int(np.clip(size / n_workers() + 1, *TILE_COLUMNS)))
        self._fills = map_pieces(lambda tile: kernel.against(X[tile], dtype), self._tiles)
        self._rows = [np.empty((capacity, tile.stop - tile.start), dtype) for tile in self._tiles]
        self._slot_of = np.full(size, -1)
        self._owner = np.full(capacity, -1)
        self._next = 0

    def dot(self, indices: np.ndarray, coef: np.ndarray) -> np.ndarray:
        """The (N,) sum of coef_m times row indices_m. No index may appear twice."""
        total = np.zeros(len(self._slot_of))
        slots = self._slot_of[indices]
        kept = slots >= 0
        missing, missing_coef = indices[~kept], coef[~kept]
        batches = [
            (self._X[missing[batch]], missing_coef[batch], self._claim(missing[batch]))
            for batch in slices(len(missing), min(BATCH_ROWS, len(self._owner)))
        ]
        kept_slots, kept_coef = slots[kept], coef[kept]

        def add_tile(tile: int) -> None:
            rows, part = self._rows[tile], total[self._tiles[tile]]
            _add_rows(part, rows, kept_slots, kept_coef)  # first, as new rows may replace them
            for points, weights, claimed in batches:
                self._fills[tile](points, rows[claimed[0] : claimed[-1] + 1])
                _add_rows(part, rows, claimed, weights)

        map_pieces(add_tile, range(len(self._tiles)))
        return total

    def _claim(self, indices: np.ndarray) -> np.ndarray:
        """Give these rows the next run of slots, going round the buffer."""
        if self._next + len(indices) > len(self._owner):
            self._next = 0
        slots = np.arange(self._next, self._next + len(indices))
        self._next += len(indices)
        dropped = self._owner[slots]
        self._slot_of[dropped[dropped >= 0]] = -1
        self._owner[slots], self._slot_of[indices] = indices, slots
        return slots


@jit(fastmath=True)
def _add_rows(total: np.ndarray, rows: np.ndarray, slots: np.ndarray, coef: np.ndarray) -> None:
    """total += coef @ rows[slots], summed in float64 and without copying the rows."""
    whole = len(slots) - len(slots) % 4
    for m in range(0, whole, 4):  # Memory delivers four rows at once faster than one by one.
        a, b, c, d = rows[slots[m]], rows[slots[m + 1]], rows[slots[m + 2]], rows[slots[m + 3]]
        p, q, r, s = coef[m], coef[m + 1], coef[m + 2], coef[m + 3]
        for n in range(len(total)):
            total[n] += p * a[n] + q * b[n] + r * c[n] + s * d[n]
    for m in range(whole, len(slots)):
        row, weight = rows[slots[m]], coef[m]
        for n in range(len(total)):
            total[n] += weight * row[n]


def compile_cache(kernel: object) -> None:
    """Run the compiled loops once in both precisions: on few columns, on more, and sparse ones."""
    for X in (np.eye(2), 100 * np.eye(2, 4), sparse.csr_array(np.eye(2, 4))):
        for dtype in (np.float32, np.float64):
            RowCache(Gram(kernel, X, X), dtype, max_bytes=100).dot(np.arange(2), np.ones(2))
