"""EM, one iteration at a time, for a mixture and for an HMM on the same frames.

Serves lecture 13.
"""

from functools import lru_cache

import numpy as np

from amlcourse import datasets
from amlcourse._engine.hmm.runs import EMStep
from amlcourse.hmm import HMM, hamming_distance, match_states
from amlcourse.plots.states import plot_by_state, plot_gaussians, plot_strip, renumbered, strip_axes
from amlcourse.plots.style import BLUE, GREY, INK, tint
from amlcourse.widgets.controls import Steps, choice
from amlcourse.widgets.explorer import Explorer

LAST = 40
FLOOR = -4.5
STARTS: dict[str, list] = {
    "close together": [[-0.2, 0], [0, 0.2], [0.2, 0]],
    "in a row below": [[-2.5, -2], [0, -2.5], [2.5, -2]],
    "one far away": [[-1, 0], [1, 0], [4, -4]],
    "all the same": [[0, 0], [0, 0], [0, 0]],
}


@lru_cache
def frames() -> tuple[np.ndarray, np.ndarray]:
    y, z = datasets.switching(3, 300, stay=0.93, separation=2.5)
    return y - y.mean(axis=0), z


@lru_cache
def run(model: str, start: str) -> list[EMStep]:
    """A mixture is an HMM whose sequences have one frame each."""
    y, _ = frames()
    guess = HMM.from_parameters(np.full(3, 1 / 3), np.full((3, 3), 1 / 3), STARTS[start])
    sequences = y if model == "HMM" else list(y[:, None])
    return HMM(3, n_iter=LAST, tol=0, start=guess).fit(sequences).trace_


class EMExplorer(Explorer):
    def __init__(self) -> None:
        self.step = Steps("Iteration", LAST, interval_ms=250)
        self.model = choice("Model", ["mixture", "HMM"])
        self.start = choice("Initial means", STARTS)
        super().__init__(
            "Three Gaussians move onto the frames as the log-likelihood climbs. Strips compare "
            "the true states with the most probable ones.",
            controls=[self.step, self.model, self.start],
        )

    def setup(self) -> None:
        axes = self.figure.subplot_mosaic("yl;yz", height_ratios=(3, 1), width_ratios=(4, 5))
        self.ax, self.curve_ax, self.strip_ax = axes["y"], axes["l"], axes["z"]
        self.ax.set(xlim=(-5, 6.5), ylim=(-6.5, 5), xlabel="channel 1", ylabel="channel 2")
        self.ax.set_aspect("equal")
        self.curve_ax.set(xlim=(-1, LAST + 1), ylim=(FLOOR, -2.9), xlabel="iteration")
        self.curve_ax.set_title("log-likelihood (dashed: other model)")
        y, z = frames()
        strip_axes(self.strip_ax, ["truth", "found"], len(y))
        plot_strip(self.strip_ax, z, 0)

    def draw(self) -> str:
        (y, z), model = frames(), self.model.value
        traces = {name: run(name, self.start.value) for name in self.model.options}
        step = traces[model][self.step.value]
        for name, trace in traces.items():
            curve = [each.log_probability / len(y) for each in trace]
            line, shade = ("-", BLUE) if name == model else ("--", GREY)
            self.curve_ax.plot(curve, line, color=tint(shade, 0.25))
            self.curve_ax.plot(curve[: step.iteration + 1], line, color=shade)
        self.curve_ax.plot(step.iteration, step.log_probability / len(y), "o", color=INK)
        # Colours follow the end of the run, so that they stay put while it plays.
        partners = match_states(z, np.concatenate(traces[model][-1].states))
        colour = renumbered(np.arange(3), partners, 3)
        states = np.concatenate(step.states)
        plot_by_state(self.ax, y[:, 0], y[:, 1], colour[states])
        plot_gaussians(self.ax, step.emissions.means, step.emissions.covariances, colour)
        plot_strip(self.strip_ax, colour[states], 1)
        below = " (below the picture)" if step.log_probability / len(y) < FLOOR else ""
        return (
            f"Log-likelihood {step.log_probability / len(y):.3f} per frame{below}  ·  "
            f"{hamming_distance(z, states):.0%} of the frames are in the wrong state"
        )
