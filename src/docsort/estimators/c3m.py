"""The cover-coefficient method as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from docsort.clustering.c3m import CoverClustering, cover_clustering
from docsort.estimators.clusterer import Clusterer, notice_if_fewer
from docsort.threads import use_threads


class C3M(Clusterer):
    """C3M on a matrix of presences or non-negative weights, with incremental `add` and `remove`.

    n_clusters: how many seeds to choose. None lets the matrix decide.

    After `fit`, `add` or `remove`:
        labels_: each row's cluster id; -1 is the ragbag, the rows that no seed covers.
        seeds_, cluster_ids_: the seeds' row numbers, strongest first, and their clusters' ids.
        n_clusters_: the number of seeds.
        cluster_count_, estimated_count_: the sum of the decouplings, and its estimate m * n / t.
        decoupling_, term_decoupling_, seed_powers_: coupling is 1 - decoupling.
    """

    def __init__(self, n_clusters: int | None = None, *, n_jobs: int | None = None) -> None:
        self.n_clusters = n_clusters
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._checked(X, fitting=True).copy()  # Kept for `add` and `remove`.
        with use_threads(self.n_jobs):
            return self._keep(cover_clustering(X, self.n_clusters))

    def add(self, X: Any) -> Self:
        """Append rows. A cluster keeps its id while it keeps its seed; new ones get new ids."""
        X = self._checked(X, fitting=False)
        with use_threads(self.n_jobs):
            return self._keep(self._found.added(X, self.n_clusters))

    def remove(self, rows: Any) -> Self:
        """Remove rows by their places in `labels_`. Later rows move up."""
        check_is_fitted(self)
        with use_threads(self.n_jobs):
            return self._keep(self._found.removed(rows, self.n_clusters))

    def predict(self, X: Any) -> np.ndarray:
        X = self._checked(X, fitting=False)
        with use_threads(self.n_jobs):
            return self._found.assign(X)

    def working(self) -> dict[str, Any]:
        """The cover matrix, couplings, powers and seeds as JSON values, for up to 200 rows."""
        check_is_fitted(self)
        return self._found.working()

    def _keep(self, found: CoverClustering) -> Self:
        self._found = found
        self.labels_, self.seeds_, self.cluster_ids_ = found.labels, found.seeds, found.ids
        self.n_clusters_ = len(found.seeds)
        self.cluster_count_ = found.statistics.cluster_count
        self.estimated_count_ = found.statistics.estimated_count
        self.decoupling_, self.seed_powers_ = found.decoupling, found.powers
        self.term_decoupling_ = found.statistics.term_decoupling
        notice_if_fewer(self.n_clusters_, self.n_clusters or 0)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
