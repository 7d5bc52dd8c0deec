"""The way back: an input z that minimises |phi(z) - sum_n gamma_n phi(x_n)|^2.

Up to a constant, that is k(z, z) - 2 sum_n gamma_n k(z, x_n).
"""

import numpy as np

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.kernels.products import dense, squared_lengths
from amlcourse.kernels import RBF, Kernel, Linear, Polynomial

MAX_STEPS = 200


def preimages(kernel: Kernel, X: Data, gamma: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """One z for each row of gamma (M, N). A search starts at the training point `nearest`."""
    if isinstance(kernel, Linear):
        return gamma @ X
    start = dense(X[nearest])
    if isinstance(kernel, RBF):
        return _fixed_point(kernel, X, gamma, start.astype(float))
    if isinstance(kernel, Polynomial):
        return _descend(kernel, X, gamma, start.astype(float))
    return start


def _fixed_point(kernel: RBF, X: Data, gamma: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """Repeat z = sum_n w_n x_n / sum_n w_n, with w_n = gamma_n k(z, x_n).

    Negative weights can make that overshoot, so a step that does not help is halved.
    """
    weights, stride = gamma * kernel.gram(Z, X), np.ones(len(Z))
    fill = kernel.against(X)
    active = np.flatnonzero(weights.sum(axis=1) > 0)
    for _ in range(MAX_STEPS):
        if not len(active):
            break
        total = weights[active].sum(axis=1)
        step = stride[active, None] * (weights[active] @ X / total[:, None] - Z[active])
        fill(Z[active] + step, tried := np.empty((len(active), X.shape[0])))
        tried *= gamma[active]
        better = tried.sum(axis=1) > total
        Z[active[better]] += step[better]
        weights[active[better]] = tried[better]
        stride[active[~better]] /= 2
        active = active[np.linalg.norm(step, axis=1) > 1e-6 * kernel.sigma]
    return Z


def _descend(kernel: Polynomial, X: Data, gamma: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """Gradient descent on all rows at once, each with its own Barzilai-Borwein stride."""
    c, p, unit = kernel.c, kernel.degree, np.sqrt(squared_lengths(X).mean()) or 1.0

    def cost_and_slope(Z: np.ndarray, gamma: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own, cross = c + np.vecdot(Z, Z), c + Z @ X.T
        weights = gamma * cross ** (p - 1)
        return own**p - 2 * np.vecdot(weights, cross), own[:, None] ** (p - 1) * Z - weights @ X

    (cost, slope), active = cost_and_slope(Z, gamma), np.arange(len(Z))
    stride = np.full(len(Z), (c + unit**2) ** (1.0 - p) / p)
    for _ in range(5 * MAX_STEPS):
        step = -stride[active, None] * slope[active]
        new_cost, new_slope = cost_and_slope(Z[active] + step, gamma[active])
        bend, squares = np.vecdot(step, new_slope - slope[active]), np.vecdot(step, step)
        better = new_cost < cost[active]
        stride[active] *= np.where(better, 2, 0.25)
        curved = better & (bend > 0)
        stride[active[curved]] = squares[curved] / bend[curved]
        Z[moved := active[better]] += step[better]
        cost[moved], slope[moved] = new_cost[better], new_slope[better]
        if not len(active := active[squares > (1e-8 * unit) ** 2]):
            break
    return Z
