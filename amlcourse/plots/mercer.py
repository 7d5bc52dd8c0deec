"""A Gram matrix, its eigenvalues, and the vector that proves it invalid.

Serves lecture 5.
"""

import numpy as np
from matplotlib.axes import Axes

from amlcourse.kernels.rkhs import KernelSum
from amlcourse.plots.plane import BOUNDARY, plot_segments
from amlcourse.plots.style import BLUE, GREY, INK, ORANGE, SIGNED


def gram_axes(ax: Axes) -> None:
    """Prepare `ax` for a matrix of any size."""
    ax.set(xlim=(0, 1), ylim=(1, 0), xticks=[], yticks=[], aspect="equal", title="Gram matrix")
    ax.set_xlabel("blue > 0 > orange")


def plot_gram(ax: Axes, K: np.ndarray) -> None:
    """Colour the entries of K."""
    limit = np.abs(K).max() or 1.0
    edges = np.linspace(0, 1, len(K) + 1)
    ax.pcolormesh(edges, edges, K, cmap=SIGNED, vmin=-limit, vmax=limit)


def spectrum_axes(ax: Axes) -> None:
    """Prepare `ax` for eigenvalues, on a scale that is logarithmic on both sides of zero."""
    ax.set_yscale("symlog", linthresh=1e-4, linscale=0.6)
    ax.set(xlim=(0, 1), ylim=(-2, 2), xticks=[], title="Eigenvalues", xlabel="largest first")
    ax.set_yticks([-1, -0.01, 0, 0.01, 1], ["−1", "−0.01", "0", "0.01", "1"])
    ax.set_ylabel("relative size", labelpad=0)
    ax.minorticks_off()
    ax.axhline(0, color=GREY, lw=1)


def plot_spectrum(ax: Axes, eigenvalues: np.ndarray) -> None:
    """A stem for each eigenvalue, as a fraction of the one of greatest size."""
    heights = eigenvalues / (np.abs(eigenvalues).max() or 1.0)
    places = (np.arange(len(heights)) + 0.5) / len(heights)
    for chosen, colour, marker in (heights >= 0, BLUE, "o"), (heights < 0, ORANGE, "s"):
        tips = np.column_stack([places, heights])[chosen]
        plot_segments(ax, tips * [1, 0], tips, color=colour, lw=1.5)
        ax.plot(*tips.T, marker, color=colour, ms=5)


def plot_witness(ax: Axes, X: np.ndarray, v: np.ndarray) -> None:
    """Draw each point with an area of |v_n|, as a blue disc if v_n > 0 or an orange square."""
    areas = 420 * np.abs(v) / np.abs(v).max()
    for chosen, colour, marker in (v > 0, BLUE, "o"), (v < 0, ORANGE, "s"):
        x1, x2 = X[chosen].T
        ax.scatter(x1, x2, s=areas[chosen], c=colour, marker=marker, alpha=0.75, lw=0)


def plot_kernel_sum(ax: Axes, f: KernelSum, colours: list[str]) -> None:
    """Draw a function of one variable, and each of its terms in a colour of its own."""
    xs = np.linspace(*ax.get_xlim(), 240)
    terms = f.coef[:, None] * f.kernel(f.centres, xs[:, None])
    for term, colour in zip(terms, colours, strict=True):
        ax.fill([xs[0], *xs, xs[-1]], [0, *term, 0], color=colour, alpha=0.2, lw=0)
    ax.plot(xs, terms.sum(axis=0), **BOUNDARY)


def plot_least_eigenvalues(ax: Axes, powers: np.ndarray, least: dict[str, list[float]]) -> None:
    """Draw curves of the smallest eigenvalue against the power of the distance."""
    for (label, values), dashes in zip(least.items(), ["-", "--", ":"], strict=False):
        ax.plot(powers, values, dashes, label=label)
    ax.axhspan(ax.get_ylim()[0], 0, color=ORANGE, alpha=0.08, lw=0)
    ax.axhline(0, color=INK, lw=1)
    ax.set(xlabel="power $p$", ylabel="smallest eigenvalue", xlim=powers[[0, -1]])
    ax.margins(y=0)
    ax.legend()


def plot_eigenfunctions(ax: Axes, xs: np.ndarray, K: np.ndarray) -> None:
    """Draw the first three features that the Gram matrix of a grid xs gives."""
    eigenvalues, U = np.linalg.eigh(K)
    for j, dashes in enumerate(["-", "--", ":"], start=1):
        feature = np.sqrt(eigenvalues[-j]) * U[:, -j] * np.sign(U[0, -j])
        ax.plot(xs, feature, dashes, label=rf"$\phi_{j}$")
    ax.set(xlabel="$x$", ylabel="feature", ylim=(-1.2, 0.9))
    ax.legend(ncols=3, loc="lower center")


def plot_decay(ax: Axes, grams: dict[str, np.ndarray], count: int = 16, length: float = 1) -> None:
    """Draw Mercer's largest eigenvalues, from Gram matrices on a grid over an interval's length."""
    for (label, K), marker in zip(grams.items(), "os^", strict=False):
        eigenvalues = np.linalg.eigvalsh(K)[::-1][:count] * length / len(K)
        ax.semilogy(range(1, count + 1), eigenvalues, marker=marker, lw=1, label=label)
    ax.set(xlabel="$j$", ylabel=r"$\lambda_j$", ylim=(1e-8, 10), xticks=range(1, count + 1, 5))
    ax.legend(loc="lower left")
