"""The default classifier's learner as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np

from docsort.classification.linear import fit_linear
from docsort.estimators.clusterer import seed_of
from docsort.estimators.linear_base import LinearBase
from docsort.similarity.rows import fingerprints
from docsort.threads import use_threads


class LinearClassifier(LinearBase):
    """Linear SVMs and Naive Bayes, blended and calibrated on held-out rows. Nothing needs tuning.

    It is made for TF-IDF rows, and takes dense vectors too. The result does not depend on row order
    or thread count. After `fit`: `classes_`, `coef_` (classes, columns) and `intercept_`.
    """

    def __init__(self, *, random_state: Any = 0, n_jobs: int | None = None) -> None:
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        rows, targets = self._training_data(X, y)
        order = np.lexsort((fingerprints(targets.members), fingerprints(rows)))
        with use_threads(self.n_jobs):
            self.model_ = fit_linear(rows[order], targets.take(order), seed_of(self.random_state))
        self.coef_, self.intercept_ = self.model_.weights.T, self.model_.intercepts
        return self
