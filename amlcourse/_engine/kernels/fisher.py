"""Checks of a model's scores, and the inverse of its Fisher information."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.kernels.precomputed import as_gram, positive_eigenpairs
from amlcourse._engine.kernels.products import dense


def require_score(score: Any) -> None:
    if not callable(score):
        raise ValueError(
            "Fisher takes a function from items to their scores. For a fitted "
            "GaussianMixture, that is MixtureScore.of(model)."
        )


def require_diagonal_mixture(model: Any) -> None:
    if model.covariance_type != "diag" or not hasattr(model, "means_"):
        raise ValueError("Pass a GaussianMixture(covariance_type='diag') that has been fitted.")


def as_points(X: Any, D: int) -> np.ndarray:
    X = np.asarray(X, dtype=float)
    if X.shape[1:] != (D,):
        raise ValueError(f"This mixture takes points of shape (N, {D}), not {X.shape}.")
    return X


def scores(score: Callable[[Data], Any], X: Data, F: Any) -> np.ndarray:
    """score(X), which must have a row for each item and a column for each row of F."""
    G = np.asarray(score(dense(X)), dtype=float)
    if G.ndim != 2 or len(G) != X.shape[0] or not np.isfinite(G).all():
        raise ValueError(
            f"The score of {X.shape[0]} items must be as many rows of finite numbers: the "
            f"gradient of log p, not log p itself. This one has shape {G.shape}."
        )
    if F is not None and np.shape(F) != (G.shape[1], G.shape[1]):
        raise ValueError(f"information must be {G.shape[1]} by {G.shape[1]}, as the score.")
    return G


def inverse_root(F: Any) -> np.ndarray:
    """R with R R^T = F^-1, or the pseudo-inverse. Every block of a Gram matrix asks for it."""
    F = np.asarray(dense(F), dtype=float)
    return _inverse_root(F.tobytes(), len(F))


@lru_cache(maxsize=4)
def _inverse_root(entries: bytes, size: int) -> np.ndarray:
    F = as_gram(np.frombuffer(entries).reshape(size, size))
    # Scaled first, or a parameter in small units would pass for rounding.
    scale = np.sqrt(np.where(np.diag(F) > 0, np.diag(F), 1.0))[:, None]
    eigenvalues, U = positive_eigenpairs(F / scale / scale.T)
    return np.linalg.pinv(U * np.sqrt(eigenvalues), rcond=1e-6).T / scale
