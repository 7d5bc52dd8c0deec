"""Refuse a fit whose N by N matrices would not fit in memory."""

from math import isqrt

from amlcourse._engine import limits

DENSE_MATRICES = 3  # for all eigenvectors: a centred copy of K, and LAPACK's workspace


def suits_lanczos(n: int, r: int | None) -> bool:
    """Whether so few eigenvectors are wanted that finding them all would be slower."""
    return r is not None and max(200, 12 * r) < n


def require_memory(n: int, matrices: int = 1, r: int | None = 0) -> None:
    """Refuse to hold `matrices` of n by n while finding r eigenvectors (None is all)."""
    room = int(limits.MAX_BYTES) // 8
    if r != 0 and not suits_lanczos(min(n, isqrt(room // matrices)), r):
        matrices += DENSE_MATRICES
    advice = f"Fit on a sample of at most {isqrt(room // matrices):,} points."
    limits.require_room(f"This fit, on a matrix of {n:,} by {n:,},", matrices * n * n, advice)
