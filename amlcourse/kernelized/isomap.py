"""Lecture 12: Isomap, the classical scaling of distances along the data's manifold."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted, validate_data

from amlcourse._engine.kernelized.conventions import Spectral
from amlcourse._engine.kernelized.memory import require_memory
from amlcourse._engine.kernelized.paths import nearest_neighbours, neighbour_graph, shortest_paths
from amlcourse._engine.limits import require_whole
from amlcourse._engine.parallel import slices
from amlcourse.kernelized.base import GramEstimator
from amlcourse.kernelized.mds import classical_scaling
from amlcourse.kernels.estimator import KernelLike


def feature_distances(K_nn: np.ndarray, K: np.ndarray, K_mm: np.ndarray) -> np.ndarray:
    """Lecture 12: |phi(x_n) - phi(x_m)|, from K (N, M) and each point's kernel with itself."""
    return np.sqrt(np.maximum(K_nn[:, None] - 2 * K + K_mm, 0))


class Isomap(Spectral, GramEstimator):
    """MDS on the shortest paths `geodesics_` through the graph of nearest neighbours (lecture 12).

    An edge is as long as the Euclidean distance or, given a `kernel`, that in feature space.

    >>> corner = [[0, 1], [0, 0], [2, 0], [5, 0]]
    >>> Isomap(1, n_neighbors=1).fit_transform(corner).round(6).ravel()
    array([-2.5, -1.5,  0.5,  3.5])
    """

    def __init__(
        self, n_components: int = 2, n_neighbors: int = 10, kernel: KernelLike = None
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.kernel = kernel

    def fit(self, X: Any, y: Any = None) -> Self:
        require_whole("n_components", self.n_components)
        require_whole("n_neighbors", self.n_neighbors)
        with self._unchanged_on_failure():
            self._search = nearest_neighbours(*self._read_points(X), self.n_neighbors)
            self.graph_ = neighbour_graph(self._search)
            self.geodesics_ = shortest_paths(self.graph_)  # as by Dijkstra's algorithm
            lam, V, a, b = classical_scaling(self.geodesics_, self.n_components)
            self.eigenvalues_, self.embedding_, self.dual_coef_, self.intercept_ = lam, V, a, b
        return self

    def _read_points(self, X: Any) -> tuple[Any, str]:
        if self.kernel is None:
            X = validate_data(self, X, accept_sparse="csr", dtype=float)
            require_memory(X.shape[0], 2, self.n_components)
            self._origin = None if sparse.issparse(X) else X.mean(axis=0)
            return self._centred(X), "euclidean"
        K = self._gram(X, 3, self.n_components, half=False).lower
        self._diagonal = K.diagonal().copy()
        return feature_distances(self._diagonal, K, self._diagonal), "precomputed"

    def transform(self, X: Any) -> np.ndarray:
        """Place new points, whose paths start with a step to one of their nearest neighbours."""
        check_is_fitted(self)
        if self._precomputed:
            raise ValueError("A new point's distances need k(x, x), which 'precomputed' lacks.")
        if self.kernel is None:
            X = validate_data(self, X, reset=False, accept_sparse="csr", dtype=float)
        else:
            X = self._new_data(X)
        blocks = (self._paths_from(self._centred(X[rows])) for rows in slices(X.shape[0], 256))
        return np.concatenate([-0.5 * D**2 @ self.dual_coef_ + self.intercept_ for D in blocks])

    def _paths_from(self, X: Any) -> np.ndarray:
        if self.kernel is not None and self.kernel_ is not None:
            K = self.kernel_.gram(X, self._points)
            X = feature_distances(self.kernel_.diagonal(X), K, self._diagonal)
        steps = zip(*self._search.kneighbors(X), strict=True)
        return np.array([(step[:, None] + self.geodesics_[to]).min(axis=0) for step, to in steps])
