"""How a kernel estimator checks its data."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from amlcourse._engine.kernels.base import CheckedKernel
from amlcourse._engine.kernels.data import (
    VECTOR_FORMAT,
    Data,
    has_columns,
    is_finite,
    is_table,
)
from amlcourse._engine.kernels.products import dense_if_filled

DENSE_FROM = 0.05  # with this fraction of non-zeros, a dense product beats a sparse one


@contextmanager
def unchanged_on_failure(model: Any) -> Iterator[None]:
    """Wraps `fit`, so that an error or Ctrl-C cannot leave half of a new model behind."""
    before = dict(vars(model))
    try:
        yield
    except BaseException:
        model.__dict__ = before
        raise


class CheckedEstimator(BaseEstimator):
    """The base of `KernelEstimator`."""

    kernel: Any
    kernel_: Any
    _origin: np.ndarray | None = None

    @property
    def _precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel == "precomputed"

    def _unchanged_on_failure(self) -> AbstractContextManager[None]:
        return unchanged_on_failure(self)

    def _new_data(self, X: Any) -> Data:
        """Check new points or, for "precomputed", their kernel values with the training points."""
        check_is_fitted(self)
        if self.kernel_ is None:
            return self._table(X, reset=False)
        return self._read(self.kernel_, X, reset=False)

    def _read(self, kernel: CheckedKernel, X: Any, reset: bool) -> Data:
        if kernel.reads_vectors(X):
            X = dense_if_filled(self._table(X, reset, finite=False), DENSE_FROM)
        elif has_columns(X):
            validate_data(self, X, reset=reset, skip_check_array=True)  # the columns' names
        return kernel.validate(X)  # which also refuses NaN

    def _table(self, X: Any, reset: bool, finite: bool = True) -> Data:
        """Check rows of numbers, and record their columns or compare them with those of `fit`."""
        if is_table(X) and (not finite or is_finite(X)) and not hasattr(self, "feature_names_in_"):
            if reset:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == getattr(self, "n_features_in_", None):
                return X
        try:
            return validate_data(self, X, reset=reset, **VECTOR_FORMAT)
        except ValueError as error:
            if "could not convert string" not in str(error):
                raise
            raise ValueError(
                f"X holds text where numbers are needed ({error}). Encode it with OneHotEncoder, "
                "leave its column out, or pass a kernel that takes text."
            ) from None

    def _centred(self, X: Data, *, fitting: bool = False) -> Data:
        """X about the training mean if the kernel is linear, for which only the bias changes.

        Far from the origin, x . z has no digits left for the differences between points.
        """
        if fitting:
            movable = getattr(self.kernel_, "is_linear", False) and isinstance(X, np.ndarray)
            self._origin = X.mean(axis=0, dtype=float) if movable else None
        return X if self._origin is None else np.asarray(X - self._origin)

    def _expand(self, X: Data, centres: Data, coef: np.ndarray) -> np.ndarray:
        """sum_m coef_m k(x, centre_m), for X from `_new_data` and some training points."""
        if self.kernel_ is None:
            return X[:, centres] @ coef
        return self.kernel_.expand(X, centres, coef)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._precomputed
        tags.input_tags.sparse = True
        return tags
