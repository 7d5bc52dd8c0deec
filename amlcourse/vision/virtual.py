"""Virtual support vectors (Schoelkopf, Burges and Vapnik): invariance learned from examples."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from amlcourse._engine.limits import require_positive
from amlcourse.svm import SVC
from amlcourse.vision.digits import shifted
from amlcourse.vision.images import as_rows


class VirtualSVC(ClassifierMixin, BaseEstimator):
    """Train an SVM, shift its support vectors every way by up to `reach` pixels, train again.

    Only the support vectors shape the boundary, so only they need shifted copies. A reach of 1
    gives 5 images for each, 1.5 adds the diagonals for 9, 2 gives 13 and 2.3 gives 21.
    """

    def __init__(self, svc: SVC, reach: float = 2.0) -> None:
        self.svc = svc
        self.reach = reach

    def fit(self, X: Any, y: Any) -> Self:
        require_positive("reach", self.reach, or_zero=True)
        X = as_rows(X)
        support = clone(self.svc).fit(X, y).support_
        steps = range(-int(self.reach), int(self.reach) + 1)
        moves = [(i, j) for i in steps for j in steps if np.hypot(i, j) <= self.reach]
        labels = np.tile(np.asarray(y)[support], len(moves))
        self.svc_ = clone(self.svc).fit(shifted(X[support], moves), labels)
        self.classes_ = self.svc_.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.svc_.predict(as_rows(X))

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.svc_.decision_function(as_rows(X))
