"""Message passing on a chain: the one core under EM, the HDP-HMM and the BP-HMM.

Every function takes

    initial          (K,)    p(z_1 = k)
    transition       (K, K)  p(z_t = k | z_t-1 = j) in row j
    log_likelihoods  (T, K)  log p(y_t | z_t = k)
    lengths                  of the sequences that the T frames make up; None for a single one

Messages are probabilities, normalised at each step. While every transition has probability RARE
or more, each state can be reached from the best one, so a state that has fallen far behind never
matters again. With zeros it can, and the messages are logarithms instead, which is slower.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from amlcourse._engine.limits import require_whole
from amlcourse.hmm import recursions
from amlcourse.hmm.recursions import best_path

RARE = 1e-50
FAR_BEHIND = -300.0  # exp(-300) / RARE^2 is 1e-30: raising a likelihood to this changes no digit


@dataclass(frozen=True)
class Filtered:
    """The forward pass, and what can be had by walking back through it."""

    log_likelihood: float
    """log p(y), summed over all paths."""
    messages: np.ndarray
    transition: np.ndarray
    first: np.ndarray
    in_logs: bool

    @property
    def probabilities(self) -> np.ndarray:
        """(T, K): p(z_t = k | y_1..t)."""
        return np.exp(self.messages) if self.in_logs else self.messages

    def sample(self, rng: np.random.Generator) -> np.ndarray:
        """A path from p(z | y): the last state first, then each z_t given z_t+1."""
        self._check_possible()
        uniform = rng.random(len(self.first))
        return recursions.sample(self.messages, self.transition, self.first, self.in_logs, uniform)

    def smooth(self) -> "Smoothed":
        self._check_possible()
        walk_back = recursions.smooth_logs if self.in_logs else recursions.smooth
        return Smoothed(self.log_likelihood, *walk_back(self.messages, self.transition, self.first))

    def _check_possible(self) -> None:
        if self.log_likelihood == -np.inf:
            raise ValueError("No path of states can produce these observations.")


@dataclass(frozen=True)
class Smoothed:
    log_likelihood: float
    probabilities: np.ndarray
    """(T, K): p(z_t = k | y)."""
    counts: np.ndarray
    """(K, K): the expected number of steps from j to k."""


def first_frames(lengths: ArrayLike) -> np.ndarray:
    """True at the first frame of each sequence."""
    ends = np.cumsum(lengths)
    first = np.zeros(ends[-1], dtype=bool)
    first[ends - lengths] = True
    return first


def transition_counts(states: np.ndarray, n_states: int, first: np.ndarray) -> np.ndarray:
    """n[j, k]: the number of steps from j to k, leaving out those between two sequences."""
    steps = (states[:-1] * n_states + states[1:])[~first[1:]]
    return np.bincount(steps, minlength=n_states**2).reshape(n_states, n_states)


def check_chain(initial: ArrayLike, transition: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Both as float arrays, or an error that says why they are no Markov chain."""
    start, A = np.array(initial, dtype=float), np.array(transition, dtype=float, order="C")
    if start.ndim != 1 or A.shape != 2 * start.shape:
        raise ValueError(
            f"initial must have shape (K,) and transition (K, K), not {start.shape} and {A.shape}."
        )
    for name, p in (("initial", start), ("Each row of transition", A)):
        if not (np.all(p >= 0) and np.allclose(p.sum(axis=-1), 1, atol=1e-6)):
            raise ValueError(f"{name} must hold probabilities that sum to 1.")
    return start, A


def _checked(
    initial: ArrayLike, transition: ArrayLike, log_likelihoods: ArrayLike, lengths: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    start, A = check_chain(initial, transition)
    table = np.array(log_likelihoods, dtype=float, order="C")
    if table.ndim != 2 or table.shape[1] != len(A) or len(table) == 0:
        raise ValueError(f"log_likelihoods must have shape (T, {len(A)}), not {table.shape}.")
    if not np.all(table < np.inf):
        raise ValueError("log_likelihoods holds NaN or +inf.")
    sizes = np.atleast_1d(len(table) if lengths is None else lengths)
    if sizes.sum() != len(table) or sizes.min() < 1:
        raise ValueError(f"lengths must be positive and add up to the {len(table)} frames.")
    return start, A, table, first_frames(sizes)


def run_forward(
    initial: np.ndarray, transition: np.ndarray, table: np.ndarray, first: np.ndarray
) -> Filtered:
    """`forward` for the models' inner loops: checks nothing, and overwrites the table."""
    in_logs = bool(min(initial.min(), transition.min()) < RARE)
    if in_logs:
        total = recursions.filter_logs(initial, transition, table, first)
    else:
        total = recursions.subtract_row_maxima(table, FAR_BEHIND)
        total += recursions.filter_scaled(initial, transition, np.exp(table, out=table), first)
    return Filtered(total, table, transition, first, in_logs)


def forward(
    initial: ArrayLike,
    transition: ArrayLike,
    log_likelihoods: ArrayLike,
    lengths: ArrayLike | None = None,
) -> Filtered:
    """alpha_t(k) is proportional to p(y_t | k) sum_j alpha_t-1(j) A_jk.

    >>> result = forward([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], np.log([[0.8, 0.2], [0.8, 0.2]]))
    >>> round(float(np.exp(result.log_likelihood)), 3), result.probabilities[0].round(3)
    (0.322, array([0.8, 0.2]))
    """
    return run_forward(*_checked(initial, transition, log_likelihoods, lengths))


def forward_backward(
    initial: ArrayLike,
    transition: ArrayLike,
    log_likelihoods: ArrayLike,
    lengths: ArrayLike | None = None,
) -> Smoothed:
    """The E step: each frame's state given all frames, and the expected transition counts."""
    return forward(initial, transition, log_likelihoods, lengths).smooth()


def viterbi(
    initial: ArrayLike,
    transition: ArrayLike,
    log_likelihoods: ArrayLike,
    lengths: ArrayLike | None = None,
) -> tuple[np.ndarray, float]:
    """The most probable path z, and log p(y, z): the forward pass with max in place of sum."""
    start, A, table, first = _checked(initial, transition, log_likelihoods, lengths)
    with np.errstate(divide="ignore"):
        log_start, log_A = np.log(start), np.log(A)
    parts = np.split(table, np.flatnonzero(first)[1:])
    paths, scores = zip(*(best_path(log_start, log_A, part) for part in parts), strict=True)
    if sum(scores) == -np.inf:
        raise ValueError("No path of states can produce these observations.")
    return np.concatenate(paths), sum(scores)


def sample_chain(
    initial: ArrayLike,
    transition: ArrayLike,
    length: int,
    random_state: int | np.random.Generator | None = None,
) -> np.ndarray:
    """z_1 ~ initial, and z_t ~ row z_t-1 of the transition matrix."""
    require_whole("length", length)
    uniform = np.random.default_rng(random_state).random(length)
    return recursions.walk(*check_chain(initial, transition), uniform)
