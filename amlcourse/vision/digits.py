"""What we know about handwriting, as functions of 28 by 28 images held as rows of 784 pixels."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np
from scipy import ndimage
from sklearn.preprocessing import normalize

from amlcourse._engine.parallel import map_pieces, slices
from amlcourse.vision.images import SIDE, as_digits

CENTRE = (SIDE - 1) / 2


def _imagewise(function: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Apply a function of (n, 28, 28) images in small batches, and flatten each result to a row."""

    @wraps(function)
    def apply(X: Any, *args: Any, **kwargs: Any) -> np.ndarray:
        images = as_digits(X)
        batches = map_pieces(
            lambda rows: function(images[rows], *args, **kwargs), slices(len(images), 128)
        )
        return np.concatenate(batches).reshape(len(images), -1)

    return apply


@_imagewise
def deskew(images: np.ndarray) -> np.ndarray:
    """Shear each digit upright and centre it, so that its intensity has cov(row, column) = 0."""
    mass = images / np.maximum(images.sum(axis=(1, 2), keepdims=True), 1e-30)

    def mean(values: np.ndarray) -> np.ndarray:
        return (mass * values).sum(axis=(1, 2), keepdims=True)

    row, column = np.indices((SIDE, SIDE), dtype=np.float32)
    down, across = row - mean(row), column - mean(column)
    slant = mean(down * across) / np.maximum(mean(down**2), 1.0)
    source_row = row - CENTRE + mean(row)
    source_column = column - CENTRE + mean(column) + slant * (row - CENTRE)
    return np.array(
        [
            ndimage.map_coordinates(image, source, order=1, mode="grid-constant")
            for image, *source in zip(images, source_row, source_column, strict=True)
        ]
    )


@_imagewise
def blur(images: np.ndarray, width: float) -> np.ndarray:
    """Smooth with a Gaussian whose standard deviation is `width` pixels."""
    return ndimage.gaussian_filter(images, (0, width, width), mode="constant")


def shifted(X: Any, moves: Sequence[tuple[int, int]]) -> np.ndarray:
    """All the images moved by the first (down, right), then by the second, and so on."""
    reach = int(np.abs(moves).max())
    padded = np.pad(as_digits(X), [(0, 0), (reach, reach), (reach, reach)])
    copies = [padded[:, reach - down :, reach - right :][:, :SIDE, :SIDE] for down, right in moves]
    return np.concatenate(copies).reshape(-1, SIDE * SIDE)


@_imagewise
def orientation_histograms(
    images: np.ndarray, directions: int = 12, cells: int = 7, pooling: float = 0.5
) -> np.ndarray:
    """How much edge of each direction lies near each cell of a grid, as rows of unit length.

    Each pixel's gradient votes, by its length, for the two nearest directions. Votes are pooled
    by a Gaussian of `pooling` cell widths, so a stroke may move a little. The square root then
    stops a few strong edges from deciding every distance.
    """
    down, across = gradients(images)
    position = np.arctan2(down, across) * np.float32(directions / (2 * np.pi))
    apart = np.abs(
        position[:, None] % directions - np.arange(directions, dtype="f4")[:, None, None]
    )
    weight = np.maximum(0, 1 - np.minimum(apart, directions - apart))
    votes = weight * np.hypot(down, across)[:, None]

    spacing = SIDE / cells
    centres = (np.arange(cells) + 0.5) * spacing - 0.5
    offsets = np.subtract.outer(centres, np.arange(SIDE)) / (pooling * spacing)
    pool = np.exp(-(offsets**2) / 2).astype(np.float32)
    return normalize(np.sqrt(pool @ votes @ pool.T).reshape(len(images), -1))


def gradients(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The derivatives down and across (n, 28, 28) images, by central differences."""
    padded = np.pad(images, [(0, 0), (1, 1), (1, 1)]) / 2
    return padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1], padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2]
