"""Running times against the size of a problem.

Serves lecture 1.
"""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from amlcourse.plots.style import MARKERS


def plot_timings(
    ax: Axes, seconds: Mapping[int, Mapping[str, float]], xlabel: str, title: str = ""
) -> None:
    """Draw seconds[size][method] on logarithmic axes, with each curve's slope on the right."""
    sizes = sorted(seconds)
    for method, marker in zip(seconds[sizes[0]], MARKERS, strict=False):
        ms = np.array([1000 * seconds[size][method] for size in sizes])
        slope, _ = np.polyfit(np.log(sizes[-3:]), np.log(ms[-3:]), 1)  # one step alone is noisy
        ax.loglog(sizes, ms, marker=marker, label=f"{method}: slope {slope:z.1f}")
    ax.update_datalim([(sizes[0], 10 * ax.dataLim.ymax)])  # room for the legend
    ax.autoscale_view()
    ax.set(xlabel=xlabel, ylabel="milliseconds", title=title)
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.yaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()
    ax.grid(True)
    ax.legend(loc="upper left")
