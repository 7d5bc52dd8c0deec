"""How much a fit on the whole Gram matrix holds at its peak."""

from itertools import count

from amlcourse._engine.limits import MAX_BYTES, require_room

DENSE_MATRICES = 3  # a centred copy of K, and LAPACK's workspace
LANCZOS_VECTORS = 6  # for each component: ARPACK's basis, its Ritz vectors, and the answer


def suits_lanczos(n: int, n_components: int | None) -> bool:
    """Whether so few eigenvectors are wanted that finding them all would be slower."""
    return n_components is not None and max(200, 12 * n_components) < n


def require_memory(n: int, matrices: int = 1, n_components: int | None = 0) -> None:
    """Refuse to hold `matrices` of n by n while finding so many eigenvectors (None is all)."""

    def numbers(n: int) -> int:
        if n_components == 0 or (n_components and suits_lanczos(n, n_components)):
            return matrices * n * n + LANCZOS_VECTORS * n_components * n
        return (matrices + DENSE_MATRICES) * n * n

    if 8 * numbers(n) > MAX_BYTES:
        most = next(m for m in count() if 8 * numbers(m + 1) > MAX_BYTES)
        advice = f"Fit on a sample of at most {most:,} points."
        require_room(f"This fit, on a matrix of {n:,} by {n:,},", numbers(n), advice)
