"""Graphical models: a circle is a variable, shaded if observed, and a box repeats its contents.

Serves lectures 13 to 15.
"""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch

from amlcourse.plots.style import GREY, INK, SKY, tint

RADIUS = 0.36
STEPS = (1, 2, 3, 4)

Nodes = dict[str, tuple[float, float]]  # from a name in TeX to its place
Edges = list[tuple[str, str]]


def _draw(ax: Axes, nodes: Nodes, edges: Edges, settings: Nodes | None = None) -> None:
    """Settings are drawn without a circle. Names that begin with y are observed."""
    places = {**nodes, **(settings or {})}
    for name, place in places.items():
        if name in nodes:
            fill = tint(SKY, 0.6) if name.startswith("y") else "white"
            ax.add_patch(Circle(place, RADIUS, fc=fill, ec=INK, lw=1.5, zorder=3))
        ax.text(*place, f"${name}$", ha="center", va="center", size=15, zorder=4)
    for parent, child in edges:
        start, end = np.array(places[parent]), np.array(places[child])
        rim = RADIUS * (end - start) / np.linalg.norm(end - start)
        # An arrow from a shared parameter ends on top of its node, clear of the other nodes.
        fans_out = child[0] in "yz" and parent[0] != "z"
        tip = end - ([0, np.sign(rim[1]) * RADIUS] if fans_out else rim)
        look: dict = {"color": GREY if fans_out else INK, "lw": 1.3, "shrinkA": 0, "shrinkB": 0}
        ax.add_patch(
            FancyArrowPatch(tuple(start + rim), tip, arrowstyle="-|>", mutation_scale=14, **look)
        )
    x, y = np.array(list(places.values())).T
    ax.set(xlim=(x.min() - 0.8, x.max() + 1.3), ylim=(y.min() - 0.75, y.max() + 0.75))
    ax.set_aspect("equal")
    ax.set_axis_off()


def _plate(ax: Axes, left: float, bottom: float, right: float, top: float, count: str) -> None:
    size = right - left, top - bottom
    ax.add_patch(FancyBboxPatch((left, bottom), *size, "round,pad=0.05", fill=False, ec=GREY))
    # In the corner that faces away from the chain, where no arrow passes.
    height, edge = (top - 0.03, "top") if bottom > 0 else (bottom + 0.02, "bottom")
    ax.text(right - 0.03, height, f"${count}$", ha="right", va=edge, size=12)


def _chain(ax: Axes, linked: bool = True, prefix: str = "") -> tuple[Nodes, Edges]:
    """States at height 1.2 over their observations at height 0."""
    z, y = ([f"{letter}_{{{prefix}{t}}}" for t in STEPS] for letter in "zy")
    nodes = {name: (1.3 * t, 1.2) for t, name in zip(STEPS, z, strict=True)}
    nodes |= {name: (1.3 * t, 0.0) for t, name in zip(STEPS, y, strict=True)}
    ax.text(5.95, 0.6, r"$\cdots$", ha="center", va="center", size=15)
    links = list(zip(z[:-1], z[1:], strict=True)) if linked else []
    return nodes, [*zip(z, y, strict=True), *links]


def _fan(parent: str, nodes: Iterable[str], letter: str) -> Edges:
    return [(parent, name) for name in nodes if name.startswith(letter)]


def plot_chain_model(ax: Axes, linked: bool = True) -> None:
    """An HMM without its parameters or, if the states are not linked, a mixture."""
    _draw(ax, *_chain(ax, linked))


def plot_hmm_model(ax: Axes, hierarchical: bool = False) -> None:
    """An HMM with priors on its rows and emissions, or the sticky HDP-HMM."""
    nodes, edges = _chain(ax)
    pi, theta, count = r"\boldsymbol{\pi}_j", r"\theta_k", r"\infty" if hierarchical else "K"
    edges += _fan(pi, nodes, "z")[1:] + _fan(theta, nodes, "y") + [("H", theta)]
    nodes |= {pi: (3.25, 2.75), theta: (3.25, -1.55)}
    settings = {"H": (1.6, -1.55)}
    if hierarchical:
        beta = r"\boldsymbol{\beta}"
        nodes[beta] = (1.3, 2.75)
        settings |= {r"\gamma": (0.0, 2.75), r"\alpha": (5.0, 2.85), r"\kappa": (5.0, 2.4)}
        edges += [(r"\gamma", beta), (beta, pi), (beta, "z_{1}"), (r"\kappa", pi)]
    else:
        settings[r"\alpha"] = (1.6, 2.75)
    _draw(ax, nodes, [*edges, (r"\alpha", pi)], settings)
    _plate(ax, 2.7, 2.25, 4.05, 3.25, count)
    _plate(ax, 2.7, -2.05, 4.05, -1.05, count)


def plot_bp_model(ax: Axes) -> None:
    """The BP-HMM: features and transitions for each sequence, and behaviours for all."""
    nodes, edges = _chain(ax, prefix="i")
    pi, theta, f = r"\Pi_i", r"\theta_k", r"\mathbf{f}_i"
    edges += _fan(pi, nodes, "z")[1:] + _fan(theta, nodes, "y") + [("H", theta), (r"\eta_i", pi)]
    edges += [("c", r"\omega_k"), (r"\omega_k", f), (f, pi), (f, "z_{i1}")]
    nodes |= {pi: (3.25, 2.75), f: (1.3, 2.75), r"\eta_i": (5.2, 2.75)}
    nodes |= {r"\omega_k": (-0.7, 2.75), theta: (3.25, -1.65)}
    settings = {"c": (-2.1, 2.75), "H": (1.6, -1.65), r"\alpha, \kappa": (7.1, 2.75)}
    _draw(ax, nodes, [*edges, (r"\alpha, \kappa", r"\eta_i")], settings)
    _plate(ax, 0.65, -0.6, 6.35, 3.3, "N")
    _plate(ax, -1.25, 2.25, 0.1, 3.25, r"\infty")
    _plate(ax, 2.7, -2.15, 4.05, -1.15, r"\infty")
