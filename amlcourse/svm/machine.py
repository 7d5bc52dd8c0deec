"""What the support vector estimators share: solving duals, and the function they define."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from amlcourse._engine.kernels.blocks import TABULATE_UP_TO
from amlcourse._engine.kernels.data import Data
from amlcourse._engine.parallel import map_pieces, n_workers
from amlcourse._engine.progress import Progress
from amlcourse.kernels import Kernel, Linear
from amlcourse.kernels.estimator import KernelEstimator
from amlcourse.kernels.precomputed import Precomputed
from amlcourse.svm.dual import solve
from amlcourse.svm.problem import DualProblem, DualSolution
from amlcourse.svm.working_set import CACHE_BYTES, WHOLE_UP_TO


class SupportVectorMachine(KernelEstimator):
    """An estimator whose model is y(x) = sum_n a_n t_n k(x_n, x) + b."""

    solver: str
    tol: float

    def _training_points(self, X: Any, centre: bool = True) -> tuple[Data, Kernel, Data]:
        """The checked X, and the kernel and the points that stand for it in a dual problem."""
        kernel, X = self._training_data(X)
        points = self._centred(X, fitting=centre)
        if X.dtype == object and len(X) <= TABULATE_UP_TO:
            return X, Precomputed(kernel.gram(X, X)), np.arange(len(X))
        return X, kernel, points

    def _solve(
        self, build: Callable[[int], DualProblem], count: int = 1, size: float = 0
    ) -> list[DualSolution]:
        """Solve build(0) to build(count - 1), which have about `size` multipliers each."""
        side_by_side = count > 1 and self.solver == "smo" and size > WHOLE_UP_TO
        cache_bytes = CACHE_BYTES // (min(count, n_workers()) if side_by_side else 1)
        with Progress(type(self).__name__, count) as progress:

            def solve_one(part: int) -> DualSolution:
                report = partial(progress.report, part=part)
                solution = solve(build(part), self.solver, self.tol, report, cache_bytes)
                report(1.0)
                return solution

            if side_by_side:
                return map_pieces(solve_one, range(count))
            return [solve_one(part) for part in range(count)]

    def _keep_support(self, X: Data, coef: np.ndarray) -> None:
        """Store the points that have a weight. coef is (n_functions, N)."""
        self.support_ = np.flatnonzero(coef.any(axis=0))
        self.support_vectors_ = X[self.support_]
        self.dual_coef_ = coef[:, self.support_]

    def _keep_bias(self, b: Any) -> None:
        """Store b, found about the origin of `_centred`, and give `intercept_` about zero."""
        self._bias = self.intercept_ = np.array(b)
        if self._origin is not None:
            self.intercept_ = self._bias - self._weights("coef_") @ self._origin

    def _sum_over_support(self, weigh: Callable[[Data, np.ndarray], np.ndarray]) -> np.ndarray:
        """weigh(support vectors, their coef), with a column for each function."""
        return weigh(self._centred(self.support_vectors_), self.dual_coef_.T)

    def _weights(self, name: str) -> np.ndarray:
        """(n_functions, D): w = sum_n dual_coef_n x_n, for the attribute so named."""
        if not isinstance(self.kernel_, Linear):
            raise AttributeError(f"{name} exists only for kernel=Linear(); else it is implicit.")
        return self._sum_over_support(lambda vectors, coef: vectors.T @ coef).T

    def _kernel_sums(self, X: Data) -> np.ndarray:
        """(N, n_functions): sum_n dual_coef_n k(x_n, x), for X from `_new_data`."""
        return self._sum_over_support(partial(self._expand, self._centred(X)))
