"""A tree around a flat partition: subgroups below each group, broader themes above."""

from typing import Any

import numpy as np

from docsort.clustering.cuts import rough_groups
from docsort.clustering.kmeans import kmeans
from docsort.clustering.linkages import Link
from docsort.clustering.tree import linkage_from_pairs
from docsort.similarity.products import group_sums
from docsort.similarity.rows import rows_by_group
from docsort.threads import thread_map, threads_for

_LEAVES_PER_GROUP = 8  # On average; large groups get more.
_FEWEST_LEAVES, _MOST_LEAVES = 64, 2000
_ROWS_PER_LEAF = 3
# Ward's link keeps outliers from becoming subgroups, but would join unrelated groups in a theme.
_WITHIN, _BETWEEN = Link("ward", "euclidean"), Link("centroid", "cosine")


def divide(matrix: Any, labels: np.ndarray, seed: int, fewest: int = 0) -> np.ndarray:
    """A leaf for each unit row, or -1 where its label is. A leaf lies within one group."""
    members = [rows for rows in rows_by_group(labels) if len(rows)]
    n_leaves = min(max(_LEAVES_PER_GROUP * len(members), _FEWEST_LEAVES, fewest), _MOST_LEAVES)

    def parts_of(rows: np.ndarray) -> np.ndarray:
        count = min(-(-n_leaves * len(rows) // len(labels)), len(rows) // _ROWS_PER_LEAF)
        if count < 2:
            return np.zeros(len(rows), np.int64)
        if isinstance(matrix, np.ndarray):
            return rough_groups(matrix[rows], count, seed)
        return kmeans(matrix[rows], count, seed=seed, n_init=1, tol=0.02).labels

    with threads_for(matrix.size // max(len(members), 1)):
        divided = thread_map(parts_of, members)
    leaves, first = np.full(len(labels), -1), 0
    for rows, parts in zip(members, divided, strict=True):
        leaves[rows] = first + parts
        first += int(parts.max()) + 1
    return leaves


def nest(places: np.ndarray, sizes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A linkage matrix over leaves, in which each of `groups` is whole before any two join."""
    members = [leaves for leaves in rows_by_group(groups) if len(leaves)]
    pairs, heights = [np.empty((0, 2), np.int64)], [np.empty(0)]
    for leaves in members:
        own_pairs, own_heights = _WITHIN.merge_means(places[leaves], sizes[leaves])
        pairs.append(leaves[own_pairs])
        heights.append(own_heights)
    below = np.concatenate(heights)
    order = np.argsort(below, kind="stable")
    labels = np.unique(groups, return_inverse=True)[1]
    totals = np.bincount(labels, sizes)
    means = group_sums(places, labels, len(members), sizes / totals[labels]).astype(np.float32)
    top_pairs, above = _BETWEEN.merge_means(means, totals)
    firsts = np.array([leaves[0] for leaves in members])
    return linkage_from_pairs(
        np.vstack([np.vstack(pairs)[order], firsts[top_pairs]]),
        np.concatenate([below[order] / below.max(initial=1), 1 + np.maximum.accumulate(above)]),
    )
