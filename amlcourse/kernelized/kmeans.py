"""Lecture 11: k-means in feature space, directly on the Gram matrix."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

from amlcourse._engine.kernelized.partition import nearest_centroids, resolution
from amlcourse._engine.kernelized.search import best_clusters
from amlcourse._engine.limits import require_whole
from amlcourse.kernelized.base import GramEstimator
from amlcourse.kernels.estimator import KernelLike


def centroid_weights(labels: np.ndarray, k: int) -> np.ndarray:
    """M (N, k), with mu_c = sum_m M[m, c] phi(x_m): 1 / |S_c| for the members of c, else 0."""
    sizes = np.bincount(labels, minlength=k)
    return np.diag(1 / np.maximum(sizes, 1))[labels]


def centroid_distances(K_nn: np.ndarray, KM: np.ndarray, MKM: np.ndarray) -> np.ndarray:
    """Lecture 11: |phi(x_n) - mu_c|^2 (N, k), from k(x_n, x_n), K M and M^T K M."""
    return K_nn[:, None] - 2 * KM + np.diag(MKM)


def kernel_kmeans(
    K: np.ndarray, labels: np.ndarray, k: int, max_iter: int = 1000
) -> tuple[np.ndarray, np.ndarray, int]:
    """Lloyd's algorithm (lecture 11): the last labels, their distances and the number of steps."""
    K_nn = K.diagonal()
    tie = resolution(K_nn)
    for step in range(max_iter + 1):
        M = centroid_weights(labels, k)
        KM = K @ M
        distances = centroid_distances(K_nn, KM, M.T @ KM)  # K_nn - 2 (K M)_nc + (M^T K M)_cc
        nearest = nearest_centroids(distances, labels, tie)  # argmin; refills an empty cluster
        if step == max_iter or np.array_equal(nearest, labels):
            break
        labels = nearest
    return labels, distances, step


class KernelKMeans(ClusterMixin, GramEstimator):
    """Minimises `inertia_` = sum_n |phi(x_n) - mu_c(n)|^2 over `labels_` c(n) (lecture 11).

    `kernel_kmeans` runs from `n_init` sets of k-means++ seeds, and then from merges and splits of
    the best clusters, with `K @ M` kept as running sums. Hartigan's single moves end each run.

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
            K, rng = self._gram(X, half=False).lower, np.random.default_rng(self.random_state)
            self.labels_, self.inertia_, self.n_iter_ = best_clusters(
                kernel_kmeans, K, self.n_clusters, self.n_init, self.max_iter, rng
            )
            self.dual_coef_ = M = centroid_weights(self.labels_, self.labels_.max() + 1)
            self._MKM = M.T @ K @ M
            self.intercept_ = -np.diag(self._MKM) / 2  # so f(x) is largest for the nearest centroid
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The nearest centroid. k(x, x) is the same for all centroids, so 0 can stand for it."""
        KM = self._kernel_sum(X)
        return centroid_distances(np.zeros(len(KM)), KM, self._MKM).argmin(axis=1)
