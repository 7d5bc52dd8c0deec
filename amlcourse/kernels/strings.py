"""Kernels that count the substrings two strings share: anywhere, or at the same place."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.limits import require_whole
from amlcourse.kernels.base import Kernel
from amlcourse.kernels.counting import Counting

# A feature's name, the places of its letters in a string, and what that adds to the feature.
Occurrence: TypeAlias = tuple[str, Sequence[int], float]


class StringKernel(Kernel):
    """A kernel on strings. A letter is any Unicode code point, and case matters."""

    length: int

    def reads_vectors(self, X: Any) -> bool:
        return False

    def check_parameters(self) -> None:
        require_whole("length", self.length)

    def validate(self, X: Any) -> Data:
        X = super().validate(X)
        for n, item in enumerate(X):
            if not isinstance(item, str):
                raise ValueError(
                    f"{type(self).__name__} takes strings, but item {n} is of type "
                    f"{type(item).__name__}. An empty cell of a table is often read as NaN."
                )
        return X

    def occurrences(self, text: str) -> Iterator[Occurrence]:
        """The kernel's definition, spelt out. `gram` gets the same values by a faster route."""
        raise NotImplementedError

    def features(self, text: str) -> dict[str, float]:
        """The entries of phi(text) that are not zero, by name. For looking at short strings."""
        phi: dict[str, float] = defaultdict(int)
        for name, _, weight in self.occurrences(self.validate([text])[0]):
            phi[name] += weight
        return dict(phi)


def substrings(text: str, length: int) -> list[str]:
    """Every run of `length` letters, from left to right.

    >>> substrings("banana", 3)
    ['ban', 'ana', 'nan', 'ana']
    """
    return [text[i : i + length] for i in range(len(text) - length + 1)]


class Spectrum(StringKernel, Counting):
    """phi_u(x) is how often the string u of `length` letters occurs in x, wherever that is.

    >>> Spectrum(length=3)(["banana", "canal"])
    array([[6., 2.],
           [2., 3.]])
    """

    def __init__(self, length: int = 3) -> None:
        self.length = length

    def columns(self, item: str, column_of: Callable[[Hashable], int]) -> Iterable[int]:
        return map(column_of, substrings(item, self.length))

    def occurrences(self, text: str) -> Iterator[Occurrence]:
        for start, u in enumerate(substrings(text, self.length)):
            yield u, range(start, start + len(u)), 1


class Positional(StringKernel, Counting):
    """k(x, z) counts the substrings of 1 to `length` letters that x and z have at the same place.

    Places count from the start. This is the weighted degree kernel, with equal weights.

    >>> Positional(length=2)(["cat"], ["car", "tca"])
    array([[3., 0.]])
    """

    def __init__(self, length: int = 3) -> None:
        self.length = length

    def columns(self, item: str, column_of: Callable[[Hashable], int]) -> Iterable[int]:
        columns: list[int] = []
        for length in range(1, min(self.length, len(item)) + 1):
            columns += map(column_of, enumerate(substrings(item, length)))
        return columns

    def occurrences(self, text: str) -> Iterator[Occurrence]:
        for length in range(1, min(self.length, len(text)) + 1):
            for u, places, weight in Spectrum(length).occurrences(text):
                yield f"{u}@{places[0] + 1}", places, weight
