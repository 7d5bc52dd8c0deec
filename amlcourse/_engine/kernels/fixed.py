"""Lets a plain `gram(X, Z)` run on many blocks of X, and still do its work on Z only once.

While a block runs, Z is *fixed*. The helpers that `gram` calls get whatever they derive from Z
through `prepared`, which remembers it. For any other array they just compute it.
"""

import threading
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from amlcourse._engine.kernels.data import Data

Result = TypeVar("Result")

_current: ContextVar["Fixed | None"] = ContextVar("fixed", default=None)


class Fixed:
    """The function X -> gram(X, Z), in the precision `dtype` where the helpers can offer it."""

    def __init__(self, gram: Callable[[Data, Data], np.ndarray], Z: Data, dtype: type) -> None:
        self.gram, self.Z, self.dtype = gram, Z, dtype
        self.results: dict[Hashable, Any] = {}
        self.ids = {id(Z)}  # of Z and of the results, which live as long as this object
        self.lock = threading.RLock()

    def __call__(self, X: Data) -> np.ndarray:
        token = _current.set(self)
        try:
            return self.gram(X, self.Z)
        finally:
            _current.reset(token)


def prepared(prepare: Callable[..., Result], Z: Data, *settings: Hashable) -> Result:
    """prepare(Z, *settings), computed once if Z is fixed, or is itself prepared from that."""
    fixed = _current.get()
    if fixed is None or id(Z) not in fixed.ids:
        return prepare(Z, *settings)
    key = prepare, id(Z), *settings
    with fixed.lock:
        if key not in fixed.results:
            result = fixed.results[key] = prepare(Z, *settings)
            fixed.ids.update(map(id, result if isinstance(result, tuple) else [result]))
        return fixed.results[key]


def precision(Z: Data) -> type:
    """The dtype in which products with Z are wanted."""
    fixed = _current.get()
    return fixed.dtype if fixed is not None and id(Z) in fixed.ids else np.float64
