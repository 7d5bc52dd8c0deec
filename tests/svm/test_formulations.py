from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from sklearn import svm

from amlcourse import datasets
from amlcourse.kernels import RBF, Linear, Polynomial
from amlcourse.svm import NotSeparableError, duality_gap, kkt_residuals, solve_dual, solve_primal

both_solvers = pytest.mark.parametrize("solver", ["cvxpy", "smo"])
seeds = st.integers(0, 10**6)


@both_solvers
@given(
    seed=seeds,
    n=st.integers(2, 60),
    C=st.sampled_from([1e-4, 0.1, 1.0, 100.0]),
    kernel=st.sampled_from([Linear(), Polynomial(3), RBF(0.3), RBF(3.0)]),
)
def test_dual_meets_kkt_and_is_as_good_as_libsvm(solver, seed, n, C, kernel):
    X, t = datasets.overlapping(n, seed)
    K = kernel(X)
    ours = solve_dual(K, t, C, solver)
    assert kkt_residuals(K, t, ours.a, ours.b, C).worst < 1e-4 * max(1, C)
    bounds = duality_gap(K, t, ours.a, ours.b, C)
    assert bounds.dual == pytest.approx(ours.objective)
    assert bounds.primal == pytest.approx(bounds.dual, rel=1e-3)
    libsvm = svm.SVC(C=C, kernel="precomputed", tol=1e-5).fit(K, t)
    beta = np.zeros(n)
    beta[libsvm.support_] = libsvm.dual_coef_[0]
    assert ours.objective == pytest.approx(beta @ t - beta @ K @ beta / 2, rel=1e-3)


@given(seed=seeds, C=st.sampled_from([1e-3, 1.0, 50.0, np.inf]))
def test_primal_and_dual_give_one_hyperplane(seed, C):
    X, t = datasets.separable(20, seed) if np.isinf(C) else datasets.overlapping(20, seed)
    primal, dual = solve_primal(X, t, C), solve_dual(X @ X.T, t, C)
    assert primal.objective == pytest.approx(dual.objective, rel=1e-6)
    np.testing.assert_allclose(primal.w, (dual.a * t) @ X, atol=1e-4)
    assert primal.b == pytest.approx(dual.b, abs=1e-4)
    assert (t * (X @ primal.w + primal.b) >= 1 - primal.slack - 1e-8).all()


@given(seed=seeds, C=st.sampled_from([1e-6, 0.1, 10.0]))
def test_both_solvers_find_the_same_support_vectors(seed, C):
    X, t = datasets.overlapping(30, seed)
    slow, fast = (solve_dual(RBF()(X), t, C, solver, tol=1e-9).a for solver in ("cvxpy", "smo"))
    np.testing.assert_array_equal(slow == 0, fast == 0)
    np.testing.assert_array_equal(slow == C, fast == C)


@pytest.mark.parametrize(("unit", "shift"), [(1e-6, 0), (1e6, 0), (1, 1e8)])
def test_hard_margin_does_not_depend_on_unit_or_origin(unit, shift):
    X, t = datasets.separable()
    np.testing.assert_allclose(
        solve_primal(unit * X + shift, t).w * unit, solve_primal(X, t).w, 1e-6
    )
    for solver in "cvxpy", "smo":
        scaled = solve_dual(unit**2 * X @ X.T, t, solver=solver)
        assert scaled.objective * unit**2 == pytest.approx(solve_primal(X, t).objective)


INSEPARABLE = [
    (np.array([[0.0], [0.0], [1.0]]), np.array([-1, 1, 1])),
    (np.zeros((2, 1)), np.array([-1, 1])),
    (np.array([[0.0], [1.0], [2.0]]), np.array([1, -1, 1])),
    datasets.xor(),
    datasets.overlapping(200),
]


@pytest.mark.parametrize(("X", "t"), INSEPARABLE)
def test_hard_margin_on_inseparable_data_suggests_a_finite_c(X, t):
    with pytest.raises(NotSeparableError, match="finite C"):
        solve_primal(X, t)
    for solver in "cvxpy", "smo":
        with pytest.raises(NotSeparableError, match="finite C"):
            solve_dual(X @ X.T, t, solver=solver)


@both_solvers
def test_with_every_multiplier_at_c_the_bias_is_the_middle_of_its_interval(solver):
    X, t, C = np.array([[0.0], [1.0], [3.0], [9.0]]), np.array([-1, -1, 1, 1]), 1e-3
    solution = solve_dual(X @ X.T, t, C, solver)
    w = 11 * C  # b may lie anywhere from -1 - 0 w to 1 - 9 w
    np.testing.assert_array_equal(solution.a, C)
    assert solution.b == pytest.approx(-4.5 * w)
    assert solve_primal(X, t, C).b == pytest.approx(-4.5 * w)


def test_rounding_below_zero_is_solved_but_an_indefinite_matrix_names_mercer():
    X, t = datasets.overlapping(80)
    assert np.linalg.eigvalsh(X @ X.T)[0] < 0
    assert solve_dual(X @ X.T, t, 1).objective == pytest.approx(solve_primal(X, t, 1).objective)
    with pytest.raises(ValueError, match="Mercer"):
        solve_dual(np.tanh(X @ X.T - 1), t, 1)


def test_each_residual_notices_its_own_violation():
    K, t = np.array([[0.0, 0.0], [0.0, 4.0]]), [-1, 1]
    assert kkt_residuals(K, t, [0.5, 0.5], -1, C=0.3).box == pytest.approx(0.2)
    assert kkt_residuals(K, t, [0.4, 0.5], -1).balance == pytest.approx(0.1)
    assert kkt_residuals(K, t, [0, 0], 0).margin == 1
    assert kkt_residuals(K, t, [1, 1], -2).complementarity == 1
    bounds = duality_gap(K, t, [0.25, 0.25], -0.5)
    assert (bounds.primal, bounds.dual) == (0.5, 0.375)
    assert duality_gap(K, t, [0, 0], 0).gap == np.inf


@pytest.mark.parametrize("solve", [solve_primal, solve_dual])
@pytest.mark.parametrize(
    ("data", "t", "C", "cause"),
    [
        (np.eye(2), [0, 1], 1, r"-1 and \+1"),
        (np.eye(2), ["a", "b"], 1, r"-1 and \+1"),
        (np.eye(2), [True, False], 1, r"-1 and \+1"),
        (np.eye(2), [1, 1], 1, "one class"),
        (np.eye(2), [1, -1, 1], 1, "2 targets"),
        (np.eye(2), [1, -1], 0, "C must"),
        (np.eye(2), [1, -1], np.nan, "C must"),
        (np.eye(2) * np.nan, [1, -1], 1, "NaN"),
        (np.ones(2), [1, -1], 1, "2D"),
        (np.empty((0, 2)), [], 1, "0 sample"),
    ],
)
def test_bad_input_names_its_cause(solve, data, t, C, cause):
    with pytest.raises(ValueError, match=cause):
        solve(data, t, C)


@pytest.mark.parametrize(("unit", "C"), [(1e6, 1.0), (1e3, 1e6), (1e6, 1e6)])
def test_the_primal_with_an_overwhelming_penalty_minimises_the_slack(unit, C):
    X, t = datasets.overlapping(60)
    N, free = len(t), [(None, None)] * 3
    rows = -np.c_[t[:, None] * X, t, np.eye(N)]
    least = linprog([0, 0, 0] + [1] * N, rows, -np.ones(N), bounds=free + [(0, None)] * N).fun
    assert solve_primal(unit * X, t, C).slack.sum() == pytest.approx(least, rel=1e-7)


def test_cvxpy_needs_no_help_on_an_ordinary_problem(monkeypatch):
    """Or it would be no independent check of SMO."""
    monkeypatch.delattr("amlcourse._engine.svm.interior_point.on_working_sets")
    X, t = datasets.overlapping(60)
    for K, C in product([X @ X.T, RBF()(X), Polynomial(3)(X)], [1e-4, 1.0, 100.0]):
        found = solve_dual(K, t, C)
        assert kkt_residuals(K, t, found.a, found.b, C).margin < 1e-4


def test_rounding_error_in_a_constant_feature_separates_nothing():
    with pytest.raises(NotSeparableError):
        solve_primal([[0, 0.3], [1, 0.1 + 0.2], [2, 0.3], [3, 0.1 + 0.2]], [1, -1, 1, -1])


@pytest.mark.parametrize("unit", [1e-4, 1e-5, 1e-6, 1e-7, 1e-10])
def test_a_hard_margin_along_a_tiny_feature_meets_its_constraints(unit):
    X = np.random.default_rng(0).normal(size=(40, 2))
    t = np.sign(X[:, 0])
    # Only the tiny feature's weight counts, so the problem is a linear program.
    least = linprog([1, 0, 0], -np.c_[t[:, None] * X, t], -np.ones(40), bounds=(None, None)).x
    found = solve_primal(X * [unit, 1], t)
    np.testing.assert_allclose([*found.w * [unit, 1], found.b], least, rtol=1e-4)
