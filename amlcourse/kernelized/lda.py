"""Fisher's discriminant in feature space, for any number of classes."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from amlcourse._engine.kernels.labels import encode_labels
from amlcourse._engine.limits import require_positive, require_whole
from amlcourse.kernelized.base import Embedding, GramEstimator
from amlcourse.kernelized.ridge import solve_ridge
from amlcourse.kernelized.spectrum import centre, leading_signs, row_means
from amlcourse.kernels.estimator import KernelLike


class KernelLDA(ClassifierMixin, Embedding, GramEstimator):
    """The directions w that maximise w^T S_B w / w^T (S_W + alpha I) w, for scatter matrices S.

    With Y[n, c] = 1 / sqrt(N_c) for n in class c, S_B = Phi^T Y Y^T Phi for the centred Phi. So
    each w is a mixture of the ridge regressions onto the columns of Y, and a small eigenproblem
    finds the mixtures. `eigenvalues_` holds the ratios. `transform` gives the first
    `n_components` of the C - 1 directions, and `predict` uses all of them.

    >>> KernelLDA().fit([[0], [1], [5], [6], [10], [11]], list("aabbaa")).predict([[5.5], [12]])
    array(['b', 'a'], dtype='<U1')
    """

    def __init__(
        self, n_components: int | None = None, kernel: KernelLike = None, alpha: float = 1.0
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.alpha = alpha

    def fit(self, X: Any, y: Any) -> Self:
        require_positive("alpha", self.alpha)
        with self._unchanged_on_failure():
            K = self._fit_gram(X, writable=True, half=True)
            labels = self._read_labels(y, len(K))
            N, sizes, means = len(K), np.bincount(labels), row_means(K)
            Y = np.eye(len(sizes))[labels] / np.sqrt(sizes)
            Y -= Y.mean(axis=0)
            A = solve_ridge(centre(K, means, out=K), Y, self.alpha)
            A -= A.mean(axis=0)
            fitted = Y - self.alpha * A  # the centred K times A

            # mu is the share of a direction's scatter that lies between the classes.
            mu, mixtures = np.linalg.eigh(Y.T @ fitted)
            mu, mixtures = np.where(mu > 1e-12, mu, 0)[:0:-1], mixtures[:, :0:-1]
            mixtures *= leading_signs(mixtures)
            rest = np.maximum(1 - mu, 1e-15)
            mixtures *= np.sqrt(N / np.where(mu > 0, mu * rest, np.inf))  # variance 1 in a class
            self.eigenvalues_ = mu / rest
            self.dual_coef_ = A @ mixtures
            self.intercept_ = -means @ self.dual_coef_
            self.centroids_ = Y.T @ fitted @ mixtures / np.sqrt(sizes)[:, None]
            self.priors_ = sizes / N
        return self

    def _read_labels(self, y: Any, n_points: int) -> np.ndarray:
        self.classes_, labels = encode_labels(y, n_points)
        most = len(self.classes_) - 1
        self._n_features_out = most if self.n_components is None else self.n_components
        require_whole("n_components", self._n_features_out)
        if self._n_features_out > most:
            raise ValueError(f"With {most + 1} classes, n_components can be at most {most}.")
        return labels

    def transform(self, X: Any) -> np.ndarray:
        """The (M, n_components) coordinates along the best directions."""
        return self._f(X)[:, : self._n_features_out]

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class, if each is a unit Gaussian about its projected centroid."""
        scores = self._f(X) @ self.centroids_.T - (self.centroids_**2).sum(axis=1) / 2
        return self.classes_[(scores + np.log(self.priors_)).argmax(axis=1)]
