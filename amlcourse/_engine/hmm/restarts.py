"""EM from several starts: which run is kept, and what happens if a state collapses."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import NotFittedError

from amlcourse._engine.hmm.emissions import Conjugate, Emissions
from amlcourse._engine.hmm.frames import Frames, as_sequences
from amlcourse._engine.hmm.prior import PriorParameters, prepare
from amlcourse._engine.hmm.runs import MOST_TRACED_STATES, EMStep, SequenceModel
from amlcourse._engine.hmm.starts import first_emissions, plan_starts
from amlcourse._engine.limits import require_positive, require_whole

# The prior counts as this many frames: nothing beside real data, but all that an unused state has.
PRIOR_WEIGHT = 1e-6


class Parameters(NamedTuple):
    rho: np.ndarray
    A: np.ndarray
    theta: Emissions


Run = Callable[[Parameters, float], Iterator[EMStep]]


def with_pseudo_counts(counts: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Just enough that an unused state's row can be normalised. What was impossible stays so."""
    return counts + np.where(probabilities > 0, PRIOR_WEIGHT**2, 0.0)


def collapsed(step: EMStep) -> bool:
    """Whether a state has shrunk onto a few frames or one value, where no likelihood is too high.

    Variances are fractions of the prior's noise. A quiet state with many frames is no collapse.
    """
    narrowest = np.linalg.norm(step.emissions.root, -2, axis=(1, 2)) ** 2
    counts = np.bincount(np.concatenate(step.states), minlength=len(narrowest))
    flat = narrowest * counts < 30 * PRIOR_WEIGHT  # only the prior keeps it above 0
    small = (counts <= 10) & (narrowest < 0.02)
    return bool(np.any((counts > 0) & (flat | small)))


class Restarted(SequenceModel):
    """A model fitted by several runs of EM. Its subclass has the settings."""

    def _prepare(self, sequences: Any) -> tuple[Frames, PriorParameters]:
        """Check the settings and the data. Returns what `prepare` does."""
        for name in ("n_states", "n_iter", "n_init"):
            require_whole(name, getattr(self, name))
        require_positive("tol", self.tol, or_zero=True)
        frames, prior = prepare(sequences, self.emissions)
        frames.check_room(4 * self.n_states)
        return frames, prior

    def _keep_best_run(self, run: Run, frames: Frames, H: Conjugate) -> bool:
        """Store the most likely run. Returns whether a collapse made it change the frames."""
        trace = self._best_run(run, frames, H, PRIOR_WEIGHT)
        if refitted := collapsed(trace[-1]) and not isinstance(self.start, Restarted):
            frames.allow_for_rounding()
            trace = self._best_run(run, frames, H, 1.0)
        self.trace_, last = trace, trace[-1]
        self.initial_, self.transition_ = last.initial, last.transition
        self.log_likelihood_, self.n_iter_ = last.log_probability, last.iteration
        self._keep_emissions(last.emissions)
        return refitted

    def _best_run(self, run: Run, frames: Frames, H: Conjugate, weight: float) -> list[EMStep]:
        runs = [run(start, weight) for start in self._starts(frames, H)]
        stride = 1 + len(frames) * self.n_iter // MOST_TRACED_STATES
        traces = self._record(runs, range(0, self.n_iter, stride))
        # Rounded, so that rounding error does not choose among equal runs.
        return max(traces, key=lambda steps: round(steps[-1].log_probability, 4))

    def _starts(self, frames: Frames, H: Conjugate) -> list[Parameters]:
        K, rng, given = self.n_states, np.random.default_rng(self.random_state), self.start
        if isinstance(given, Restarted):
            given._check_ready()
            if given.means_.shape != (shape := (K, len(frames.units.centre))):
                raise ValueError(f"start has means of shape {given.means_.shape}, not {shape}.")
            moments = given.means_, given.dynamics_, given.covariances_
            theta = Emissions.from_data_units(*moments, frames.units)
            return [Parameters(given.initial_, given.transition_, theta)]
        rho, A = np.full(K, 1 / K), (np.eye(K) + 1 / K) / 2
        starts = plan_starts(given, self.n_init, frames)
        return [Parameters(rho, A, first_emissions(start, frames, H, K, rng)) for start in starts]

    def _check_ready(self) -> None:
        if not hasattr(self, "emissions_"):
            raise NotFittedError("This HMM has no parameters yet: use fit or HMM.from_parameters.")

    def _frames(self, sequences: Any) -> Frames:
        self._check_ready()
        units = self.emissions_.units
        return Frames(as_sequences(sequences, units.names)[0], units)
