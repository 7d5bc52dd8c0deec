"""The regions of several classes, and a table of what their confusions cost.

Serves lecture 9.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from amlcourse.plots.style import INK, PALETTE, PURPLE, tint


def plot_class_regions(ax: Axes, W: np.ndarray, b: np.ndarray) -> None:
    """Colour the polygon in which each class has the top score W[k] . x + b[k]."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    for k in range(len(W)):
        polygon = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
        for other in range(len(W)):
            if other != k:
                polygon = _where_positive(polygon, polygon @ (W[k] - W[other]) + b[k] - b[other])
        if len(polygon):
            ax.fill(*polygon.T, fc=tint(PALETTE[k], 0.18), ec=INK, lw=1.2, zorder=0)


def _where_positive(polygon: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The part of a convex polygon where a linear function, given at the corners, is above 0."""
    kept = []
    for n, (corner, value) in enumerate(zip(polygon, values, strict=True)):
        if (value > 0) != (values[n - 1] > 0):
            kept.append(corner + (polygon[n - 1] - corner) * value / (value - values[n - 1]))
        if value > 0:
            kept.append(corner)
    return np.reshape(kept, (-1, 2))


def cost_table(ax: Axes, names: Sequence[str]) -> None:
    """Make `ax` a table with a row for each true class and a column for each predicted one."""
    limits = -0.5, len(names) - 0.5
    ax.set(xlim=limits, ylim=limits[::-1], xlabel="predicted", ylabel="true")
    ax.set_xticks(range(len(names)), names)
    ax.set_yticks(range(len(names)), names)
    ax.set_title("points × cost")


def plot_costs(ax: Axes, counts: np.ndarray, costs: np.ndarray, most: float) -> None:
    """Fill a `cost_table`. The nearer a mistake's cost is to `most`, the darker its cell."""
    for (t, k), cost in np.ndenumerate(costs):
        ax.text(k, t, f"{counts[t, k]} × {cost:g}", ha="center", va="center")
        if cost:
            corners = k + np.array([-1, 1, 1, -1]) / 2, t + np.array([-1, -1, 1, 1]) / 2
            ax.fill(*corners, fc=tint(PURPLE, 0.1 + 0.8 * cost / most), ec="white")
