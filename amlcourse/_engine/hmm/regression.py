"""Linear regression from sums of products, through Cholesky factors: no variance turns negative.

A row of `statistics` is the upper triangle of sum_t u_t u_t^T, for u_t = (x_t, y_t) with Q
regressors x_t, of which the first is 1.
"""

from functools import cache

import numpy as np

PADDING = 1e-13  # of the diagonal: more than rounding can take from an outlier's variance


@cache
def _layout(size: int) -> tuple[tuple[np.ndarray, ...], np.ndarray, np.ndarray]:
    """The upper triangle's indices, each entry's position in a row, and its factor of padding."""
    upper, position = np.triu_indices(size), np.empty((size, size), dtype=int)
    position[upper] = position.T[upper] = np.arange(len(upper[0]))
    return upper, position, 1 + PADDING * np.eye(size)


def pack(symmetric: np.ndarray) -> np.ndarray:
    """The upper triangles of symmetric matrices, as rows."""
    rows, columns = _layout(symmetric.shape[-1])[0]
    return symmetric[..., rows, columns]


def _matrices(statistics: np.ndarray) -> np.ndarray:
    _, position, padding = _layout(int((2 * statistics.shape[-1]) ** 0.5))
    return statistics[..., position] * padding


def unpack(statistics: np.ndarray, Q: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sums of x x^T, y x^T and y y^T."""
    uu = _matrices(statistics)
    return uu[..., :Q, :Q], uu[..., Q:, :Q], uu[..., Q:, Q:]


def n_frames(statistics: np.ndarray) -> np.ndarray:
    """N, which is the sum of 1 * 1."""
    return statistics[..., 0]


def divide(B: np.ndarray, V: np.ndarray) -> np.ndarray:
    """B V^-1, for positive definite V."""
    scale = np.sqrt(np.diagonal(V, 0, -2, -1))[..., None]
    return (np.linalg.solve(V / scale / scale.mT, B.mT / scale) / scale).mT


def explained(B: np.ndarray, V: np.ndarray) -> np.ndarray:
    """W V W^T for W = B V^-1. Formed from W itself, it could round to more than the whole yy."""
    L = np.linalg.cholesky(V)
    scale = np.sqrt(np.diagonal(V, 0, -2, -1))[..., None]
    half = np.linalg.solve(L / scale, B.mT / scale)
    return half.mT @ half


def log_determinants(statistics: np.ndarray, Q: int) -> tuple[np.ndarray, np.ndarray]:
    """log |xx| and log |yy - explained(yx, xx)|, from one factorisation."""
    logs = 2 * np.log(np.diagonal(np.linalg.cholesky(_matrices(statistics)), 0, -2, -1))
    return logs[..., :Q].sum(axis=-1), logs[..., Q:].sum(axis=-1)


def draw_normal_inverse_wishart(
    M: np.ndarray, V: np.ndarray, S: np.ndarray, dof: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """W, and the Cholesky factor of Sigma by Bartlett's decomposition, for each state."""
    K, D, Q = M.shape
    normal, d = rng.standard_normal((K, D, Q + D)), np.arange(D)
    bartlett = np.tril(normal[..., Q:])
    bartlett[:, d, d] = np.sqrt(rng.chisquare(dof[:, None] - d[::-1]))
    root = np.linalg.cholesky(S) @ np.linalg.inv(bartlett)
    return M - root @ normal[..., :Q] @ np.linalg.inv(np.linalg.cholesky(V)), root
