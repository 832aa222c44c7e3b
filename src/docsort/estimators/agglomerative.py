"""Agglomerative clustering as a scikit-learn estimator."""

from typing import Any, Self

from docsort.clustering.agglomerative import MEMORY_MB, agglomerative
from docsort.estimators.clusterer import seed_of
from docsort.estimators.hierarchy import Hierarchy
from docsort.threads import use_threads


class Agglomerative(Hierarchy):
    """A tree of merges over sparse or dense rows, cut at `n_clusters` or, if given, at `level`.

    linkage: "single", "complete", "average", "centroid" or "ward". "auto" is Ward where the metric
        allows it, and otherwise average.
    metric: "cosine", "euclidean", "hamming", "dice" or "jaccard"; centroid and Ward take the first
        two. Heights are distances, or 1 - similarity.
    memory_mb: the budget for distances, 2n^2 bytes. Past it the tree is approximate.

    After `fit`: `labels_`, `n_clusters_`, `linkage_matrix_` (SciPy's format, a leaf for each row)
    and `exact_`.
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        linkage: str = "auto",
        metric: str = "cosine",
        level: float | None = None,
        memory_mb: int = MEMORY_MB,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.metric = metric
        self.level = level
        self.memory_mb = memory_mb
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._checked(X, fitting=True)
        with use_threads(self.n_jobs):
            found = agglomerative(
                X,
                self._count(),
                seed=seed_of(self.random_state),
                linkage=self.linkage,
                metric=self.metric,
                level=self.level,
                memory_mb=self.memory_mb,
            )
        self._keep(X, found)
        self.exact_ = found.evidence["exact"]
        return self
