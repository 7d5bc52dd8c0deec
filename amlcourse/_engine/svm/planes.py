"""Bookkeeping for cutting planes, and checks of the functions that define a structured SVM."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from amlcourse._engine.limits import require_positive
from amlcourse._engine.parallel import own_cores
from amlcourse._engine.progress import Progress
from amlcourse._engine.svm.errors import NotConvergedError

MAX_ROUNDS = 10_000
PATIENCE = 30  # a plane is dropped after this many rounds without weight


class Planes:
    """The planes s >= d_j - w . g_j, with their multipliers a and K = g g^T. At first, s >= 0."""

    def __init__(self, n_weights: int, C: float) -> None:
        self.g, self.d = np.zeros((1, n_weights)), np.zeros(1)
        self.K, self.a, self._idle = np.zeros((1, 1)), np.array([float(C)]), np.zeros(1)

    def add(self, g: np.ndarray, d: float) -> None:
        self._idle = np.where(self.a > 0, 0, self._idle + 1)
        keep = np.flatnonzero(self._idle < PATIENCE)
        self.g, self.d = np.vstack([self.g[keep], g]), np.append(self.d[keep], d)
        self.a, self._idle = np.append(self.a[keep], 0), np.append(self._idle[keep], 0)
        K = np.empty((len(self.a), len(self.a)))
        K[:-1, :-1] = self.K[np.ix_(keep, keep)]
        K[-1] = K[:, -1] = self.g @ g
        self.K = K

    def require_below(self, slack: float, w: np.ndarray) -> None:
        """A predictor that misses the maximum would end the training early, at a wrong w."""
        known = max(0.0, (self.d - self.g @ w).max())
        if slack < known - 1e-6 * (known + self.d.max()):
            raise ValueError(
                "loss_augmented_predict(w, x, t) must return the y with the largest "
                "loss(t, y) + w @ joint_feature(x, y), but outputs seen earlier beat its answers."
            )


@contextmanager
def bounded_rounds(tol: float) -> Iterator[Callable[[float], None]]:
    """Give a function to tell each round's relative gap. It ends a fit that cannot succeed."""
    gaps: list[float] = []

    def record(gap: float) -> None:
        gaps.append(gap)
        if len(gaps) == MAX_ROUNDS:
            raise NotConvergedError
        progress.report(float(np.log(gap) / np.log(tol)))

    # The products are small, and waking BLAS threads for each costs more than they save.
    with own_cores(), Progress("Cutting planes", 1) as progress:
        try:
            yield record
        except NotConvergedError:
            if not gaps:  # then it came from the user's own functions
                raise
            raise NotConvergedError(
                f"The cutting planes stopped with a remaining gap of {gaps[-1]:.2g} of the "
                f"objective, above the tolerance {tol:g}. Scale the features, such as with "
                "StandardScaler, or use a smaller C."
            ) from None


def check_task(loss: Callable[..., float], X: Any, T: Any, C: float, tol: float) -> None:
    require_positive("C", C)
    require_positive("tol", tol)
    if len(X) != len(T) or not len(X):
        raise ValueError(f"Each input needs one output, but there are {len(X)} and {len(T)}.")
    if any(loss(t, t) != 0 for t in T):
        raise ValueError("loss(t, t) must be 0: the right output costs nothing.")


def total_features(joint_feature: Callable[..., Any], X: Any, Y: Any) -> np.ndarray:
    """sum_n Psi(x_n, y_n)"""
    total = np.array(joint_feature(X[0], Y[0]), dtype=float)
    for x, y in zip(X[1:], Y[1:], strict=True):
        psi = joint_feature(x, y)
        if np.shape(psi) != total.shape:
            raise ValueError(
                f"joint_feature must always return one length, not {total.shape} and "
                f"{np.shape(psi)}: the same w scores every input and output."
            )
        total += psi
    if total.ndim != 1 or not np.isfinite(total).all():
        raise ValueError("joint_feature must return a flat vector of finite numbers.")
    return total


def total_loss(loss: Callable[..., float], T: Any, Y: Any) -> float:
    """sum_n Delta(t_n, y_n)"""
    losses = np.fromiter(map(loss, T, Y), dtype=float)
    if not (np.isfinite(losses).all() and losses.min() >= 0):
        raise ValueError("loss must return a finite number, zero or more.")
    return float(losses.sum())
