"""Check the labels of a classifier."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets


def encode_labels(y: Any, n_points: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels, and each point's position among them."""
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    given, y = y, np.asarray(y)
    if y.dtype == object or (y.dtype.kind == "U" and y is not given):
        labels = np.asarray(given, dtype=object)  # beside strings, NaN would turn into "nan"
        if not all(isinstance(one, str | Real | np.bool_) and one == one for one in labels.flat):
            raise ValueError("Every label must be a string or a number; y may have NaN or None.")
        if not isinstance(next(labels.flat, ""), str):
            y = np.array(labels.tolist())
    if y.ndim != 1 or y.dtype.kind not in "biuU":
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
    if len(y) != n_points:
        raise ValueError(f"X has {n_points} points, but y has {len(y)} labels.")
    labels, classes = np.unique(y, return_inverse=True)
    if len(labels) < 2:
        raise ValueError(f"y holds only one class, {labels[0]}. A classifier needs two or more.")
    return labels, classes
