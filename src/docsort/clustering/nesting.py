"""A tree around a flat partition: subgroups below each group, broader themes above."""

import numpy as np

from docsort.clustering.kmeans import kmeans
from docsort.clustering.linkages import Link
from docsort.clustering.tree import linkage_from_pairs
from docsort.similarity.products import group_sums
from docsort.similarity.rows import rows_by_group
from docsort.threads import thread_map

_LEAVES_PER_GROUP = 8  # On average; large groups get more.
_FEWEST_LEAVES = 64
_ROWS_PER_LEAF = 3
# Ward's link keeps outliers from becoming subgroups, but would join unrelated groups in a theme.
_WITHIN, _BETWEEN = Link("ward", "euclidean"), Link("centroid", "cosine")


def _merges(link: Link, vectors: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sizes = np.bincount(labels)
    means = group_sums(vectors, labels, len(sizes)) / sizes[:, None].astype(np.float32)
    pairs, heights = link.merge_means(means, sizes)
    return pairs, np.maximum.accumulate(heights)


def nest(vectors: np.ndarray, labels: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A linkage matrix in which each group is whole before any two join, and each row's leaf."""
    members = rows_by_group(labels)
    n_leaves = max(_LEAVES_PER_GROUP * len(members), _FEWEST_LEAVES)

    def divide(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        count = min(-(-n_leaves * len(rows) // len(labels)), len(rows) // _ROWS_PER_LEAF)
        if count < 2:
            return np.zeros(len(rows), np.int64), np.empty((0, 2), np.int64), np.empty(0)
        parts = kmeans(vectors[rows], count, seed=seed, n_init=1, tol=0.01).labels
        return parts, *_merges(_WITHIN, vectors[rows], parts)

    leaves, firsts, pairs, heights = np.empty(len(labels), np.int64), [0], [], []
    for rows, (parts, own_pairs, own_heights) in zip(
        members, thread_map(divide, members), strict=True
    ):
        leaves[rows] = firsts[-1] + parts
        pairs.append(firsts[-1] + own_pairs)
        heights.append(own_heights)
        firsts.append(firsts[-1] + len(own_pairs) + 1)
    below = np.concatenate(heights)
    order = np.argsort(below, kind="stable")
    top_pairs, above = _merges(_BETWEEN, vectors, labels)
    all_pairs = np.vstack([np.vstack(pairs)[order], np.array(firsts)[top_pairs]])
    all_heights = np.concatenate([below[order] / below.max(initial=1), 1 + above])
    return linkage_from_pairs(all_pairs, all_heights), leaves
