"""Refuse a parameter that is out of range, or a job that is too large, before any work is done."""

from numbers import Integral, Real
from typing import Any

import numpy as np

MAX_BYTES = 4 * 10**9  # what a laptop can spare


def require_positive(name: str, value: Any, *, or_zero: bool = False) -> None:
    """Refuse a parameter that is not a finite number above zero."""
    if not (isinstance(value, Real) and np.isfinite(float(value))) or (
        float(value) < 0 or (value == 0 and not or_zero)
    ):
        wanted = "zero or more" if or_zero else "above zero"
        raise ValueError(f"{name} must be a finite number {wanted}, not {value!r}.")


def require_whole(name: str, value: Any, least: int = 1) -> None:
    """Refuse a parameter that is not a whole number of at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def require_room(what: str, n_numbers: int, advice: str) -> None:
    """Refuse to hold more float64 numbers than fit. `what` is the subject of the message."""
    if (size := 8 * n_numbers) > MAX_BYTES:
        raise ValueError(
            f"{what} needs {size / 1e9:,.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. {advice}"
        )
