"""The conjugate prior H of the emissions, under all three models (lectures 13 to 15).

In state k, y_t ~ N(W_k x_t, Sigma_k). For Gaussian emissions x_t = 1, and W_k is the mean. For
autoregressive ones x_t = (1, y_t-1). With u_t = (x_t, y_t), a state's sufficient statistics are the
sum of u_t u_t^T over its frames. `statistics` has that as a row for each state; its first entry,
the sum of 1 * 1, is the number of frames N_k.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import gammaln

from amlcourse._engine.hmm.emissions import Emissions
from amlcourse._engine.hmm.frames import Units, cholesky, pack


@dataclass(frozen=True)
class Prior:
    """Matrix-normal inverse-Wishart: Sigma ~ IW(dof, S), and W ~ MN(M, Sigma, V^-1).

    It is kept as the statistics of pseudo-observations, so the posterior just adds the real ones.
    The Cholesky factor F of that sum has the factors of the posterior's V and S on its diagonal,
    and the last D rows of F^-1 are S^-1/2 (-M, I). `Emissions` takes Sigma^-1/2 (-W, I).
    """

    pseudo: np.ndarray
    dof: float
    units: Units

    @classmethod
    def of(cls, M: np.ndarray, V: np.ndarray, S: np.ndarray, dof: float, units: Units) -> Self:
        return cls(pack(np.block([[V, V @ M.T], [M @ V, M @ V @ M.T + S]])), dof, units)

    def estimate(self, statistics: np.ndarray, weight: float = 1.0) -> Emissions:
        """W = M and Sigma = S / (N + weight) of the posterior: its mean, if dof = D + 2.

        As the prior's weight goes to 0, these are the weighted moments of lecture 13.
        """
        F, N = cholesky(statistics + weight * self.pseudo), statistics[:, :1, None]
        whitened = np.linalg.inv(F)[:, self.units.n_regressors :]
        return Emissions(np.sqrt(N + weight) * whitened, self.units)

    def draw(self, statistics: np.ndarray, rng: np.random.Generator) -> Emissions:
        """A posterior sample for each state, by Bartlett's decomposition of the Wishart."""
        D, Q = self.units.n_channels, self.units.n_regressors
        F, N = cholesky(statistics + self.pseudo), statistics[:, :1]
        noise, d = np.tril(rng.standard_normal((len(statistics), D, Q + D)), Q), np.arange(D)
        noise[:, d, Q + d] = np.sqrt(rng.chisquare(self.dof + N - d[::-1]))
        return Emissions(noise @ np.linalg.inv(F), self.units)

    def log_marginal(self, statistics: np.ndarray) -> np.ndarray:
        """The marginal likelihood of each state's frames, with W and Sigma integrated out."""
        of_prior, per_frame = self._constants
        return self._log_normaliser(statistics) - of_prior - per_frame * statistics[..., 0]

    def _log_normaliser(self, statistics: np.ndarray) -> np.ndarray:
        D, Q = self.units.n_channels, self.units.n_regressors
        logs = np.log(np.diagonal(cholesky(statistics + self.pseudo), 0, -2, -1))
        dof = self.dof + statistics[..., :1]
        per_channel = gammaln((dof - np.arange(D)) / 2) - dof * logs[..., Q:]
        return per_channel.sum(axis=-1) - D * logs[..., :Q].sum(axis=-1)

    @cached_property
    def _constants(self) -> tuple[np.ndarray, float]:
        per_frame = np.log(np.sqrt(np.pi) * self.units.noise[self.units.kept]).sum()
        return self._log_normaliser(np.zeros_like(self.pseudo)), per_frame
