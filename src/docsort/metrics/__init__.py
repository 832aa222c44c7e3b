"""How good is the result?"""

from docsort.metrics.external import (
    ami,
    ari,
    b_cubed,
    cluster_purities,
    contingency,
    external_scores,
    nmi,
    pair_counts,
    pair_f_measure,
    pair_precision,
    pair_recall,
    purity,
    rand_index,
)
from docsort.metrics.hypothesis import cluster_hypothesis, expected_target_clusters, target_clusters
from docsort.metrics.internal import (
    between_similarity,
    internal_scores,
    silhouette,
    within_similarity,
)

__all__ = [
    "ami",
    "ari",
    "b_cubed",
    "between_similarity",
    "cluster_hypothesis",
    "cluster_purities",
    "contingency",
    "expected_target_clusters",
    "external_scores",
    "internal_scores",
    "nmi",
    "pair_counts",
    "pair_f_measure",
    "pair_precision",
    "pair_recall",
    "purity",
    "rand_index",
    "silhouette",
    "target_clusters",
    "within_similarity",
]
