"""The steps of a trace, the running of several Markov chains, and the results of a fit."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from amlcourse._engine.hmm.emissions import Emissions
from amlcourse._engine.hmm.frames import Frames
from amlcourse._engine.hmm.prior import PriorParameters, prepare
from amlcourse._engine.hmm.starts import plan_starts
from amlcourse._engine.limits import require_positive, require_whole
from amlcourse._engine.parallel import own_cores
from amlcourse._engine.progress import Progress

MOST_TRACED_STATES = 50_000_000  # 100 MB; longer traces are thinned
TRUNCATIONS = (20, 40, 80, 160)
CROWDED = 0.8  # With more than this fraction of the states in use, the truncation may be a cap.

Hyperpriors = dict[str, tuple[float, float]]  # by name, the shape and rate of a gamma prior


class TruncationWarning(UserWarning):
    """The data may have more states than the truncation allows."""


@dataclass(frozen=True)
class Step:
    """A model after one iteration, for replaying a fit."""

    iteration: int
    states: list[np.ndarray]
    """For each sequence, the state of each frame."""
    emissions: Emissions
    log_probability: float

    @property
    def n_states(self) -> int:
        """How many states have a frame."""
        return int(np.count_nonzero(np.bincount(np.concatenate(self.states))))


@dataclass(frozen=True)
class EMStep(Step):
    """`log_probability` is the log-likelihood, and `states` each frame's most probable state."""

    initial: np.ndarray
    transition: np.ndarray


@dataclass(frozen=True)
class Draw(Step):
    """A step of a Markov chain."""

    burn_in: bool


@dataclass(frozen=True)
class HDPStep(Draw):
    """`log_probability` is log p(y, z | beta, alpha, kappa). Arrays cover all L states."""

    beta: np.ndarray
    transition: np.ndarray
    gamma: float
    alpha: float
    kappa: float


@dataclass(frozen=True)
class BPStep(Draw):
    """`log_probability` is log p(y, z, F | mass, alpha, kappa); `emissions` are posterior means."""

    features: np.ndarray
    """(sequences, behaviours): F. A sequence can own a behaviour that it never shows."""
    moves: list[str]
    """Each "birth", "death", "split" and "merge" that this iteration accepted."""
    mass: float
    alpha: float
    kappa: float


def most_probable(*traces: list[Any]) -> Any:
    """The most probable draw after burn-in."""
    draws = (step for trace in traces for step in trace if not step.burn_in)
    return max(draws, key=lambda step: step.log_probability)


def compact(states: np.ndarray, frames: Frames) -> list[np.ndarray]:
    """A path as a trace keeps it: by sequence, at two bytes a frame."""
    return frames.split(states.astype(np.int16))


class SequenceModel(BaseEstimator):
    """After `fit`: `states_`, `n_states_`, `means_`, `dynamics_`, `covariances_` and `trace_`."""

    def _keep_emissions(self, emissions: Emissions) -> None:
        self.emissions_ = emissions
        self.means_, self.dynamics_ = emissions.means, emissions.dynamics
        self.covariances_ = emissions.covariances

    def _keep_states(self, states: np.ndarray, frames: Frames) -> None:
        self.states_ = frames.split(states)
        self.n_states_ = len(np.unique(states))

    def _record(self, runs: Sequence[Iterator[Step]], kept: range) -> Iterator[list[Any]]:
        """The trace of each run: its steps at the iterations `kept`, and its last one."""
        with own_cores(), Progress(type(self).__name__, len(runs)) as progress:
            for part, run in enumerate(runs):
                trace = []
                for step in run:
                    if step.iteration in kept:
                        trace.append(step)
                    progress.report(step.iteration / self.n_iter, part)
                progress.report(1.0, part)
                yield trace if trace[-1] is step else [*trace, step]


class Sampled(SequenceModel):
    """A model fitted by several Markov chains. Its subclass has the settings."""

    def _prepare(self, sequences: Any, *concentrations: str) -> tuple[Frames, PriorParameters]:
        """Check the settings and the data. A concentration may be None, and is then learned."""
        for name in ("n_iter", "n_chains"):
            require_whole(name, getattr(self, name))
        for name in concentrations:
            if (value := getattr(self, name)) is not None:
                require_positive(name, value, or_zero=name == "kappa")
        frames, prior = prepare(sequences, self.emissions)
        frames.allow_for_rounding()
        return frames, prior

    def _begin(self, hyperpriors: Hyperpriors, **guesses: float) -> tuple[list[float], Hyperpriors]:
        """Each hyperparameter as given, or else its guess; and the priors of those not given."""
        learned = {name: pair for name, pair in hyperpriors.items() if getattr(self, name) is None}
        values = [guesses[name] if name in learned else getattr(self, name) for name in guesses]
        return values, learned

    def _run_chains(
        self, chain: Callable[[str], Iterator[Draw]], frames: Frames
    ) -> list[list[Any]]:
        """The trace of each chain. `chain(start)` yields a draw for each iteration."""
        starts = plan_starts(self.start, self.n_chains, frames)
        stride = 1 + len(frames) * self.n_iter * self.n_chains // MOST_TRACED_STATES
        return list(
            self._record([chain(start) for start in starts], range(self.n_iter, 0, -stride))
        )

    def _run_truncated(
        self, chain: Callable[[int, str], Iterator[Draw]], frames: Frames
    ) -> tuple[list[list[Any]], int]:
        """The traces of `chain(L, start)` at the first truncation L that has room, and that L."""
        for L in TRUNCATIONS if self.truncation is None else (self.truncation,):
            require_whole("truncation", L)
            frames.check_room(2 * L)
            traces = self._run_chains(partial(chain, L), frames)
            if (in_use := most_probable(*traces).n_states) <= CROWDED * L:
                return traces, L
        message = f"{in_use} of the {L} states allowed are in use. Raise truncation."
        warnings.warn(message, TruncationWarning, stacklevel=3)
        return traces, L

    def _keep_best(self, traces: list[list[Any]], frames: Frames) -> np.ndarray:
        """Report the most probable draw. Returns the numbers that its states have in the trace."""
        self.traces_ = traces
        self.trace_ = max(traces, key=lambda trace: most_probable(trace).log_probability)
        self.best_ = most_probable(self.trace_)
        self.log_probability_ = self.best_.log_probability
        z = np.concatenate(self.best_.states)
        used, first_seen, path = np.unique(z, return_index=True, return_inverse=True)
        order = np.argsort(first_seen)  # States are renumbered in order of appearance.
        self._keep_states(np.argsort(order)[path], frames)
        self._keep_emissions(self.best_.emissions[used[order]])
        return used[order]
