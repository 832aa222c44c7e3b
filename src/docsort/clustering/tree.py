"""Build, cut and walk trees held as SciPy linkage matrices. Nothing here recurses.

Over n leaves, row i of a linkage matrix is (left, right, height, leaves below) and makes node
n + i. Rows are in merge order, in which heights may fall (an inversion).
"""

from math import isnan
from numbers import Real

import numpy as np

from docsort.errors import DocsortError, check_count


def children_of(linkage: np.ndarray) -> list[list[int]]:
    return linkage[:, :2].astype(np.int64).tolist()


def linkage_from_pairs(pairs: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The linkage matrix of n - 1 merges, each given as any one leaf of either side."""
    n_leaves = len(pairs) + 1
    above = list(range(2 * n_leaves - 1))
    sizes = [1] * n_leaves
    children = []

    def top(node: int) -> int:
        while above[node] != node:
            above[node] = above[above[node]]
            node = above[node]
        return node

    for node, (one, other) in enumerate(pairs.tolist(), n_leaves):
        one, other = top(one), top(other)
        above[one] = above[other] = node
        children.append((one, other))
        sizes.append(sizes[one] + sizes[other])
    ordered = np.sort(np.array(children, np.float64).reshape(-1, 2), axis=1)
    return np.column_stack([ordered, heights, sizes[n_leaves:]])


def check_cut(n_clusters: int | None, level: float | None) -> None:
    if (n_clusters is None) == (level is None):
        raise DocsortError("To cut a tree, give either n_clusters or level.")
    if level is None:
        check_count("n_clusters", n_clusters)
    elif not isinstance(level, Real) or isnan(level):
        raise DocsortError(f"level must be a number, not {level!r}.")


def count_at_level(linkage: np.ndarray, level: float) -> int:
    """How many groups are left if merging stops at the first merge higher than `level`."""
    merges = np.searchsorted(np.maximum.accumulate(linkage[:, 2]), level, side="right")
    return len(linkage) + 1 - int(merges)


def top_nodes(linkage: np.ndarray, n_clusters: int) -> np.ndarray:
    """Each leaf's highest ancestor once the last `n_clusters` - 1 merges are undone."""
    n_leaves = len(linkage) + 1
    merges = max(n_leaves - n_clusters, 0)
    above = np.arange(n_leaves + merges)
    above[linkage[:merges, :2].astype(np.int64)] = np.arange(n_leaves, n_leaves + merges)[:, None]
    # Each pass doubles the distance that a pointer spans, so even a chain takes log2(n) passes.
    for _ in range(merges.bit_length()):
        above = above[above]
    return above[:n_leaves]


def cut_tree(
    linkage: np.ndarray, n_clusters: int | None = None, level: float | None = None
) -> np.ndarray:
    """Each leaf's group, numbered from 0 in order of first leaf.

    Give `n_clusters` (met exactly, even among equal heights, unless there are fewer leaves) or
    `level`, the greatest height at which to merge.
    """
    check_cut(n_clusters, level)
    count = n_clusters if level is None else count_at_level(linkage, level)
    tops = top_nodes(linkage, int(count or 1))
    _, first, groups = np.unique(tops, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[groups]


def leaf_order(linkage: np.ndarray) -> np.ndarray:
    """The leaves from left to right, as a dendrogram shows them."""
    n_leaves = len(linkage) + 1
    children = children_of(linkage)
    order, waiting = [], [2 * n_leaves - 2]
    while waiting:
        node = waiting.pop()
        if node < n_leaves:
            order.append(node)
        else:
            waiting.extend(reversed(children[node - n_leaves]))
    return np.array(order)


def drawn_heights(linkage: np.ndarray) -> list[float]:
    """Every node's height, with an inverted merge raised to the height of its taller child."""
    heights = [0.0] * (len(linkage) + 1)
    for (left, right), height in zip(children_of(linkage), linkage[:, 2].tolist(), strict=True):
        heights.append(max(height, heights[left], heights[right]))
    return heights


def node_totals(linkage: np.ndarray, leaf_values: np.ndarray) -> np.ndarray:
    """For every node, leaves first, the sum of `leaf_values` below it."""
    totals = np.asarray(leaf_values).tolist()
    for left, right in children_of(linkage):
        totals.append(totals[left] + totals[right])
    return np.array(totals)


def top_of_tree(linkage: np.ndarray, n_clusters: int) -> np.ndarray:
    """The tree above a cut: its leaf g is group g of `cut_tree(linkage, n_clusters)`."""
    n_leaves = len(linkage) + 1
    groups = cut_tree(linkage, n_clusters).tolist()
    for left, _ in children_of(linkage):
        groups.append(groups[left])
    above = linkage[max(n_leaves - n_clusters, 0) :]
    return linkage_from_pairs(np.array(groups)[above[:, :2].astype(np.int64)], above[:, 2])
