"""Labelling a noisy signal: each position alone, against the best chain.

Serves lecture 9.
"""

import numpy as np
from matplotlib.lines import Line2D

from amlcourse import datasets
from amlcourse.plots.plane import RING, plot_points
from amlcourse.plots.style import BLUE, GREY, ORANGE, tint
from amlcourse.svm import best_chain
from amlcourse.widgets.controls import checkbox, slider
from amlcourse.widgets.explorer import Explorer
from amlcourse.widgets.points import Handles

LEVELS = np.arange(3)
TRUTH = {"color": tint(GREY, 0.35), "lw": 9, "label": "truth", "solid_capstyle": "butt"}
ALONE = {**RING, "mec": ORANGE, "ms": 11, "mew": 1.8, "label": "each position alone"}
CHAIN = {"color": BLUE, "marker": "o", "ms": 5, "label": "best chain"}


class ChainExplorer(Explorer):
    """Label k scores 2 k x - k^2 at a reading x, and every change of label has a penalty."""

    def __init__(self) -> None:
        self.penalty = slider("Penalty per change", 0, 0, 10, step=0.25)
        self.penalty.layout.width = "380px"
        self.augmented = checkbox("Loss-augmented inference")
        super().__init__(
            "Top: noisy readings of a signal with three levels. Bottom: the true labels, the best "
            "label of each position alone, and the best chain.",
            controls=[self.penalty, self.augmented],
        )

    def setup(self) -> None:
        self.ax, self.label_ax = self.figure.subplots(2, sharex=True, height_ratios=(3, 2))
        readings, self.truth = datasets.steps()
        self.positions = np.arange(len(readings))
        self.ax.set(xlim=(-1, len(readings)), ylim=(-1.5, 3.5), yticks=LEVELS, ylabel="reading")
        self.label_ax.set(ylim=(-0.5, 2.5), yticks=LEVELS, xlabel="position", ylabel="label")
        for ax in self.ax, self.label_ax:
            ax.plot(self.truth, **TRUTH)
        keys = [Line2D([], [], **look) for look in (TRUTH, ALONE, CHAIN)]
        self.figure.legend(handles=keys, loc="outside lower center", ncols=3)
        self.readings = Handles(self.ax, np.column_stack([self.positions, readings]))
        self.readings.help = "Drag a reading up or down. Keys: N selects the next, arrows move it."
        self.tools = [self.readings]

    def draw(self) -> str:
        self.readings.X[:, 0] = self.positions
        scores = 2 * self.readings.X[:, 1:] * LEVELS - LEVELS**2
        if self.augmented.value:
            scores += self.truth[:, None] != LEVELS
        alone = scores.argmax(axis=1)
        chain = best_chain(scores, self.penalty.value * (np.eye(3) - 1))
        plot_points(self.ax, self.readings.X, size=7)
        self.label_ax.plot(alone, **ALONE)
        self.label_ax.plot(chain, **CHAIN)
        return (
            f"Wrong labels: {np.sum(alone != self.truth)} alone, {np.sum(chain != self.truth)} in "
            f"the chain  ·  changes of label: {np.count_nonzero(np.diff(chain))}, "
            f"and {np.count_nonzero(np.diff(self.truth))} in truth"
        )
