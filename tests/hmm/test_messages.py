"""Messages against a sum over every path."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from amlcourse._engine.hmm import logspace
from amlcourse._engine.hmm.logspace import RARE
from amlcourse.hmm import best_path, forward, forward_backward, sample_chain, viterbi


def enumerate_paths(initial, A, table, lengths):
    """Every path, its log p(y, z), and the frames that follow another."""
    paths = np.array(list(itertools.product(range(len(A)), repeat=len(table))))
    starts = np.cumsum(lengths) - lengths
    later = np.setdiff1d(np.arange(len(table)), starts)
    with np.errstate(divide="ignore"):
        prior = np.log(initial)[paths[:, starts]].sum(axis=1)
        prior += np.log(A)[paths[:, later - 1], paths[:, later]].sum(axis=1)
    return paths, prior + table[np.arange(len(table)), paths].sum(axis=1), later


def random_chain(seed, K, T, smallest, spread):
    rng = np.random.default_rng(seed)
    rows = rng.dirichlet(np.ones(K), K + 1)
    if smallest is not None:
        rows[(rng.random(rows.shape) < 0.5) & (rows < rows.max(axis=1, keepdims=True))] = 0
        rows = np.maximum(rows / rows.sum(axis=1, keepdims=True), smallest)
    return rows[0], rows[1:], spread * rng.normal(size=(T, K))


@pytest.mark.parametrize("smallest", [None, RARE, 1e-300, 0.0])
@pytest.mark.parametrize("spread", [1, 200, 5000])
@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from([[1], [6], [3, 1, 2]]))
def test_messages_equal_enumeration(smallest, spread, seed, K, lengths):
    chain = *random_chain(seed, K, sum(lengths), smallest, spread), lengths
    paths, joint, later = enumerate_paths(*chain)
    posterior, one_hot = np.exp(joint - logsumexp(joint)), np.eye(K)[paths]
    result = forward_backward(*chain)
    assert result.log_likelihood == pytest.approx(logsumexp(joint), rel=1e-12, abs=1e-12)
    np.testing.assert_allclose(result.probabilities, np.tensordot(posterior, one_hot, 1), atol=1e-9)
    counts = np.einsum("p,ptj,ptk->jk", posterior, one_hot[:, later - 1], one_hot[:, later])
    np.testing.assert_allclose(result.counts, counts, atol=1e-9)
    np.testing.assert_allclose(forward(*chain).probabilities[-1], result.probabilities[-1])
    path, score = viterbi(*chain)
    assert path.tolist() == paths[joint.argmax()].tolist()
    assert score == pytest.approx(joint.max())


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(1, 6))
def test_best_path_takes_scores_that_are_no_probabilities(seed, K, T):
    rng = np.random.default_rng(seed)
    start, steps, table = (5 * rng.normal(size=shape) for shape in [K, (K, K), (T, K)])
    paths, scores, _ = enumerate_paths(np.exp(start), np.exp(steps), table, [T])
    path, score = best_path(start, steps, table)
    assert path.tolist() == paths[scores.argmax()].tolist()
    assert score == pytest.approx(scores.max())


@pytest.mark.parametrize("smallest", [None, 0.0])
def test_sampled_paths_have_their_posterior_probabilities(smallest):
    chain = *random_chain(1, 3, 4, smallest, 1), [3, 1]
    _, joint, _ = enumerate_paths(*chain)
    filtered, rng, n = forward(*chain), np.random.default_rng(0), 20_000
    seen = np.bincount([filtered.sample(rng) @ [27, 9, 3, 1] for _ in range(n)], minlength=81)
    expected = n * np.exp(joint - logsumexp(joint))
    assert np.all(np.abs(seen - expected) <= 5 * np.sqrt(expected))


def test_a_state_that_fell_far_behind_can_still_win():
    table = np.array([[0, -800.0]] + [[-20.0, 0]] * 100 + [[0, -800.0]])
    result = forward_backward([0.5, 0.5], np.eye(2), table)
    assert result.log_likelihood == pytest.approx(-1600 + np.log(0.5))
    np.testing.assert_allclose(result.probabilities[:, 1], 1)


@pytest.mark.parametrize("A", [np.full((2, 2), 0.5), np.eye(2)])
def test_a_million_steps(A):
    table = np.random.default_rng(0).normal(size=(1_000_000, 2))
    exact = logsumexp(table, axis=1, b=0.5).sum() if A[0, 1] else logsumexp(table.sum(0), b=0.5)
    assert forward([0.5, 0.5], A, table).log_likelihood == pytest.approx(exact, rel=1e-10)


@pytest.mark.parametrize("A", [np.full((2, 2), 0.5), np.eye(2)])
def test_impossible_observations(A):
    chain = [0.5, 0.5], A, [[0, -np.inf], [-np.inf, -np.inf], [0, 0]]
    assert forward(*chain).log_likelihood == -np.inf
    for function in (forward_backward, viterbi):
        with pytest.raises(ValueError, match="No path"):
            function(*chain)


def test_sample_chain_follows_the_rows():
    z = sample_chain([0, 1], [[0.9, 0.1], [0.4, 0.6]], 50_000, random_state=0)
    assert z[0] == 1
    assert [z[1:][z[:-1] == j].mean() for j in (0, 1)] == pytest.approx([0.1, 0.6], abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 0], [[1, 1], [0, 1]], [[0, 0]]), "sum to 1"),
        (([1], np.eye(2), [[0, 0]]), "shape"),
        (([1, 0], np.eye(2), [[0, 0, 0]]), r"\(T, 2\)"),
        (([1, 0], np.eye(2), [[0, np.nan]]), "NaN"),
        (([1, 0], np.eye(2), [[0, 0]], [2]), "add up"),
    ],
)
def test_bad_chains_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        forward(*arguments)


@pytest.mark.parametrize("block", [1, 2, 7, 20, 21])
@pytest.mark.parametrize("smallest", [None, RARE])
def test_blocks_give_what_one_pass_gives(block, smallest, monkeypatch):
    chain = *random_chain(0, 3, 21, smallest, 50), [7, 1, 5, 2, 6]
    whole, filtered = forward_backward(*chain), forward(*chain).probabilities
    monkeypatch.setattr(logspace, "BLOCK", block)
    result = forward_backward(*chain)
    assert result.log_likelihood == pytest.approx(whole.log_likelihood, rel=1e-13)
    np.testing.assert_allclose(forward(*chain).probabilities, filtered, rtol=1e-12)
    np.testing.assert_allclose(result.probabilities, whole.probabilities, rtol=1e-12)
    np.testing.assert_allclose(result.counts, whole.counts, rtol=1e-12)
