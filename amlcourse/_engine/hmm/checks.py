"""Refuse parameters that are no hidden Markov model, with a message that says why."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from amlcourse._engine.hmm.emissions import Emissions
from amlcourse._engine.hmm.frames import Units, first_frames

Seed: TypeAlias = int | np.random.Generator | None


def check_chain(initial: ArrayLike, transition: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Both as float arrays, or an error that says why they are no Markov chain."""
    start, A = np.array(initial, dtype=float), np.array(transition, dtype=float, order="C")
    if start.ndim != 1 or A.shape != 2 * start.shape:
        raise ValueError(
            f"initial must have shape (K,) and transition (K, K), not {start.shape} and {A.shape}."
        )
    for name, p in (("initial", start), ("Each row of transition", A)):
        if not (np.all(p >= 0) and np.allclose(p.sum(axis=-1), 1, atol=1e-6)):
            raise ValueError(f"{name} must hold probabilities that sum to 1.")
    return start, A


def check_model(
    initial: ArrayLike, transition: ArrayLike, log_likelihoods: ArrayLike, lengths: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """rho, A, a copy of log B, and whether each frame is the first of its sequence."""
    start, A = check_chain(initial, transition)
    table = np.array(log_likelihoods, dtype=float, order="C")
    if table.ndim != 2 or table.shape[1] != len(A) or len(table) == 0:
        raise ValueError(f"log_likelihoods must have shape (T, {len(A)}), not {table.shape}.")
    if not np.all(table < np.inf):
        raise ValueError("log_likelihoods holds NaN or +inf.")
    sizes = np.atleast_1d(len(table) if lengths is None else lengths)
    if sizes.sum() != len(table) or sizes.min() < 1:
        raise ValueError(f"lengths must be positive and add up to the {len(table)} frames.")
    return start, A, table, first_frames(sizes)


def check_emissions(
    K: int, means: ArrayLike, covariances: ArrayLike, dynamics: ArrayLike | None
) -> Emissions:
    mu, Sigma = np.asarray(means, float), np.asarray(covariances, float)
    if mu.ndim not in (1, 2) or len(mu) != K or not np.isfinite(mu).all():
        raise ValueError(f"means must be {K} finite numbers or rows, one for each state.")
    mu = mu.reshape(K, -1)
    shape = (K, D := mu.shape[1], D)
    if Sigma.shape in ((), (K,)):
        Sigma = np.ones(shape) * Sigma.reshape(-1, 1, 1) * np.eye(D)
    lag = np.zeros(shape) if dynamics is None else np.asarray(dynamics, float)
    if Sigma.shape != shape or lag.shape != shape or not np.isfinite([Sigma, lag]).all():
        raise ValueError(f"covariances and dynamics must be finite, and have shape {shape}.")
    symmetric = np.allclose(Sigma, Sigma.mT, atol=1e-8 * np.abs(Sigma).max())
    if not (symmetric and np.linalg.eigvalsh(Sigma).min() > 0):
        raise ValueError("Each covariance must be symmetric and positive definite.")
    noise = np.sqrt(np.diagonal(Sigma.mean(axis=0)))
    units = Units.plain(mu.mean(axis=0), noise, dynamics is not None)
    return Emissions.from_data_units(mu, lag, Sigma, units)


def require_possible(log_probability: float) -> None:
    if log_probability == -np.inf:
        raise ValueError("No path of states can produce these observations.")
