"""What lectures 4 to 6 write in their cells, against the library."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from amlcourse.kernels import (
    RBF,
    Polynomial,
    Schoenberg,
    Spectrum,
    Subsequence,
    Subtree,
    check_mercer,
)
from amlcourse.svm import SVC
from tests.lecture_cells import written_in

trick, valid, structured = written_in(4), written_in(5), written_in(6)
points = st.integers(0, 10**6).map(lambda seed: np.random.default_rng(seed).normal(size=(12, 2)))
texts = st.text("abc", min_size=1, max_size=12)
labels = st.sampled_from("ab")
trees = st.recursive(
    st.tuples(labels),
    lambda branch: st.builds(lambda top, rest: (top, *rest), labels, st.lists(branch, max_size=3)),
    max_leaves=8,
)


def dot(counts, others):
    return sum(counts[u] * others[u] for u in counts)


@given(points, points)
def test_the_feature_maps_give_the_polynomial_kernels(X, Z):
    np.testing.assert_allclose(Polynomial(2, 0)(X, Z), trick.lift(X) @ trick.lift(Z).T, atol=1e-12)
    np.testing.assert_allclose(Polynomial(2)(X, Z), trick.phi(X) @ trick.phi(Z).T, atol=1e-12)
    np.testing.assert_allclose(Polynomial(2)(X, Z), trick.quadratic(X, Z), atol=1e-12)


@given(st.floats(-2, 2), st.floats(-2, 2))
def test_the_series_of_features_gives_the_rbf(x, z):
    product = trick.rbf_features(x, 60) @ trick.rbf_features(z, 60)
    assert RBF(1.0)([[x]], [[z]]).item() == pytest.approx(product)


@given(points, points, st.floats(0.1, 10))
def test_laplacian(X, Z, sigma):
    np.testing.assert_allclose(Schoenberg(gamma=1 / sigma)(X, Z), trick.laplacian(X, Z, sigma))


@pytest.mark.parametrize("seed", range(3))
def test_train(seed):
    rng = np.random.default_rng(seed)
    X, t = rng.normal(size=(30, 2)), rng.choice([-1, 1], 30)
    K = trick.quadratic(X, X)
    a, b = trick.train(K, t, C=1)
    found = SVC(1, Polynomial(2), tol=1e-8).fit(X, t).decision_function(X)
    np.testing.assert_allclose(found, K @ (a * t) + b, atol=1e-3)


@given(points, st.sampled_from([valid.close, valid.sigmoid]))
def test_the_mercer_test_finds_the_lectures_eigenvalues(X, function):
    eigenvalues = np.linalg.eigvalsh(function(X, X))
    np.testing.assert_allclose(check_mercer(function, X).eigenvalues[::-1], eigenvalues, atol=1e-9)


@given(texts, texts, st.integers(1, 4))
def test_spectrum(x, z, length):
    expected = dot(structured.spectrum(x, length), structured.spectrum(z, length))
    assert Spectrum(length)([x], [z]).item() == expected


@given(texts, texts, st.integers(1, 4), st.floats(0.1, 1), st.sampled_from([1, 20]))
def test_subsequence(x, z, length, decay, copies):
    expected = structured.subsequence(x, z, length, decay)
    np.testing.assert_allclose(Subsequence(length, decay)([x], copies * [z]), expected)


@given(trees, trees, st.integers(0, 3))
def test_subtrees(x, z, depth):
    expected = dot(structured.parts(x, depth), structured.parts(z, depth))
    assert Subtree(depth)([x], [z]).item() == expected
