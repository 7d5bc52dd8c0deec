"""Compare segmentations whose states are numbered differently (lecture 14)."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment


def _joined(labels: Any) -> np.ndarray:
    labels = np.asarray(labels) if hasattr(labels, "shape") else labels  # a Series has its own [0]
    if len(labels) == 0:
        raise ValueError("There are no labels to compare.")
    return np.concatenate(labels) if np.ndim(labels[0]) else np.asarray(labels)


def match_states(truth: Any, states: Any) -> dict[Any, Any]:
    """From state to true label: the matching under which most frames agree (lecture 14).

    Each argument is one array of labels, or a list of them. Surplus states get no partner.
    """
    truth, states = _joined(truth), _joined(states)
    if truth.shape != states.shape:
        raise ValueError(f"There are {len(truth)} true labels, but {len(states)} states.")
    (found, rows), (true, columns) = (np.unique(z, return_inverse=True) for z in (states, truth))
    overlap = np.zeros((len(found), len(true)))
    np.add.at(overlap, (rows, columns), 1)
    rows, columns = linear_sum_assignment(overlap, maximize=True)
    return dict(zip(found[rows].tolist(), true[columns].tolist(), strict=True))


def hamming_distance(truth: Any, states: Any) -> float:
    """The fraction of frames that are labelled wrongly after `match_states` (lecture 14).

    >>> hamming_distance([0, 0, 1, 1], [7, 7, 7, 3])
    0.25
    """
    truth, states = _joined(truth), _joined(states)
    pairs = match_states(truth, states).items()
    agreeing = sum(np.sum((states == k) & (truth == label)) for k, label in pairs)
    return float((len(truth) - agreeing) / len(truth))
