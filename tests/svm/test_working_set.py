import _thread
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from amlcourse import datasets
from amlcourse._engine import progress
from amlcourse._engine.svm import jobs
from amlcourse._engine.svm.cache import RowCache
from amlcourse._engine.svm.gram import Gram
from amlcourse.kernels import RBF, Linear, Polynomial
from amlcourse.svm import SVC, kkt_residuals, solve_dual


@pytest.mark.parametrize("cache_bytes", [10**5, 10**9])
@pytest.mark.parametrize(
    ("kernel", "C", "tol"),
    [
        (RBF(1.0), 1.0, 1e-3),
        (RBF(1.0), 1e4, 1e-3),
        (RBF(0.01), 1.0, 1e-3),
        (RBF(1.0), 10.0, 1e-8),
        (RBF(1.0), 1e-4, 1e-3),
        (Polynomial(4), 10.0, 1e-3),
        (Linear(), 100.0, 1e-3),
        (RBF(0.5) + Linear(), 1.0, 1e-3),
    ],
)
def test_the_tolerance_holds_in_float64_whatever_the_cache(
    kernel, C, tol, cache_bytes, monkeypatch
):
    X, t = datasets.moons(2200, noise=0.35)
    monkeypatch.setattr(jobs, "CACHE_BYTES", cache_bytes)
    solution = solve_dual(Gram(kernel, X, X), t, C, "smo", tol)
    residuals = kkt_residuals(kernel(X), t, solution.a, solution.b, C)
    assert residuals.box == 0 and residuals.balance < 1e-9 * C
    assert residuals.margin <= tol and residuals.complementarity <= tol * C


@given(seed=st.integers(0, 10**6), rows=st.integers(1, 50))
def test_the_cache_is_right_as_it_wraps_round(seed, rows):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 2))
    cache, K = RowCache(Gram(RBF(), X, X), np.float64, max_bytes=rows * 40 * 8), RBF()(X)
    for _ in range(10):
        indices = rng.permutation(40)[: rng.integers(0, 30)]
        coef = rng.normal(size=len(indices))
        np.testing.assert_allclose(cache.dot(indices, coef), K[:, indices] @ coef, atol=1e-12)


def test_only_a_long_fit_shows_progress(capsys, monkeypatch):
    X, t = datasets.moons(1000)
    monkeypatch.setattr(progress, "SILENT_SECONDS", 3600)
    SVC().fit(X, t)
    assert not capsys.readouterr().err
    monkeypatch.setattr(progress, "SILENT_SECONDS", 0)
    SVC().fit(X, t)
    assert "%" in capsys.readouterr().err


@pytest.mark.parametrize("n_classes", [2, 5])
def test_ctrl_c_stops_a_fit_and_the_next_one_works(n_classes):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50_000, 20)), rng.integers(n_classes, size=50_000)
    model = SVC(C=100.0)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, _thread.interrupt_main).start()
        model.fit(X, y)
    assert not hasattr(model, "classes_")
    assert model.fit(X[:2000], X[:2000, 0] > 0).score(X[:2000], X[:2000, 0] > 0) == 1
