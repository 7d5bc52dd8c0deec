"""Chain labelling (lecture 9): the structured SVM whose outputs are sequences of classes."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from amlcourse._engine.kernels.labels import encode_labels
from amlcourse._engine.svm.checks import as_chain_scores, as_costs, end_to_end, joined_labels
from amlcourse._engine.svm.estimator import ClassScores, with_constant
from amlcourse.svm.multiclass import class_blocks
from amlcourse.svm.structured import cutting_planes


def best_chain(scores: Any, transitions: Any) -> np.ndarray:
    """The labels y (L,) that maximise sum_i scores[i, y_i] + sum_i transitions[y_i-1, y_i].

    >>> best_chain([[2, 0], [0, 1], [2, 0]], [[0, -1], [-1, 0]])
    array([0, 0, 0])
    """
    S, A = as_chain_scores(scores, transitions)
    return best_chains(S, A, ends=[len(S)])


def best_chains(S: np.ndarray, A: np.ndarray, ends: Any) -> np.ndarray:
    """The best labels of sequences that lie end to end, by the Viterbi algorithm:

    V_1k = S_1k,  V_ik = S_ik + max_j (V_i-1,j + A_jk). The recursion is lecture 13's
    `hmm.messages.best_path`, with scores in place of log-probabilities, and no start score.
    """
    from amlcourse.hmm.messages import best_path

    start = np.zeros(len(A))
    return np.concatenate([best_path(start, A, S[i:j])[0] for i, j in pairwise([0, *ends])])


class ChainSVM(ClassScores):
    """Label a whole sequence by the best sum_i (w_y_i . x_i + b_y_i) + sum_i A[y_i-1, y_i].

    X is a list of (L, D) arrays of any lengths, and y a list of their L labels each. The loss
    is the sum of the positions' costs: by default, the number of wrong labels. The parameters
    and attributes are those of MulticlassSVM, with `transitions_` for A (lecture 9).

    >>> X = [[[1.0], [0.0], [0.0]], [[-1.0], [0.0]]]
    >>> ChainSVM(C=10.0).fit(X, ["aaa", "bb"]).predict([[[0.0], [0.0], [-1.0]]])[0].tolist()
    ['b', 'b', 'b']
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the sequences X and their labellings y."""
        X, ends = end_to_end(X)
        labels, t = encode_labels(joined_labels(y, np.diff(ends, prepend=0)), len(X))
        K, costs = len(labels), as_costs(self.costs, len(labels))
        later = np.setdiff1d(np.arange(1, len(X)), ends)  # the positions that follow another

        def psi(X: np.ndarray, y: np.ndarray) -> np.ndarray:
            follows = np.zeros((K, K))  # how often label k follows label j
            np.add.at(follows, (y[later - 1], y[later]), 1.0)
            return np.append(class_blocks(X, y, K), follows)

        def loss(t: np.ndarray, y: np.ndarray) -> float:
            return costs[t, y].sum()

        def unpack(w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return w[: -K * K].reshape(K, -1), w[-K * K :].reshape(K, K)

        def search(w: np.ndarray, X: np.ndarray, t: np.ndarray) -> np.ndarray:
            W, A = unpack(w)
            return best_chains(X @ W.T + costs[t], A, ends)  # Viterbi on S plus the loss

        # All three add up over the sequences, so the whole training set can be one example.
        training = cutting_planes(psi, loss, search, [with_constant(X)], [t], self.C, self.tol)
        W, self.transitions_ = unpack(training.w)
        self._store(labels, W, training)
        return self

    def predict(self, X: Any) -> list[np.ndarray]:
        """A list with the labels (L,) of each sequence."""
        check_is_fitted(self)
        X, ends = end_to_end(X, self.coef_.shape[1])
        y = best_chains(X @ self.coef_.T + self.intercept_, self.transitions_, ends)
        return np.split(self.classes_[y], ends[:-1])

    def score(self, X: Any, y: Any) -> float:
        """The fraction of all positions that get the right label."""
        found = self.predict(X)
        return float(np.mean(np.concatenate(found) == joined_labels(y, list(map(len, found)))))
