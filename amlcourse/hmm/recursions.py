"""The loops over time behind messages.py, compiled. `first[t]` marks where a sequence starts."""

import numpy as np
from numba import njit

compiled = njit(cache=True, nogil=True, error_model="numpy")
# Sums may be reordered, so that they run on vector units. Infinities keep their meaning.
vectorised = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


@compiled
def subtract_row_maxima(table: np.ndarray, lowest: float) -> float:
    """Make each row's largest entry 0, so that exp cannot underflow. Returns what was taken."""
    total = 0.0
    for t in range(len(table)):
        top = -np.inf
        for k in range(table.shape[1]):
            top = max(top, table[t, k])
        total += top
        for k in range(table.shape[1]):
            table[t, k] = max(table[t, k] - top, lowest) if top > -np.inf else 0.0
    return total


@vectorised
def filter_scaled(
    initial: np.ndarray, A: np.ndarray, alpha: np.ndarray, first: np.ndarray
) -> float:
    """Turn the likelihoods in alpha into p(z_t | y_1..t). Returns log p(y)."""
    T, K = alpha.shape
    into, log_likelihood = A.T.copy(), 0.0
    for t in range(T):
        evidence = 0.0  # p(y_t | y_1..t-1)
        for k in range(K):
            predicted = 0.0
            if first[t]:
                predicted = initial[k]
            else:
                for j in range(K):
                    predicted += alpha[t - 1, j] * into[k, j]
            alpha[t, k] *= predicted
            evidence += alpha[t, k]
        for k in range(K):
            alpha[t, k] /= evidence
        log_likelihood += np.log(evidence)
    return log_likelihood


@vectorised
def smooth(alpha: np.ndarray, A: np.ndarray, first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """gamma_t(j) = alpha_t(j) sum_k A_jk gamma_t+1(k) / p(z_t+1 = k | y_1..t), and the counts."""
    T, K = alpha.shape
    gamma, ratio = np.empty((T, K)), alpha @ A
    for t in range(T - 1, -1, -1):
        last = t == T - 1 or first[t + 1]
        for k in range(K):
            ratio[t, k] = 0.0 if last else gamma[t + 1, k] / ratio[t, k]
        for j in range(K):
            future = 1.0 if last else 0.0
            for k in range(K):
                future += A[j, k] * ratio[t, k]
            gamma[t, j] = alpha[t, j] * future
    return gamma, A * (alpha.T @ ratio)


@compiled
def _log_sum_exp(terms: np.ndarray) -> float:
    top, total = terms.max(), 0.0
    if top == -np.inf:
        return top
    for term in terms:
        total += np.exp(term - top)
    return top + np.log(total)


@compiled
def filter_logs(initial: np.ndarray, A: np.ndarray, alpha: np.ndarray, first: np.ndarray) -> float:
    """`filter_scaled` with logarithms in alpha."""
    T, K = alpha.shape
    log_A, terms, log_likelihood = np.log(A), np.empty(K), 0.0
    for t in range(T):
        for k in range(K):
            for j in range(K):
                terms[j] = alpha[t - 1, j] + log_A[j, k]
            alpha[t, k] += np.log(initial[k]) if first[t] else _log_sum_exp(terms)
        evidence = _log_sum_exp(alpha[t])
        log_likelihood += evidence
        for k in range(K):
            alpha[t, k] -= evidence if evidence > -np.inf else 0.0
    return log_likelihood


@compiled
def _look_back(alpha: np.ndarray, column: np.ndarray, in_logs: bool, out: np.ndarray) -> None:
    """Weights proportional to p(z_t = j | z_t+1 = k, y), from alpha_t and column k of A."""
    for j in range(len(out)):
        out[j] = alpha[j] + np.log(column[j]) if in_logs else alpha[j] * column[j]
    if in_logs:
        total = _log_sum_exp(out)
        for j in range(len(out)):
            out[j] = np.exp(out[j] - total)


@compiled
def smooth_logs(
    alpha: np.ndarray, A: np.ndarray, first: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`smooth` with logarithms in alpha."""
    T, K = alpha.shape
    gamma, counts, into, back = np.zeros((T, K)), np.zeros((K, K)), A.T.copy(), np.empty(K)
    for t in range(T - 1, -1, -1):
        for k in range(K):
            if t == T - 1 or first[t + 1]:
                gamma[t, k] = np.exp(alpha[t, k])
            elif gamma[t + 1, k] > 0:
                _look_back(alpha[t], into[k], True, back)
                for j in range(K):
                    gamma[t, j] += back[j] * gamma[t + 1, k]
                    counts[j, k] += back[j] * gamma[t + 1, k]
    return gamma, counts


@compiled
def _choose(weights: np.ndarray, uniform: float) -> int:
    """The index at which the running sum of the weights passes its share `uniform`."""
    target, running, k = uniform * weights.sum(), weights[0], 0
    while running <= target and k < len(weights) - 1:
        k += 1
        running += weights[k]
    return k


@compiled
def sample(
    alpha: np.ndarray, A: np.ndarray, first: np.ndarray, in_logs: bool, uniform: np.ndarray
) -> np.ndarray:
    T, K = alpha.shape
    z, into, anywhere, weights = np.empty(T, np.int64), A.T.copy(), np.ones(K), np.empty(K)
    for t in range(T - 1, -1, -1):
        column = anywhere if t == T - 1 or first[t + 1] else into[z[t + 1]]
        _look_back(alpha[t], column, in_logs, weights)
        z[t] = _choose(weights, uniform[t])
    return z


@compiled
def walk(initial: np.ndarray, A: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    z = np.empty(len(uniform), np.int64)
    for t in range(len(z)):
        z[t] = _choose(A[z[t - 1]] if t else initial, uniform[t])
    return z


@compiled
def best_path(
    log_start: np.ndarray, log_transition: np.ndarray, log_likelihoods: np.ndarray
) -> tuple[np.ndarray, float]:
    """The max-product recursion of lecture 13: the path z with the highest score, and that score.

        score(z) = log_start[z_1] + sum_t log_transition[z_t-1, z_t] + sum_t log_likelihoods[t, z_t]

    The float arrays (K,), (K, K) and (T, K) may hold any scores: they need not be normalised.
    """
    T, K = log_likelihoods.shape
    omega = np.full((T, K), -np.inf)  # the best score of a path that is in state k at time t
    omega[0] = log_start + log_likelihoods[0]
    for t in range(1, T):
        for j in range(K):
            for k in range(K):
                omega[t, k] = max(omega[t, k], omega[t - 1, j] + log_transition[j, k])
        for k in range(K):
            omega[t, k] += log_likelihoods[t, k]
    z, arriving = np.empty(T, np.int64), np.empty(K)
    z[-1] = omega[-1].argmax()
    for t in range(T - 2, -1, -1):
        for j in range(K):
            arriving[j] = omega[t, j] + log_transition[j, z[t + 1]]
        z[t] = arriving.argmax()
    return z, omega[-1].max()
