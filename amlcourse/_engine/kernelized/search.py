"""The search of kernel k-means for a good local optimum: seeds, restarts, merges and splits."""

import warnings
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from amlcourse._engine.kernelized.partition import RunningSums, hartigan, resolution
from amlcourse._engine.progress import Progress

JUMPS_PER_START = 4


class Run(NamedTuple):
    labels: np.ndarray  # (N,)
    distances: np.ndarray  # (N, k), squared, from each point to each centroid
    inertia: float
    steps: int


def best_clusters(
    lloyd: Callable[..., tuple[np.ndarray, np.ndarray, int]],
    K: np.ndarray,
    k: int,
    n_init: int,
    max_iter: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, float, int]:
    """Labels, inertia and steps of the best of many runs of `lloyd(K, labels, k, max_iter)`.

    The clusters are numbered in the order in which they occur.
    """
    if len(K) < k:
        raise ValueError(f"n_samples={len(K)} is too few for {k} clusters.")

    def settle(labels: np.ndarray, steps: int) -> Run:
        labels, distances, more = lloyd(sums, labels, k, max_iter - steps)
        labels, distances, sweeps = hartigan(K, labels, distances, max_iter - steps - more)
        inertia = max(0.0, float(distances[np.arange(len(K)), labels].sum()))
        return Run(labels, distances, inertia, steps + more + sweeps)

    def better(old: Run, new: Run) -> Run:
        """By more than rounding, so that equal results tie on every machine."""
        return new if new.inertia < old.inertia * (1 - 1e-10) else old

    def start(number: int) -> Run:
        progress.report(number / n_init)
        return settle(kmeans_plus_plus(K, k, np.random.default_rng(seeds[number])), steps=1)

    sums, seeds = RunningSums(K, k), rng.integers(2**63, size=n_init)
    with Progress("KernelKMeans", 2) as progress:
        best = reduce(better, map(start, range(n_init)))
        if k > 1 and len(np.unique(best.labels)) == k:
            for tried in range(tries := JUMPS_PER_START * n_init):
                progress.report(tried / tries, part=1)
                labels = merge_and_split(best.labels, best.distances, rng)
                best = better(best, settle(labels, steps=0))
    _, first, labels = np.unique(best.labels, return_index=True, return_inverse=True)
    if len(first) < k:
        message = f"The kernel sees only {len(first)} distinct points, so as many clusters."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    if best.steps == max_iter:
        warnings.warn("Points still moved at max_iter.", ConvergenceWarning, stacklevel=3)
    return first.argsort().argsort()[labels], best.inertia, best.steps


def kmeans_plus_plus(K: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """For each point, the nearest of k seeds, or of all distinct points if they are fewer.

    A few candidates are drawn in proportion to their squared distance from the nearest seed,
    and the one that brings the points closest to a seed is kept.
    """
    diagonal = K.diagonal().copy()
    labels, nearest, tie = np.zeros(len(K), int), np.full(len(K), np.inf), resolution(diagonal)
    candidates = rng.integers(len(K), size=1)
    for c, draws in enumerate(rng.random((k, 2 + int(np.log(k))))):
        distances = np.minimum(nearest, diagonal[candidates, None] - 2 * K[candidates] + diagonal)
        if distances.min() < -1e7 * tie:
            raise ValueError(
                "A squared distance in feature space is negative, so the kernel breaks Mercer's "
                "condition. Use a valid kernel."
            )
        best = distances[distances.sum(axis=1).argmin()]
        labels[best < nearest] = c
        nearest = np.where(best > tie, best, 0)
        if not (total := nearest.cumsum())[-1]:
            break
        candidates = total.searchsorted(draws * total[-1], side="right")
    return labels


def merge_and_split(
    labels: np.ndarray, distances: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """New labels, in which a cluster has joined its neighbour, and another is cut in two at random.

    No sequence of improving steps can carry a centroid across the data like that.
    """
    sizes = np.bincount(labels)
    # A cluster's mean distance from a centroid is its own spread plus that of the two centroids.
    means = (np.eye(len(sizes)) / sizes)[labels].T @ distances
    apart = means - means.diagonal()[:, None]
    cost = apart / np.add.outer(1 / sizes, 1 / sizes)  # the rise in inertia, if the two merge
    np.fill_diagonal(cost, np.inf)
    a, b = divmod(int(np.argmin(cost * rng.uniform(1, 1.3, cost.shape))), len(sizes))
    labels = np.where(labels == a, b, labels)
    crowd = rng.permutation(np.flatnonzero(labels == rng.choice(labels)))
    labels[crowd[: len(crowd) // 2]] = a
    return labels
