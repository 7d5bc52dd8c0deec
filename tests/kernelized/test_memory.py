import re
import tracemalloc

import numpy as np
import pytest
from sklearn.base import clone

from amlcourse._engine import limits
from amlcourse._engine.kernelized import memory
from amlcourse.kernelized import MDS, Isomap, KernelLDA, KernelPCA, KernelRidge
from amlcourse.kernels import RBF

X = np.random.default_rng(0).normal(size=(800, 5))
y = np.arange(800) % 2


def set_limit(monkeypatch, size):
    monkeypatch.setattr(limits, "MAX_BYTES", size)


@pytest.mark.parametrize(
    "model",
    [
        KernelPCA(2),
        KernelPCA(800),
        KernelPCA(None),
        MDS(2, RBF()),
        Isomap(2),
        KernelRidge(),
        KernelLDA(),
    ],
    ids=repr,
)
def test_the_limit_counts_what_the_fit_really_holds(model, monkeypatch):
    # As small beside K as at the limit.
    monkeypatch.setattr("amlcourse._engine.kernels.blocks.TILE", 100)
    clone(model).fit(X[:20], y[:20])  # loading compiled code takes memory too
    tracemalloc.start()
    try:
        model.fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    set_limit(monkeypatch, 0.9 * peak)
    with pytest.raises(ValueError, match="limit is"):
        model.fit(X, y)
    set_limit(monkeypatch, 1.25 * peak)
    model.fit(X, y)


@pytest.mark.parametrize("n_components", [2, 1500, 1900, 5000, None])
def test_the_advised_sample_fits_and_the_refusal_comes_before_any_work(n_components):
    def kernel(X, Z):
        assert len(X) <= 16, "only the test of symmetry may run"
        return X @ Z.T

    with pytest.raises(ValueError, match="at most") as refusal:
        KernelPCA(n_components, kernel).fit(np.zeros((22_361, 1)))
    most = int(re.search(r"at most ([\d,]+)", str(refusal.value))[1].replace(",", ""))
    memory.require_memory(most, 1, n_components)
    with pytest.raises(ValueError, match="limit is"):
        memory.require_memory(most + 1, 1, n_components)
