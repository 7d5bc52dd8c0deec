"""How a Gram matrix is cut into blocks for the cores."""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

import numpy as np

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.parallel import map_pieces, slices

# Writes k(X, Z), for a Z fixed beforehand, into its second argument.
Filler: TypeAlias = Callable[[Data, np.ndarray], None]

BLOCK_ENTRIES = 2**17  # a block of this size stays in a core's cache
MIN_BLOCK_ROWS = 128  # thinner blocks make matrix products slow
BLOCK_COLUMNS = 2048
TILE = 512  # points a side, in a symmetric matrix
TABULATE_UP_TO = 5000  # strings or trees, whose kernel values cost too much to compute twice


def is_wide(X: Data) -> bool:
    """Whether X has so many dense features that their products are most of a kernel's work."""
    return isinstance(X, np.ndarray) and X.ndim == 2 and X.shape[1] >= 200


def symmetric_gram(kernel: Any, X: Data, half: bool = False) -> np.ndarray:
    """k(X, X) from its tiles on and below the diagonal. With `half`, the rest may be left 0.

    Nothing else of its size is held, even by a composite kernel.
    """
    N = X.shape[0]
    if N <= TILE or (X.dtype == object and N <= TABULATE_UP_TO):
        return kernel.gram(X, X)
    # Each tile prepares its rows anew, which for many features pays only in a larger one.
    K, sides = np.zeros((N, N)), slices(N, 2 * TILE if is_wide(X) and N > 4 * TILE else TILE)
    parts = [X[side] for side in sides]
    fills = map_pieces(kernel.against, parts)

    def fill_tile(place: tuple[int, int]) -> None:
        column, row = place
        tile = np.empty((parts[row].shape[0], parts[column].shape[0]))
        fills[column](parts[row], tile)
        K[sides[row], sides[column]] = tile
        if row != column and not half:
            K[sides[column], sides[row]] = tile.T

    map_pieces(fill_tile, list(combinations_with_replacement(range(len(sides)), 2)))
    return K


def row_blocks(n_rows: int, n_columns: int) -> list[slice]:
    """Cut a matrix into blocks of rows of a size that computes fast."""
    return slices(n_rows, max(MIN_BLOCK_ROWS, BLOCK_ENTRIES // n_columns))
