"""Sequences as the models see them: checked, laid end to end, and in units taken from the data."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from amlcourse._engine.hmm.logspace import compiled
from amlcourse._engine.hmm.regression import pack
from amlcourse._engine.limits import require_room

MAX_CHANNELS = 100


def as_sequences(sequences: Any, names: list | None = None) -> tuple[list[np.ndarray], list | None]:
    """One (T, D) or (T,) array, or a list of them, as a list of (T, D) float arrays.

    Also the columns of the DataFrames among them, which must all equal `names` if that is given.
    """
    if isinstance(sequences, list | tuple) and len(sequences):
        rows_of_one = all(isinstance(s, list | tuple) and np.ndim(s) == 1 for s in sequences)
        one = np.ndim(sequences[0]) == 0 or (rows_of_one and len(set(map(len, sequences))) == 1)
    else:
        one = np.ndim(sequences) != 3
    given = [sequences] if one else sequences
    for columns in (list(s.columns) for s in given if hasattr(s, "columns")):
        if columns != (names := names or columns):
            raise ValueError(f"The columns must be {names}, in that order, not {columns}.")
    try:
        arrays = [np.asarray(s, dtype=float) for s in given]
    except (TypeError, ValueError) as error:
        raise ValueError(f"A sequence must be a (T, D) array of numbers: {error}") from error
    for i, y in enumerate(arrays):
        if y.ndim not in (1, 2) or y.size == 0:
            raise ValueError(f"Sequence {i} must be a (T, D) array, not empty; it is {y.shape}.")
        if not np.isfinite(y).all():
            frame = np.argwhere(~np.isfinite(y))[0, 0]
            raise ValueError(f"Sequence {i} holds NaN or infinity, first at frame {frame}.")
    arrays = [y.reshape(len(y), -1) for y in arrays]
    if len(widths := {y.shape[1] for y in arrays}) != 1:
        raise ValueError(f"All sequences need the same number of channels, not {sorted(widths)}.")
    if (D := widths.pop()) > MAX_CHANNELS:
        raise ValueError(
            f"There are {D} channels, and the limit is {MAX_CHANNELS}. Time must run along the "
            "first axis; if it does, reduce the channels, for instance by PCA."
        )
    return arrays, names


@dataclass(frozen=True)
class Units:
    """The models work on (y - centre) / noise, in the channels that are `kept`.

    Each other channel is a constant plus a mixture of those: y = centre + `restore` @ (the above).
    """

    centre: np.ndarray
    noise: np.ndarray
    kept: np.ndarray
    restore: np.ndarray
    autoregressive: bool
    names: list | None = None
    has_levels: bool = False

    @classmethod
    def plain(cls, centre: np.ndarray, noise: np.ndarray, autoregressive: bool) -> Self:
        """With every channel kept."""
        return cls(centre, noise, np.arange(len(noise)), np.diag(noise), autoregressive)

    @property
    def n_channels(self) -> int:
        return len(self.kept)

    @property
    def n_regressors(self) -> int:
        return 1 + self.n_channels if self.autoregressive else 1

    @cached_property
    def log_volume(self) -> float:
        """What a frame's log-density loses on the way back to the data's own units."""
        return np.log(self.noise[self.kept]).sum()


def first_frames(lengths: ArrayLike) -> np.ndarray:
    """True at the first frame of each sequence."""
    ends = np.cumsum(lengths)
    first = np.zeros(ends[-1], dtype=bool)
    first[ends - lengths] = True
    return first


def transition_counts(states: np.ndarray, n_states: int, first: np.ndarray) -> np.ndarray:
    """n[j, k]: the number of steps from j to k, leaving out those between two sequences."""
    steps = (states[:-1] * n_states + states[1:])[~first[1:]]
    return np.bincount(steps, minlength=n_states**2).reshape(n_states, n_states)


@compiled
def sum_by_state(products: np.ndarray, states: np.ndarray, n_states: int) -> np.ndarray:
    """The sufficient statistics of each state: the sum of its frames' rows."""
    sums = np.zeros((n_states, products.shape[1]))
    for t in range(len(states)):
        k = states[t]
        for pair in range(products.shape[1]):
            sums[k, pair] += products[t, pair]
    return sums


class Frames:
    """Frame t as the vector u_t = (x_t, y_t), where x_t is 1, or (1, y_t-1) if autoregressive.

    Both a Gaussian's log-density and its sufficient statistics are linear in u u^T. These
    `products` are computed once, and each of the two then takes one matrix product.
    """

    def __init__(self, sequences: list[np.ndarray], units: Units) -> None:
        if (width := sequences[0].shape[1]) != len(units.centre):
            raise ValueError(f"The model has {len(units.centre)} channels, the data have {width}.")
        self.units = units
        self.lengths = np.array([len(y) for y in sequences])
        self.first = first_frames(self.lengths)
        ends = np.cumsum(self.lengths)
        self.spans = [slice(*span) for span in zip(ends - self.lengths, ends, strict=True)]
        self.y = ((np.concatenate(sequences) - units.centre) / units.noise)[:, units.kept]

        previous = [np.roll(self.y, 1, axis=0)] if units.autoregressive else []
        u = np.column_stack([np.ones(len(self.y)), *previous, self.y])
        if units.autoregressive:
            u[self.first] = 0  # A first frame has no past: it is given, and counts for no state.
        size = u.shape[1]
        self.check_room(size * (size + 1) // 2)
        self.products = np.empty((len(u), size * (size + 1) // 2))
        for i, start in enumerate(np.flatnonzero(pack(np.eye(size)))):
            np.multiply(u[:, i, None], u[:, i:], out=self.products[:, start : start + size - i])

    def __len__(self) -> int:
        return len(self.y)

    def count(self, states: np.ndarray, K: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A path's transition counts, the counts of its first states, and its statistics."""
        n, starts = transition_counts(states, K, self.first), states[self.first]
        return n, np.bincount(starts, minlength=K), sum_by_state(self.products, states, K)

    def allow_for_rounding(self) -> None:
        """Average u u^T over the readings that round to u, in channels of few distinct values.

        Otherwise a state with no variance on each value would explain counts best of all.
        """
        gaps = [np.diff(np.unique(channel)) for channel in self.y.T]
        steps = np.array([gap.min() if 0 < len(gap) < len(self) / 2 else 0.0 for gap in gaps])
        variances = np.r_[0, np.tile(steps**2 / 12, 2 if self.units.autoregressive else 1)]
        squares = np.flatnonzero(pack(np.eye(len(variances))))
        self.products[:, squares] += self.products[:, :1] * variances

    def check_room(self, numbers_per_frame: int) -> None:
        advice = "Use fewer frames, channels or states."
        require_room(f"A table of {len(self):,} frames", len(self) * numbers_per_frame, advice)

    def split(self, per_frame: np.ndarray) -> list[np.ndarray]:
        """One array for each sequence."""
        return [per_frame[span] for span in self.spans]
