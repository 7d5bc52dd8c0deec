"""The hidden Markov model with a given number of states, learned by expectation maximisation."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError

from amlcourse._engine.limits import require_positive, require_whole
from amlcourse._engine.parallel import own_cores
from amlcourse._engine.progress import Progress
from amlcourse.hmm import messages
from amlcourse.hmm.emissions import Emissions
from amlcourse.hmm.frames import Frames, Units, as_sequences
from amlcourse.hmm.model import SequenceModel, Step, compact, trace_stride
from amlcourse.hmm.prior import Prior, prepare
from amlcourse.hmm.processes import Seed
from amlcourse.hmm.starts import first_statistics, plan_starts

# The prior counts as this many frames: nothing beside real data, but all that an unused state has.
PRIOR_WEIGHT = 1e-6

Parameters = tuple[np.ndarray, np.ndarray, Emissions]


@dataclass(frozen=True)
class EMStep(Step):
    """`log_probability` is the log-likelihood, and `states` each frame's most probable state."""

    initial: np.ndarray
    transition: np.ndarray


def e_step(parameters: Parameters, frames: Frames) -> messages.Smoothed:
    initial, transition, emissions = parameters
    table = emissions.log_likelihoods(frames)
    return messages.run_forward(initial, transition, table, frames.first).smooth()


def m_step(
    expected: messages.Smoothed, old: Parameters, frames: Frames, prior: Prior, weight: float
) -> Parameters:
    """Count and average as if the states were known, with their probabilities as weights.

    The prior counts as `weight` frames. What was impossible stays so.
    """
    starts = expected.probabilities[frames.first].sum(axis=0) + PRIOR_WEIGHT**2 * (old[0] > 0)
    steps = expected.counts + PRIOR_WEIGHT**2 * (old[1] > 0)
    emissions = prior.estimate(expected.probabilities.T @ frames.products, weight)
    return starts / starts.sum(), steps / steps.sum(axis=1, keepdims=True), emissions


def collapsed(step: Step) -> bool:
    """Whether a state has shrunk onto a few frames or one value, where no likelihood is too high.

    Variances are shares of the prior's noise. A quiet state with many frames is no collapse.
    """
    R, units = step.emissions.whiteners, step.emissions.units
    narrowest = np.linalg.norm(R[..., units.n_regressors :], 2, axis=(1, 2)) ** -2
    counts = np.bincount(np.concatenate(step.states), minlength=len(R))
    flat = narrowest * counts < 30 * PRIOR_WEIGHT  # only the prior keeps it above 0
    small = (counts <= 10) & (narrowest < 0.02)
    return bool(np.any((counts > 0) & (flat | small)))


@dataclass(repr=False, eq=False)
class HMM(SequenceModel):
    """z_t ~ transition[z_t-1] and y_t ~ N(mean and covariance of z_t).

    EM runs `n_init` times, until the log-likelihood gains less than `tol` a frame, and the most
    likely run is kept. `start` is "auto", "windows", "kmeans" or "random" (see starts.py), or an
    HMM whose parameters to begin from. After `fit`, `states_` are the Viterbi paths, `n_states_`
    counts the states on them, and `trace_` has an `EMStep` for the start and for each update.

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
        start, A = messages.check_chain(initial, transition)
        K, mu, Sigma = len(A), np.asarray(means, float), np.asarray(covariances, float)
        if mu.ndim not in (1, 2) or len(mu) != K or not np.isfinite(mu).all():
            raise ValueError(f"means must be {K} finite numbers or rows, one for each state.")
        mu = mu.reshape(K, -1)
        shape = (K, D := mu.shape[1], D)
        if Sigma.shape in ((), (K,)):
            Sigma = np.ones(shape) * Sigma.reshape(-1, 1, 1) * np.eye(D)
        lag = np.zeros(shape) if dynamics is None else np.asarray(dynamics, float)
        if Sigma.shape != shape or lag.shape != shape or not np.isfinite([Sigma, lag]).all():
            raise ValueError(f"covariances and dynamics must be finite, and have shape {shape}.")
        symmetric = np.allclose(Sigma, Sigma.mT, atol=1e-8 * np.abs(Sigma).max())
        if not (symmetric and np.linalg.eigvalsh(Sigma).min() > 0):
            raise ValueError("Each covariance must be symmetric and positive definite.")
        noise = np.sqrt(np.diagonal(Sigma.mean(axis=0)))
        units = Units.plain(mu.mean(axis=0), noise, dynamics is not None)
        model = cls(K, "gaussian" if dynamics is None else "autoregressive")
        model.initial_, model.transition_ = start, A
        model._keep_emissions(Emissions.of(mu, lag, Sigma, units))
        return model

    def fit(self, sequences: Any, y: None = None) -> Self:
        """Learn from one (T, D) array or a list of them."""
        for name in ("n_states", "n_iter", "n_init"):
            require_whole(name, getattr(self, name))
        require_positive("tol", self.tol, or_zero=True)
        frames, prior = prepare(sequences, self.emissions)
        frames.check_room(3 * self.n_states)
        with own_cores():
            trace = self._best_run(frames, prior, PRIOR_WEIGHT)
            if repeated := collapsed(trace[-1]) and not isinstance(self.start, HMM):
                frames.allow_for_rounding()
                trace = self._best_run(frames, prior, 1.0)
        self.trace_, last = trace, trace[-1]
        self.initial_, self.transition_ = last.initial, last.transition
        self.log_likelihood_, self.n_iter_ = last.log_probability, last.iteration
        self._keep_emissions(last.emissions)
        if repeated:  # report on the frames as they were given
            frames, self.log_likelihood_ = self._frames(sequences), self.score(sequences)
        self._keep_states(messages.viterbi(*self._chain(frames))[0], frames)
        return self

    def _best_run(self, frames: Frames, prior: Prior, weight: float) -> list[EMStep]:
        starts = self._starts(frames, prior)
        with Progress("HMM", len(starts)) as progress:
            runs = (self._run(s, frames, prior, weight, progress, i) for i, s in enumerate(starts))
            # Rounded, so that rounding error does not choose among equal runs.
            return max(runs, key=lambda steps: round(steps[-1].log_probability, 4))

    def _starts(self, frames: Frames, prior: Prior) -> list[Parameters]:
        K, rng, given = self.n_states, np.random.default_rng(self.random_state), self.start
        if isinstance(given, HMM):
            given._check_ready()
            if given.means_.shape != (shape := (K, len(frames.units.centre))):
                raise ValueError(f"start has means of shape {given.means_.shape}, not {shape}.")
            emissions = Emissions.of(given.means_, given.dynamics_, given.covariances_, prior.units)
            return [(given.initial_, given.transition_, emissions)]
        guesses = [
            prior.estimate(first_statistics(start, frames, prior, K, rng))
            for start in plan_starts(given, self.n_init, frames)
        ]
        return [(np.full(K, 1 / K), (np.eye(K) + 1 / K) / 2, guess) for guess in guesses]

    def _run(
        self,
        parameters: Parameters,
        frames: Frames,
        prior: Prior,
        weight: float,
        progress: Progress,
        part: int,
    ) -> list[EMStep]:
        trace, before, stride = [], -np.inf, trace_stride(frames, self.n_iter)
        for i in range(self.n_iter + 1):
            expected = e_step(parameters, frames)
            now = expected.log_likelihood
            done = i == self.n_iter or abs(now - before) < self.tol * len(frames)
            if done or i % stride == 0:
                states = compact(expected.probabilities.argmax(axis=1), frames)
                trace.append(EMStep(i, states, parameters[2], now, *parameters[:2]))
            progress.report(1.0 if done else i / self.n_iter, part)
            if done:
                break
            parameters, before = m_step(expected, parameters, frames, prior, weight), now
        return trace

    def _check_ready(self) -> None:
        if not hasattr(self, "emissions_"):
            raise NotFittedError("This HMM has no parameters yet: use fit or HMM.from_parameters.")

    def _frames(self, sequences: Any) -> Frames:
        self._check_ready()
        units = self.emissions_.units
        return Frames(as_sequences(sequences, units.names)[0], units)

    def _chain(self, frames: Frames) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        table = self.emissions_.exact_log_likelihoods(frames)
        return self.initial_, self.transition_, table, frames.lengths

    def log_likelihoods(self, sequences: Any) -> np.ndarray:
        """(T, K): log p(y_t | z_t = k), as `forward` and `viterbi` take it."""
        return self._chain(self._frames(sequences))[2]

    def score(self, sequences: Any, y: None = None) -> float:
        """log p(y), summed over the sequences."""
        return messages.forward(*self._chain(self._frames(sequences))).log_likelihood

    def predict(self, sequences: Any) -> list[np.ndarray]:
        """The most probable path of each sequence."""
        frames = self._frames(sequences)
        return frames.split(messages.viterbi(*self._chain(frames))[0])

    def predict_proba(self, sequences: Any) -> list[np.ndarray]:
        """For each sequence, (T, K): p(z_t = k | y)."""
        frames = self._frames(sequences)
        return frames.split(messages.forward_backward(*self._chain(frames)).probabilities)

    def sample(self, length: int, random_state: Seed = None) -> tuple[np.ndarray, np.ndarray]:
        """Observations (length, D), and the states (length,) that made them."""
        self._check_ready()
        rng = np.random.default_rng(random_state)
        states = messages.sample_chain(self.initial_, self.transition_, length, rng)
        return self.emissions_.sample(states, rng), states
