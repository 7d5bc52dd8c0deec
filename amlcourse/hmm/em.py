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
from amlcourse._engine.hmm.regression import divide, explained, n_frames, unpack
from amlcourse._engine.hmm.restarts import Parameters, Restarted, with_pseudo_counts
from amlcourse._engine.hmm.runs import EMStep, compact
from amlcourse.hmm.emissions import Prior
from amlcourse.hmm.messages import forward, forward_backward, forward_pass, sample_chain, viterbi


def e_step(
    frames: Frames, rho: np.ndarray, A: np.ndarray, theta: Emissions
) -> tuple[np.ndarray, np.ndarray, float]:
    """r (T, K), expected step counts and log p(y), by `filter_forwards` and `smooth_backwards`."""
    expected = forward_pass(rho, A, theta.log_likelihoods(frames), frames.first).smooth()
    return expected.probabilities, expected.counts, expected.log_likelihood


def m_step(
    frames: Frames, r: np.ndarray, counts: np.ndarray, old: Parameters, H: Prior, weight: float
) -> Parameters:
    """The M step of lecture 13: count and average, with the responsibilities as weights."""
    starts = with_pseudo_counts(r[frames.first].sum(axis=0), old.rho)
    counts = with_pseudo_counts(counts, old.A)
    rho = starts / starts.sum()
    A = counts / counts.sum(axis=1, keepdims=True)
    mu, Sigma = weighted_moments(frames, r, H, weight)  # mu_k = sum_t r_t(k) y_t / N_k
    return Parameters(rho, A, Emissions.of(mu, Sigma, frames.units))


def weighted_moments(
    frames: Frames, r: np.ndarray, H: Prior, weight: float
) -> tuple[np.ndarray, np.ndarray]:
    """mu_k and Sigma_k of lecture 13, as the weighted regression of y_t on x_t.

    xx, yx and yy are the sums over t of r_t(k) x_t x_t^T, r_t(k) y_t x_t^T and r_t(k) y_t y_t^T.
    Gaussian emissions have x_t = 1, so that xx is N_k, and `explained` is N_k mu_k mu_k^T.
    Autoregressive ones have x_t = (1, y_t-1), and their mean is mu_k x_t.
    The prior H counts as `weight` frames, so that an unused state still has parameters.
    """
    statistics = r.T @ frames.products
    xx, yx, yy = unpack(statistics + weight * H.pseudo_statistics, frames.units.n_regressors)
    N = n_frames(statistics) + weight  # N_k = sum_t r_t(k)
    mu = divide(yx, xx)  # mu_k = sum_t r_t(k) y_t / N_k
    scatter = yy - explained(yx, xx)  # sum_t r_t(k) (y_t - mu_k) (y_t - mu_k)^T
    Sigma = scatter / N[:, None, None]
    return mu, Sigma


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
        H = Prior(*prior)
        refitted = self._keep_best_run(partial(self._em, frames, H), frames, H)
        if refitted:  # report on the frames as given, without the allowance for rounding
            frames, self.log_likelihood_ = self._frames(sequences), self.score(sequences)
        z, _ = viterbi(*self._chain(frames))
        self._keep_states(z, frames)
        return self

    def _em(self, frames: Frames, H: Prior, p: Parameters, weight: float) -> Iterator[EMStep]:
        """One run of Baum-Welch from the parameters p, step by step."""
        before = -np.inf
        for iteration in range(self.n_iter + 1):
            r, counts, log_p = e_step(frames, p.rho, p.A, p.theta)
            z = compact(r.argmax(axis=1), frames)
            yield EMStep(iteration, z, p.theta, log_p, initial=p.rho, transition=p.A)
            if iteration == self.n_iter or abs(log_p - before) < self.tol * len(frames):
                return
            p, before = m_step(frames, r, counts, p, H, weight), log_p

    def log_likelihoods(self, sequences: Any) -> np.ndarray:
        """(T, K): log p(y_t | z_t = k), as `forward` and `viterbi` take it."""
        frames = self._frames(sequences)
        return self.emissions_.exact_log_likelihoods(frames)

    def score(self, sequences: Any, y: None = None) -> float:
        """log p(y), summed over the sequences."""
        return forward(*self._chain(self._frames(sequences))).log_likelihood

    def predict(self, sequences: Any) -> list[np.ndarray]:
        """The most probable path of each sequence."""
        frames = self._frames(sequences)
        z, _ = viterbi(*self._chain(frames))
        return frames.split(z)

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
        """rho, A, log B and the lengths, as `forward` and `viterbi` take them."""
        log_B = self.emissions_.exact_log_likelihoods(frames)
        return self.initial_, self.transition_, log_B, frames.lengths
