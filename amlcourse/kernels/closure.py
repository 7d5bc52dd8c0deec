"""The rules that build new kernels from old."""

from collections.abc import Callable
from typing import Any

import numpy as np

from amlcourse._engine.kernels.blocks import Filler
from amlcourse._engine.kernels.data import Data, holds_numbers
from amlcourse._engine.limits import require_positive
from amlcourse.kernels.base import Kernel


class _Rule(Kernel):
    """A kernel made from another, which takes the data that its parts take."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def parts(self) -> list[Kernel]:
        return [self.kernel]

    def check_parameters(self) -> None:
        if not all(isinstance(part, Kernel) for part in self.parts()):
            name = type(self).__name__
            raise ValueError(f"{name} takes a kernel object; wrap a function in as_kernel().")

    def reads_vectors(self, X: Any) -> bool:
        self.check_parameters()
        return all(part.reads_vectors(X) for part in self.parts())

    def validate(self, X: Any) -> Data:
        self.check_parameters()
        for part in self.parts():
            X = part.validate(X)
        return X


class _Pair(_Rule):
    def __init__(self, k1: Kernel, k2: Kernel) -> None:
        self.k1 = k1
        self.k2 = k2

    def parts(self) -> list[Kernel]:
        return [self.k1, self.k2]


class Sum(_Pair):
    """k1(x, z) + k2(x, z), written `k1 + k2`: the two feature vectors, end to end."""

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        return self.k1.gram(X, Z) + self.k2.gram(X, Z)


class Product(_Pair):
    """k1(x, z) k2(x, z), written `k1 * k2`: every product of a feature of each."""

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        return self.k1.gram(X, Z) * self.k2.gram(X, Z)


class Scaled(_Rule):
    """factor k(x, z), written `factor * k`. A negative factor would not give a kernel."""

    def __init__(self, kernel: Kernel, factor: float) -> None:
        self.kernel = kernel
        self.factor = factor

    def check_parameters(self) -> None:
        super().check_parameters()
        require_positive("A kernel's factor", self.factor, or_zero=True)

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        return self.factor * self.kernel.gram(X, Z)


class Normalized(_Rule):
    """k(x, z) / sqrt(k(x, x) k(z, z)): the cosine of the angle in feature space.

    A point whose feature vector is zero has no direction, and gets 0 against every point.

    >>> from amlcourse.kernels import Linear
    >>> Normalized(Linear())([[3.0, 4.0]], [[6.0, 8.0], [1.0, 0.0], [0.0, 0.0]])
    array([[1. , 0.6, 0. ]])
    """

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        K = self.kernel.gram(X, Z)
        x_lengths = _lengths(np.diag(K) if Z is X else self.kernel.diagonal(X))
        z_lengths = x_lengths if Z is X else _lengths(self.kernel.diagonal(Z))
        return K / x_lengths[:, None] / z_lengths

    def against(self, Z: Data, dtype: type = np.float64) -> Filler:
        inner, z_lengths = self.kernel.against(Z), _lengths(self.kernel.diagonal(Z))

        def fill(X: Data, out: np.ndarray) -> None:
            K = np.empty(out.shape)  # before dividing, the values may be too large for float32
            inner(X, K)
            np.divide(K / z_lengths, _lengths(self.kernel.diagonal(X))[:, None], out=out)

        return fill

    def diagonal(self, X: Data) -> np.ndarray:
        return np.isfinite(_lengths(self.kernel.diagonal(X))).astype(float)


def _lengths(diagonal: np.ndarray) -> np.ndarray:
    if diagonal.min() < 0:
        raise ValueError("k(x, x) is negative for some x, which breaks Mercer's condition.")
    return np.sqrt(np.where(diagonal > 0, diagonal, np.inf))


class Exponential(_Rule):
    """exp(k(x, z)): a limit of sums of powers of k, all with positive coefficients."""

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        K = self.kernel.gram(X, Z)
        if K.max() > 690:
            raise ValueError(f"exp({K.max():.3g}) overflows. Scale the kernel or the data down.")
        return np.exp(K)


class Warped(_Rule):
    """k(f(x), f(z)), for any f. `function` maps all N items at once to what `kernel` takes.

    >>> from amlcourse.kernels import Linear
    >>> Warped(Linear(), lambda words: [[len(word)] for word in words])(["to", "three"])
    array([[ 4., 10.],
           [10., 25.]])
    """

    def __init__(self, kernel: Kernel, function: Callable[[Data], Any]) -> None:
        self.kernel = kernel
        self.function = function

    validate = Kernel.validate  # the inner kernel sees f(x), never x

    def reads_vectors(self, X: Any) -> bool:
        return holds_numbers(X)

    def gram(self, X: Data, Z: Data) -> np.ndarray:
        K = self.kernel(self.function(X), None if Z is X else self.function(Z))
        if K.shape != (X.shape[0], Z.shape[0]):
            raise ValueError("The function of Warped must return one item for each that it gets.")
        return K
