"""Hierarchical agglomerative clustering: merge the closest pair until one group is left."""

from math import isqrt
from typing import Any

import numpy as np

from docsort.clustering.distances import MEASURES, sliceable
from docsort.clustering.linkages import Link
from docsort.clustering.partition import Partition
from docsort.clustering.single_link import single_link
from docsort.clustering.tree import cut_tree, linkage_from_pairs
from docsort.errors import DocsortError, check_choice, check_count
from docsort.similarity.rows import unit_rows

LINKAGES = ("single", "complete", "average", "centroid", "ward")
MEMORY_MB = 2000


def agglomerative(
    matrix: Any,
    n_clusters: int | None = None,
    *,
    seed: int = 0,
    linkage: str = "average",
    metric: str = "cosine",
    level: float | None = None,
    memory_mb: int = MEMORY_MB,
) -> Partition:
    """Build the whole tree over sparse or dense rows, and cut it at `n_clusters` or at `level`.

    Heights are distances, or 1 - similarity. Centroid link by cosine compares the directions of
    centroids, and by Euclidean distance is SciPy's; Ward by cosine is Ward on rows of length 1.

    The tree is exact while its 2n^2 bytes of distances fit in `memory_mb`, and always for single
    link, which stores none. Only the approximate tree beyond that uses `seed`.
    """
    check_choice("linkage", linkage, LINKAGES)
    check_choice("metric", metric, MEASURES)
    check_count("memory_mb", memory_mb)
    cut_tree(np.empty((0, 4)), n_clusters, level)  # Refuse a bad cut before the work.
    if linkage in ("centroid", "ward") and metric not in ("cosine", "euclidean"):
        raise DocsortError(f"{linkage} linkage needs the cosine or euclidean metric, not {metric}.")
    rows = sliceable(matrix)
    n_rows = rows.shape[0]
    if metric == "cosine" and linkage in ("average", "ward"):
        rows = unit_rows(rows)
    link = Link(linkage, "euclidean" if linkage == "ward" else metric)

    capacity = isqrt(int(memory_mb) * 10**6 // 2)
    evidence = {"linkage": linkage, "metric": metric, "exact": True}
    if linkage == "single":
        tree = linkage_from_pairs(*single_link(rows, metric))
    elif n_rows <= capacity:
        tree = linkage_from_pairs(*link.merge_means(rows, np.ones(n_rows, np.float32)))
    else:
        raise DocsortError(f"{n_rows:,} rows need more than memory_mb={memory_mb:,}.")
    return Partition(cut_tree(tree, n_clusters, level), linkage=tree, evidence=evidence)
