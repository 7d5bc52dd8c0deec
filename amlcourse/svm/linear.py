"""Linear classifiers as regularised empirical risk (lecture 3): 1/2 |w|^2 + C sum_n loss(z_n)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from amlcourse._engine.limits import require_positive
from amlcourse._engine.svm.checks import as_training_set
from amlcourse._engine.svm.gram import Gram
from amlcourse._engine.svm.linear import compact_svd, logistic_regression
from amlcourse.kernels import Linear
from amlcourse.svm.dual import solve_dual
from amlcourse.svm.losses import hinge_loss, logistic_loss, squared_loss

LOSSES = {"hinge": hinge_loss, "squared": squared_loss, "logistic": logistic_loss}


@dataclass(frozen=True)
class LinearFit:
    """The weights w (D,), the bias b and the objective there."""

    w: np.ndarray
    b: float
    objective: float


def primal_objective(
    X: Any, t: Any, w: Any, b: float, C: float, loss: Callable[..., np.ndarray] = hinge_loss
) -> float:
    """1/2 |w|^2 + C sum_n loss(t_n (w . x_n + b)), the E(w, b) of lecture 3."""
    X, t = as_training_set(X, t)
    w = np.asarray(w, dtype=float)
    return float(w @ w / 2 + C * loss(t * (X @ w + b)).sum())


def minimise_loss(X: Any, t: Any, loss: str = "hinge", C: float = 1.0) -> LinearFit:
    """The exact minimiser for the "hinge", "squared" or "logistic" loss. b is not penalised."""
    if loss not in LOSSES:
        raise ValueError(f"loss must be one of {list(LOSSES)}, not {loss!r}.")
    X, t = as_training_set(X, t)
    require_positive("C", C)
    mean = X.mean(axis=0)
    X = X - mean  # which changes only b
    if loss == "hinge":
        solution = solve_dual(Gram(Linear(), X, X), t, C, solver="smo")
        w, b = X.T @ (solution.a * t), solution.b
    elif loss == "squared":
        U, s, Vt = compact_svd(X)  # ridge regression: w = (X^T X + I / (2 C))^-1 X^T t
        w, b = s / (s**2 + 1 / (2 * C)) * (t @ U) @ Vt, t.mean()
    else:
        w, b = logistic_regression(X, t, C)
    return LinearFit(w, float(b - mean @ w), primal_objective(X, t, w, b, C, LOSSES[loss]))
