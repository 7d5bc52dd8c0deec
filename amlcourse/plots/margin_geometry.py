"""The geometry of a hard margin: the distance to the boundary, and the forces on the margin.

Serves lecture 1.
"""

import numpy as np
from matplotlib.axes import Axes

from amlcourse.plots.plane import plane, plot_hyperplane
from amlcourse.plots.style import CLASS_COLOURS, GREEN, GREY, INK, PURPLE

LABEL_BOX = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.8}


def _arrow(ax: Axes, tail: np.ndarray, head: np.ndarray, colour: str) -> None:
    look = {"arrowstyle": "-|>", "color": colour, "lw": 2.4, "shrinkA": 0, "shrinkB": 4}
    ax.annotate("", tuple(head), tuple(tail), size=18, arrowprops=look, zorder=4)


def plot_distance_to_boundary(ax: Axes) -> None:
    """The diagram behind r = y(x) / |w|: a point, its foot on the boundary, and w."""
    normal, along = np.array([0.5, 0.75**0.5]), np.array([0.75**0.5, -0.5])
    foot, base = 0.9 * along, -1.3 * along
    x = foot + 2.1 * normal
    plane(ax, (-4.6, 4.6), (-1.6, 2.4))
    plot_hyperplane(ax, normal, 0.0, margins=False)
    _arrow(ax, base, base + 1.2 * normal, GREEN)
    _arrow(ax, foot, x, PURPLE)
    for corner in (foot, base):
        square = corner + 0.22 * np.array([along, along + normal, normal])
        ax.plot(*square.T, color=GREY, lw=1.2)
    ax.plot(*np.transpose([foot, x]), "o", color=INK, ms=7, zorder=3)
    labels = {
        r"$\mathbf{w}$": base + 1.45 * normal,
        r"$\mathbf{x}$": x + 0.3 * normal,
        r"$\mathbf{x}_\perp$": foot - 0.35 * normal,
        "$r$": (foot + x) / 2 + 0.25 * along,
        r"$y(\mathbf{x}) > 0$": (3.4, 0.4),
        r"$y(\mathbf{x}) < 0$": (-3.0, -0.5),
    }
    for text, xy in labels.items():
        ax.text(xy[0], xy[1], text, size=17, ha="center", va="center")
    ax.text(-2.75, 1.9, r"$y(\mathbf{x}) = 0$", size=15, ha="center", va="center", rotation=-30)


def label_multipliers(ax: Axes, X: np.ndarray, t: np.ndarray, a: np.ndarray, w: np.ndarray) -> None:
    """Write each positive multiplier beside its point, on the side away from the boundary."""
    outward = w / np.linalg.norm(w)
    for n in np.flatnonzero(a > 0):
        ax.annotate(
            f"{a[n]:.3g}" if a[n] < 100 else f"{a[n]:,.0f}",
            tuple(X[n]),
            xytext=tuple(t[n] * outward * (27, 18)),
            textcoords="offset points",
            ha="center",
            va="center",
            size=11,
            bbox=LABEL_BOX,
            zorder=5,
        )


def plot_forces(ax: Axes, X: np.ndarray, t: np.ndarray, a: np.ndarray, w: np.ndarray) -> None:
    """Draw each multiplier as a labelled arrow of that length, which pushes on the margin."""
    outward = w / np.linalg.norm(w)
    length = 0.45 * np.ptp(ax.get_ylim()) / a.max()
    for n in np.flatnonzero(a > 1e-6 * a.max()):
        tail = X[n] + t[n] * a[n] * length * outward
        _arrow(ax, tail, X[n], CLASS_COLOURS[int(t[n])])
        ax.annotate(
            f"a = {a[n]:.2f}",
            tuple(tail),
            xytext=(6 * t[n] * np.sign(outward[0]), 0),
            textcoords="offset points",
            ha="left" if t[n] * outward[0] > 0 else "right",
            va="center",
            size=13,
            bbox=LABEL_BOX,
        )
