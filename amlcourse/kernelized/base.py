"""What the kernelised estimators share: the whole Gram matrix, and sums over its points."""

from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from amlcourse._engine.kernels.blocks import symmetric_gram
from amlcourse.kernelized.memory import require_memory
from amlcourse.kernels.estimator import KernelEstimator
from amlcourse.kernels.precomputed import Precomputed


class Embedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin):
    """A transformer that names its `_n_features_out` columns, and so can return DataFrames."""


class GramEstimator(KernelEstimator):
    """Learns from K the functions f(x) = sum_n dual_coef_[n] k(x, x_n) + intercept_."""

    dual_coef_: np.ndarray
    intercept_: np.ndarray = np.zeros(())
    _ignores_origin = True  # whether moving all feature vectors alike changes nothing

    def _fit_gram(
        self,
        X: Any,
        matrices: int = 1,
        n_components: int | None = 0,
        *,
        writable: bool = False,
        half: bool = False,
    ) -> np.ndarray:
        """Keep the training points and return K, if `require_memory` finds room for the method.

        With `half`, only the lower triangle is sure to be filled in.
        """
        kernel, X = self._training_data(X)
        require_memory(X.shape[0], matrices, n_components)
        points = self._centred(X, fitting=True) if self._ignores_origin else X
        self._points = X.copy() if points is X else points
        self._rounding = rounding(kernel.K if isinstance(kernel, Precomputed) else None)
        if isinstance(kernel, Precomputed):
            return kernel.K.astype(float, order="C", copy=writable)
        return symmetric_gram(kernel, self._points, half)

    def _f(self, X: Any) -> np.ndarray:
        X = self._centred(self._new_data(X))
        return self._expand(X, self._points, self.dual_coef_) + self.intercept_


def rounding(given: np.ndarray | None) -> float:
    """A bound on the relative error of a matrix that the user has given, or of one of ours."""
    return 1e-7 if given is not None and given.dtype == np.float32 else 1e-14
