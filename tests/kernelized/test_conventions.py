"""What holds for every kernelised estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from amlcourse import datasets, kernelized
from amlcourse.kernels import RBF, ChiSquared, Linear, Normalized, Spectrum, Subsequence, Subtree

WITH_KERNEL = [
    kernelized.KernelPCA(),
    kernelized.KernelKMeans(3, n_init=2, random_state=0),
    kernelized.KernelRidge(),
    kernelized.KernelLDA(),
    kernelized.KernelCCA(kernel_y=Linear()),
    kernelized.Isomap(n_neighbors=60),  # scikit-learn's checks use clusters that lie far apart
    kernelized.MDS(kernel=RBF()),
]
each = pytest.mark.parametrize("model", WITH_KERNEL, ids=lambda model: type(model).__name__)
X = np.random.default_rng(0).normal(size=(40, 3))
y = np.arange(40) % 3


def answer(model, train, new, **settings):
    model = pickle.loads(pickle.dumps(clone(model).set_params(**settings).fit(train, y)))
    return model.transform(new) if hasattr(model, "transform") else model.predict(new)


@pytest.mark.conformance
@parametrize_with_checks(
    [*WITH_KERNEL, kernelized.PCA(), kernelized.MDS(), kernelized.KernelPCA(kernel="precomputed")]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def words():
    rng = np.random.default_rng(0)
    return ["", *("".join(rng.choice(list("abcд"), 12)) for _ in range(44))]


@each
@pytest.mark.parametrize(
    ("kernel", "make"),
    [
        (Spectrum(2), words),
        (Normalized(Subsequence(2, 0.5)), words),
        (Subtree(), lambda: datasets.glycans()[0][:45]),
        (ChiSquared(), lambda: np.random.default_rng(0).random((45, 4))),
    ],
    ids=["spectrum", "subsequence", "subtree", "chi-squared"],
)
def test_any_kernel_gives_what_its_explicit_features_give(model, kernel, make):
    items = make()
    values, vectors = np.linalg.eigh(kernel(items))
    Phi = vectors * np.sqrt(values.clip(0))
    found = answer(model, items[:40], items[40:], kernel=kernel)
    assert np.allclose(found, answer(model, Phi[:40], Phi[40:], kernel=Linear()), atol=1e-5)


@each
def test_every_form_of_data_and_kernel_agrees(model):
    kernel = RBF(2.0)
    expected = answer(model, X, X[:5], kernel=kernel)
    for form in (np.ndarray.tolist, pd.DataFrame, sparse.csr_array):
        assert np.allclose(answer(model, form(X), form(X[:5]), kernel=kernel), expected)
    assert np.allclose(answer(model, X, X[:5], kernel=kernel.gram), expected)
    if not isinstance(model, kernelized.Isomap):
        K = kernel(X)
        assert np.allclose(answer(model, K, K[:5], kernel="precomputed"), expected)
        assert np.array_equal(K, kernel(X))


@each
def test_the_origin_does_not_matter(model):
    kernels = [None, RBF(2.0)] + [Linear()] * (not isinstance(model, kernelized.KernelRidge))
    for kernel in kernels[isinstance(model, kernelized.MDS) :]:
        far = answer(model, X + 1e8, X[:5] + 1e8, kernel=kernel)
        assert np.allclose(far, answer(model, X, X[:5], kernel=kernel), atol=1e-5)


@pytest.mark.parametrize("model", WITH_KERNEL[:5], ids=lambda model: type(model).__name__)
def test_the_default_kernel_ignores_units_and_constant_columns(model):
    for other in (X * 1e6, X * 1e-6, np.column_stack([X, np.full(40, 7.0)])):
        assert np.allclose(answer(model, other, other[:5]), answer(model, X, X[:5]))


@each
def test_what_cannot_fit_is_refused_with_its_size(model):
    with pytest.raises(ValueError, match=r"100,000 by 100,000.* GB.*limit is 4 GB"):
        clone(model).fit(np.arange(100_000.0)[:, None], np.arange(100_000) % 2)


@each
def test_a_failed_fit_and_a_changed_array_leave_the_model_alone(model):
    data = X.copy()
    model = clone(model).fit(data, y)
    use = model.transform if hasattr(model, "transform") else model.predict
    before = use(X)
    data[:] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        model.fit(data[:, :2], y)
    assert np.array_equal(use(X), before)
