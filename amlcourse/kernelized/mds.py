"""Classical scaling: kernel PCA on -D^2 / 2, for a matrix D of distances."""

from typing import Any, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from amlcourse._engine.kernels.products import dense
from amlcourse._engine.limits import require_whole
from amlcourse._engine.parallel import slices
from amlcourse.kernelized.base import rounding
from amlcourse.kernelized.memory import require_memory
from amlcourse.kernelized.pca import Spectral
from amlcourse.kernelized.spectrum import Components, components
from amlcourse.kernels.estimator import KernelLike


def classical_scaling(D: np.ndarray, count: int) -> Components:
    K = np.zeros(D.shape)
    for rows in slices(len(D), 64):  # the lower triangle is enough
        K[rows, : rows.stop] = -0.5 * np.square(D[rows, : rows.stop], dtype=float)
    return components(K, count, rounding(D))


def place(model: Spectral, D: np.ndarray) -> np.ndarray:
    """The coordinates of new points, from their (M, N) distances to the training points."""
    return -0.5 * (np.square(D, dtype=float) @ model.dual_coef_) + model.intercept_


class MDS(Spectral):
    """Classical scaling: points `embedding_` whose distances match an (N, N) table D.

    Centred, -D^2 / 2 is the Gram matrix of any points with those distances. If there are none,
    it has negative eigenvalues, which are left out. Given a `kernel`, `fit` takes the points
    themselves and D is their distance in feature space, which makes it kernel PCA.

    >>> MDS(1).fit([[0, 1, 5], [1, 0, 4], [5, 4, 0]]).embedding_.round(6).ravel()
    array([-2., -1.,  3.])
    """

    def __init__(self, n_components: int = 2, kernel: KernelLike = None) -> None:
        self.n_components = n_components
        self.kernel = kernel

    @property
    def metric(self) -> str | None:
        """How scikit-learn tells a table of distances from a Gram matrix."""
        return "precomputed" if self.kernel is None else None

    def fit(self, X: Any, y: Any = None) -> Self:
        require_whole("n_components", self.n_components)
        with self._unchanged_on_failure():
            if self.kernel is None:
                _require_distances(D := self._read_distances(X, reset=True))
                require_memory(len(D), 2, self.n_components)
                self._keep(classical_scaling(D, self.n_components))
            else:
                K = self._fit_gram(X, n_components=self.n_components, half=True)
                self._keep(components(K, self.n_components, self._rounding))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Place new points, from their (M, N) distances to the training points."""
        check_is_fitted(self)
        if self.kernel is None:
            return place(self, self._read_distances(X, reset=False))
        return self._f(X)

    def _read_distances(self, D: Any, reset: bool) -> np.ndarray:
        D = dense(self._table(D, reset))
        if D.min() < 0:
            raise ValueError("Negative values in data: MDS takes distances, which are 0 or more.")
        return D

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.kernel is None:
            tags.input_tags.pairwise = tags.input_tags.positive_only = True
        return tags


def _require_distances(D: np.ndarray) -> None:
    if D.shape[0] != D.shape[1]:
        raise ValueError(
            f"MDS takes a square table of distances, but this one has shape {D.shape}. "
            "For points X, pass scipy's cdist(X, X)."
        )
    size = D[0].max()  # within a factor 2 of the largest distance, for a metric
    if D.diagonal().max() > 1e-3 * size:
        raise ValueError("A point's distance to itself must be 0. Are these similarities?")
    # Two products with a random vector cost a fraction of one transposition.
    probe = np.random.default_rng(0).uniform(1, 2, len(D)).astype(D.dtype)
    forth, back = D @ probe, probe @ D
    if np.abs(forth - back).max() > 1e-4 * size + 100 * np.finfo(D.dtype).eps * forth.max():
        raise ValueError("The distances are not symmetric. Use the mean, (D + D.T) / 2.")
