"""Recursive k-means as a scikit-learn estimator."""

from typing import Any, Self

from docsort.clustering.top_down import top_down
from docsort.estimators.clusterer import seed_of
from docsort.estimators.hierarchy import Hierarchy
from docsort.threads import use_threads


class TopDown(Hierarchy):
    """A tree of two-way k-means splits, cut at `n_clusters` or, if given, at `level`.

    metric: "cosine" or "euclidean".
    level: the greatest k-means loss that a cluster may have, as a share of the whole matrix's.
    n_init: starts to try at each split.

    After `fit`: `labels_`, `n_clusters_`, `linkage_matrix_` (SciPy's format, up to four leaves a
    cluster) and `leaves_`, each row's leaf.
    """

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        metric: str = "cosine",
        level: float | None = None,
        n_init: int = 4,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.level = level
        self.n_init = n_init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._checked(X, fitting=True)
        with use_threads(self.n_jobs):
            found = top_down(
                X,
                self._count(),
                seed=seed_of(self.random_state),
                metric=self.metric,
                level=self.level,
                n_init=self.n_init,
            )
        self._keep(X, found)
        return self
