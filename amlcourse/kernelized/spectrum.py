"""Kernel PCA as a function of the Gram matrix. Only its lower triangle is ever read."""

from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh, svd
from scipy.linalg.blas import dsymv
from scipy.linalg.lapack import dpstrf
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from amlcourse._engine.parallel import own_cores
from amlcourse.kernelized.memory import require_memory, suits_lanczos

TOLERANCE = 1e-13  # of ARPACK, relative to each eigenvalue
THREADS_FROM = 1000  # points


@dataclass(frozen=True)
class Components:
    """Any point x has the coordinates sum_n dual_coef[n] k(x, x_n) + intercept."""

    eigenvalues: np.ndarray  # (r,), of the centred K
    embedding: np.ndarray  # (N, r), the coordinates of the training points
    dual_coef: np.ndarray  # (N, r)
    intercept: np.ndarray  # (r,)
    means: np.ndarray  # (N,), of the rows of K


def row_means(K: np.ndarray) -> np.ndarray:
    return dsymv(1 / len(K), K.T, np.ones(len(K)))


def centre(K: np.ndarray, means: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """H K H with H = I - 1/N: the Gram matrix of the feature vectors less their mean."""
    out = np.subtract(K, means, out=out)
    out -= (means - means.mean())[:, None]
    return out


def centred_product(K: np.ndarray, v: np.ndarray) -> np.ndarray:
    """H K H v. Centring the vector spares a second matrix."""
    product = dsymv(1, K.T, v - v.sum() / len(v))
    return product - product.sum() / len(v)


def components(K: np.ndarray, count: int | None, rounding: float) -> Components:
    """The `count` leading components, or all that are not zero.

    One whose eigenvalue is negative, or so small that `rounding` in K could have made it, is zero.
    """
    N = len(K)
    with own_cores() if N < THREADS_FROM else nullcontext():  # threads would only wait
        means = row_means(K)
        size = max(np.abs(K.diagonal()).max(), np.abs(means).max())
        found = _lanczos(K, count, size) if count and suits_lanczos(N, count) else None
        if found is None:
            require_memory(N, n_components=None)
            found = _low_rank(K, size * rounding) if seems_low_rank(K, rounding) else None
        if found is None:
            found = eigh(centre(K, means).T, lower=False, overwrite_a=True, driver="evd")
    order = np.argsort(-found[0])[:count]
    order = order[found[0][order] > N * size * rounding]
    r = count or max(1, len(order))
    values, u = np.zeros(r), np.zeros((N, r))
    values[: len(order)], u[:, : len(order)] = found[0][order], found[1][:, order]
    del found  # or it would be a fifth matrix beside K and the three results
    u -= u.mean(axis=0)  # true in theory, and the intercept relies on it
    u *= leading_signs(u)
    dual_coef = u / np.sqrt(np.where(values > 0, values, np.inf))
    # Each u_k sums to zero, so of a new point's three centring terms only one is left.
    return Components(values, u * np.sqrt(values), dual_coef, -means @ dual_coef, means)


def leading_eigenpairs(M: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `count` of a symmetric matrix, the largest first."""
    values, vectors = eigh(M, subset_by_index=(max(0, len(M) - count), len(M) - 1))
    if len(values) < min(count, len(M)):  # LAPACK loses count among equal eigenvalues
        values, vectors = eigh(M, driver="evd")
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def leading_signs(vectors: np.ndarray) -> np.ndarray:
    """An eigenvector's sign is arbitrary. These make the largest entry of each column positive."""
    return np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])


def seems_low_rank(K: np.ndarray, rounding: float) -> bool:
    """Judged from a quarter of the points, at a 64th of the cost."""
    sample = K[::4, ::4]
    return dpstrf(sample.T, tol=rounding * K.diagonal().max())[2] < 0.8 * len(sample)


def _low_rank(K: np.ndarray, noise: float) -> tuple[np.ndarray, np.ndarray] | None:
    """All eigenpairs, from a thin Phi with Phi Phi^T = K, if pivoted Cholesky finds one."""
    factor, pivots, rank, _ = dpstrf(K.T, tol=noise)
    if not 0 < rank < len(K) / 3:
        return None
    Phi, probe = np.triu(factor[:rank]).T[pivots.argsort()], fixed_vector(len(K))
    if np.abs(dsymv(1, K.T, probe) - Phi @ (probe @ Phi)).max() > len(K) * noise:
        return None  # it stopped because K is indefinite
    vectors, roots, _ = svd(Phi - Phi.mean(axis=0), full_matrices=False)
    return roots**2, vectors


def fixed_vector(N: int) -> np.ndarray:
    """In no special direction, and the same in every run."""
    return np.random.default_rng(0).normal(size=N)


def tie_breaker(N: int) -> np.ndarray:
    """N factors within about 1e-9 of 1, which part equal eigenvalues by more than `TOLERANCE`.

    Products with one vector see an eigenvalue that is repeated, as on a grid of points, only
    once. Without these, ARPACK would return a smaller one in place of the copy.
    """
    return 1 + 1e-9 * np.random.default_rng(1).normal(size=N)


def _lanczos(K: np.ndarray, count: int, size: float) -> tuple[np.ndarray, np.ndarray] | None:
    """A few eigenpairs from products with K alone."""
    N, d = len(K), tie_breaker(len(K))
    # ARPACK's tolerance is relative, which a zero eigenvalue could never meet without a shift.
    shift = size / 100 or 1.0
    operator = LinearOperator(
        (N, N), lambda v: d * centred_product(K, d * v) / shift + v, dtype=float
    )
    try:
        values, vectors = eigsh(
            operator, count, which="LA", v0=fixed_vector(N), tol=TOLERANCE, maxiter=300
        )
    except ArpackError:  # eigenvalues too close to tell apart
        return None
    return (values - 1) * shift, vectors / d[:, None]
