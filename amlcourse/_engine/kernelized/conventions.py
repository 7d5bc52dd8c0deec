"""What scikit-learn expects of a transformer."""

from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin


class Embedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin):
    """A transformer that names its `_n_features_out` columns, and so can return DataFrames."""


class Spectral(Embedding):
    """One whose `fit` already finds the coordinates of the training points."""

    embedding_: np.ndarray

    @property
    def _n_features_out(self) -> int:
        return self.embedding_.shape[1]

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """The (N, r) coordinates of the training points."""
        return self.fit(X).embedding_.copy()
