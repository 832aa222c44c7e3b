"""Top-down clustering: split the loosest group in two with k-means, again and again."""

import heapq
from typing import Any

import numpy as np
from scipy import sparse

from docsort.clustering.distances import sliceable
from docsort.clustering.kmeans import METRICS, kmeans, prepared
from docsort.clustering.partition import Partition
from docsort.clustering.tree import check_cut, cut_tree, linkage_from_pairs
from docsort.errors import check_choice, check_count
from docsort.similarity.rows import distinct_rows, squared_norms

_LEAVES_PER_CLUSTER = 4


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
    rows = prepared(rows[first], metric)

    leaves = np.zeros(len(first), np.int64)
    root_loss = _loss(rows, copies, metric) or 1.0
    waiting = [(-1.0, 0, np.arange(len(first)))] if len(first) > 1 else []
    pairs: list[tuple[int, int]] = []
    heights: list[float] = []
    while waiting:
        negated, leaf, members = heapq.heappop(waiting)
        if n_clusters is None and level is not None and -negated <= level:
            n_clusters = len(pairs) + 1
        if n_clusters is not None and len(pairs) + 1 >= _LEAVES_PER_CLUSTER * n_clusters:
            break
        part, weights = _used_columns(rows[members]), copies[members]
        # The splits below the cut are only there for browsing, and get one start.
        starts = n_init if n_clusters is None or len(pairs) + 1 < n_clusters else 1
        sides = kmeans(
            part, 2, metric=metric, seed=seed, n_init=starts, weights=weights, tol=0.002
        ).labels
        pairs.append((leaf, len(pairs) + 1))
        heights.append(-negated)
        for side, child in enumerate(pairs[-1]):
            inside = sides == side
            leaves[members[inside]] = child
            if inside.sum() > 1:
                share = _loss(part[inside], weights[inside], metric) / root_loss
                heapq.heappush(waiting, (max(-share, negated), child, members[inside]))

    tree = linkage_from_pairs(np.array(pairs[::-1]), np.array(heights[::-1]))
    labels = cut_tree(tree, n_clusters or len(pairs) + 1)[leaves[inverse]]
    evidence = {"metric": metric, "leaves": len(pairs) + 1}
    return Partition(labels, None, metric, tree, leaves[inverse], evidence=evidence)


def _loss(rows: Any, weights: np.ndarray, metric: str) -> float:
    """The sum, to the rows' one centre, of 1 - cosine or of squared distances."""
    total = rows.T @ weights.astype(np.float64)
    if metric == "cosine":
        return max(float(weights.sum() - np.sqrt((total**2).sum())), 0.0)
    return max(float((weights * squared_norms(rows)).sum() - (total**2).sum() / weights.sum()), 0.0)


def _used_columns(rows: Any) -> Any:
    """A small group uses few terms, and k-means' dense centres would pay for all the others."""
    if not sparse.issparse(rows) or not rows.nnz:
        return rows
    return rows[:, np.flatnonzero(np.bincount(rows.indices))]
