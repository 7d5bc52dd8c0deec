"""Tangent distance (Simard, LeCun and Denker): a distance invariant to small distortions."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import check_is_fitted, check_X_y

from amlcourse._engine.limits import require_positive, require_whole
from amlcourse._engine.parallel import map_pieces, slices
from amlcourse.vision.digits import CENTRE, gradients
from amlcourse.vision.images import SIDE, as_digits, as_rows

# How far a distortion moves each pixel: all alike, by its row, or by its column.
COORDINATES = (np.indices((SIDE, SIDE)).reshape(2, -1) - CENTRE) / 7
FIELDS = np.vstack([np.ones(SIDE * SIDE), COORDINATES], dtype=np.float32)


def tangents(X: Any) -> np.ndarray:
    """(N, 7, 784): how each image starts to change under seven distortions.

    Two shifts, four linear maps (which span rotation, scaling and shear), and a thicker pen.
    """
    down, across = (slope.reshape(-1, 1, SIDE * SIDE) for slope in gradients(as_digits(X)))
    T = np.empty((len(down), 7, SIDE * SIDE), np.float32)
    np.multiply(down, FIELDS, out=T[:, :3])
    np.multiply(across, FIELDS, out=T[:, 3:6])
    T[:, 6:] = down**2 + across**2
    return T


def tangent_distances(x: np.ndarray, Z: np.ndarray, stiffness: float) -> np.ndarray:
    """For each row z: the least |x + T_x alpha - z - T_z beta|^2 + stiffness |(alpha, beta)|^2."""
    Tx, Tz, difference = tangents(x[None])[0], tangents(Z), (Z - x)[:, :, None]
    cross = (Tz.reshape(-1, len(x)) @ Tx.T).reshape(-1, 7, 7)
    own = np.broadcast_to(Tx @ Tx.T, cross.shape)
    normal = np.block([[own, cross.mT], [cross, Tz @ Tz.mT]]) + stiffness * np.eye(14)
    overlap = np.concatenate([Tx @ difference, Tz @ difference], axis=1)
    explained = overlap.mT @ np.linalg.solve(normal, overlap)
    return (difference.mT @ difference - explained).ravel()


class TangentNeighbours(ClassifierMixin, BaseEstimator):
    """A vote of the digits nearest in tangent distance, each weighted by 1 / distance^2.

    Only the `shortlist` nearest in Euclidean distance are measured. Blur the images first:
    a tangent is a derivative.
    """

    def __init__(self, n_neighbors: int = 3, stiffness: float = 0.1, shortlist: int = 100) -> None:
        self.n_neighbors = n_neighbors
        self.stiffness = stiffness
        self.shortlist = shortlist

    def fit(self, X: Any, y: Any) -> Self:
        require_whole("n_neighbors", self.n_neighbors)
        require_positive("stiffness", self.stiffness)
        self._X, y = check_X_y(as_rows(X), y)
        self.classes_, self._classes = np.unique(y, return_inverse=True)
        self._search = NearestNeighbors(n_neighbors=min(self.shortlist, len(y))).fit(self._X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = as_rows(X)
        shortlists = self._search.kneighbors(X, return_distance=False)

        def vote(x: np.ndarray, candidates: np.ndarray) -> int:
            distances = tangent_distances(x, self._X[candidates], self.stiffness)
            nearest = distances.argsort()[: self.n_neighbors]
            weights = 1 / np.maximum(distances[nearest], 1e-12)
            return int(np.bincount(self._classes[candidates[nearest]], weights).argmax())

        votes = map_pieces(lambda part: [*map(vote, X[part], shortlists[part])], slices(len(X), 50))
        return self.classes_[np.concatenate(votes)]
