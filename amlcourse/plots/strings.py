"""Strings with their shared features, and the letters of aligned DNA.

Serves lecture 6.
"""

import warnings
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from amlcourse.plots.style import BLUE, GREEN, INK, ORANGE, PURPLE, YELLOW, tint

BASES = {
    "A": tint(GREEN, 0.6),
    "C": tint(BLUE, 0.3),
    "G": tint(YELLOW, 0.7),
    "T": tint(PURPLE, 0.7),
}
MOST_MARKED = 4


@lru_cache(maxsize=512)
def _glyph(letter: str) -> Path:
    """The outline of a letter in a cell one unit wide. Outlines draw much faster than texts."""
    shown = "␣" if letter.isspace() else letter if letter.isprintable() else "?"
    with warnings.catch_warnings(action="ignore"):  # a letter that the font lacks is drawn as a box
        return TextPath((0.1, 0), shown, size=1.35, prop=FontProperties("DejaVu Sans Mono"))


def _write(ax: Axes, text: str, x: float, y: float, width: float = 1, height: float = 1) -> None:
    glyphs = [
        Path(np.add(glyph.vertices, (i, 0)) * (width, height) + (x, y), glyph.codes)
        for i, glyph in enumerate(map(_glyph, text))
    ]
    ax.add_artist(PathPatch(Path.make_compound_path(*glyphs), fc=INK, lw=0, zorder=3))


def plot_string(
    ax: Axes, text: str, y: float, found: Sequence[Sequence[int]], colour: str, side: int
) -> None:
    """Write letter i at (i, y). Shade the places in `found`, and join each on that `side`."""
    for i in {i for places in found for i in places}:
        ax.add_artist(Rectangle((i, y - 0.35), 1, 1.55, fc=tint(colour, 0.3), lw=0))
    _write(ax, text, 0, y)
    for row, places in enumerate(found[:MOST_MARKED]):
        height = y + 0.42 + side * (1.0 + 0.3 * row)
        ax.plot(np.add(places, 0.5), [height] * len(places), "o-", color=colour, ms=4, lw=1.2)


def plot_feature_pairs(ax: Axes, pairs: dict[str, tuple[float, float]], chosen: int) -> None:
    """In slot i, two bars of at most height 1 for a feature's value in x and z, and its name."""
    top = max(max(pair) for pair in pairs.values())
    ax.add_artist(Rectangle((chosen, -0.3), 1, 1.6, fc=tint(GREEN, 0.15), lw=0, zorder=0))
    for i, (name, pair) in enumerate(pairs.items()):
        for left, value, colour in zip((0.17, 0.52), pair, (BLUE, ORANGE), strict=True):
            ax.add_artist(Rectangle((i + left, 0), 0.31, value / top, fc=colour, lw=0))
        _write(ax, name, i + 0.5 - 0.055 * len(name), -0.21, 0.11, 0.11)
        values = f"{pair[0]:.2g} × {pair[1]:.2g}"
        ax.text(i + 0.5, max(pair) / top + 0.04, values, ha="center", size=11)


def plot_letter_shares(ax: Axes, windows: Sequence[str], first: int = 1) -> None:
    """Stack the frequencies of A, C, G and T at each position, and name a dominant letter."""
    letters = np.array(windows, dtype=str)[:, None].view("U1")
    edges = np.arange(letters.shape[1] + 1) + first - 0.5
    below = np.zeros(letters.shape[1])
    height = 2 * ax.bbox.width / len(below) / ax.bbox.height  # twice as tall as a place is wide
    for base, colour in BASES.items():
        frequency = (letters == base).mean(axis=0)
        outline = np.r_[np.repeat(below, 2), np.repeat(below + frequency, 2)[::-1]]
        steps = np.repeat(edges, 2)[1:-1]
        ax.fill(np.r_[steps, steps[::-1]], outline, color=colour, lw=0, label=base)
        for place in np.flatnonzero(frequency > 0.6).tolist():
            bottom = below[place] + (frequency[place] - height) / 2
            _write(ax, base, edges[place], bottom, 1, height)
        below += frequency


def letter_axes(ax: Axes, first: int, last: int, title: str = "") -> None:
    """Prepare `ax` for the places from `first` to `last`."""
    ax.set(
        xlim=(first - 0.5, last + 0.5), ylim=(0, 1), yticks=[0, 1], ylabel="frequency", title=title
    )


def letter_legend(ax: Axes) -> None:
    """Put a key to the four letters below the figure, in the order in which they are stacked."""
    key = [Rectangle((0, 0), 1, 1, fc=colour, label=base) for base, colour in BASES.items()]
    ax.figure.legend(handles=key, loc="outside lower center", ncols=4)
