"""Linear classifiers as regularised losses: minimise 1/2 |w|^2 + C sum_n loss(t_n y(x_n))."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from amlcourse._engine.kernels.data import as_vectors
from amlcourse._engine.kernels.products import dense
from amlcourse._engine.limits import require_positive
from amlcourse.kernels import Linear
from amlcourse.svm.losses import hinge_loss, logistic_loss, squared_loss
from amlcourse.svm.problem import as_targets, classification_problem
from amlcourse.svm.working_set import solve_with_smo

LOSSES = {"hinge": hinge_loss, "squared": squared_loss, "logistic": logistic_loss}


@dataclass(frozen=True)
class LinearFit:
    """The weights w (D,), the bias b and the objective there."""

    w: np.ndarray
    b: float
    objective: float


def as_training_set(X: Any, t: Any) -> tuple[np.ndarray, np.ndarray]:
    """Check X (N, D) and targets in {-1, +1}, and return both as dense float64 arrays."""
    X = dense(as_vectors(X))
    return np.ascontiguousarray(X, dtype=float), as_targets(t, len(X))


def primal_objective(
    X: Any, t: Any, w: Any, b: float, C: float, loss: Callable[..., np.ndarray] = hinge_loss
) -> float:
    """1/2 |w|^2 + C sum_n loss(t_n (w . x_n + b))."""
    X, t = as_training_set(X, t)
    w = np.asarray(w, dtype=float)
    return float(w @ w / 2 + C * loss(t * (X @ w + b)).sum())


def minimise_loss(X: Any, t: Any, loss: str = "hinge", C: float = 1.0) -> LinearFit:
    """The exact minimiser for the "hinge", "squared" or "logistic" loss. b is not penalised."""
    if loss not in LOSSES:
        raise ValueError(f"loss must be one of {list(LOSSES)}, not {loss!r}.")
    X, t = as_training_set(X, t)
    require_positive("C", C)
    origin = X.mean(axis=0)
    centred = X - origin
    if loss == "hinge":
        problem = classification_problem(Linear(), centred, t, C)
        solution = solve_with_smo(problem, tol=1e-6)
        w, b = centred.T @ (solution.a * t), solution.b
    else:
        # w lies in the span of the data. Along its principal axes, repeated columns do no harm.
        U, s, Vt = np.linalg.svd(centred, full_matrices=False)
        rank = max(1, np.sum(s > 1e-14 * s[0]))
        U, s, Vt = U[:, :rank], s[:rank], Vt[:rank]
        if loss == "squared":
            w, b = s / (s**2 + 1 / (2 * C)) * (t @ U) @ Vt, t.mean()
        else:
            v, b = _logistic_regression(U * s, t, C)
            w = v @ Vt
    objective = primal_objective(centred, t, w, b, C, LOSSES[loss])
    return LinearFit(w, float(b - origin @ w), objective)


def _logistic_regression(X: np.ndarray, t: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    from sklearn.linear_model import LogisticRegression

    # Weights do what C does, whatever scikit-learn's version calls that setting. Its solver needs
    # features that are no larger than the bias's constant 1.
    unit = max(np.abs(X).max(), np.sqrt(1 / C))
    weights = np.full(len(t), C * unit**2 / np.log(2))
    model = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(X / unit, t, weights)
    return model.coef_[0] / unit, model.intercept_[0]
