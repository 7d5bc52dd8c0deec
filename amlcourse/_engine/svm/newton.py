"""Newton steps on the free multipliers, for problems on which SMO's pairs zigzag."""

import numpy as np
from scipy.linalg import lapack


def newton_steps(
    K: np.ndarray, beta: np.ndarray, g: np.ndarray, lower: np.ndarray, upper: np.ndarray, work: int
) -> None:
    """Move all the free multipliers at once, towards their joint optimum. In place.

    With a large C or unscaled features the objective is a long, narrow ridge, along which pairs
    zigzag for millions of steps. A Newton step follows the ridge until it meets a wall of the
    box; that multiplier then stays there, and the rest go on. `work` allows as much time as that
    many SMO steps take, so a problem that needed no help is slowed by half at most.
    """
    free = np.flatnonzero((lower < beta) & (beta < upper))
    while len(free) > 1 and (work := work - 100 - len(free) ** 2 // 40) >= 0:
        rows = K[free]
        hessian = rows[:, free]
        direction = _newton_direction(hessian, g[free])
        slope, curvature = direction @ g[free], direction @ hessian @ direction
        if not slope > 0:
            return
        walls = np.where(direction > 0, upper[free], lower[free])
        with np.errstate(divide="ignore", over="ignore"):
            room = np.abs((walls - beta[free]) / direction)
        first = room.argmin()
        length = min(room[first], slope / curvature if curvature > 0 else 1e3)
        beta[free] = (beta[free] + length * direction).clip(lower[free], upper[free])
        g -= length * direction @ rows
        if length < room[first]:
            return
        beta[free[first]] = walls[first]
        free = np.delete(free, first)


def _newton_direction(hessian: np.ndarray, g: np.ndarray) -> np.ndarray:
    """Maximise g . d - 1/2 d H d with sum(d) = 0, by letting d_0 balance the others."""
    reduced = hessian[1:, 1:] - hessian[1:, :1] - hessian[:1, 1:] + hessian[0, 0]
    reduced.flat[:: len(g)] += 1e-14 * hessian.trace() + 1e-100  # H may be singular
    _, rest, failed = lapack.dposv(reduced.T, g[1:] - g[0], overwrite_a=True)
    return np.zeros(len(g)) if failed else np.concatenate([[-rest.sum()], rest])
