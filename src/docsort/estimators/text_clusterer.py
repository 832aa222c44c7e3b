"""`docsort.cluster` as a scikit-learn estimator on raw text."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from docsort.estimators.clusterer import seed_of
from docsort.files.documents import as_texts
from docsort.tasks.cluster import cluster


class TextClusterer(ClusterMixin, BaseEstimator):
    """The clustering of `docsort.cluster`, for `Pipeline`, `cross_val_score` and grid searches.

    After `fit`: `labels_` (-1 for a text with nothing to go on), `names_`, and `model_`, which
    places new texts.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        method: str = "auto",
        *,
        encoder: Any = "auto",
        language: str | None = None,
        stop_words: Sequence[str] = (),
        keep_boilerplate: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.encoder = encoder
        self.language = language
        self.stop_words = stop_words
        self.keep_boilerplate = keep_boilerplate
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        options = self.get_params(deep=False)
        options["seed"] = seed_of(options.pop("random_state"))
        found = cluster(as_texts(X), **options)
        self.labels_, self.model_, self.names_ = found.assignments, found.model, found.model.names
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict(X, n_jobs=self.n_jobs)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
