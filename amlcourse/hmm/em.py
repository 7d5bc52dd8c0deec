"""The hidden Markov model with a given number of states, learned by EM (lecture 13)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from amlcourse._engine.hmm.checks import Seed, check_chain, check_emissions
from amlcourse._engine.hmm.emissions import Emissions
from amlcourse._engine.hmm.frames import Frames
from amlcourse._engine.hmm.restarts import Parameters, Restarted, with_pseudo_counts
from amlcourse.hmm.emissions import Prior
from amlcourse.hmm.messages import forward, forward_backward, forward_pass, sample_chain, viterbi


def e_step(
    frames: Frames, rho: np.ndarray, A: np.ndarray, theta: Emissions
) -> tuple[np.ndarray, np.ndarray, float]:
    """Forward-backward: the responsibilities r (T, K), the expected step counts, and log p(y)."""
    expected = forward_pass(rho, A, theta.log_likelihoods(frames), frames.first).smooth()
    return expected.probabilities, expected.counts, expected.log_likelihood


def m_step(
    frames: Frames, r: np.ndarray, counts: np.ndarray, old: Parameters, H: Prior, weight: float
) -> Parameters:
    """Count and average, with the responsibilities as weights (lecture 13).

    The prior H counts as `weight` frames, so that an unused state still has parameters.
    """
    starts = with_pseudo_counts(r[frames.first].sum(axis=0), old.rho)
    counts = with_pseudo_counts(counts, old.A)
    rho = starts / starts.sum()
    A = counts / counts.sum(axis=1, keepdims=True)
    statistics = r.T @ frames.products  # sum_t r_t(k) (1, y_t, y_t y_t^T)
    theta = H.estimate(statistics, weight)  # divides by N_k, for mu_k and Sigma_k
    return Parameters(rho, A, theta)


@dataclass(repr=False, eq=False)
class HMM(Restarted):
    """The hidden Markov model of lecture 13: z_t ~ A[z_t-1], and y_t ~ N(mu_z_t, Sigma_z_t).

    EM runs `n_init` times, until the log-likelihood gains less than `tol` a frame, and the most
    likely run is kept. `start` is "auto", "windows", "kmeans" or "random", or an HMM whose
    parameters to begin from. After `fit`, `states_` are the Viterbi paths, `n_states_` counts the
    states on them, and `trace_` has an `EMStep` for the start and for each update.

    If a state of that run has collapsed, the fit is repeated with the samplers' prior, worth one
    frame, and their allowance for rounding. From a given HMM it is always plain EM.

    >>> truth = HMM.from_parameters([1, 0], [[0.9, 0.1], [0.1, 0.9]], means=[0, 8])
    >>> y, z = truth.sample(2000, random_state=0)
    >>> np.sort(HMM(2, random_state=0).fit(y).means_.ravel()).round().astype(int)
    array([0, 8])
    """

    n_states: int = 2
    emissions: str = "gaussian"
    n_iter: int = 200
    tol: float = 1e-6
    n_init: int = 4
    start: "str | HMM" = "auto"
    random_state: Seed = None

    def fit(self, sequences: Any, y: None = None) -> Self:
        """Learn from one (T, D) array or a list of them."""
        frames, prior = self._prepare(sequences)
        H = Prior.of(*prior, frames.units)
        refitted = self._keep_best_run(partial(self._em, frames, H), frames, H)
        if refitted:  # report on the frames as given, without the allowance for rounding
            frames, self.log_likelihood_ = self._frames(sequences), self.score(sequences)
        self._keep_states(viterbi(*self._chain(frames))[0], frames)
        return self

    def _em(
        self, frames: Frames, H: Prior, parameters: Parameters, weight: float
    ) -> Iterator[tuple[Parameters, np.ndarray, float]]:
        """One run of Baum-Welch. Yields each set of parameters with its r and log p(y)."""
        before = -np.inf
        for iteration in range(self.n_iter + 1):
            r, counts, log_p = e_step(frames, *parameters)
            yield parameters, r, log_p
            if iteration == self.n_iter or abs(log_p - before) < self.tol * len(frames):
                return
            parameters, before = m_step(frames, r, counts, parameters, H, weight), log_p

    def log_likelihoods(self, sequences: Any) -> np.ndarray:
        """(T, K): log p(y_t | z_t = k), as `forward` and `viterbi` take it."""
        return self._chain(self._frames(sequences))[2]

    def score(self, sequences: Any, y: None = None) -> float:
        """log p(y), summed over the sequences."""
        return forward(*self._chain(self._frames(sequences))).log_likelihood

    def predict(self, sequences: Any) -> list[np.ndarray]:
        """The most probable path of each sequence."""
        frames = self._frames(sequences)
        return frames.split(viterbi(*self._chain(frames))[0])

    def predict_proba(self, sequences: Any) -> list[np.ndarray]:
        """For each sequence, (T, K): p(z_t = k | y)."""
        frames = self._frames(sequences)
        return frames.split(forward_backward(*self._chain(frames)).probabilities)

    def sample(self, length: int, random_state: Seed = None) -> tuple[np.ndarray, np.ndarray]:
        """Observations (length, D), and the states (length,) that made them."""
        self._check_ready()
        rng = np.random.default_rng(random_state)
        z = sample_chain(self.initial_, self.transition_, length, rng)
        return self.emissions_.sample(z, rng), z

    @classmethod
    def from_parameters(
        cls,
        initial: ArrayLike,
        transition: ArrayLike,
        means: ArrayLike,
        covariances: ArrayLike = 1.0,
        dynamics: ArrayLike | None = None,
    ) -> Self:
        """A model that is ready to use. With `dynamics` (K, D, D) it is autoregressive.

        `means` is (K, D) or (K,). `covariances` is (K, D, D), a variance a state, or one for all.
        """
        rho, A = check_chain(initial, transition)
        model = cls(len(A), "gaussian" if dynamics is None else "autoregressive")
        model.initial_, model.transition_ = rho, A
        model._keep_emissions(check_emissions(len(A), means, covariances, dynamics))
        return model

    def _chain(self, frames: Frames) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        log_B = self.emissions_.exact_log_likelihoods(frames)
        return self.initial_, self.transition_, log_B, frames.lengths
