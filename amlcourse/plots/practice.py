"""The cross-validation map, the votes of one-vs-one SVMs, and one step of SMO.

Serves lecture 7.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize

from amlcourse.plots.plane import grid
from amlcourse.plots.style import BLUE, GREEN, GREY, INK, ORANGE, PALETTE, tint

# For the error above the lowest, so that each map spends its colours where the choice is made.
ERROR_COLOURS: dict[str, Any] = {"cmap": "viridis_r", "norm": Normalize(0, 25)}


def error_map(ax: Axes, sigmas: np.ndarray, C_values: np.ndarray) -> None:
    """Label a map whose cell (column, row) stands for sigmas[column] and C_values[row]."""
    ax.set(xlim=(-0.5, len(sigmas) - 0.5), ylim=(-0.5, len(C_values) - 0.5), xlabel="σ", ylabel="C")
    for axis, values in [(ax.xaxis, sigmas), (ax.yaxis, C_values)]:
        decades = np.flatnonzero(np.isclose(np.log10(values), np.log10(values).round()))
        axis.set_ticks(decades, [f"{value:g}" for value in values[decades]])
    ax.figure.colorbar(ScalarMappable(**ERROR_COLOURS), ax=ax, extend="max", format="+%d%%")


def plot_error_map(ax: Axes, errors: np.ndarray) -> None:
    """Colour each cell by how far its error in per cent is above the lowest, which gets a star."""
    excess = errors - errors.min()
    ax.pcolormesh(np.arange(errors.shape[1]), np.arange(len(errors)), excess, **ERROR_COLOURS)
    rows, columns = np.nonzero(excess < 1e-9)
    ax.plot(columns, rows, "*", ms=9, color=INK)


def plot_votes(ax: Axes, model: Any, pairs: Sequence[tuple[int, int]]) -> None:
    """Shade the plane by the class, of three, that gets two votes, and draw each boundary."""
    xs, ys = grid(ax, 400)
    points = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    votes = np.rint(model.decision_function(points))
    winner = np.where(votes.max(axis=1) == 2, votes.argmax(axis=1), 3).reshape(len(ys), len(xs))
    colours = ListedColormap([*(tint(colour, 0.2) for colour in PALETTE[:3]), tint(GREY, 1)])
    ax.pcolormesh(xs, ys, winner, cmap=colours, vmin=0, vmax=3)
    for (c, d), w, b, dashes in zip(
        pairs, model.coef_, model.intercept_, ["-", "--", ":"], strict=True
    ):
        foot = -b * w / (w @ w)
        along = foot + [-w[1], w[0]]
        ax.axline(foot, along, color=INK, lw=1.6, ls=dashes, label=f"{c} against {d}")


def plot_smo_step(ax: Axes, slope: float, curvature: float, room: float, title: str) -> None:
    """The gain of a step against its length, the box constraint, and the step that is taken."""
    top = slope / curvature
    lengths = np.linspace(0, 2 * top, 100)
    step = min(top, room)

    def gain(length: Any) -> Any:
        return slope * length - curvature * length**2 / 2

    ax.plot(lengths, gain(lengths), color=BLUE)
    ax.axvspan(room, 2 * top, color=ORANGE, alpha=0.15, lw=0)
    ax.axvline(room, color=ORANGE)
    ax.text((room + 2 * top) / 2, 1.04 * gain(top), "outside\nthe box", ha="center")
    ax.plot(step, gain(step), "o", ms=12, color=GREEN, zorder=3)
    ax.set(xlim=(0, 2 * top), ylim=(0, 1.25 * gain(top)), title=title)
    ax.set(xlabel="step δ", ylabel="gain in $L_d$")
