"""The Weisfeiler-Lehman kernel against counts by hand, walks written out, and isomorphism."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV

from amlcourse.kernels import Normalized, Spectrum, Subtree, WeisfeilerLehman
from amlcourse.svm import SVC
from tests.lecture_cells import written_in

lecture = written_in(6)
CHAIN = ("CCO", [(0, 1), (1, 2)])


def ring(nodes):
    return list(zip(nodes, [*nodes[1:], nodes[0]], strict=True))


@st.composite
def graphs(draw, links=("", "=")):
    labels = draw(st.text("ab", min_size=1, max_size=6))
    pairs = [pair for pair in combinations(range(len(labels)), 2) if draw(st.booleans())]
    return labels, [(*pair, draw(st.sampled_from(links))) for pair in pairs]


def unfolded(graph, n, h):
    """The tree of all walks of h steps from node n, as text."""
    labels, edges = graph
    steps = [(b if a == n else a, link) for a, b, link in edges if n in (a, b)]
    below = sorted(link + unfolded(graph, m, h - 1) for m, link in steps) if h else []
    return f"{h}{labels[n]}({','.join(below)})"


def test_a_count_by_hand():
    # Round 0: C C C O in both, so 3 * 3 + 1 * 1.
    # Round 1: the ring has C(CO) twice, C(CC), O(CC); the chain C(C), C(CC), C(CO), O(C).
    # Round 2: each node of the chain has seen one of its ends.
    x, z = ("CCCO", ring(range(4))), ("CCCO", [(0, 1), (1, 2), (2, 3)])
    assert [WeisfeilerLehman(h)([x], [z]).item() for h in range(3)] == [10, 13, 13]
    assert WeisfeilerLehman(2)([x, z]).tolist() == [[10 + 6 + 6, 13], [13, 10 + 4 + 4]]


@given(st.lists(graphs(), min_size=2, max_size=4), st.integers(0, 3))
def test_it_counts_equal_trees_of_walks(X, depth):
    counts = [
        Counter(unfolded(x, n, h) for n in range(len(x[0])) for h in range(depth + 1)) for x in X
    ]
    K = np.array([[sum(a[u] * b[u] for u in a) for b in counts] for a in counts])
    kernel = WeisfeilerLehman(depth)
    np.testing.assert_array_equal(kernel(X), K)
    np.testing.assert_array_equal(kernel(X[1:], X[:1]), K[1:, :1])  # with labels that Z lacks
    np.testing.assert_array_equal(kernel.diag(X), K.diagonal())


@given(graphs(), graphs(), st.randoms())
def test_isomorphic_graphs_have_the_same_features(x, z, random):
    labels, edges = x
    new = random.sample(range(len(labels)), len(labels))
    edges = [(new[m], new[n], link) for n, m, link in random.sample(edges, len(edges))]
    renumbered = [labels[new.index(n)] for n in range(len(labels))], edges
    K = WeisfeilerLehman(3)([x, renumbered, z])
    np.testing.assert_array_equal(K[0], K[1])


def test_it_tells_apart_all_graphs_of_four_nodes():
    pairs = list(combinations(range(4), 2))
    X = [("aaaa", edges) for size in range(7) for edges in combinations(pairs, size)]
    assert len(np.unique(WeisfeilerLehman(3)(X), axis=0)) == 11  # up to isomorphism


def test_it_cannot_tell_a_hexagon_from_two_triangles():
    X = [("C" * 6, ring(range(6))), ("C" * 6, ring([0, 1, 2]) + ring([3, 4, 5]))]
    assert (WeisfeilerLehman(5)(X) == 6 * 36).all()


@given(graphs(links=[""]), graphs(links=[""]), st.integers(0, 3))
def test_the_lectures_cell(x, z, depth):
    x, z = ((labels, [edge[:2] for edge in edges]) for labels, edges in (x, z))
    in_x, in_z = lecture.graph_parts(*x, depth), lecture.graph_parts(*z, depth)
    assert WeisfeilerLehman(depth)([x], [z]).item() == sum(in_x[u] * in_z[u] for u in in_x)


@pytest.mark.parametrize(
    "same",
    [
        (["C", "C", "O"], [[1, 0], [2, 1]]),
        [np.array(list("CCO")), np.array([[0, 1], [1, 2]])],
        ({"p": "O", "q": "C", "r": "C"}, {("p", "q"), ("q", "r")}),
        (pd.Series(list("CCO"), index=[1, 2, 3]), [(1, 2), (2, 3)]),
        ("C", ("C",), ("O",)),
        ("O", ("C", ("C",))),
        "C()C()O",
    ],
)
def test_every_spelling_of_one_graph(same):
    assert (WeisfeilerLehman()([CHAIN, same]) == 5 + 3 + 3).all()


def test_a_trees_links_count_and_its_root_does_not():
    X = ["A(1)B", "B(1)A", ("AB", [(0, 1, 1)]), "A(2)B"]
    assert WeisfeilerLehman(1)(X)[0].tolist() == [4, 4, 4, 2]


def test_lone_nodes_loops_and_empty_graphs():
    X = [([1, 2], []), ([1], [(0, 0)]), ([], []), ""]
    assert WeisfeilerLehman(2)(X)[:2].tolist() == [[6, 1, 0, 0], [1, 3, 0, 0]]


@pytest.mark.parametrize("X", [["a(1)b", "a(1)[c(2)]b"], [("a", ("b",)), ("a", ("b",), ("c",))]])
def test_it_shares_trees_with_other_kernels(X):
    other = Spectrum() + Subtree() if isinstance(X[0], str) else Subtree()
    expected = WeisfeilerLehman()(X) + other(X)
    np.testing.assert_array_equal((WeisfeilerLehman() + other)(X), expected)
    np.testing.assert_array_equal((other + WeisfeilerLehman())(X), expected)


@pytest.mark.parametrize("container", [list, pd.Series])
def test_grid_search_finds_that_rings_need_a_round(container):
    X = [("C" * n, ring(range(n))[cut:]) for n in range(3, 11) for cut in (0, 1)]
    model = SVC(1e4, Normalized(WeisfeilerLehman()))
    search = GridSearchCV(model, {"kernel__kernel__depth": [0, 2]}, cv=2, error_score="raise")
    search.fit(container(X), ["ring", "chain"] * 8)
    assert search.best_params_ == {"kernel__kernel__depth": 2}
    assert search.predict([("C" * 20, ring(range(20))), ("CCC", CHAIN[1])]).tolist() == [
        "ring",
        "chain",
    ]


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (CHAIN, "list of graphs"),
        ([CHAIN, None], "Item 1: Cannot read this NoneType"),
        ([CHAIN[1]], "list of graphs"),
        ([np.eye(3)], "pair"),
        ([("CCO", [(1, 2), (2, 3)])], r"\(2, 3\) names a node that has no label"),
        ([("CCO", [(0, -1)])], "numbered from 0"),
        ([("CCO", [(0, [1, 2])])], "no label"),
        ([("CCO", [(0, 1), (1, 0)])], "listed twice"),
        ([("CO", (0, 1))], "An edge is"),
        ([("CO", [[0, 1], [1, 0]])], "adjacency matrix"),
        ([("CCO", 1 - np.eye(3))], "adjacency matrix"),
        ([("CO", {0: [1], 1: [0]})], "list of pairs"),
        ([({"C", "O"}, [(0, 1)])], "not a set"),
        ([([0.5, np.nan], [])], "text or a whole number"),
        ([("CO", [(0, 1, 1.5)])], "text or a whole number"),
        (["A(1"], "as a tree"),
    ],
)
def test_bad_input_names_its_cause(X, cause):
    with pytest.raises(ValueError, match=cause):
        WeisfeilerLehman()(X)


@pytest.mark.parametrize("depth", [-1, 1.5])
def test_bad_depth(depth):
    with pytest.raises(ValueError, match="depth"):
        WeisfeilerLehman(depth)([CHAIN])
