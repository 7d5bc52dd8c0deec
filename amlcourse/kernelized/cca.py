"""Canonical correlation analysis of two views, each in its own feature space."""

from typing import Any, Self

import numpy as np
from sklearn.utils import Tags, check_consistent_length

from amlcourse._engine.kernels.data import holds_numbers
from amlcourse._engine.limits import require_positive, require_whole
from amlcourse.kernelized.base import Embedding, GramEstimator
from amlcourse.kernelized.canonical import Directions, canonical_pairs
from amlcourse.kernelized.spectrum import leading_signs, row_means
from amlcourse.kernels.estimator import KernelLike

MATRICES = 10  # at worst, when both Gram matrices are decomposed whole


class KernelCCA(Embedding, GramEstimator):
    """Maximises w^T S_xy v, subject to w^T (S_xx + alpha I) w = v^T (S_yy + alpha I) v = 1.

    `kernel_y` defaults to `kernel`. `correlations_` are those of the training scores, which
    flatter: with a rich kernel and a small alpha they reach 1 on any data.

    >>> x = np.linspace(-1, 1, 50)[:, None]
    >>> KernelCCA(1).fit(x, x**2).correlations_.round(1)
    array([1.])
    """

    def __init__(
        self,
        n_components: int = 2,
        kernel: KernelLike = None,
        kernel_y: KernelLike = None,
        alpha: float = 1.0,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.kernel_y = kernel_y
        self.alpha = alpha

    def fit(self, X: Any, y: Any) -> Self:
        """Row n of X and row n of y are two views of one thing."""
        require_whole("n_components", self.n_components)
        require_positive("alpha", self.alpha, or_zero=True)
        if y is None:
            raise ValueError("KernelCCA requires y to be passed, but the target y is None.")
        with self._unchanged_on_failure():
            other = KernelCCA(kernel=self.kernel if self.kernel_y is None else self.kernel_y)
            Kx = self._fit_gram(X, MATRICES, half=True)
            Ky = other._fit_gram(_as_view(y), MATRICES, half=True)
            check_consistent_length(Kx, Ky)
            roundings = self._rounding, other._rounding
            a, b = canonical_pairs(Kx, Ky, self.n_components, self.alpha, roundings)
            signs = leading_signs(a.scores)
            products = self._keep(Kx, a, signs) * other._keep(Ky, b, signs)
            self.correlations_, self._y_view = products.mean(axis=0), other
            self._n_features_out = self.n_components
        return self

    def _keep(self, K: np.ndarray, found: Directions, signs: np.ndarray) -> np.ndarray:
        """Scale one view's directions to training scores of variance 1, and return those."""
        spread = found.scores.std(axis=0)
        scale = signs / np.where(spread > 0, spread, np.inf)
        self.dual_coef_ = found.duals * scale
        self.intercept_ = -row_means(K) @ self.dual_coef_
        return found.scores * scale

    def transform(self, X: Any, y: Any = None) -> Any:
        """The (M, r) scores of X or, given y, those of both. Training scores have variance 1."""
        return self._f(X) if y is None else (self._f(X), self._y_view._f(_as_view(y)))

    def score(self, X: Any, y: Any) -> float:
        """The mean correlation of the pairs of scores on these data, for choosing settings."""
        a, b = (np.asarray(v) - np.mean(np.asarray(v), axis=0) for v in self.transform(X, y))
        lengths = np.linalg.norm(a, axis=0) * np.linalg.norm(b, axis=0)
        return float(np.mean((a * b).sum(axis=0) / np.where(lengths > 0, lengths, np.inf)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags


def _as_view(y: Any) -> Any:
    """A second view of one number a point may come as a plain vector."""
    y = y if hasattr(y, "shape") or isinstance(y, list | tuple) else np.asarray(y)
    return np.asarray(y)[:, None] if holds_numbers(y) and np.ndim(y) == 1 else y
