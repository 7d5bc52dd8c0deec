"""What every kernel estimator does with its `kernel` argument and its data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from amlcourse._engine.kernels.data import VECTOR_FORMAT, Data, is_table
from amlcourse._engine.kernels.precomputed import as_gram, require_symmetric
from amlcourse._engine.kernels.products import dense_if_filled
from amlcourse.kernels.base import Kernel
from amlcourse.kernels.custom import Function, as_kernel
from amlcourse.kernels.precomputed import Precomputed
from amlcourse.kernels.vector import RBF, Linear

KernelLike: TypeAlias = Kernel | Callable[..., Any] | str | None

DENSE_FROM = 0.05  # with this share of non-zeros, a dense product beats a sparse one


class KernelEstimator(BaseEstimator):
    """An estimator whose `kernel` is a kernel object, a function, "precomputed" or None.

    None is an RBF whose width is taken from the data. After `fit`, `kernel_` is the kernel in
    use, or None for "precomputed".
    """

    kernel: KernelLike
    kernel_: Kernel | None
    _origin: np.ndarray | None = None

    @property
    def _precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel == "precomputed"

    @contextmanager
    def _unchanged_on_failure(self) -> Iterator[None]:
        """Wraps `fit`, so that an error or Ctrl-C cannot leave half of a new model behind."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _training_data(self, X: Any) -> tuple[Kernel, Data]:
        """Check X and set `kernel_`. Return a kernel and the training points that it takes."""
        if self._precomputed:
            self.kernel_ = None
            K = as_gram(self._table(X, reset=True))
            return Precomputed(K), np.arange(len(K))
        kernel = RBF() if self.kernel is None else as_kernel(self.kernel)  # type: ignore[arg-type]
        X = self._read(kernel, X, reset=True)
        if isinstance(kernel, Function):
            require_symmetric(kernel.gram(X[:16], X[:16]))
        self.kernel_ = RBF.scaled_to(X) if self.kernel is None else clone(kernel)
        return self.kernel_, X

    def _new_data(self, X: Any) -> Data:
        """Check new points or, for "precomputed", their kernel values with the training points."""
        check_is_fitted(self)
        if self.kernel_ is None:
            return self._table(X, reset=False)
        return self._read(self.kernel_, X, reset=False)

    def _read(self, kernel: Kernel, X: Any, reset: bool) -> Data:
        if kernel.reads_vectors(X):
            X = dense_if_filled(self._table(X, reset), DENSE_FROM)
        return kernel.validate(X)

    def _table(self, X: Any, reset: bool) -> Data:
        """Check rows of numbers, and record their columns or compare them with those of `fit`."""
        if is_table(X) and not hasattr(self, "feature_names_in_"):
            if reset:
                self.n_features_in_ = X.shape[1]
            if X.shape[1] == getattr(self, "n_features_in_", None):
                return X
        return validate_data(self, X, reset=reset, **VECTOR_FORMAT)

    def _centred(self, X: Data, *, fitting: bool = False) -> Data:
        """X about the training mean, if the kernel is linear.

        This is for methods in which the origin changes only the bias. Far from the origin, x . z
        has no digits left for the differences between points.
        """
        if fitting:
            movable = isinstance(self.kernel_, Linear) and isinstance(X, np.ndarray)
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
