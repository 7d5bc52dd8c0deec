import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone

from amlcourse._engine.kernels.blocks import symmetric_gram
from amlcourse.kernels import RBF, Linear, Normalized, Pairwise, Polynomial, as_kernel


def rbf(X, Z, sigma):
    return np.exp(-cdist(X, Z, "sqeuclidean") / sigma**2)


def cosine(X, Z):
    return 1 - cdist(X, Z, "cosine")


CASES = [
    (Linear(), lambda X, Z: X @ Z.T),
    (Polynomial(1, 0.0), lambda X, Z: X @ Z.T),
    (Polynomial(5, 0.5), lambda X, Z: (0.5 + X @ Z.T) ** 5),
    (Polynomial(6), lambda X, Z: (1 + X @ Z.T) ** 6),
    (RBF(1.7), lambda X, Z: rbf(X, Z, 1.7)),
    (Normalized(Linear()), cosine),
    (
        np.float64(2) * RBF(1.0) + Linear() * Polynomial(2),
        lambda X, Z: 2 * rbf(X, Z, 1) + (X @ Z.T) * (1 + X @ Z.T) ** 2,
    ),
    (Pairwise(np.dot), lambda X, Z: X @ Z.T),
    (as_kernel(cosine), cosine),
]


@pytest.mark.parametrize(("kernel", "formula"), CASES)
@given(seed=st.integers(0, 10**6), n=st.integers(1, 9), m=st.integers(1, 9), d=st.integers(1, 4))
def test_kernel_equals_its_formula_and_is_positive_semidefinite(kernel, formula, seed, n, m, d):
    rng = np.random.default_rng(seed)
    X, Z = rng.normal(size=(n, d)), rng.normal(size=(m, d))
    np.testing.assert_allclose(kernel(X, Z), formula(X, Z), atol=1e-10)
    np.testing.assert_allclose(kernel.diag(X), np.diag(formula(X, X)), atol=1e-10)
    eigenvalues = np.linalg.eigvalsh(clone(kernel)(X))
    assert eigenvalues[0] > -1e-12 * eigenvalues[-1]


@pytest.mark.parametrize(("kernel", "formula"), CASES[:7])
@pytest.mark.parametrize("form", [np.ndarray.tolist, pd.DataFrame, sparse.csc_array, np.float32])
def test_every_form_of_table_gives_the_same_matrix(kernel, formula, form):
    X = np.random.default_rng(0).integers(1, 9, (7, 3)) / 4
    for pair in (form(X),), (form(X), X), (X, form(X)):
        np.testing.assert_allclose(kernel(*pair), formula(X, X), rtol=1e-9)


@pytest.mark.parametrize(("kernel", "formula"), CASES[:7])
def test_blocks_and_grids_agree_with_the_whole_matrix(kernel, formula):
    rng = np.random.default_rng(0)
    X, Z, coef = rng.normal(size=(300, 2)), rng.normal(size=(2100, 2)), rng.random(2100)
    np.testing.assert_allclose(kernel(X, Z), formula(X, Z), atol=1e-8)
    np.testing.assert_allclose(kernel.expand(X, Z, coef), formula(X, Z) @ coef)
    xs, ys = np.array([1.0, 2.0, 3.0]), np.array([-1.0, 0.5])
    expected = [[(formula(np.array([[x, y]]), Z) @ coef)[0] for x in xs] for y in ys]
    np.testing.assert_allclose(kernel.on_grid(Z, coef, xs, ys), expected)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_rbf_is_exact_far_from_the_origin_and_in_far_apart_clusters(form):
    X = np.array([[1e8], [1e8 + 1], [-1e8], [-1e8 + 2]])
    np.testing.assert_allclose(RBF(1.0)(form(X[:2])), rbf(X[:2], X[:2], 1), atol=1e-12)
    np.testing.assert_allclose(RBF(1.0)(form(X)), rbf(X, X, 1), atol=1e-12)


def test_rbf_tends_to_the_identity_as_sigma_vanishes():
    X = np.random.default_rng(0).normal(size=(50, 3))
    np.testing.assert_array_equal(RBF(1e-9)(X), np.eye(50))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: RBF(0)([[1.0]]), "sigma"),
        (lambda: RBF()([1.0, 2.0]), "2D"),
        (lambda: RBF()([[np.nan]]), "NaN"),
        (lambda: RBF()(np.empty((0, 2))), "0 sample"),
        (lambda: RBF()([[1.0]], [[1.0, 2.0]]), "features must match"),
        (lambda: RBF()(np.zeros((100_000, 1))), r"80\.0 GB.*4 GB"),
        (lambda: Polynomial(2.5)([[1.0]]), "whole number"),
        (lambda: Polynomial(2, -1)([[1.0]]), "zero or more"),
        (lambda: Polynomial(40)([[1e8]]), "Scale the features"),
        (lambda: -1 * RBF(), "factor"),
        (lambda: as_kernel("rbf"), r"RBF\(sigma"),
        (lambda: as_kernel(lambda x, z: 1.0)([[1.0]]), "Pairwise"),
        (lambda: as_kernel(lambda X, Z: X * np.nan)([[1.0]]), "NaN"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize(("kernel", "formula"), CASES[:7])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_symmetric_product_for_many_features_gives_the_same_matrix(kernel, formula, dtype):
    X = np.random.default_rng(0).normal(0, 0.05, (30, 300)).astype(dtype)
    np.testing.assert_allclose(kernel(X), formula(X.astype(float), X.astype(float)), atol=1e-12)


@pytest.mark.parametrize(("kernel", "formula"), CASES[:7])
@pytest.mark.parametrize(("form", "d"), [(np.asarray, 3), (np.asarray, 200), (sparse.csr_array, 3)])
def test_tiles_make_up_the_symmetric_matrix_or_its_lower_half(
    kernel, formula, form, d, monkeypatch
):
    monkeypatch.setattr("amlcourse._engine.kernels.blocks.TILE", 20)
    X = np.random.default_rng(0).normal(0, d**-0.5, (50, d))
    expected, half = formula(X, X), symmetric_gram(kernel, form(X), half=True)
    np.testing.assert_allclose(symmetric_gram(kernel, form(X)), expected, atol=1e-9)
    np.testing.assert_allclose(np.tril(half), np.tril(expected), atol=1e-9)


@pytest.mark.parametrize(
    ("kernel", "formula"), [*CASES[:8], (as_kernel(lambda X, Z: X @ Z.T), CASES[0][1])]
)
def test_word_counts_stored_one_occurrence_at_a_time_are_added_up(kernel, formula):
    counts = sparse.csr_array((np.ones(6), [0, 0, 1, 1, 1, 99], [0, 3, 6]), shape=(2, 100))
    X = counts.toarray()
    np.testing.assert_allclose(kernel(counts), formula(X, X))
    np.testing.assert_allclose(kernel.diag(counts), np.diag(formula(X, X)))
    assert counts.nnz == 6


def test_a_narrow_rbf_keeps_its_small_values_and_reaches_zero():
    x = np.arange(0.0, 60.0)[:, None]
    K = RBF(1.0)(x)
    np.testing.assert_allclose(K, rbf(x, x, 1), rtol=1e-11, atol=1e-300)
    assert K[0, -1] == 0


def test_a_matrix_that_a_function_keeps_is_never_handed_on():
    kept = np.eye(2)
    assert not np.shares_memory(symmetric_gram(as_kernel(lambda X, Z: kept), np.eye(2)), kept)
