"""Subgradient descent and SGD on the linear SVM's objective, 1/2 |w|^2 + C sum_n [1 - z_n]_+.

Both take steps of size eta_k = 1 / (k + k0). The 1 / k suits an objective whose curvature is at
least 1, and k0 keeps the first steps from overshooting. Both measure x from the mean of the
data, and multiply b's step by the features' mean variance, so that neither the origin nor the
unit matters. On standardised data these two changes do nothing.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit

from amlcourse._engine.limits import require_positive, require_whole
from amlcourse.svm.linear import LinearFit, as_training_set
from amlcourse.svm.losses import hinge_loss


@dataclass(frozen=True)
class Descent(LinearFit):
    """The answer, and the iterates on the way: path_w (S, D) and path_b (S,), from zero."""

    path_w: np.ndarray
    path_b: np.ndarray
    visited: np.ndarray | None = None
    """For SGD, (S - 1,): the point used by the step that led to each recorded iterate."""


def subgradient_descent(X: Any, t: Any, C: float = 1.0, n_steps: int = 1000) -> Descent:
    """Step against the subgradient w - C sum t_n x_n, summed over the points with z_n < 1.

    A step may go uphill, so the answer is the best iterate, not the last.
    """
    require_whole("n_steps", n_steps)
    X, t, origin, variance = _centre(X, t, C)
    k0 = 1 + C * len(t) * variance * np.sqrt(X.shape[1]) / 4
    w, b = np.zeros((n_steps + 1, X.shape[1])), np.zeros(n_steps + 1)
    for k in range(n_steps):
        pull = C * t * (t * (X @ w[k] + b[k]) < 1)
        eta = 1 / (k + k0)
        w[k + 1] = w[k] - eta * (w[k] - pull @ X)
        b[k + 1] = b[k] + eta * variance * pull.sum()
    return Descent(*_best(X, t, C, origin, w, b), w, b - w @ origin)


def sgd(
    X: Any,
    t: Any,
    C: float = 1.0,
    n_epochs: int = 20,
    random_state: int | np.random.Generator | None = None,
    record_every: int | None = None,
) -> Descent:
    """Step against w - C N t_n x_n for one point n at a time (against w alone if z_n >= 1).

    An epoch visits every point once, in a new random order. The answer is the last iterate or,
    if better, the mean of those that end the later half of the epochs. The path holds an
    iterate every `record_every` steps (by default none) and at the end of each epoch.

    >>> fit = sgd([[-2.0], [-1.0], [1.0], [2.0]], [-1, -1, 1, 1], n_epochs=500, random_state=0)
    >>> fit.w.round(1)
    array([1.])
    """
    require_whole("n_epochs", n_epochs)
    X, t, origin, variance = _centre(X, t, C)
    stride = len(t) if record_every is None else record_every
    require_whole("record_every", stride)
    rng = np.random.default_rng(random_state)
    pull = float(C * len(t))
    # k0: the first step moves its own point's z by about 1, and never shrinks w to nothing.
    k = 1 + max(pull * variance * X.shape[1], 1e-9)
    w, b = np.zeros(X.shape[1]), 0.0
    path_w, path_b, visited, epoch_ends = [w.copy()], [b], [], []
    for _ in range(n_epochs):
        for points in np.split(rng.permutation(len(t)), range(stride, len(t), stride)):
            b = _sgd_steps(X, t, points, w, b, k, pull, variance)
            k += len(points)
            path_w.append(w.copy())
            path_b.append(b)
            visited.append(points[-1])
        epoch_ends.append(len(path_b) - 1)

    ws, bs, late = np.array(path_w), np.array(path_b), epoch_ends[n_epochs // 2 :]
    candidates = np.array([w, ws[late].mean(axis=0)]), np.array([b, bs[late].mean()])
    return Descent(*_best(X, t, C, origin, *candidates), ws, bs - ws @ origin, np.array(visited))


@njit(cache=True, nogil=True, fastmath=True)
def _sgd_steps(
    X: np.ndarray,
    t: np.ndarray,
    points: np.ndarray,
    w: np.ndarray,
    b: float,
    k: float,
    pull: float,
    variance: float,
) -> float:
    """Take a step for each of the points. Changes w in place, and returns b."""
    shrunk = 1.0  # the true weights are shrunk * w, which saves shrinking D numbers at each step
    for n in points:
        x, eta = X[n], 1 / k
        score = 0.0
        for d in range(len(w)):
            score += w[d] * x[d]
        inside_margin = t[n] * (shrunk * score + b) < 1
        shrunk *= 1 - eta
        if inside_margin:
            step = eta * pull * t[n]
            for d in range(len(w)):
                w[d] += step / shrunk * x[d]
            b += step * variance
        k += 1
    for d in range(len(w)):
        w[d] *= shrunk
    return b


def _centre(X: Any, t: Any, C: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The centred X, t, the mean that was taken away, and the features' mean variance."""
    require_positive("C", C)
    X, t = as_training_set(X, t)
    origin = X.mean(axis=0)
    X = X - origin
    return X, t, origin, float(np.vdot(X, X) / X.size) or 1.0


def _best(
    X: np.ndarray, t: np.ndarray, C: float, origin: np.ndarray, ws: np.ndarray, bs: np.ndarray
) -> tuple[np.ndarray, float, float]:
    """The candidate with the lowest objective, as w, b for the uncentred data, and that value."""
    values = [
        w @ w / 2 + C * hinge_loss(t * (X @ w + b)).sum() for w, b in zip(ws, bs, strict=True)
    ]
    best = int(np.argmin(values))
    return ws[best], float(bs[best] - ws[best] @ origin), float(values[best])
