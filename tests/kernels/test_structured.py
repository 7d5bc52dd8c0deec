"""String and tree kernels against feature maps that are written out in full."""

import pickle
from itertools import combinations, product
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC as LibSVM

from amlcourse import datasets
from amlcourse._engine.kernels import subsequence as engine
from amlcourse.kernels import Normalized, Positional, Spectrum, Subsequence, Subtree
from amlcourse.kernels.trees import as_tree
from amlcourse.svm import SVC

LETTERS = "aж\0😀"
strings = st.lists(st.text(LETTERS, max_size=7), min_size=1, max_size=4)
leaves = st.tuples(st.sampled_from("ab"))
tree = st.recursive(
    leaves,
    lambda branch: st.builds(lambda top, rest: (*top, *rest), leaves, st.lists(branch, max_size=3)),
    max_leaves=8,
)
trees = st.lists(tree, min_size=1, max_size=3)
KERNELS = [Spectrum(2), Positional(2), Subsequence(2), Subtree(1)]


def words(length):
    return ["".join(letters) for letters in product(LETTERS, repeat=length)]


def assert_has_features(kernel, phi, X, Z):
    Phi, Psi = (np.array([phi(item) for item in items], dtype=float) for items in (X, Z))
    np.testing.assert_allclose(kernel(X, Z), Phi @ Psi.T)
    np.testing.assert_allclose(kernel(X), Phi @ Phi.T)
    np.testing.assert_allclose(kernel.diag(X), (Phi**2).sum(axis=1))
    lengths = np.linalg.norm(Phi, axis=1)[:, None] * np.linalg.norm(Psi, axis=1)
    cosines, coef = Phi @ Psi.T / np.where(lengths > 0, lengths, 1), np.arange(len(Z)) + 1.0
    unit = Normalized(kernel)
    np.testing.assert_allclose(unit.expand(*map(unit.validate, (X, Z)), coef), cosines @ coef)
    if hasattr(kernel, "features"):
        in_x, in_z = kernel.features(X[0]), kernel.features(Z[0])
        assert sum(in_x[u] * in_z.get(u, 0) for u in in_x) == pytest.approx(Phi[0] @ Psi[0])


@given(strings, strings, st.integers(1, 3))
def test_spectrum(X, Z, length):
    def phi(x):
        return [sum(x.startswith(u, p) for p in range(7)) for u in words(length)]

    assert_has_features(Spectrum(length), phi, X, Z)


@given(strings, strings, st.integers(1, 3))
def test_positional(X, Z, length):
    def phi(x):
        return [x.startswith(u, p) for j in range(length) for u in words(j + 1) for p in range(7)]

    assert_has_features(Positional(length), phi, X, Z)


@pytest.mark.parametrize("route", ["plain", "side by side", "written out"])
@given(strings, strings, st.integers(1, 4), st.floats(0.1, 1))
def test_subsequence(route, X, Z, length, decay):
    def phi(x):
        values = dict.fromkeys(words(length), 0.0)
        for places in combinations(range(len(x)), length):
            values["".join(x[p] for p in places)] += decay ** (1 + max(places) - min(places))
        return list(values.values())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "FEW_PAIRS", np.inf if route == "plain" else 0)
        patch.setattr(engine, "_few_features", lambda n, *_: route == "written out" and n > 0)
        assert_has_features(Subsequence(length, decay), phi, X, Z)


@given(trees, trees, st.integers(0, 4))
def test_subtree(X, Z, depth):
    def cut(node, h):
        return f"{node[0]}({sorted(cut(child, h - 1) for child in node[1:]) if h else []})"

    def parts(node):
        own = {cut(node, h) for h in range(depth + 1)}
        return [*own, *(part for child in node[1:] for part in parts(child))]

    names = sorted({part for item in X + Z for part in parts(item)})
    assert_has_features(Subtree(depth), lambda item: [*map(parts(item).count, names)], X, Z)


def test_the_values_of_lodhi_et_al():
    texts = ["science is organized knowledge", "wisdom is organized life"]
    values = [Normalized(Subsequence(length, 0.5))(texts)[0, 1] for length in range(2, 7)]
    np.testing.assert_allclose(values, [0.580, 0.478, 0.439, 0.406, 0.370], atol=1e-3)


@pytest.mark.parametrize("kernel", [*KERNELS, Subsequence(4)], ids=repr)
def test_many_items_of_unequal_size_give_what_pairs_give(kernel):
    X = [text for text in datasets.glycans()[0] if len(text) < 50][:150]
    K = kernel(X)
    np.testing.assert_allclose(kernel(X, list(X)), K)
    for n, m in np.random.default_rng(0).integers(150, size=(20, 2)):
        assert K[n, m] == pytest.approx(kernel([X[n]], [X[m]]).item())


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_empty_items_are_like_nothing(kernel):
    assert Normalized(kernel)(["", "ab"]).round(12).tolist() == [[0, 0], [0, 1]]
    assert kernel([""]) == kernel(["ab"], [""]) == kernel([""], ["ab"]) == 0


def test_5000_letters():
    x = ["語" * 5000]
    assert Spectrum(3)(x) == 4998**2
    assert Positional(3)(x) == 5000 + 4999 + 4998
    assert Subsequence(3, 1.0)(x).item() == pytest.approx(comb(5000, 3) ** 2)
    phi = sum((5001 - span) * 0.5**span for span in range(2, 200))
    assert Subsequence(2, 0.5)(x).item() == pytest.approx(phi**2)
    np.testing.assert_allclose(Subsequence(2, 0.5)(5 * x), phi**2)


def test_trees_2000_deep():
    nested = ("a",)
    for _ in range(1999):
        nested = ("a", nested)
    chain, brackets = "a()" * 1999 + "a", "[" * 1999 + "a" + "]a" * 1999
    assert (Subtree(2)([nested, chain, brackets]) == 2000**2 + 1999**2 + 1998**2).all()
    model = SVC(kernel=Normalized(Subtree())).fit([nested, ("b",)], ["deep", "leaf"])
    assert pickle.loads(pickle.dumps(model)).predict([chain, "b"]).tolist() == ["deep", "leaf"]


def test_a_tree_is_the_same_however_it_is_spelt_but_links_count():
    spellings = ["A(1)B(2)[C(3)]D", "C(3)[A(1)B(2)]D", " [C(3)] [A(1) B(2)] D\n", "A(1)B(3)[C(2)]D"]
    assert Subtree(2)(spellings)[0].tolist() == [7, 7, 7, 5]


@pytest.mark.parametrize("text", ["A(1)]B", "[A(1)B", "A(1", "A(1)", "[A]", "[]A", "(1)A", "A)B"])
def test_text_that_is_no_tree(text):
    with pytest.raises(ValueError, match="as a tree"):
        as_tree(text)


@pytest.mark.parametrize(
    ("kernel", "X", "cause"),
    [
        (Spectrum(), "cat", "list of items"),
        (Spectrum(), [], "empty"),
        (Positional(), ["cat", np.nan], "item 1 is of type float"),
        (Spectrum(), np.eye(2), "one column"),
        (Spectrum(0), ["cat"], "length"),
        (Positional(2.5), ["cat"], "length"),
        (Subsequence(2, 1.5), ["cat"], "at most 1"),
        (Subsequence(40, 1e-5), ["cat"], "too small"),
        (Subsequence(), ["a" * 60_000], "50,000 letters"),
        (Subtree(-1), ["a"], "depth"),
        (Subtree(), [("a", "b")], "str is neither"),
        (Subtree(), [None], "NoneType"),
    ],
)
def test_bad_input_names_its_cause(kernel, X, cause):
    with pytest.raises(ValueError, match=cause):
        kernel(X)


@pytest.mark.parametrize("tabulate_up_to", [0, 5000])
@pytest.mark.parametrize(
    "kernel", [Normalized(Subtree()), 0.01 * Spectrum() + Subtree(0)], ids=repr
)
def test_an_svm_agrees_with_libsvm(kernel, tabulate_up_to, monkeypatch):
    monkeypatch.setattr("amlcourse._engine.svm.estimator.TABULATE_UP_TO", tabulate_up_to)
    X, y = datasets.glycans()
    X, new, t = X[:560], X[560:600], y[:560] == "Fungi"
    ours = SVC(0.1, kernel, tol=1e-6).fit(X, t).decision_function(new)
    theirs = LibSVM(C=0.1, kernel="precomputed", tol=1e-6).fit(kernel(X), t)
    np.testing.assert_allclose(ours, theirs.decision_function(kernel(new, X)), atol=1e-3)


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.DataFrame])
@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_grid_search(kernel, container):
    X, y = ["a(1)b(1)c", "x(2)y(2)z"] * 4, [0, 1] * 4
    grid = {"kernel__depth" if isinstance(kernel, Subtree) else "kernel__length": [1, 2]}
    search = GridSearchCV(SVC(100, kernel), grid, cv=2, error_score="raise").fit(container(X), y)
    assert search.predict(container(["a(1)b", "x(2)y"])).tolist() == [0, 1]


def test_position_solves_the_splice_data_and_the_spectrum_does_not():
    X, y = datasets.splice()
    assert len(set(X)) == len(X) == 3004 and set(map(len, X)) == {60}
    positional, spectrum = (
        cross_val_score(SVC(kernel="precomputed"), Normalized(kernel)(X), y).mean()
        for kernel in (Positional(3), Spectrum(5))
    )
    assert positional > 0.95 and spectrum < 0.75


def test_subtrees_beat_the_bag_of_nodes_on_glycans():
    X, y = datasets.glycans()
    assert len(set(X)) == 2000 and np.unique(y, return_counts=True)[1].tolist() == [500] * 4
    bag, subtrees = (
        cross_val_score(SVC(10, "precomputed"), Normalized(Subtree(depth))(X), y).mean()
        for depth in (0, 2)
    )
    assert subtrees > bag + 0.03
