"""The multiclass SVM with a cost matrix: the structured SVM whose outputs are classes."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from amlcourse._engine.kernels.data import Data, as_vectors
from amlcourse._engine.kernels.labels import encode_labels
from amlcourse.svm.planes import cutting_planes


def with_constant(X: Data) -> Data:
    """X with a last feature of 1, whose weights are the biases."""
    ones = np.ones((X.shape[0], 1))
    return sparse.hstack([X, ones], format="csr") if sparse.issparse(X) else np.hstack([X, ones])


def as_costs(costs: Any, n_classes: int) -> np.ndarray:
    """Check a cost matrix. None charges 1 for every mistake."""
    if costs is None:
        return 1 - np.eye(n_classes)
    costs = np.asarray(costs, dtype=float)
    if costs.shape != (n_classes, n_classes):
        raise ValueError(
            f"{n_classes} classes need costs of shape {n_classes, n_classes}, not {costs.shape}: "
            "a row for each true class and a column for each predicted one, in sorted order."
        )
    if not (np.isfinite(costs).all() and costs.min() >= 0) or costs.diagonal().any():
        raise ValueError("costs must be finite and not negative, with zeros on the diagonal.")
    return costs


class ClassScores(BaseEstimator):
    """A structured SVM with a score w_k . x + b_k for each class, and a cost for each mistake."""

    def __init__(self, C: float = 1.0, costs: Any = None, tol: float = 1e-3) -> None:
        self.C = C
        self.costs = costs
        self.tol = tol

    def _train(
        self, X: Data, y: Any, decode: Callable[..., np.ndarray], extra: Callable[..., Any]
    ) -> np.ndarray:
        """Learn the scores, and return the weights of the features `extra(y, n_classes)`.

        decode(scores, those weights) is the labelling of all rows with the best total score.
        """
        labels, classes = encode_labels(y, X.shape[0])
        n_classes, points = len(labels), with_constant(X)
        costs, size = as_costs(self.costs, n_classes), n_classes * points.shape[1]

        def joint_feature(X: Data, y: np.ndarray) -> np.ndarray:
            """Psi puts each x in block y of n_classes blocks."""
            return np.append(np.eye(n_classes)[y].T @ X, extra(y, n_classes))

        def loss(t: np.ndarray, y: np.ndarray) -> float:
            return costs[t, y].sum()

        def search(w: np.ndarray, X: Data, t: np.ndarray) -> np.ndarray:
            return decode(X @ w[:size].reshape(n_classes, -1).T + costs[t], w[size:])

        # Features, losses and maxima all add up over the points, so the whole training set can
        # be one example, and numpy does the loop.
        found = cutting_planes(joint_feature, loss, search, [points], [classes], self.C, self.tol)
        W = found.w[:size].reshape(n_classes, -1)
        self.classes_, self.coef_, self.intercept_ = labels, W[:, :-1], W[:, -1]
        self.training_, self.objective_ = found, found.objective
        return found.w[size:]


class MulticlassSVM(ClassifierMixin, ClassScores):
    """Predict the class k with the largest w_k . x + b_k. Training minimises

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
        self._train(as_vectors(X), y, lambda scores, _: scores.argmax(axis=1), lambda *_: [])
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
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
