"""Read a tree from text or from nested tuples, without recursion."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import Any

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


def flatten_nested(items: Any) -> None:
    """Replace nested tuples, which pickle cannot follow to any depth, by their `Tree`."""
    for n, item in enumerate(items):
        if not isinstance(item, str):  # text stays, so that a string kernel can share it
            items[n] = as_tree(item)


def shared_tops(kernel: Any, x: Tree, z: Tree) -> tuple[list[int], list[int]]:
    """The nodes of x, and of z, that top a subtree of exactly `kernel.depth` levels in both."""
    number = defaultdict[Any, int](count().__next__).__getitem__
    in_x, in_z = (
        {n: own[-1] for n, own in enumerate(kernel.cuts(tree, number)) if len(own) > kernel.depth}
        for tree in (x, z)
    )
    both = set(in_x.values()) & set(in_z.values())
    return [n for n in in_x if in_x[n] in both], [n for n in in_z if in_z[n] in both]
