"""What kernels take: rows of numbers, items such as strings and trees, or mixed records."""

from collections.abc import Callable
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

# An (N, D) array or CSR matrix of vectors, an (N,) object array of items, or an (N, D) object array
# of text and numbers. Rows are picked with X[indices] and counted with X.shape[0] in every case.
Data: TypeAlias = Any
# Writes k(X, Z), for a Z fixed beforehand, into its second argument.
Filler: TypeAlias = Callable[[Data, np.ndarray], None]

VECTOR_FORMAT: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


def is_table(X: Any) -> bool:
    """Whether X needs no conversion. scikit-learn's check costs more than a small Gram matrix."""
    plain = type(X) is np.ndarray or (sparse.issparse(X) and X.format == "csr")
    return bool(plain and X.ndim == 2 and X.dtype in VECTOR_FORMAT["dtype"] and min(X.shape))


def is_finite(X: Data) -> bool:
    return bool(np.isfinite(X.data if sparse.issparse(X) else X).all())


def as_vectors(X: Any) -> Data:
    """Check that X is a finite (N, D) table of numbers."""
    if not (is_table(X) and is_finite(X)):
        X = check_array(X, input_name="X", **VECTOR_FORMAT)
    if sparse.issparse(X) and not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()  # an entry that is stored in parts would be squared part by part
    return X


def as_items(X: Any) -> Data:
    """Put a sequence of arbitrary items, or a table with one column of them, in an array."""
    if isinstance(X, str):
        raise ValueError(f"A kernel takes a list of items, not one string: write [{X[:20]!r}].")
    if sparse.issparse(X):
        raise ValueError("This kernel takes items such as strings or trees, not a sparse matrix.")
    if getattr(X, "ndim", 1) == 2:
        if X.shape[1] != 1:
            raise ValueError(
                f"This kernel takes one column of items, but X has {X.shape[1]}. "
                "Pick the column with Warped(kernel, lambda X: X[:, 0])."
            )
        X = np.asarray(X)[:, 0]
    items = np.fromiter(X, dtype=object)
    if not items.size:
        raise ValueError("X is empty: a kernel needs at least one item.")
    return items


def has_columns(X: Any) -> bool:
    """Whether X is a table of several columns: an array, a DataFrame, or lists of text and numbers.

    A list of tuples or of lists of words is not one, since those may be trees or sentences.
    """
    if hasattr(X, "ndim"):
        return X.ndim == 2 and X.shape[1] > 1 and not sparse.issparse(X)
    if not (isinstance(X, list) and X):
        return False
    if not all(isinstance(row, list) and len(row) == len(X[0]) for row in X):
        return False
    kinds = {type(cell) for row in X for cell in row}
    text = {kind for kind in kinds if issubclass(kind, str)}
    others = kinds - text - {type(None)}
    return bool(text and others) and all(issubclass(kind, Real | np.bool_) for kind in others)


def as_records(X: Any) -> Data:
    """A table as an (N, D) array in which text stays text and numbers stay numbers."""
    if not len(X):
        raise ValueError("X is empty: a kernel needs at least one row.")
    return np.asarray(X, dtype=object)


def holds_numbers(X: Any) -> bool:
    """Whether X looks like numbers or rows of numbers, rather than strings or trees."""
    if sparse.issparse(X):
        return True
    X = np.asarray(X) if hasattr(X, "__array__") else X
    if has_columns(X) and getattr(X, "dtype", object) == np.dtype(object):
        # Not the first row alone, whose text may be missing.
        return all(isinstance(cell, Real | np.bool_) for row in X for cell in row)
    first = next(iter(X), 0.0)
    if getattr(first, "ndim", 1) > 1:
        return False
    values = first if isinstance(first, list | tuple | np.ndarray) else [first]
    return all(isinstance(value, Real | np.bool_) for value in values)


def is_wide(X: Data) -> bool:
    """Whether X has so many dense features that their products are most of a kernel's work."""
    return isinstance(X, np.ndarray) and X.ndim == 2 and X.shape[1] >= 200
