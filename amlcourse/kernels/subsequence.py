"""The gap-weighted subsequence kernel of Lodhi et al. (2002), by dynamic programming."""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from numba import njit

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.limits import require_positive
from amlcourse._engine.parallel import map_pieces, slices
from amlcourse._engine.progress import Progress
from amlcourse.kernels.strings import Occurrence, StringKernel

SIDE_BY_SIDE = 64  # strings compared with one x at once, which lets the processor vectorise
MAX_LETTERS = 50_000
MAX_LENGTH = 50
MAX_LISTED = 2_000_000
MAX_FEATURE_ENTRIES = 25_000_000


class Subsequence(StringKernel):
    """phi_u(x) = sum of decay^span over the ways to find the letters of u in x, in order.

    u has `length` letters, which may have gaps between them. The span runs from the first to the
    last. One value takes at most about length |x| |z| steps.

    >>> Subsequence(length=2, decay=0.5)(["cat"], ["car"])  # "ca" alone: 0.5^2 0.5^2
    array([[0.0625]])
    """

    def __init__(self, length: int = 2, decay: float = 0.5) -> None:
        self.length = length
        self.decay = decay

    def check_parameters(self) -> None:
        super().check_parameters()
        require_positive("decay", self.decay)
        if self.decay > 1:
            raise ValueError(f"decay must be at most 1, so that gaps cost, not {self.decay}.")
        if self.length > MAX_LENGTH:
            raise ValueError(f"length can be at most {MAX_LENGTH}, not {self.length}.")
        if self.decay**self.length < 1e-125:
            raise ValueError("decay^length is too small to compute with. Raise the decay.")

    def validate(self, X: Any) -> Data:
        X = super().validate(X)
        if (longest := max(map(len, X))) > MAX_LETTERS:
            raise ValueError(
                f"Subsequence takes up to {MAX_LETTERS:,} letters a string, not {longest:,}, since "
                "its time grows with their square. Spectrum has no such limit."
            )
        return X

    def occurrences(self, text: str) -> Iterator[Occurrence]:
        if comb(len(text), self.length) > MAX_LISTED:
            raise ValueError(f"This string has over {MAX_LISTED:,} subsequences: too many to list.")
        picks = combinations(text, self.length), combinations(range(len(text)), self.length)
        for letters, places in zip(*picks, strict=True):
            yield "".join(letters), places, self.decay ** (places[-1] - places[0] + 1)

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        alphabet = np.unique(_letters(["".join({*"".join([*X, *Z])})]))
        if not self._few_features(len(alphabet) ** int(self.length), len(alphabet), X, Z):
            return _finite(self._pair_by_pair(X, Z))
        Phi = self._all_features(X, alphabet)
        with np.errstate(over="ignore"):
            return _finite(Phi @ (Phi if Z is X else self._all_features(Z, alphabet)).T)

    def _few_features(self, n_features: int, n_letters: int, X: Data, Z: Data) -> bool:
        """Whether to write phi out, as pays for DNA. A matrix product's steps cost a tenth."""
        if not 0 < n_features * (len(X) + len(Z)) <= MAX_FEATURE_ENTRIES:
            return False
        in_x, in_z = sum(map(len, X)), sum(map(len, Z))
        steps = n_features * (2 * (in_x + in_z) / n_letters + len(X) * len(Z) / 10)
        return steps < int(self.length) * in_x * in_z

    def _all_features(self, X: Data, alphabet: np.ndarray) -> np.ndarray:
        texts = (alphabet.searchsorted(_letters([x])[:, 0]) for x in X)
        settings = len(alphabet), int(self.length), float(self.decay)
        return np.array([_feature_vector(x, *settings) for x in texts])

    def _pair_by_pair(self, X: Data, Z: Data) -> np.ndarray:
        K = np.empty((len(X), len(Z)))
        rows = [_letters([x])[:, 0] for x in X]
        order = np.argsort([len(z) for z in Z])  # strings of like size need little padding
        groups = slices(len(Z), SIDE_BY_SIDE)

        def fill(part: int) -> None:
            columns = order[groups[part]]
            letters = _letters(Z[columns])
            needed = order[: groups[part].stop] if Z is X else np.arange(len(X))
            for done, n in enumerate(needed, start=1):
                K[n, columns] = self._values(rows[n], letters)
                progress.report(done / len(needed), part)
            if Z is X:
                K[np.ix_(columns, needed)] = K[np.ix_(needed, columns)].T

        self.diagonal([""])  # compiles, if need be, before the progress bar starts its clock
        with Progress("Subsequence", len(groups)) as progress:
            map_pieces(fill, range(len(groups)))
        return K

    def diagonal(self, X: Data) -> np.ndarray:
        alone = (_letters([x]) for x in X)
        return _finite(np.concatenate([self._values(x[:, 0], x) for x in alone]))

    def _values(self, x: np.ndarray, Z: np.ndarray) -> np.ndarray:
        return _common_subsequences(x, Z, int(self.length), float(self.decay))


def _finite(K: np.ndarray) -> np.ndarray:
    if not np.isfinite(K).all():
        raise ValueError("The count of subsequences overflows. Lower the decay or the length.")
    return K


def _letters(strings: Data) -> np.ndarray:
    """Code points, one string a column, padded with -1, which matches no letter."""
    letters = np.full((max(map(len, strings)), len(strings)), -1, dtype=np.int64)
    for m, text in enumerate(strings):
        letters[: len(text), m] = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    return letters


@njit(cache=True, nogil=True, fastmath={"contract"})
def _common_subsequences(x: np.ndarray, Z: np.ndarray, length: int, decay: float) -> np.ndarray:
    """k(x, z) for each column z of Z, reading x one letter at a time.

    begun[i, j] weighs the common subsequences of i letters in z[:j] and in what has been read of
    x. Their spans run to the ends of both, since the next letter is still to come.
    """
    size, n_strings = Z.shape
    begun = np.zeros((length, size + 1, n_strings))
    begun[0] = 1
    total, new = np.zeros(n_strings), np.zeros(n_strings)
    for letter in x:
        for j in range(size):  # a match completes a subsequence that lacked one letter
            for m in range(n_strings):
                total[m] += begun[length - 1, j, m] * (decay**2 if Z[j, m] == letter else 0.0)
        for i in range(length - 1, 0, -1):  # or extends one; longest first, to use it only once
            new[:] = 0
            for j in range(size):
                shorter, longer = begun[i - 1, j], begun[i, j + 1]
                for m in range(n_strings):
                    match = decay**2 if Z[j, m] == letter else 0.0
                    new[m] = decay * new[m] + match * shorter[m]
                    longer[m] = decay * longer[m] + new[m]
    return total


@njit(cache=True, nogil=True)
def _feature_vector(x: np.ndarray, n_letters: int, length: int, decay: float) -> np.ndarray:
    """phi(x), with u read backwards as a number in base n_letters. begun[i] is for i letters."""
    sizes = [n_letters**i for i in range(length)]
    begun, phi = np.zeros((length, sizes[-1])), np.zeros(sizes[-1] * n_letters)
    begun[0, 0] = 1
    for letter in x:
        for i in range(length, 0, -1):
            longer = phi if i == length else begun[i, : sizes[i]]
            if i < length:
                longer *= decay
            for u in range(sizes[i - 1]):
                longer[letter * sizes[i - 1] + u] += decay * begun[i - 1, u]
    return phi
