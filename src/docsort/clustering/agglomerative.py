"""Hierarchical agglomerative clustering: merge the closest pair until one group is left."""

from math import isqrt
from typing import Any

import numpy as np

from docsort.clustering.distances import MEASURES, sliceable
from docsort.clustering.large_tree import large_tree
from docsort.clustering.linkages import Link
from docsort.clustering.partition import Partition
from docsort.clustering.single_link import single_link
from docsort.clustering.tree import check_cut, count_at_level, cut_tree, linkage_from_pairs
from docsort.errors import DocsortError, check_choice, check_count
from docsort.progress import notice
from docsort.similarity.rows import distinct_rows, unit_rows

LINKAGES = ("auto", "single", "complete", "average", "centroid", "ward")
MEMORY_MB = 2000
_WITH_CENTROIDS = ("cosine", "euclidean")


def agglomerative(
    matrix: Any,
    n_clusters: int | None = None,
    *,
    seed: int = 0,
    linkage: str = "auto",
    metric: str = "cosine",
    level: float | None = None,
    memory_mb: int = MEMORY_MB,
) -> Partition:
    """Build the whole tree over sparse or dense rows, and cut it at `n_clusters` or at `level`.

    Heights are distances, or 1 - similarity. Centroid link by cosine compares the directions of
    centroids, and by Euclidean distance is SciPy's. Ward by cosine is Ward on rows of length 1.
    "auto" is Ward where the metric allows it, since on text the others mostly split off outliers,
    and otherwise average. Equal rows merge first, and no cut made here parts them.

    The tree is exact while the 2n^2 bytes of distances between distinct rows fit in `memory_mb`,
    and always for single link, which stores none. Only the approximate tree uses `seed`.
    """
    check_choice("linkage", linkage, LINKAGES)
    check_choice("metric", metric, MEASURES)
    check_count("memory_mb", memory_mb)
    check_cut(n_clusters, level)
    if linkage == "auto":
        linkage = "ward" if metric in _WITH_CENTROIDS else "average"
    if linkage in ("centroid", "ward") and metric not in _WITH_CENTROIDS:
        raise DocsortError(f"{linkage} linkage needs the cosine or euclidean metric, not {metric}.")
    rows = sliceable(matrix)
    first, inverse, copies = distinct_rows(rows)
    order = np.argsort(inverse, kind="stable")
    rows, leaves, unique = rows[order], inverse[order], np.cumsum(copies) - copies
    if metric == "cosine" and linkage in ("average", "ward"):
        rows = unit_rows(rows)
    link = Link(linkage, "euclidean" if linkage == "ward" else metric)

    capacity = isqrt(int(memory_mb) * 10**6 // 2)
    exact = linkage == "single" or len(first) <= capacity
    if linkage == "single":
        pairs, heights = single_link(rows[unique], metric)
    elif exact:
        pairs, heights = link.merge_means(rows[unique], copies)
    else:
        notice(
            f"The tree is approximate: an exact one over {len(first):,} documents needs "
            f"{2e-6 * len(first) ** 2:,.0f} MB, and memory_mb is {memory_mb:,}."
        )
        # A quarter of the budget for distances leaves room for the groups' means and their index.
        pairs, heights = large_tree(rows, leaves, link, capacity // 2, seed)
    if linkage == "complete" and np.count_nonzero(heights == heights[-1:]) > 1:
        _order_last_ties(rows, leaves, pairs, heights, capacity // 2, seed)

    repeats = np.flatnonzero(first[inverse] != np.arange(len(inverse)))
    pairs = np.concatenate([np.column_stack([repeats, first[inverse[repeats]]]), first[pairs]])
    tree = linkage_from_pairs(pairs, np.append(np.zeros(len(repeats)), heights))
    count = n_clusters if level is None else count_at_level(tree, level)
    return Partition(
        cut_tree(tree, min(count or 1, len(first))),
        metric="euclidean" if metric == "euclidean" else "cosine",
        linkage=tree,
        evidence={"linkage": linkage, "metric": metric, "exact": exact},
    )


def _order_last_ties(
    rows: Any, leaves: np.ndarray, pairs: np.ndarray, heights: np.ndarray, capacity: int, seed: int
) -> None:
    """Redo, in Ward's order, the complete-link merges that tie with the last.

    On text, hundreds of groups end up all at distance 1, each two holding a pair of documents with
    no term in common. Any order is then a correct tree, but an arbitrary one is of no use.
    """
    n_tied = np.count_nonzero(heights == heights[-1])
    groups = cut_tree(linkage_from_pairs(pairs, heights), int(n_tied) + 1)
    ward = Link("ward", "euclidean")
    merged, _ = large_tree(unit_rows(rows), groups[leaves], ward, capacity, seed)
    pairs[-n_tied:] = np.unique(groups, return_index=True)[1][merged]
