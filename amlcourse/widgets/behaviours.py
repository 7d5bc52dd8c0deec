"""Segmentations of several recordings beside the truth: three models, and a BP-HMM's chain.

Serves lecture 15.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import ipywidgets
import numpy as np

from amlcourse import datasets
from amlcourse.datasets.sequences import Recordings
from amlcourse.hmm import BPHMM, HDPHMM, HMM, hamming_distance, match_states
from amlcourse.hmm.bp import BPStep
from amlcourse.plots.recordings import (
    feature_axes,
    plot_features,
    plot_found,
    plot_true_features,
    recording_axes,
)
from amlcourse.plots.states import plot_strip, renumbered
from amlcourse.widgets.controls import Steps, choice
from amlcourse.widgets.explorer import Explorer

SWEEPS = 20


class _Segmentation(Explorer):
    """`n_columns` is the most behaviours that the feature matrix will have to show."""

    def __init__(
        self, data: Recordings, n_columns: int, controls: Sequence[ipywidgets.Widget]
    ) -> None:
        self.data, self.n_columns = data, max(n_columns, len(data.behaviours))
        self.square = min(14, 125 / self.n_columns)
        super().__init__(
            "Left: the true behaviours of each recording above those found, with errors "
            "underlined. Right: which recording shows which behaviour.",
            controls=controls,
        )

    def setup(self) -> None:
        self.ax, self.feature_ax = self.figure.subplots(ncols=2, width_ratios=(2, 1))
        recording_axes(self.ax, self.data.labels)
        for i, labels in enumerate(self.data.labels):
            plot_strip(self.ax, labels, i - 0.36, 0.2)
        self.ax.set_title("thin: truth    thick: found    underlined: wrong")
        feature_axes(self.feature_ax, len(self.data.labels), self.n_columns)
        plot_true_features(self.feature_ax, self.data.features, self.square)
        self.feature_ax.set_title("box: truth    filled: found")

    def show(self, states: list[np.ndarray]) -> str:
        truth, n_true = self.data.labels, len(self.data.behaviours)
        joined = renumbered(np.concatenate(states), match_states(truth, states), n_true)
        paths = np.split(joined, np.cumsum([len(z) for z in states])[:-1])
        shown = np.array([np.isin(np.arange(max(joined.max() + 1, n_true)), z) for z in paths])
        plot_found(self.ax, truth, paths)
        plot_features(self.feature_ax, shown, self.square)
        missed = np.sum(self.data.features & ~shown[:, :n_true])
        surplus = shown.sum() - (self.data.features.sum() - missed)
        distance = hamming_distance(truth, states)
        return (
            f"Behaviours: {len(np.unique(joined))}  ·  Hamming distance {distance:.2f}  ·  "
            f"features: {missed} missed, {surplus} surplus"
        )


@lru_cache
def small_comparison() -> tuple[Recordings, dict[str, HMM | HDPHMM | BPHMM]]:
    data = datasets.lookalikes()
    models = {
        "HMM": HMM(len(data.behaviours), n_iter=50, random_state=0),
        "HDP-HMM": HDPHMM(n_iter=200, n_chains=2, random_state=0),
        "BP-HMM": BPHMM(n_iter=30, n_chains=1, random_state=0),
    }
    return data, {name: model.fit(data.sequences) for name, model in models.items()}


class ModelsExplorer(_Segmentation):
    """Compares named models that were fitted to `data`; by default, short fits to a small set."""

    def __init__(
        self,
        data: Recordings | None = None,
        models: Mapping[str, HMM | HDPHMM | BPHMM] | None = None,
    ) -> None:
        if (data is None) != (models is None):
            raise ValueError("Give both the recordings and the models fitted to them, or neither.")
        if data is None or models is None:
            data, models = small_comparison()
        self.models = models
        self.model = choice("Model", models)
        super().__init__(data, max(model.n_states_ for model in models.values()), [self.model])

    def draw(self) -> str:
        return self.show(self.models[self.model.value].states_)


@lru_cache
def chain_from_one_behaviour(seed: int) -> tuple[Recordings, list[BPStep]]:
    data = datasets.shared_behaviours(n_behaviours=6, length=150)
    model = BPHMM(n_iter=SWEEPS, n_chains=1, start="single", random_state=seed)
    return data, model.fit(data.sequences).trace_


class BirthExplorer(_Segmentation):
    """Replays a BP-HMM's chain that begins with a single behaviour."""

    def __init__(self, seed: int = 0) -> None:
        data, self.trace = chain_from_one_behaviour(seed)
        self.sweep = Steps("Sweep", SWEEPS, interval_ms=400)
        super().__init__(data, max(step.n_states for step in self.trace), [self.sweep])

    def draw(self) -> str:
        if self.sweep.value == 0:
            return self.show([np.zeros_like(labels) for labels in self.data.labels])
        step = self.trace[self.sweep.value - 1]
        moves = ", ".join(f"{step.moves.count(m)} × {m}" for m in dict.fromkeys(step.moves))
        return f"{self.show(step.states)}  ·  moves: {moves or 'none'}"
