"""The clusters that each kernel finds among the same bags of visual words.

Serves lecture 11.
"""

from functools import cache

import numpy as np

from amlcourse import datasets
from amlcourse.kernelized import KernelKMeans
from amlcourse.kernels import RBF, ChiSquared, Linear
from amlcourse.plots.galleries import plot_image_clusters
from amlcourse.vision.words import VisualWords, conditional_entropy
from amlcourse.widgets.controls import choice
from amlcourse.widgets.explorer import Explorer

SMALL_SAMPLE = 500


class ImageClusterExplorer(Explorer):
    """One row a cluster. The labels name the rows afterwards, and play no part in finding them.

    `histograms` are those of the first pictures of `datasets.fashion()`: by default of a few
    hundred, with a small vocabulary.
    """

    def __init__(self, histograms: np.ndarray | None = None) -> None:
        count = SMALL_SAMPLE if histograms is None else len(histograms)
        self.images, labels = (part[:count] for part in datasets.fashion())
        self.classes = np.array(datasets.CLOTHES)[labels]
        if histograms is None:
            histograms = VisualWords(200, random_state=0).fit_transform(self.images)
        kernels = {
            "chi-squared": ChiSquared(),
            "linear": Linear(),
            "RBF": RBF.scaled_to(histograms),
        }

        @cache
        def clusters(name: str) -> np.ndarray:
            return KernelKMeans(10, kernels[name], random_state=0).fit_predict(histograms)

        self.clusters, self.kernel = clusters, choice("Kernel", kernels.keys())
        super().__init__(
            "Ten rows of pictures of clothing. Each row holds the first members of one cluster.",
            controls=[self.kernel],
        )

    def setup(self) -> None:
        self.ax = self.figure.subplots()
        self.ax.set_axis_off()

    def draw(self) -> str:
        clusters = self.clusters(self.kernel.value)
        plot_image_clusters(self.ax, self.images, clusters, self.classes)
        sizes = np.bincount(clusters)
        return (
            f"Conditional entropy {conditional_entropy(self.classes, clusters):.2f} bits  ·  "
            f"{len(clusters):,} images in clusters of {sizes.min()} to {sizes.max()}"
        )
