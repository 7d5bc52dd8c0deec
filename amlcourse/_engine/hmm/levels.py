"""Levels: groups of a channel's values with nothing but a wide gap between them.

A jump from one to another says nothing of the noise, so the priors must not take it for that.
"""

import numpy as np

WIDE_GAP = 10  # typical steps
FARTHEST_CODE = 10_000  # deviations


def _levels(channel: np.ndarray) -> np.ndarray:
    """For each frame, the number of its level, from the lowest."""
    values, steps = np.unique(channel), np.abs(np.diff(channel))
    if len(values) < 3:
        return np.zeros(len(channel), dtype=int)
    # Where states do not last, most steps are jumps. How densely the values lie still tells.
    lag = len(values) // 20 + 1
    spacing = np.quantile(values[lag:] - values[:-lag], 0.5, method="lower")
    step = min(np.median(steps[steps > 0]), 5 * spacing)
    return np.searchsorted(values[1:][np.diff(values) > WIDE_GAP * step], channel, side="right")


def about_levels(channel: np.ndarray) -> np.ndarray:
    """Each value less the mean of its level. A channel with one level comes back as it is."""
    if not (level := _levels(channel)).any():
        return channel
    return channel - (np.bincount(level, channel) / np.bincount(level))[level]


def refuse_missing_codes(y: np.ndarray) -> None:
    """Refuse one value, in over 1% of the frames, so far out that the others look all alike.

    A nearer one takes a state of its own, and a rarer one passes as an outlier.
    """
    for d, channel in enumerate(y.T):
        for value in (channel.min(), channel.max()):
            others = channel[channel != value]
            count = len(y) - len(others)
            if count > max(1, len(y) / 100) and len(others):
                gap, rounding = np.abs(others - value).min(), 1e-12 * max(1, np.abs(others).max())
                if rounding < others.std() < gap / FARTHEST_CODE:
                    raise ValueError(
                        f"Channel {d} is exactly {value:g} in {count} frames, over "
                        f"{FARTHEST_CODE:,} deviations from its other values. If that is a code "
                        "for missing values, cut those frames out, and pass the pieces as a list."
                    )
