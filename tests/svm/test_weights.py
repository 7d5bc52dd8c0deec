"""A C for each point: against LIBSVM, the KKT conditions, and copies of the points."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import svm
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris, make_classification
from sklearn.metrics import recall_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from amlcourse import datasets
from amlcourse.kernels import RBF, Linear, Spectrum
from amlcourse.svm import (
    SVC,
    SVDD,
    SVR,
    OneClassSVM,
    duality_gap,
    kkt_residuals,
    solve_dual,
    solve_primal,
)

both_solvers = pytest.mark.parametrize("solver", ["cvxpy", "smo"])
sizes = pytest.mark.parametrize(("solver", "n"), [("cvxpy", 90), ("smo", 90), ("smo", 1200)])
seeds = st.integers(0, 10**6)


def uneven(n, seed=0):
    return 10 ** np.random.default_rng(seed).uniform(-1, 1, n)


def rare_positives(n):
    return make_classification(n, 5, weights=[0.9], class_sep=0.5, random_state=0)


@sizes
@pytest.mark.parametrize("class_weight", [None, "balanced", {1: 7.0}])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("kernel", "settings"), [(RBF(2.0), {"gamma": 0.25}), (Linear(), {"kernel": "linear"})]
)
def test_two_classes_agree_with_libsvm(solver, n, class_weight, weighted, kernel, settings):
    (X, y), weights = rare_positives(n), uneven(n) if weighted else None
    ours = SVC(0.5, kernel, solver, 1e-7, class_weight).fit(X, y, weights)
    libsvm = svm.SVC(C=0.5, tol=1e-5, class_weight=class_weight, **settings).fit(X, y, weights)
    np.testing.assert_allclose(ours.decision_function(X), libsvm.decision_function(X), atol=1e-3)
    np.testing.assert_allclose(ours.class_weight_, libsvm.class_weight_)


@both_solvers
@pytest.mark.parametrize("class_weight", ["balanced", {"virginica": 5, "setosa": 0.1}])
@pytest.mark.parametrize("form", ["dense", "sparse", "precomputed"])
def test_three_named_classes_agree_with_libsvm(solver, class_weight, form):
    iris = load_iris()
    X, y, weights = iris.data[30:120], iris.target_names[iris.target[30:120]], uneven(90)
    data = {"dense": X, "sparse": sparse.csr_array(X), "precomputed": RBF(2.0)(X)}[form]
    kernel = form if form == "precomputed" else RBF(2.0)
    ours = SVC(1.0, kernel, solver, 1e-7, class_weight).fit(data, y, pd.Series(weights))
    libsvm = svm.SVC(gamma=0.25, tol=1e-7, class_weight=class_weight, decision_function_shape="ovo")
    expected = -libsvm.fit(X, y, weights).decision_function(X)
    np.testing.assert_allclose(ours.pairwise_decisions(data), expected, atol=1e-4)


@sizes
def test_regression_and_novelty_agree_with_libsvm(solver, n):
    X, weights = datasets.moons(n)[0], uneven(n)
    y = np.sin(X[:, 0]) + np.random.default_rng(0).normal(0, 0.3, n)
    ours = SVR(2.0, 0.2, RBF(1.0), solver, 1e-7).fit(X, y, weights)
    libsvm = svm.SVR(C=2.0, epsilon=0.2, gamma=1.0, tol=1e-7).fit(X, y, weights)
    np.testing.assert_allclose(ours.predict(X), libsvm.predict(X), atol=1e-3)

    expected = svm.OneClassSVM(nu=0.2, gamma=1.0, tol=1e-7).fit(X, None, weights)
    ours = OneClassSVM(0.2, RBF(1.0), solver, 1e-7).fit(X, None, weights)
    ball = SVDD(0.2, RBF(1.0), solver, 1e-7).fit(X, None, weights)
    for found in ours.decision_function(X), ball.decision_function(X) * 0.1 * weights.sum():
        np.testing.assert_allclose(found, expected.decision_function(X), atol=1e-3)


@pytest.mark.parametrize("method", [OneClassSVM, SVDD])
@given(seed=seeds, nu=st.sampled_from([0.01, 0.3, 1.0]))
def test_at_most_a_fraction_nu_of_the_weight_is_rejected(method, seed, nu):
    X, weights = datasets.moons(40, random_state=seed)[0], uneven(40, seed) ** 2
    rejected = method(nu).fit_predict(X, sample_weight=weights) < 0
    assert weights[rejected].sum() <= nu * weights.sum() * (1 + 1e-9)


@both_solvers
@given(seed=seeds, size=st.sampled_from([1e-4, 1.0, 100.0]), power=st.sampled_from([1, 3]))
def test_primal_and_dual_meet_with_a_vector_C(solver, seed, size, power):
    X, t = datasets.overlapping(24, seed)
    C, K = size * uneven(24, seed) ** power * (np.arange(24) % 5 > 0), X @ X.T
    dual, primal = solve_dual(K, t, C, solver, tol=1e-9), solve_primal(X, t, C)
    assert not dual.a[C == 0].any()
    assert kkt_residuals(K, t, dual.a, dual.b, C).worst < 1e-3 * max(1, dual.a.max())
    assert primal.objective == pytest.approx(dual.objective, rel=1e-5)
    assert primal.objective == pytest.approx(primal.w @ primal.w / 2 + C @ primal.slack)
    bounds = duality_gap(K, t, dual.a, dual.b, C)
    assert (bounds.primal, bounds.dual) == pytest.approx((dual.objective,) * 2, rel=1e-3)


def test_the_certificates_notice_the_wrong_weights():
    X, t = datasets.overlapping(30)
    K, C = X @ X.T, np.where(t > 0, 5.0, 1.0)
    plain, weighted = solve_dual(K, t, 1.0), solve_dual(K, t, C)
    assert kkt_residuals(K, t, plain.a, plain.b, C).margin > 0.1
    assert duality_gap(K, t, plain.a, plain.b, C).gap > 1
    assert kkt_residuals(K, t, weighted.a, weighted.b, 1.0).box == pytest.approx(4)


@both_solvers
def test_with_every_multiplier_at_its_bound_b_is_in_the_middle(solver):
    X, t = np.array([[0.0], [1.0], [3.0], [50.0]]), [-1, -1, 1, 1]
    C = 1e-3 * np.array([0.1, 0.2, 0.3, 0])
    w = 1e-3 * (0.9 - 0.2)  # b lies between -1, for x = 0, and 1 - 3 w
    assert solve_dual(X @ X.T, t, C, solver).b == pytest.approx(-1.5 * w)
    assert solve_primal(X, t, C).b == pytest.approx(-1.5 * w, abs=1e-7)


@both_solvers
@pytest.mark.parametrize("kernel", [None, Linear()], ids=repr)
@pytest.mark.parametrize("method", [SVC, SVR, OneClassSVM, SVDD])
def test_a_point_of_weight_zero_is_absent_however_far_away(method, kernel, solver):
    X, y = datasets.moons(40)
    X, weights = X + 3, np.arange(40) % 4 > 0
    X[~weights] = 1e12
    model = method(kernel=kernel, solver=solver, tol=1e-8)
    without = clone(model).fit(X[weights], y[weights])
    model.fit(X, y, weights)
    output = "predict" if method is SVR else "decision_function"
    found, expected = (getattr(m, output)(X[weights]) for m in (model, without))
    np.testing.assert_allclose(found, expected, atol=1e-5)
    np.testing.assert_array_equal(model.support_, np.flatnonzero(weights)[without.support_])


def test_a_class_without_weight_is_left_out():
    X, y = load_iris(return_X_y=True)
    expected = SVC(kernel=RBF()).fit(X[y != 1], y[y != 1]).decision_function(X)
    by_class = SVC(kernel=RBF(), class_weight={1: 0}).fit(X, y)
    for model in by_class, SVC(kernel=RBF()).fit(X, y, y != 1):
        assert model.classes_.tolist() == [0, 2]
        np.testing.assert_allclose(model.decision_function(X), expected)


@both_solvers
def test_a_hard_margin_ignores_a_conflict_of_weight_zero(solver):
    model = SVC(np.inf, Linear(), solver).fit([[0], [0], [2]], [-1, 1, 1], [3, 0, 0.1])
    np.testing.assert_allclose(model.decision_function([[0], [2]]), [-1, 1], atol=1e-6)


def test_strings_with_weights_equal_their_copies():
    texts, y = np.array(["abab", "abba", "bbab", "aabb", "baba"]), np.array(list("01101"))
    copies, model = [2, 0, 1, 3, 1], SVC(0.1, Spectrum(2), tol=1e-9, class_weight={"1": 2})
    expected = clone(model).fit(texts.repeat(copies), y.repeat(copies)).decision_function(texts)
    found = model.fit(texts, y, copies).decision_function(texts)
    np.testing.assert_allclose(found, expected, atol=1e-8)
    assert model.class_weight_.tolist() == [1, 2]


def test_balanced_weights_find_rare_positives():
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 10 == 0
    X = rng.normal(0.8 * y[:, None], 1, (2000, 2))
    plain, balanced = (SVC(class_weight=w).fit(X[:500], y[:500]) for w in (None, "balanced"))
    assert recall_score(y[500:], plain.predict(X[500:])) < 0.1
    assert recall_score(y[500:], balanced.predict(X[500:])) > 0.55


def test_pipelines_searches_and_calibration_pass_weights_on():
    (X, y), weights = rare_positives(200), uneven(200)
    found = []
    for model in SVC(kernel=RBF(2.0), tol=1e-7), svm.SVC(gamma=0.25, tol=1e-7):
        grid = {"svc__class_weight": [None, "balanced"]}
        search = GridSearchCV(make_pipeline(StandardScaler(), model), grid, scoring="recall")
        search.fit(X, y, svc__sample_weight=weights)
        calibrated = CalibratedClassifierCV(model.set_params(class_weight="balanced"))
        calibrated.fit(X, y, sample_weight=weights)
        found.append([search.decision_function(X), calibrated.predict_proba(X)[:, 1]])
    np.testing.assert_allclose(*found, atol=1e-4)


@pytest.mark.parametrize(
    ("class_weight", "sample_weight", "message"),
    [
        ("balance", None, "'balanced' or a dict"),
        ([1, 2], None, "'balanced' or a dict"),
        ({"Yes": 2}, None, r"names 'Yes', but the classes of y are \['no', 'yes'\]"),
        ({"yes": -1}, None, "zero or more"),
        ({"yes": np.nan}, None, "finite"),
        ({"yes": 0}, None, "Fewer than two classes"),
        (None, [1, 1], "each of the 3 points"),
        (None, [1, -1, 1], "entry 1 is -1"),
        (None, [1, 1, np.nan], "entry 2 is nan"),
        (None, [1, 1, np.inf], "finite"),
        (None, ["a", "b", "c"], "must hold numbers"),
        (None, [0, 1, 1], "Fewer than two classes"),
    ],
)
def test_bad_weights_are_named(class_weight, sample_weight, message):
    with pytest.raises(ValueError, match=message):
        SVC(class_weight=class_weight).fit([[0], [1], [2]], ["no", "yes", "yes"], sample_weight)


@pytest.mark.parametrize(
    ("C", "message"),
    [
        ([1, 2], "each of the 3 points"),
        ([1, -2, 1], "entry 1 is -2"),
        ([0, 1, 1], "zero for a whole class"),
        ([1, np.inf, 1], "for all points .* or for none"),
    ],
)
def test_a_bad_vector_C_is_named(C, message):
    for solve in solve_primal, solve_dual:
        with pytest.raises(ValueError, match=message):
            solve(np.eye(3), [-1, 1, 1], C)


@pytest.mark.parametrize("method", [OneClassSVM, SVDD])
def test_with_nu_one_every_multiplier_of_a_large_set_is_at_its_bound(method):
    X, weights = datasets.moons(3000)[0], uneven(3000)
    a = method(1.0).fit(X, sample_weight=weights).dual_coef_[0]
    np.testing.assert_allclose(a / a.sum(), weights / weights.sum())
