"""First guesses at the states, and merges in burn-in: heuristics for where a fit begins."""

import warnings
from collections.abc import Callable
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from amlcourse._engine.hmm.emissions import Conjugate, Emissions
from amlcourse._engine.hmm.frames import Frames, sum_by_state

STARTS = ("windows", "kmeans", "random", "single")
MOST_WINDOWS = 100
MOST_CLUSTERED_FRAMES = 2000
MERGE_EVERY = 5  # sweeps

_thread_pools = cache(ThreadpoolController)


def window_length(frames: Frames) -> int:
    """Enough frames to fit one state roughly."""
    return max(5, frames.units.n_regressors + frames.units.n_channels)


def _from_windows(frames: Frames, H: Conjugate, K: int, rng: np.random.Generator) -> np.ndarray:
    """Cut out short windows, and join the two that fit together best until K groups are left."""
    length = min(window_length(frames), max(1, len(frames) // K))
    cuts = np.arange(rng.integers(length), len(frames), length)
    chosen = rng.permutation(cuts)[: max(MOST_WINDOWS, 2 * K)]
    groups = np.array([frames.products[t : t + length].sum(axis=0) for t in chosen])
    alone, alive = H.log_marginal(groups), np.ones(len(groups), dtype=bool)
    gain = np.full((len(groups), len(groups)), -np.inf)

    def score(a: int, others: np.ndarray) -> None:
        joined = H.log_marginal(groups[a] + groups[others])
        gain[a, others] = gain[others, a] = joined - alone[a] - alone[others]

    for a in range(1, len(groups)):
        score(a, np.arange(a))
    while alive.sum() > K:
        a, b = divmod(int(gain.argmax()), len(gain))
        groups[a] += groups[b]
        alone[a] += alone[b] + gain[a, b]
        alive[b], gain[b], gain[:, b] = False, -np.inf, -np.inf
        score(a, np.flatnonzero(alive & (np.arange(len(alive)) != a)))
    return np.pad(groups[alive], [(0, K - alive.sum()), (0, 0)])


def _from_kmeans(frames: Frames, K: int, rng: np.random.Generator) -> np.ndarray:
    """Cluster the frames, whatever their order: right for states that do not last."""
    from sklearn.cluster import KMeans

    chosen = rng.permutation(len(frames))[: max(MOST_CLUSTERED_FRAMES, 20 * K)]
    y = frames.y[chosen].round(6)  # Ties must not be broken by rounding error.
    kmeans = KMeans(min(K, len(np.unique(y, axis=0))), random_state=rng.integers(2**31))
    # For so few points, threads would only wait.
    with _thread_pools().limit(limits=1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Number of distinct clusters")  # spare states stay empty
        return sum_by_state(frames.products[chosen], kmeans.fit_predict(y).astype(np.int64), K)


def first_emissions(
    start: str, frames: Frames, H: Conjugate, K: int, rng: np.random.Generator
) -> Emissions:
    """A guess at K states."""
    if start == "windows":
        return H.estimate(_from_windows(frames, H, K, rng))
    if start == "kmeans":
        return H.estimate(_from_kmeans(frames, K, rng))
    states = rng.integers(K if start == "random" else 1, size=len(frames))
    return H.estimate(sum_by_state(frames.products, states, K))


def plan_starts(start: str, n_runs: int, frames: Frames) -> list[str]:
    """How each run begins. "auto" mixes windows with a start for states that do not last.

    That is k-means, but it groups frames by position. Autoregressive states differ in motion
    instead, so for them it is a random start, unless the data have levels far apart.
    """
    if start not in ("auto", *STARTS):
        raise ValueError(f"start must be one of {('auto', *STARTS)}, not {start!r}.")
    by_motion = frames.units.autoregressive and not frames.units.has_levels
    turns = 3 * ["windows"] + ["random"] if by_motion else ["windows", "kmeans"]
    return [turns[run % len(turns)] if start == "auto" else start for run in range(n_runs)]


def merge_best_pair(
    frames: Frames, H: Conjugate, z: np.ndarray, beta: np.ndarray, log_path: Callable[..., float]
) -> np.ndarray | None:
    """The path with two states joined, if that raises the HDP-HMM's log p(y, z).

    Gibbs sampling is very slow to empty one of two states that do the same job.
    """
    L = len(beta)
    n, starts, statistics = frames.count(z, L)
    used, alone = np.flatnonzero(n.sum(axis=0) + starts), H.log_marginal(statistics)
    pairs: list[tuple[float, int, int]] = []
    for i, a in enumerate(used[:-1]):
        others = used[i + 1 :]
        joined = H.log_marginal(statistics[a] + statistics[others])
        pairs += zip(joined - alone[a] - alone[others], [a] * len(others), others, strict=True)
    before, best, choice = log_path(n, starts, beta), 0.0, None
    for gain, a, b in sorted(pairs, reverse=True)[: 2 * L]:
        join = np.delete(np.eye(L)[np.where(np.arange(L) == b, a, np.arange(L))], b, axis=1)
        after = log_path(join.T @ n @ join, starts @ join, beta @ join)
        if gain + after - before > best:
            best, choice = gain + after - before, (a, b)
    return None if choice is None else np.where(z == choice[1], choice[0], z)
