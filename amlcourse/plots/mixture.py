"""A Gaussian mixture, and an item's Fisher score for its means.

Serves lecture 6.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse

from amlcourse.plots.style import GREY, INK, SKY, tint


def plot_components(ax: Axes, means: np.ndarray, sigmas: np.ndarray, colour: str = INK) -> None:
    """Outline each component at one standard deviation."""
    for mean, sigma in zip(means, sigmas, strict=True):
        ax.add_artist(Ellipse(mean, *(2 * sigma), fill=False, ec=colour, lw=1.2, zorder=3))


def plot_pulls(ax: Axes, means: np.ndarray, pulls: np.ndarray) -> None:
    """An arrow from each mean, in the units of the axes."""
    look: dict[str, Any] = {
        "angles": "xy",
        "scale_units": "xy",
        "scale": 1,
        "units": "inches",
        "width": 0.025,
    }
    ax.quiver(*means.T, *pulls.T, color=INK, zorder=4, **look)


def plot_ink(
    ax: Axes, ink: np.ndarray, means: np.ndarray, sigmas: np.ndarray, pulls: np.ndarray
) -> None:
    """Draw a digit's (column, row) points under a mixture, with their Fisher score `pulls`."""
    ax.set(xlim=(2, 26), ylim=(26, 2), aspect="equal", xticks=[], yticks=[])
    ax.plot(*ink.T, "o", color=tint(SKY, 0.6), ms=5, mew=0)
    plot_components(ax, means, sigmas, GREY)
    plot_pulls(ax, means, pulls)
