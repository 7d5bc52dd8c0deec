"""Two classes, projected onto a direction.

Serves lecture 12.
"""

import numpy as np
from matplotlib.axes import Axes

from amlcourse.plots.plane import plot_points
from amlcourse.plots.style import GREY


def plot_projection(ax: Axes, X: np.ndarray, t: np.ndarray, direction: np.ndarray) -> None:
    """Two classes in pale colours, and where they fall on a line through the origin."""
    unit = direction / np.linalg.norm(direction)
    ax.axline((0, 0), (unit[0], unit[1]), color=GREY, lw=1.2)
    plot_points(ax, X, t, size=6, alpha=0.25)
    plot_points(ax, np.outer(X @ unit, unit), t, size=6)
