"""Labelled trees, and the kernel that counts the subtrees two of them share."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import count
from typing import Any

from amlcourse._engine.kernels.data import Data
from amlcourse._engine.limits import require_whole
from amlcourse.kernels.counting import Counting

# A bracket; or a label, perhaps with its link; or a stray character.
TOKEN = re.compile(r"\s*(?:([\[\]])|([^\[\]()]+)(?:\(([^\[\]()]*)\))?|(.))")


@dataclass(frozen=True)
class Tree:
    """Nodes in flat tuples, each after its children, so that no depth needs recursion.

    `links[n]` labels the edge from node n to its parent. The root is the last node.
    """

    labels: tuple[str, ...]
    links: tuple[str, ...]
    children: tuple[tuple[int, ...], ...]


def as_tree(item: Any) -> Tree:
    """Read nested tuples (label, child, ...), or text in the glycans' IUPAC-condensed notation.

    In the text the root comes last, side branches are in square brackets and links in round ones.

    >>> as_tree("Gal(b1-4)[Fuc(a1-3)]Glc")
    Tree(labels=('Gal', 'Fuc', 'Glc'), links=('b1-4', 'a1-3', ''), children=((), (), (0, 1)))
    """
    if isinstance(item, Tree):
        return item
    return _from_text(item.strip()) if isinstance(item, str) else _from_nested(item)


def _from_text(text: str) -> Tree:
    labels: list[str] = []
    links, children = [], []
    waiting: list[list[int]] = [[]]  # in each open bracket, the nodes that have no parent yet
    for bracket, label, link, _ in TOKEN.findall(text):
        if label.strip():
            children.append(tuple(waiting[-1]))
            waiting[-1] = [len(labels)]
            labels.append(label.strip())
            links.append(link.strip())
        elif bracket == "[":
            waiting.append([])
        elif bracket == "]" and len(waiting) > 1 and len(waiting[-1]) == 1:
            branch = waiting.pop()
            waiting[-1] += branch
        else:
            break
    else:
        if len(waiting) == 1 and not text.endswith(("]", ")")):
            return Tree(tuple(labels), tuple(links), tuple(children))
    raise ValueError(
        f"Cannot read {text[:60]!r} as a tree. Brackets must pair up, a link follows its node, and "
        "the root comes last, as in 'Gal(b1-4)[Fuc(a1-3)]Glc'."
    )


def _from_nested(root: Any) -> Tree:
    nodes, spans = [root], []
    for node in nodes:  # grows as it goes: parents first, reversed below
        if not (isinstance(node, tuple | list) and node and isinstance(node[0], str)):
            raise ValueError(
                "A tree is text, or a tuple of a string and the node's children, such as "
                f"('a', ('b',), ('c',)). This {type(node).__name__} is neither."
            )
        spans.append(range(len(nodes), len(nodes) + len(node) - 1))
        nodes += node[1:]
    children = tuple(tuple(len(nodes) - 1 - n for n in span) for span in reversed(spans))
    return Tree(tuple(node[0] for node in reversed(nodes)), ("",) * len(nodes), children)


class Subtree(Counting):
    """phi_u(x) counts the nodes of x that, with all that is up to h levels below them, form u.

    h goes from 0 to `depth`, so depth 0 is a bag of nodes. Labels and links must agree, but the
    order of siblings is free. It takes whatever `as_tree` reads.

    >>> Subtree(depth=1)(["Gal(b1-4)Glc"], ["Gal(b1-4)Glc", "Glc(b1-4)Gal"])
    array([[3., 2.]])
    """

    def __init__(self, depth: int = 2) -> None:
        self.depth = depth

    def check_parameters(self) -> None:
        require_whole("depth", self.depth, least=0)

    def validate(self, X: Any) -> Data:
        X = super().validate(X)
        for n, item in enumerate(X):
            if not isinstance(item, str):  # text stays, so that a string kernel can share it
                X[n] = as_tree(item)
        return X

    def columns(self, item: Any, column_of: Callable[[Hashable], int]) -> list[int]:
        return [column for own in self.cuts(as_tree(item), column_of) for column in own]

    def cuts(self, tree: Tree, column_of: Callable[[Hashable], int]) -> list[list[int]]:
        """Entry [n][h] is the column of node n with h levels below it, if it has so many.

        A subtree is known by its label and its branches' columns, however large it is.
        """
        cuts: list[list[int]] = []
        for label, children in zip(tree.labels, tree.children, strict=True):
            own = [column_of((label,))]
            if len(children) == 1:  # the commonest case needs no sorting
                link, cut = tree.links[children[0]], cuts[children[0]]
                own += [column_of((label, (link, top))) for top in cut[: self.depth]]
            elif children:
                below = [(tree.links[child], cuts[child]) for child in children]
                for h in range(min(self.depth, max(len(cut) for _, cut in below))):
                    branches = sorted([(link, cut[min(h, len(cut) - 1)]) for link, cut in below])
                    own.append(column_of((label, *branches)))
            cuts.append(own)
        return cuts

    def shared(self, x: Tree, z: Tree) -> tuple[list[int], list[int]]:
        """The nodes of x, and of z, that top a subtree of exactly `depth` levels found in both."""
        index: dict[Hashable, int] = defaultdict(count().__next__)
        column_of = index.__getitem__
        in_x, in_z = (
            {n: own[-1] for n, own in enumerate(self.cuts(tree, column_of)) if own[self.depth :]}
            for tree in (x, z)
        )
        both = set(in_x.values()) & set(in_z.values())
        return [n for n in in_x if in_x[n] in both], [n for n in in_z if in_z[n] in both]
