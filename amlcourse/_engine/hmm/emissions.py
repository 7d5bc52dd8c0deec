"""Gaussian and autoregressive emissions, in the form that makes their densities one product.

Both are the regression y_t ~ N(W_k x_t, Sigma_k): on x_t = 1, or on x_t = (1, y_t-1).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from amlcourse._engine.hmm.frames import Frames, Units
from amlcourse._engine.hmm.regression import pack


@dataclass(frozen=True)
class Emissions:
    """In state k, y_t ~ N(means[k] + dynamics[k] y_t-1, covariances[k]).

    Kept in the models' `units`, as W_k and the Cholesky factor of Sigma_k.
    """

    W: np.ndarray
    root: np.ndarray
    units: Units

    @classmethod
    def of(cls, W: np.ndarray, Sigma: np.ndarray, units: Units) -> Self:
        return cls(W, np.linalg.cholesky(Sigma), units)

    @classmethod
    def from_data_units(
        cls, means: np.ndarray, dynamics: np.ndarray, covariances: np.ndarray, units: Units
    ) -> Self:
        """From parameters of shapes (K, D), (K, D, D) and (K, D, D)."""
        keep, noise = units.kept, units.noise
        offsets = (means + dynamics @ units.centre - units.centre) / noise
        W = np.dstack([offsets[:, keep], (dynamics * noise / noise[:, None])[:, keep][..., keep]])
        Sigma = (covariances / np.outer(noise, noise))[:, keep][..., keep]
        return cls.of(W[..., : units.n_regressors], Sigma, units)

    def __getitem__(self, states: Any) -> "Emissions":
        return Emissions(self.W[states], self.root[states], self.units)

    def _whiteners(self) -> np.ndarray:
        """R_k = Sigma_k^-1/2 (-W_k, I), which makes R_k u_t standard normal."""
        inverse = np.linalg.inv(self.root)
        return np.concatenate([-inverse @ self.W, inverse], axis=2)

    def _log_peaks(self) -> np.ndarray:
        widths = np.sqrt(2 * np.pi) * np.diagonal(self.root, 0, 1, 2)
        return -np.log(widths).sum(axis=1) - self.units.log_volume

    @property
    def coefficients(self) -> np.ndarray:
        """Row k, times a frame's products, is log p(y_t | k) = log |R_k| - |R_k u_t|^2 / 2 - c."""
        R = self._whiteners()
        rows = pack(R.mT @ R * (np.eye(R.shape[2]) / 2 - 1))  # A pair i < j stands for two terms.
        rows[:, 0] += self._log_peaks()
        return rows

    def log_likelihoods(self, frames: Frames) -> np.ndarray:
        """(T, K): log p(y_t | z_t = k)."""
        return frames.products @ self.coefficients.T

    def exact_log_likelihoods(self, frames: Frames) -> np.ndarray:
        """The same, but from R_k u_t where a narrow state far out would cost the product digits."""
        if np.abs(self.coefficients).max() < 1e6:
            return self.log_likelihoods(frames)
        whiteners = self._whiteners()
        u = frames.products[:, : whiteners.shape[2]].T.copy()  # the products with u_0 = 1
        squares = np.transpose([np.square(R @ u).sum(axis=0) for R in whiteners])
        return np.outer(u[0], self._log_peaks()) - squares / 2

    @cached_property
    def _in_data_units(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        W, root, units = self.W, self.root, self.units
        grow, shrink = units.restore, np.diag(1 / units.noise)[:, units.kept]
        lag = W[..., 1:] if units.autoregressive else np.zeros_like(root)
        dynamics = grow @ lag @ shrink.T
        means = units.centre + W[..., 0] @ grow.T - dynamics @ units.centre
        return means, dynamics, grow @ root @ root.mT @ grow.T

    @property
    def means(self) -> np.ndarray:
        """(K, D). For autoregressive emissions, the constant term."""
        return self._in_data_units[0]

    @property
    def dynamics(self) -> np.ndarray:
        """(K, D, D). Zero for Gaussian emissions."""
        return self._in_data_units[1]

    @property
    def covariances(self) -> np.ndarray:
        """(K, D, D)."""
        return self._in_data_units[2]

    def sample(self, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """(T, D): one observation for each state of a path."""
        y = rng.standard_normal((len(states), len(self.units.centre)))
        for k, (values, vectors) in enumerate(zip(*np.linalg.eigh(self.covariances), strict=True)):
            root = vectors * np.sqrt(values.clip(0)) @ vectors.T  # A constant channel has 0.
            y[states == k] = self.means[k] + y[states == k] @ root
        if self.units.autoregressive:
            for t, k in enumerate(states):
                y[t] += self.dynamics[k] @ (y[t - 1] if t else self.units.centre)
        return y


class Conjugate(Protocol):
    """What starts and proposals ask of a prior, for rows of sufficient statistics."""

    def estimate(self, statistics: np.ndarray) -> Emissions: ...

    def log_marginal(self, statistics: np.ndarray) -> np.ndarray: ...
