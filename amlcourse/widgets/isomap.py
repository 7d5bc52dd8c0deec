"""Isomap on the Swiss roll, with too few, enough and too many neighbours.

Serves lecture 12.
"""

from functools import cache

import numpy as np

from amlcourse import datasets
from amlcourse.kernelized import Isomap
from amlcourse.plots.embedding import plot_shaded
from amlcourse.plots.plane import plane, plot_segments
from amlcourse.plots.style import GREY, ORANGE
from amlcourse.widgets.controls import int_slider
from amlcourse.widgets.explorer import Explorer, Impossible

X, ALONG = datasets.swiss_roll(250)
VIEW = X[:, :2] + 0.18 * X[:, 2:]  # from a little beside the axis
SHORTCUT = 0.25  # an edge that skips this fraction of the sheet has jumped between its layers


@cache
def _fit(n_neighbors: int) -> Isomap:
    try:
        return Isomap(2, n_neighbors).fit(X)
    except ValueError:
        raise Impossible("The graph is disconnected. Take more neighbours.") from None


class IsomapExplorer(Explorer):
    """Colour shows the true position along the sheet, which Isomap is not told."""

    def __init__(self) -> None:
        self.neighbours = int_slider("Neighbours", 7, 2, 20)
        super().__init__(
            "A rolled-up sheet of points seen from its end, with the edges between neighbours, and"
            " the embedding that Isomap makes of it.",
            controls=[self.neighbours],
            size=(840, 350),
        )

    def setup(self) -> None:
        places = self.figure.add_gridspec(1, 2, width_ratios=(2, 3))
        # The first axes get the message when there is no map.
        self.flat, self.roll = (self.figure.add_subplot(places[n]) for n in (1, 0))
        plane(self.roll, (-3, 3.3), title="The roll, seen from one end")
        self.roll.set(xlabel="", ylabel="", xticks=[], yticks=[])
        plane(self.flat, (-11, 11), (-7, 7), title="Isomap")
        self.flat.set(xlabel="coordinate 1", ylabel="coordinate 2")

    def draw(self) -> str:
        plot_shaded(self.roll, VIEW, ALONG, size=16)
        model = _fit(self.neighbours.value)
        n, m = model.graph_.nonzero()
        n, m = n[n < m], m[n < m]
        jumps = np.abs(ALONG[n] - ALONG[m]) > SHORTCUT
        agreement = np.corrcoef(model.embedding_[:, 0], ALONG)[0, 1]
        V = model.embedding_ * np.sign(agreement)
        plot_shaded(self.flat, V, ALONG, size=16)
        for ax, points in [(self.roll, VIEW), (self.flat, V)]:
            plot_segments(ax, points[n[~jumps]], points[m[~jumps]], color=GREY, lw=0.4)
            plot_segments(ax, points[n[jumps]], points[m[jumps]], color=ORANGE, lw=2)
        return (
            f"Shortcuts between layers (thick, orange): {jumps.sum()} of {len(n):,} edges.\n"
            f"Correlation of coordinate 1 with the true position: {abs(agreement):.2f}"
        )
