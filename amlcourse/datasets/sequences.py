"""Time series for hidden Markov models. Credits and terms of the real ones: data/CREDITS.md."""

from dataclasses import dataclass

import numpy as np

from amlcourse._engine.limits import require_whole
from amlcourse.datasets.real import FOLDER
from amlcourse.datasets.toy import Labelled, Seed


@dataclass(frozen=True)
class Recordings:
    """Several sequences, with the true behaviour at each frame."""

    sequences: list[np.ndarray]
    """Each of shape (T, D)."""
    labels: list[np.ndarray]
    """Each of shape (T,), indexing `behaviours`."""
    behaviours: list[str]
    channels: list[str]

    @property
    def features(self) -> np.ndarray:
        """(sequences, behaviours): which sequence shows which behaviour."""
        return np.array([np.isin(np.arange(len(self.behaviours)), z) for z in self.labels])


def mocap6() -> Recordings:
    """Six motion-capture recordings of 12 exercises: 2,058 frames of 12 channels."""
    with np.load(FOLDER / "mocap6.npz") as file:
        cuts = np.cumsum(file["lengths"])[:-1]
        sequences, labels = np.split(file["frames"], cuts), np.split(file["labels"], cuts)
        return Recordings(sequences, labels, file["actions"].tolist(), file["channels"].tolist())


def _path(n_states: int, length: int, stay: float, rng: np.random.Generator) -> np.ndarray:
    # Not at the top: every sheet imports the data sets, and this takes a second to load.
    from amlcourse.hmm.messages import sample_chain

    if n_states < 1 or not 0 <= stay <= 1:
        raise ValueError(f"Need at least 1 state and stay from 0 to 1, not {n_states} and {stay}.")
    leave = (1 - stay) / max(n_states - 1, 1)
    transition = np.where(np.eye(n_states), stay if n_states > 1 else 1.0, leave)
    return sample_chain(np.full(n_states, 1 / n_states), transition, length, rng)


def _scattered(n: int, n_channels: int, separation: float, rng: np.random.Generator) -> np.ndarray:
    """n random points, no two of them closer than `separation`."""
    require_whole("n_channels", n_channels)
    points, reach = np.empty((0, n_channels)), separation / 2
    while len(points) < n:
        point = rng.uniform(-reach, reach, n_channels)
        if np.all(np.linalg.norm(points - point, axis=1) >= separation):
            points = np.vstack([points, point])
        reach *= 1.01
    return points


def switching(
    n_states: int = 3,
    length: int = 1000,
    n_channels: int = 2,
    stay: float = 0.95,
    separation: float = 4.0,
    tails: float | None = None,
    random_state: Seed = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Observations (length, n_channels) from a Gaussian HMM, and its states (length,).

    A state lasts another step with probability `stay`. The means are at least `separation` noise
    deviations apart. With `tails`, the noise is Student's t with that many degrees of freedom.
    """
    rng = np.random.default_rng(random_state)
    z = _path(n_states, length, stay, rng)
    means, shape = _scattered(n_states, n_channels, separation, rng), (length, n_channels)
    noise = rng.standard_normal(shape) if tails is None else rng.standard_t(tails, shape)
    return means[z] + noise, z


def shared_behaviours(
    n_sequences: int = 6,
    n_behaviours: int = 5,
    length: int = 300,
    n_channels: int = 2,
    emissions: str = "gaussian",
    stay: float = 0.96,
    random_state: Seed = 0,
) -> Recordings:
    """Sequences that each switch among about half of the behaviours.

    A "gaussian" behaviour is a mean, as in `switching`. An "autoregressive" one is a damped
    oscillation about zero, with a frequency of its own.
    """
    if emissions not in ("gaussian", "autoregressive"):
        raise ValueError(f"emissions must be 'gaussian' or 'autoregressive', not {emissions!r}.")
    rng = np.random.default_rng(random_state)
    owned = rng.random((n_sequences, n_behaviours)) < 0.4
    turns = np.arange(max(owned.shape))  # No sequence and no behaviour goes without.
    owned[turns % n_sequences, turns % n_behaviours] = True
    labels = [np.flatnonzero(row)[_path(row.sum(), length, stay, rng)] for row in owned]
    sequences = [rng.standard_normal((length, n_channels)) for _ in labels]
    if emissions == "gaussian":
        means = _scattered(n_behaviours, n_channels, 4.0, rng)
        sequences = [means[z] + noise for z, noise in zip(labels, sequences, strict=True)]
    else:
        dynamics = [_damped_turn(a, n_channels) for a in np.linspace(0.2, 2.9, n_behaviours)]
        for y, z in zip(sequences, labels, strict=True):
            for t in range(1, length):
                y[t] += dynamics[z[t]] @ y[t - 1]
    names = [f"behaviour {k}" for k in range(n_behaviours)]
    return Recordings(sequences, labels, names, [f"channel {d}" for d in range(n_channels)])


def _damped_turn(angle: float, n_channels: int) -> np.ndarray:
    """Turns each pair of channels by the angle; an odd one out only shrinks."""
    turn = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    return 0.95 * np.kron(np.eye(n_channels), turn)[:n_channels, :n_channels]


def lookalikes(length: int = 200, random_state: Seed = 0) -> Recordings:
    """Six recordings of one channel, with noise of deviation 1 about the mean of a behaviour.

    Behaviours 0 and 1 are alike, and so are 2 and 3. No recording has both of such a pair.
    """
    rng, means = np.random.default_rng(random_state), np.array([0.0, 1.2, 6.0, 7.2, 12.0])
    owned = [0, 2], [0, 3], [1, 2], [1, 3], [0, 3, 4], [1, 2]
    labels = [np.array(row)[_path(len(row), length, 0.85, rng)] for row in owned]
    sequences = [rng.normal(means[z])[:, None] for z in labels]
    return Recordings(sequences, labels, [f"mean {mean:g}" for mean in means], ["reading"])


def steps(noise: float = 0.55, random_state: Seed = 0) -> Labelled:
    """40 noisy observations of a signal that rests at the levels 0, 1 and 2, and those levels."""
    levels = np.repeat([1, 0, 2, 0, 2, 1], [8, 8, 7, 2, 6, 9])
    return levels + np.random.default_rng(random_state).normal(0, noise, len(levels)), levels
