"""How many states? The likelihood of the training frames against that of new ones.

Serves lecture 13.
"""

from functools import lru_cache

import numpy as np

from amlcourse import datasets
from amlcourse.hmm import HMM
from amlcourse.plots.states import plot_by_state, plot_gaussians
from amlcourse.plots.style import BLUE, GREY, ORANGE
from amlcourse.widgets.controls import choice, int_slider
from amlcourse.widgets.explorer import Explorer

COUNTS = range(1, 11)
LENGTHS = (150, 600)
FLOOR = -5.5


@lru_cache
def fits(length: int) -> tuple[np.ndarray, list[HMM], np.ndarray]:
    """The training frames, a model of each size, and their two scores per frame."""
    y, _ = datasets.switching(4, 2600, stay=0.9)
    y -= y.mean(axis=0)
    train, held_out = y[:length], y[max(LENGTHS) :]
    models = [HMM(K, n_iter=50, n_init=2, random_state=0).fit(train) for K in COUNTS]
    scores = [[model.score(part) / len(part) for model in models] for part in (train, held_out)]
    return train, models, np.array(scores)


class StateCountExplorer(Explorer):
    def __init__(self) -> None:
        self.count = int_slider("States K", 2, COUNTS[0], COUNTS[-1])
        self.length = choice("Training frames", LENGTHS)
        super().__init__(
            "Left: an HMM's Gaussians on its training frames. Right: with more states the training "
            "likelihood goes on rising, but the held-out likelihood peaks.",
            controls=[self.count, self.length],
        )

    def setup(self) -> None:
        self.ax, self.score_ax = self.figure.subplots(ncols=2)
        self.ax.set(xlim=(-8, 8), ylim=(-8, 8), xlabel="channel 1", ylabel="channel 2")
        self.ax.set(aspect="equal", xticks=range(-8, 9, 4), yticks=range(-8, 9, 4))
        self.score_ax.set(xlim=(0.5, 10.5), ylim=(FLOOR - 0.1, -2.3), xticks=COUNTS)
        self.score_ax.set(xlabel="states K", ylabel="log-likelihood per frame")
        self.score_ax.plot([], "o--", color=BLUE, label="training")
        self.score_ax.plot([], "s-", color=ORANGE, label="held out")
        self.figure.legend(loc="outside upper right", ncols=2)

    def draw(self) -> str:
        train, models, scores = fits(self.length.value)
        K = self.count.value
        model = models[K - 1]
        plot_by_state(self.ax, train[:, 0], train[:, 1], model.states_[0])
        plot_gaussians(self.ax, model.means_, model.covariances_)
        self.score_ax.axvline(K, color=GREY, lw=1)
        self.score_ax.plot(COUNTS, scores[0], "o--", color=BLUE)
        self.score_ax.plot(COUNTS, scores[1], "s-", color=ORANGE)
        seen, new = scores[:, K - 1]
        below = " (below the picture)" if new < FLOOR else ""
        return f"K = {K}: training {seen:.2f}, held out {new:.2f}{below}"
