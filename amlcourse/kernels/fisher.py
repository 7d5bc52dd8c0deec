"""The Fisher kernel of any probability model, and the score of a Gaussian mixture."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from amlcourse._engine.kernels.data import Data, holds_numbers
from amlcourse._engine.kernels.precomputed import as_gram
from amlcourse._engine.kernels.products import dense
from amlcourse.kernels.precomputed import gram_factor
from amlcourse.kernels.vector import Explicit


class Fisher(Explicit):
    """k(x, z) = g(x)^T F^-1 g(z), with the score g(x) = gradient of log p(x | theta) in theta.

    `score` maps N items to their (N, P) scores. Items are rows of numbers, strings, or (T, D)
    arrays. `information` is the (P, P) matrix F, pseudo-inverted if singular; None is the identity.

    >>> score = lambda X: (X - 1.0) / 4.0  # of a Gaussian's mean, at mean 1 and variance 4
    >>> Fisher(score, information=[[1 / 4.0]])([[3.0], [-3.0]])
    array([[ 1., -2.],
           [-2.,  4.]])
    """

    def __init__(self, score: Callable[[Data], Any], information: Any = None) -> None:
        self.score = score
        self.information = information

    def check_parameters(self) -> None:
        if not callable(self.score):
            raise ValueError(
                "Fisher takes a function from items to their scores. For a fitted "
                "GaussianMixture, that is MixtureScore.of(model)."
            )

    def reads_vectors(self, X: Any) -> bool:
        return holds_numbers(X)

    def embed(self, Z: Data) -> tuple[Data, Callable[[Data], Data]]:
        root = None if self.information is None else _inverse_root(as_gram(self.information))

        def features(X: Data) -> np.ndarray:
            G = np.asarray(self.score(dense(X)), dtype=float)
            if G.ndim != 2 or len(G) != X.shape[0] or not np.isfinite(G).all():
                raise ValueError(
                    f"The score of {X.shape[0]} items must be as many rows of finite numbers: the "
                    f"gradient of log p, not log p itself. This one has shape {G.shape}."
                )
            if root is not None and len(root) != G.shape[1]:
                raise ValueError(f"information must be {G.shape[1]} by {G.shape[1]}, as the score.")
            return G if root is None else G @ root

        return features(Z), features


def _inverse_root(F: np.ndarray) -> np.ndarray:
    """R with R R^T = F^-1. Scaled first, or a parameter in small units would pass for rounding."""
    scale = np.sqrt(np.where(np.diag(F) > 0, np.diag(F), 1.0))[:, None]
    return np.linalg.pinv(gram_factor(F / scale / scale.T), rcond=1e-6).T / scale


def fisher_information(score: Callable[[Data], Any], sample: Any) -> np.ndarray:
    """F = E[g(x) g(x)^T], estimated on a sample from the model or on its training data."""
    G = np.asarray(score(sample), dtype=float)
    return G.T @ G / len(G)


@dataclass(frozen=True, eq=False)
class MixtureScore:
    """The score of p(x) = sum_j weights_j N(x | means_j, diag(sigmas_j^2)).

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
        if model.covariance_type != "diag" or not hasattr(model, "means_"):
            raise ValueError("Pass a GaussianMixture(covariance_type='diag') that has been fitted.")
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
        X, (J, D) = np.asarray(X, dtype=float), np.shape(self.means)
        if X.shape[1:] != (D,):
            raise ValueError(f"This mixture takes points of shape (N, {D}), not {X.shape}.")
        u = (X[:, None] - self.means) / self.sigmas
        log_joint = np.log(self.weights) - (u**2 / 2 + np.log(self.sigmas)).sum(axis=2)
        r = softmax(log_joint, axis=1)[:, :, None]  # each component's responsibility
        by_mean, by_sigma = r * u / self.sigmas, r * (u**2 - 1)
        by_weight = r[:, :, 0] - self.weights
        return np.hstack([by_weight, by_mean.reshape(-1, J * D), by_sigma.reshape(-1, J * D)])
