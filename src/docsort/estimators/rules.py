"""Hand-written rules as a scikit-learn estimator on text."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from docsort.classification.rules.ruleset import as_rules
from docsort.files.documents import as_texts
from docsort.threads import use_threads


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """Sort texts by rules. `fit` only reads the rules, and needs no data.

    rules: the text of the rules, or the path of their file.
    default: what `predict` gives a text for which no class reaches its threshold.

    After `fit`: `classes_`, which are strings in the order of the rules, and `rules_`.
    """

    def __init__(
        self,
        rules: Any,
        *,
        language: str | None = None,
        default: str = "",
        n_jobs: int | None = None,
    ) -> None:
        self.rules = rules
        self.language = language
        self.default = default
        self.n_jobs = n_jobs

    def fit(self, X: Any = None, y: Any = None) -> Self:
        self.rules_ = as_rules(self.rules, self.language)
        self.classes_ = np.array(self.rules_.classes)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """(texts, classes) scores from 0 to 1. They are not probabilities and need not sum to 1."""
        check_is_fitted(self)
        with use_threads(self.n_jobs):
            return self.rules_.scores(as_texts(X))

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return np.array([*self.rules_.classes, self.default])[self.rules_.winners(scores)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.target_tags.required = False
        return tags
