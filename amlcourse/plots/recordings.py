"""Several recordings: their paths, and which of them shows which behaviour.

Serves lecture 15.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from amlcourse.plots.states import colours, plot_strip, strip_axes
from amlcourse.plots.style import INK


def recording_axes(ax: Axes, paths: Sequence[np.ndarray]) -> None:
    """Make room for a row for each recording."""
    strip_axes(ax, [str(i + 1) for i in range(len(paths))], max(map(len, paths)))
    ax.set_ylabel("recording")


def plot_recordings(ax: Axes, paths: Sequence[np.ndarray]) -> None:
    """A strip for each recording, with the number of the behaviour on each long stretch."""
    recording_axes(ax, paths)
    look: dict = {"ha": "center", "va": "center", "size": 10}
    for i, path in enumerate(paths):
        plot_strip(ax, path, i)
        for stretch in np.split(np.arange(len(path)), np.flatnonzero(np.diff(path)) + 1):
            if len(stretch) > 0.035 * ax.get_xlim()[1]:
                k = path[stretch[0]]
                ink = INK if colours(k).mean() > 0.52 else "white"
                ax.text(stretch.mean(), i, str(k), color=ink, **look)


def plot_found(ax: Axes, truth: Sequence[np.ndarray], found: Sequence[np.ndarray]) -> None:
    """For each recording, the path that was found, underlined where it is not the true one."""
    for i, (labels, path) in enumerate(zip(truth, found, strict=True)):
        plot_strip(ax, path, i - 0.02, 0.42)
        edges = np.flatnonzero(np.diff(labels != path, prepend=False, append=False)).reshape(-1, 2)
        spans = [(start - 0.5, end - start) for start, end in edges]
        ax.broken_barh(spans, (i + 0.23, 0.09), fc=INK, lw=0)


def feature_axes(ax: Axes, n_rows: int, n_columns: int) -> None:
    """Make room for a matrix of recordings by behaviours."""
    ax.set(xlim=(-0.6, n_columns - 0.4), ylim=(n_rows - 0.5, -0.5), xlabel="behaviour", yticks=[])
    ax.set_xticks(range(0, n_columns, 1 + n_columns // 9))


def plot_features(ax: Axes, features: np.ndarray, size: float = 14) -> None:
    """A square in the behaviour's colour wherever a recording has it."""
    rows, columns = np.nonzero(features)
    ax.scatter(columns, rows, size**2, colours(columns), marker="s", lw=0)


def plot_true_features(ax: Axes, features: np.ndarray, size: float = 14) -> None:
    """Boxes for the squares of `plot_features` to fill."""
    rows, columns = np.nonzero(features)
    ax.plot(columns, rows, "s", ms=size + 3, mfc="none", mec=INK, mew=0.9)


def plot_change(ax: Axes, features: np.ndarray, entries: Sequence[tuple[int, int]]) -> None:
    """A small feature matrix with these (row, column) entries flipped, and boxed."""
    flipped = np.zeros(features.shape, dtype=bool)
    for entry in entries:
        flipped[entry] = True
    feature_axes(ax, *features.shape)
    plot_features(ax, features != flipped, size=18)
    plot_true_features(ax, flipped, size=21)
