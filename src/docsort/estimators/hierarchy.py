"""What the estimators that build a tree share."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from docsort.clustering.distances import nearest_rows
from docsort.clustering.partition import Partition
from docsort.clustering.tree import cut_tree
from docsort.estimators.clusterer import Clusterer, notice_if_fewer
from docsort.similarity.rows import distinct_rows
from docsort.threads import use_threads


class Hierarchy(Clusterer):
    n_clusters: int | None
    level: float | None
    metric: str
    n_jobs: int | None

    def _count(self) -> int | None:
        """`level` overrides `n_clusters`, which has a default."""
        return self.n_clusters if self.level is None else None

    def _keep(self, X: Any, found: Partition) -> None:
        self.labels_ = found.labels
        self.n_clusters_ = int(found.labels.max()) + 1
        self.linkage_matrix_: Any = found.linkage
        self.leaves_ = np.arange(X.shape[0]) if found.leaves is None else found.leaves
        first = distinct_rows(X).first
        self._rows, self._row_labels = X[first], found.labels[first]
        notice_if_fewer(self.n_clusters_, self._count() or 0)

    def cut(self, n_clusters: int | None = None, level: float | None = None) -> np.ndarray:
        """The fitted rows' labels at another count or height, without refitting."""
        check_is_fitted(self)
        return cut_tree(self.linkage_matrix_, n_clusters, level)[self.leaves_]

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row's nearest fitted row: a branch need not surround its centroid."""
        X = self._checked(X, fitting=False)
        with use_threads(self.n_jobs):
            return self._row_labels[nearest_rows(X, self._rows, self.metric)[0]]
