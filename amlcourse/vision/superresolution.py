"""Enlarging faces: bicubic interpolation, the slide's recipe, and kernel ridge on patches.

Images are stacks (N, H, W) of grey values in [0, 1].
"""

from itertools import product
from typing import Any, Self

import numpy as np
from PIL import Image
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from amlcourse._engine.parallel import map_pieces
from amlcourse.kernelized import KernelPCA, KernelRidge
from amlcourse.kernels import RBF
from amlcourse.kernels.estimator import KernelLike
from amlcourse.vision.images import as_images

FACTOR = 4
PATCH, STRIDE = 4, 2  # in pixels of the small image


def shrink(images: Any) -> np.ndarray:
    """What a coarse camera sees: each pixel is the mean of 4 by 4."""
    images = as_images(images)
    n, height, width = images.shape
    if height % FACTOR or width % FACTOR:
        raise ValueError(f"The sides must be multiples of {FACTOR}, not {height} and {width}.")
    return images.reshape(n, height // FACTOR, FACTOR, width // FACTOR, FACTOR).mean(axis=(2, 4))


def _stretch(length: int) -> np.ndarray:
    """The matrix that enlarges a column of pixels by bicubic interpolation."""
    identity = Image.fromarray(np.eye(length, dtype=np.float32))
    return np.asarray(identity.resize((length, FACTOR * length), Image.Resampling.BICUBIC), float)


def bicubic(small: Any) -> np.ndarray:
    """Enlarge 4 times by interpolation, which knows nothing about faces."""
    small = as_images(small)
    return _stretch(small.shape[1]) @ small @ _stretch(small.shape[2]).T


def back_project(large: np.ndarray, small: np.ndarray) -> np.ndarray:
    """Add the smooth correction after which `large` shrinks to exactly `small`."""
    down, across = (
        up @ np.linalg.inv(up.reshape(-1, FACTOR, up.shape[1]).mean(axis=1))
        for up in map(_stretch, small.shape[1:])
    )
    return large + down @ (small - shrink(large)) @ across.T


def psnr(images: np.ndarray, truth: np.ndarray) -> float:
    """The peak signal-to-noise ratio -10 log10(mean squared error) in dB, averaged over images."""
    if np.shape(images) != np.shape(truth):
        raise ValueError(f"The images have shape {np.shape(images)}, the truth {np.shape(truth)}.")
    truth = as_images(truth if np.ndim(truth) == 3 else [truth])
    errors = ((np.clip(images, 0, 1) - truth) ** 2).mean(axis=(1, 2))
    with np.errstate(divide="ignore"):  # an exact image scores infinity
        return float(np.mean(-10 * np.log10(errors)))


def project(model: KernelPCA, images: np.ndarray) -> np.ndarray:
    """The pre-images of the closest points in the subspace that `model` has learnt."""
    rows = images.reshape(len(images), -1)
    return model.inverse_transform(model.transform(rows)).reshape(images.shape)


class PatchRidge(BaseEstimator):
    """Learns the detail that interpolation misses, by one kernel ridge for each patch of the face.

    A model reads 4 by 4 small pixels, less their mean, and writes the 16 by 16 that they cover.
    Overlapping answers are blended. Each training face is also used mirrored, and moved by each
    of `shifts` (rows, columns). The default kernel, RBF(0.35), and alpha did well on people 23 to
    30 of `datasets.faces`, after training on people 1 to 22.
    """

    def __init__(
        self,
        kernel: KernelLike = None,
        alpha: float = 1.0,
        shifts: tuple = ((0, 0), (1, 1), (-1, -1)),
    ) -> None:
        self.kernel = kernel
        self.alpha = alpha
        self.shifts = shifts

    def fit(self, faces: Any, y: Any = None) -> Self:
        """Learn from large faces alone, by shrinking them."""
        large = _variations(as_images(faces), self.shifts)
        small = shrink(large)
        if min(small.shape[1:]) < PATCH:
            raise ValueError(f"The faces must be at least {FACTOR * PATCH} pixels a side.")
        detail = large - back_project(bicubic(small), small)

        kernel = RBF(0.35) if self.kernel is None else self.kernel

        def fit_place(place: tuple[int, ...]) -> KernelRidge:
            targets = _window(detail, place, FACTOR).reshape(len(large), -1)
            return KernelRidge(self.alpha, kernel).fit(_features(small, place), targets)

        places = list(product(*map(_starts, small.shape[1:])))
        self.models_ = dict(zip(places, map_pieces(fit_place, places), strict=True))
        self.small_shape_ = small.shape[1:]
        return self

    def predict(self, small: Any) -> np.ndarray:
        """Enlarge small faces 4 times."""
        check_is_fitted(self)
        small = as_images(small)
        if small.shape[1:] != self.small_shape_:
            raise ValueError(f"This model enlarges {self.small_shape_}, not {small.shape[1:]}.")
        smooth = back_project(bicubic(small), small)
        detail, total = np.zeros_like(smooth), np.zeros_like(smooth[:1])
        taper = np.hanning(FACTOR * PATCH + 2)[1:-1]  # a model knows its patch's centre best
        weight = np.outer(taper, taper)
        for place, model in self.models_.items():
            patches = model.predict(_features(small, place)).reshape(-1, *weight.shape)
            _window(detail, place, FACTOR)[:] += weight * patches
            _window(total, place, FACTOR)[:] += weight
        return back_project(smooth + detail / total, small).clip(0, 1)


def _variations(faces: np.ndarray, shifts: tuple) -> np.ndarray:
    """A shift by less than 4 pixels gives a new small image, and so a new example."""
    reach, (_, height, width) = np.abs(shifts).max(), faces.shape
    padded = np.pad(faces, ((0, 0), (reach, reach), (reach, reach)), mode="edge")
    moved = np.concatenate(
        [padded[:, i : i + height, j : j + width] for i, j in reach + np.array(shifts)]
    )
    return np.concatenate([moved, moved[:, :, ::-1]])


def _starts(length: int) -> list[int]:
    return [*range(0, length - PATCH, STRIDE), length - PATCH]


def _window(images: np.ndarray, place: tuple[int, ...], scale: int = 1) -> np.ndarray:
    rows, columns = (slice(scale * start, scale * (start + PATCH)) for start in place)
    return images[:, rows, columns]


def _features(small: np.ndarray, place: tuple[int, ...]) -> np.ndarray:
    patches = _window(small, place).reshape(len(small), -1)
    return patches - patches.mean(axis=1, keepdims=True)
