"""k nearest neighbours as a scikit-learn estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from docsort.classification.knn import NearestNeighbours
from docsort.errors import DocsortError, check_count
from docsort.similarity.measures import as_distances
from docsort.threads import use_threads


class KNN(ClassifierMixin, BaseEstimator):
    """Exact k nearest neighbours on an inverted index. Made for sparse rows; takes dense ones too.

    weights: "similarity" (each vote is as large as the neighbour's likeness) or "uniform".
    metric: "cosine", "euclidean", "hamming", "dice" or "jaccard". Under the three similarities a
        row that scores 0 or less does not vote, and a query with no voter gets the class shares.

    Equal tallies go to the first of `classes_`.
    """

    classes_: np.ndarray
    model_: NearestNeighbours

    def __init__(
        self,
        n_neighbors: int = 10,
        *,
        weights: str = "similarity",
        metric: str = "cosine",
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        return self._learn(X, y, None, reset=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Add rows without retraining. New classes may come at any time, in `y` or in `classes`."""
        return self._learn(X, y, classes, reset=not hasattr(self, "model_"))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        X = self._queries(X)
        with use_threads(self.n_jobs):
            return self.model_.probabilities(X)

    def kneighbors(
        self, X: Any, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[np.ndarray, np.ndarray] | np.ndarray:
        """Distances (1 - similarity for the similarities) and training rows, nearest first."""
        X, k = self._queries(X), self.n_neighbors if n_neighbors is None else n_neighbors
        check_count("n_neighbors", k)
        if k > len(self.model_.labels):
            raise DocsortError(f"n_neighbors is {k}, but there are {len(self.model_.labels)} rows.")
        with use_threads(self.n_jobs):
            rows, scores = self.model_.neighbours(X, k, unrelated=True)
        return (as_distances(scores, self.model_.index.metric), rows) if return_distance else rows

    def _learn(self, X: Any, y: Any, classes: Any, *, reset: bool) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float32, reset=reset)
        check_classification_targets(y)
        known = [y] + ([] if classes is None else [classes]) + ([] if reset else [self.classes_])
        classes = unique_labels(*known)
        labels = np.searchsorted(classes, y)
        if reset:
            self.model_ = NearestNeighbours.fit(
                X,
                labels,
                len(classes),
                n_neighbors=self.n_neighbors,
                weights=self.weights,
                metric=self.metric,
            )
        else:
            renumbered = np.searchsorted(classes, self.classes_)[self.model_.labels]
            widened = replace(self.model_, labels=renumbered, n_classes=len(classes))
            self.model_ = widened.add(X, labels)
        self.classes_ = classes
        return self

    def _queries(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        # The checks' dense blobs have every term in every row, so Hamming sees no difference.
        tags.classifier_tags.poor_score = self.metric == "hamming"
        return tags
