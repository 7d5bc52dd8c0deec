"""The Fisher kernel of any probability model, and the score of a Gaussian mixture (lecture 6)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from amlcourse._engine.kernels.data import Data, holds_numbers
from amlcourse._engine.kernels.fisher import (
    as_points,
    inverse_root,
    require_diagonal_mixture,
    require_score,
    scores,
)
from amlcourse._engine.kernels.products import feature_products
from amlcourse.kernels.base import Kernel


class Fisher(Kernel):
    """k(x, z) = g(x)^T F^-1 g(z), with the score g(x) = d log p(x | theta) / d theta (lecture 6).

    `score` maps N items to their (N, P) scores. Items are rows of numbers, strings, or (T, D)
    arrays. `information` is F (P, P), as from `fisher_information`, pseudo-inverted; None is I.

    >>> score = lambda X: (X - 1.0) / 4.0  # of a Gaussian's mean, at mean 1 and variance 4
    >>> Fisher(score, information=[[1 / 4.0]])([[3.0], [-3.0]])
    array([[ 1., -2.],
           [-2.,  4.]])
    """

    takes = "either"

    def __init__(self, score: Callable[[Data], Any], information: Any = None) -> None:
        self.score = score
        self.information = information

    def phi(self, X: Data) -> np.ndarray:
        """The features F^(-1/2) g(x), one row for each item."""
        G = scores(self.score, X, self.information)
        return G if self.information is None else G @ inverse_root(self.information)

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        return feature_products(self.phi, X, Z)  # phi(X) @ phi(Z).T

    def check_parameters(self) -> None:
        require_score(self.score)


def fisher_information(score: Callable[[Data], Any], sample: Any) -> np.ndarray:
    """F = E[g(x) g(x)^T], estimated on a sample from the model or on its data (lecture 6)."""
    G = np.asarray(score(sample), dtype=float)
    return G.T @ G / len(G)


@dataclass(frozen=True, eq=False)
class MixtureScore:
    """The score of p(x) = sum_j weights_j N(x | means_j, diag(sigmas_j^2)) (lecture 6).

    weights is (J,), and means and sigmas are (J, D). The J + 2 J D parameters are the weights'
    logits, the means and the log sigmas. An item is a point, or a (T, D) set of independent
    points, whose scores add.
    """

    weights: np.ndarray
    means: np.ndarray
    sigmas: np.ndarray

    @classmethod
    def of(cls, model: Any) -> "MixtureScore":
        """From a fitted GaussianMixture of scikit-learn."""
        require_diagonal_mixture(model)
        return cls(model.weights_, model.means_, np.sqrt(model.covariances_))

    def __call__(self, X: Any) -> np.ndarray:
        if holds_numbers(X):
            return self._of_points(X)
        return np.array([self._of_points(points).sum(axis=0) for points in X])

    def sample(self, n: int, random_state: int | np.random.Generator | None = None) -> np.ndarray:
        """n points from the mixture, for `fisher_information`."""
        rng = np.random.default_rng(random_state)
        j = rng.choice(len(self.weights), n, p=self.weights)
        return rng.normal(self.means[j], self.sigmas[j])

    def _of_points(self, X: Any) -> np.ndarray:
        J, D = np.shape(self.means)
        u = (as_points(X, D)[:, None] - self.means) / self.sigmas  # (N, J, D)
        log_joint = np.log(self.weights) - (u**2 / 2 + np.log(self.sigmas)).sum(axis=2)
        r = softmax(log_joint, axis=1)  # the responsibilities, (N, J)
        by_weight = r - self.weights
        by_mean = r[:, :, None] * u / self.sigmas
        by_sigma = r[:, :, None] * (u**2 - 1)
        return np.hstack([by_weight, by_mean.reshape(-1, J * D), by_sigma.reshape(-1, J * D)])
