from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from amlcourse import datasets
from amlcourse._engine.kernelized.partition import RunningSums, hartigan
from amlcourse.kernelized import KernelKMeans, KernelPCA
from amlcourse.kernelized.kmeans import centroid_weights, kernel_kmeans
from amlcourse.kernels import RBF, Linear


def scatter(V, labels):
    return sum(((V[labels == c] - V[labels == c].mean(axis=0)) ** 2).sum() for c in set(labels))


def test_the_linear_kernel_is_k_means():
    X, _ = make_blobs(300, centers=4, random_state=0)
    ours = KernelKMeans(4, Linear(), random_state=0).fit(X)
    peer = KMeans(4, n_init=10, tol=0, random_state=0).fit(X)
    assert ours.inertia_ == pytest.approx(peer.inertia_)
    assert adjusted_rand_score(ours.predict(X + 0.3), peer.predict(X + 0.3)) == 1


@given(st.integers(0, 999))
def test_lloyds_steps_are_those_of_scikit_learn(seed):
    X = np.random.default_rng(seed).normal(size=(60, 2))
    start = cdist(X, X[:3]).argmin(axis=1)
    labels, _, steps = kernel_kmeans(X @ X.T, start, 3)
    assert np.array_equal(labels, KMeans(3, init=X[:3], tol=0).fit(X).labels_)
    costs = [scatter(X, kernel_kmeans(X @ X.T, start, 3, n)[0]) for n in range(steps + 1)]
    assert costs == sorted(set(costs), reverse=True)


@given(st.integers(0, 999))
def test_running_sums_are_the_plain_product(seed):
    rng = np.random.default_rng(seed)
    K = RBF()(rng.normal(size=(12, 2)))
    sums = RunningSums(K, 5)
    for labels in rng.integers(5, size=(8, 12)):  # some with an empty cluster
        assert np.allclose(sums @ centroid_weights(labels, 5), K @ centroid_weights(labels, 5))


@given(st.integers(0, 999))
def test_single_moves_keep_the_distances_true(seed):
    X, start = np.random.default_rng(seed).normal(size=(60, 5)), np.arange(60) % 6
    labels, distances, sweeps = hartigan(X @ X.T, *kernel_kmeans(X @ X.T, start, 6, 0)[:2], 99)
    centroids = [X[labels == c].mean(axis=0) for c in range(6)]
    assert sweeps > 0 and np.allclose(distances, cdist(X, centroids, "sqeuclidean"), atol=1e-11)


@given(st.integers(0, 999), st.sampled_from([0.3, 1.0, 5.0]))
def test_no_single_move_helps(seed, sigma):
    X = np.random.default_rng(seed).normal(size=(15, 2))
    model = KernelKMeans(3, RBF(sigma), n_init=1, random_state=seed).fit(X)
    V = KernelPCA(None, RBF(sigma)).fit_transform(X)
    assert model.inertia_ == pytest.approx(scatter(V, model.labels_))
    assert np.array_equal(model.predict(X), model.labels_)
    for n, c in product(range(15), range(3)):
        assert scatter(V, np.where(np.arange(15) == n, c, model.labels_)) > model.inertia_ - 1e-8


def test_finds_the_best_of_all_partitions():
    X = np.random.default_rng(0).normal(size=(9, 2))
    V = KernelPCA(None, RBF()).fit_transform(X)
    best = min(scatter(V, np.array(labels)) for labels in product(range(2), repeat=9))
    assert KernelKMeans(2, RBF(), random_state=0).fit(X).inertia_ == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_separates_rings(seed):
    X, t = datasets.rings(random_state=seed)
    assert adjusted_rand_score(t, KernelKMeans(2, RBF(1.5), random_state=seed).fit_predict(X)) == 1


@given(st.lists(st.integers(1, 30), min_size=2, max_size=7), st.integers(0, 99), st.integers(0, 2))
def test_k_distinct_points_give_k_clusters(copies, seed, fewer):
    X = np.repeat(np.random.default_rng(seed).normal(size=(len(copies), 2)), copies, axis=0)
    k = max(1, len(copies) - fewer)
    assert set(KernelKMeans(k, n_init=1, random_state=seed).fit_predict(X)) == set(range(k))


def test_an_emptied_cluster_is_reseeded():
    X = np.array([[0.0], [0.0], [0.0], [1.0], [5.0]])
    labels, distances, _ = kernel_kmeans(X @ X.T, np.zeros(5, int), 3)
    assert sorted(np.bincount(labels)) == [1, 1, 3] and not distances[np.arange(5), labels].any()


def test_says_what_is_wrong():
    with pytest.warns(ConvergenceWarning, match="only 2 distinct"):
        assert KernelKMeans(3).fit_predict([[0], [0], [1], [1]]).tolist() == [0, 0, 1, 1]
    with pytest.raises(ValueError, match="too few"):
        KernelKMeans(3).fit([[0], [1]])
    with pytest.raises(ValueError, match="Mercer"):
        KernelKMeans(2, "precomputed").fit(1 - np.eye(4))
