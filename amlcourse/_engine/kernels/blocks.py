"""Run a kernel's plain `gram` on blocks that stay in a core's cache, on all cores."""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy import sparse

from amlcourse._engine.kernels.data import Data, Filler, is_wide
from amlcourse._engine.kernels.fixed import Fixed
from amlcourse._engine.kernels.gaussians import gaussian_filler
from amlcourse._engine.kernels.polynomials import polynomial_filler
from amlcourse._engine.limits import USE_LANDMARKS, require_room
from amlcourse._engine.parallel import map_pieces, n_workers, slices

BLOCK_ENTRIES = 2**18  # stays in the cache; in smaller blocks the threads wait for Python
MIN_BLOCK_ROWS = 128  # thinner blocks make matrix products slow
BLOCK_BYTES = 2**21  # of a block that is filled in place
BLOCK_COLUMNS = 2048
PIECE_ENTRIES = 2**23
TILE = 512  # points a side, in a symmetric matrix
TABULATE_UP_TO = 5000  # strings or trees, whose kernel values cost too much to compute twice


def gram_matrix(kernel: Any, X: Data, Z: Data) -> np.ndarray:
    """kernel.gram(X, Z), if it fits in memory."""
    if X.shape[1:] != Z.shape[1:]:
        raise ValueError(f"X has shape {X.shape} and Z {Z.shape}: the features must match.")
    N, M = X.shape[0], Z.shape[0]
    advice = "Use fewer points, or SVC, whose default solver never holds the whole matrix."
    require_room(f"A Gram matrix of {N:,} by {M:,}", N * M, f"{advice} {USE_LANDMARKS}")
    if has_users_code(kernel):
        return kernel.gram(X, Z)
    is_cheap = kernel.is_linear and not is_wide(X)  # then computing is as fast as mirroring
    if Z is X and N > TILE and X.dtype != object and not is_cheap:
        return symmetric_gram(kernel, X)
    return _by_rows(kernel, X, Z)


def has_users_code(kernel: Any) -> bool:
    """Such a kernel may be under test, so it is called once: on all points, for both triangles."""
    if not type(kernel).__module__.startswith("amlcourse.kernels."):
        return True
    return any(has_users_code(part) for part in vars(kernel).values() if callable(part))


def _by_rows(kernel: Any, X: Data, Z: Data) -> np.ndarray:
    values, blocks = Fixed(kernel.gram, Z, np.float64), row_blocks(X, Z.shape[0])
    if len(blocks) == 1 or X.dtype == object or (Z is X and is_wide(X)):
        return values(X)
    K = np.empty((X.shape[0], Z.shape[0]))
    map_pieces(lambda rows: np.copyto(K[rows], values(X[rows])), blocks)
    return K


def symmetric_gram(kernel: Any, X: Data, half: bool = False) -> np.ndarray:
    """k(X, X) from its tiles on and below the diagonal. With `half`, the rest may be left 0.

    Nothing else of its size is held, even by a composite kernel.
    """
    N = X.shape[0]
    if N <= TILE or (X.dtype == object and N <= TABULATE_UP_TO):
        return _by_rows(kernel, X, X)
    # Each tile prepares its rows anew, which for many features pays only in a larger one.
    K, sides = np.zeros((N, N)), slices(N, 2 * TILE if is_wide(X) and N > 4 * TILE else TILE)
    parts = [X[side] for side in sides]
    columns = [Fixed(kernel.gram, part, np.float64) for part in parts]

    def fill_tile(place: tuple[int, int]) -> None:
        column, row = place
        K[sides[row], sides[column]] = tile = columns[column](parts[row])
        if row != column and not half:
            K[sides[column], sides[row]] = tile.T

    map_pieces(fill_tile, list(combinations_with_replacement(range(len(sides)), 2)))
    return K


def filler(kernel: Any, Z: Data, dtype: type) -> Filler:
    """`out` must be contiguous."""
    fill_block = _block_filler(kernel, Z, dtype)

    def fill(X: Data, out: np.ndarray) -> None:
        blocks = slices(X.shape[0], _block_rows(X, out.shape[1] * out.itemsize))
        for rows in blocks:  # A slice of a sparse matrix is a slow copy.
            fill_block(X[rows] if len(blocks) > 1 else X, out[rows])

    return fill


def is_fused(kernel: Any) -> bool:
    """Whether a compiled loop writes this kernel's values in place."""
    return type(kernel).__name__ in ("RBF", "Polynomial") and not has_users_code(kernel)


def _block_filler(kernel: Any, Z: Data, dtype: type) -> Filler:
    name = type(kernel).__name__ if is_fused(kernel) else None
    if name == "RBF" and (fused := gaussian_filler(Z, kernel.sigma, dtype)):
        return fused
    if name == "Polynomial" and isinstance(Z, np.ndarray):
        return polynomial_filler(Z, kernel.degree, kernel.c, dtype)
    values = Fixed(kernel.gram, Z, dtype)
    return lambda X, out: np.copyto(out, values(X), casting="unsafe")


def gram_times(kernel: Any, X: Data, Z: Data, coef: np.ndarray) -> np.ndarray:
    """kernel.gram(X, Z) @ coef, without ever holding the matrix."""
    N, M = X.shape[0], Z.shape[0]
    total = np.zeros((N, *coef.shape[1:]))
    if not N * M:
        return total
    tiles = slices(M, BLOCK_COLUMNS * (2 if sparse.issparse(Z) or is_wide(Z) else 1))
    fills = [_block_filler(kernel, Z[tile], np.float64) for tile in tiles]
    width = -(-M // len(tiles))

    def add(piece: slice) -> None:
        blocks = slices(piece.stop - piece.start, _block_rows(X, 8 * width))
        buffer = np.empty(width * max(rows.stop - rows.start for rows in blocks))
        for rows in blocks:
            rows = slice(piece.start + rows.start, piece.start + rows.stop)
            points = X[rows]
            for tile, fill in zip(tiles, fills, strict=True):
                shape = rows.stop - rows.start, tile.stop - tile.start
                fill(points, block := buffer[: shape[0] * shape[1]].reshape(shape))
                total[rows] += block @ coef[tile]

    # A small job is not worth waking a thread, and a long one must stop soon after Ctrl-C.
    n_pieces = 1 if N * M < BLOCK_ENTRIES else n_workers() * (1 + N * M // PIECE_ENTRIES)
    map_pieces(add, slices(N, -(-N // n_pieces)))
    return total


def _block_rows(X: Data, bytes_a_row: int) -> int:
    """Wide points gain more from a thick matrix product than from a block that stays cached."""
    return max(MIN_BLOCK_ROWS * (4 if is_wide(X) else 1), BLOCK_BYTES // bytes_a_row)


def row_blocks(X: Data, n_columns: int) -> list[slice]:
    """Cut the rows of a Gram matrix into blocks of a size that computes fast, and two if it can."""
    entries = BLOCK_ENTRIES if X.shape[0] * n_columns > BLOCK_ENTRIES else BLOCK_ENTRIES // 2
    return slices(X.shape[0], max(MIN_BLOCK_ROWS, entries // n_columns))
