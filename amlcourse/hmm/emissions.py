"""The conjugate prior H of the emissions, under all three models (lectures 13 to 15).

In state k, y_t ~ N(W_k x_t, Sigma_k). For Gaussian emissions x_t = 1, and W_k is the mean mu_k. For
autoregressive ones x_t = (1, y_t-1). A state's sufficient statistics are its number of frames N,
and the sums xx, yx and yy of x_t x_t^T, y_t x_t^T and y_t y_t^T over those frames. `statistics`
packs them into one row for each state, so that pooling frames is adding rows.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from amlcourse._engine.hmm.emissions import Emissions
from amlcourse._engine.hmm.frames import Units
from amlcourse._engine.hmm.regression import (
    divide,
    draw_normal_inverse_wishart,
    explained,
    log_determinants,
    n_frames,
    pack,
    unpack,
)


@dataclass(frozen=True)
class Prior:
    """Matrix-normal inverse-Wishart: Sigma ~ IW(dof, S), and W ~ MN(M, Sigma, V^-1).

    M is (D, Q), for D channels and Q regressors. `dof` stands for degrees of freedom.
    """

    M: np.ndarray
    V: np.ndarray
    S: np.ndarray
    dof: float
    units: Units

    def posterior(self, statistics: np.ndarray) -> tuple[np.ndarray, ...]:
        """The conjugate update: M, V, S and dof of each state, given its frames."""
        xx, yx, yy = unpack(statistics, len(self.V))
        V = self.V + xx
        MV = self.M @ self.V + yx
        M = divide(MV, V)
        S = self.S + yy + self.M @ self.V @ self.M.T - explained(MV, V)  # the last is M V M^T
        dof = self.dof + n_frames(statistics)
        return M, V, S, dof

    def estimate(self, statistics: np.ndarray) -> Emissions:
        """The posterior mean of W and Sigma, for each state."""
        M, _, S, dof = self.posterior(statistics)
        D = len(self.S)
        return Emissions.of(M, S / (dof - D - 1)[:, None, None], self.units)

    def draw(self, statistics: np.ndarray, rng: np.random.Generator) -> Emissions:
        """A posterior sample of W and Sigma, for each state."""
        M, V, S, dof = self.posterior(statistics)
        return Emissions(*draw_normal_inverse_wishart(M, V, S, dof, rng), self.units)

    def log_marginal(self, statistics: np.ndarray) -> np.ndarray:
        """Each state's log marginal likelihood: of its frames, with W and Sigma integrated out."""
        D, N = len(self.S), n_frames(statistics)
        log_ratio = self._log_normaliser(statistics) - self._log_prior_normaliser
        return log_ratio - N * (D / 2 * np.log(np.pi) + self.units.log_volume)

    @cached_property
    def pseudo_statistics(self) -> np.ndarray:
        """The prior as pseudo-observations: what `posterior` adds to xx, yx and yy."""
        MV = self.M @ self.V
        return pack(np.block([[self.V, MV.T], [MV, self.S + MV @ self.M.T]]))

    def _log_normaliser(self, statistics: np.ndarray) -> np.ndarray:
        """log of Gamma_D(dof / 2) |S|^(-dof / 2) |V|^(-D / 2) in the posterior, less a constant."""
        D, dof = len(self.S), self.dof + n_frames(statistics)
        # The determinants of `posterior`'s V and S, without the cost of its M.
        log_det_V, log_det_S = log_determinants(statistics + self.pseudo_statistics, len(self.V))
        log_gamma_D = gammaln((dof[..., None] - np.arange(D)) / 2).sum(axis=-1)
        return log_gamma_D - dof / 2 * log_det_S - D / 2 * log_det_V

    @cached_property
    def _log_prior_normaliser(self) -> np.ndarray:
        return self._log_normaliser(np.zeros_like(self.pseudo_statistics))
