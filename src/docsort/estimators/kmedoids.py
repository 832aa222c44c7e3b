"""k-medoids as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np

from docsort.clustering.distances import nearest_rows
from docsort.clustering.kmedoids import SAMPLE_SIZE, kmedoids
from docsort.estimators.clusterer import Clusterer, notice_if_fewer, seed_of
from docsort.threads import use_threads


class KMedoids(Clusterer):
    """Clusters whose centres are real, distinct rows. No distance matrix is stored.

    metric: "cosine", "euclidean", "hamming", "dice" or "jaccard".
    sample_size: with more rows than this, swaps are judged on a sample of this size.

    After `fit`: `labels_`, `medoid_indices_`, `cluster_centers_` (those rows, sparse or dense as
    given) and `inertia_`, the sum of distances, or of 1 - similarity, to them.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "cosine",
        sample_size: int = SAMPLE_SIZE,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.sample_size = sample_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._checked(X, fitting=True)
        with use_threads(self.n_jobs):
            found = kmedoids(
                X,
                self.n_clusters,
                seed=seed_of(self.random_state),
                metric=self.metric,
                sample_size=self.sample_size,
            )
        self.labels_ = found.labels
        self.medoid_indices_ = found.representatives
        self.cluster_centers_ = found.prototypes
        self.inertia_ = found.evidence["loss"]
        notice_if_fewer(self.cluster_centers_.shape[0], self.n_clusters)
        return self

    def predict(self, X: Any) -> np.ndarray:
        X = self._checked(X, fitting=False)
        with use_threads(self.n_jobs):
            return nearest_rows(X, self.cluster_centers_, self.metric)[0]
