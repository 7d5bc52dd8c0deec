"""Training by cutting planes (Joachims, Finley and Yu 2009, "one slack").

A structured SVM predicts the output y with the best score w . Psi(x, y), and minimises

    1/2 |w|^2 + C sum_n max_y [ Delta(t_n, y) + w . Psi(x_n, y) - w . Psi(x_n, t_n) ].

The sum is a maximum of very many planes in w. Each round finds the plane that is highest at the
present w, and then minimises over the planes found so far.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from amlcourse._engine.limits import require_positive
from amlcourse._engine.parallel import own_cores
from amlcourse._engine.progress import Progress
from amlcourse.kernels.precomputed import Precomputed
from amlcourse.svm.dual import solve
from amlcourse.svm.errors import NotConvergedError
from amlcourse.svm.problem import DualProblem

MAX_ROUNDS = 10_000
PATIENCE = 30  # a plane is dropped after this many rounds without weight


@dataclass(frozen=True)
class Training:
    """The best w (P,) and its objective, and a row for each round.

    At the round's w, `upper` is the objective and `lower` that of the planes found before.
    The optimum lies between any two of them.
    """

    w: np.ndarray
    objective: float
    lower: np.ndarray
    upper: np.ndarray


class Planes:
    """Lower bounds, total slack >= offset_j - slope_j . w. The first says that slack >= 0."""

    def __init__(self, n_weights: int, C: float) -> None:
        self.C = C
        self.slopes, self.offsets = np.zeros((1, n_weights)), np.zeros(1)
        self._K, self._a, self._idle = np.zeros((1, 1)), np.array([C]), np.zeros(1)

    def add(self, slope: np.ndarray, offset: float) -> None:
        keep = np.flatnonzero(self._idle < PATIENCE)
        self.slopes = np.vstack([self.slopes[keep], slope])
        self.offsets = np.append(self.offsets[keep], offset)
        self._a, self._idle = np.append(self._a[keep], 0), np.append(self._idle[keep], 0)
        K = np.empty((len(self._a), len(self._a)))
        K[:-1, :-1] = self._K[np.ix_(keep, keep)]
        K[-1] = K[:, -1] = self.slopes @ slope
        self._K = K

    def minimise(self, within: float) -> tuple[np.ndarray, float]:
        """The w that minimises 1/2 |w|^2 + C max_j plane_j(w), and that minimum from below.

        The dual is the usual one, with a multiplier for each plane and sum_j a_j = C.
        """
        rows, t, no_cap = np.arange(len(self._a)), np.ones(len(self._a)), 2 * self.C
        unit = 1000 * within / self.C  # a KKT gap of g leaves a duality gap of at most C g
        problem = DualProblem(Precomputed(self._K), rows, t, self.offsets, no_cap, self._a, unit)
        self._a = solve(problem, "smo", tol=1e-3).a
        self._idle = np.where(self._a > 0, 0, self._idle + 1)
        w = self._a @ self.slopes
        return w, float(self._a @ self.offsets - w @ w / 2)


@own_cores()  # the products are small, and waking BLAS threads for each costs more than they save
def cutting_planes(
    joint_feature: Callable[[Any, Any], Any],
    loss: Callable[[Any, Any], float],
    loss_augmented_predict: Callable[[np.ndarray, Any, Any], Any],
    X: Sequence[Any],
    T: Sequence[Any],
    C: float = 1.0,
    tol: float = 1e-3,
) -> Training:
    """Train on inputs X and outputs T until the objective is within a share tol of its minimum.

    The three functions are those of StructuredSVM.
    """
    require_positive("C", C)
    require_positive("tol", tol)
    if len(X) != len(T) or not len(X):
        raise ValueError(f"Each input needs one output, but there are {len(X)} and {len(T)}.")
    if any(loss(t, t) != 0 for t in T):
        raise ValueError("loss(t, t) must be 0: the right output costs nothing.")
    truth = _total_features(joint_feature, X, T)
    planes, best = Planes(len(truth), C), np.zeros(len(truth))
    w, lower, upper = best, [0.0], list[float]()

    with Progress("Cutting planes", 1) as progress:
        while True:
            rivals = [loss_augmented_predict(w, x, t) for x, t in zip(X, T, strict=True)]
            slope = truth - _total_features(joint_feature, X, rivals)
            offset = _total_loss(loss, T, rivals)
            _require_highest(offset - slope @ w, planes, w)
            upper.append(float(w @ w / 2 + C * (offset - slope @ w)))
            objective = min(upper)
            best = w if upper[-1] == objective else best
            gap = objective - lower[-1]
            if gap <= tol * objective:
                return Training(best, objective, np.array(lower), np.array(upper))
            if len(upper) == MAX_ROUNDS:
                raise _stalled(gap / objective, tol)
            progress.report(float(np.log(gap / objective) / np.log(tol)))
            planes.add(slope, offset)
            try:
                w, bound = planes.minimise(within=gap / 10)
            except NotConvergedError:
                raise _stalled(gap / objective, tol) from None
            lower.append(bound)


def _stalled(gap: float, tol: float) -> NotConvergedError:
    return NotConvergedError(
        f"The cutting planes stopped with a remaining gap of {gap:.2g} of the objective, above the "
        f"tolerance {tol:g}. Scale the features, such as with StandardScaler, or use a smaller C."
    )


def _total_features(joint_feature: Callable[..., Any], X: Any, Y: Any) -> np.ndarray:
    total = np.array(joint_feature(X[0], Y[0]), dtype=float)
    for x, y in zip(X[1:], Y[1:], strict=True):
        psi = joint_feature(x, y)
        if np.shape(psi) != total.shape:
            raise ValueError(
                f"joint_feature must always return one length, not {total.shape} and "
                f"{np.shape(psi)}: the same w scores every input and output."
            )
        total += psi
    if total.ndim != 1 or not np.isfinite(total).all():
        raise ValueError("joint_feature must return a flat vector of finite numbers.")
    return total


def _total_loss(loss: Callable[..., float], T: Any, Y: Any) -> float:
    losses = np.fromiter(map(loss, T, Y), dtype=float)
    if not (np.isfinite(losses).all() and losses.min() >= 0):
        raise ValueError("loss must return a finite number, zero or more.")
    return float(losses.sum())


def _require_highest(height: float, planes: Planes, w: np.ndarray) -> None:
    """A predictor that misses the maximum would end the training early, at a wrong w."""
    known = max(0.0, (planes.offsets - planes.slopes @ w).max())
    if height < known - 1e-6 * (known + planes.offsets.max()):
        raise ValueError(
            "loss_augmented_predict(w, x, t) must return the y with the largest "
            "loss(t, y) + w @ joint_feature(x, y), but outputs seen earlier beat its answers."
        )
