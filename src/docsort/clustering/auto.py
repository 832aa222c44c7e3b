"""The default method."""

import numpy as np
from scipy import sparse

from docsort.clustering.kmeans import kmeans
from docsort.clustering.landscape import survey
from docsort.clustering.partition import Partition
from docsort.clustering.refine import refine


def auto(
    counts: sparse.csr_matrix,
    n_clusters: int | None,
    copies: np.ndarray,
    encoded: np.ndarray | None,
    links: np.ndarray | None,
    seed: int,
) -> Partition:
    land = survey(counts, encoded, links, seed)
    n_clusters = n_clusters or max(1, round(counts.shape[0] ** 0.33))
    labels = kmeans(land.smoothed, n_clusters, seed=seed, tol=0.003).labels
    labels = refine(land.rows, labels, land.steps, land.vote, encoded)
    return Partition(labels, vectors=land.latent, evidence={"counts_tried": []})
