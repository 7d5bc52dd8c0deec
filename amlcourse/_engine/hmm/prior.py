"""The prior's parameters, scaled from the data, and the units that go with them."""

from typing import Any

import numpy as np

from amlcourse._engine.hmm.frames import Frames, Units, as_sequences
from amlcourse._engine.hmm.levels import about_levels, refuse_missing_codes

# A wide prior on the dynamics makes each further state costly. Under a narrow one, real recordings
# fall into many states that differ only slightly.
LAG_PRECISION = 0.03
# Where states do not last, steps are as large as the gaps between the means, and say little of the
# noise. The inverse Wishart forgives a guess that is too small more readily than one too large.
MOST_NOISE = {"gaussian": 0.1, "autoregressive": 1.0}

PriorParameters = tuple[np.ndarray, np.ndarray, np.ndarray, float, Units]  # M, V, S, dof


def _varies(y: np.ndarray) -> np.ndarray:
    """For each channel, whether it does so by more than rounding."""
    return np.ptp(y, axis=0) > 1e-15 * np.abs(y).max(axis=0)


def prepare(sequences: Any, emissions: str) -> tuple[Frames, PriorParameters]:
    """The frames, and a weak prior in their own scale, so that no result depends on the units.

    A state's noise is expected to be half the variance of a step, up to a fraction of the data's
    variance. Its mean may lie anywhere in the data, and its dynamics are centred on each channel's
    autocorrelation. Where a channel has levels far apart, noise and dynamics are those within them.
    """
    if emissions not in MOST_NOISE:
        raise ValueError(f"emissions must be 'gaussian' or 'autoregressive', not {emissions!r}.")
    arrays, names = as_sequences(sequences)
    y = np.concatenate(arrays)
    refuse_missing_codes(y)
    varying = _varies(y)
    # One outlier must not set the scale.
    clipped = y.clip(*np.quantile(y, [0.01, 0.99], axis=0, method="nearest"))
    clipped = np.where(_varies(clipped), clipped, y)
    within = clipped.copy()
    for channel in within.T:
        channel[:] = about_levels(channel)
    spread, reach = (np.where(varying, part.std(axis=0), 1.0) for part in (within, clipped))
    steps = np.delete(np.diff(within, axis=0), np.cumsum([len(a) for a in arrays])[:-1] - 1, axis=0)
    roughness = np.mean((steps / spread) ** 2, axis=0) / 2 if len(steps) else np.ones_like(spread)
    noise_ratio = roughness.clip(1e-4, MOST_NOISE[emissions])

    centre = np.where(varying, clipped.mean(axis=0), y[0])
    noise = spread * np.sqrt(noise_ratio)
    keep, centre, restore = _independent(y, centre, noise, varying)
    levels = not np.array_equal(within, clipped)
    units = Units(centre, noise, keep, restore, emissions == "autoregressive", names, levels)
    D, Q = units.n_channels, units.n_regressors
    M = np.column_stack([np.zeros(D), np.diag(1 - roughness[keep])])[:, :Q]
    room = (reach / spread) ** 2 / noise_ratio
    V = np.diag([1 / np.mean(room[keep])] + [LAG_PRECISION] * (Q - 1))
    return Frames(arrays, units), (M, V, np.eye(D), D + 2, units)


def _independent(
    y: np.ndarray, centre: np.ndarray, noise: np.ndarray, varying: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`Units.kept`, `centre` and `restore`, without channels that the earlier ones determine.

    Such a channel, a total for instance, says nothing new, and makes each state look costly.
    """
    keep = np.flatnonzero(varying if varying.any() else ~varying)
    restore, centre = np.diag(noise), centre.copy()
    if len(y) > 10 * len(keep) and varying.any():
        u = np.column_stack([np.ones(len(y)), ((y - centre) / noise)[:, keep]])
        new = np.abs(np.diagonal(np.linalg.qr(u, "r"))) > 1e-5 * np.sqrt(len(y))
        if not new.all():
            derived, keep = keep[~new[1:]], keep[new[1:]]
            weights = np.linalg.lstsq(u[:, new], u[:, ~new])[0] * noise[derived]
            centre[derived] += weights[0]
            restore[np.ix_(derived, keep)] = weights[1:].T
    return keep, centre, restore[:, keep]
