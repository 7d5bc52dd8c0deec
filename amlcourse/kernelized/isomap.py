"""Isomap: classical scaling of the distances along the data."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import check_is_fitted, validate_data

from amlcourse._engine.limits import require_whole
from amlcourse._engine.parallel import slices
from amlcourse.kernelized.mds import classical_scaling, place
from amlcourse.kernelized.memory import require_memory
from amlcourse.kernelized.paths import shortest_paths
from amlcourse.kernelized.pca import Spectral
from amlcourse.kernels.estimator import KernelLike


class Isomap(Spectral):
    """MDS on the shortest paths `geodesics_` through the graph of nearest neighbours.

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
            self.graph_ = self._neighbour_graph(X)
            pieces, _ = connected_components(self.graph_, directed=False)
            if pieces > 1:
                raise ValueError(
                    f"With {self.n_neighbors} neighbours the graph is in {pieces} pieces, and no "
                    "path connects them. Raise n_neighbors, or embed each piece alone."
                )
            self.geodesics_ = shortest_paths(self.graph_)
            self._keep(classical_scaling(self.geodesics_, self.n_components))
        return self

    def _neighbour_graph(self, X: Any) -> sparse.csr_matrix:
        if self.kernel is None:
            X = validate_data(self, X, accept_sparse="csr", dtype=float)
            require_memory(X.shape[0], 2, self.n_components)
            self._origin = None if sparse.issparse(X) else X.mean(axis=0)
            X, metric = self._centred(X), "euclidean"
        else:
            K = self._fit_gram(X, 3, self.n_components, writable=True)
            self._diagonal = K.diagonal().copy()
            X, metric = self._feature_distances(K, self._diagonal), "precomputed"
        if X.shape[0] < 2:
            raise ValueError("Isomap needs neighbours, but X has only 1 sample.")
        count = min(self.n_neighbors, X.shape[0] - 1)
        self._search = NearestNeighbors(n_neighbors=count, metric=metric).fit(X)
        graph = self._search.kneighbors_graph(mode="distance")
        graph.data = graph.data.clip(1e-150)  # a sparse zero would cut the edge between duplicates
        return graph.maximum(graph.T)

    def _feature_distances(self, K: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
        K *= -2
        K += diagonal[:, None]
        K += self._diagonal
        return np.sqrt(K.clip(0, out=K), out=K)

    def transform(self, X: Any) -> np.ndarray:
        """Place new points, whose paths start with a step to one of their nearest neighbours."""
        check_is_fitted(self)
        if self._precomputed:
            raise ValueError("A new point's distances need k(x, x), which 'precomputed' lacks.")
        if self.kernel is None:
            X = validate_data(self, X, reset=False, accept_sparse="csr", dtype=float)
        else:
            X = self._new_data(X)
        X = self._centred(X)
        blocks = slices(X.shape[0], 256)
        return np.concatenate([place(self, self._paths_from(X[rows])) for rows in blocks])

    def _paths_from(self, X: Any) -> np.ndarray:
        if self.kernel is not None and self.kernel_ is not None:
            K = np.array(self.kernel_.gram(X, self._points))
            X = self._feature_distances(K, self.kernel_.diagonal(X))
        steps = zip(*self._search.kneighbors(X), strict=True)
        return np.array([(step[:, None] + self.geodesics_[to]).min(axis=0) for step, to in steps])
