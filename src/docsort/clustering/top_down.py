"""Top-down clustering: split the loosest group in two with k-means, again and again."""

import heapq
from typing import Any

import numpy as np
from scipy import sparse

from docsort.clustering.distances import sliceable
from docsort.clustering.kmeans import MAX_ITER, METRICS, best_start, prepared
from docsort.clustering.partition import Partition
from docsort.clustering.tree import check_cut, cut_tree, linkage_from_pairs
from docsort.errors import check_choice, check_count
from docsort.similarity.products import sums_by_column
from docsort.similarity.rows import distinct_rows, squared_norms

_LEAVES_PER_CLUSTER = 4
_SETTLED = 0.002  # The share of rows that may still be moving.


def top_down(
    matrix: Any,
    n_clusters: int | None = None,
    *,
    seed: int = 0,
    metric: str = "cosine",
    level: float | None = None,
    n_init: int = 4,
) -> Partition:
    """Grow a tree from the root, and cut it at `n_clusters` or at `level`.

    A node's height is its k-means loss as a share of the root's, so the root is at 1. Splitting
    goes on to four leaves a cluster, so that the tree can be cut finer. Equal rows stay together.
    """
    check_choice("top-down metric", metric, METRICS)
    check_count("n_init", n_init)
    check_cut(n_clusters, level)
    rows = sliceable(matrix)
    first, inverse, copies = distinct_rows(rows)
    rows, copies = prepared(rows[first], metric), copies.astype(np.float64)

    leaves = np.zeros(len(first), np.int64)
    root_loss = _loss(rows, copies, metric) or 1.0
    waiting = [(-1.0, 0, np.arange(len(first)), rows)] if len(first) > 1 else []
    pairs: list[tuple[int, int]] = []
    heights: list[float] = []
    while waiting:
        negated, leaf, members, part = heapq.heappop(waiting)
        if n_clusters is None and level is not None and -negated <= level:
            n_clusters = len(pairs) + 1
        if n_clusters is not None and len(pairs) + 1 >= _LEAVES_PER_CLUSTER * n_clusters:
            break
        part, weights = _used_columns(part), copies[members]
        # The splits below the cut are only there for browsing, and get one start.
        starts = n_init if n_clusters is None or len(pairs) + 1 < n_clusters else 1
        sides = best_start(part, weights, 2, metric, seed, starts, MAX_ITER, _SETTLED).labels
        pairs.append((leaf, len(pairs) + 1))
        heights.append(-negated)
        for side, child in enumerate(pairs[-1]):
            inside = sides == side
            leaves[members[inside]] = child
            if inside.sum() > 1:
                half = part[np.flatnonzero(inside)]
                share = _loss(half, weights[inside], metric) / root_loss
                heapq.heappush(waiting, (max(-share, negated), child, members[inside], half))

    tree = linkage_from_pairs(np.array(pairs[::-1]), np.array(heights[::-1]))
    labels = cut_tree(tree, n_clusters or len(pairs) + 1)[leaves[inverse]]
    evidence = {"metric": metric, "leaves": len(pairs) + 1}
    return Partition(labels, None, metric, tree, leaves[inverse], evidence=evidence)


def _loss(rows: Any, weights: np.ndarray, metric: str) -> float:
    """The sum, to the rows' one centre, of 1 - cosine or of squared distances."""
    total = sums_by_column(rows, np.zeros(len(weights), np.int64), 1, weights)
    if metric == "cosine":
        return max(float(weights.sum() - np.sqrt((total**2).sum())), 0.0)
    return max(float((weights * squared_norms(rows)).sum() - (total**2).sum() / weights.sum()), 0.0)


def _used_columns(rows: Any) -> Any:
    """A small group uses few terms, and k-means' dense centres would pay for all the others."""
    if not sparse.issparse(rows) or not rows.nnz:
        return rows
    numbers = np.cumsum(np.bincount(rows.indices) > 0, dtype=np.int32) - 1
    entries = rows.data, numbers[rows.indices], rows.indptr
    return sparse.csr_matrix(entries, (rows.shape[0], numbers[-1] + 1))
