"""Chain labelling: the structured SVM whose outputs are sequences of classes."""

from typing import Any, Self

import numpy as np
from numba import njit
from sklearn.utils.validation import check_is_fitted

from amlcourse._engine.kernels.data import as_vectors
from amlcourse._engine.kernels.products import dense
from amlcourse.svm.multiclass import ClassScores


def best_chain(scores: Any, transitions: Any) -> np.ndarray:
    """The labels y (L,) that maximise sum_i scores[i, y_i] + sum_i transitions[y_i-1, y_i].

    >>> best_chain([[2, 0], [0, 1], [2, 0]], [[0, -1], [-1, 0]])
    array([0, 0, 0])
    """
    scores, transitions = (
        np.array(dense(as_vectors(A)), float, order="C") for A in (scores, transitions)
    )
    n_classes = scores.shape[1]
    if transitions.shape != (n_classes, n_classes):
        raise ValueError(
            f"Scores for {n_classes} classes need transitions of shape {n_classes, n_classes}, "
            f"not {transitions.shape}."
        )
    return _viterbi(scores, transitions, np.array([len(scores)]))


@njit(cache=True, nogil=True)
def _viterbi(scores: np.ndarray, transitions: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The best labels of several sequences that lie end to end."""
    best = scores.copy()  # best[i, k]: the top score of a labelling up to i that ends in k
    came_from = np.zeros(scores.shape, np.int64)
    y = np.empty(len(scores), np.int64)
    start = 0
    for end in ends:
        for i in range(start + 1, end):
            for k in range(len(transitions)):
                top, source = -np.inf, 0
                for j in range(len(transitions)):
                    if best[i - 1, j] + transitions[j, k] > top:
                        top, source = best[i - 1, j] + transitions[j, k], j
                best[i, k] += top
                came_from[i, k] = source
        y[end - 1] = best[end - 1].argmax()
        for i in range(end - 1, start, -1):
            y[i - 1] = came_from[i, y[i]]
        start = end
    return y


class ChainSVM(ClassScores):
    """Label a whole sequence by the best sum_i (w_y_i . x_i + b_y_i) + sum_i A[y_i-1, y_i].

    X is a list of (L, D) arrays of any lengths, and y a list of their L labels each. The loss
    is the sum of the positions' costs: by default, the number of wrong labels. The parameters
    and attributes are those of MulticlassSVM, with `transitions_` for A.

    >>> X = [[[1.0], [0.0], [0.0]], [[-1.0], [0.0]]]
    >>> ChainSVM(C=10.0).fit(X, ["aaa", "bb"]).predict([[[0.0], [0.0], [-1.0]]])[0].tolist()
    ['b', 'b', 'b']
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the sequences X and their labellings y."""
        X, ends = _end_to_end(X)
        labels = _joined_labels(y, np.diff(ends, prepend=0))
        linked = np.setdiff1d(np.arange(1, len(X)), ends)  # the positions that follow another

        def decode(scores: np.ndarray, A: np.ndarray) -> np.ndarray:
            return _viterbi(scores, A.reshape(scores.shape[1], -1), ends)

        def count_pairs(y: np.ndarray, n_classes: int) -> np.ndarray:
            return np.bincount(y[linked - 1] * n_classes + y[linked], minlength=n_classes**2)

        A = self._train(X, labels, decode, count_pairs)
        self.transitions_ = A.reshape(len(self.classes_), -1)
        return self

    def predict(self, X: Any) -> list[np.ndarray]:
        """A list with the labels (L,) of each sequence."""
        check_is_fitted(self)
        X, ends = _end_to_end(X)
        if X.shape[1] != self.coef_.shape[1]:
            raise ValueError(f"X has {X.shape[1]} features, but the model {self.coef_.shape[1]}.")
        y = _viterbi(X @ self.coef_.T + self.intercept_, self.transitions_, ends)
        return np.split(self.classes_[y], ends[:-1])

    def score(self, X: Any, y: Any) -> float:
        """The share of all positions that get the right label."""
        found = self.predict(X)
        return float(np.mean(np.concatenate(found) == _joined_labels(y, list(map(len, found)))))


def _end_to_end(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """All positions as rows of one array, and the row at which each sequence has ended."""
    if not len(X) or any(np.ndim(x) != 2 for x in X):
        raise ValueError(
            "X must be a list of sequences, each an (L, D) array with a row for each position. "
            "Put a single sequence in a list: [x]."
        )
    parts = [dense(as_vectors(x)) for x in X]
    if len(widths := {part.shape[1] for part in parts}) > 1:
        raise ValueError(f"All sequences need the same number of features, not {sorted(widths)}.")
    return np.concatenate(parts, dtype=float), np.cumsum([len(part) for part in parts])


def _joined_labels(y: Any, lengths: Any) -> np.ndarray:
    if y is None or len(y) != len(lengths):
        raise ValueError(f"y must hold one labelling for each of the {len(lengths)} sequences.")
    parts = [np.asarray(list(labels) if isinstance(labels, str) else labels) for labels in y]
    for n, (labels, length) in enumerate(zip(parts, lengths, strict=True)):
        if labels.shape != (length,):
            raise ValueError(
                f"Sequence {n} has {length} positions, but labels of shape {labels.shape}."
            )
    return np.concatenate(parts)
