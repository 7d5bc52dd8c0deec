"""A Markov chain as a state machine, and unrolled in time as a trellis.

Serves lecture 13.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from amlcourse.plots.states import colours
from amlcourse.plots.style import GREY, INK, tint

RADIUS = 0.34


def _places(n_states: int) -> np.ndarray:
    """Clockwise from the top of the unit circle, as complex numbers."""
    return 1j * np.exp(-2j * np.pi * np.arange(n_states) / n_states)


def machine_axes(ax: Axes, names: Sequence[str]) -> None:
    """Draw the states in a ring."""
    places = _places(len(names))
    ax.set(xlim=(-1.65, 1.65), ylim=(places.imag.min() - 0.8, 1.8), aspect="equal")
    ax.set_axis_off()
    for k, (place, name) in enumerate(zip(places, names, strict=True)):
        ax.add_patch(Circle((place.real, place.imag), RADIUS, color=colours(k)))
        ax.text(place.real, place.imag, name, ha="center", va="center", color="white", size=11)


def plot_transitions(ax: Axes, transition: np.ndarray, numbers: bool = False) -> None:
    """An arrow for each step that can happen: the more probable, the thicker."""
    places, along = _places(len(transition)), np.linspace(0, 1, 60)
    for (j, k), p in np.ndenumerate(transition):
        if p == 0:
            continue
        start, end = places[j], places[k]
        if j == k:
            curve = start * (1.48 - 0.23 * np.exp(-2j * np.pi * along))
            label = 1.48 * start + (0.58 if j == 0 else -0.42j)
        else:
            # Clockwise arrows bow out of the ring. The others are straight, to leave room inside.
            bow, aside = (0.8, 0.5 + 0.35j) if (end / start).imag < 0 else (0, 0.39 + 0.145j)
            curve = start + (end - start) * (along + 1j * bow * along * (1 - along))
            label = start + (end - start) * aside
        curve = curve[np.minimum(abs(curve - start), abs(curve - end)) > RADIUS + 0.07]
        heading, width = np.angle(curve[-1] - curve[-3], deg=True), 0.7 + 4 * np.sqrt(p)
        head: dict = {"marker": (3, 0, heading - 90), "markevery": [-1], "ms": 8 + 1.6 * width}
        ax.plot(curve.real, curve.imag, color=colours(j), lw=width, mew=0, **head)
        if numbers:
            look: dict = {"ha": "center", "va": "center", "size": 11, "color": colours(j)}
            ax.text(label.real, label.imag, f"{p:.2f}", **look)


def plot_trellis(ax: Axes, names: Sequence[str], length: int, step: int, state: int) -> None:
    """All states at all times, with the edges into one state at one step picked out."""
    K = len(names)
    for t, j, k in np.ndindex(length - 1, K, K):
        chosen = (t + 2, k) == (step, state)
        colour, width = (INK, 3) if chosen else (tint(GREY, 0.35), 1)
        ax.plot([t + 1, t + 2], [j, k], color=colour, lw=width, zorder=1 + chosen)
    for k in range(K):
        ax.plot(range(1, length + 1), [k] * length, "o", color=colours(k), ms=20, zorder=3)
    ax.plot(step, state, "o", mfc="none", mec=INK, mew=2.5, ms=27, zorder=4)
    ax.set(xticks=range(1, length + 1), xlabel="time step t", ylim=(K - 0.6, -0.4))
    ax.set_yticks(range(K), names)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
