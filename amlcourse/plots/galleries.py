"""Rows of faces, and clusters of images.

Serves lectures 10 to 12.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes


def as_pixels(grey: np.ndarray) -> np.ndarray:
    """RGB bytes. matplotlib would apply a colour map after enlarging, at many times the cost."""
    return (255 * grey.clip(0, 1)).astype(np.uint8)[..., None].repeat(3, axis=2)


def _sheet(rows: Sequence[np.ndarray], gap: int) -> np.ndarray:
    """Tile stacks of images, one stack a row, with NaN between them."""
    height, width = np.add(rows[0].shape[1:], gap)
    sheet = np.full((len(rows) * height, max(map(len, rows)) * width), np.nan)
    for i, row in enumerate(rows):
        for j, image in enumerate(row):
            sheet[i * height : (i + 1) * height - gap, j * width : (j + 1) * width - gap] = image
    return sheet


def plot_rows(
    ax: Axes, rows: Sequence[np.ndarray], names: Sequence[str] = (), negative: bool = False
) -> None:
    """Draw stacks (n, H, W) of grey values in [0, 1] as rows, each with its name on the left."""
    sheet = _sheet(rows, gap=2)
    grey = np.nan_to_num(1 - sheet if negative else sheet, nan=1)
    ax.imshow(as_pixels(grey), interpolation="nearest")
    for i, name in enumerate(names):
        ax.text(-4, (i + 0.5) * len(sheet) / len(rows), name, ha="right", va="center", size=11)
    ax.set(xlim=(-0.2 * sheet.shape[1] * bool(names) - 0.5, sheet.shape[1]), ylim=(len(sheet), -1))
    ax.set_axis_off()


def plot_face(ax: Axes, image: np.ndarray, title: str = "") -> None:
    """Draw one image of grey values in [0, 1] over the whole axes, whatever its resolution."""
    extent = (0, image.shape[1] / len(image), 0, 1)
    ax.imshow(as_pixels(image), interpolation="nearest", extent=extent)
    ax.set_title(title)
    ax.set_axis_off()


def plot_image_clusters(
    ax: Axes, images: np.ndarray, clusters: np.ndarray, classes: np.ndarray, columns: int = 18
) -> None:
    """A row for each cluster: its first members, named by its commonest class and its fraction."""
    rows = []
    for c in np.unique(clusters):
        names, counts = np.unique(classes[clusters == c], return_counts=True)
        label = f"{counts.max() / counts.sum():.0%} {names[counts.argmax()]}"
        rows.append((names[counts.argmax()], label, images[clusters == c][:columns]))
    rows.sort(key=lambda row: row[:2])
    plot_rows(ax, [row[2] for row in rows], [row[1] for row in rows], negative=True)
