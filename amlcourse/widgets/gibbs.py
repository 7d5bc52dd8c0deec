"""The sweeps of the HDP-HMM's Gibbs sampler, replayed.

Serves lecture 14.
"""

from functools import lru_cache

import numpy as np

from amlcourse import datasets
from amlcourse.hmm import HDPHMM, hamming_distance, match_states
from amlcourse.hmm.hdp import HDPStep
from amlcourse.plots.states import plot_series, plot_strip, renumbered, strip_axes
from amlcourse.plots.style import BLUE, GREY, INK, tint
from amlcourse.widgets.controls import Steps, choice
from amlcourse.widgets.explorer import Explorer
from amlcourse.widgets.seeded import Seeded

SWEEPS, N_STATES, TRUNCATION = 200, 4, 20
SAMPLERS: dict[str, dict] = {
    "plain: κ = 0": {"kappa": 0, "merge": False},
    "sticky: κ learned": {"merge": False},
    "sticky, with merges in burn-in": {},
}


@lru_cache
def series() -> tuple[np.ndarray, np.ndarray]:
    return datasets.switching(N_STATES, 600, n_channels=1, stay=0.97)


@lru_cache
def run(sampler: str, seed: int) -> list[HDPStep]:
    model = HDPHMM(n_iter=SWEEPS, n_chains=1, start="random", random_state=seed)
    return model.set_params(**SAMPLERS[sampler]).fit(series()[0]).trace_


@lru_cache
def state_counts(sampler: str, seed: int) -> list[int]:
    return [step.n_states for step in run(sampler, seed)]


class GibbsExplorer(Seeded, Explorer):
    def __init__(self, seed: int = 0) -> None:
        self.sweep = Steps("Sweep", SWEEPS - 1, value=20, interval_ms=100)
        self.sampler = choice("Sampler", SAMPLERS)
        self.seed = seed
        super().__init__(
            "A series coloured by the states of one Gibbs sweep, strips of the true and sampled "
            "states, and the number of states in use against the sweep.",
            controls=[self.sweep, self.sampler, self.button("New chain", self.reseed)],
        )

    def setup(self) -> None:
        axes = self.figure.subplot_mosaic("yn;zn", height_ratios=(4, 1), width_ratios=(5, 2))
        self.ax, self.strip_ax, self.count_ax = axes["y"], axes["z"], axes["n"]
        y, z = series()
        self.ax.set(xlim=(-0.5, len(y) - 0.5), ylim=(y.min() - 1, y.max() + 1), xticks=[])
        self.ax.set_ylabel("reading")
        strip_axes(self.strip_ax, ["truth", "sample"], len(y))
        plot_strip(self.strip_ax, z, 0)
        self.count_ax.set(xlim=(-5, SWEEPS + 5), ylim=(0, TRUNCATION + 1), yticks=range(0, 21, 4))
        self.count_ax.set(xlabel="sweep", ylabel="states in use (dashed: truth)")
        self.count_ax.axhline(N_STATES, color=GREY, ls="--", lw=1.2)

    def draw(self) -> str:
        (y, z), i = series(), self.sweep.value
        step = run(self.sampler.value, self.seed)[i]
        counts, states = state_counts(self.sampler.value, self.seed), step.states[0]
        shown = renumbered(states, match_states(z, states), N_STATES)
        plot_series(self.ax, y, shown)
        plot_strip(self.strip_ax, shown, 1)
        self.count_ax.plot(counts, color=tint(BLUE, 0.3), lw=1.3)
        self.count_ax.plot(counts[: i + 1], color=BLUE, lw=1.3)
        self.count_ax.plot(i, counts[i], "o", color=INK)
        return (
            f"States in use: {counts[i]}  ·  changes: {np.count_nonzero(np.diff(states))} "
            f"(truth: {np.count_nonzero(np.diff(z))})  ·  Hamming distance "
            f"{hamming_distance(z, states):.2f}  ·  κ = {step.kappa:.0f}"
        )
