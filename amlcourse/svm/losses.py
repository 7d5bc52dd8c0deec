"""The losses of lecture 3, as functions of z = t y(x), and that of regression (lecture 8)."""

import numpy as np
from numpy.typing import ArrayLike


def zero_one_loss(z: ArrayLike) -> np.ndarray:
    """1 where z <= 0, else 0. A point on the boundary counts as an error."""
    return np.heaviside(-np.asarray(z, dtype=float), 1.0)


def squared_loss(z: ArrayLike) -> np.ndarray:
    """(1 - z)^2, which equals (t - y(x))^2."""
    return (1 - np.asarray(z, dtype=float)) ** 2


def hinge_loss(z: ArrayLike) -> np.ndarray:
    """[1 - z]_+ = max(0, 1 - z).

    >>> hinge_loss([-1.0, 0.5, 2.0])
    array([2. , 0.5, 0. ])
    """
    return np.maximum(0, 1 - np.asarray(z, dtype=float))


def logistic_loss(z: ArrayLike) -> np.ndarray:
    """log(1 + exp(-z)) / log 2, scaled so that it is 1 at z = 0 like the others."""
    return np.logaddexp(0, -np.asarray(z, dtype=float)) / np.log(2)


def epsilon_insensitive_loss(residual: ArrayLike, epsilon: float) -> np.ndarray:
    """max(0, |r| - epsilon) of a regression residual r: the distance outside the tube."""
    return np.maximum(0, np.abs(np.asarray(residual, dtype=float)) - epsilon)
