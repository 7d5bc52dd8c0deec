"""Images as bags of visual words, and a score for the clusters found among them."""

from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.metrics.cluster import contingency_matrix
from sklearn.utils.validation import check_is_fitted

from amlcourse._engine.limits import require_whole
from amlcourse._engine.parallel import map_pieces, slices
from amlcourse.vision.images import as_images

PATCHES_PER_WORD = 50  # sampled to learn the vocabulary


class VisualWords(TransformerMixin, BaseEstimator):
    """Describes an image by how often each of `n_words` typical patches occurs in it.

    `fit` finds the `words_` (n_words, size, size) by k-means on patches of images (N, H, W).
    """

    def __init__(
        self, n_words: int = 400, size: int = 11, stride: int = 1, random_state: Any = None
    ) -> None:
        self.n_words = n_words
        self.size = size
        self.stride = stride
        self.random_state = random_state

    def fit(self, images: Any, y: Any = None) -> Self:
        for name in ("n_words", "size", "stride"):
            require_whole(name, getattr(self, name))
        patches, rng = self._patches(images), np.random.default_rng(self.random_state)
        count = int(np.prod(patches.shape[:3]))
        if count < self.n_words:
            raise ValueError(f"The images have {count} patches, too few for {self.n_words} words.")
        chosen = rng.choice(count, min(count, PATCHES_PER_WORD * self.n_words), replace=False)
        sample = patches[np.unravel_index(chosen, patches.shape[:3])].reshape(len(chosen), -1)
        kmeans = KMeans(self.n_words, init="random", n_init=1, max_iter=10)
        kmeans.set_params(random_state=rng.integers(2**31)).fit(sample)
        self.words_ = kmeans.cluster_centers_.reshape(-1, self.size, self.size)
        return self

    def quantise(self, images: Any) -> np.ndarray:
        """The nearest word to every patch, as (N, rows, columns)."""
        check_is_fitted(self)
        patches, words = self._patches(images), self.words_.reshape(len(self.words_), -1)
        half_lengths = (words**2).sum(axis=1) / 2

        def nearest(some: slice) -> np.ndarray:
            scores = patches[some].reshape(-1, self.size**2) @ words.T
            scores -= half_lengths
            return scores.argmax(axis=1)

        found = map_pieces(nearest, slices(len(patches), 8))
        return np.concatenate(found).reshape(patches.shape[:3])

    def transform(self, images: Any) -> np.ndarray:
        """The (N, n_words) histograms. Each row sums to 1."""
        word_maps = self.quantise(images)
        counts = [
            np.bincount(word_map.ravel(), minlength=len(self.words_)) for word_map in word_maps
        ]
        return np.array(counts) / word_maps[0].size

    def _patches(self, images: Any) -> np.ndarray:
        images = as_images(images).astype(np.float32)
        if min(images.shape[1:]) < self.size:
            raise ValueError(f"No patch of size {self.size} fits in images of {images.shape[1:]}.")
        windows = sliding_window_view(images, (self.size, self.size), axis=(1, 2))
        return windows[:, :: self.stride, :: self.stride]


def conditional_entropy(classes: Any, clusters: Any) -> float:
    """H(class | cluster) in bits: the uncertainty about the class that is left, given the cluster.

    >>> conditional_entropy(["a", "b", "c", "c"], [0, 0, 1, 1])
    0.5
    """
    counts = contingency_matrix(classes, clusters)
    return float(np.sum(counts * np.log2(counts.sum(axis=0) / counts.clip(1))) / counts.sum())
