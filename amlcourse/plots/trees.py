"""Labelled trees, with the root on the right, as sugars are drawn.

Serves lecture 6.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from amlcourse.kernels.trees import Tree
from amlcourse.plots.style import GREEN, GREY, INK, tint


def tree_axes(ax: Axes, title: str = "") -> None:
    """Prepare `ax` for a tree of any size."""
    ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[], title=title)


def _layout(tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    """Each node's level, and its height in [0, 1]: leaves evenly spaced, parents between."""
    level, y = np.zeros(len(tree.labels), dtype=int), np.zeros(len(tree.labels))
    leaves, stack = 0, [len(level) - 1]
    while stack:
        n = stack.pop()
        level[list(tree.children[n])] = level[n] + 1
        stack += tree.children[n]
        y[n], leaves = leaves, leaves + (not tree.children[n])
    for n, children in enumerate(tree.children):
        y[n] = y[list(children)].mean() if children else y[n]
    return level, (y + 0.5) / leaves


def plot_tree(ax: Axes, tree: Tree, tops: Sequence[int] = (), depth: int = 0) -> None:
    """Draw a tree. Ring the nodes `tops`, and colour them and the `depth` levels below them."""
    level, y = _layout(tree)
    x = 1 - (level + 0.5) / (level.max() + 1)
    size = np.clip(ax.bbox.width / ax.figure.dpi * 14 / (level.max() + 1), 6, 12)
    reach = dict.fromkeys(tops, depth)
    for n in reversed(range(len(x))):
        inside = reach.get(n, 0) > 0
        for child in tree.children[n]:
            if inside:
                reach[child] = max(reach.get(child, 0), reach[n] - 1)
            ends = [n, child]
            ax.plot(x[ends], y[ends], color=GREEN if inside else GREY, lw=4 if inside else 1.2)
            link = {"ha": "center", "va": "bottom", "size": 0.8 * size, "parse_math": False}
            ax.text(x[ends].mean(), y[ends].mean() + 0.05, tree.links[child], **link)
        box = {"boxstyle": "round", "fc": tint(GREEN, 0.3 * (n in reach))}
        edge = {"ec": INK, "lw": 2.2} if n in tops else {"ec": GREY, "lw": 1}
        node = {"ha": "center", "va": "center", "size": size, "parse_math": False, "clip_on": True}
        ax.text(x[n], y[n], tree.labels[n], bbox=box | edge, **node)
