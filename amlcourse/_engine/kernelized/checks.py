"""Input checks of the kernelised estimators."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from amlcourse._engine.kernels.data import holds_numbers
from amlcourse._engine.kernels.products import dense
from amlcourse._engine.limits import require_whole


def as_coordinates(V: Any, r: int) -> np.ndarray:
    V = check_array(V, dtype=float)
    if V.shape[1] != r:
        raise ValueError(
            f"inverse_transform takes the {r} coordinates that transform "
            f"returns, but these rows have {V.shape[1]}."
        )
    return V


def count_directions(n_components: int | None, n_classes: int) -> int:
    r = n_classes - 1 if n_components is None else n_components
    require_whole("n_components", r)
    if r >= n_classes:
        raise ValueError(f"With {n_classes} classes, n_components can be at most {n_classes - 1}.")
    return r


def as_view(y: Any) -> Any:
    """A second view of one number a point may come as a plain vector."""
    y = y if hasattr(y, "shape") or isinstance(y, list | tuple) else np.asarray(y)
    return np.asarray(y)[:, None] if holds_numbers(y) and np.ndim(y) == 1 else y


def as_distances(D: Any) -> np.ndarray:
    D = dense(D)
    if D.min() < 0:
        raise ValueError("Negative values in data: MDS takes distances, which are 0 or more.")
    return D


def as_metric(D: Any) -> np.ndarray:
    """Refuse a table that is not square and symmetric, with zeros on its diagonal."""
    D = as_distances(D)
    if D.shape[0] != D.shape[1]:
        raise ValueError(
            f"MDS takes a square table of distances, but this one has shape {D.shape}. "
            "For points X, pass scipy's cdist(X, X)."
        )
    size = D[0].max()  # within a factor 2 of the largest distance, for a metric
    if D.diagonal().max() > 1e-3 * size:
        raise ValueError("A point's distance to itself must be 0. Are these similarities?")
    # Two products with a random vector cost a fraction of one transposition.
    probe = np.random.default_rng(0).uniform(1, 2, len(D)).astype(D.dtype)
    forth, back = D @ probe, probe @ D
    if np.abs(forth - back).max() > 1e-4 * size + 100 * np.finfo(D.dtype).eps * forth.max():
        raise ValueError("The distances are not symmetric. Use the mean, (D + D.T) / 2.")
    return D
