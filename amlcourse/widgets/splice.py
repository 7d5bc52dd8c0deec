"""Splice sites with and without position: shift the windows, and compare two kernels.

Serves lecture 6.
"""

from functools import cache
from itertools import product

import numpy as np

from amlcourse import datasets
from amlcourse.kernels import Normalized, Positional, Spectrum
from amlcourse.plots.strings import letter_axes, letter_legend, plot_letter_shares
from amlcourse.plots.style import GREY, INK, PURPLE
from amlcourse.svm import SVC
from amlcourse.widgets.controls import choice, int_slider
from amlcourse.widgets.explorer import Explorer

MOST_SHIFT = 8
FIRST, LAST = MOST_SHIFT + 1, 60 - MOST_SHIFT
N_TRAIN = N_TEST = 700
KERNELS = {"positional": (Positional(3), INK, "o"), "spectrum": (Spectrum(5), PURPLE, "s")}
CLASSES = {"EI": "an intron starts", "IE": "an intron ends", "N": "neither"}


@cache
def shifted(shift: int) -> tuple[np.ndarray, np.ndarray]:
    """The middle of each window, cut out up to `shift` letters too far left or right."""
    X, y = (part[: N_TRAIN + N_TEST] for part in datasets.splice())
    errors = np.random.default_rng(0).integers(-shift, shift + 1, len(X))
    return np.array([x[FIRST - 1 + e : LAST + e] for x, e in zip(X, errors, strict=True)]), y


@cache
def accuracy(name: str, shift: int) -> float:
    X, y = shifted(shift)
    K = Normalized(KERNELS[name][0])(X)[:, :N_TRAIN]  # in one call, each window is cut up once
    model = SVC(kernel="precomputed").fit(K[:N_TRAIN], y[:N_TRAIN])
    return 100 * model.score(K[N_TRAIN:], y[N_TRAIN:])


class SpliceExplorer(Explorer):
    """Every shift is fitted beforehand. Once it has been chosen, it stays in the picture."""

    def __init__(self) -> None:
        for name, shift in product(KERNELS, range(MOST_SHIFT + 1)):
            accuracy(name, shift)
        self.accuracies = {name: np.full(MOST_SHIFT + 1, np.nan) for name in KERNELS}
        self.shift = int_slider("shift up to", 0, 0, MOST_SHIFT)
        self.label = choice(
            "Show", [(f"{label}: {name}", label) for label, name in CLASSES.items()]
        )
        super().__init__(
            "The letter frequencies at each position of the DNA windows, and the accuracy of two "
            "kernels as the windows are shifted at random.",
            controls=[self.shift, self.label],
        )

    def setup(self) -> None:
        self.letters, self.scores = self.figure.subplots(1, 2, width_ratios=[1.9, 1])
        letter_axes(self.letters, FIRST, LAST, "Letters of the class")
        self.letters.set_xlabel("position")
        letter_legend(self.letters)
        self.scores.set(xlim=(-0.4, MOST_SHIFT + 0.4), ylim=(45, 100), xlabel="shift up to")
        self.scores.set(title="Test accuracy (%)", xticks=range(0, MOST_SHIFT + 1, 2))
        y = shifted(0)[1][N_TRAIN:]
        self.scores.axhline(100 * np.mean(y == "N"), color=GREY, ls=":", label="always N")
        for name, (_, colour, marker) in KERNELS.items():
            self.scores.plot([], [], marker=marker, color=colour, label=name)
        self.scores.legend(loc="upper right")

    def draw(self) -> str:
        shift = self.shift.value
        X, y = shifted(shift)
        plot_letter_shares(self.letters, X[y == self.label.value].tolist(), FIRST)
        for name, (_, colour, marker) in KERNELS.items():
            self.accuracies[name][shift] = accuracy(name, shift)
            self.scores.plot(self.accuracies[name], marker=marker, color=colour)
        self.scores.axvline(shift, color=GREY, lw=14, alpha=0.2, zorder=0)
        scores = "  ·  ".join(f"{name} {accuracy(name, shift):.0f}%" for name in KERNELS)
        return f"Trained on {N_TRAIN} windows, tested on {N_TEST}:  {scores}"
