"""The multiclass SVM with a cost matrix (lecture 9): a structured SVM whose outputs are classes."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from amlcourse._engine.kernels.data import Data, as_vectors
from amlcourse._engine.kernels.labels import encode_labels
from amlcourse._engine.svm.checks import as_costs
from amlcourse._engine.svm.estimator import ClassScores, with_constant
from amlcourse.svm.structured import cutting_planes


def class_blocks(X: Data, y: np.ndarray, n_classes: int) -> np.ndarray:
    """sum_n Psi(x_n, y_n), where Psi puts x in block y of n_classes blocks."""
    return (np.eye(n_classes)[y].T @ X).ravel()


class MulticlassSVM(ClassifierMixin, ClassScores):
    """Predict the class k with the largest w_k . x + b_k (lecture 9). Training minimises

    1/2 sum_k (|w_k|^2 + b_k^2) + C sum_n xi_n, where for every class k
    (w_t . x_n + b_t) - (w_k . x_n + b_k) >= costs[t, k] - xi_n, with t the class of x_n.

    The biases are penalised like weights, so centre and scale the features.

    Parameters
    ----------
    C, tol : as in StructuredSVM.
    costs : costs[t, k] is the loss of predicting `classes_[k]` where `classes_[t]` is right.
        None charges 1 for every mistake, which is Crammer and Singer's machine.

    Attributes
    ----------
    coef_, intercept_ : (n_classes, D) and (n_classes,).
    objective_, training_ : as in StructuredSVM.

    >>> MulticlassSVM(C=10.0).fit([[-2.0], [0.0], [2.0]], ["a", "b", "c"]).predict([[0.3]]).item()
    'b'
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the points X and their labels y, which may be of any type."""
        points = with_constant(as_vectors(X))
        labels, t = encode_labels(y, points.shape[0])
        K, costs = len(labels), as_costs(self.costs, len(labels))

        def psi(X: Data, y: np.ndarray) -> np.ndarray:
            return class_blocks(X, y, K)

        def loss(t: np.ndarray, y: np.ndarray) -> float:
            return costs[t, y].sum()

        def search(w: np.ndarray, X: Data, t: np.ndarray) -> np.ndarray:
            scores = X @ w.reshape(K, -1).T
            return (scores + costs[t]).argmax(axis=1)

        # All three add up over the points, so the whole training set can be one example.
        training = cutting_planes(psi, loss, search, [points], [t], self.C, self.tol)
        self._store(labels, training.w.reshape(K, -1), training)
        validate_data(self, X, skip_check_array=True)  # only now, so a failed fit changes nothing
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """(N, n_classes) scores; for two classes, (N,) the second's score minus the first's."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        scores = X @ self.coef_.T + self.intercept_
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        """(N,) labels, of the type that `fit` was given."""
        y = self.decision_function(X)
        return self.classes_[np.where(y > 0, 1, 0) if y.ndim == 1 else y.argmax(axis=1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
