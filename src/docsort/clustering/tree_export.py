"""Trees as JSON and Newick, for other tools."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from docsort.clustering.tree import children_of, drawn_heights
from docsort.errors import DocsortError


def node_names(linkage: np.ndarray, names: Sequence[str]) -> list[str]:
    """A name for every node, from names for the leaves alone or for every node, leaves first."""
    n_leaves, n_nodes = len(linkage) + 1, 2 * len(linkage) + 1
    if len(names) not in (n_leaves, n_nodes):
        raise DocsortError(
            f"The tree has {n_leaves:,} leaves and {n_nodes:,} nodes, "
            f"but {len(names):,} names were given."
        )
    return [*map(str, names), *[""] * (n_nodes - len(names))]


def tree_json(linkage: np.ndarray, names: Sequence[str]) -> dict[str, Any]:
    """The tree as JSON values: a flat list of nodes, since parsers refuse deep nesting.

    A node's `id` is its place in the list, and `size` counts the leaves below it.
    """
    nodes: list[dict[str, Any]] = [
        {"id": node, "name": name, "parent": None, "children": [], "height": 0.0, "size": 1}
        for node, name in enumerate(node_names(linkage, names))
    ]
    for node, (left, right, height, size) in enumerate(linkage.tolist(), len(linkage) + 1):
        nodes[node].update(children=[int(left), int(right)], height=height, size=int(size))
        nodes[int(left)]["parent"] = nodes[int(right)]["parent"] = node
    return {"root": len(nodes) - 1, "nodes": nodes}


def _quoted(name: str) -> str:
    # Newick forbids line breaks in names, and reads a bare underscore as a space.
    name = " ".join(name.split())
    return name if re.fullmatch(r"[A-Za-z0-9]*", name) else "'" + name.replace("'", "''") + "'"


def newick(linkage: np.ndarray, names: Sequence[str]) -> str:
    """The tree in Newick format. Branch lengths are differences in height, never negative."""
    n_leaves = len(linkage) + 1
    labels = [_quoted(name) for name in node_names(linkage, names)]
    children, heights = children_of(linkage), drawn_heights(linkage)
    pieces = []
    waiting: list[int | str] = [";", len(labels) - 1]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            pieces.append(item)
        elif item < n_leaves:
            pieces.append(labels[item])
        else:
            left, right = children[item - n_leaves]
            to_left, to_right = heights[item] - heights[left], heights[item] - heights[right]
            pieces.append("(")
            waiting += [f":{to_right:.7g}){labels[item]}", right, f":{to_left:.7g},", left]
    return "".join(pieces)
