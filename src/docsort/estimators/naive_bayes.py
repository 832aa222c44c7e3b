"""Naive Bayes as a scikit-learn estimator."""

from typing import Any, Self

from scipy import sparse
from sklearn.utils.validation import check_non_negative

from docsort.classification.naive_bayes import ClassCounts, check_smoothing, count_classes, smooth
from docsort.errors import DocsortError
from docsort.estimators.linear_base import LinearBase


class NaiveBayes(LinearBase):
    """Naive Bayes on a matrix of counts, with the same probabilities as scikit-learn's.

    variant: "multinomial", "bernoulli" (presence and absence of each term) or "complement".
    alpha: what is added to every count.

    After `fit`: `classes_`, `class_count_` and `feature_count_` (classes, columns).
    """

    counts_: ClassCounts

    def __init__(self, variant: str = "multinomial", *, alpha: float = 1.0) -> None:
        self.variant = variant
        self.alpha = alpha

    def fit(self, X: Any, y: Any) -> Self:
        return self._set_counts(self._count(X, y, None, reset=True))

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Take in one more batch. The first call needs all the `classes` that will ever come."""
        if not hasattr(self, "counts_"):
            if classes is None:
                raise DocsortError("classes must be passed on the first call to partial_fit.")
            return self._set_counts(self._count(X, y, classes, reset=True))
        if classes is not None and set(classes) != set(self.classes_):
            raise DocsortError("classes is not the same as on the first call to partial_fit.")
        return self._set_counts(self.counts_ + self._count(X, y, self.classes_, reset=False))

    def _count(self, X: Any, y: Any, classes: Any, *, reset: bool) -> ClassCounts:
        check_smoothing(self.variant, self.alpha)
        rows, targets = self._training_data(X, y, classes, reset=reset)
        check_non_negative(rows, "NaiveBayes (input X)")
        return count_classes(rows, targets)

    def _set_counts(self, counts: ClassCounts) -> Self:
        self.counts_, self.model_ = counts, smooth(counts, self.variant, self.alpha)
        self.class_count_, self.feature_count_ = counts.documents, counts.terms
        return self

    def _as_rows(self, X: Any) -> sparse.csr_matrix:
        rows = super()._as_rows(X)
        return (rows > 0).astype(rows.dtype) if self.variant == "bernoulli" else rows

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.variant != "bernoulli"
        tags.classifier_tags.poor_score = True  # On the checks' blobs, which are not counts.
        return tags
