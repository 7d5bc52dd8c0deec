"""What the three models share: the steps of a trace, and the results of a fit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from amlcourse._engine.limits import require_positive, require_whole
from amlcourse._engine.parallel import own_cores
from amlcourse._engine.progress import Progress
from amlcourse.hmm.emissions import Emissions
from amlcourse.hmm.frames import Frames
from amlcourse.hmm.labels import in_order_of_appearance
from amlcourse.hmm.prior import Prior, prepare
from amlcourse.hmm.starts import plan_starts

MOST_TRACED_STATES = 50_000_000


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
class Draw(Step):
    """A step of a Markov chain."""

    burn_in: bool


def most_probable(*traces: list[Any]) -> Any:
    """The most probable draw after burn-in."""
    draws = (step for trace in traces for step in trace if not step.burn_in)
    return max(draws, key=lambda step: step.log_probability)


def compact(states: np.ndarray, frames: Frames) -> list[np.ndarray]:
    """A path as a trace keeps it: by sequence, at two bytes a frame."""
    return frames.split(states.astype(np.int16))


def trace_stride(frames: Frames, n_iter: int) -> int:
    """1, unless the paths of all iterations would take more than 100 MB."""
    return 1 + len(frames) * n_iter // MOST_TRACED_STATES


class SequenceModel(BaseEstimator):
    """After `fit`: `states_`, `n_states_`, `means_`, `dynamics_`, `covariances_` and `trace_`."""

    def _keep_emissions(self, emissions: Emissions) -> None:
        self.emissions_ = emissions
        self.means_, self.dynamics_ = emissions.means, emissions.dynamics
        self.covariances_ = emissions.covariances

    def _keep_states(self, states: np.ndarray, frames: Frames) -> None:
        self.states_ = frames.split(states)
        self.n_states_ = len(np.unique(states))


class Sampled(SequenceModel):
    """A model fitted by several Markov chains."""

    emissions: str
    n_iter: int
    n_chains: int
    start: str

    def _prepare(self, sequences: Any, *concentrations: str) -> tuple[Frames, Prior]:
        """Check the settings and the data. A concentration may be None, and is then learned."""
        for name in ("n_iter", "n_chains"):
            require_whole(name, getattr(self, name))
        for name in concentrations:
            if (value := getattr(self, name)) is not None:
                require_positive(name, value, or_zero=name == "kappa")
        frames, prior = prepare(sequences, self.emissions)
        frames.allow_for_rounding()
        return frames, prior

    def _run_chains(
        self, chain: Callable[[str], Iterator[Draw]], frames: Frames
    ) -> list[list[Any]]:
        """The trace of each chain. `chain(start)` yields a draw for each iteration."""
        starts = plan_starts(self.start, self.n_chains, frames)
        stride = trace_stride(frames, self.n_iter * self.n_chains)
        traces: list[list[Any]] = [[] for _ in starts]
        with own_cores(), Progress(type(self).__name__, len(starts)) as progress:
            for part, start in enumerate(starts):
                for draw in chain(start):
                    if (self.n_iter - draw.iteration) % stride == 0:
                        traces[part].append(draw)
                    progress.report(draw.iteration / self.n_iter, part)
        return traces

    def _keep_best(self, traces: list[list[Any]], frames: Frames) -> np.ndarray:
        """Report the most probable draw. Returns the numbers that its states have in the trace."""
        self.traces_ = traces
        self.trace_ = max(traces, key=lambda trace: most_probable(trace).log_probability)
        self.best_ = most_probable(self.trace_)
        self.log_probability_ = self.best_.log_probability
        used, states = in_order_of_appearance(np.concatenate(self.best_.states))
        self._keep_states(states, frames)
        self._keep_emissions(self.best_.emissions[used])
        return used
