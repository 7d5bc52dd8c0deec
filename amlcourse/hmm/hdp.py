"""The HDP-HMM: a hidden Markov model that learns how many states it needs."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from amlcourse._engine.limits import require_whole
from amlcourse.hmm.frames import Frames
from amlcourse.hmm.hdp_sampler import HYPERPRIORS, MERGE_EVERY, HDPSampler
from amlcourse.hmm.model import Draw, Sampled, compact, most_probable
from amlcourse.hmm.prior import Prior
from amlcourse.hmm.processes import Seed

TRUNCATIONS = (20, 40, 80, 160)
CROWDED = 0.8  # With more than this share of the states in use, the truncation may be a cap.


class TruncationWarning(UserWarning):
    """The data may have more states than the truncation allows."""


@dataclass(frozen=True)
class HDPStep(Draw):
    """`log_probability` is log p(y, z | beta, alpha, kappa). Arrays cover all L states."""

    beta: np.ndarray
    transition: np.ndarray
    gamma: float
    alpha: float
    kappa: float


@dataclass(repr=False, eq=False)
class HDPHMM(Sampled):
    """The sticky HDP-HMM; hdp_sampler.py has the model and its sampler.

    `gamma` (how many states), `alpha` (how alike their transition rows are) and `kappa` (the
    stickiness; 0 is the plain HDP-HMM) are learned unless given. `truncation` is L: by default
    20, doubled and refitted while the states in use come close to it.

    Each of `n_chains` chains makes `n_iter` sweeps, of which the first half are burn-in. Two
    heuristics shorten that: the `start`, as in `HMM`, and greedy merges of states (`merge`).
    The second half is exact Gibbs sampling. Its most probable sample, `best_`, gives `states_`,
    `n_states_`, `beta_`, `transition_`, `means_` and so on, with the states in use renumbered in
    order of appearance. `traces_` holds every chain's `HDPStep`s, and `trace_` the best chain's.

    >>> y = np.repeat([0, 9, 0, -9], 50) + np.random.default_rng(0).normal(size=200)
    >>> HDPHMM(n_iter=50, random_state=0).fit(y).n_states_
    3
    """

    emissions: str = "gaussian"
    n_iter: int = 300
    gamma: float | None = None
    alpha: float | None = None
    kappa: float | None = None
    truncation: int | None = None
    n_chains: int = 4
    start: str = "auto"
    merge: bool = True
    random_state: Seed = None

    def fit(self, sequences: Any, y: None = None) -> Self:
        """Segment one (T, D) array or a list of them."""
        truncations = TRUNCATIONS if self.truncation is None else (self.truncation,)
        require_whole("truncation", truncations[0])
        frames, prior = self._prepare(sequences, *HYPERPRIORS)
        rng = np.random.default_rng(self.random_state)
        for L in truncations:
            frames.check_room(L)
            traces = self._run_chains(partial(self._chain, frames, prior, L, rng), frames)
            best = most_probable(*traces)
            if best.n_states <= CROWDED * L:
                break
        else:
            message = f"{best.n_states} of the {L} states allowed are in use. Raise truncation."
            warnings.warn(message, TruncationWarning, stacklevel=2)

        used, self.truncation_ = self._keep_best(traces, frames), L
        self.gamma_, self.alpha_, self.kappa_ = best.gamma, best.alpha, best.kappa
        rows = best.transition[np.ix_(used, used)]
        self.beta_, self.transition_ = best.beta[used], rows / rows.sum(axis=1, keepdims=True)
        return self

    def _chain(
        self, frames: Frames, prior: Prior, L: int, rng: np.random.Generator, start: str
    ) -> Iterator[HDPStep]:
        given = {name: getattr(self, name) for name in HYPERPRIORS}
        chain = HDPSampler.begin(frames, prior, L, start, rng, **given)
        for i in range(1, self.n_iter + 1):
            burn_in = i <= self.n_iter // 2
            chain.sweep(merge=self.merge and burn_in and i % MERGE_EVERY == 0)
            states, score = compact(chain.states, frames), chain.log_probability()
            draws = chain.beta, chain.transition, chain.gamma, chain.alpha, chain.kappa
            yield HDPStep(i, states, chain.emissions[:], score, burn_in, *draws)
