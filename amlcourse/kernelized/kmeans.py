"""k-means in feature space, directly on the Gram matrix."""

import warnings
from functools import reduce
from itertools import islice
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning

from amlcourse._engine.limits import require_whole
from amlcourse._engine.parallel import map_pieces
from amlcourse._engine.progress import Progress
from amlcourse.kernelized.base import GramEstimator
from amlcourse.kernelized.partition import (
    Partition,
    improve,
    inertia,
    kmeans_plus_plus,
    merge_and_split,
    seeded,
)
from amlcourse.kernelized.spectrum import THREADS_FROM
from amlcourse.kernels.estimator import KernelLike

JUMPS_PER_START = 4
Run = tuple[Partition, int]  # with the number of steps that it took


class KernelKMeans(ClusterMixin, GramEstimator):
    """Minimises `inertia_` = sum_n |phi(x_n) - mu_c(n)|^2 over the clusters c(n) in `labels_`.

    The best of `n_init` runs from k-means++ seeds is kept, and then tries to leave its local
    minimum by merging and splitting clusters. They are numbered in the order in which they occur.

    >>> KernelKMeans(2, random_state=0).fit([[0], [1], [10], [11]]).labels_
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        kernel: KernelLike = None,
        n_init: int = 10,
        random_state: Any = None,
        max_iter: int = 1000,
    ) -> None:
        self.n_clusters = n_clusters
        self.kernel = kernel
        self.n_init = n_init
        self.random_state = random_state
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any = None) -> Self:
        for name in ("n_clusters", "n_init", "max_iter"):
            require_whole(name, getattr(self, name))
        with self._unchanged_on_failure():
            K = self._fit_gram(X)
            if len(K) < self.n_clusters:
                raise ValueError(f"n_samples={len(K)} is too few for {self.n_clusters} clusters.")
            with Progress("KernelKMeans", 2) as progress:
                best, self.n_iter_ = self._search(K, progress)
            order = best.labels[np.sort(np.unique(best.labels, return_index=True)[1])]
            members = best.labels[:, None] == order
            self.labels_, self.inertia_ = members.argmax(axis=1), inertia(K, best)
            self.dual_coef_ = members / best.sizes[order]
            self.intercept_ = -best.within[order] / best.sizes[order] ** 2 / 2
        if len(order) < self.n_clusters:
            message = f"The kernel sees only {len(order)} distinct points, so as many clusters."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        if self.n_iter_ == self.max_iter:
            warnings.warn("Points still moved at max_iter.", ConvergenceWarning, stacklevel=2)
        return self

    def _search(self, K: np.ndarray, progress: Progress) -> Run:
        rng = np.random.default_rng(self.random_state)
        seeds = rng.integers(2**63, size=self.n_init)

        def settle(clusters: Partition) -> Run:
            return clusters, sum(1 for _ in islice(improve(K, clusters), self.max_iter))

        def better(old: Run, new: Run) -> Run:
            """By more than rounding, so that equal results tie on every machine."""
            return new if inertia(K, new[0]) < inertia(K, old[0]) * (1 - 1e-10) else old

        def start(number: int) -> Run:
            progress.report(number / self.n_init)
            chosen = kmeans_plus_plus(K, self.n_clusters, np.random.default_rng(seeds[number]))
            return settle(seeded(K, chosen, self.n_clusters))

        starts = range(self.n_init)
        runs = map_pieces(start, starts) if len(K) >= THREADS_FROM else map(start, starts)
        best = reduce(better, runs)
        if self.n_clusters > 1 and best[0].sizes.all():
            for tried in range(tries := JUMPS_PER_START * self.n_init):
                progress.report(tried / tries, part=1)
                best = better(best, settle(merge_and_split(K, best[0], rng)))
        return best

    def predict(self, X: Any) -> np.ndarray:
        """The nearest centroid, which is that with the largest phi(x) . mu - |mu|^2 / 2."""
        return self._f(X).argmax(axis=1)
