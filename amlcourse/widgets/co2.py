"""Forecasting the Mauna Loa record: what each kernel assumes about years that it has not seen.

Serves lecture 8.
"""

import numpy as np

from amlcourse import datasets
from amlcourse.kernels import RBF, Kernel, Linear, Polynomial, Warped
from amlcourse.plots.tube import plot_forecast, plot_record
from amlcourse.svm import SVR
from amlcourse.widgets.controls import choice, int_slider, log_slider
from amlcourse.widgets.explorer import Explorer


def _on_circle(decades: np.ndarray) -> np.ndarray:
    return np.hstack([np.cos(20 * np.pi * decades), np.sin(20 * np.pi * decades)])


SEASON = Warped(RBF(1.5), _on_circle)
KERNELS: dict[str, Kernel] = {
    "narrow RBF": RBF(0.03),
    "wide RBF": RBF(3.0),
    "line + season": Linear() + SEASON,
    "parabola + season": Polynomial(2) + SEASON,
}


class CO2Explorer(Explorer):
    """Trains on every fourth week before a chosen year, and forecasts the rest."""

    def __init__(self) -> None:
        self.kernel = choice("Kernel", KERNELS.keys(), "line + season")
        self.split = int_slider("Train until", 1990, 1965, 2000)
        self.epsilon = log_slider("ε (ppm)", 0.5, 0.1, 10)
        super().__init__(
            "The CO2 record, with an SVR's fit before a chosen year and its forecast after it.",
            controls=[self.kernel, self.split, self.epsilon],
        )

    def setup(self) -> None:
        self.ax = self.figure.subplots()
        plot_record(self.ax, *datasets.co2())
        self.year, self.ppm = (column[::4] for column in datasets.co2())

    def draw(self) -> str:
        X, past = (self.year[:, None] - 1980) / 10, self.year < self.split.value
        model = SVR(10.0, self.epsilon.value, KERNELS[self.kernel.value])
        f = model.fit(X[past], self.ppm[past]).predict(X)
        plot_forecast(self.ax, self.year, f, self.split.value, self.epsilon.value)
        error = np.abs(f - self.ppm)
        return (
            f"Mean error {error[past].mean():.1f} ppm in training (blue) and "
            f"{error[~past].mean():.1f} ppm in the forecast (orange)\n"
            f"{len(model.support_)} support vectors of {past.sum()}"
        )
