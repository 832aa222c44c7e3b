"""What the classifiers that come down to a linear model share."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from docsort.classification.labels import Targets, single_targets
from docsort.classification.linear_model import LinearModel, log_probabilities
from docsort.errors import DocsortError
from docsort.similarity.rows import as_csr


class LinearBase(ClassifierMixin, BaseEstimator):
    """`y` is one class a row or, for multi-label, a 0/1 matrix of rows by classes."""

    classes_: np.ndarray
    model_: LinearModel

    def predict(self, X: Any) -> np.ndarray:
        scores = self._scores(X)
        if self.model_.multilabel:
            return (scores > 0).astype(np.int64)
        return self.classes_[scores.argmax(axis=1)]

    def predict_log_proba(self, X: Any) -> np.ndarray:
        return log_probabilities(self._scores(X), self.model_.multilabel)

    def predict_proba(self, X: Any) -> np.ndarray:
        return np.exp(self.predict_log_proba(X))

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=False)
        return self.model_.scores(self._as_rows(X))

    def _as_rows(self, X: Any) -> sparse.csr_matrix:
        rows = as_csr(X)
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
        return rows

    def _training_data(
        self, X: Any, y: Any, classes: Any = None, *, reset: bool = True
    ) -> tuple[sparse.csr_matrix, Targets]:
        """Check a batch, and set `classes_` to `classes` or else to those in `y`."""
        X, y = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float32, multi_output=True, reset=reset
        )
        check_classification_targets(y)
        if is_multilabel(y):
            self.classes_ = np.arange(y.shape[1])
            return self._as_rows(X), Targets(as_csr(y > 0), multilabel=True)
        y = column_or_1d(y, warn=True)
        self.classes_ = np.unique(y if classes is None else classes)
        if len(unknown := np.setdiff1d(y, self.classes_)):
            raise DocsortError(f"The labels {unknown.tolist()} are not among the classes.")
        targets = single_targets(np.searchsorted(self.classes_, y), len(self.classes_))
        return self._as_rows(X), targets

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        return tags
