"""The support vector classifier, as a scikit-learn estimator."""

from itertools import combinations
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.kernels.labels import encode_labels
from amlcourse.kernels.estimator import KernelLike
from amlcourse.svm.machine import SupportVectorMachine
from amlcourse.svm.problem import DualProblem, as_penalty, classification_problem


class SVC(ClassifierMixin, SupportVectorMachine):
    """Classify by the sign of y(x) = sum_n a_n t_n k(x_n, x) + b.

    With more than two classes, one machine is trained for each pair and they vote. In every
    pair, the class that comes later in `classes_` has t = +1.

    Parameters
    ----------
    C : the price of a unit of slack; np.inf gives a hard margin.
    kernel : a kernel object, a function f(X, Z), "precomputed", or None for an RBF whose width
        is taken from the data.
    solver : "smo" or "cvxpy".
    tol : the KKT gap at which SMO stops, with the same meaning as in LIBSVM.
    warm_start : start from the last fit's multipliers, which is faster after a small change.

    Attributes
    ----------
    support_ : (S,) the rows of X that are support vectors, in rising order.
    dual_coef_ : (n_classes - 1, S) their a_n t_n against each of the other classes, in order.
    intercept_, objective_ : (n_pairs,) b and the maximised L_d, for pairs (0, 1), (0, 2), ...

    >>> from amlcourse.kernels import Linear
    >>> model = SVC(C=10.0, kernel=Linear()).fit([[0.0], [2.0], [3.0]], ["no", "yes", "yes"])
    >>> model.support_, model.decision_function([[0.5]]), model.predict([[0.5]]).tolist()
    (array([0, 1]), array([-0.5]), ['no'])
    """

    def __init__(
        self,
        C: float = 1.0,
        kernel: KernelLike = None,
        solver: str = "smo",
        tol: float = 1e-3,
        warm_start: bool = False,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.solver = solver
        self.tol = tol
        self.warm_start = warm_start

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the points X and their labels y, which may be of any type."""
        with self._unchanged_on_failure():
            C = as_penalty(self.C)
            X, kernel, points = self._training_points(X)
            self.classes_, classes = encode_labels(y, X.shape[0])
            pairs = self._pairs()
            guess = self._last_multipliers(len(classes))

            def members(pair: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
                """The pair's rows of X, their targets, and their rows of `dual_coef_`."""
                negative, positive = pairs[pair]
                rows = np.flatnonzero((classes == negative) | (classes == positive))
                is_positive = classes[rows] == positive
                return rows, 2.0 * is_positive - 1, np.where(is_positive, negative, positive - 1)

            def build(pair: int) -> DualProblem:
                rows, t, opponent = members(pair)
                subset = points if len(pairs) == 1 else points[rows]
                return classification_problem(kernel, subset, t, C, guess[opponent, rows])

            solutions = self._solve(build, len(pairs), 2 * len(classes) / len(self.classes_))
            signed = np.zeros_like(guess)
            for pair, solution in enumerate(solutions):
                rows, t, opponent = members(pair)
                signed[opponent, rows] = solution.a * t

            self._keep_support(X, signed)
            self._support_classes = classes[self.support_]
            self._keep_bias([solution.b for solution in solutions])
            self.objective_ = np.array([solution.objective for solution in solutions])
        return self

    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.classes_)), 2))

    def _last_multipliers(self, n_points: int) -> np.ndarray:
        """The last fit's multipliers, by row number, for a warm start; otherwise zeros."""
        a = np.zeros((len(self.classes_) - 1, n_points))
        # Without an upper bound, stale multipliers can be worse than none by any amount.
        usable = self.warm_start and np.isfinite(self.C) and hasattr(self, "dual_coef_")
        if usable and len(self.dual_coef_) == len(a):
            still_there = self.support_ < n_points
            a[:, self.support_[still_there]] = np.abs(self.dual_coef_[:, still_there])
        return a

    def _sum_over_support(self, weigh: Any, vectors: Data = None) -> np.ndarray:
        """Weigh each class's support vectors once, and join the sums into a column a pair."""
        vectors = self._centred(self.support_vectors_) if vectors is None else vectors
        if len(self.classes_) == 2:
            return weigh(vectors, self.dual_coef_.T)
        own = [np.flatnonzero(self._support_classes == c) for c in range(len(self.classes_))]
        sums = [weigh(vectors[rows], self.dual_coef_[:, rows].T) for rows in own]
        return np.column_stack([sums[c][:, d - 1] + sums[d][:, c] for c, d in self._pairs()])

    @property
    def coef_(self) -> np.ndarray:
        """(n_pairs, D): w = sum_n a_n t_n x_n, for the linear kernel."""
        return self._weights("coef_")

    def pairwise_decisions(self, X: Any) -> np.ndarray:
        """(N, n_pairs): y(x) of every machine."""
        return self._kernel_sums(self._new_data(X)) + self._bias

    def decision_function(self, X: Any) -> np.ndarray:
        """(N,) values of y(x) for two classes. For more, (N, n_classes) votes.

        The summed y(x) of each class, squeezed to less than a third of a vote, breaks ties.
        """
        return self._vote(self.pairwise_decisions(X))

    def decision_from_kernel(self, K: np.ndarray) -> np.ndarray:
        """`decision_function`, given the (N, S) kernel values with `support_vectors_`."""
        sums = self._sum_over_support(lambda values, coef: values.T @ coef, K.T)
        return self._vote(sums + self.intercept_)

    def _vote(self, y: np.ndarray) -> np.ndarray:
        if len(self.classes_) == 2:
            return y[:, 0]
        negative, positive = np.eye(len(self.classes_))[np.transpose(self._pairs())]
        votes = (y > 0) @ positive + (y <= 0) @ negative
        confidence = y @ (positive - negative)
        return votes + confidence / (3 * (np.abs(confidence) + 1))

    def predict(self, X: Any) -> np.ndarray:
        """(N,) labels, of the type that `fit` was given."""
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]
