"""The machinery runs each kernel's plain `gram`, and its helpers equal numpy's and scipy's."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from amlcourse._engine.kernels.blocks import symmetric_gram
from amlcourse._engine.kernels.elementwise import exp, power
from amlcourse._engine.kernels.products import squared_distances
from amlcourse.kernels import (
    RBF,
    ChiSquared,
    Fisher,
    Kernel,
    Linear,
    Normalized,
    Polynomial,
    Spectrum,
    Warped,
    as_kernel,
    check_mercer,
)
from amlcourse.svm import SVC

X = np.random.default_rng(0).random((700, 5))


class Minimum(Kernel):
    def gram(self, X, Z):
        return np.minimum(X[:, None], Z).sum(axis=2)


def rows(kernel, X, Z, dtype=np.float64):
    out = np.empty((len(X), len(Z)), dtype)
    kernel.against(Z, dtype)(X, out)
    return out


def test_a_kernel_needs_only_gram():
    kernel, K, y = Minimum(), Minimum().gram(X, X), X[:, 0] > X[:, 1]
    np.testing.assert_allclose(kernel(X), K)
    np.testing.assert_allclose(kernel.diag(X), X.sum(axis=1))
    found = SVC(kernel=kernel, tol=1e-6).fit(X, y).decision_function(X)
    expected = SVC(kernel="precomputed", tol=1e-6).fit(K, y).decision_function(K)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_function_that_is_not_symmetric_is_not_mirrored():
    def function(X, Z):
        return X @ (Z**2).T

    np.testing.assert_allclose(as_kernel(function)(X), function(X, X))


@pytest.mark.parametrize("parent", [Polynomial, RBF, ChiSquared])
def test_every_route_runs_gram(parent):
    class Doubled(parent):
        def gram(self, X, Z):
            return 2 * super().gram(X, Z)

    kernel, K = Doubled(), 2 * parent()(X)
    for found in kernel(X), symmetric_gram(kernel, X), rows(kernel, X, X):
        np.testing.assert_allclose(found, K)
    np.testing.assert_allclose(kernel.expand(X, X, X), K @ X)
    np.testing.assert_allclose(rows(kernel, X, X, np.float32), K, rtol=1e-5)


def test_the_work_on_the_fixed_points_is_done_once():
    seen = []

    def score(points):
        seen.append(len(points))
        return points

    fill = Fisher(score).against(X)
    for n in range(3):
        fill(X[n : n + 1], out := np.empty((1, 700)))
        np.testing.assert_allclose(out[0], X @ X[n])
    assert seen == [700, 1, 1, 1]


def test_parts_of_one_kernel_keep_their_own_preparations():
    texts = np.array(["banana", "bandana", "cabana"], dtype=object)
    parts = Spectrum(1), Spectrum(2), Normalized(Spectrum(3))
    found = rows(parts[0] + parts[1] + parts[2], texts[:2], texts)
    np.testing.assert_allclose(found, sum(part(texts[:2], texts) for part in parts))
    expected = np.exp(-cdist(X, X, "sqeuclidean")) * (np.sin(X) @ np.sin(X).T) + X @ X.T
    np.testing.assert_allclose((RBF() * Warped(Linear(), np.sin) + Linear())(X), expected)


def test_points_changed_between_calls_are_read_anew():
    Z, kernel = X.copy(), RBF()
    kernel(X, Z)
    Z *= 2
    np.testing.assert_allclose(kernel(X, Z), np.exp(-cdist(X, Z, "sqeuclidean")))


def test_a_normalised_kernel_may_exceed_float32_inside():
    kernel = Normalized(Polynomial(8))
    np.testing.assert_allclose(rows(kernel, 1e4 * X, 1e4 * X, np.float32), kernel(1e4 * X), 1e-6)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_features", [1, 3, 4, 250])
@pytest.mark.parametrize("apart", [0, 1e3, 1e8])
def test_squared_distances_keep_their_digits_within_distant_clusters(form, n_features, apart):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(140, n_features)) + apart * rng.choice([-1, 1], (140, 1))
    points[-1] = points[0]
    expected, given = cdist(points, points, "sqeuclidean"), form(points)
    np.testing.assert_allclose(squared_distances(given, given), expected, rtol=1e-9)
    np.testing.assert_allclose(squared_distances(given[:9], given), expected[:9], rtol=1e-9)


@pytest.mark.parametrize("scale", [1e-100, 1e-22, 1e22, 1e100])
def test_an_svm_ignores_units_that_float32_cannot_square(scale):
    y = X[:, 0] > X[:, 1]
    found = SVC(tol=1e-6).fit(scale * X, y).decision_function(scale * X)
    np.testing.assert_allclose(found, SVC(tol=1e-6).fit(X, y).decision_function(X), atol=1e-4)


def test_exp_and_power_are_numpys():
    A = np.linspace(-800, 5, 1000)
    np.testing.assert_allclose(exp(A.copy()), np.exp(A), rtol=1e-15, atol=1e-300)
    for degree in range(1, 12):
        np.testing.assert_allclose(power(A.copy(), degree), A**degree, rtol=1e-14)


@pytest.mark.parametrize("sigma", [1e-200, 1e200])
def test_a_width_that_cannot_be_squared_is_refused(sigma):
    with pytest.raises(ValueError, match="cannot be squared"):
        RBF(sigma)(X)


@pytest.mark.parametrize("wrap", [lambda k: k, lambda k: k + RBF()])
def test_a_users_function_is_called_once_on_all_points(wrap):
    calls = []

    def off_in_one_entry(X, Z):
        calls.append((len(X), len(Z)))
        K = X @ Z.T
        K[1, -1] += 1
        return K

    X = np.random.default_rng(0).normal(size=(700, 2))
    assert not check_mercer(wrap(as_kernel(off_in_one_entry)), X).symmetric
    assert calls == [(700, 700)]
