"""`docsort.train` as a scikit-learn estimator on raw text."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_is_fitted, column_or_1d

from docsort.classification.labels import clean_labels
from docsort.estimators.clusterer import seed_of
from docsort.files.documents import as_texts
from docsort.similarity.rows import as_csr
from docsort.tasks.train import train


class TextClassifier(ClassifierMixin, BaseEstimator):
    """The classifier of `docsort.train`, for `cross_val_score`, `Pipeline` and grid searches.

    `y` has a class for each text, with None for an unlabelled one, or is a 0/1 matrix of texts by
    classes. `predict` always answers, as scikit-learn expects: see `fits` for unfamiliar texts.

    After `fit`: `classes_`, and `model_`, which is the classifier that `train` gives.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        encoder: Any = "auto",
        language: str | None = None,
        stop_words: Sequence[str] = (),
        max_features: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.encoder = encoder
        self.language = language
        self.stop_words = stop_words
        self.max_features = max_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        options = self.get_params(deep=False)
        options["seed"] = seed_of(options.pop("random_state"))
        if is_matrix := is_multilabel(y):
            rows = as_csr(y)
            labels = rows.tolil().rows.tolist()
        else:
            labels = clean_labels(column_or_1d(np.asarray(y, object), warn=True))
            if float in set(map(type, labels)):
                check_classification_targets([label for label in labels if label is not None])
        self.model_ = train(as_texts(X), labels, **options)
        self.classes_ = np.arange(rows.shape[1]) if is_matrix else np.array(self.model_.classes)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        learnt = self.model_.predict_proba(X, self.n_jobs)
        if not self.model_.multilabel:
            return learnt
        probabilities = np.zeros((len(learnt), len(self.classes_)))  # A column may have had no 1.
        probabilities[:, np.array(self.model_.classes)] = learnt
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        probabilities = self.predict_proba(X)
        best = probabilities.argmax(axis=1)
        if not self.model_.multilabel:
            return self.classes_[best]
        chosen = probabilities >= 0.5
        chosen[np.arange(len(best)), best] |= self.model_.always_labelled
        return chosen.astype(np.int64)

    def fits(self, X: Any) -> np.ndarray:
        """False where a text is unlike anything that the classifier was trained on."""
        check_is_fitted(self)
        return self.model_.fits(X, self.n_jobs)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = True
        return tags
