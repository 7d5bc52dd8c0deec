"""Gaussian and autoregressive emissions, in the form that makes their densities one product.

Both are the regression y_t ~ N(W_k x_t, Sigma_k): on x_t = 1, or on x_t = (1, y_t-1).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from amlcourse._engine.hmm.frames import Frames, Units, pack


@dataclass(frozen=True)
class Emissions:
    """In state k, y_t ~ N(means[k] + dynamics[k] y_t-1, covariances[k]).

    Kept as the matrices R_k = Sigma_k^-1/2 (-W_k, I), which make R_k u_t standard normal.
    """

    whiteners: np.ndarray
    units: Units

    @classmethod
    def of(
        cls, means: np.ndarray, dynamics: np.ndarray, covariances: np.ndarray, units: Units
    ) -> Self:
        """From parameters in the data's own units, of shapes (K, D), (K, D, D) and (K, D, D)."""
        keep, noise = units.kept, units.noise
        offsets = (means + dynamics @ units.centre - units.centre) / noise
        W = np.dstack([offsets[:, keep], (dynamics * noise / noise[:, None])[:, keep][..., keep]])
        Sigma = (covariances / np.outer(noise, noise))[:, keep][..., keep]
        root = np.linalg.inv(np.linalg.cholesky(Sigma))
        return cls(np.dstack([-root @ W[..., : units.n_regressors], root]), units)

    def __getitem__(self, states: Any) -> "Emissions":
        return Emissions(self.whiteners[states], self.units)

    def copy(self) -> "Emissions":
        """Without the cached tables, which a trace need not keep."""
        return Emissions(self.whiteners, self.units)

    @cached_property
    def coefficients(self) -> np.ndarray:
        """Row k, times a frame's products, is log p(y_t | k) = log |R_k| - |R_k u_t|^2 / 2 - c."""
        R = self.whiteners
        rows = pack(R.mT @ R * (np.eye(R.shape[2]) / 2 - 1))  # A pair i < j stands for two terms.
        rows[:, 0] += self._log_peaks()
        return rows

    def _log_peaks(self) -> np.ndarray:
        diagonal = np.diagonal(self.whiteners, self.units.n_regressors, 1, 2)
        return np.log(diagonal / self.units.noise[self.units.kept] / np.sqrt(2 * np.pi)).sum(axis=1)

    def log_likelihoods(self, frames: Frames) -> np.ndarray:
        """(T, K): log p(y_t | z_t = k)."""
        return frames.products @ self.coefficients.T

    def exact_log_likelihoods(self, frames: Frames) -> np.ndarray:
        """The same, but from R_k u_t where a narrow state far out would cost the product digits."""
        if np.abs(self.coefficients).max() < 1e6:
            return self.log_likelihoods(frames)
        u = frames.products[:, : self.whiteners.shape[2]].T.copy()  # the products with u_0 = 1
        squares = np.transpose([np.square(R @ u).sum(axis=0) for R in self.whiteners])
        return np.outer(u[0], self._log_peaks()) - squares / 2

    @cached_property
    def _in_data_units(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        units, Q = self.units, self.units.n_regressors
        root = np.linalg.inv(self.whiteners[..., Q:])
        W = -root @ self.whiteners[..., :Q]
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
