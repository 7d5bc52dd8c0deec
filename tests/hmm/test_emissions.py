"""Emissions and their prior against scipy and the textbook's formulas."""

import numpy as np
import pytest
from scipy import stats

from amlcourse._engine.hmm.frames import Frames, Units
from amlcourse.hmm import HMM
from amlcourse.hmm.em import weighted_moments
from amlcourse.hmm.emissions import Prior

DYNAMICS = np.array([[[0.5, 0.2], [-0.3, 0.1]], [[0.0, -0.6], [0.4, 0.3]]])
MEANS, COVARIANCES = np.array([[1.0, -2], [3, 5]]), np.array([[[2, 1], [1, 3.0]], np.eye(2) / 4])
CHAIN = [0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]]


@pytest.mark.parametrize("dynamics", [None, DYNAMICS])
def test_densities_equal_scipy(dynamics):
    model = HMM.from_parameters(*CHAIN, MEANS, COVARIANCES, dynamics)
    y, _ = model.sample(20, random_state=0)
    for k in range(2):
        residuals = y[1:] - MEANS[k] - (0 if dynamics is None else y[:-1] @ dynamics[k].T)
        exact = stats.multivariate_normal(cov=COVARIANCES[k]).logpdf(residuals)
        np.testing.assert_allclose(model.log_likelihoods(y)[1:, k], exact)


def test_em_recovers_sampled_dynamics():
    y, _ = HMM.from_parameters(*CHAIN, MEANS, COVARIANCES, DYNAMICS).sample(20_000, random_state=0)
    model = HMM(2, "autoregressive", random_state=0).fit(y)
    order = np.argsort(model.means_[:, 0])
    np.testing.assert_allclose(model.dynamics_[order], DYNAMICS, atol=0.03)
    np.testing.assert_allclose(model.means_[order], MEANS, atol=0.1)
    np.testing.assert_allclose(model.covariances_[order], COVARIANCES, atol=0.15)


@pytest.fixture
def regression():
    """A prior, some statistics, and the textbook's posterior."""
    rng, units = np.random.default_rng(0), Units.plain(np.zeros(2), np.ones(2), True)
    M, V, S, dof = rng.normal(size=(2, 3)), np.diag([0.5, 1, 2]), COVARIANCES[0], 6
    series = rng.normal(size=(9, 2))
    x, y = np.column_stack([np.ones(8), series[:-1]]), series[1:]
    V_n = V + x.T @ x
    M_n = (M @ V + y.T @ x) @ np.linalg.inv(V_n)
    S_n = S + y.T @ y + M @ V @ M.T - M_n @ V_n @ M_n.T
    statistics = Frames([series], units).products.sum(axis=0)
    return Prior(M, V, S, dof, units), statistics, x, y, (M, V, S, dof), (M_n, V_n, S_n, dof + 8)


def test_the_posterior_is_the_textbooks(regression):
    prior, statistics, *_, after = regression
    for ours, exact in zip(prior.posterior(statistics), after, strict=True):
        np.testing.assert_allclose(ours, exact)


def test_the_autoregressive_m_step_is_weighted_least_squares(regression):
    prior, rng = regression[0], np.random.default_rng(1)
    series, r = rng.normal(size=(50, 2)), rng.dirichlet(np.ones(3), 50)
    x, y = np.column_stack([np.ones(49), series[:-1]]), series[1:]
    W, Sigma = weighted_moments(Frames([series], prior.units), r, prior, weight=0)
    for k, weights in enumerate(r[1:].T):
        root = np.sqrt(weights)[:, None]
        exact = np.linalg.lstsq(root * x, root * y)[0]
        np.testing.assert_allclose(W[k], exact.T)
        np.testing.assert_allclose(Sigma[k], np.cov((y - x @ exact).T, aweights=weights, ddof=0))


@pytest.mark.parametrize("level", [1e3, 1e6, 1e9])
def test_nearly_equal_regressors_far_out_leave_the_scatter_positive(regression, level):
    prior, rng = regression[0], np.random.default_rng(0)
    for _ in range(50):
        pairs = [level * np.array([1 + 1e-7 * rng.normal(size=2), y]) for y in rng.random((2, 2))]
        statistics = Frames(pairs, prior.units).products.sum(axis=0, keepdims=True)
        assert np.linalg.eigvalsh(prior.posterior(statistics)[2]).min() > 0
        assert np.isfinite(prior.draw(statistics, rng).coefficients).all()


def test_marginal_likelihood_obeys_bayes_rule(regression):
    prior, statistics, x, y, before, after = regression
    W, Sigma = np.ones((2, 3)), np.eye(2)

    def density(M, V, S, dof):
        of_W = stats.matrix_normal(M, Sigma, np.linalg.inv(V)).logpdf(W)
        return of_W + stats.invwishart(dof, S).logpdf(Sigma)

    likelihood = stats.multivariate_normal(cov=Sigma).logpdf(y - x @ W.T).sum()
    exact = likelihood + density(*before) - density(*after)
    assert prior.log_marginal(statistics) == pytest.approx(exact)


def test_draws_have_the_posterior_moments(regression):
    prior, statistics, *_, (M, V, S, dof) = regression
    draws = prior.draw(np.tile(statistics, (40_000, 1)), np.random.default_rng(0))
    W, Sigma = np.dstack([draws.means, draws.dynamics]), S / (dof - 3)
    np.testing.assert_allclose(draws.covariances.mean(axis=0), Sigma, atol=0.01 * Sigma.max())
    np.testing.assert_allclose(W.mean(axis=0), M, atol=0.015)
    spread = np.kron(Sigma, np.linalg.inv(V))
    np.testing.assert_allclose(np.cov(W.reshape(-1, 6).T), spread, atol=0.03 * spread.max())
