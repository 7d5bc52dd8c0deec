"""Principal components, from the covariance matrix or from the Gram matrix."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from amlcourse._engine.kernels.products import dense
from amlcourse._engine.limits import require_whole
from amlcourse._engine.parallel import slices
from amlcourse.kernelized.base import Embedding, GramEstimator
from amlcourse.kernelized.preimage import preimages
from amlcourse.kernelized.spectrum import Components, components, leading_eigenpairs, leading_signs
from amlcourse.kernels.estimator import KernelLike


class PCA(Embedding, BaseEstimator):
    """The eigenvectors e_k of C = (1/N) sum_n (x_n - mean)(x_n - mean)^T.

    `components_` (r, D) holds the e_k, and `explained_variance_` their eigenvalues.

    >>> PCA(1).fit([[0, 0], [3, 4]]).components_
    array([[0.6, 0.8]])
    """

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def fit(self, X: Any, y: Any = None) -> Self:
        require_whole("n_components", self.n_components)
        X = dense(validate_data(self, X, accept_sparse="csr", dtype=float))
        self._n_features_out = r = self.n_components
        self.mean_ = X[0] + (X - X[0]).mean(axis=0)  # exact for a constant column
        # C is centred^T centred / N: decompose the smaller of the two ways to multiply.
        centred, tall = X - self.mean_, len(X) >= X.shape[1]
        product = centred.T @ centred if tall else centred @ centred.T
        values, vectors = leading_eigenpairs(product, r)
        noise = max(X.shape) * np.finfo(float).eps * values[0]
        kept = values > noise
        e = vectors[:, kept].T if tall else (vectors[:, kept] / values[kept] ** 0.5).T @ centred
        e *= leading_signs(e.T)[:, None]
        self.components_ = np.pad(e, ((0, r - len(e)), (0, 0)))
        self.explained_variance_ = np.pad(values[kept] / len(X), (0, r - len(e)))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The (M, r) coordinates (x - mean) . e_k."""
        check_is_fitted(self)
        X = dense(validate_data(self, X, reset=False, accept_sparse="csr", dtype=float))
        return (X - self.mean_) @ self.components_.T

    def inverse_transform(self, V: Any) -> np.ndarray:
        """The (M, D) points mean + sum_k v_k e_k."""
        return _coordinates(self, V) @ self.components_ + self.mean_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Spectral(Embedding, GramEstimator):
    """What kernel PCA, MDS and Isomap share: each makes a matrix K and keeps its `components`."""

    def _keep(self, found: Components) -> None:
        self.eigenvalues_, self.embedding_ = found.eigenvalues, found.embedding
        self.dual_coef_, self.intercept_ = found.dual_coef, found.intercept
        self._means, self._n_features_out = found.means, len(found.eigenvalues)

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """The (N, r) coordinates of the training points."""
        return self.fit(X).embedding_.copy()


class KernelPCA(Spectral):
    """PCA in feature space, from the eigenvalues lambda_k and eigenvectors u_k of the centred K.

    Coordinate k of training point n is sqrt(lambda_k) u_k[n], and that of any point x is
    sum_n dual_coef_[n, k] k(x, x_n) + intercept_[k]. Components beyond the rank are zero;
    `n_components=None` keeps all others. The variance of coordinate k is `eigenvalues_[k]` / N.

    >>> from amlcourse.kernels import Linear
    >>> KernelPCA(1, Linear()).fit_transform([[0, 0], [3, 4], [9, 12]]).round(6).ravel()
    array([-6.666667, -1.666667,  8.333333])
    """

    def __init__(self, n_components: int | None = 2, kernel: KernelLike = None) -> None:
        self.n_components = n_components
        self.kernel = kernel

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.n_components is not None:
            require_whole("n_components", self.n_components)
        with self._unchanged_on_failure():
            K = self._fit_gram(X, n_components=self.n_components, half=True)
            self._keep(components(K, self.n_components, self._rounding))
            self._diagonal = K.diagonal().copy()
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The (M, r) coordinates of new points, centred with the mean of the training points."""
        return self._f(X)

    def inverse_transform(self, V: Any) -> np.ndarray:
        """Pre-images: inputs whose feature vectors lie near the points with coordinates V (M, r).

        Exact for the linear kernel, and a local optimum for the RBF and polynomial kernels. Any
        other kernel, such as one on strings, gives the nearest of the training points.
        """
        V = _coordinates(self, V)
        if self.kernel_ is None:
            raise ValueError("A pre-image needs the kernel itself, not a 'precomputed' matrix.")
        found = []
        for rows in slices(len(V), 256):
            # The point in feature space is sum_n gamma_n phi(x_n).
            gamma = V[rows] @ self.dual_coef_.T + 1 / len(self._means)
            products = self._means + V[rows] @ (self.embedding_ - self.intercept_).T
            nearest = (self._diagonal - 2 * products).argmin(axis=1)
            found.append(preimages(self.kernel_, self._points, gamma, nearest))
        Z = np.concatenate(found)
        return Z if self._origin is None else Z + self._origin


def _coordinates(model: PCA | KernelPCA, V: Any) -> np.ndarray:
    check_is_fitted(model)
    V = check_array(V, dtype=float)
    if V.shape[1] != model._n_features_out:
        raise ValueError(
            f"inverse_transform takes the {model._n_features_out} coordinates that transform "
            f"returns, but these rows have {V.shape[1]}."
        )
    return V
