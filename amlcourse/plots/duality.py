"""Lagrangians, dual functions and the gap between dual and primal.

Serves lecture 1.
"""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from amlcourse.plots.style import GREEN, GREY, INK, MARKERS, PURPLE, YELLOW, tint

DUAL_SHADES = LinearSegmentedColormap.from_list("dual", [tint(GREEN, 0.75), tint(GREEN, 0)])
DUAL, PRIMAL = GREEN, PURPLE


def plot_one_constraint(
    left: Axes, right: Axes, multipliers: tuple[float, ...] = (0, 1, 1.7)
) -> None:
    """For min w^2 / 2 with w >= 1: the Lagrangian at some multipliers, and the dual function."""
    w, a = np.linspace(-0.6, 2.6, 200), np.linspace(0, 2.2, 200)
    left.axvspan(w[0], 1, color=tint(GREY, 0.15))
    left.text(0.2, -0.22, "infeasible: w < 1", ha="center")
    right.plot(a, a - a**2 / 2, color=INK)
    right.axhline(0.5, color=GREY, ls="--", lw=1.5)
    right.text(0.05, 0.58, "primal optimum")
    for a_n, colour, marker in zip(multipliers, (PURPLE, GREEN, YELLOW), MARKERS, strict=False):
        left.plot(w, w**2 / 2 - a_n * (w - 1), color=colour)
        for ax in (left, right):
            lowest = a_n - a_n**2 / 2
            ax.plot(a_n, lowest, marker, color=colour, ms=10, label=f"a = {a_n:g}")
    left.set(
        xlabel="w", ylabel="L(w, a)", title="You minimise over w", xlim=w[[0, -1]], ylim=(-0.3, 1.5)
    )
    right.set(xlabel="multiplier a", ylabel="dual function", ylim=(-0.3, 1.5))
    right.set_title("The opponent maximises over a")
    right.legend(loc="upper center", ncols=len(multipliers))


def plot_dual_function(ax: Axes, a1: np.ndarray, a2: np.ndarray, L_d: np.ndarray) -> None:
    """Contours of L_d (len(a2), len(a1)), with negative multipliers greyed out."""
    # The root spaces the contours evenly near the maximum; the logarithm thins them far from it.
    depth = np.log1p(np.sqrt(L_d.max() - L_d))
    ax.contourf(a1, a2, depth, np.linspace(0, depth.max(), 13), cmap=DUAL_SHADES, zorder=0)
    corners = [(a1[0], a2[0]), (a1[-1], a2[0]), (a1[-1], 0), (0, 0), (0, a2[-1]), (a1[0], a2[-1])]
    ax.fill(*np.transpose(corners), fc=(0.5, 0.5, 0.55, 0.35), ec=INK, lw=1.2, zorder=1)
    ax.text(a1[0] / 2, a2[0] * 0.8, "infeasible", size=11)


def plot_gap(ax: Axes, dual: float, primal: float) -> None:
    """The dual value as a floor and the primal one as a ceiling, with the gap white between."""
    low, high = ax.get_ylim()
    room = 0.09 * (high - low)
    floor, ceiling = np.clip([dual, primal], low, high)
    ax.axhspan(low, floor, color=tint(DUAL, 0.55), lw=0)
    ax.axhspan(ceiling, high, color=tint(PRIMAL, 0.55), lw=0)
    look = {"ha": "center", "va": "center", "transform": ax.get_yaxis_transform()}
    ax.text(0.5, max(floor, low + room) - room / 2, "dual ↓" if dual < low else "dual", look)
    ax.text(
        0.5, min(ceiling, high - room) + room / 2, "primal ↑" if primal > high else "primal", look
    )
