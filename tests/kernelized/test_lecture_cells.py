"""Lectures 10 to 12 write their methods as cells. Each is run here on random inputs."""

import json

import numpy as np
import pytest

from amlcourse.kernelized import KernelKMeans, KernelPCA
from amlcourse.kernelized.cca import kernel_cca
from amlcourse.kernelized.kmeans import kernel_kmeans
from amlcourse.kernelized.lda import kernel_lda
from amlcourse.kernelized.mds import classical_scaling
from amlcourse.kernelized.pca import centre, kernel_pca, projection
from amlcourse.kernelized.preimage import rbf_update
from amlcourse.kernelized.ridge import kernel_ridge
from amlcourse.kernels import RBF
from tests.lecture_cells import LECTURES, written_in

KERNEL = RBF(1.5)


def run_lines(number, first, last, /, **given):
    """Run a cell from the line that starts with `first` to that which holds `last`."""
    [path] = LECTURES.glob(f"{number}_*.ipynb")
    cells = json.loads(path.read_bytes())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    start = code.index("\n" + first)
    names = vars(written_in(number, **given))
    exec(code[start : code.index("\n", code.index(last, start))], names)
    return names


def correlation(x, y):
    return abs(np.corrcoef(x, y)[0, 1])


@pytest.fixture(params=range(3))
def X(request):
    return np.random.default_rng(request.param).normal(size=(200, 2))


def test_kernel_pca_and_new_points(X):
    K = KERNEL(X)
    cell = run_lines(10, "K = kernel(X)", "V = U *", kernel=KERNEL, X=X, N=len(X))
    lam, V = kernel_pca(K, 3)
    signs = np.sign((V * cell["V"]).sum(axis=0))
    assert np.allclose(centre(K), cell["H"] @ K @ cell["H"])
    assert np.allclose(lam, cell["lam"]) and np.allclose(V * signs, cell["V"])
    given = {name: cell[name] for name in ("kernel", "X", "K", "U", "lam")}
    new = run_lines(10, "X_new =", "V_new =", **given)
    a, b = projection(K, lam, V)
    assert np.allclose((KERNEL(new["X_new"], X) @ a + b) * signs, new["V_new"])


def test_the_preimage_update(X):
    model = KernelPCA(12, KERNEL).fit(X)
    z, gamma = X[:1], 1 / len(X) + model.embedding_[:1] @ model.dual_coef_.T
    cell = run_lines(10, "for _ in range(50)", "z = w @", kernel=KERNEL, X=X, z=z, gamma=gamma)
    for _ in range(50):
        _, z = rbf_update(KERNEL, X, z, gamma)
    assert np.allclose(z, cell["z"])


def test_lloyds_loop_and_its_objective(X):
    cell = run_lines(11, "K = kernel(X)", "labels = distances", kernel=KERNEL, X=X)
    _, distances, _ = kernel_kmeans(KERNEL(X), (X[:, 0] > 1).astype(int), 2, max_iter=19)
    assert np.allclose(distances, cell["distances"])
    assert np.array_equal(distances.argmin(axis=1), cell["labels"])
    model = KernelKMeans(3, KERNEL, random_state=0).fit(X)
    assert cell["J"](kernel_pca(KERNEL(X), None)[1], model.labels_) == pytest.approx(model.inertia_)


def test_ridge_which_leaves_k_alone(X):
    cell = run_lines(12, "kernel, alpha =", "a = np.linalg", x=X, t=np.sin(X[:, 0]))
    K = cell["kernel"](X)
    assert np.allclose(kernel_ridge(K, cell["t"], cell["alpha"]), cell["a"])
    assert np.array_equal(K, cell["kernel"](X))


def test_lda(X):
    cell = run_lines(12, "K, same =", "a = np.linalg", X=X, t=np.where(X[:, 0] > 0.5, 1, -1))
    _, a, _ = kernel_lda(cell["K"], (cell["t"] > 0).astype(int), 0.1)
    assert correlation(a[:, 0], cell["a"]) == pytest.approx(1)


def test_cca(X):
    first, second = X[:, :1], X[:, :1] ** 2 + X[:, 1:]
    cell = run_lines(12, "H, kernel =", "scores =", first=first, second=second)
    Kx, Ky = cell["kernel"](first), cell["kernel"](second)
    a, _ = kernel_cca(Kx, Ky, 1, 1.0)
    assert correlation(Kx @ a[:, 0], cell["scores"]) == pytest.approx(1)


def test_mds(X):
    D = np.linalg.norm(X[:3, None] - X[:3], axis=2)
    cell = run_lines(12, "H = np.eye(3)", "V = U[", D=D)
    assert np.allclose(np.abs(classical_scaling(D, 2)[1]), np.abs(cell["V"]))
