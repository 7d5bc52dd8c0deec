import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import floyd_warshall
from sklearn import manifold

from amlcourse import datasets
from amlcourse._engine.kernelized.paths import shortest_paths
from amlcourse.kernelized import Isomap


@pytest.mark.parametrize("n", [100, 400])
def test_isomap_agrees_with_scikit_learn(n):
    X, new = datasets.swiss_roll(n)[0], datasets.swiss_roll(20, 1)[0]
    ours, peer = Isomap(2, 8).fit(X), manifold.Isomap(n_neighbors=8).fit(X)
    assert np.allclose(ours.geodesics_, peer.dist_matrix_)
    assert np.allclose(np.abs(ours.embedding_), np.abs(peer.embedding_))
    assert np.allclose(np.abs(ours.transform(new)), np.abs(peer.transform(new)))


@given(st.sampled_from([2, 9, 64, 150]), st.sampled_from([0, 0.02, 0.5]), st.integers(0, 999))
def test_shortest_paths_in_any_connected_graph(n, density, seed):
    rng = np.random.default_rng(seed)
    edges, chain = rng.random((n, n)) < density, rng.permutation(n)
    edges[chain[:-1], chain[1:]] = True
    lengths = edges * rng.lognormal(0, 3, (n, n))
    graph = sparse.csr_matrix(np.maximum(lengths, lengths.T))
    assert np.allclose(shortest_paths(graph), floyd_warshall(graph), rtol=1e-12, atol=0)


def test_isomap_names_a_graph_in_pieces():
    with pytest.raises(ValueError, match="2 pieces.*n_neighbors"):
        Isomap(1, 2).fit([[0], [1], [2], [50], [51], [52]])


def test_duplicates_stay_connected():
    V = Isomap(1, 3).fit_transform(np.repeat(np.arange(5.0) ** 1.5, 3)[:, None])
    assert np.allclose(V[0::3], V[1::3]) and np.ptp(V) == pytest.approx(8)
