"""Small grey images, such as digits and faces.

Serves lectures 1, 3, 4 and 7 to 9.
"""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from amlcourse.plots.style import SIGNED


def plot_images(
    ax: Axes,
    images: ArrayLike,
    labels: Sequence[object] = (),
    columns: int = 10,
    title: str = "",
    cmap: str = "gray_r",
) -> None:
    """Tile images (N, H, W), or flattened square ones (N, H * H), each above its label."""
    images = np.asarray(images, dtype=float)
    if images.ndim == 2:
        side = math.isqrt(images.shape[1])
        images = images.reshape(len(images), side, side)
    count, height, width = images.shape
    columns = max(1, min(columns, count))
    step_x, step_y = width + 2, height + (height // 3 if len(labels) else 2)
    sheet = np.full((max(1, math.ceil(count / columns)) * step_y, columns * step_x), np.nan)
    for n, image in enumerate(images):
        top, left = n // columns * step_y, n % columns * step_x + 1
        sheet[top : top + height, left : left + width] = image
        if len(labels):
            ax.text(left + width / 2, top + height, str(labels[n]), ha="center", va="top", size=11)
    ax.imshow(sheet, cmap=cmap, interpolation="nearest")
    ax.set_title(title)
    ax.set_axis_off()


def plot_weights(ax: Axes, w: ArrayLike, title: str = "") -> None:
    """Draw a flattened square image of signed weights, in the colours of the classes."""
    w = np.asarray(w)
    limit = np.abs(w).max() or 1.0
    image = w.reshape(math.isqrt(w.size), -1)
    ax.imshow(image, cmap=SIGNED, vmin=-limit, vmax=limit, interpolation="nearest")
    ax.set(title=title, xticks=[], yticks=[])
