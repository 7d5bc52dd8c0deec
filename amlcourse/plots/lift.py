"""The plane lifted into three dimensions, drawn in projection on an ordinary Axes.

Serves lecture 4.
"""

from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from amlcourse.plots.plane import BOUNDARY, plot_points, plot_segments
from amlcourse.plots.style import GREEN, GREY

CORNERS = np.array(list(product((0, 1), repeat=3)))
EDGES = np.array([(p, q) for p, q in combinations(CORNERS, 2) if np.abs(p - q).sum() == 1])
AXIS_NAMES = ("φ₁ = x₁²", "φ₂ = √2 x₁x₂", "φ₃ = x₂²")
ARROW: dict[str, Any] = {"color": GREY, "head_width": 0.03, "length_includes_head": True}


def lift(X: np.ndarray) -> np.ndarray:
    """(N, 3): the points X (N, 2) at z = (x1^2, sqrt(2) x1 x2, x2^2)."""
    x1, x2 = X.T
    return np.column_stack([x1**2, np.sqrt(2) * x1 * x2, x2**2])


@dataclass(frozen=True)
class View:
    """The box from `low` to `high`, stretched to a cube and seen from far away (in degrees)."""

    low: np.ndarray
    high: np.ndarray
    azimuth: float
    elevation: float

    @classmethod
    def around(cls, Z: np.ndarray, azimuth: float, elevation: float) -> "View":
        """A view whose box holds the lifted points Z (N, 3), and grows only when it must."""
        held = np.vstack([Z, (0, -4, 0), (8, 4, 4)])
        return cls(held.min(axis=0), held.max(axis=0), azimuth, elevation)

    def towards_eye(self) -> np.ndarray:
        """The direction of the viewer, in the units of z."""
        a, e = np.radians([self.azimuth, self.elevation])
        return (self.high - self.low) * (np.cos(e) * np.cos(a), np.cos(e) * np.sin(a), np.sin(e))

    def project(self, Z: np.ndarray) -> np.ndarray:
        """(..., 2) positions on the screen, within 0.87 of its centre, of points Z (..., 3)."""
        a, e = np.radians([self.azimuth, self.elevation])
        right = (-np.sin(a), np.cos(a), 0)
        up = (-np.sin(e) * np.cos(a), -np.sin(e) * np.sin(a), np.cos(e))
        return ((Z - self.low) / (self.high - self.low) - 0.5) @ np.transpose([right, up])

    def edges(self) -> np.ndarray:
        """(12, 2, 3): the two ends of each edge of the box."""
        return self.low + EDGES * (self.high - self.low)

    def elevation_along(self, w: np.ndarray) -> float:
        """The elevation from which, at this azimuth, a plane with normal w is a line."""
        a, (w1, w2, w3) = np.radians(self.azimuth), w * (self.high - self.low)
        angle = np.degrees(np.arctan2(-(w1 * np.cos(a) + w2 * np.sin(a)), w3))
        return float((angle + 90) % 180 - 90)


def space(ax: Axes, title: str = "") -> None:
    """Make `ax` a window on a `View`."""
    ax.set(xlim=(-0.9, 0.9), ylim=(-0.87, 0.87), aspect="equal", title=title)
    ax.set_axis_off()


def plot_box(ax: Axes, view: View) -> None:
    """Draw the box, and name each axis on its lowest edge, or the upright one on its leftmost."""
    edges = view.project(view.edges())
    plot_segments(ax, edges[:, 0], edges[:, 1], color="#C4C8D0", lw=1, zorder=0)
    for axis, name in enumerate(AXIS_NAMES):
        parallel = edges[EDGES[:, 0, axis] != EDGES[:, 1, axis]]
        start, end = parallel[parallel.mean(axis=1)[:, 0 if axis == 2 else 1].argmin()]
        middle, length = (start + end) / 2, np.linalg.norm(end - start)
        if length < 0.2:
            continue  # an axis that points at the viewer has no room for a name
        across, up = (end - start) / length
        ax.arrow(start[0], start[1], across * length, up * length, **ARROW)
        outward = np.array([up, -across]) * np.sign(middle @ (up, -across))
        angle = 90 - (90 - np.degrees(np.arctan2(up, across))) % 180
        x, y = middle + 0.1 * outward
        ax.text(x, y, name, rotation=angle, ha="center", va="center")


def plot_lifted(
    ax: Axes, view: View, Z: np.ndarray, t: np.ndarray, w: np.ndarray, b: float
) -> None:
    """Draw the points Z (N, 3), the plane w.z + b = 0 between them, and the lifted boundary."""
    in_front = (Z @ w + b) * (view.towards_eye() @ w) > 0
    plot_points(ax, view.project(Z[~in_front]), t[~in_front], size=7, zorder=1)
    plot_points(ax, view.project(Z[in_front]), t[in_front], size=7, zorder=4)

    outline = view.project(section(view.edges(), w, b))
    ax.fill(*outline.T, fc=(GREEN, 0.3), ec=GREEN, lw=1.5, zorder=2)

    # The map is quadratic, so a ray from the origin lifts to a ray, which meets the plane once.
    angles = np.linspace(0, np.pi, 181)
    rays = lift(np.column_stack([np.cos(angles), np.sin(angles)]))
    with np.errstate(divide="ignore", invalid="ignore"):
        curve = rays * (-b / (rays @ w))[:, None]
    curve[~((curve >= view.low - 1e-9) & (curve <= view.high)).all(axis=1)] = np.nan
    ax.plot(*view.project(curve).T, **BOUNDARY, zorder=3)


def section(edges: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    """(M, 3): the corners, in order, of the polygon where the plane w.z + b = 0 cuts the box."""
    start, end = (edges @ w + b).T
    cut = (start > 0) != (end > 0)
    fraction = (start[cut] / (start[cut] - end[cut]))[:, None]
    corners = (1 - fraction) * edges[cut, 0] + fraction * edges[cut, 1]
    if not len(corners):
        return corners
    # Seen along the axis that is nearest to the normal, the polygon is not flat.
    across, up = np.delete(corners - corners.mean(axis=0), np.abs(w).argmax(), axis=1).T
    return corners[np.argsort(np.arctan2(up, across))]
