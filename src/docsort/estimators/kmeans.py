"""k-means as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np

from docsort.clustering.kmeans import kmeans, nearest_centres
from docsort.errors import DocsortError, check_choice
from docsort.estimators.clusterer import Clusterer, notice_if_fewer, seed_of
from docsort.similarity.rows import distinct_rows, squared_norms, unit_rows
from docsort.threads import use_threads


class KMeans(Clusterer):
    """k-means on sparse or dense rows. The groups do not depend on row order or thread count.

    metric: "cosine" (spherical k-means) or "euclidean".
    init: "k-means++", or "d_min" for random seeds more than `d_min` apart, which implies it.
    n_init: starts to try, keeping the best.
    tol: stop when a pass moves no more than this share of the rows.

    After `fit`: `labels_`, `cluster_centers_`, `n_iter_`, and `inertia_`, the sum of 1 - cosine or
    of squared distances to the centres. Equal rows share a cluster, and no cluster is empty.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "cosine",
        init: str = "k-means++",
        d_min: float | None = None,
        n_init: int = 4,
        max_iter: int = 300,
        tol: float = 0.0,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.init = init
        self.d_min = d_min
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        check_choice("init", self.init, ("k-means++", "d_min"))
        if self.init == "d_min" and self.d_min is None:
            raise DocsortError('init="d_min" needs d_min, the least distance between seeds.')
        X = self._checked(X, fitting=True)
        first, inverse, copies = distinct_rows(X)
        with use_threads(self.n_jobs):
            found = kmeans(
                X[first],
                self.n_clusters,
                metric=self.metric,
                seed=seed_of(self.random_state),
                n_init=self.n_init,
                d_min=self.d_min,
                weights=copies,
                max_iter=self.max_iter,
                tol=self.tol,
            )
        self.labels_ = found.labels[inverse]
        self.cluster_centers_ = found.prototypes
        self.n_iter_ = found.evidence["iterations"]
        self.inertia_ = found.evidence["inertia"]
        notice_if_fewer(len(self.cluster_centers_), self.n_clusters)
        return self

    def predict(self, X: Any) -> np.ndarray:
        X = self._checked(X, fitting=False)
        with use_threads(self.n_jobs):
            return nearest_centres(X, self.cluster_centers_, self.metric)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the inertia of `X` about the fitted centres. It favours more clusters."""
        labels = self.predict(X)
        X = self._checked(X, fitting=False)
        rows = unit_rows(X) if self.metric == "cosine" else X
        centres = self.cluster_centers_.astype(np.float64)
        products = (rows @ centres.T)[np.arange(len(labels)), labels]
        if self.metric == "cosine":
            return float((products - 1).sum())
        return float((2 * products - squared_norms(rows) - squared_norms(centres)[labels]).sum())
